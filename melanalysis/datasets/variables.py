"""Lesions' columns as a study's variables: numbers, categories or text, with what is missing counted."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Literal

import numpy as np
import pandas as pd
from propcache import cached_property

from melanalysis.datasets import titles
from melanalysis.datasets.diagnoses import is_unknown
from melanalysis.datasets.vocabulary import words
from melanalysis.errors import MelanalysisError
from melanalysis.imaging.lesion import Lesion

NOT_RECORDED = "not recorded"
POOLED = "all others"
MOST_LEVELS = 12
_MOST_CATEGORIES = 50
_FEWEST_TO_NAME = 5
"""A level is printed in what is passed on only if this many patients share it."""
_LONGEST_LEVEL = 40
_MOST_WORDS = 3
_YEARS = 1900, 2100
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?")


def skin_type(lesion: Lesion) -> str:
    """Fitzpatrick's I to VI, as a column records it. It is never guessed from the photograph."""
    cells = (
        cell for name, cell in lesion.columns.items() if re.search(r"fit[zs]patrick|skin ?type|phototype", words(name))
    )
    found = re.search(r"\b(?:([1-6])|(vi|iv|v|i{1,3}))\b", words(next(cells, "")))
    return "" if not found else found[2].upper() if found[2] else ("I", "II", "III", "IV", "V", "VI")[int(found[1]) - 1]


BUILT_IN: dict[str, Callable[[Lesion], str]] = {
    "diagnosis": lambda lesion: lesion.diagnosis or "",
    "stage": lambda lesion: lesion.stage,
    "source": lambda lesion: lesion.source,
    "skin type": skin_type,
    "border": lambda lesion: lesion.border_kind,
}


def number_in(cell: str) -> float:
    """NaN unless the whole cell is one. A decimal comma and a percent sign are allowed."""
    text = cell.strip().casefold().replace("−", "-").replace(",", ".").removesuffix("%").strip()
    return float(text) if _NUMBER.fullmatch(text) else np.nan


def numbers_in(cells: Collection[str]) -> dict[str, float]:
    """A column's numbers, by cell. Its other cells show what "1,250", "45%" and "85+" mean."""
    numbers = {cell: number_in(cell) for cell in cells}
    bare = [number for cell, number in numbers.items() if not np.isnan(number) and not {",", "%"} & set(cell)]
    commas = [cell for cell in cells if "," in cell]
    if all(map(_THOUSANDS.fullmatch, commas)) and max(bare, default=0) >= 100:
        numbers |= {cell: number_in(cell.replace(",", "")) for cell in commas}
    plain = [number for cell, number in numbers.items() if not np.isnan(number) and "%" not in cell]
    if 0 < max(plain, default=0) <= 1:
        numbers |= {cell: numbers[cell] / 100 for cell in cells if "%" in cell}
    limits = {cell: number_in(cell.lstrip("<>≤≥=").removesuffix("+")) for cell in cells if np.isnan(numbers[cell])}
    if np.isfinite(list(limits.values())).sum() < len(plain):
        beyond = {"<": -np.inf, ">": np.inf}
        for cell, limit in limits.items():
            numbers[cell] = limit if "=" in cell else float(np.nextafter(limit, beyond.get(cell[:1], limit)))
    return numbers


class Variables:
    """The columns of some lesions. Each is read when it is first asked for; a missing cell is empty, or NaN."""

    def __init__(self, lesions: Sequence[Lesion]) -> None:
        self.lesions = lesions
        self._cells: dict[str, pd.Series] = {}

    @cached_property
    def titles(self) -> list[str]:
        """Ours, then the tables'. One of theirs that is named like one of ours ends in "(table)"."""
        theirs = dict.fromkeys(title for own in dict.fromkeys(tuple(x.columns) for x in self.lesions) for title in own)
        return [*BUILT_IN, *(f"{title} (table)" if title in BUILT_IN else title for title in theirs)]

    def title_for(self, name: str) -> str:
        """The column that a user means: by its title in any case, or by words of it, as "age" for "age_approx"."""
        if found := self.titles_for(name):
            if len(found) > 1:
                raise MelanalysisError(f"“{name}” could mean {' or '.join(found)}. Give the whole title.")
            return found[0]
        raise MelanalysisError(f"There is no column “{name}”. Choose from: {', '.join(self.titles)}.")

    def titles_for(self, name: str) -> list[str]:
        wanted = words(name)
        tests: list[Callable[[str], bool]] = [
            lambda title: title == name,
            lambda title: words(title) == wanted,
            lambda title: f" {wanted} " in f" {words(title)} ",
            lambda title: wanted in ("age", "sex", "site") and titles.says(title, wanted),
        ]
        found = next(filter(None, (list(filter(test, self.titles)) for test in tests)), [])
        return [title for title in found if not title.endswith("(as recorded)")] or found

    def cells(self, title: str) -> pd.Series:
        if title not in self._cells:
            own = title.removesuffix(" (table)")
            read = BUILT_IN.get(title) or (lambda lesion: lesion.columns.get(own, ""))
            cells = [read(lesion) for lesion in self.lesions]
            missing = {cell for cell in set(cells) if is_unknown(cell) and words(cell) != "none"}
            self._cells[title] = pd.Series(["" if cell in missing else cell for cell in cells], dtype=object)
        return self._cells[title]

    def numbers(self, title: str) -> pd.Series:
        cells = self.cells(title)
        return cells.map(numbers_in(list(cells.unique()))).astype(float)

    def categories(self, title: str) -> pd.Series:
        """With "Male" and "male", or "3" and "3.0", as one: under the commoner spelling."""
        cells, spellings = self.cells(title), dict[str | float, str]()
        return cells.map({cell: spellings.setdefault(level_key(cell), cell) for cell in cells.value_counts().index})

    def kind(self, title: str) -> Literal["number", "category", "text"]:
        """A few slips do not stop a column from being numbers: they count as missing."""
        cells = self.cells(title)
        known = cells[cells != ""]
        if len(known) and self.numbers(title).count() >= 0.9 * len(known):
            return "number"
        return "category" if known.nunique() <= _MOST_CATEGORIES else "text"

    def levels(self, title: str) -> pd.Series:
        """Each lesion's subgroup. Many different numbers become quarters, and rare words are pooled."""
        cells = self.categories(title)
        known = cells[cells != ""]
        if known.nunique() > MOST_LEVELS and self.kind(title) == "number":
            numbers = self.numbers(title).dropna()
            quarters = numbers.groupby(pd.qcut(numbers, 4, labels=False, duplicates="drop").fillna(0))
            known = quarters.transform("min").map("{:.10g} to ".format) + quarters.transform("max").map(
                "{:.10g}".format
            )
        elif known.nunique() > MOST_LEVELS:
            known = known.where(known.isin(known.value_counts().index[: MOST_LEVELS - 1]), POOLED)
        return known.reindex(cells.index, fill_value=NOT_RECORDED)

    def may_identify(self, title: str) -> bool:
        """Whether it holds ids, names or free text, of which nothing may be passed on."""
        if title in BUILT_IN:
            return False
        named = (
            titles.says(title, "id", "name", "free text") or titles.names_patient(title) or titles.names_lesion(title)
        )
        patients = (self.cells(title) == [lesion.patient or None for lesion in self.lesions]).any()
        numbers = self.numbers(title).dropna()
        # Long whole numbers, unless they are years, may be chart numbers or dates.
        serial = (numbers % 1 == 0).all() and numbers.max() >= 1000 and not numbers.between(*_YEARS).all()
        return bool(named or patients or serial or self.kind(title) == "text")

    def public_names(self, title: str, levels: pd.Series | None = None) -> dict[str, str]:
        """What a report may call each level: itself if it is short and many patients share it, or else a number."""
        levels = self.levels(title) if levels is None else levels
        patients = pd.Series([lesion.group for lesion in self.lesions]).groupby(levels).nunique()
        private, ours = self.may_identify(title), title in BUILT_IN and title != "source"
        safe = ours or (not private and self.kind(title) == "number")

        def is_public(level: str) -> bool:
            short = len(level) <= _LONGEST_LEVEL and len(level.split()) <= _MOST_WORDS
            common = not private and short and patients[level] >= _FEWEST_TO_NAME
            return safe or common or level in (NOT_RECORDED, POOLED)

        return {level: level if is_public(level) else f"level {n}" for n, level in enumerate(patients.index, start=1)}

    def table(self) -> pd.DataFrame:
        """A row a column: its kind, its range or commonest levels, and how many lesions lack it."""
        rows: dict[str, tuple[str, str, int]] = {}
        for title in self.titles:
            if (kind := self.kind(title)) == "number":
                numbers = self.numbers(title)
                rows[title] = kind, f"{numbers.min():.3g} to {numbers.max():.3g}", int(numbers.isna().sum())
            elif len(counts := (cells := self.categories(title))[cells != ""].value_counts()):
                listed = ", ".join(counts.index[:5]) + (f" and {len(counts) - 5:,} more" if len(counts) > 5 else "")
                rows[title] = kind, listed, int((cells == "").sum())
        return pd.DataFrame.from_dict(rows, "index", columns=["kind", "values", "missing"]).rename_axis("column")


def level_key(cell: str) -> str | float:
    """The same for two spellings of one level."""
    return " ".join(cell.casefold().replace("_", " ").split()) if np.isnan(number := number_in(cell)) else number


def in_order(levels: Sequence[str]) -> list[str]:
    """Numbers and ranges rising, then words, then the pooled and the missing."""

    def place(level: str) -> tuple[int, float, str]:
        number = number_in(level.partition(" to ")[0])
        return {POOLED: 1, NOT_RECORDED: 2}.get(level, 0), np.inf if np.isnan(number) else number, level.casefold()

    return sorted(set(levels), key=place)
