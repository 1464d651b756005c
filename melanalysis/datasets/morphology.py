"""ICD-O's morphology and behaviour, which cancer registries keep in two columns."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from melanalysis.datasets.diagnoses import is_unknown
from melanalysis.datasets.titles import says
from melanalysis.datasets.vocabulary import words

_BEHAVIOURS = {"0": "benign", "1": "borderline", "2": "in situ", "3": "invasive", "6": "metastatic"}
_DIGITS = {word: digit for digit, word in _BEHAVIOURS.items()} | {"malignant": "3"}
_CODE = re.compile(r"(?i)(?:m ?-?)?(?P<type>[89]\d{3})(?P<behaviour>\d)?(?:\.0)?(?P<name>\s.*)?")


def with_behaviour(title: str, row: Mapping[str, str]) -> str:
    """A cell; or, if it is a morphology, the cell with the row's behaviour: 8720 and 3 make ``8720/3``."""
    cell = row.get(title, "")
    if not says(title, "morphology", "histology", "diagnosis") or is_unknown(cell):
        return cell
    behaviour = _digit(row.get(_behaviour_title(tuple(row)), ""))
    if code := _CODE.fullmatch(cell):
        codes = [f"{code['type']}/{digit}" for digit in dict.fromkeys((code["behaviour"], behaviour)) if digit]
        return " or ".join(codes) + (code["name"] or "") if codes else cell
    if behaviour and says(title, "morphology", "histology") and f"/{behaviour}" not in cell:
        return f"{cell}, {_BEHAVIOURS.get(behaviour, 'uncertain')}"
    return cell


@lru_cache(maxsize=64)
def _behaviour_title(titles: Sequence[str]) -> str:
    return next((title for title in titles if says(title, "behaviour") and not says(title, "morphology")), "")


def _digit(behaviour: str) -> str:
    """From ``3``, ``/3``, ``3 - malignant`` or ``Malignant``."""
    digit = re.match(r"/?(\d)\b", behaviour)
    return digit[1] if digit else _DIGITS.get(words(behaviour), "")
