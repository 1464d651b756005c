"""What a class is told about a patient and a diagnosis: coarsely, and in no words that could name anybody."""

import re
from collections.abc import Collection
from functools import cache

import numpy as np

from melanalysis.datasets.columns.types import NOT_RECORDED, POOLED
from melanalysis.datasets.columns.variables import Variable, Variables
from melanalysis.datasets.readable import readable
from melanalysis.imaging.lesion import Lesion

DETAILS = {
    "age": "Age, by decade",
    "sex": "Sex",
    "site": "Site",
    "thickness": "Thickness, in bands",
    "both-kinds": "Clinical photograph, then dermoscopy",
}
"""What the teacher may tick, besides the columns of ``signs``."""

_THICKNESSES = {1: "up to 1 mm", 2: "1 to 2 mm", 4: "2 to 4 mm", np.inf: "over 4 mm"}
_THICKEST = 30


def thickness_band(level: str) -> str:
    """Empty unless the number, limit or range in millimetres lies in one band."""
    numbers = [float(number.replace(",", ".")) for number in re.findall(r"\d+(?:[.,]\d+)?", level)]
    if not numbers or not 0 < max(numbers) <= _THICKEST:
        return ""
    if len(numbers) > 1:
        ends = [numbers[0] + 0.001, numbers[1]]
    else:
        ends = {"<": [0, numbers[0]], ">": [numbers[0] + 0.001, np.inf]}.get(level.strip()[0], numbers)
    bands = {next(words for limit, words in _THICKNESSES.items() if end <= limit) for end in ends}
    return bands.pop() if len(bands) == 1 else ""


class Histories:
    """The ``DETAILS`` of some lesions."""

    def __init__(self, variables: Variables) -> None:
        self.variables = variables
        self._places = {lesion.id: place for place, lesion in enumerate(variables.lesions)}
        self._words = cache(self._read)

    def available(self) -> list[str]:
        paired = any(lesion.other_kind for lesion in self.variables.lesions)
        return [name for name in DETAILS if (paired if name == "both-kinds" else any(self._words(name)))]

    def history(self, lesion: Lesion, details: Collection[str]) -> str:
        told = {name: self._words(name)[self._places[lesion.id]] for name in ("age", "sex", "site") if name in details}
        return " ".join(f"{name.capitalize()}: {words}." for name, words in told.items() if words)

    def diagnosis(self, lesion: Lesion, details: Collection[str]) -> str:
        band = self._words("thickness")[self._places[lesion.id]] if "thickness" in details else ""
        thick = band and lesion.melanoma and lesion.stage != "in situ"
        return lesion.label + (f", {band} thick" if thick else "")

    def _read(self, name: str) -> list[str]:
        variables = self.variables
        titles = variables.titles_for(name) or (variables.titles_for("breslow") if name == "thickness" else [])
        if len(titles) != 1 or titles[0] not in variables.usable:
            return [""] * len(self._places)
        variable = variables[titles[0]]
        if name == "age":
            return list(
                map(_decade, variable.numbers / {"months": 12, "weeks": 52.18, "days": 365.25}.get(variable.unit, 1))
            )
        if name == "thickness":
            return list(map(thickness_band, _thicknesses(variable)))
        told = variable.kind == "category" and not variable.questions
        return [readable(x).casefold() if told and x not in (POOLED, NOT_RECORDED) else "" for x in variable.levels]


def _thicknesses(variable: Variable) -> list[str]:
    if variable.kind == "category":
        return variable.levels.tolist()
    millimetres = variable.numbers * {"cm": 10, "μm": 0.001}.get(variable.unit, 1)
    signs = variable.values["limit"].map({-1: "<", 0: "", 1: ">"})
    return [f"{sign}{number:.3f}" for sign, number in zip(signs, millimetres, strict=True)]


def _decade(age: float) -> str:
    if not 0 < age < 120:
        return ""
    return "under 20" if age < 20 else "80 or over" if age >= 80 else f"{age // 10:.0f}0s"
