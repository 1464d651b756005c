"""A label table as it is kept: whole, with the part that each column plays and the rows of each photograph."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from melanalysis.datasets.columns.types import ColumnType
from melanalysis.datasets.diagnoses import NEITHER, diagnosis_of, is_unknown, meaning_of
from melanalysis.datasets.hierarchy import is_hierarchy, read_together
from melanalysis.datasets.morphology import with_behaviour
from melanalysis.datasets.titles import PLAIN, mark_of, marked_by, standing_of

Row = Mapping[str, str]


class Claim(NamedTuple):
    """What one cell, or a folder, says that a lesion is."""

    standing: int
    """As in ``titles``: histology overrules any other column."""
    text: str
    source: str
    is_tick: bool = False
    is_level: bool = False
    """Whether its column is one of a hierarchy."""


@dataclass(frozen=True)
class Columns:
    images: tuple[str, ...]
    """Those that name photographs. A table that has none is joined to another by its patients or lesions."""
    diagnosis: tuple[str, ...] = ()
    """Those that give the diagnosis in words, or that each mark one."""
    patient: str | None = None
    lesion: str | None = None
    further_ids: tuple[str, ...] = ()
    """Others that may identify a patient. Rows that share one are kept together too."""
    remarks: tuple[str, ...] = ()
    """Others that speak of melanoma. Beside a diagnosis of something else, such a cell makes a question."""

    @classmethod
    def from_saved(cls, saved: Mapping[str, Any]) -> "Columns":
        lists: dict[str, Any] = {name: tuple(value) for name, value in saved.items() if isinstance(value, list)}
        return cls(**{**saved, **lists})

    def withdrawn(self, row: Row) -> dict[int, str]:
        """By standing, a cell such as "pending", which says that there is no diagnosis. An empty one says nothing."""
        return {standing_of(title): row[title] for title in self.diagnosis if row.get(title) and is_unknown(row[title])}

    def claims(self, row: Row) -> list[Claim]:
        cells = {title: with_behaviour(title, row) for title in self.diagnosis}
        # Under "malignancy" there may be a tick, or the word "benign".
        marks = {title: mark_of(cell) for title, cell in cells.items() if marked_by(title) and not meaning_of(cell)}
        texts = {title: cell for title, cell in cells.items() if title not in marks and not is_unknown(cell)}
        nested = is_hierarchy(texts)
        texts = read_together(texts) if nested else texts
        claims = [Claim(standing_of(title), text, title, is_level=nested) for title, text in texts.items()]
        claims += [Claim(standing_of(title), marked_by(title), title, True) for title, mark in marks.items() if mark]
        if marks and all(mark is False for mark in marks.values()):
            text = _none_of([marked_by(title) for title in marks])
            if meaning_of(text) or not claims:
                claims.append(Claim(min(PLAIN, *map(standing_of, marks)), text, next(iter(marks)), True))
        return claims


@dataclass(frozen=True, eq=False)
class Table:
    file: str
    """Its name when it came."""
    rows: tuple[Row, ...]
    """All of them: one may be waiting for its photograph."""
    columns: Columns
    links: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """By photograph id, the numbers of its rows."""
    batch: int = 0
    """Which addition brought it. What a later one says corrects what an earlier one said."""
    declared: Mapping[str, ColumnType] = field(default_factory=dict)
    """By title, what its data dictionary says."""
    replaces_namesake: bool = False
    """Whether it voids an earlier table of its name for the photographs that both have, as in format version 2."""

    @property
    def titles(self) -> list[str]:
        return list(self.rows[0]) if self.rows else []

    def photographs_by_row(self) -> list[tuple[str, ...]]:
        """For each row, the ids of its photographs."""
        found: list[tuple[str, ...]] = [()] * len(self.rows)
        for photograph, numbers in sorted(self.links.items()):
            for number in numbers:
                found[number] += (photograph,)
        return found

    def only_rows(self, numbers: Iterable[int]) -> "Table":
        places = {number: place for place, number in enumerate(sorted(numbers))}
        links = {key: tuple(places[n] for n in own if n in places) for key, own in self.links.items()}
        return replace(self, rows=tuple(self.rows[n] for n in places), links={k: x for k, x in links.items() if x})

    def for_photographs(self, ids: Collection[str], waiting: bool = False) -> "Table | None":
        """With only their rows, and if ``waiting`` those that have no photograph yet. None if no row is left."""
        links = {photograph: numbers for photograph, numbers in self.links.items() if photograph in ids}
        kept = set(range(len(self.rows))).difference(*self.links.values()) if waiting else set()
        return replace(self, links=links).only_rows(kept) if (kept := kept.union(*links.values())) else None


def _none_of(terms: list[str]) -> str:
    """What a row of zeros means under these titles."""
    diagnoses = {diagnosis_of(term) for term in terms}
    if diagnoses == {"melanoma"}:
        return "not melanoma"
    if diagnoses == {"melanoma", "seborrheic-keratosis"}:
        return NEITHER
    if diagnoses <= {None, "melanoma"}:
        return "benign"  # under "malignant"
    return "malignant" if list(map(meaning_of, terms)) == [meaning_of("benign")] else "none marked"
