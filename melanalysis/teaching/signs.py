"""The findings in the teacher's own table, such as a network, a veil or vessels, as they are told with an answer."""

import tomllib
from collections.abc import Collection, Sequence
from functools import cache
from itertools import permutations

import numpy as np

from melanalysis.datasets.columns.types import NOT_RECORDED, POOLED, level_key
from melanalysis.datasets.columns.variables import BUILT_IN, Variables, hashed
from melanalysis.datasets.readable import readable
from melanalysis.errors import MelanalysisError
from melanalysis.imaging.lesion import Lesion
from melanalysis.resources import resource
from melanalysis.teaching.differential import diagnosis_of
from melanalysis.teaching.feedback import listed
from melanalysis.teaching.histories import DETAILS

_ABSENT, _PRESENT = "absent", "present"
_WORDS = tomllib.loads(resource("data/signs.toml").read_text("utf-8"))
_MEANINGS = {word: meaning for meaning in (_ABSENT, _PRESENT) for word in _WORDS[meaning]}
_MEANINGS |= {word: word.replace("iz", "is").replace("gray", "grey") for word in _WORDS["adjectives"]}
_FEWEST_TO_COUNT = 5


class Signs:
    """The columns of some lesions that can be told: categories, and those that are mostly in ``data/signs.toml``."""

    def __init__(self, variables: Variables) -> None:
        self.variables = variables
        self._places = {lesion.id: place for place, lesion in enumerate(variables.lesions)}
        self._codes = np.array([diagnosis_of(x).code if x.diagnosis else "" for x in variables.lesions])
        self._levels = cache(self._read)

    def available(self) -> list[str]:
        told_elsewhere = {*BUILT_IN, *(title for name in DETAILS for title in self.variables.titles_for(name))}
        return [x for x in self.variables.titles if x not in told_elsewhere and len(set(self._levels(x))) > 1]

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
        found = [(title, level) for title, level in levels.items() if level not in ("", _ABSENT)]
        absent = [_phrase(title, _PRESENT) for title, level in levels.items() if level == _ABSENT]
        parts = {"Findings": listed([_phrase(*finding) for finding in found]), "Not seen": listed(absent)}
        recorded = " ".join(f"{heading}: {words}." for heading, words in parts.items() if words)
        return list(filter(None, [recorded, self._most_telling(lesion, found)]))

    def _most_telling(self, lesion: Lesion, found: Sequence[tuple[str, str]]) -> str:
        """Only one that is at least twice as common in its diagnosis as in the others."""
        diagnosis, best, sentence = diagnosis_of(lesion), 2.0, ""
        is_own = self._codes == diagnosis.code
        for title, level in found:
            levels = self._levels(title)
            own, others = (levels[side & (levels != "") & (self._codes != "")] for side in (is_own, ~is_own))
            if min(len(own), len(others)) < _FEWEST_TO_COUNT:
                continue
            with_it, others_with_it = (own == level).sum(), (others == level).sum()
            if (ratio := with_it / len(own) / ((others_with_it + 0.5) / len(others))) > best:
                here, elsewhere = f"{with_it} of {len(own)} {diagnosis.many}", f"{others_with_it} of {len(others)}"
                best, sentence = ratio, f"Here, {here} show {_phrase(title, level)}, against {elsewhere} other lesions."
        return sentence

    def _read(self, title: str) -> np.ndarray:
        """Each lesion's level; or nothing where it is not recorded, or is rare and none of our words."""
        variable, nothing = self.variables.for_filter(title), np.full(len(self._places), "")
        if variable.is_diagnosis or variable.kind == "date":
            return nothing
        known = variable.values["key"].map(_meanings_by_key())
        if not set(variable.numbers.dropna()) <= {0, 1}:  # among other numbers, 1 is no "yes"
            known = known.mask(variable.numbers == 1) if variable.kind == "category" else known.mask(known.notna())
        if variable.kind != "category" or self.variables.refusal(title):
            return known.fillna("").to_numpy(str) if known.count() > 0.5 * (~variable.missing).sum() else nothing
        levels = self.variables[title].levels
        own = levels.map(lambda level: readable(level, capital=False)).mask(levels.isin((POOLED, NOT_RECORDED)), "")
        if variable.holds_calls:
            own = variable.calls.map({0: _ABSENT, 1: _PRESENT}).fillna(own)
        return known.astype(object).fillna(own).to_numpy(str)


@cache
def _meanings_by_key() -> dict[int, str]:
    """A variable keeps a rare level only as its key, by which one or two of our own words can still be known."""
    pairs = {
        f"{first}{joint}{second}": f"{_MEANINGS[first]} and {_MEANINGS[second]}"
        for first, second in permutations(_WORDS["adjectives"], 2)
        for joint in (", ", "; ", " and ", " + ", "/")
    }
    meanings = pairs | _MEANINGS
    return dict(zip(hashed([level_key(words) for words in meanings]).tolist(), meanings.values(), strict=True))


def _phrase(title: str, level: str) -> str:
    name = readable(title, capital=False)
    name = name.lower() if name[1:2].islower() else name
    if level == _PRESENT:
        return name
    return f"{level} {name}" if set(level.split(" and ")) <= {*_MEANINGS.values()} else f"{name} ({level})"
