"""Where photographs came from, whose they are and how they were taken, as far as the files say."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from melanalysis.datasets import names
from melanalysis.datasets.photograph import Photograph
from melanalysis.datasets.table import Row
from melanalysis.datasets.vocabulary import words

_MOST_SOURCES = 12
_SOURCE_TITLE = re.compile(r"source|data ?set|attribution|clinic|cent(?:re|er)|hospital|institution")
_KIND_TITLE = re.compile(r"(?:image |photo(?:graph)? )?(?:modality|kind)|(?:image|photo|photograph) type")
_OWNER_TITLE = re.compile(r"attribution|copyright(?: holder| owner)?|(?:image|photo(?:graph)?) credit")
_LICENCE_TITLE = re.compile(r"(?:copyright |image )?licen[cs]e(?: type)?")
_OPEN_LICENCE = re.compile(r"cc[ -]?(?:0|by(?:[ -](?:nc|sa|nd))*)(?:[ -]\d\.\d)?|public domain", re.IGNORECASE)


def sources_of(photographs: Sequence[Photograph], rows: Sequence[Row]) -> list[str]:
    """The first of these that parts the photographs into a few sets: their origin, a table's column, their folders."""

    def folders(photograph: Photograph, row: Row) -> str:
        path = names.folders(photograph.image)
        # What lies above the class folder is often that class's own archive.
        inner = path[path.index(photograph.folder) + 1 :] if photograph.folder in path and not row else path
        return " ".join(names.setting("/".join((*inner, "photograph"))))

    def column(_: Photograph, row: Row) -> str:
        return "" if names.has_picture_extension(cell := _cell(row, _SOURCE_TITLE)) else cell

    for describe in (lambda photograph, _: photograph.origin, column, folders):
        sources = list(map(describe, photographs, rows))
        if 1 < len(set(sources)) <= _MOST_SOURCES:
            return sources
    return [""] * len(photographs)


def table_credit(rows: Iterable[Row], stated: str = "") -> str:
    """Whom the rows credit their photographs to, and under which licences; or nothing, if ``stated`` names them all.

    Only an owner beside an open licence has asked to be named. Any other cell may name a patient.
    """
    pairs = ((_cell(row, _OWNER_TITLE).strip(), _cell(row, _LICENCE_TITLE).strip()) for row in rows)
    counts = Counter((owner or "Unnamed", licence) for owner, licence in pairs if _OPEN_LICENCE.fullmatch(licence))
    if all(owner in stated for owner, _ in counts):
        return ""
    listed = (
        f"{owner} ({licence})" + f": {count}" * (len(counts) > 1) for (owner, licence), count in counts.most_common()
    )
    return f"Images by contributor: {'; '.join(listed)}."


def names_licence(title: str) -> bool:
    return _fits(_LICENCE_TITLE, title)


def names_source(title: str) -> bool:
    """Whether a column of this title may give each photograph's source."""
    return _fits(_SOURCE_TITLE, title)


def kind_of(image: str, row: Row, image_columns: Sequence[str] = ()) -> str:
    """``clinical``, ``dermoscopic`` or nothing: from its row, the column that names it, its name or its folders."""
    naming = [title for title in image_columns if names.subject(row.get(title, "")) == names.subject(image)]
    abbreviated = (_cell(row, _KIND_TITLE), *naming, names.stem(image))
    kinds = (
        *(names.kind_in(text, short=True) for text in abbreviated),
        *map(names.kind_in, names.folders(image)[::-1]),
    )
    return next(filter(None, kinds), "")


def _cell(row: Row, title: re.Pattern[str]) -> str:
    return next((cell for name, cell in row.items() if _fits(title, name)), "")


@lru_cache(maxsize=1024)
def _fits(title: re.Pattern[str], name: str) -> bool:
    return bool(title.fullmatch(words(name)))
