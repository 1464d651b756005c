"""What the starters refuse or doubt, on pictures that had no part in the border check: python -m benchmarks.refusals"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

import melanalysis as ma
from benchmarks.milk10k import milk10k
from benchmarks.timing import data_folder, markdown_table
from melanalysis.datasets.in_memory import from_file
from melanalysis.imaging.photographs import encode
from melanalysis.imaging.segmentation.checking import shipped_check
from melanalysis.models.starters import starter_for
from tests import non_lesions
from training import check_pictures as pictures

MOST = 300
"""Photographs of a collection."""


def collections():
    """Each one's kind, and its lesions that the check never saw."""
    named = {"Waterloo": ("waterloo", "clinical"), "PAD-UFES-20": ("pad-ufes-20", "clinical")}
    named |= {"ISIC 2017": ("isic-2017", "dermoscopic")}
    datasets = {title: ma.load(data_folder() / folder, kind=kind) for title, (folder, kind) in named.items()}
    datasets |= {f"MILK10k {kind}": milk10k(kind) for kind in ("clinical", "dermoscopic")}
    for title, dataset in datasets.items():
        yield title, dataset.kind, [x for x in dataset if x.photograph.sha256[:16] in shipped_check().unseen]
    ham = ma.load(data_folder() / "ham10000.zip")
    yield "HAM10000", "dermoscopic", sorted(ham, key=lambda lesion: lesion.photograph.sha256)[:MOST]


def outcome(photographs, kind):
    """How many of these pictures are refused, and how many more are doubted."""
    files = (from_file(f"{place}.jpg", encode(picture, quality=92)) for place, picture in enumerate(photographs))
    lesions = [replace(dataset[0], id=str(place)) for place, dataset in enumerate(files)]
    found = ma.load_model(starter_for(kind)).assess(lesions)
    refused, doubted = sum(bool(x.problem) for x in found), sum(bool(x.doubt) for x in found)
    return f"{refused / len(found):.1%} ({doubted / len(found):.0%})"


def lesion_row(title, kind, lesions):
    rng = np.random.default_rng(0)
    known = [(lesion.read_photograph(), lesion.outline()) for lesion in lesions]
    ruled = [pictures.with_ruler(*one, rng)[0] for one in known]
    framed = [pictures.with_frame(*one, rng, "black")[0] for one in known]
    bare = list(filter(None, (pictures.bare_skin(*one, rng) for one in known)))
    outcomes = (outcome(each, kind) for each in ([picture for picture, _ in known], ruled, framed))
    return title, len(lesions), *outcomes, f"{outcome(bare, kind)}, n = {len(bare)}" if len(bare) > 20 else ""


def other_pictures(folder):
    """Those that come with scikit-image and scikit-learn, and any in the folder; each whole, and in five crops."""
    rng = np.random.default_rng(0)
    paths = [*non_lesions.bundled_paths(), *(sorted(Path(folder).rglob("*.jpg")) if folder else ())]
    for picture in (Image.open(path).convert("RGBA") for path in paths):
        picture.thumbnail((900, 900))
        yield picture.convert("RGB")
        yield from (pictures.part_of(picture, picture, rng) for _ in range(5))


if __name__ == "__main__":
    print("Refused (and scored as doubtful)")
    header = ("Collection", "Lesions", "As they are", "With a ruler", "In a black frame", "Bare skin cut from them")
    markdown_table(header, (lesion_row(*collection) for collection in collections()))
    others = list(other_pictures(sys.argv[1] if sys.argv[1:] else None))
    print(f"Pictures of other things: {outcome(others, 'clinical')} of {len(others)}")
