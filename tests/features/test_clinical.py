import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter
from skimage.feature import local_binary_pattern

from melanalysis.features.catalogue import CLINICAL
from melanalysis.features.clinical import clinical_features
from melanalysis.features.measurement import measure_region
from melanalysis.features.structures import binary_patterns, local_patterns
from melanalysis.imaging.blurring import blurred
from melanalysis.imaging.region import lesion_region
from melanalysis.settings import Settings
from tests.samples import SLATE, disc, painted

ROWS, COLUMNS = np.ogrid[:200, :200]
LESION = np.hypot((ROWS - 100) / 45, (COLUMNS - 100) / 58) <= 1
DOTS = LESION & ((ROWS % 16 - 8) ** 2 + (COLUMNS % 16 - 8) ** 2 <= 9)
LINES = LESION & (ROWS % 16 < 3)


def features(pixels, inside=LESION):
    region = lesion_region(Image.fromarray(pixels.astype(np.uint8)), Image.fromarray(inside).convert("L"), Settings())
    measurement, view = measure_region(region, Settings())
    return clinical_features(view, measurement.skin, measurement.cover)


def marked(marks, colour=SLATE):
    return np.where(marks[..., None], colour, painted(LESION))


@pytest.mark.parametrize(
    ("pattern", "lightness"),
    [
        ("pits", [[1, 1, 1], [1, 0, 1], [1, 1, 1]]),
        ("peaks", [[0, 0, 0], [0, 1, 0], [0, 0, 0]]),
        ("slopes", [[0, 1, 2], [3, 4, 5], [6, 7, 8]]),
        ("light_tips", [[-9, -9, -9], [-9, 0, 1], [-9, -1, 9]]),
        ("dark_tips", [[9, 9, 9], [9, 0, -1], [9, 1, -9]]),
        ("broken", [[-9, 1, -9], [1, 0, 1], [-9, 1, -9]]),
    ],
)
def test_a_pixel_takes_its_pattern_from_its_eight_neighbours(pattern, lightness):
    shares = local_patterns(np.array(lightness), disc(3, 0), 1)
    assert {name: share for name, share in shares.items() if share} == {pattern: 1}


def test_dots_are_told_from_lines_and_dark_from_light():
    dark, light, lines = map(features, (marked(DOTS), marked(DOTS, (220, 170, 140)), marked(LINES)))
    assert dark["dark_dots_medium"] > max(light["dark_dots_medium"], lines["dark_dots_medium"]) + 0.5
    assert light["light_dots_medium"] > max(dark["light_dots_medium"], lines["light_dots_medium"]) + 0.5
    assert dark["darkest_marks_medium"] > 0 > light["darkest_marks_medium"]
    assert lines["lines_medium"] > dark["lines_medium"] + 0.1


def test_a_dark_half_folds_onto_itself_but_does_not_turn_onto_itself():
    halved, ringed = features(marked(LESION & (COLUMNS > 100))), features(marked(disc(200, 25)))
    assert halved["turned_lightness"] > ringed["turned_lightness"] + 2
    assert halved["turned_lightness"] > halved["folded_lightness"] + 2
    assert halved["darkest_yellowness"] < halved["lightest_yellowness"] - 20


def test_features_hardly_change_with_the_light_or_a_turn():
    pixels = marked(DOTS | disc(200, 14, (85, 120))) + np.random.default_rng(0).normal(0, 2, (200, 200, 3))
    plain = features(pixels)
    for other in (features(pixels * (0.9, 0.95, 1.05)), features(np.rot90(pixels), np.rot90(LESION))):
        assert other == pytest.approx(plain, rel=0.1, abs=0.3)


@pytest.mark.parametrize("inside", [disc(200, 3), LESION, (abs(ROWS - 100) < 1) & (abs(COLUMNS - 100) < 90)])
def test_every_named_feature_is_a_number_even_for_a_tiny_flat_or_thin_lesion(inside):
    values = features(painted(inside), inside)
    assert set(values) == set(CLINICAL)
    assert np.isfinite(list(values.values())).all()


@pytest.mark.parametrize("reach", [1.5, 2, 5])
def test_patterns_and_blurs_are_those_of_the_libraries(reach):
    rng = np.random.default_rng(0)
    levels, inside = rng.integers(-900, -897, (40, 50)), rng.random((40, 50)) < 0.7
    assert (
        binary_patterns(levels.astype(float), inside, reach) == local_binary_pattern(levels, 8, reach)[inside]
    ).all()
    picture = rng.random((12, 50))
    assert blurred(picture, reach) == pytest.approx(gaussian_filter(picture, reach))
