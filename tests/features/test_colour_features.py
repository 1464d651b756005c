import itertools

import numpy as np
import pytest
from PIL import Image

import melanalysis as ma
from melanalysis.colour.bins import bin_indices
from melanalysis.features.colour import colour_features
from melanalysis.features.map_features import Neighbours, map_features
from tests.samples import BROWN, SKIN, SLATE, histogram, painted


def values(pixels, skin, *codes):
    features = colour_features(np.array(pixels, np.uint8), skin)
    return [features[code] for code in codes or features]


def test_rgb_features_worked_by_hand():
    lesion = [(90, 40, 50), (110, 80, 30)], (200, 150, 150)  # a mean of (100, 60, 40)
    assert values(*lesion, "F7", "F8", "F9") == pytest.approx([10_100, 8500, 12_200])
    assert values(*lesion, "F10", "F11", "F12") == pytest.approx([0.5 - 0.4, 0.3 - 0.3, 0.2 - 0.3])
    assert values(*lesion, "F13", "F14", "F15") == pytest.approx([0.5, 0.4, 4 / 15])
    assert values(*lesion, "variegation_red", "variegation_green", "variegation_blue") == pytest.approx([100, 400, 100])


@pytest.mark.parametrize(
    ("lesion", "skin", "differences"),
    [
        # In CIELAB, sRGB's blue is (32.30, 79.19, -107.86) and its red (53.24, 80.09, 67.20).
        ((0, 0, 255), (255, 0, 0), [-20.94, 29.26, 176.31, 172.60]),
        ((0, 0, 0), (255, 255, 255), [-100, 0, 100, 0]),
    ],
)
def test_lab_differences_worked_by_hand(lesion, skin, differences):
    assert values([lesion], skin, "F16", "F17", "F18", "F19") == pytest.approx(differences, abs=0.03)


@pytest.mark.parametrize(("lesion", "skin"), [((0, 0, 0), SKIN), (BROWN, (120, 0, 0)), (SKIN, SKIN)])
def test_extreme_colours_give_numbers(lesion, skin):
    assert np.isfinite(values([lesion] * 3, skin)).all()


def clustering_ratio(marked, inside):
    return Neighbours(inside.astype(np.uint8) + (marked & inside)).clustering_ratio(np.array([False, True]))


def clustering_by_loop(marked, inside):
    alike = every = 0
    for (row, column), (down, across) in itertools.product(np.argwhere(marked), np.ndindex(3, 3)):
        place = (row + down - 1, column + across - 1)
        if (down, across) != (1, 1) and 0 <= place[0] < len(inside) and 0 <= place[1] < inside.shape[1]:
            alike, every = alike + int(marked[place]), every + int(inside[place])
    return 100 * alike / every


@pytest.mark.parametrize("size", [(13, 17), (17, 13), (1, 30), (30, 1), (12, 2)])
def test_clustering_matches_a_plain_loop(size):
    rng = np.random.default_rng(1)
    inside = rng.random(size) < 0.85
    marked = inside & (rng.random(size) < 0.6)
    assert clustering_ratio(marked, inside) == pytest.approx(clustering_by_loop(marked, inside))


def test_clustering_is_zero_without_colour_or_without_neighbours():
    assert clustering_ratio(np.zeros((3, 3), bool), np.ones((3, 3), bool)) == 0
    assert clustering_ratio(np.ones((1, 1), bool), np.ones((1, 1), bool)) == 0


def test_map_features_of_a_striped_lesion_worked_by_hand(tmp_path):
    inside = np.pad(np.ones((10, 10), bool), 20)
    pixels = painted(inside)
    pixels[20:23, 20:30], pixels[29, 20:30] = SLATE, (20, 230, 20)  # three slate rows, six brown, one never seen
    Image.fromarray(pixels).save(tmp_path / "a.png")
    Image.fromarray(inside).save(tmp_path / "a_mask.png")
    bins = [np.unravel_index(bin_indices(np.array(colour), SKIN, 4), (128,) * 3) for colour in (SLATE, BROWN)]
    colour_map = ma.ColourMap.fit([histogram({place: 1}) for place in bins], np.array([True, False]), ma.Settings())
    alike = 2 * (3 * 9 + 2 * 28)  # nine pairs along each row, and 28 between two rows
    assert map_features(colour_map, ma.measure(tmp_path).undiagnosed)[0] == pytest.approx(
        [30, 60, 100 * alike / (alike + 28)]
    )
