"""Where photographs came from, and how they were taken, as far as the files say."""

import re
from collections.abc import Sequence
from functools import lru_cache

from melanalysis.datasets import names
from melanalysis.datasets.photograph import Photograph
from melanalysis.datasets.table import Row
from melanalysis.datasets.vocabulary import words

_MOST_SOURCES = 12
_SOURCE_TITLE = re.compile(r"source|data ?set|attribution|clinic|cent(?:re|er)|hospital|institution")
_KIND_TITLE = re.compile(r"(?:image |photo(?:graph)? )?(?:modality|kind)|(?:image|photo|photograph) type")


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
