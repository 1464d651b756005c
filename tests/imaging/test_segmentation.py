"""Automatic borders, on drawn pictures whose answer is known and on real photographs that the network did not see."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from benchmarks.borders import cropped
from melanalysis.imaging.outlines import filled
from melanalysis.imaging.segmentation import VERSION, checking, find_border, likelihoods
from melanalysis.imaging.segmentation.network import SHIPPED, shipped_network
from melanalysis.resources import resource

SIZE = (640, 480)
LIGHT, BROWN = (222, 178, 152), (110, 70, 50)


def blob(centre=(0.5, 0.5), radius=90, size=SIZE):
    """A lobed outline without symmetry, so that a mirrored or transposed answer is wrong."""
    angle = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    reach = radius * (1 + 0.15 * np.sin(2 * angle + 1) + 0.1 * np.cos(3 * angle))
    return centre + reach[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]) / size


def photograph(*outlines, skin=LIGHT, lesion=BROWN, size=SIZE):
    picture = Image.new("RGB", size, skin)
    for outline in outlines:
        ImageDraw.Draw(picture).polygon((outline * size).ravel().tolist(), lesion)
    grain = np.random.default_rng(0).integers(-4, 5, (size[1], size[0], 1), np.int16)
    return Image.fromarray((np.asarray(picture.filter(ImageFilter.BoxBlur(1))) + grain).clip(0, 255).astype(np.uint8))


def overlap(found, truth):
    mine, theirs = np.asarray(filled(found.outline, truth.size)) > 127, np.asarray(truth) > 127
    return 2 * (mine & theirs).sum() / (mine.sum() + theirs.sum())


def lit(picture, light):
    y, x = np.mgrid[-1 : 1 : picture.height * 1j, -1 : 1 : picture.width * 1j]
    return Image.fromarray((np.asarray(picture) * light(x, y)[..., None]).astype(np.uint8))


def shading(picture):
    return lit(picture, lambda x, y: 0.7 + 0.3 * x)


def dark_corners(picture):
    return lit(picture, lambda x, y: np.clip(8 * (1.05 - np.hypot(x, 0.75 * y)), 0.03, 1))


def hair(picture):
    for ends in np.random.default_rng(1).uniform(0, 640, (40, 4)):
        ImageDraw.Draw(picture).line(ends.tolist(), (40, 28, 22), 2)
    return picture


def glare(picture):
    ImageDraw.Draw(picture).ellipse((300, 190, 350, 225), "white")
    return picture


def pen(picture):
    ImageDraw.Draw(picture).ellipse((150, 70, 490, 410), outline=(60, 40, 140), width=12)
    return picture


def ruler(picture):
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, 390, 640, 480), "white")
    for x in range(0, 640, 16):
        draw.line((x, 390, x, 440), "black", 4)
    return picture


@pytest.mark.parametrize(
    ("skin", "lesion"),
    [(LIGHT, BROWN), (LIGHT, (205, 130, 120)), ((122, 82, 60), (70, 45, 35)), ((80, 55, 44), (48, 34, 30))],
    ids=["light", "pink lesion", "brown", "dark"],
)
def test_a_lesion_is_outlined_on_any_skin(skin, lesion):
    outline = blob((0.42, 0.56))
    found = find_border(photograph(outline, skin=skin, lesion=lesion))
    assert overlap(found, filled(outline, SIZE)) > 0.9
    assert found.certainty > 0.8


@pytest.mark.parametrize("spoil", [shading, dark_corners, hair, glare, pen, ruler])
def test_what_is_not_lesion_is_left_out(spoil):
    assert overlap(find_border(spoil(photograph(blob()))), filled(blob(), SIZE)) > 0.9


def test_a_crop_may_leave_little_skin():
    outline = blob(radius=200, size=(420, 420))
    assert overlap(find_border(photograph(outline, size=(420, 420))), filled(outline, (420, 420))) > 0.9


@pytest.mark.parametrize("radius", [18, 80])
def test_a_small_lesion_is_found_in_twelve_megapixels(radius):
    size = (4000, 3000)
    outline = blob((0.63, 0.36), radius, size)
    assert overlap(find_border(photograph(outline, size=size)), filled(outline, size)) > 0.85


@pytest.mark.parametrize(("centre", "radius"), [((0.8, 0.3), 45), ((0.9, 0.88), 12), ((0.06, 0.1), 6)])
def test_a_click_chooses_between_two_lesions(centre, radius):
    large, small = blob((0.42, 0.52)), blob(centre, radius)
    picture = photograph(large, small)
    assert overlap(find_border(picture), filled(large, SIZE)) > 0.9
    assert overlap(find_border(picture, (0.36, 0.46)), filled(large, SIZE)) > 0.9
    assert overlap(find_border(picture, centre), filled(small, SIZE)) > 0.8


def test_a_click_on_bare_skin_stays_there_and_is_uncertain():
    found = find_border(photograph(blob((0.3, 0.5))), (0.85, 0.2))
    assert np.abs(found.outline.mean(axis=0) - (0.85, 0.2)).max() < 0.1
    assert found.certainty < 0.2


def test_two_equal_lesions_are_less_certain_than_one():
    left, right = blob((0.27, 0.5), 60), blob((0.73, 0.5), 60)
    assert find_border(photograph(left, right)).certainty < find_border(photograph(left)).certainty - 0.05


def test_bare_skin_is_uncertain():
    assert find_border(photograph()).certainty < 0.2
    assert find_border(shading(photograph())).certainty < 0.2


@pytest.mark.parametrize("point", [None, (0, 0), (1, 1), (-0.2, 1.4)])
@pytest.mark.parametrize(
    ("size", "colour"), [((1, 1), "tan"), ((3, 2), "white"), ((5000, 2), "tan"), ((9, 700), "blue"), (SIZE, "black")]
)
def test_a_blank_picture_of_any_shape_gets_an_uncertain_outline(size, colour, point):
    found = find_border(Image.new("RGB", size, colour), point)
    assert found.outline.shape == (200, 2)
    assert ((found.outline >= 0) & (found.outline <= 1)).all()
    assert np.ptp(found.outline, axis=0).all()
    assert 0 <= found.certainty < 0.05


@pytest.mark.parametrize("size", [(1500, 300), (300, 1500), (48, 40)])
def test_the_shape_of_the_photograph_does_not_matter(size):
    outline = blob((0.45, 0.55), min(size) / 4, size)
    assert overlap(find_border(photograph(outline, size=size)), filled(outline, size)) > 0.85


def test_threads_give_the_same_borders():
    pictures = [photograph(blob(radius=radius)) for radius in (30, 60, 90, 120)]
    with ThreadPoolExecutor(4) as pool:
        for together, alone in zip(pool.map(find_border, pictures), map(find_border, pictures), strict=True):
            assert np.array_equal(together.outline, alone.outline)


def test_new_weights_come_with_a_new_version():
    """A stored data set's borders depend on them."""
    digests = [hashlib.sha256(resource(name).read_bytes()).hexdigest()[:12] for name in (SHIPPED, checking.SHIPPED)]
    assert (VERSION, *digests) == (4, "12cefe1fc5d5", "55b80b7caa82")


def test_a_label_beside_a_faint_lesion_does_not_make_the_whole_frame_the_lesion(real_data):
    """Version 2, which stored data sets keep, is misled here."""
    (path,) = (real_data / "milk10k").rglob("ISIC_2233726.jpg")
    earlier, *later = (find_border(Image.open(path), version=version) for version in (2, 3, 4))
    assert np.ptp(earlier.outline, axis=0).min() > 0.85 and earlier.certainty < 0.3
    for now in later:
        assert np.ptp(now.outline, axis=0).max() < 0.35 and np.abs(now.outline.mean(axis=0) - 0.5).max() < 0.1


def test_real_photographs_that_the_network_did_not_see(waterloo):
    unseen = [lesion for lesion in waterloo if lesion.photograph.sha256 in shipped_network().unseen]
    assert len(unseen) > 40
    assert not {lesion.group for lesion in unseen} & {lesion.group for lesion in waterloo if lesion not in unseen}
    assert np.mean([overlap(find_border(lesion.read_photograph()), lesion.read_mask()) for lesion in unseen]) > 0.89


@pytest.mark.parametrize("colour", ["black", "white"])
def test_wide_margins_change_nothing(colour):
    picture = photograph(blob(radius=50))
    tall = ImageOps.expand(picture, (0, 400), colour)
    found = find_border(tall)
    assert overlap(found, ImageOps.expand(filled(blob(radius=50), SIZE), (0, 400))) > 0.9
    assert found.certainty == pytest.approx(find_border(picture).certainty, abs=0.05)


def overflowing(real_data, number):
    """One of ISIC 2017's melanomas and its mask, cut to 80% of its bounds."""
    photograph, mask = (
        Image.open(next((real_data / "isic-2017").glob(f"*/ISIC_{number:07}{ending}")))
        for ending in (".jpg", "_segmentation.png")
    )
    return cropped(SimpleNamespace(read_photograph=lambda: photograph, read_mask=lambda: mask.convert("L")), 0.8)


@pytest.mark.parametrize("number", [30, 276, 282, 301])
def test_a_melanoma_that_fills_the_frame_is_outlined_whole(real_data, number):
    """Version 3, which stored data sets keep, outlines a patch. That is now doubted."""
    picture, mask = overflowing(real_data, number)
    patch = find_border(picture, version=3)
    assert overlap(patch, mask) < 0.5 and likelihoods(picture, patch.outline).outline <= 0.5
    assert overlap(find_border(picture), mask) > 0.9


@pytest.mark.parametrize("number", [145, 155])
def test_a_melanoma_that_fills_the_frame_is_a_lesion(real_data, number):
    picture, _ = overflowing(real_data, number)
    assert likelihoods(picture, find_border(picture).outline).lesion > 0.5


def test_dark_corners_are_no_part_of_a_lesion_that_fills_the_window(real_data):
    picture, mask = overflowing(real_data, 301)
    picture = lit(picture, lambda x, y: np.clip(8 * (1.12 - np.hypot(x, 0.75 * y)), 0.04, 1))
    found = find_border(picture)
    assert overlap(found, mask) > 0.85
    assert not np.asarray(filled(found.outline, (50, 50)))[1::47, 1::47].any()


@pytest.mark.parametrize("spoil", [shading, dark_corners, ruler])
def test_an_ordinary_outline_is_that_of_version_3(spoil):
    picture = spoil(photograph(blob()))
    assert np.array_equal(find_border(picture).outline, find_border(picture, version=3).outline)
