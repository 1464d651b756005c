"""A data set's cells with their types. They are shown to its owner, and go no further: analyses get ``variables``."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

import pandas as pd
from propcache import cached_property

from melanalysis.datasets import titles
from melanalysis.datasets.columns.converting import Merge, Value, merged, says_something, values_of, variable_of
from melanalysis.datasets.columns.dates import years_between
from melanalysis.datasets.columns.numbers import number_in
from melanalysis.datasets.columns.proposing import proposed_type
from melanalysis.datasets.columns.questions import Question, question_on_rows, questions_on_type
from melanalysis.datasets.columns.repeats import differing, side_by_side
from melanalysis.datasets.columns.types import FITZPATRICK, PRIVATE, ColumnType
from melanalysis.datasets.columns.variables import BUILT_IN, Variable, own_words, title_for
from melanalysis.datasets.provenance import names_source
from melanalysis.datasets.table import Row
from melanalysis.imaging.lesion import Lesion

AGE = "age"
"""The title of the age that follows from a birth date and a visit's date, where no column gives it."""


@dataclass(frozen=True, eq=False)
class Cells:
    """
    Attributes
    ----------
    lesions, rows
        Every lesion; and by its id, its row.
    repeated
        By lesion id, the rows of those that have several in one table.
    identifiers, diagnoses
        The titles of the columns that name photographs, patients and lesions; and of those that give the diagnosis.
    declared, stored
        By title, what a data dictionary says; and what was worked out when the data set was stored.
    answers, merges
        By title, what the user has said, in order.
    """

    lesions: Sequence[Lesion]
    rows: Mapping[str, Row]
    repeated: Mapping[str, Sequence[Row]] = field(default_factory=dict)
    identifiers: Collection[str] = ()
    diagnoses: Collection[str] = ()
    declared: Mapping[str, ColumnType] = field(default_factory=dict)
    stored: Mapping[str, ColumnType] = field(default_factory=dict)
    answers: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)
    merges: Mapping[str, Sequence[Merge]] = field(default_factory=dict)

    @cached_property
    def proposed(self) -> dict[str, ColumnType]:
        """By title, each column's type before the user's answers. One that is empty has none."""
        found = {}
        for title, cells in self._recorded.items():
            if title in self.stored:
                found[title] = self.stored[title]
            elif title in self.identifiers:
                found[title] = ColumnType("identifier")
            elif said := says_something(set(cells)):
                once = dict.fromkeys(zip(cells, self._patients.tolist(), strict=True))
                own = self._apart.get(title, title)
                found[title] = proposed_type(own, [x for x, _ in once if x in said], self.declared.get(own))
        return found

    @cached_property
    def types(self) -> dict[str, ColumnType]:
        """By title, those in force."""
        found = {title: self._answered(title, proposed) for title, proposed in self.proposed.items()}
        # Dates that do not show their order follow the others, if those agree.
        shown = {x.day_first for title, x in found.items() if x.kind == "date" and self._has_day_and_month(title)}
        if len(shown := shown - {None}) == 1:
            found |= {t: replace(x, day_first=shown.copy().pop()) for t, x in found.items() if x.day_first is None}
        if self._dates_for_age(found):
            found[AGE] = self._answered(AGE, ColumnType("number", "years"))
        return found

    @cached_property
    def questions(self) -> list[Question]:
        found = []
        for title, own in self.types.items():
            if title in self._differing and not own.rows and own.kind not in PRIVATE and title not in self.diagnoses:
                apart = [other for other, of in self._apart.items() if of == title]
                if apart or not self._apart:
                    found.append(question_on_rows(title, len(self._differing[title]), own.kind, apart))
            found += questions_on_type(title, own) if title not in self.diagnoses else ()
        return found

    def title_for(self, name: str) -> str:
        return title_for(name.removesuffix(" (table)"), list(dict.fromkeys([*self._recorded, *self.types])))

    def column(self, title: str) -> list[str]:
        """Each lesion's cell, as it was recorded."""
        if title not in self._recorded:
            return self._ages()
        cells, way = self._recorded[title], self.types[title].rows if title in self.types else ""
        if not way:
            return cells
        several = self._differing.get(title, {})
        values = values_of([cell for own in several.values() for cell in own], self.types[title])

        def one_of(own: list[str]) -> str:
            numbers = [values[cell].number for cell in own if values[cell].text]
            return f"{fmean(numbers):.15g}" if way == "mean" and numbers else own[0 if way == "first" else -1]

        return [one_of(several[x.id]) if x.id in several else cell for x, cell in zip(self.lesions, cells, strict=True)]

    def values(self, title: str) -> list[Value]:
        """What each lesion's cell says."""
        values = self._values(title)
        return [values[cell] for cell in self.column(title)]

    def unreadable(self, title: str) -> dict[str, str]:
        """By lesion id, the cells that say something, and cannot be read as the column's type."""
        values = self._values(title)
        return {x.id: cell for x, cell in zip(self.lesions, self.column(title), strict=True) if values[cell].unreadable}

    @cached_property
    def table(self) -> pd.DataFrame:
        """By lesion id. Beside a column whose levels were merged is the one that was recorded."""
        columns = {title: self.column(title) for title in dict.fromkeys([*self._recorded, *self.types])}
        for title in [title for title in self.merges if title in columns]:
            columns[f"{title} (as recorded)"] = columns[title]
            columns[title] = [merged(cell, self.merges[title]) for cell in columns[title]]
        return pd.DataFrame(columns, self._patients.index, dtype=object)

    @cached_property
    def variables(self) -> dict[str, Variable]:
        """By title. One that is named like a built-in variable ends in "(table)"."""
        asked = defaultdict(list)
        for question in self.questions:
            asked[question.title].append(question)
        for title in self._dates_for_age(self.types):
            asked[AGE] += asked[title]
        found = {}
        for title, own in self.types.items():
            shown = f"{title} (table)" if title in BUILT_IN else title
            merges = self.merges.get(title, ())
            variable = variable_of(shown, own, self.column(title), self._patients, merges, self._values(title))
            if title in self._differing and not (own.rows or asked[title] or own.kind in PRIVATE):
                asked[title].append(question_on_rows(title, len(self._differing[title]), own.kind, ()))
            found[shown] = replace(variable, questions=tuple(asked[title]), is_diagnosis=title in self.diagnoses)
        return found | {"source": self._source(), "skin type": self._skin_type()}

    def _answered(self, title: str, found: ColumnType) -> ColumnType:
        if title in self.identifiers:
            return ColumnType("identifier")
        named = says_something({merge.name for merge in self.merges.get(title, ())})
        if found.kind in ("number", "text") and any(pd.isna(number_in(name)) for name in named):
            found = found.changed({"kind": "category"})  # only a category has levels with names
        for answer in self.answers.get(title, ()):
            found = found.changed(answer)
        return found

    def _values(self, title: str) -> dict[str, Value]:
        if title not in self._read:
            self._read[title] = values_of(self.column(title), self.types[title], self.merges.get(title, ()))
        return self._read[title]

    @cached_property
    def _read(self) -> dict[str, dict[str, Value]]:
        return {}

    @cached_property
    def _patients(self) -> pd.Series:
        ids = pd.Index([lesion.id for lesion in self.lesions], dtype=object)
        return pd.Series([lesion.group for lesion in self.lesions], ids, object)

    @cached_property
    def _recorded(self) -> dict[str, list[str]]:
        rows = [self.rows.get(lesion.id, {}) for lesion in self.lesions]
        known = dict.fromkeys(title for own in dict.fromkeys(tuple(row) for row in rows) for title in own)
        columns = {title: [row.get(title, "") for row in rows] for title in known}
        for (title, reader), cells in self._side_by_side.items():
            columns[f"{title} ({reader})"] = [cells.get(lesion.id, "") for lesion in self.lesions]
        return columns

    @cached_property
    def _differing(self) -> dict[str, dict[str, list[str]]]:
        """By title and lesion id."""
        found: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for lesion_id, rows in self.repeated.items():
            for title, cells in differing(rows).items():
                found[title][lesion_id] = cells
        return dict(found)

    @cached_property
    def _side_by_side(self) -> dict[tuple[str, str], dict[str, str]]:
        if 2 * len(self.repeated) < len(self.lesions):
            return {}
        varying = [title for title in self._differing if title not in (*self.identifiers, *self.diagnoses)]
        return side_by_side(self.repeated, varying, self._patients.to_dict())

    @cached_property
    def _apart(self) -> dict[str, str]:
        """By the title of one reader's column, that of the column that it was taken from."""
        return {f"{title} ({reader})": title for title, reader in self._side_by_side}

    def _has_day_and_month(self, title: str) -> bool:
        return any(not cell[:4].isdigit() for cell in self._recorded[title] if cell[:1].isdigit())

    def _dates_for_age(self, types: Mapping[str, ColumnType]) -> tuple[str, ...]:
        """The titles of the birth date and the visit's; or none, if a column gives the age or either is unclear."""
        dates = [title for title, own in types.items() if own.kind == "date"]
        births = [title for title in dates if titles.says(title, "birth")]
        others = [title for title in dates if title not in births]
        visits = [title for title in others if titles.says(title, "visit", "photograph")] or others
        given = AGE in self._recorded or any(titles.says(title, "age") for title in self.proposed)
        return (births[0], visits[0]) if len(births) == len(visits) == 1 and not given else ()

    def _ages(self) -> list[str]:
        births, visits = (self.values(title) for title in self._dates_for_age(self.types))
        pairs = zip(births, visits, strict=True)
        ages = (
            years_between(birth.number, visit.number) if birth.text and visit.text else -1 for birth, visit in pairs
        )
        return [str(age) if age >= 0 else "" for age in ages]

    def _source(self) -> Variable:
        sources = [lesion.source for lesion in self.lesions]
        if any(own.kind in PRIVATE and names_source(title) for title, own in self.types.items()):
            numbers = {source: f"source {n}" for n, (source, _) in enumerate(Counter(sources).most_common(), start=1)}
            sources = [source and numbers[source] for source in sources]
        return variable_of("source", ColumnType("category"), sources, self._patients)

    def _skin_type(self) -> Variable:
        """Fitzpatrick's I to VI, as a column records it. It is never guessed from the photograph."""
        scale = ColumnType("category", codes=FITZPATRICK.codes, ends=FITZPATRICK.ends)
        levels = [""] * len(self.lesions)
        for title, own in self.types.items():
            if own.codes == FITZPATRICK.codes and own.kind not in PRIVATE:
                values = values_of(cells := self.column(title), replace(scale, missing=own.missing))
                levels = [level or values[cell].text for level, cell in zip(levels, cells, strict=True)]
        typed = variable_of("skin type", scale, levels, self._patients)
        ours = own_words("skin type", self._patients.index.tolist(), levels)
        return replace(typed, values=typed.values.assign(level=ours.levels), order=tuple(FITZPATRICK.codes.values()))
