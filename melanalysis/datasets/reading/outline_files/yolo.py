"""YOLO's labels: a text file for each picture and a line for each shape, with the classes' names in another file."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from melanalysis.datasets.reading.outline_files.shapes import Shape, polygons_from
from melanalysis.datasets.reading.sources import SourceFile
from melanalysis.errors import MelanalysisError

_LINE = re.compile(r"\d{1,6}(?: +-?\d{1,6}(?:\.\d{1,30})?(?:e-\d{1,3})?){4,}")
_CLASS_FILE = re.compile(r"(?:^|/)(?:classes\.txt|[^/]+\.(?:names|ya?ml))$", re.IGNORECASE)
_MOST_BYTES = 10**7


class Classes(NamedTuple):
    """What a ``data.yaml``, ``classes.txt`` or ``obj.names`` says."""

    folder: str
    names: dict[int, str]
    key_points: bool = False
    """Whether the lines hold a box and points, and no polygons."""


def is_label_file(entry: SourceFile) -> bool:
    """Whether it is a text file in which each line is a class's number and then fractions."""
    lines = _lines(entry) if entry.name.casefold().endswith(".txt") else []
    return any("." in line for line in lines) and all(_LINE.fullmatch(line.strip()) for line in lines)


def read_classes(entry: SourceFile) -> Classes | None:
    """None for a file that names no classes."""
    lines = _lines(entry) if _CLASS_FILE.search(entry.name) else []
    is_yaml = entry.name.casefold().endswith((".yaml", ".yml"))
    listed = _yaml_names(lines) if is_yaml else dict(enumerate(line.strip() for line in lines))
    folder = entry.name[: entry.name.rfind("/") + 1]
    return Classes(folder, listed, any(line.startswith("kpt_shape") for line in lines)) if listed else None


def read_shapes(entry: SourceFile, lists: Sequence[Classes]) -> list[Shape]:
    """Named by the nearest list of classes above the file. Two lists in one folder that differ name nothing."""
    above = [classes for classes in lists if entry.name.startswith(classes.folder)]
    nearest = [classes for classes in above if classes.folder == max(other.folder for other in above)]
    agreed = nearest and all(classes.names == nearest[0].names for classes in nearest)
    listed, key_points = nearest[0].names if agreed else {}, any(classes.key_points for classes in nearest)
    image = re.sub(r"^(.*/)?labels/", r"\1images/", entry.name[: -len(".txt")])
    shapes = []
    for number, *cells in map(str.split, _lines(entry)):
        places = np.array(cells[: len(cells) // 2 * 2], float)  # an odd one at the end is a prediction's confidence
        outlined = not key_points and np.abs(places).max() < 2  # a key point that can be seen is marked with a 2
        label = listed.get(int(number), f"YOLO class {number}")
        shapes.append(Shape("YOLO", image, label, polygons_from([places] if outlined else []), (1, 1), "upright"))
    return shapes


def _yaml_names(lines: Sequence[str]) -> dict[int, str]:
    """``names`` as a list or a mapping, in brackets or with a line for each."""
    text = "\n".join(re.sub(r"(?:^|\s)#.*", "", line) for line in lines)
    found = re.search(r"^names *:\s*(?:[\[{]([^\]}]*)|(.*(?:\n(?:[ -].*)?$)*))", text, re.MULTILINE)
    if not found:
        return {}
    items = re.findall(r"""(?:'[^']*'|"[^"]*"|[^,])+""", found[1]) if found[1] else (found[2] or "").splitlines()
    listed = {}
    for place, item in enumerate(filter(None, map(str.strip, items))):
        numbered = re.fullmatch(r"""['"]?(\d{1,6})['"]? *: *(.*)""", item)
        listed[int(numbered[1]) if numbered else place] = (numbered[2] if numbered else item).strip("-'\" ")
    return listed


def _lines(entry: SourceFile) -> list[str]:
    """Those that are not blank. A file that cannot be read has none, and is reported with the other files."""
    try:
        content = entry.file.read() if entry.size <= _MOST_BYTES else b""
    except MelanalysisError:
        return []
    return [line for line in content.decode("utf-8-sig", "replace").splitlines() if line.strip()]
