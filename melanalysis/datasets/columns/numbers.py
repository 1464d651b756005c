"""Cells as numbers. The other cells of a column show what "1,250", "45%" and "6 months" mean in it."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

_PLAIN = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?")
_WRITTEN = re.compile(
    r"(?P<limit>[<>≤≥]=?)?\s*(?P<digits>[-+]?[.,]?\d(?:[\d.,'’ ]*\d)?(?:e[-+]?\d+)?)\s*(?P<plus>\+)?\s*"
    r"(?P<unit>%|°?[^\W\d_][^\d\s]{0,9}(?: old)?)?"
)
_YEARS_AND_MONTHS = re.compile(r"(\d{1,3}) ?[yja][a-zñ]*,? ?(\d\d?) ?m[a-z]*")
_UNITS = {
    **dict.fromkeys(("y", "yr", "yrs", "yo", "y/o", "year", "years", "j", "jahre", "ans", "años", "anos"), "years"),
    **dict.fromkeys(("anni", "year old", "years old"), "years"),
    **dict.fromkeys(("mo", "month", "months", "monate", "mois", "meses", "mesi"), "months"),
    **dict.fromkeys(("wk", "wks", "week", "weeks", "wochen", "semaines", "semanas"), "weeks"),
    **dict.fromkeys(("day", "days", "tage", "jours", "días", "dias", "giorni"), "days"),
    **{"mm": "mm", "cm": "cm", "μm": "μm", "um": "μm", "%": "%", "percent": "%"},
}
_CONVERSIONS = (
    {"years": 1461.0, "months": 121.75, "weeks": 28.0, "days": 4.0},
    {"cm": 10_000.0, "mm": 1000.0, "μm": 1.0},
)
_ASCII = {ord("−"): "-", **{code + 0xFEE0: chr(code) for code in range(0x21, 0x7F)}}
"""A minus sign, and the full-width forms that East Asian keyboards type."""
_USUAL_UNITS = ("years", "mm", "%")
"""Where most cells have no unit, a few in one of these are taken to be in the same as the rest."""
_FEWEST_WITH_A_UNIT = 5


class Number(NamedTuple):
    value: float
    limit: int = 0
    """-1 where the cell only says that it is less, and 1 where it says that it is more."""


def number_in(cell: str) -> float:
    """NaN unless the whole cell is one number. A decimal comma and a percent sign are allowed."""
    text = cell.strip().casefold().translate(_ASCII).replace(",", ".").removesuffix("%").strip()
    return float(text) if _PLAIN.fullmatch(text) and math.isfinite(float(text)) else math.nan


def unit_named(words: Iterable[str]) -> str:
    """The unit among some words, such as those of a title."""
    return next((_UNITS[word] for word in words if word in _UNITS and len(word) > 1), "")


def unit_of(cells: Collection[str]) -> str:
    """The unit that these cells are written in, if they say."""
    parts = [found for cell in cells if not cell[-1].isdigit() and (found := _parts(cell))]
    units = Counter(_unit(found) for found in parts if found["unit"])
    for unit, count in units.most_common():
        if unit in _UNITS.values() and (unit in _USUAL_UNITS or 2 * units.total() > len(cells)):
            return unit
        if count >= max(0.9 * len(cells), _FEWEST_WITH_A_UNIT) and (len(unit) <= 4 or "/" in unit):
            return unit
    return ""


def read_numbers(cells: Collection[str], unit: str = "") -> dict[str, Number]:
    """By cell, those that can be read as a number of this unit."""
    parts = {cell: found for cell in cells if (found := _parts(cell))}
    values = _values({found["digits"] for found in parts.values()})
    bare = [values[found["digits"]] for found in parts.values() if not found["unit"]]
    among_fractions = 0 < max(bare, default=0) <= 1
    numbers = {}
    for cell, found in parts.items():
        own = _unit(found)
        value = values[found["digits"]] * (0.01 if own == "%" and among_fractions else _factor(own or unit, unit))
        sign = found["limit"] or ("≥" if found["plus"] else "")
        limit = -1 if sign[:1] in ("<", "≤") else 1 if sign else 0
        if math.isfinite(value):
            numbers[cell] = Number(math.nextafter(value, limit * math.inf) if sign in ("<", ">") else value, limit)
    return numbers


def _parts(cell: str) -> re.Match[str] | None:
    text = cell.casefold().translate(_ASCII).removesuffix(".")
    both = _YEARS_AND_MONTHS.fullmatch(text)
    return _WRITTEN.fullmatch(f"{int(both[1]) + int(both[2]) / 12:.4f} years" if both else text)


def _unit(found: re.Match[str]) -> str:
    return _UNITS.get(found["unit"], found["unit"] or "")


def _factor(unit: str, wanted: str) -> float:
    """NaN if the one cannot be turned into the other."""
    if unit == wanted:
        return 1.0
    return next((sizes[unit] / sizes[wanted] for sizes in _CONVERSIONS if {unit, wanted} <= sizes.keys()), math.nan)


def _values(written: set[str]) -> dict[str, float]:
    """A comma or a point parts thousands only if it can do so in every cell, and the other cells suggest it."""

    def can_part_thousands(mark: str) -> bool:
        grouped = re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[^{mark}\d]\d+)?")
        return all(grouped.fullmatch(digits) for digits in written if mark in digits)

    unmarked = [number_in(digits) for digits in written if "," not in digits]
    thousands = ""
    if can_part_thousands(","):
        plainly = any(re.search(r",.*[.,]", digits) for digits in written)
        thousands = "," if plainly or any(number >= 100 for number in unmarked) else ""
    elif can_part_thousands("."):
        thousands = "."
    marks = re.compile(rf"[{thousands}'’ ](?=\d{{3}}\b)")
    return {digits: number_in(marks.sub("", digits)) for digits in written}
