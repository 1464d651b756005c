"""From the shapes in outline files to a mask for each lesion."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
from PIL import ImageChops

from melanalysis.datasets import names
from melanalysis.datasets.diagnoses import diagnosis_of
from melanalysis.datasets.photograph import Skipped
from melanalysis.datasets.reading.inspection import Picture, PictureInfo
from melanalysis.datasets.reading.name_index import NameIndex
from melanalysis.datasets.reading.outline_files import formats, yolo
from melanalysis.datasets.reading.outline_files.shapes import Shape, is_box
from melanalysis.datasets.reading.sources import SourceFile
from melanalysis.datasets.table import Columns, Table
from melanalysis.datasets.vocabulary import words
from melanalysis.errors import MelanalysisError
from melanalysis.imaging.masks import same_shape
from melanalysis.imaging.outlines import filled
from melanalysis.imaging.photographs import QUARTER_TURNS, TURNS, encode, stored_orientation
from melanalysis.storage.files import FileRef

_LONGEST_SIDE = 1600
_LESION = re.compile(
    r"(?:(?:skin|pigmented) )?(?:lesi(?:on|one)|lasion|lesao|tumou?r|border|outline|mask|roi)s?(?: ?\d+)?"
)


def find_outline_files(files: Sequence[SourceFile]) -> list[SourceFile]:
    """Those that may hold outlines and, beside YOLO's, those that name its classes."""
    labels = [entry for entry in files if yolo.is_label_file(entry)]
    lists = [entry for entry in files if labels and yolo.read_classes(entry)]
    return [entry for entry in files if entry.name.casefold().endswith(formats.EXTENSIONS)] + labels + lists


def read_outlines(
    files: Sequence[SourceFile], pictures: Sequence[Picture]
) -> tuple[list[Picture], Table | None, list[Skipped]]:
    """A mask for each outlined lesion; a table of any diagnoses among their labels; and what was passed over."""
    if not files:
        return [], None, []
    photographs = {p.name: p for p in pictures if p.info.tones != "grey" and not names.named_as_mask(p.name)}
    index, (found, skipped) = NameIndex(list(photographs)), _shapes_in(files)
    labels = {words(shape.label) for _, shape in found if shape.polygons and not names.marks_no_lesion(shape.label)}
    outlined: dict[tuple[str, str], list[Shape]] = defaultdict(list)
    for file, shape in found:
        beside = file[: file.rfind("/") + 1]
        images = index.find(shape.image, beside) or index.find(re.sub(r"\.\w+$", "", file), beside)
        lesion = _names_lesion(shape.label) or labels == {words(shape.label)}
        something_else = not lesion and names.marks_no_lesion(shape.label)
        no_outline = f"A box, line or painted area in {shape.tool} is no outline. Export polygons, or masks."
        if something_else or (shape.polygons and not lesion):
            reason = f"Outlines labelled “{shape.label}” are not taken for lesions. If they are, label them “lesion”."
            skipped.append(Skipped(file, reason, something_else))
        elif not shape.polygons:
            skipped.append(Skipped(file, no_outline))
        elif len(images) != 1:
            skipped.append(Skipped(file, f"Its outline of {shape.image} fits {len(images) or 'no'} photographs."))
        elif is_box(_in_pixels(shape, photographs[images[0]].info)):
            skipped.append(Skipped(file, no_outline))
        else:
            outlined[images[0], file].append(shape)

    masks, rows = [], []
    for (image, _), shapes in outlined.items():
        for number, shape in enumerate(_joined(shapes), start=1):
            name = re.sub(r"\.\w+$", "", image) + (f"_mask_{number}.png" if number > 1 else "_mask.png")
            masks.append(_mask(name, shape, photographs[image]))
            if diagnosis := _diagnosis_in(shape.label):
                rows.append({"photograph": image, "outline": name, "outline label": diagnosis})
    table = Table("outlines", tuple(rows), Columns(("photograph",), ("outline label",))) if rows else None
    return masks, table, list(dict.fromkeys(skipped))


def _shapes_in(files: Sequence[SourceFile]) -> tuple[list[tuple[str, Shape]], list[Skipped]]:
    """Each with its file's name."""
    lists = {entry: classes for entry in files if (classes := yolo.read_classes(entry))}
    found, skipped = [], []
    for entry in (entry for entry in files if entry not in lists):
        try:
            if entry.name.casefold().endswith(formats.EXTENSIONS):
                shapes = formats.read_shapes(entry)
            else:
                shapes = yolo.read_shapes(entry, list(lists.values()))
        except MelanalysisError as error:
            skipped.append(Skipped(entry.name, str(error)))
            continue
        found += [(entry.name, shape) for shape in shapes]
        if not shapes:
            skipped.append(Skipped(entry.name, "It holds no outline from LabelMe, COCO, CVAT or QuPath.", True))
    return found, skipped


def _particulars(label: str) -> list[str]:
    """Its class and subclasses, without those that only say "lesion"."""
    return [part.strip() for part in label.split(":") if not _LESION.fullmatch(words(part))]


def _diagnosis_in(label: str) -> str:
    """Its words, if any part is a diagnosis. Whether the other parts leave it one is judged as in any table."""
    text = ": ".join(parts := _particulars(label))
    return text if any(map(diagnosis_of, (text, *parts))) else ""


def _names_lesion(label: str) -> bool:
    parts = _particulars(label)
    says_lesion = len(parts) <= label.count(":") and not any(map(names.marks_no_lesion, parts))
    return says_lesion or bool(_diagnosis_in(label))


def _joined(shapes: Sequence[Shape]) -> list[Shape]:
    """One for each group. A shape that is written twice, as VIA does for each of its attributes, counts once."""
    joined: dict[Hashable, Shape] = {}
    for shape in shapes:
        key = shape.label, np.concatenate(shape.polygons).tobytes() if shape.group is None else shape.group
        earlier = joined[key].polygons if key in joined else []
        joined[key] = shape._replace(polygons=earlier + shape.polygons)
    return list(joined.values())


def _in_pixels(shape: Shape, photograph: PictureInfo) -> list[np.ndarray]:
    """Its polygons with one unit across and down, so that angles are true."""
    if shape.frame != "upright" or not shape.size:
        return shape.polygons
    return [polygon / shape.size * (photograph.width, photograph.height) for polygon in shape.polygons]


def _canvas(shape: Shape, photograph: Picture) -> tuple[tuple[float, float], int]:
    """The size of the picture that it was drawn on, and the EXIF orientation that sets that picture upright."""
    upright = photograph.info.width, photograph.info.height
    if shape.frame == "stored":
        turn = stored_orientation(photograph.file.read())
        return (upright[::-1] if turn in QUARTER_TURNS else upright), turn
    if not shape.size or shape.frame == "upright":
        return upright, 1
    if not same_shape(shape.size, upright) and same_shape(shape.size, upright[::-1]):
        turn = stored_orientation(photograph.file.read())
        return shape.size, turn if turn in QUARTER_TURNS else 1
    return shape.size, 1


def _mask(name: str, shape: Shape, photograph: Picture) -> Picture:
    canvas, turn = _canvas(shape, photograph)
    width, height = (max(1, round(side * min(1, _LONGEST_SIDE / max(canvas)))) for side in canvas)
    mask, *parts = (filled(np.clip(part / (shape.size or canvas), -1, 2), (width, height)) for part in shape.polygons)
    for part in parts:
        mask = ImageChops.lighter(mask, part)
    mask = mask.transpose(TURNS[turn]) if turn in TURNS else mask
    problem = "" if mask.getextrema() == (0, 255) else "The outline lies outside the photograph, or around all of it."
    content = encode(mask, "PNG", compress_level=1)
    return Picture(name, FileRef.holding(content), PictureInfo(*mask.size, 1, "grey", problem))
