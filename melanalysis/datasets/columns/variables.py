"""Typed variables: all that an analysis gets of a table. They hold no cell, and name no rare level."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from propcache import cached_property

from melanalysis.datasets import titles
from melanalysis.datasets.columns.questions import Question
from melanalysis.datasets.columns.types import (
    FEWEST_PATIENTS,
    KINDS,
    MOST_LEVELS,
    NOT_RECORDED,
    POOLED,
    PRIVATE,
    in_order,
    level_key,
)
from melanalysis.datasets.vocabulary import words
from melanalysis.errors import MelanalysisError
from melanalysis.imaging.lesion import Lesion

OF_THE_LESION: dict[str, Callable[[Lesion], str]] = {
    "diagnosis": lambda lesion: lesion.diagnosis or "",
    "stage": lambda lesion: lesion.stage,
    "border": lambda lesion: lesion.border_kind,
}
"""Their levels are our own words, and are never pooled."""
BUILT_IN = ("diagnosis", "stage", "source", "skin type", "border")

NO_VALUE = {"level": NOT_RECORDED, "number": np.nan, "limit": 0, "call": np.nan, "unreadable": False}


def hashed(keys: Sequence[str]) -> np.ndarray:
    """What a filter compares, in place of cells that may not be passed on."""
    return pd.util.hash_array(np.array(keys, object))


@dataclass(frozen=True, eq=False)
class Variable:
    """One column, with a value for each of some lesions."""

    title: str
    kind: str
    values: pd.DataFrame = field(repr=False)
    """By lesion id: the columns of ``NO_VALUE``, and the ``key`` that a filter compares."""
    unit: str = ""
    order: tuple[str, ...] = ()
    """Its levels, less those that were pooled."""
    reference: str = ""
    scale: str = ""
    """Which way it runs, such as "0 is darkest and 5 lightest"."""
    notes: tuple[str, ...] = ()
    """Each merge of its levels, and what it was worked out from, in words."""
    questions: tuple[Question, ...] = ()
    is_diagnosis: bool = False
    """Whether the diagnosis was read from it."""
    aliases: Mapping[int, int] = field(default_factory=dict, repr=False)
    """The key of the level that a code, or a level that was merged, now belongs to."""

    @property
    def numbers(self) -> pd.Series:
        """NaN where there is none. Of a coded category, its codes."""
        return self.values["number"]

    @property
    def calls(self) -> pd.Series:
        """1 for a yes, a melanoma or another cancer; 0 for a no or anything benign; and otherwise NaN."""
        return self.values["call"]

    @property
    def levels(self) -> pd.Series:
        """Of a number with many values, its quarters."""
        return self.values["level"]

    @property
    def missing(self) -> pd.Series:
        return self.levels == NOT_RECORDED

    @property
    def unreadable(self) -> int:
        """How many of the missing values are cells that could not be read."""
        return int(self.values["unreadable"].sum())

    @property
    def holds_calls(self) -> bool:
        if self.numbers.count() and set(self.numbers.dropna()) == {0, 1}:
            return True
        ordered = self.kind == "number" or self.calls.count() < self.numbers.count()
        return not ordered and self.calls.count() > 0.8 * (~self.missing).sum()

    @property
    def subgroups(self) -> pd.Series:
        """Its levels, with the rarer ones pooled if there are too many to show."""
        known = self.levels[~self.missing & (self.levels != POOLED)]
        if known.nunique() + (self.levels == POOLED).any() <= MOST_LEVELS or self.title in OF_THE_LESION:
            return self.levels
        return self.levels.where(self.missing | self.levels.isin(known.value_counts().index[: MOST_LEVELS - 1]), POOLED)

    def in_order(self, levels: Sequence[str]) -> list[str]:
        return in_order(levels, self.order)

    def of(self, ids: Sequence[str]) -> "Variable":
        """With the values of these lesions alone."""
        return replace(self, values=self.values.loc[list(ids)])

    def pooled(self, patients: Sequence[str]) -> "Variable":
        """Given whose each value is. Numbers become levels, and those of too few patients become one."""
        levels = _bands(self.numbers) if self.kind == "number" else self.levels
        counts = pd.Series(patients, levels.index).groupby(levels).nunique()
        rare = counts.index[counts < FEWEST_PATIENTS].drop(NOT_RECORDED, errors="ignore")
        return replace(self, values=self.values.assign(level=levels.mask(levels.isin(rare), POOLED)))


class Variables:
    """The variables of some lesions, by title or by words of it.

    Parameters
    ----------
    lesions
        Those that are analysed. Rare levels are pooled among them.
    typed
        By title, the data set's variables, of these lesions and perhaps of more.
    """

    def __init__(self, lesions: Sequence[Lesion], typed: Mapping[str, Variable]) -> None:
        self.lesions, self._typed = lesions, typed
        self._ready: dict[str, Variable] = {}

    @cached_property
    def titles(self) -> list[str]:
        """Ours, then the tables'. One of theirs that is named like one of ours ends in "(table)"."""
        return [*BUILT_IN, *(title for title in self._typed if title not in BUILT_IN)]

    @cached_property
    def usable(self) -> list[str]:
        """The titles of those that an analysis can use as they stand."""
        return [title for title in self.titles if not self.refusal(title)]

    def __getitem__(self, name: str) -> Variable:
        """It is a number or a category. Any other column, or one with a question open, is refused with the reason."""
        if (title := self.title_for(name)) not in self._ready:
            if refusal := self.refusal(title):
                raise MelanalysisError(refusal)
            variable, patients = self.for_filter(title), [lesion.group for lesion in self.lesions]
            self._ready[title] = variable if title in OF_THE_LESION else variable.pooled(patients)
        return self._ready[title]

    def refusal(self, title: str) -> str:
        """Why no analysis can use this column as it stands, or nothing."""
        if (variable := self._typed.get(title)) is None:
            return ""
        blocking = [question for question in variable.questions if not question.only_as_covariate]
        if blocking and variable.kind != "date":
            return str(blocking[0])
        if variable.kind in PRIVATE:
            return (
                f"“{title}” is {KINDS[variable.kind]}, which could identify a patient, so it can only filter lesions. "
                "If it is a number or a category, say so in the dashboard or with --type."
            )
        return ""

    def for_filter(self, name: str) -> Variable:
        """Of any kind, and pooled only as in the whole data set. It is for choosing and counting lesions."""
        title, ids = self.title_for(name), [lesion.id for lesion in self.lesions]
        if title not in self._typed:
            return own_words(title, ids, list(map(OF_THE_LESION.get(title, lambda _: ""), self.lesions)))
        return self._typed[title].of(ids)

    def listed(self, names: str | Sequence[str]) -> tuple[str, ...]:
        """Names that a user has given as a list, or joined by commas."""
        if isinstance(names, str):
            names = [names] if names in self.titles else names.split(",")
        return tuple(name.strip() for name in names if name.strip())

    def title_for(self, name: str) -> str:
        return title_for(name, self.titles)

    def titles_for(self, name: str) -> list[str]:
        return titles_for(name, self.titles)


def own_words(title: str, ids: Sequence[str], levels: Sequence[str]) -> Variable:
    """A category whose levels come from no table. An empty one is missing."""
    levels = [level or NOT_RECORDED for level in levels]
    keys = {level: level_key(level) for level in set(levels)}
    columns = NO_VALUE | {"level": levels, "key": hashed([keys[level] for level in levels])}
    return Variable(title, "category", pd.DataFrame(columns, index=list(ids)), order=tuple(in_order(levels)))


def joined(first: Mapping[str, Variable], second: Mapping[str, Variable]) -> dict[str, Variable]:
    """The variables that two data sets share, under one title and of one kind, with the values of both."""
    both = {}
    for title, one in first.items():
        if (other := second.get(title)) and (other.kind, other.unit or one.unit) == (one.kind, one.unit or other.unit):
            values = pd.concat([one.values.drop(other.values.index, errors="ignore"), other.values])
            both[title] = replace(one, values=values, questions=(*one.questions, *other.questions))
    return both


def title_for(name: str, known: Sequence[str]) -> str:
    """The column that a user means: by its title in any case, or by words of it, as "age" for "age_approx"."""
    if found := titles_for(name, known):
        if len(found) > 1:
            raise MelanalysisError(f"“{name}” could mean {' or '.join(found)}. Give the whole title.")
        return found[0]
    raise MelanalysisError(f"There is no column “{name}”. Choose from: {', '.join(known)}.")


def titles_for(name: str, known: Sequence[str]) -> list[str]:
    wanted = words(name)
    tests: list[Callable[[str], bool]] = [
        lambda title: title == name,
        lambda title: words(title) == wanted,
        lambda title: f" {wanted} " in f" {words(title)} ",
        lambda title: wanted in ("age", "sex", "site") and titles.says(title, wanted),
    ]
    return next(filter(None, (list(filter(test, known)) for test in tests)), [])


def _bands(numbers: pd.Series) -> pd.Series:
    """Each value if there are few, and otherwise its quarter."""
    known = numbers.dropna()
    if known.nunique() <= MOST_LEVELS:
        bands = known.map("{:.10g}".format)
    else:
        quarters = pd.qcut(known, 4, labels=False, duplicates="drop").fillna(0)
        ends = known.groupby(quarters).agg(["min", "max"])
        names = {n: f"{low:.10g} to {high:.10g}" if low < high else f"{low:.10g}" for n, low, high in ends.itertuples()}
        if len(names) > 1:  # the least and the greatest value are each one patient's
            names |= {min(names): f"≤ {ends['max'].iloc[0]:.10g}", max(names): f"≥ {ends['min'].iloc[-1]:.10g}"}
        bands = quarters.map(names)
    return bands.astype(object).reindex(numbers.index, fill_value=NOT_RECORDED)
