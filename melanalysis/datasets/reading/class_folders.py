"""Diagnoses from the names of folders."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from melanalysis.datasets import names
from melanalysis.datasets.diagnoses import (
    BENIGN,
    diagnoses_mentioned,
    diagnosis_of,
    is_borderline,
    meaning_of,
    stage_of,
)
from melanalysis.datasets.vocabulary import words

_DOUBTFUL = (
    r"un(?:sorted|labell?ed|classified|known|diagnosed|confirmed|sure|certain|clear)|to (?:sort|do|check|review)|todo|"
    r"pending|maybe|suspect\w*|suspicious|mimics?|controls?|normal|healthy|negatives?|rejected|excluded|no|not|non"
)


def folder_labels(images: Sequence[str], source_name: str) -> list[str]:
    """For each photograph, the folder that names its class, or nothing.

    The deepest folder that says a diagnosis and nothing else counts. A folder above all the photographs may be the
    name of a study, so it counts only if no other does.
    """
    paths = [_folders(image) for image in images]
    shared = [level[0] for level in takewhile(lambda level: len(set(level)) == 1, zip(*paths, strict=False))]
    paths = [path[len(shared) :] for path in paths]
    depths = [_class_depth(path) for path in paths]
    known = Counter(depth for depth in depths if depth is not None)
    if not known:
        above = (source_name, *shared)
        depth = _class_depth(above)
        numbered = {"0", "1"} <= {folder for path in paths for folder in path}
        # Anyone's photographs of their own skin may be called "moles".
        if depth is not None and not numbered and not re.search(r"\b(?:moles?|others?)\b", words(above[depth])):
            return [_unless_borderline(_label((*above[depth:], *path)), (*above[depth:], *path)) for path in paths]
    # An unfamiliar folder beside the class folders is kept as a word for the user to settle.
    usual = known.most_common(1)[0][0] if known else 0
    labels = [_label(path[usual if depth is None else depth :]) for path, depth in zip(paths, depths, strict=True)]
    labels = [_unless_borderline(label, path) for label, path in zip(labels, paths, strict=True)]
    a_folder_each = not known and len(set(labels)) == len(labels) > 2
    return [""] * len(labels) if a_folder_each else labels


def _folders(image: str) -> tuple[str, ...]:
    """A zip within the source is a folder only where it is named for a class."""
    bare = [(folder, re.sub(r"\.zip$", "", folder, flags=re.IGNORECASE)) for folder in names.folders(image)]
    return tuple(name for folder, name in bare if name == folder or meaning_of(name))


def _class_depth(path: tuple[str, ...]) -> int | None:
    chosen = None
    for depth, folder in enumerate(path):
        meaning, doubtful = meaning_of(folder), re.search(rf"\b(?:{_DOUBTFUL})\b", words(folder))
        above = None if chosen is None else diagnosis_of(path[chosen])
        # "melanoma/other" is a melanoma of another kind or source, and "nevus/benign" is still a nevus.
        if (chosen is not None and words(folder) in ("other", "others")) or (
            meaning and meaning.is_vague and above in meaning.fits
        ):
            continue
        if meaning or doubtful or (chosen is not None and diagnoses_mentioned(folder) - {above}):
            chosen = depth
    return chosen


def _label(path: tuple[str, ...]) -> str:
    """The first folder, with a stage that lies below it."""
    if not path or diagnosis_of(path[0]) != "melanoma" or stage_of(path[0]):
        return "".join(path[:1])
    stage = next(filter(None, (stage_of(f"melanoma, {folder}") for folder in path[1:])), "")
    return f"{path[0]} ({stage})" if stage else path[0]


def _unless_borderline(label: str, path: tuple[str, ...]) -> str:
    """The folders of ``Spitz/atypical`` are asked about together."""
    whole = " / ".join(path)
    return whole if diagnosis_of(label) in BENIGN and is_borderline(whole) else label
