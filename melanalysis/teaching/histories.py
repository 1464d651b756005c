"""What a class is told about a patient and a diagnosis: coarsely, and in no words that could name anybody."""

import re
from collections.abc import Collection, Sequence
from functools import cache

import numpy as np

from melanalysis.datasets.diagnoses import NAMES, meaning_of, says_only_not_melanoma
from melanalysis.datasets.variables import Variables
from melanalysis.errors import MelanalysisError
from melanalysis.imaging.lesion import Lesion

DETAILS = {
    "age": "Age, by decade",
    "sex": "Sex",
    "site": "Site",
    "thickness": "Thickness, in bands",
    "both-kinds": "Clinical photograph, then dermoscopy",
}
"""What the teacher may tick."""

_SPELT_OUT = {
    "df": "Dermatofibroma",
    "lplk": "Lichen planus-like keratosis",
    "bkl": "Benign keratosis",
    "inf": "Inflammatory or infectious lesion",
    "scc": "Squamous cell carcinoma",
    "ak": "Actinic keratosis",
    "ack": "Actinic keratosis",
    "ka": "Keratoacanthoma",
}
_BROAD = NAMES | {"other": "Benign lesion", "vascular": "Vascular lesion"}
_THICKNESSES = {1: "up to 1 mm", 2: "1 to 2 mm", 4: "2 to 4 mm", np.inf: "over 4 mm"}
_THICKEST = 30


def require_details(details: Collection[str]) -> None:
    if unknown := [detail for detail in details if detail not in DETAILS]:
        raise MelanalysisError(f"A case cannot show “{unknown[0]}”. Choose from: {', '.join(DETAILS)}.")


def broad_diagnosis(lesion: Lesion) -> str:
    if lesion.diagnosis == "other" and says_only_not_melanoma(lesion.label):
        return "Not melanoma"
    return _BROAD.get(lesion.diagnosis or "", "No diagnosis")


def exact_diagnosis(lesion: Lesion) -> str:
    """The files' own words, if all are in the table of terms, less any number or code. Then the stage."""
    meaning = meaning_of(lesion.label)
    name = broad_diagnosis(lesion)
    if meaning and meaning.diagnosis == lesion.diagnosis and not meaning.is_vague:
        own = re.split(r"[(\d<>]", lesion.label.replace("_", " ").replace(", NOS", ""))[0].strip(" ,;:-.")
        if own.casefold() in _SPELT_OUT:
            name = _SPELT_OUT[own.casefold()]
        elif len(own) > len("nevus") and meaning_of(own) == meaning and own.casefold() != lesion.diagnosis:
            name = own.capitalize() if own.isupper() or own.islower() else own
    name = name.replace(" Invasive", ", invasive")
    return name if lesion.stage in name.casefold() else f"{name}, {lesion.stage}"


def thickness_band(cell: str) -> str:
    """Empty unless the number, limit or range in the cell lies in one band."""
    numbers = [float(number.replace(",", ".")) for number in re.findall(r"\d+(?:[.,]\d+)?", cell)]
    if not numbers or not 0 < max(numbers) <= _THICKEST:
        return ""
    if len(numbers) > 1:
        ends = [numbers[0] + 0.001, numbers[1]]
    else:
        ends = {"<": [0, numbers[0]], ">": [numbers[0] + 0.001, np.inf]}.get(cell.strip()[0], numbers)
    bands = {next(words for limit, words in _THICKNESSES.items() if end <= limit) for end in ends}
    return bands.pop() if len(bands) == 1 else ""


class Histories:
    """The ``DETAILS`` of some lesions."""

    def __init__(self, lesions: Sequence[Lesion]) -> None:
        self.variables = Variables(lesions)
        self._places = {lesion.id: place for place, lesion in enumerate(lesions)}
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
        return exact_diagnosis(lesion) + (f", {band} thick" if thick else "")

    def _read(self, name: str) -> list[str]:
        variables = self.variables
        titles = variables.titles_for(name) or (variables.titles_for("breslow") if name == "thickness" else [])
        if len(titles) != 1 or (name in ("sex", "site") and variables.may_identify(titles[0])):
            return [""] * len(self._places)
        if name == "age":
            return list(map(_decade, variables.numbers(titles[0])))
        if name == "thickness":
            return list(map(thickness_band, variables.cells(titles[0])))
        levels = variables.categories(titles[0])
        public = variables.public_names(titles[0], levels)
        return [level.replace("_", " ").casefold() if public[level] == level else "" for level in levels]


def _decade(age: float) -> str:
    if not 0 < age < 120:
        return ""
    return "under 20" if age < 20 else "80 or over" if age >= 80 else f"{age // 10:.0f}0s"
