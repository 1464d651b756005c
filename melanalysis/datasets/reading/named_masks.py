"""Masks that a label table gives to photographs, whatever the masks are called."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from melanalysis.datasets import names
from melanalysis.datasets.photograph import Photograph, Skipped
from melanalysis.datasets.reading.inspection import Picture
from melanalysis.datasets.reading.name_index import NameIndex
from melanalysis.datasets.table import Table
from melanalysis.datasets.vocabulary import words

_LETTER = re.compile(r"[^\W\d]")
"""A cell without one names no mask: an area or a tick may equal a file's name by chance."""


@dataclass(frozen=True, slots=True)
class NamedMask:
    """A mask, with what tells a second lesion from a second opinion: the row that names it, and its diagnosis there."""

    mask: Picture
    row: tuple[str, int]
    diagnosis: str


def named_masks(
    tables: Iterable[Table], pictures: Sequence[Picture], paired: Sequence[Photograph]
) -> tuple[dict[str, list[NamedMask]], list[Skipped]]:
    """By photograph, the masks that its rows name, unless it is ``paired`` with one of them; and those not found."""
    masks = {p.name: p for p in pictures if p.info.tones != "colour" and not names.is_by_product(p.name)}
    if not masks:
        return {}, []
    photographs = NameIndex([p.name for p in pictures if p.info.tones == "colour"] + [p.image for p in paired])
    mask_index, everything = NameIndex(list(masks)), NameIndex([picture.name for picture in pictures])
    named: dict[str, dict[str, NamedMask]] = defaultdict(dict)
    skipped = []
    for table in tables:
        beside, missing = table.file[: table.file.rfind("/") + 1], []
        columns = [title for title in table.titles if _names_masks(table, title, everything, masks, beside)]
        subjects = [title for title in table.columns.images if title not in columns]
        for number, row in enumerate(table.rows if columns else ()):
            images = {image for title in subjects for image in photographs.find(row[title], beside)}
            diagnosis = words(" ".join(claim.text for claim in table.columns.claims(row)))
            for cell in (row[title] for title in columns if _LETTER.search(row[title]) and len(images) == 1):
                found = [name for name in mask_index.find(cell, beside) if names.stem(name) == names.stem(cell)]
                if len(found) == 1 and found[0] not in images:
                    named[min(images)].setdefault(found[0], NamedMask(masks[found[0]], (table.file, number), diagnosis))
                elif not found and names.has_picture_extension(cell):
                    missing.append(cell)
        if missing:
            reason = f"No mask was found for {len(missing):,} of the names in it, such as “{missing[0]}”."
            skipped.append(Skipped(table.file, reason))
    for photograph in paired:
        if any(one.mask.file == photograph.mask for one in named.get(photograph.image, {}).values()):
            del named[photograph.image]
    return {image: list(own.values()) for image, own in named.items()}, skipped


def _names_masks(table: Table, title: str, everything: NameIndex, masks: dict[str, Picture], beside: str) -> bool:
    """Under a title that does not say so, most of its files must plainly be masks."""
    if names.marks_no_lesion(title):
        return False
    if names.speaks_of_masks(title):
        return True
    if title in table.columns.images:
        return False
    files = {row[title] for row in table.rows if names.has_picture_extension(row[title])}
    found = [own for cell in files if (own := everything.find(cell, beside))]
    return 2 * sum(all(name in masks and masks[name].info.tones == "grey" for name in own) for own in found) > len(
        found
    )
