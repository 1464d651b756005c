"""Write ``0.2.0.zip``, which pins what the second release stores and scores. It runs on that release alone:

git worktree add ../second-release 05dc53a
PYTHONPATH=../second-release python tests/released/write_0_2_0.py
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

import numpy as np

import melanalysis as ma
from melanalysis.dashboard.choices import Choices
from melanalysis.datasets import edits, store
from melanalysis.datasets.practice import draw_lesion
from melanalysis.teaching.hand_ins import check_of, hand_in, record_quiz
from melanalysis.teaching.picks import Pick, save_pick

DIAGNOSES = ["melanoma", "nevus"] * 15 + ["bcc", "nevus"]
HEADER = "image,diagnosis,patient,age,site,tone,rival"


def row(number, diagnosis):
    site = ("back", "arm", "leg")[number % 3]
    return f"synthetic-{number}.jpg,{diagnosis},P{min(number, 29)},{25 + 2 * number},{site},{number % 4},{number % 7}.5"


def draw(folder, numbers, rows):
    folder.mkdir()
    for number in numbers:
        photograph, mask = draw_lesion(DIAGNOSES[number], np.random.default_rng([2, number]))
        photograph.resize((144, 144)).save(folder / f"synthetic-{number}.jpg", quality=85)
        mask.resize((144, 144)).save(folder / f"synthetic-{number}_mask.png")
    (folder / "labels.csv").write_text("\n".join([HEADER, *rows]))
    return folder


def add(folder):
    store.add("clinic", ma.load(folder, adding_to=ma.load("clinic")))


def write(out, photographs):
    rows = [row(*numbered) for numbered in enumerate(DIAGNOSES)]
    data = store.store(ma.load(draw(photographs / "first", range(28), rows[:28]), kind="clinical"), "clinic")
    store.edit("clinic", edits.set_diagnosis(data[3].id, "dysplastic-nevus"), edits.exclude(data[5].id))
    store.edit("clinic", edits.set_tags(data[0].id, ["Hair"]))
    store.change("clinic", lambda dataset: dataset.with_merged_levels("site", ["arm", "leg"], "limb"))
    store.change("clinic", lambda dataset: dataset.with_merged_levels("tone", [0, 1], "dark"))
    rows[7] = row(7, "seborrheic keratosis")
    add(draw(photographs / "second", range(28, 31), rows[:31]))
    add(draw(photographs / "third", [31], rows))
    data = store.undo("clinic")
    subprocess.run(
        [sys.executable, "-P", "-m", "melanalysis", "export", "clinic", "--out", out / "export.zip"], check=True
    )
    choices = Choices("clinic", ma.Settings(where=("site=limb",)), ma.Rule("budget", 0.3), "column:rival")
    (out / "workspace/choices.json").write_text(json.dumps(asdict(choices)))

    ma.keep_run(ma.evaluate(data, budget=0.3), "colour")
    ma.keep_run(ma.evaluate(data, model="column:rival", where="patient!=P4"), "rival")
    ma.keep_run(ma.evaluate(data, model="colour", with_="age"))
    save_pick(data[1].id, Pick("never", "Too dark to teach from."))
    save_pick(data[2].id, Pick("always", "See the veil.", colours=("black",)))
    record_quiz(course := ma.teach(data, cases=10))
    letters = "WA" * 5
    assert hand_in(
        course.key, f"Resident one: MEL-{course.key}-AAAA-{letters}-{check_of(course.key, 'AAAA', letters)}"
    )[0]

    expected = {
        "table": data.table().to_dict("list"),
        "steps": [edit.description for edit in data.edits],
        "runs": ma.runs(data).to_dict("list"),
        "compared": ma.compare_runs(data, "colour", "rival").difference.value,
        "quiz": course.key,
        "scores": {},
        "thresholds": {},
    }
    ma.train(data, model="graded").save(out / "graded.melmap")
    expected["scores"]["graded.melmap"] = ma.score(ma.train(data, model="graded"), data)["score"].tolist()
    for name in ("graded", "colour", "tree", "abcd"):
        trained = ma.train_model(data, name, budget=0.3)
        trained.save(out / f"workspace/models/{name}.model")
        expected["scores"][name] = ma.predict(data, trained)["score"].tolist()
        expected["thresholds"][name] = trained.threshold
    (out / "expected.json").write_text(json.dumps(expected))


with tempfile.TemporaryDirectory() as out, tempfile.TemporaryDirectory() as photographs:
    os.environ["MELANALYSIS_HOME"] = f"{out}/workspace"
    write(Path(out), Path(photographs))
    shutil.rmtree(f"{out}/workspace/cache")
    shutil.make_archive(Path(__file__).with_name("0.2.0"), "zip", out)
