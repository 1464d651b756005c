"""Commands from cold, beside release 0.1.0: python -m benchmarks.release [class] [trials] [select]"""

import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import numpy as np

import melanalysis as ma
from benchmarks.timing import data_folder

RELEASE = "b3555ee"
PHOTOGRAPHS = 537
TARGETS = {"class": 3, "trials": 2, "select": 2}
"""How many times faster than the release."""
PROJECT = Path(__file__).parents[1]


def class_folders(folder: Path) -> Path:
    """A seeded sample of MILK10k's clinical photographs, in a layout that both releases read alike."""
    common = ("melanoma", "nevus", "seborrheic-keratosis")
    lesions = [x for x in ma.load(data_folder() / "milk10k", kind="clinical") if x.diagnosis in common]
    for place in np.random.default_rng(0).permutation(len(lesions))[:PHOTOGRAPHS]:
        (folder / lesions[place].diagnosis).mkdir(parents=True, exist_ok=True)
        (folder / lesions[place].diagnosis / f"{place}x.jpg").write_bytes(lesions[place].photograph.read())
    return folder


def run(source: Path, home: Path, *arguments: str) -> tuple[float, float]:
    """Seconds, and the peak megabytes of its largest process."""
    start, environment = time.perf_counter(), os.environ | {"MELANALYSIS_HOME": str(home), "PYTHONPATH": str(source)}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, "-m", "melanalysis", *arguments], cwd=source, env=environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(arguments)} failed in {source}")
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch, waterloo = Path(name), str(data_folder() / "waterloo")
        subprocess.run(["git", "archive", "--output", scratch / "release.tar", RELEASE], cwd=PROJECT, check=True)
        with tarfile.open(scratch / "release.tar") as archive:
            archive.extractall(scratch / "release", filter="data")
        sources = {"release": scratch / "release", "now": PROJECT}
        for source in sources.values():
            subprocess.run([sys.executable, "-m", "compileall", "-q", source / "melanalysis"], check=True)
        tasks = {
            "class": [
                ["import", str(class_folders(scratch / "photographs")), "--name", "clinic", "--kind", "clinical"],
                ["evaluate", "clinic", "--model", "abcd"],
                ["lesson", "clinic", "--out", str(scratch / "class.html")],
            ],
            "trials": [["trials", waterloo, "--as-published"]],
            "select": [["select", waterloo]],
        }
        for task in sys.argv[1:] or tasks:
            totals = {}
            for title, source in sources.items():
                seconds, peaks = zip(*(run(source, scratch / f"{title}-{task}", *x) for x in tasks[task]), strict=True)
                totals[title] = sum(seconds)
                times, sizes = " + ".join(f"{x:.1f}" for x in seconds), ", ".join(f"{x:.0f}" for x in peaks)
                print(f"{task}, {title}: {times} s; {sizes} MB")
            print(f"{task}: {totals['release'] / totals['now']:.2f} times faster, against a target of {TARGETS[task]}")


if __name__ == "__main__":
    main()
