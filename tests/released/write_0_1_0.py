"""Write ``0.1.0.zip``, which pins what the first release stores and scores. It runs on that release alone:

git worktree add ../first-release b3555ee
PYTHONPATH=../first-release python tests/released/write_0_1_0.py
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
from melanalysis.resources import resource
from melanalysis.teaching.lesson_text import own_copy
from melanalysis.teaching.picks import Pick, save_pick

MODELS = {
    "colour": ("colour", {}),
    "smoothed": ("colour", {"smoothing": 8}),
    "tree": ("tree", {"features": "F1,F4,F13"}),
    "abcd": ("abcd", {}),
    "abcd-smoothed": ("abcd", {"smoothing": 8}),
    "deep": ("deep", {}),
}


def draw(folder):
    rows = ["image,diagnosis,patient"]
    for number, diagnosis in enumerate(["melanoma"] * 8 + ["nevus"] * 10 + ["bcc"]):
        photograph, mask = draw_lesion(diagnosis, np.random.default_rng([1, number]))
        photograph.resize((144, 144)).save(folder / f"synthetic-{number}.jpg", quality=85)
        mask.resize((144, 144)).save(folder / f"synthetic-{number}_mask.png")
        rows.append(f"synthetic-{number}.jpg,{diagnosis},P{min(number, 16)}")
    (folder / "labels.csv").write_text("\n".join(rows))


def write(out, photographs):
    draw(photographs)
    data = store.store(ma.load(photographs, kind="clinical"), "drawn")
    corners = (0.35, 0.35), (0.65, 0.35), (0.65, 0.65), (0.35, 0.65)
    square = ma.photograph(photographs / "synthetic-0.jpg", corners)[0].border
    changes = edits.set_diagnosis(data[2].id, "dysplastic-nevus"), edits.exclude(data[3].id)
    data = store.edit("drawn", *changes, edits.set_border(data[0], square))
    save_pick(data[1].id, Pick("never", "Too dark to teach from."))
    shutil.copy(resource("data/lesson.toml"), own_copy())
    choices = Choices("drawn", ma.Settings(smoothing=8, seed=3), ma.Rule("budget", 0.3))
    (out / "workspace/choices.json").write_text(json.dumps(asdict(choices)))
    subprocess.run(
        [sys.executable, "-P", "-m", "melanalysis", "export", "drawn", "--out", out / "export.zip"], check=True
    )

    expected = {"table": data.table().to_dict("list"), "fingerprint": data.fingerprint, "scores": {}, "thresholds": {}}
    for name, smoothing in (("plain", 0), ("smoothed", 8)):
        colour_map = ma.train(data, smoothing=smoothing)
        colour_map.save(out / f"{name}.melmap")
        expected["scores"][f"{name}.melmap"] = ma.score(colour_map, data)["score"].tolist()
    for name, (model, options) in MODELS.items():
        trained = ma.train_model(data, model, budget=0.3, **options)
        trained.save(out / f"workspace/models/{name}.model")
        expected["scores"][name] = ma.predict(data, trained)["score"].tolist()
        expected["thresholds"][name] = trained.threshold
    expected["scores"]["clinical"] = ma.predict(data, "clinical")["score"].tolist()
    dermoscopic = ma.load(photographs, kind="dermoscopic")
    store.store(dermoscopic, "drawn as dermoscopy")
    expected["scores"]["dermoscopy"] = ma.predict(dermoscopic, "dermoscopy")["score"].tolist()
    (out / "expected.json").write_text(json.dumps(expected))


with tempfile.TemporaryDirectory() as out, tempfile.TemporaryDirectory() as photographs:
    os.environ["MELANALYSIS_HOME"] = f"{out}/workspace"
    write(Path(out), Path(photographs))
    shutil.rmtree(f"{out}/workspace/cache")
    shutil.make_archive(Path(__file__).with_name("0.1.0"), "zip", out)
