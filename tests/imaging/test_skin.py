import numpy as np
import pytest
from PIL import Image

from melanalysis import MelanalysisError, Settings
from melanalysis.colour.standard_skin import STANDARD_SKIN
from melanalysis.imaging.region import lesion_region
from melanalysis.imaging.skin import looks_like_skin, skin_area, surrounding_skin
from tests import dense_reference as dense
from tests.samples import SKIN, disc, painted

PUBLISHED, CLOTH = Settings.as_published(), (30, 60, 200)


@pytest.mark.parametrize(("lesion", "skin"), [(4699, 18_796), (4700, 14_100), (9999, 29_997), (10_000, 20_000)])
def test_skin_area(lesion, skin):
    assert skin_area(lesion, Settings()) == skin


def test_skin_rule_is_strict():
    pixels = np.array([(81, 80, 80), (80, 10, 10), (150, 150, 10), (150, 10, 150)], np.uint8)
    assert looks_like_skin(pixels, 80).tolist() == [True, False, False, False]


@pytest.mark.parametrize(("covered", "reach", "count"), [(0, 2, 4), (1, 2, 4), (2, 4, 4), (4, 5, 8)])
def test_the_circle_grows_until_it_holds_half_the_skin_area(covered, reach, count):
    # A one-pixel lesion has A_S = 4, so areas run 5, 6, 7 ... Squared distances 1, 2, 4 and 5 hold 4, 4, 4 and 8
    # pixels, which come in at areas 5, 7, 13 and 16. Cloth covers those up to a squared distance of ``covered``.
    squared = np.add.outer(np.arange(-4, 5) ** 2, np.arange(-4, 5) ** 2)
    pixels = painted(squared <= covered, CLOTH)
    pixels[..., 1] = squared
    skin = surrounding_skin(pixels, squared == 0, PUBLISHED)
    assert (skin.colour[1], skin.sample.sum()) == (reach if covered else 1, count)


@pytest.mark.parametrize("seed", range(20))
def test_skin_agrees_with_the_plain_loop(seed):
    rng = np.random.default_rng(seed)
    inside = disc(220, rng.uniform(4, 70), rng.integers(0, 220, 2).tolist())
    pixels = rng.integers(60, 256, (220, 220, 3), dtype=np.uint8)
    pixels[rng.random(inside.shape) < rng.choice([0, 0.5, 0.9, 0.995])] = CLOTH
    assert surrounding_skin(pixels, inside, PUBLISHED).colour == pytest.approx(dense.skin_colour(pixels, inside))


@pytest.mark.parametrize("colour", [(70, 45, 35), (150, 155, 190)], ids=["dark", "blue cast"])
def test_skin_that_the_rule_rejects_is_estimated_by_default_and_refused_as_published(colour):
    inside = disc(100, 15)
    pixels = painted(inside, (30, 22, 20), colour)
    pixels[:, 25:28] = (10, 200, 10)
    skin = surrounding_skin(pixels, inside, Settings())
    assert (skin.colour, skin.robust) == (colour, True)
    with pytest.raises(MelanalysisError, match="papers' skin rule"):
        surrounding_skin(pixels, inside, PUBLISHED)


@pytest.mark.parametrize(("cloth_to", "robust"), [(35, False), (58, True)])
def test_cloth_is_left_out_even_where_it_covers_most_of_the_ring(cloth_to, robust):
    inside = disc(100, 15)
    pixels = painted(inside)
    pixels[:, :cloth_to] = CLOTH
    skin = surrounding_skin(pixels, inside, Settings())
    assert (skin.colour, skin.robust) == (SKIN, robust)


def test_a_lesion_on_black_has_no_skin():
    inside = disc(60, 15)
    with pytest.raises(MelanalysisError, match="Too little skin"):
        surrounding_skin(painted(inside, skin=(0, 0, 0)), inside, Settings())


@pytest.mark.parametrize(
    ("radius", "settings", "area"), [(160, Settings(), 20_000), (160, PUBLISHED, 80_425), (40, Settings(), 5027)]
)
def test_only_large_lesions_are_shrunk_and_only_by_default(radius, settings, area):
    inside = disc(500, radius)
    region = lesion_region(Image.fromarray(painted(inside)), Image.fromarray(inside).convert("L"), settings)
    assert region.inside.sum() == pytest.approx(area, rel=0.01)


BROWN = (110, 70, 50)


def test_what_a_filling_border_leaves_out_of_the_lesion_is_no_skin():
    lesion, border = disc(100, 62), disc(100, 54)
    pixels = painted(lesion, BROWN)
    skin = surrounding_skin(pixels, border, Settings())
    assert skin.colour == SKIN and not (skin.sample & lesion).any()
    assert surrounding_skin(pixels, border, PUBLISHED).colour == pytest.approx(dense.skin_colour(pixels, border))


def test_a_vignette_is_no_skin():
    lesion = disc(200, 94)
    pixels = painted(lesion, BROWN)
    pixels[~disc(200, 106)] = (40, 35, 35)
    assert surrounding_skin(pixels, lesion, Settings()).colour == SKIN


@pytest.mark.parametrize("radius", [56, 100])
def test_the_standard_skin_stands_in_where_none_shows(radius):
    pixels, border = painted(disc(100, 100), BROWN), disc(100, radius)
    skin = surrounding_skin(pixels, border, Settings())
    assert skin.colour == STANDARD_SKIN and not skin.sample.any()
