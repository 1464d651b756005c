"""Seeded sequences of additions, corrections, undoing and erasing, against a simple model of what should be stored."""

import io
import json
import subprocess
import sys
import zipfile
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest

import melanalysis as ma
from melanalysis.datasets import edits, store
from melanalysis.datasets.adding import addition
from melanalysis.datasets.exporting import write_dataset_zip
from melanalysis.teaching.picks import Pick, save_pick
from tests.samples import write_photograph

pytestmark = pytest.mark.usefixtures("fresh_home")
WORDS = {"melanoma": "melanoma", "nevus": "nevus", "BCC": "bcc", "pending": None}


@dataclass
class Model:
    """By photograph: what the latest sheet says, the age that it gives, and the user's own correction."""

    said: dict = field(default_factory=dict)
    ages: dict = field(default_factory=dict)
    by_hand: dict = field(default_factory=dict)

    def lesions(self):
        return {name: (self.by_hand.get(name, WORDS[word]), self.ages[name]) for name, word in self.said.items()}


def patient_of(name):
    return f"Pat{name[:3].upper()}"


def lesions_of(dataset):
    return {x.image.removesuffix(".png"): (x.diagnosis, dataset.rows[x.id]["age"]) for x in dataset}


def everything_in(home):
    """The names and contents of its files, with zips unpacked."""
    parts = []
    for path in filter(lambda path: path.is_file(), home.rglob("*")):
        parts += [path.name.encode(), content := path.read_bytes()]
        if content.startswith(b"PK"):
            with zipfile.ZipFile(path) as archive:
                parts += [archive.read(name).replace(b"\0", b"") for name in archive.namelist()]
    return b"\n".join(parts).lower()


class Clinic:
    def __init__(self, seed, folder):
        self.rng, self.folder, self.turn = np.random.default_rng(seed), folder, 0
        self.now, self.past, self.future, self.erased = Model(), [], [], set()
        store.store(ma.load(self.deliver(self.now, 6)), "set")

    def some(self, count):
        return self.rng.permutation(list(self.now.said))[:count].tolist()

    def deliver(self, model, count):
        """New photographs, with the whole sheet or a part of it, under any name, in a folder or a zip."""
        self.turn += 1
        folder = self.folder / f"delivery{self.turn}"
        folder.mkdir()
        corrected = self.some(self.rng.integers(3))
        new = ["".join(self.rng.choice(list("qzjx"), 3)) + f"k{self.turn}v{n}" for n in range(count)]
        new = [name for name in new if patient_of(name) not in self.erased]
        for name in new:
            write_photograph(folder / f"{name}.png")
        for name in (*corrected, *new):
            model.said[name], model.ages[name] = str(self.rng.choice(list(WORDS))), str(self.rng.integers(20, 90))
        listed = model.said if self.rng.random() < 0.5 or not (corrected or new) else [*corrected, *new]
        rows = [f"{name},{patient_of(name)},{model.said[name]},{model.ages[name]}" for name in listed]
        sheet = folder / f"{self.rng.choice(['labels', f'sheet{self.turn}'])}.csv"
        sheet.write_text("\n".join(["image,patient,diagnosis,age", *rows]))
        if self.rng.random() < 0.3:
            with zipfile.ZipFile(folder / "tables.zip", "w") as archive:
                archive.write(sheet, sheet.name)
            sheet.unlink()
        return folder

    def step(self, model):
        self.past, self.now, self.future = [*self.past, self.now], model, []

    def add(self):
        before, model = ma.load("set"), deepcopy(self.now)
        previewed = addition(before, ma.load(self.deliver(model, self.rng.integers(3)), adding_to=before))
        table, told = previewed.after.table(), previewed.changes.set_index("photograph")
        store.store_addition(previewed)
        assert ma.load("set").table().equals(table)
        old, new = lesions_of(before), lesions_of(ma.load("set"))
        for name in new:
            change, detail = told.loc[f"{name}.png"] if f"{name}.png" in told.index else ("", "")
            assert (change == "new") == (name not in old)
            assert ("→" in detail) == (name in old and old[name] != new[name])
            # The one exception to "the latest sheet wins" is always announced.
            if "Its row still says" in detail:
                assert model.said[name] != "melanoma"
                model.said[name] = self.now.said[name]
        if ma.load("set").edits != before.edits:
            self.step(model)

    def correct(self):
        (name,), model = self.some(1), deepcopy(self.now)
        lesion = next(x for x in ma.load("set") if x.image == f"{name}.png")
        model.by_hand[name] = str(self.rng.choice(["melanoma", "vascular"]))
        store.edit("set", edits.set_diagnosis(lesion.id, model.by_hand[name]))
        save_pick(lesion.id, Pick(note=f"A note on {patient_of(name)}"))
        self.step(model)

    def undo(self):
        if not self.past:
            with pytest.raises(ma.MelanalysisError, match="nothing to undo"):
                store.undo("set")
            return
        store.undo("set")
        self.future, self.now = [self.now, *self.future], self.past.pop()

    def redo(self):
        if self.future:
            store.redo("set")
            self.past, self.now = [*self.past, self.now], self.future.pop(0)

    def remove(self):
        patient = patient_of(self.some(1)[0])
        theirs = [name for name in self.now.said if patient_of(name) == patient]
        if len(theirs) < len(self.now.said):
            store.remove("set", patients=[patient.lower()])
            for name in theirs:
                del self.now.said[name]
            self.past, self.future = [], []
            self.erased.add(patient)

    def export(self):
        write_dataset_zip(ma.load("set"), content := io.BytesIO())
        (self.folder / "export.zip").write_bytes(content.getvalue())
        assert lesions_of(ma.load(self.folder / "export.zip")) == self.now.lesions()
        self.turn += 1
        (self.folder / "export.zip").rename(self.folder / f"export{self.turn}.zip")


@pytest.mark.parametrize("seed", range(6))
def test_what_is_stored_is_what_was_done_and_what_was_previewed(seed, tmp_path, fresh_home):
    clinic = Clinic(seed, tmp_path)
    actions = ["add"] * 5 + ["correct", "undo", "undo", "redo", "redo", "remove", "export"]
    for action in clinic.rng.choice(actions, 40):
        getattr(clinic, action)()
        assert lesions_of(ma.load("set")) == clinic.now.lesions(), action
        left = everything_in(fresh_home / "datasets") + everything_in(fresh_home / "teaching")
        assert [x for x in clinic.erased if x.lower().encode() in left or f"{x[3:].lower()}k".encode() in left] == []


DYING = """
import itertools, os, sys
from melanalysis.datasets import store

action, nth = sys.argv[1:]
calls = itertools.count(1)
for call in ("replace", "unlink"):
    def dying(*args, real=getattr(os, call), **options):
        return os._exit(9) if next(calls) == int(nth) else real(*args, **options)
    setattr(os, call, dying)
store.remove("clinic", patients=["P4"]) if action == "remove" else store.delete("clinic")
"""


@pytest.fixture
def released(tmp_path, monkeypatch):
    """A workspace with runs, a quiz and notes, in which one run's filter names a patient."""
    with zipfile.ZipFile(Path(__file__).parents[1] / "released/0.2.0.zip") as archive:
        archive.extractall(tmp_path)
    monkeypatch.setenv("MELANALYSIS_HOME", str(home := tmp_path / "workspace"))
    for model in (home / "models").iterdir():
        model.unlink()
    choices = json.loads((home / "choices.json").read_bytes())
    choices["settings"]["where"] = ["patient!=P4", "age>=30"]
    (home / "choices.json").write_text(json.dumps(choices))
    return home


def traces_of(lesion, home):
    marks = (
        lesion.image,
        lesion.id,
        lesion.photograph.sha256,
        f'"{lesion.patient}"',
        f"patient!={lesion.patient}",
        "Mrs Quill",
    )
    left = everything_in(home)
    return [mark for mark in marks if mark.lower().encode() in left]


@pytest.mark.parametrize(
    ("action", "nth"), [("remove", n) for n in (3, 5, 8, 11, 15, 19)] + [("delete", 2), ("delete", 66)]
)
def test_an_erasure_that_is_killed_is_finished_at_the_next_start(released, action, nth):
    lesion = next(x for x in ma.load("clinic") if x.patient == "P4")
    save_pick(lesion.id, Pick(note="Mrs Quill"))
    ma.measure("clinic")
    assert len(traces_of(lesion, released)) == 6
    assert subprocess.run([sys.executable, "-c", DYING, action, str(nth)], check=False).returncode == 9
    names = store.stored_names()
    if action == "remove" and lesion.id in ma.load("clinic").by_id:  # it died before the data set had changed
        assert {lesion.image, lesion.photograph.sha256, "Mrs Quill"} <= set(traces_of(lesion, released))
        store.remove("clinic", patients=["P4"])
    assert traces_of(lesion, released) == [] and names == (["clinic"] if action == "remove" else [])


def test_a_removal_keeps_the_runs_and_the_class_results(released):
    before = ma.runs("clinic")
    store.remove("clinic", "synthetic-4.jpg")
    after = ma.runs("clinic")
    assert after["name"].tolist() == ["colour", "rival", ""] and after["auc"].equals(before["auc"])
    assert ((before["lesions"] - after["lesions"]).tolist(), after["out_of_date"].tolist()) == (
        [1, 0, 1],
        [True, False, True],
    )
    assert ma.compare_runs("clinic", "colour", "rival").unpaired == 0
    assert b"resident one" in everything_in(released / "teaching")
    assert json.loads((released / "choices.json").read_bytes())["settings"]["where"] == ["age>=30"]


def test_deleting_takes_what_was_made_from_an_addition_that_was_undone(released):
    save_pick(store.redo("clinic")[-1].id, Pick(note="Mrs Quill"))
    ma.keep_run(ma.evaluate("clinic", model="column:rival"))
    store.undo("clinic")
    store.delete("clinic")
    assert b"quill" not in everything_in(released) and not any((released / "runs").iterdir())
