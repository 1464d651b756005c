"""Working out a column's type from its title and its cells. What is uncertain is marked, to be asked."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from melanalysis.datasets import titles
from melanalysis.datasets.columns.dates import is_day_first, looks_like_date, read_date
from melanalysis.datasets.columns.numbers import Number, number_in, read_numbers, unit_named, unit_of
from melanalysis.datasets.columns.suspects import suspects
from melanalysis.datasets.columns.types import FEWEST_PATIENTS, MOST_LEVELS, SCALES, ColumnType, code_in, level_key
from melanalysis.datasets.diagnoses import meaning_of
from melanalysis.datasets.names import has_picture_extension
from melanalysis.datasets.vocabulary import words

_MOST_CATEGORIES = 50
_LONGEST_LEVEL, _MOST_WORDS = 40, 3
_YEARS = range(1900, 2101)
_DEGREES = ("none", "very low", "low", "mild", "medium", "intermediate", "moderate", "high", "severe", "very high")


def proposed_type(
    title: str, cells: Sequence[str], declared: ColumnType | None = None, by_patient: bool = True
) -> ColumnType:
    """The type of a column.

    Parameters
    ----------
    title
        Its title.
    cells
        Those that say something, with each counted once for every patient who has it.
    declared
        What a data dictionary says of it, which stands.
    by_patient
        Whether the patients are known. If not, what many lesions share may still be one patient's.
    """
    counts = Counter(cells)
    unit = (declared and declared.unit) or unit_named(words(title).split()) or unit_of(cells)
    unit = unit or ("years" if _is_age(title) else "")
    numbers = read_numbers(counts, unit)
    doubtful = _suspects(title, counts, numbers, unit)
    real = {cell: number for cell, number in numbers.items() if level_key(cell) not in doubtful}
    if declared:
        found = declared
    elif (
        titles.says(title, "surname", "personal")
        or titles.names_person(title)
        or titles.names_patient(title)
        or titles.names_lesion(title)
    ):
        found = ColumnType("identifier")
    elif _holds_dates(title, counts, real):
        found = ColumnType("date")
    elif scale := _scale(title, counts):
        found = scale
    elif _holds_numbers(counts, numbers):
        found = _of_numbers(title, counts, real, unit)
    else:
        found = _of_words(title, counts, by_patient)
    # All that another kind would need is kept too, so that the user has only to name the kind.
    whole = {level_key(cell) for cell, number in numbers.items() if number == Number(number_in(cell))}
    coded = len(whole) <= _MOST_CATEGORIES and sum(counts[cell] for cell in numbers) >= 0.9 * len(cells)
    coded = coded and whole == set(map(level_key, numbers))
    bare = [number.value for cell, number in numbers.items() if "%" not in cell]
    as_fractions = unit == "%" and 0 < max(bare, default=0) <= 1
    return replace(
        found,
        unit="" if as_fractions else unit,
        codes=found.codes or ({code: code for code in sorted(whole, key=float)} if coded else {}),
        missing={} if found.codes else dict.fromkeys(doubtful),
        day_first=is_day_first(counts),
    )


def _is_age(title: str) -> bool:
    return titles.says(title, "age") and not titles.says(title, "lesion", "a category")


def _suspects(title: str, counts: Counter[str], numbers: dict[str, Number], unit: str) -> list[str]:
    times = Counter[float]()
    for cell, number in numbers.items():
        times[number.value] += counts[cell]
    in_percent = unit == "%" and all(0 <= value <= 100 for value in times)
    found = set(suspects(times, _is_age(title) and unit == "years") if times and not in_percent else ())
    cells = sorted((number.value, level_key(cell)) for cell, number in numbers.items() if number.value in found)
    return list(dict.fromkeys(key for _, key in cells))


def _holds_dates(title: str, counts: Counter[str], numbers: dict[str, Number]) -> bool:
    """A year of birth is a date too. A count of days since some date is not."""
    if 2 * sum(count for cell, count in counts.items() if looks_like_date(cell)) > counts.total():
        return True
    values = [number.value for number in numbers.values()]
    if titles.says(title, "birth") and 2 * len(values) > len(counts):
        return not titles.says(title, "a quantity") and all(read_date(cell, True) for cell in numbers)
    return titles.says(title, "date") and min(values, default=0) >= _YEARS.stop


def _scale(title: str, counts: Counter[str]) -> ColumnType | None:
    for scale in SCALES:
        if re.search(scale.title, words(title)):
            off = [cell for cell in counts if code_in(cell, scale.codes) is None]
            worded = sum(counts[cell] for cell in off if math.isnan(number_in(cell)))
            if len(off) < len(counts) and worded <= 0.5 * counts.total():
                return ColumnType("category", codes=scale.codes, ends=scale.ends)
    return None


def _holds_numbers(counts: Counter[str], numbers: dict[str, Number]) -> bool:
    """Bands, such as "<1" beside "1-2" and ">2", are levels."""
    exact = [cell for cell, number in numbers.items() if not number.limit]
    readable = sum(counts[cell] for cell in numbers)
    many = len(exact) > MOST_LEVELS and 2 * readable > counts.total()
    return 2 * len(exact) >= len(numbers) and (many or readable >= 0.8 * counts.total())


def _of_numbers(title: str, counts: Counter[str], numbers: dict[str, Number], unit: str) -> ColumnType:
    values = {number.value for number in numbers.values()}
    whole = all(value.is_integer() for value in values) and not unit
    one_each = 2 * len(values) > counts.total()
    quantity = titles.says(title, "a quantity") or words(title).startswith(("number of", "no of", "n "))
    if titles.says(title, "id") and one_each and not (quantity or unit):
        return ColumnType("identifier")
    if whole and not quantity:
        padded = any(re.fullmatch(r"0\d{2,}", cell) for cell in numbers)
        long = max(values) >= 1000 and not all(int(value) in _YEARS for value in values)
        named = titles.says(title, "id", "name") or bool(re.fullmatch(r"column \d+", title))
        if padded or (named and (one_each or long or len(values) > _MOST_CATEGORIES)):
            return ColumnType("identifier")
        if long and (one_each or min(values) >= 10_000):
            return ColumnType("identifier", or_kind="number")
    if whole and len(values) <= 2 and not quantity:
        return ColumnType("category")
    if whole and len(values) <= _MOST_CATEGORIES and titles.says(title, "a category", "sex", "site", "id", "name"):
        return ColumnType("number" if quantity else "category")
    few = whole and len(values) <= MOST_LEVELS and not all(int(value) in _YEARS for value in values)
    return ColumnType("number", or_kind="category" if few and not quantity else "")


def _of_words(title: str, counts: Counter[str], by_patient: bool) -> ColumnType:
    levels = Counter[str]()
    for cell, count in counts.items():
        levels[level_key(cell)] += count
    shared = [level for level, count in levels.items() if count >= FEWEST_PATIENTS]
    if all(titles.mark_of(level) is not None for level in shared or levels):
        return ColumnType("category")
    expected = titles.says(title, "a category", "sex", "site", "diagnosis", "histology", "class", "institution")
    if titles.says(title, "free text"):
        return ColumnType("text")
    if any(map(has_picture_extension, levels)) or (titles.says(title, "id", "name") and not expected):
        return ColumnType("identifier")
    varied = len(levels) > MOST_LEVELS and 2 * len(levels) > counts.total() and not expected
    if varied or len(levels) > _MOST_CATEGORIES:
        return ColumnType("text" if 2 * sum(" " in level for level in levels) > len(levels) else "identifier")
    phrases = [x for x in shared if (len(x) > _LONGEST_LEVEL or len(x.split()) > _MOST_WORDS) and not meaning_of(x)]
    if phrases and not expected:
        return ColumnType("text", or_kind="category" if len(levels) > 1 else "")
    if levels.keys() <= set(_DEGREES):
        return ColumnType("category", order=tuple(degree for degree in _DEGREES if degree in levels))
    like_names = len(levels) > 2 and all(cell.istitle() and not meaning_of(cell) for cell in counts)
    if like_names and shared and not (expected or by_patient):
        return ColumnType("identifier", or_kind="category")
    return ColumnType("category")
