"""What release 0.1.0 stored opens whole, and scores as it did. ``write_0_1_0.py`` wrote the files."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import melanalysis as ma
from melanalysis.dashboard.choices import saved_choices
from melanalysis.datasets import edits
from melanalysis.teaching.lesson_text import own_copy, read_text
from melanalysis.teaching.picks import Pick, saved_picks


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    shutil.unpack_archive(Path(__file__).with_name("0.1.0.zip"), folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MELANALYSIS_HOME", str(folder / "workspace"))
        yield folder


@pytest.fixture(scope="module")
def expected(released):
    return json.loads((released / "expected.json").read_bytes())


def test_the_data_set_keeps_its_lesions_and_edits(expected):
    data = ma.load("drawn")
    assert data.table()[list(expected["table"])].to_dict("list") == expected["table"]
    assert (data.fingerprint, len(data.edits), len(data.all_lesions)) == (expected["fingerprint"], 3, 19)


def test_the_export_is_the_same_data_set(released, expected):
    data = ma.load(released / "export.zip")
    assert data.table()[list(expected["table"])].to_dict("list") == expected["table"]
    scores = ma.predict(data, released / "workspace/models/abcd.model")["score"]
    assert scores.tolist() == pytest.approx(expected["scores"]["abcd"], abs=1e-3)


@pytest.mark.parametrize("name", ["plain.melmap", "smoothed.melmap"])
def test_maps_score_the_same_and_can_be_saved_again(released, expected, name):
    colour_map = ma.ColourMap.load(released / name)
    for opened in (colour_map, ma.ColourMap.load(colour_map.to_bytes())):
        assert ma.predict("drawn", opened)["score"].tolist() == pytest.approx(expected["scores"][name])


@pytest.mark.parametrize("name", ["colour", "smoothed", "tree", "abcd", "abcd-smoothed", "deep"])
def test_models_score_the_same_and_can_be_saved_again(released, expected, name, tmp_path, request):
    if name == "deep":
        request.getfixturevalue("image_network")
    model = ma.load_model(released / f"workspace/models/{name}.model")
    model.save(tmp_path / "again.model")
    for opened in (model, ma.load_model(tmp_path / "again.model")):
        assert ma.predict("drawn", opened)["score"].tolist() == pytest.approx(expected["scores"][name], abs=1e-3)
        assert (opened.threshold, opened.rule) == (expected["thresholds"][name], ma.Rule("budget", 0.3))


def test_a_stored_data_set_keeps_its_method_for_borders_until_the_user_asks(released):
    for data in (ma.load("drawn"), ma.load(released / "export.zip")):
        assert {lesion.border_method for lesion in data} == {2}
        assert {lesion.border_method for lesion in data.edited(edits.outline_again())} == {4}


def test_the_teachers_files_and_the_dashboards_choices_are_kept(released):
    assert saved_picks() == {ma.load("drawn")[1].id: Pick("never", "Too dark to teach from.", ("colours", "map"))}
    assert read_text() == read_text(own_copy())
    assert (len(read_text().steps), len(read_text().taught)) == (7, 6)
    choices = saved_choices()
    assert (choices.data, replace(choices.plan.settings, target=""), choices.plan.rule) == (
        "drawn",
        ma.Settings(seed=3, against="benign"),
        ma.Rule("budget", 0.3),
    )
