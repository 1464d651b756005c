"""A data set's cells with their types. They are shown to its owner, and go no further: analyses get ``variables``."""

import re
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
from melanalysis.datasets.columns.types import FITZPATRICK, PRIVATE, ColumnType, level_key
from melanalysis.datasets.columns.variables import BUILT_IN, Variable, own_words, title_for
from melanalysis.datasets.provenance import names_source
from melanalysis.datasets.table import Row
from melanalysis.datasets.vocabulary import words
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
        found, by_patient = {}, any(lesion.patient for lesion in self.lesions)
        for title, cells in self._recorded.items():
            if title in self.stored:
                found[title] = self.stored[title]
            elif title in self.identifiers:
                found[title] = ColumnType("identifier")
            elif said := says_something(set(cells)):
                once = dict.fromkeys(zip(cells, self._patients.tolist(), strict=True))
                own = self.apart[title][0] if title in self.apart else title
                found[title] = proposed_type(own, [x for x, _ in once if x in said], self.declared.get(own), by_patient)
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
            found[AGE] = self._answered(
                AGE, proposed_type(AGE, list(filter(None, self._ages(found))), ColumnType("number"))
            )
        return found

    @cached_property
    def questions(self) -> list[Question]:
        found = []
        for title, own in self.types.items():
            if title in self._differing and not own.rows and own.kind not in PRIVATE and title not in self.diagnoses:
                apart = [other for other, of in self.apart.items() if of[0] == title]
                if apart or not self.apart:
                    found.append(question_on_rows(title, len(self._differing[title]), own.kind, apart))
            found += questions_on_type(title, own) if title not in self.diagnoses else ()
        return found

    def title_for(self, name: str) -> str:
        return title_for(name.removesuffix(" (table)"), list(dict.fromkeys([*self._recorded, *self.types])))

    def column(self, title: str) -> list[str]:
        """Each lesion's cell, as it was recorded."""
        if title not in self._recorded:
            return self._ages(self.types)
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
            merges = self._merges_of(title)
            variable = variable_of(shown, own, self.column(title), self._patients, merges, self._values(title))
            if title in self._differing and not (own.rows or asked[title] or own.kind in PRIVATE):
                asked[title].append(question_on_rows(title, len(self._differing[title]), own.kind, ()))
            found[shown] = replace(variable, questions=tuple(asked[title]), is_diagnosis=title in self.diagnoses)
        if dates := self._dates_for_age(self.types):
            found[AGE] = replace(found[AGE], notes=(f"the years are those from {dates[0]} to {dates[1]}",))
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
            self._read[title] = values_of(self.column(title), self.types[title], self._merges_of(title))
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
        for title, of in self.apart.items():
            columns[title] = [self._side_by_side[of].get(lesion.id, "") for lesion in self.lesions]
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
        return side_by_side(self.repeated, varying)

    @cached_property
    def apart(self) -> dict[str, tuple[str, str]]:
        """By the title of one reader's column: the one that it is taken from, and the reader.

        A title is printed, so a reader who goes by more than a letter or a number is given a number.
        """
        readers = list(dict.fromkeys(reader for _, reader in self._side_by_side))
        short = all(re.fullmatch(r"(?i)(?:r|reader|rater)? ?(?:[a-z]|\d\d?)", reader) for reader in readers)
        names = {reader: reader if short else f"reader {n}" for n, reader in enumerate(readers, start=1)}
        return {f"{title} ({names[reader]})": (title, reader) for title, reader in self._side_by_side}

    def _merges_of(self, title: str) -> list[Merge]:
        """The user's; and before them, for a sex, each initial with the one word that it begins."""
        merges = list(self.merges.get(title, ()))
        cells = Counter(self._recorded.get(title, ())) if titles.says(title, "sex") else Counter()
        for initial in (cell for cell in cells if len(cell) == 1 and cell.isalpha()):
            spelt = [cell for cell, _ in cells.most_common() if cell[1:] and cell[0].casefold() == initial.casefold()]
            merges[:0] = [Merge([initial], spelt[0])] if len(set(map(level_key, spelt))) == 1 else []
        return merges

    def _has_day_and_month(self, title: str) -> bool:
        return any(not cell[:4].isdigit() for cell in self._recorded[title] if cell[:1].isdigit())

    def _dates_for_age(self, types: Mapping[str, ColumnType]) -> tuple[str, ...]:
        """The titles of the birth date and the visit's; or none, if a column gives the age or either is unclear."""
        dates = [title for title, own in types.items() if own.kind == "date"]
        births = [title for title in dates if titles.says(title, "birth")]
        # The day of the photograph comes first, then that of its biopsy, then one that says no more than "date".
        others = [title for title in dates if title not in births and not titles.says(title, "another day")]
        choices = (
            [title for title in others if titles.says(title, "visit", "photograph")],
            [title for title in others if titles.says(title, "proof", "histology", "diagnosis", "surgery")],
            [title for title in others if titles.says(title, "date") and " " not in words(title)],
        )
        visits = next(filter(None, choices), [])
        given = AGE in self._recorded or any(titles.says(title, "age") for title in self.proposed)
        return (births[0], visits[0]) if len(births) == len(visits) == 1 and not given else ()

    def _ages(self, types: Mapping[str, ColumnType]) -> list[str]:
        days = []
        for title in self._dates_for_age(types):
            values = values_of(self._recorded[title], types[title])
            days.append([values[cell] for cell in self._recorded[title]])
        pairs = zip(*days, strict=True)
        return [str(years_between(born.number, seen.number)) if born.text and seen.text else "" for born, seen in pairs]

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
