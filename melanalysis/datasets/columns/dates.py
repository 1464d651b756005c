"""Cells as dates. A date is held as the number YYYYMMDD, and a year alone as YYYY0000."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date, timedelta

from dateutil import parser

from melanalysis.datasets.vocabulary import folded

_TIME = r"(?:[ t,]+\d{1,2}:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"((?:19|20)\d\d)([-/.:]?)(\d\d?)\2(\d\d?){_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.]) ?(\d\d?)\2 ?((?:19|20)?\d\d){_TIME}")
_YEAR = re.compile(r"(?:19|20)\d\d")
_MONTHS = "jan|feb|fev|m[aä]r|apr|avr|abr|ma[yig]|ju[nli]|giu|lug|aug|aou|ago|se[pt]|o[ckut]t|nov|de[cz]|dic|ene|gen"
_MONTH_NAMED = re.compile(rf"(?=.*\d\d)[\d\s.,/-]*(?:st|nd|rd|th|de)? ?(?:{_MONTHS})[a-z]*[\s.,/-]*(?:de )?\d.*")
_YEAR_AND_MONTH = re.compile(r"(?:19|20)\d\d[-/]\d\d|\d\d?/(?:19|20)\d\d")
_MONTH_DOT_YEAR = re.compile(r"(\d\d?)\.((?:19|20)\d\d)")
"""It looks like a number, so only a title can say that it is a date."""
_SPREADSHEET_DAY_ZERO = date(1899, 12, 30)


def looks_like_date(cell: str) -> bool:
    """A year alone does not."""
    text = folded(cell)
    if found := _YEAR_FIRST.fullmatch(text):
        return bool(found[2]) or (len(text) >= 8 and _day(int(found[1]), int(found[3]), int(found[4])) is not None)
    return any(pattern.fullmatch(text) for pattern in (_YEAR_LAST, _YEAR_AND_MONTH, _MONTH_NAMED))


def is_day_first(cells: Collection[str]) -> bool | None:
    """Whether 01/02/2024 is the first of February here; or None if that matters, and no cell shows it."""
    pairs = [(int(found[1]), int(found[3])) for cell in cells if (found := _YEAR_LAST.fullmatch(cell.casefold()))]
    day_first, month_first = (any(pair[place] > 12 for pair in pairs) for place in (0, 1))
    if day_first != month_first:
        return day_first
    return True if all(first == second for first, second in pairs) else None


def read_date(cell: str, day_first: bool) -> float | None:
    """None if it is none. A year of two digits lies in the past."""
    text = cell.casefold()
    if _YEAR.fullmatch(text):
        return int(text) * 10_000
    if re.fullmatch(r"[1-6]\d{4}(?:\.\d+)?", text):  # a spreadsheet's count of days
        return _number(_SPREADSHEET_DAY_ZERO + timedelta(int(float(text))))
    if found := _MONTH_DOT_YEAR.fullmatch(text):
        return _day(int(found[2]), int(found[1]), 1)
    if found := _YEAR_FIRST.fullmatch(text):
        return _day(int(found[1]), int(found[3]), int(found[4]))
    if found := _YEAR_LAST.fullmatch(text):
        day, month = (found[1], found[3]) if day_first else (found[3], found[1])
        return _day(_past(int(found[4]) + (2000 if len(found[4]) == 2 else 0)), int(month), int(day))
    with suppress(ValueError, OverflowError):
        if looks_like_date(cell):
            named = parser.parse(cell, dayfirst=day_first, ignoretz=True)
            has_day = len(re.findall(r"\d+", cell)) > 1 and not _YEAR_AND_MONTH.fullmatch(text)
            return _day(_past(named.year), named.month, named.day if has_day else 1)
    return None


def years_between(birth: float, visit: float) -> int:
    """Completed ones."""
    return int((visit - birth) // 10_000)


def _past(year: int) -> int:
    return year - 100 if year > date.today().year else year


def _day(year: int, month: int, day: int) -> int | None:
    try:
        return _number(date(year, month, day))
    except ValueError:
        return None


def _number(day: date) -> int:
    return day.year * 10_000 + day.month * 100 + day.day
