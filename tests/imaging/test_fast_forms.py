"""Each quick function gives what the library's does."""

import numpy as np
import pytest
from scipy import ndimage
from skimage.color import rgb2lab

from melanalysis.colour.cielab import lab_of, lab_of_levels
from melanalysis.features.pixel_values import median, percentile, values_in
from melanalysis.features.structures import slopes_of
from melanalysis.imaging import morphology
from melanalysis.imaging.blurring import blurred, blurred_exactly


@pytest.fixture(params=range(4))
def rng(request):
    return np.random.default_rng(request.param)


def test_morphology_is_scipys(rng):
    mask = ndimage.gaussian_filter(rng.normal(size=(40, 50)), 1.5) > -0.05
    assert np.array_equal(morphology.without_holes(mask), ndimage.binary_fill_holes(mask))
    assert np.array_equal(morphology.dilated(mask, 2), ndimage.binary_dilation(mask, iterations=2))
    assert np.array_equal(morphology.eroded(mask), ndimage.binary_erosion(mask))
    assert np.array_equal(morphology.depth_in(mask), ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1])
    assert morphology.labelled(~mask).max() == ndimage.label(~mask)[1]


def test_blurs_and_slopes_are_scipys_and_numpys(rng):
    picture = rng.normal(size=(30, 20)).astype(np.float32)
    assert np.array_equal(blurred_exactly(picture, 2), ndimage.gaussian_filter(picture, 2))
    assert blurred(picture, 2) == pytest.approx(ndimage.gaussian_filter(picture, 2), abs=1e-6)
    assert slopes_of(picture) == pytest.approx(np.array(np.gradient(picture)), abs=1e-6)


def test_cielab_is_scikit_images(rng):
    pixels, gain = rng.integers(0, 256, (20, 30, 3), np.uint8), rng.uniform(0.05, 1.5, 3).astype(np.float32)
    assert lab_of(pixels / 255) == pytest.approx(rgb2lab(pixels / 255), abs=1e-9)
    assert np.moveaxis(lab_of_levels(pixels, gain), 0, -1) == pytest.approx(rgb2lab(pixels * gain / 255), abs=1e-4)


@pytest.mark.parametrize("count", [1, 2, 7, 100])
def test_ranks_are_numpys(rng, count):
    values = rng.normal(size=count)
    assert percentile(values, [0, 5, 50, 98, 100]) == pytest.approx(np.percentile(values, [0, 5, 50, 98, 100]))
    assert median(values) == pytest.approx(np.median(values))
    assert values_in(values[None, None], values[None] > 0).tolist() == [values[values > 0].tolist()]
