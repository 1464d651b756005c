"""The graded map's bins, its score, and the points of its pixels."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

import melanalysis as ma
from melanalysis.colour import graded_bins
from melanalysis.colour.bins import Histogram
from melanalysis.colour.graded_bins import BINS, PROFILE_SHAPE, SHAPE, bins_of, colours_of, part_of, pixel_bins
from melanalysis.colour.key_colours import names_of
from melanalysis.colour.standard_skin import STANDARD_SKIN, seen_on
from melanalysis.features.measuring import graded_histograms
from melanalysis.storage.archives import pack
from tests.lighting import LIGHTS, score_moves
from tests.samples import disc, painted


@pytest.fixture(scope="module")
def graded_map(practice_cohort):
    return ma.train(practice_cohort, model="graded")


def test_a_colour_lies_in_the_bin_with_the_nearest_middle():
    colours = np.array([(0, 0, 0), (-3.1, 1.4, 1.6), (-500, 500, 0)])
    assert colours_of(bins_of(colours, [0, 1, 0])).tolist() == [[0, 0, 0], [-6, 0, 3], [-66, 39, 0]]
    assert colours_of(bins_of(colours[1], 2)).tolist() == [-4, 2, 2]
    every = np.arange(BINS)
    assert (bins_of(colours_of(every), part_of(every)) == every).all()


def test_the_shallowest_pixels_are_the_rim_and_variegation_is_about_the_mean():
    colours = np.array([(-12, 0, 0)] * 4 + [(-32, 0, 0)])
    colour, variegation = pixel_bins(colours, depth=np.array([1, 3, 2, 4, 5]))
    assert part_of(colour).tolist() == [0, 1, 0, 1, 1]
    assert part_of(variegation).tolist() == [2, 3, 2, 3, 3]
    assert colours_of(variegation)[:, 0].tolist() == [4, 4, 4, 4, -16]


def test_a_profile_is_the_fourth_root_of_the_blurred_shares():
    bins = np.ravel_multi_index(([1, 1], [4, 14], [6, 6], [8, 8]), SHAPE)
    profile = graded_bins.profiles([Histogram(bins, np.array([1, 15]))]).reshape(PROFILE_SHAPE)
    half_a_bin, further = norm.pdf(0.5), norm.pdf(2.5)
    assert profile[1, 2, 3, 4] == pytest.approx((half_a_bin**3 / 16) ** 0.25, rel=1e-5)
    assert profile[1, 7, 4, 4] == pytest.approx((half_a_bin**2 * further * 15 / 16) ** 0.25, rel=1e-5)
    assert not profile[[0, 2, 3]].any()


def test_under_any_weights_the_pixels_points_add_up_to_the_score(graded_map):
    rng = np.random.default_rng(0)
    for pixels in (1, 2, 7, 500):
        any_map = replace(graded_map, coefficients=rng.normal(size=PROFILE_SHAPE), intercept=rng.normal())
        bins = pixel_bins(rng.normal((-25, 0, -5), 25, (pixels, 3)), rng.random(pixels))
        score = any_map.scores([Histogram(*np.unique(bins, return_counts=True))]).item()
        assert any_map.pixel_points(bins).sum() == pytest.approx(score, abs=1e-4)


def test_heat_map_explanation_and_prediction_give_one_score(practice):
    model = ma.train_model(practice, "graded")
    scores = ma.predict(practice, model)["score"]
    for place in (0, 60, 139):
        heat_map = ma.heat_map(practice[place], model)
        totals = heat_map.points.sum(), heat_map.score, ma.explain(practice[place], model)["points"].sum()
        assert totals == pytest.approx([scores[place]] * 3, abs=1e-5)
        assert not heat_map.points[~heat_map.view.binned.inside].any()
    assert ma.predict(practice, model.graded_map)["score"].tolist() == pytest.approx(scores.tolist())


def test_the_heat_lies_on_the_patch_that_earned_it(graded_map):
    inside, patch = disc(200, 50), disc(200, 12, (85, 120))
    image = np.where(patch[..., None], (84, 72, 81), painted(inside)).astype(np.uint8)
    heat_map = ma.heat_map(ma.from_arrays([image], [inside]), graded_map)
    left, top, right, bottom = 200 * np.array(heat_map.view.box)
    picture = heat_map.picture(400)

    def redness(down, across):
        place = picture.width * (across - left) / (right - left), picture.height * (down - top) / (bottom - top)
        red, _, blue = picture.getpixel(tuple(map(int, place)))
        return red - blue

    assert redness(85, 120) > 50
    assert max(redness(115, 120), redness(85, 80)) < 0


def test_lesions_beyond_one_batch_keep_their_own_scores(practice_cohort, graded_map, monkeypatch):
    monkeypatch.setattr("melanalysis.models.colour_components._MOST_AT_ONCE", 70)
    histograms = graded_histograms(practice_cohort.lesions)
    in_batches = ma.train(practice_cohort, model="graded").scores(histograms)
    assert np.corrcoef(in_batches, graded_map.scores(histograms))[0, 1] > 0.97


def test_the_score_ignores_shape_and_size(graded_map):
    square = np.pad(np.ones((60, 60), bool), 70)
    shapes = [disc(200, 20), disc(200, 60), square]
    scores = ma.predict(ma.from_arrays([painted(shape) for shape in shapes], shapes), graded_map)["score"]
    spread = graded_map.scores(graded_histograms(ma.measure("practice").lesions)).std()
    assert np.ptp(scores) < 0.2 * spread


@pytest.mark.parametrize("light", LIGHTS)
def test_another_light_hardly_moves_the_score(waterloo, light):
    graded_map = ma.train(waterloo, model="graded")
    moves = (
        score_moves(graded_map, waterloo.lesions[::12], LIGHTS[light]) / ma.predict(waterloo, graded_map).score.std()
    )
    assert 0 < moves.mean() < 0.1
    assert np.percentile(moves, 85) < 0.2


def test_it_beats_the_papers_map_on_real_photographs(waterloo):
    paper, graded = ma.evaluate(waterloo, model="colour"), ma.evaluate(waterloo)
    assert graded.auc.value > 0.82
    assert ma.compare([paper, graded], graded.rule)["difference_low"][1] > 0.1


@pytest.mark.parametrize(
    ("options", "title"),
    [({}, "Graded colour score"), ({"seed": 2}, "Graded colour score")]
    + [
        (paper, "Percent melanoma colour")
        for paper in ({"as_published": True}, {"bin_width": 8}, {"bin_width": 4}, {"region": "core"})
    ],
)
def test_it_is_the_default_unless_the_settings_ask_for_the_papers_map(practice, options, title):
    assert ma.evaluate(replace(practice, photographs=practice.photographs[::4]), **options).title == title


def test_colours_are_named_and_shown_on_any_skin():
    colours = np.array([(-60, -9, -15), (-33, -9, -21), (-30, 3, 3), (-24, 30, 6), (0, 0, 0)])
    names = ["black", "blue-grey", "dark brown", "red", "skin-like colour"]
    assert names_of(bins_of(colours, 0), STANDARD_SKIN).tolist() == names
    assert names_of(bins_of(np.array([(-12, 2, 0), (0, 0, -8)]), 3), STANDARD_SKIN).tolist() == [
        "darker patches",
        "bluer patches",
    ]
    assert seen_on((0, 0, 0), (90, 60, 45)).tolist() == [90, 60, 45]
    assert seen_on(colours[1], (100, 80, 70)) == pytest.approx(seen_on(colours[1], STANDARD_SKIN) / 2, abs=1)


def test_a_saved_map_is_the_same_map(graded_map, practice, tmp_path):
    graded_map.save(tmp_path / "map.melmap")
    loaded = ma.GradedMap.load(tmp_path / "map.melmap")
    assert ma.predict(practice, loaded).equals(ma.predict(practice, graded_map))
    assert loaded.table().equals(graded_map.table())
    assert (loaded.key_colours, loaded.synthetic) == (graded_map.key_colours, True)
    with pytest.raises(ma.MelanalysisError, match="is a melanalysis graded colour map"):
        ma.ColourMap.load(tmp_path / "map.melmap")


@pytest.mark.parametrize(
    "damage", [{"intercept": float("nan")}, {"lesions": [0, 3]}, {"skin": [1]}, {"name": "<b>x"}, {"bins": [-1]}]
)
def test_a_damaged_map_is_refused(graded_map, damage):
    header, arrays = graded_map.state()
    (header if set(damage) <= set(header) else header["key_colours"][0]).update(damage)
    with pytest.raises(ma.MelanalysisError, match="damaged"):
        ma.GradedMap.load(pack(*ma.GradedMap.FORMAT, header, arrays))


@pytest.mark.parametrize("name", ["clinical", "dermoscopy"])
def test_each_starter_carries_a_real_graded_map(name):
    graded_map = ma.load_model(name).graded_map
    assert graded_map.key_colours
    assert not graded_map.synthetic
    assert "Synthetic" not in ma.plot(graded_map).to_json()
