import numpy as np
import pytest

import melanalysis as ma
from melanalysis.colour.bins import Histogram, bin_indices
from melanalysis.colour.extrapolation import Label
from tests import dense_reference as dense


def generated(rng, centres, skins, spread):
    """(pixels, skin) for lesions whose colours scatter about each centre."""
    return [
        (rng.normal(centre + rng.normal(0, spread, 3), spread, (rng.choice([800, 1600, 2000]), 3)).clip(0, 255), skin)
        for centre, skin in zip(np.array(centres), np.array(skins, float), strict=True)
    ]


def assert_same_map(lesions, melanoma, width=4, percent="0.125", **constants):
    lesions = [(pixels.astype(np.uint8), skin) for pixels, skin in lesions]
    histograms = [Histogram(*np.unique(bin_indices(*lesion, width), return_counts=True)) for lesion in lesions]
    settings = ma.Settings(bin_width=width, populated_percent=float(percent), **constants)
    ours = ma.ColourMap.fit(histograms, np.array(melanoma), settings)
    bins = [dense.pixel_bins(*lesion, width) for lesion in lesions]
    theirs = dense.colour_map(bins, melanoma, width, percent, **constants)
    assert np.array_equal(ours.labels, theirs)
    assert ours.percent(histograms).tolist() == [dense.percent_melanoma_colour(theirs, own) for own in bins]
    return ours


def test_the_papers_constants_with_ties_and_bins_in_all_eight_corners():
    rng = np.random.default_rng(0)
    corners = [[255 * bit for bit in corner] for corner in np.ndindex(2, 2, 2)]
    lesions = generated(rng, corners * 2, 255 - np.array(corners * 2), 5)
    lesions += generated(rng, [(120, 90, 70)] * 8, rng.uniform(170, 180, (8, 3)), 6)
    ours = assert_same_map(lesions, [True] * 8 + [False] * 8 + [True, False] * 4)
    assert (ours.voted == Label.UNCERTAIN).sum() > 20
    assert ours.labels[np.ix_([0, -1], [0, -1], [0, -1])].any()
    assert ours.passes.max() > 10


@pytest.mark.parametrize("seed", range(24))
def test_other_constants(seed):
    rng = np.random.default_rng(seed)
    melanomas, others = rng.choice([2, 3, 4, 6], 2)
    count, near = melanomas + others, rng.choice([10, 128, 245], 3)
    skins = (255 - near + rng.uniform(-10, 10, (count, 3))).clip(0, 255)
    assert_same_map(
        generated(rng, [near] * count, skins, rng.uniform(8, 30)),
        [True] * melanomas + [False] * others,
        width=int(rng.choice([13, 15, 16, 17, 32])),
        percent=rng.choice(["0", "0.125", "0.35", "2"]).item(),
        unpopulated_passes=int(rng.choice([0, 1, 3, 12])),
        uncertain_passes=int(rng.choice([0, 1, 10])),
        melanoma_margin=int(rng.integers(1, 10)),
        benign_margin=int(rng.integers(1, 10)),
    )


def test_waterloo_from_the_pixels_up(waterloo):
    cohort = ma.measure(waterloo, as_published=True)
    assert len(cohort.lesions) == 206
    bins = []
    for measured in cohort.lesions:
        pixels, inside = np.asarray(measured.read_photograph()), np.asarray(measured.read_mask()) > 0
        skin = dense.skin_colour(pixels, inside)
        assert measured.measurement.skin == pytest.approx(skin, abs=1e-9), measured
        bins.append(dense.pixel_bins(pixels[inside], skin).astype(np.uint8))
    ours, theirs = ma.train(cohort), dense.colour_map(bins, cohort.melanoma)
    assert np.array_equal(ours.labels, theirs)
    scores = ours.percent(measured.histogram for measured in cohort.lesions)
    assert scores.tolist() == [dense.percent_melanoma_colour(theirs, own) for own in bins]
