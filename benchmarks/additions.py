"""A cumulative sheet that is added month after month: python -m benchmarks.additions [MONTHS] [ROWS A MONTH]"""

import multiprocessing
import sys

import numpy as np
from PIL import Image

import melanalysis as ma
from benchmarks.timing import peak_megabytes, report, temporary_workspace, timed
from melanalysis.datasets import store
from melanalysis.datasets.adding import addition
from melanalysis.storage.workspace import workspace

HEADER = "image,patient,diagnosis,age,sex,site,date of visit,dermatologist"


def deliver(folder, rows, month, count, rng):
    """The month's photographs, and the whole sheet so far with one old diagnosis corrected."""
    folder.mkdir()
    for number in range(month * count, (month + 1) * count):
        Image.fromarray((rng.integers(0, 60, (16, 16, 3)) + rng.integers(60, 190, 3)).astype(np.uint8)).save(
            folder / f"photo{number:06}.jpg"
        )
        about = rng.choice(["nevus", "melanoma"]), rng.integers(20, 90), rng.choice(["female", "male"]), "back"
        rows.append(
            [f"photo{number:06}.jpg", f"P{number // 2:05}", *map(str, about), f"{2000 + month // 12}-01-15", "no"]
        )
    rows[rng.integers(len(rows))][2] = "bcc"
    (folder / "labels.csv").write_text("\n".join([HEADER, *map(",".join, rows)]))


def all_but_the_last(months, count):
    rng, rows = np.random.default_rng(0), []
    for month in range(1, months + 1):
        deliver(folder := workspace("deliveries") / str(month), rows, month, count, rng)
        if month == 1:
            store.store(ma.load(folder), "clinic")
        elif month < months:
            store.add("clinic", ma.load(folder, adding_to=ma.load("clinic")))
        if month % max(1, months // 4) == 1:
            sizes(month)


def last(month):
    def add():
        before = ma.load("clinic")
        previewed = addition(before, ma.load(workspace("deliveries") / str(month), adding_to=before))
        return previewed.counts(), store.store_addition(previewed)

    timing, (counts, _) = timed(add)
    report("The last addition, with its preview", f"{timing}, {peak_megabytes():.0f} MB", "2 s, 400 MB")
    report("It found", counts)
    sizes(month)


def sizes(month):
    files = workspace("deliveries") / f"{month}/labels.csv", workspace("datasets") / "set-clinic.json"
    sheet, manifest = (file.stat().st_size for file in files)
    report(f"Month {month}: sheet {sheet / 1e3:,.0f} kB", f"the manifest is {manifest / sheet:.1f} times that")


def main(months=100, count=100):
    """Each part has a process of its own, so that its memory is its own."""
    with temporary_workspace():
        for part, arguments in ((all_but_the_last, (months, count)), (last, (months,))):
            process = multiprocessing.get_context("spawn").Process(target=part, args=arguments)
            process.start()
            process.join()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
