"""Commands from cold, beside commit 05dc53a: python -m benchmarks.release [class] [trials] [select]"""

import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import numpy as np

import melanalysis as ma
from benchmarks.timing import data_folder, machine

RELEASE = "05dc53a"
PHOTOGRAPHS = 537
TARGETS = {"class": 1.6, "trials": 1, "select": 1}
"""How many times faster than the release, with no more memory."""
ROUNDS = 3
"""The two take turns, so that other work on the machine slows both alike. Each figure is a median."""
PROJECT = Path(__file__).parents[1]


def class_folders(folder: Path) -> Path:
    """A seeded sample of MILK10k's clinical photographs, in a layout that both releases read alike."""
    common = ("melanoma", "nevus", "seborrheic-keratosis")
    lesions = [x for x in ma.load(data_folder() / "milk10k", kind="clinical") if x.diagnosis in common]
    for place in np.random.default_rng(0).permutation(len(lesions))[:PHOTOGRAPHS]:
        (folder / lesions[place].diagnosis).mkdir(parents=True, exist_ok=True)
        (folder / lesions[place].diagnosis / f"{place}x.jpg").write_bytes(lesions[place].photograph.read())
    return folder


def run(source: Path, home: Path, *arguments: str) -> tuple[float, float, float]:
    """Seconds on the clock, processor seconds with its workers, and the peak megabytes of its largest process."""
    start, environment = time.perf_counter(), os.environ | {"MELANALYSIS_HOME": str(home), "PYTHONPATH": str(source)}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, "-m", "melanalysis", *arguments], cwd=source, env=environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(arguments)} failed in {source}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def compare(task: str, commands: list[list[str]], sources: dict[str, Path]) -> None:
    runs: dict[str, list[list[tuple[float, float, float]]]] = {title: [] for title in sources}
    for _ in range(ROUNDS):
        for title, source in sources.items():
            with tempfile.TemporaryDirectory() as home:
                runs[title].append([run(source, Path(home), *command) for command in commands])
    medians = {title: np.median(rounds, axis=0).T for title, rounds in runs.items()}
    for title, (clock, processor, peaks) in medians.items():
        times, work = (" + ".join(f"{x:.1f}" for x in seconds) for seconds in (clock, processor))
        print(f"{task}, {title}: {times} s; {work} s of processor time; {', '.join(f'{x:.0f}' for x in peaks)} MB")
    faster, lighter, _ = medians["release"].sum(axis=1) / medians["now"].sum(axis=1)
    memory = medians["now"][2].max() / medians["release"][2].max()
    print(f"{task}: {faster:.2f} times faster (target {TARGETS[task]}), {lighter:.2f} in processor time", end="; ")
    print(f"{memory:.2f} times the memory", flush=True)


def main() -> None:
    print(machine())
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
            compare(task, tasks[task], sources)


if __name__ == "__main__":
    main()
