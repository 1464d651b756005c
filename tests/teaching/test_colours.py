import numpy as np
import pandas as pd
import pytest
from PIL import Image
from typer.testing import CliRunner

from melanalysis.cli import app
from melanalysis.colour.names import COLOURS, UNNAMED
from melanalysis.features.measurement import View
from melanalysis.imaging.photographs import encode
from melanalysis.teaching.evidence import weigh_colours
from melanalysis.teaching.named_colours import LEFT_OUT, NAMINGS, Naming
from tests.samples import SKIN, cohort_from_numbers, disc, painted

INSIDE = disc(160, 45)
PAINTS = [(235, 222, 215), (185, 55, 65), (175, 120, 80), (100, 60, 35), (90, 100, 120), (28, 24, 24)]


def naming(pixels, skin=SKIN):
    view = View(encode(Image.fromarray(pixels), "PNG"), 2 * INSIDE.astype(np.uint8), (0, 0, 1, 1), binned=None)
    return Naming.of(view, skin)


def names_of(pixels, skin=SKIN):
    return naming(pixels, skin).names()


@pytest.mark.parametrize("light", [(1, 1, 1), (0.45, 0.45, 0.45), (1, 0.93, 0.85)])
def test_the_six_colours_keep_their_names_in_other_light(light):
    for place, paint in enumerate(PAINTS):
        names = names_of((painted(INSIDE, paint) * light).astype(np.uint8), np.multiply(SKIN, light))
        assert (names[disc(160, 35)] == place).all(), COLOURS[place]


@pytest.mark.parametrize(
    ("paint", "name"),
    [
        ((115, 100, 112), "blue-grey"),  # purple-grey
        ((70, 58, 92), "blue-grey"),  # violet
        ((40, 55, 75), "blue-grey"),  # slate, as dark as some black
        ((105, 62, 55), "dark brown"),  # a ruddy nevus
        ((205, 105, 115), "red"),  # pink
    ],
)
def test_shades_between_the_six_go_by_their_look(paint, name):
    assert names_of(painted(INSIDE, paint))[80, 80] == COLOURS.index(name)


def test_a_pale_patch_is_white_within_the_border_and_glare_if_it_runs_on_over_the_skin():
    pixels = painted(INSIDE, PAINTS[2])
    pixels[disc(160, 14, (80, 60))] = pixels[50:110, 105:] = PAINTS[0]
    names = names_of(pixels)
    assert [names[80, 60], names[80, 115]] == [COLOURS.index("white"), LEFT_OUT]


def test_a_colour_that_is_none_of_the_six_stays_unnamed():
    for paint in (SKIN, (230, 215, 90)):
        assert names_of(painted(INSIDE, paint))[80, 80] == UNNAMED


def test_glare_hair_and_ink_are_left_out_and_are_not_blue_grey():
    pixels = painted(INSIDE, PAINTS[2])
    pixels[disc(160, 3, (60, 70))] = (225, 230, 240)
    pixels[100:102] = (40, 30, 25)
    pixels[78:86, 112:] = (95, 90, 150)
    names = names_of(pixels)
    assert [names[60, 70], names[100, 80], names[82, 118]] == [LEFT_OUT] * 3
    assert COLOURS[names[80, 70]] == "light brown"

    shiny = painted(INSIDE, PAINTS[5])
    shiny[disc(160, 15)] = (75, 80, 90)
    shiny[disc(160, 15) & (np.indices((160, 160)) % 6 < 2).all(axis=0)] = (215, 220, 230)
    assert (names_of(shiny) == COLOURS.index("blue-grey")).sum() < 0.01 * INSIDE.sum()


def test_only_a_difference_that_survives_every_naming_is_claimed():
    melanoma = np.arange(60) < 30
    shares = np.zeros((60, NAMINGS, 8))
    shares[:24, :, 0] = shares[30:33, :, 0] = 0.3
    shares[30:, :, 1] = 0.3
    shares[:30, :-1, 2] = 0.3  # lost under one network
    shares[:30, :, 3] = 0.06  # lost if "shows" means a little more
    shares[::2, :, 4] = 0.3
    found = weigh_colours(cohort_from_numbers(range(60), melanoma), shares)
    assert [found[c].verdict for c in COLOURS[:5]] == ["commoner", "rarer", "fragile", "fragile", "unclear"]
    assert (found["white"].in_melanomas.value, found["white"].in_others.value) == (0.8, 0.1)
    few = cohort_from_numbers(range(60), melanoma, groups=np.arange(60) // 6)
    assert weigh_colours(few, shares)["white"].verdict == "too few"


def test_blood_is_red_regression_is_white_and_the_command_says_so(real_data, tmp_path):
    CliRunner().invoke(app, ["colours", str(real_data / "waterloo"), "--out", str(tmp_path / "six.csv")])
    table = pd.read_csv(tmp_path / "six.csv", index_col="image")
    assert table.columns[:7].tolist() == [
        "white",
        "red",
        "light_brown",
        "dark_brown",
        "blue_grey",
        "black",
        "shows_white",
    ]
    assert ((table.iloc[:, :6] >= 0.05).to_numpy() == table.iloc[:, 6:12].to_numpy()).all()
    shown = table.loc[[f"melanoma/dermquest/SSM{n}_orig.jpg" for n in (31, 19, 90)], ["shows_red", "shows_white"]]
    assert shown.to_numpy().tolist() == [[True, False], [True, False], [False, True]]


def test_a_patch_without_pigment_on_dark_skin_is_white():
    skin = (150, 95, 60)
    pixels = np.where(INSIDE[..., None], (205, 160, 135), skin).astype(np.uint8)
    assert names_of(pixels, skin)[80, 80] == COLOURS.index("white")


def test_each_patch_is_pointed_at_inside_it():
    pixels = painted(INSIDE, PAINTS[2])
    centres = {"red": (60, 65), "dark brown": (100, 65), "blue-grey": (60, 98), "black": (100, 98)}
    for colour, centre in centres.items():
        pixels[disc(160, 16, centre)] = PAINTS[COLOURS.index(colour)]
    patches = naming(pixels).patches()
    assert centres.keys() <= patches.keys() and "white" not in patches
    for colour, patch in ((colour, patches[colour]) for colour in centres):
        assert pixels[int(160 * patch.down), int(160 * patch.across)].tolist() == list(PAINTS[COLOURS.index(colour)])


def test_glints_on_black_are_not_grey():
    glints = np.where(np.random.default_rng(0).random((160, 160, 1)) < 0.5, 135, 25)
    assert "blue-grey" not in naming(np.where(INSIDE[..., None], glints, SKIN).astype(np.uint8)).patches()
    assert "blue-grey" in naming(painted(INSIDE, (80, 82, 86))).patches()


def test_maroon_a_fading_edge_and_a_flash_get_no_label():
    assert "black" not in naming(painted(INSIDE, (55, 15, 22))).patches()
    distance = np.hypot(*(np.indices((160, 160)) - 80))[..., None]

    def blend(inner, outer, start, end):
        part = np.clip((distance - start) / (end - start), 0, 1)
        return np.multiply(inner, 1 - part) + np.multiply(outer, part)

    fading = blend(blend(PAINTS[5], PAINTS[3], 30, 36), SKIN, 36, 46)
    assert [colour for colour, patch in naming(fading.astype(np.uint8)).patches().items() if patch.point] == ["black"]
    flashed = np.where(INSIDE[..., None], blend(blend((250, 250, 255), PAINTS[4], 3, 6), PAINTS[5], 20, 26), SKIN)
    assert naming(flashed.astype(np.uint8)).patches()["blue-grey"].may_be_sheen
