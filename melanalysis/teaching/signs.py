"""The findings in the teacher's own table, such as a network, a veil or vessels, as they are told with an answer."""

from collections.abc import Collection, Sequence
from functools import cache

import numpy as np

from melanalysis.datasets.columns.types import NOT_RECORDED, POOLED
from melanalysis.datasets.columns.variables import BUILT_IN, Variables
from melanalysis.datasets.readable import readable
from melanalysis.errors import MelanalysisError
from melanalysis.imaging.lesion import Lesion
from melanalysis.teaching.differential import diagnosis_of
from melanalysis.teaching.feedback import listed
from melanalysis.teaching.histories import DETAILS

_ABSENT, _PRESENT = "absent", "present"
_NONE = (_ABSENT, "none", "no", "negative")
_FEWEST_TO_COUNT = 5


class Signs:
    """The columns of some lesions that can be told: those of yes and no, and other categories."""

    def __init__(self, variables: Variables) -> None:
        self.variables = variables
        self._places = {lesion.id: place for place, lesion in enumerate(variables.lesions)}
        self._codes = np.array([diagnosis_of(x).code if x.diagnosis else "" for x in variables.lesions])
        self._levels = cache(self._read)

    def available(self) -> list[str]:
        told_elsewhere = {*BUILT_IN, *(title for name in DETAILS for title in self.variables.titles_for(name))}
        titles = (title for title in self.variables.usable if title not in told_elsewhere)
        return [title for title in titles if len(set(self._levels(title))) > 1]

    def title_for(self, name: str) -> str:
        """The column that a teacher means by a name that is none of ``DETAILS``."""
        available = self.available()
        if self.variables.titles_for(name):
            if (title := self.variables.title_for(name)) in available:
                return title
            if refusal := self.variables.refusal(title):
                raise MelanalysisError(refusal)
        raise MelanalysisError(f"A case cannot show “{name}”. Choose from: {', '.join([*DETAILS, *available])}.")

    def sentences(self, lesion: Lesion, titles: Collection[str]) -> list[str]:
        """What is recorded of it; then how often the finding that most favours its diagnosis is seen."""
        levels = {title: self._levels(title)[self._places[lesion.id]] for title in titles}
        found = {title: level for title, level in levels.items() if level not in ("", _ABSENT)}
        absent = [readable(title, capital=False) for title, level in levels.items() if level == _ABSENT]
        parts = {"Findings": "; ".join(_phrase(*item) for item in found.items()), "Absent": listed(absent)}
        recorded = " ".join(f"{heading}: {words}." for heading, words in parts.items() if words)
        return list(filter(None, [recorded, self._most_telling(lesion, list(found.items()))]))

    def _most_telling(self, lesion: Lesion, found: Sequence[tuple[str, str]]) -> str:
        """Only one that is at least twice as common in its diagnosis as in the others."""
        diagnosis, best, sentence = diagnosis_of(lesion), 2.0, ""
        for title, level in found:
            levels = self._levels(title)
            own, others = (
                levels[(levels != "") & side]
                for side in (self._codes == diagnosis.code, ~np.isin(self._codes, ("", diagnosis.code)))
            )
            if min(len(own), len(others)) < _FEWEST_TO_COUNT:
                continue
            with_it, others_with_it = (own == level).sum(), (others == level).sum()
            if (ratio := with_it / len(own) / ((others_with_it + 0.5) / len(others))) > best:
                counts = (
                    f"{with_it} of {len(own)} {diagnosis.many}, and {others_with_it} of {len(others)} other lesions"
                )
                best, sentence = ratio, f"In this collection, {_phrase(title, level)} is recorded in {counts}."
        return sentence

    def _read(self, title: str) -> np.ndarray:
        """Each lesion's level, or nothing where it is not recorded or too rare to name."""
        variable = self.variables[title]
        if variable.is_diagnosis or variable.questions:
            return np.full(len(self._places), "")
        if variable.holds_calls and variable.numbers.count():
            return variable.numbers.map({0: _ABSENT, 1: _PRESENT}).fillna("").to_numpy(str)
        if variable.kind != "category":
            return np.full(len(self._places), "")
        levels = variable.levels.map(lambda level: readable(level, capital=False))
        levels = levels.mask(variable.levels.isin((POOLED, NOT_RECORDED)), "")
        levels = levels.mask(levels.str.casefold().isin(_NONE), _ABSENT).mask(
            levels.str.casefold() == _PRESENT, _PRESENT
        )
        if variable.holds_calls:
            levels = variable.calls.map({0: _ABSENT, 1: _PRESENT}).fillna(levels)
        return levels.to_numpy(str)


def _phrase(title: str, level: str) -> str:
    name = readable(title, capital=False)
    return name if level == _PRESENT else f"{name} ({level})"
