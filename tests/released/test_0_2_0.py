"""What release 0.2.0 stored opens whole, and scores as it did. ``write_0_2_0.py`` wrote the files."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import melanalysis as ma
from melanalysis.dashboard.choices import saved_choices
from melanalysis.datasets import store
from melanalysis.datasets.manifest import read_manifest, write_manifest
from melanalysis.teaching.class_results import ClassResults
from melanalysis.teaching.codes import check_of
from melanalysis.teaching.hand_ins import hand_in, recorded_quizzes
from melanalysis.teaching.picks import Pick, saved_picks
from tests.samples import write_lesions


@pytest.fixture
def released(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("0.2.0.zip"), tmp_path)
    monkeypatch.setenv("MELANALYSIS_HOME", str(tmp_path / "workspace"))
    return tmp_path


@pytest.fixture
def expected(released):
    return json.loads((released / "expected.json").read_bytes())


def table_of(data, expected):
    return data.table()[list(expected["table"])].to_dict("list")


def test_the_data_set_keeps_its_lesions_merges_and_tags_also_when_it_is_written_again(released, expected):
    for data in (ma.load("clinic"), ma.load(released / "export.zip"), store.store(ma.load("clinic"), "again")):
        assert table_of(data, expected) == expected["table"] and not data.questions
        variables = ma.measure(data).variables
        assert (variables["site"].order, variables["tone"].order) == (("back", "limb"), ("dark", "2", "3"))
        assert len(ma.measure(data, where="hair=yes").lesions) == 1


def test_its_additions_can_still_be_redone_and_undone(expected):
    assert [edit.description for edit in ma.load("clinic").edits] == expected["steps"]
    assert len(store.redo("clinic")) == len(expected["table"]["id"]) + 1
    assert table_of(store.undo("clinic"), expected) == expected["table"]
    first = store.undo("clinic")
    assert (len(first), first.table().set_index("image")["diagnosis"]["synthetic-7.jpg"]) == (27, "nevus")


def test_runs_keep_their_figures(expected):
    runs = ma.runs("clinic")
    assert runs[["name", "lesions", "auc"]].to_dict("list") == {
        x: expected["runs"][x] for x in ("name", "lesions", "auc")
    }
    assert ma.compare_runs("clinic", "colour", "rival").difference.value == pytest.approx(expected["compared"])


def test_the_class_results_the_teachers_notes_and_the_choices_are_kept(expected):
    (quiz,) = recorded_quizzes()
    assert (quiz.key, len(ClassResults(quiz).answers)) == (expected["quiz"], 10)
    letters = "HW" * 5
    code = f"MEL-{quiz.key}-CCCC-{letters}-{check_of(quiz.key, 'CCCC', letters)}"
    assert hand_in(f"Dee (PGY2): {code}") == ([quiz.key], [])
    answers = ClassResults(recorded_quizzes()[0]).answers.set_index(["resident", "case"])[
        ["said", "sureness", "action"]
    ]
    assert answers.loc["Resident one", 2].tolist() == ["Not melanoma", "guessing", "reassure"]
    assert answers.loc["Dee (PGY2)", 2].tolist() == ["Melanoma", "certain", "biopsy"]
    assert saved_picks()[ma.load("clinic")[2].id] == Pick("always", "See the veil.", colours=("black",))
    assert len(ma.measure("clinic", saved_choices().plan.settings).lesions) == 19


@pytest.mark.parametrize("name", ["graded", "colour", "tree", "abcd"])
def test_models_score_the_same(released, expected, name):
    """Release 0.2.0's own scores differ by over 0.001 from one installation to another."""
    model = ma.load_model(released / f"workspace/models/{name}.model")
    assert ma.predict("clinic", model)["score"].tolist() == pytest.approx(expected["scores"][name], abs=5e-3)
    assert model.threshold == expected["thresholds"][name]


def test_the_graded_map_scores_the_same(released, expected):
    scores = ma.predict("clinic", ma.GradedMap.load(released / "graded.melmap"))["score"]
    assert scores.tolist() == pytest.approx(expected["scores"]["graded.melmap"], abs=1e-3)


@pytest.mark.parametrize(
    ("sheets", "diagnosis"),
    [
        ([("labels", "histology", "nevus"), ("labels", "diagnosis", "melanoma")], "melanoma"),
        ([("labels", "histology", "nevus"), ("labels", "histology", "")], None),
        ([("labels", "diagnosis", "melanoma"), ("fix", "diagnosis", "pending")], "melanoma"),
        (
            [("labels", "diagnosis", "nevus"), ("fix", "diagnosis", "melanoma"), ("labels", "diagnosis", "nevus")],
            "melanoma",
        ),
    ],
)
def test_sheets_that_were_added_keep_the_meaning_that_they_had(tmp_path, fresh_home, sheets, diagnosis):
    tables, photographs = {}, write_lesions(tmp_path / "photographs", "a", "b")
    for batch, (name, title, word) in enumerate(sheets):
        folder = shutil.copytree(photographs, tmp_path / str(batch))
        (folder / f"{name}.csv").write_text(f"image,{title}\na,{word}\nb,nevus")
        (table,) = (data := store.store(ma.load(folder), f"sheet {batch}")).tables.values()
        tables[str(batch)] = replace(table, batch=batch)
    manifest = json.loads(write_manifest(replace(data, tables=tables), version=2))
    for table in manifest["imported"]["tables"].values():
        del table["replaces_namesake"]
    files = {file.sha256: file for photograph in data.photographs for file in (photograph.file, photograph.mask)}
    opened = read_manifest(json.dumps(manifest).encode(), lambda sha256, _: files[sha256])
    again = read_manifest(write_manifest(opened), lambda sha256, _: files[sha256])
    assert opened[0].diagnosis == again[0].diagnosis == diagnosis
