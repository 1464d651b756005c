from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from typer.testing import CliRunner

import melanalysis as ma
from melanalysis.cli import app
from melanalysis.colour.names import COLOURS, UNNAMED
from melanalysis.features.measurement import View
from melanalysis.features.measuring import measure
from melanalysis.imaging.photographs import encode
from melanalysis.teaching import named_colours
from melanalysis.teaching.evidence import weigh_colours
from melanalysis.teaching.named_colours import LEFT_OUT, NAMINGS, Naming
from melanalysis.teaching.palette import learned_palette
from melanalysis.teaching.swatch_names import distinct_names
from tests.samples import SKIN, cohort_from_numbers, disc, histogram, painted

INSIDE = disc(160, 45)
PAINTS = [(235, 222, 215), (185, 55, 65), (175, 120, 80), (100, 60, 35), (90, 100, 120), (28, 24, 24)]


def names_of(pixels, skin=SKIN):
    view = View(encode(Image.fromarray(pixels), "PNG"), 2 * INSIDE.astype(np.uint8), (0, 0, 1, 1), binned=None)
    return Naming.of(view, skin).names()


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


def test_swatches_of_one_colour_are_told_apart():
    reds = [((165, 45, 55), SKIN), ((195, 70, 78), SKIN)]
    assert distinct_names([*reds, (PAINTS[5], SKIN)]) == ["red, darker", "red, lighter", "black"]
    assert len(set(distinct_names(reds * 8))) == 16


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


def shuffled(cohort, seed):
    diagnoses = {x.group: x.diagnosis for x in cohort.lesions}
    dealt = dict(
        zip(diagnoses, np.random.default_rng(seed).permutation(list(diagnoses.values())).tolist(), strict=True)
    )
    return replace(cohort, lesions=[replace(x, diagnosis=dealt[x.group]) for x in cohort.lesions])


def test_shuffled_diagnoses_leave_the_palette_empty_though_every_lesion_comes_twice(practice_cohort, practice_map):
    doubled = replace(practice_cohort, lesions=[*practice_cohort.lesions] * 2)
    assert learned_palette(doubled, practice_map).swatches
    assert sum(not learned_palette(shuffled(doubled, seed), practice_map).swatches for seed in range(20)) >= 18


def test_a_colour_planted_in_the_melanomas_is_found_and_named():
    cohort, rng = cohort_from_numbers(range(60), np.arange(60) < 30), np.random.default_rng(0)
    lesions = []
    for place, lesion in enumerate(cohort.lesions):
        counts = {tuple(rng.integers(40, 58, 3)): 100 for _ in range(8)} | ({(33, 48, 58): 60} if place < 20 else {})
        lesions.append(replace(lesion, measured=replace(lesion.measurement, histogram=histogram(counts), skin=SKIN)))
    cohort = replace(cohort, lesions=lesions)
    (swatch,) = learned_palette(cohort, ma.train(cohort)).swatches
    assert (swatch.name, swatch.melanoma, swatch.mapped) == ("blue-grey", True, 1)
    assert swatch.relative == pytest.approx((-121, -61, -21))
    assert (swatch.in_melanomas.value, swatch.in_others.value) == pytest.approx((2 / 3, 0))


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


def test_pixels_are_named_once(practice, fresh_home, monkeypatch):
    lesions, _ = measure(practice.lesions[:3], ma.Settings())
    expected = [named_colours.naming_of(lesion).names() for lesion in lesions]
    named_colours.colour_shares(lesions)
    monkeypatch.setattr(named_colours, "naming_of", None)
    assert all(map(np.array_equal, map(named_colours.named_pixels, lesions), expected))
