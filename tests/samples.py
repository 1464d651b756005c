"""Small made-up photographs, folders, histograms and cohorts."""

import re
import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
from PIL import Image

from melanalysis.colour.bins import Histogram
from melanalysis.datasets.columns.cells import Cells
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.photograph import Photograph
from melanalysis.datasets.reading.columns import without_opinions
from melanalysis.datasets.reading.linking import linked
from melanalysis.datasets.reading.name_index import NameIndex
from melanalysis.datasets.reading.sheets import read_sheets
from melanalysis.datasets.reading.tables import read_table
from melanalysis.features.cohort import Cohort
from melanalysis.features.measurement import Measurement
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.lesion import Lesion
from melanalysis.settings import Settings
from melanalysis.storage.files import FileRef

SKIN, BROWN, SLATE = (210, 160, 140), (140, 90, 60), (60, 60, 80)


def disc(size, radius, centre=None):
    down, across = centre or (size // 2, size // 2)
    rows, columns = np.ogrid[:size, :size]
    return (rows - down) ** 2 + (columns - across) ** 2 <= radius**2


def painted(inside, colour=BROWN, skin=SKIN):
    return np.where(inside[..., None], colour, skin).astype(np.uint8)


def write_photograph(path, colour=BROWN, radius=10):
    """A disc on skin, with noise drawn from the path, so that no two are copies.

    The numbers in pytest's folder names vary from run to run, so they have no part in it.
    """
    seed = re.sub(r"^.*/pytest-\d+/(?:popen-gw\d+/)?([^/]*?)\d*/", r"\1/", path.as_posix())
    noise = np.random.default_rng(zlib.crc32(seed.encode())).integers(-3, 4, (64, 64, 3))
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((painted(disc(64, radius), colour) + noise).astype(np.uint8)).save(path)


def write_mask(path, radius=10):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(disc(64, radius)).save(path)


def write_lesions(folder, *stems, colour=BROWN):
    for stem in stems:
        write_photograph(folder / f"{stem}.png", colour)
        write_mask(folder / f"{stem}_mask.png")
    return folder


def write_class_folders(folder, melanomas=6, nevi=6):
    """Slate melanomas and brown nevi, which colour alone tells apart."""
    write_lesions(folder / "melanoma", *(f"m{number}" for number in range(melanomas)), colour=SLATE)
    write_lesions(folder / "nevus", *(f"n{number}" for number in range(nevi)))
    return folder


def histogram(counts, side=128):
    """From ``{(red bin, green bin, blue bin): pixels}``."""
    places = sorted(counts)
    return Histogram(np.ravel_multi_index(np.transpose(places), (side,) * 3), np.array([counts[p] for p in places]))


def cohort_from_numbers(numbers, melanoma, groups=None, settings=Settings()):
    """Lesions without files. Each carries its number as its skin's red, where a stand-in model can read it."""
    lesions = []
    for place, (number, positive) in enumerate(zip(numbers, melanoma, strict=True)):
        name, diagnosis = f"lesion {place}", "melanoma" if positive else "nevus"
        group = name if groups is None else str(groups[place])
        lesion = Lesion(name, name, FileRef(name, sha256=name), None, group, diagnosis, diagnosis)
        measurement = Measurement(histogram({(0, 0, 0): 1}), (float(number), 0.0, 0.0), 100, False)
        lesions.append(MeasuredLesion.of(lesion, measurement, settings, name))
    return Cohort(settings, lesions)


def with_columns(cohort, rows, **said):
    """The cohort with a table that has these rows, one for each lesion. ``said`` are further fields of ``Cells``."""
    lesions = list(cohort.by_id.values())
    cells = Cells(lesions, {x.id: row for x, row in zip(lesions, rows, strict=False)}, **said)
    return replace(cohort, typed_columns=cells.variables)


def cohort_with(melanoma, groups=None, **columns):
    rows = [dict(zip(columns, map(str, cells), strict=True)) for cells in zip(*columns.values(), strict=True)]
    return with_columns(cohort_from_numbers(np.zeros(len(melanoma)), melanoma, groups), rows)


def labelled_by(content, images, name="labels.csv"):
    """A data set of photographs that have no files, under this table."""
    photographs = tuple(Photograph(image, FileRef(image, sha256=image), (64, 64)) for image in images)
    tables, _ = linked({name: read_table(read_sheets(content)[0], NameIndex(images), name)}, photographs)
    return Dataset("labelled", photographs, without_opinions(tables))


def score_sheet(rows, seed=0):
    """A clinic's audit, without photographs: two lesions a patient, with a score, two readers and a checklist."""
    rng = np.random.default_rng(seed)
    leads = {"nevus": 0, "seborrheic keratosis": 0, "melanoma": 1.5, "basal cell carcinoma": 0.5}
    leads |= {"squamous cell carcinoma": 0.5, "actinic keratosis": 0.3}
    diagnoses = rng.choice(list(leads), rows, p=[0.4, 0.15, 0.2, 0.12, 0.08, 0.05])
    seen = np.array([leads[name] for name in diagnoses]) + rng.normal(size=(4, rows))
    return pd.DataFrame(
        {
            "lesion": [f"L{number}" for number in range(rows)],
            "patient": [f"P{number // 2}" for number in range(rows)],
            "diagnosis": diagnoses,
            "age": rng.integers(20, 90, rows),
            "sex": rng.choice(["female", "male"], rows),
            "score": (1 / (1 + np.exp(1 - seen[0]))).round(4),
            "reader a": np.where(seen[1] > 0.5, "yes", "no"),
            "reader b": np.where(seen[2] > 1, "yes", "no"),
            "checklist": np.clip(np.rint(2 + seen[3]), 0, 7).astype(int),
        }
    )
