"""A column's cells, read by its type, as a variable. This is the one place that decides what may be passed on."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from melanalysis.datasets.columns.dates import read_date
from melanalysis.datasets.columns.numbers import number_in, read_numbers
from melanalysis.datasets.columns.types import (
    FEWEST_PATIENTS,
    NOT_RECORDED,
    POOLED,
    ColumnType,
    code_in,
    in_order,
    level_key,
)
from melanalysis.datasets.columns.variables import Variable, hashed
from melanalysis.datasets.diagnoses import BENIGN, is_unknown, meaning_of
from melanalysis.datasets.titles import mark_of


class Merge(NamedTuple):
    levels: Sequence[str]
    name: str


class Value(NamedTuple):
    """What one cell says."""

    text: str = ""
    """Its level, or its spelling for a filter. Empty where it is missing."""
    number: float = math.nan
    limit: int = 0
    unreadable: bool = False


_UNREADABLE = Value(unreadable=True)


def says_something(cells: set[str]) -> set[str]:
    """Those that are neither empty nor a word for "unknown". Signs are levels where "+" is among them."""
    signs = {cell for cell in cells if cell and not cell.strip("+-−–/")} if "+" in cells else set()
    return {cell for cell in cells if cell[-1:].isdigit() or not is_unknown(cell) or cell.casefold() == "none"} | signs


def merged(cell: str, merges: Sequence[Merge]) -> str:
    for merge in merges:
        cell = merge.name if level_key(cell) in map(level_key, merge.levels) else cell
    return cell


def values_of(cells: Sequence[str], found: ColumnType, merges: Sequence[Merge] = ()) -> dict[str, Value]:
    """By cell. Of one level's spellings, the commonest names it."""
    counts, codes = Counter(cells), found.missing_keys
    said = [cell for cell in says_something(set(counts)) if not (codes and level_key(cell) in codes)]
    if found.kind == "category":
        values = _levels(sorted(said, key=lambda cell: (-counts[cell], cell)), found, merges)
    elif found.kind == "number":
        renamed = {cell: merged(cell, merges) for cell in said}
        known = says_something(set(renamed.values()))
        numbers = read_numbers(known, found.unit)
        values = {
            cell: Value(f"{numbers[own].value:.15g}", *numbers[own]) if own in numbers else _UNREADABLE
            for cell, own in renamed.items()
            if own in known and own.casefold() != "none"
        }
    elif found.kind == "date":
        days = {cell: read_date(cell, found.day_first is not False) for cell in said}
        values = {cell: _UNREADABLE if day is None else Value(f"{day:.0f}", day) for cell, day in days.items()}
    else:
        values = {cell: Value(cell, number_in(cell)) for cell in said}
    return dict.fromkeys(counts, Value()) | values


def variable_of(
    title: str,
    found: ColumnType,
    cells: Sequence[str],
    patients: pd.Series,
    merges: Sequence[Merge] = (),
    values: dict[str, Value] | None = None,
) -> Variable:
    """``patients`` gives each cell's lesion id and patient. ``values`` are those of ``values_of``, if known."""
    values = values_of(cells, found, merges) if values is None else values
    is_category = found.kind == "category"
    table = pd.DataFrame(list(values.values()), columns=Value._fields)
    texts = [value.text or NOT_RECORDED for value in values.values()]
    table["key"] = hashed(texts if found.kind in ("number", "date") else list(map(level_key, texts)))
    table["call"] = list(map(_call, texts)) if is_category else table["number"].where(table["number"].isin((0, 1)))
    places = {cell: place for place, cell in enumerate(values)}
    rows = np.array([places[cell] for cell in cells], int)

    shared = _shared(np.array(texts, object)[rows], patients) if is_category else set()
    table["level"] = np.array([x if x in shared or x == NOT_RECORDED else POOLED for x in texts], object)
    if found.kind == "number":
        table["level"] = np.where(table["number"].isna(), NOT_RECORDED, "").astype(object)
    order = in_order(shared - {NOT_RECORDED}, [*found.order, *(_merged_level(x, found, merges) for x in found.codes)])
    recorded = _shared(np.array([level_key(cell) for cell in cells], object), patients) if merges else set()
    spellings = [*found.codes, *found.codes.values(), *(x for merge in merges for x in merge.levels)]
    meant = {level_key(x): level_key(_merged_level(x, found, merges)) for x in spellings if is_category}
    return Variable(
        title,
        found.kind,
        table.drop(columns="text").iloc[rows].set_axis(patients.index),
        found.unit if found.kind == "number" else "",
        tuple(order),
        next((level for level in order if level_key(level) == level_key(found.reference)), ""),
        _scale(found, order),
        tuple(_in_words(merge, recorded | set(map(level_key, found.codes.values()))) for merge in merges),
        aliases=dict(zip(hashed(list(meant)).tolist(), hashed(list(meant.values())).tolist(), strict=True)),
    )


def _levels(cells: Sequence[str], found: ColumnType, merges: Sequence[Merge]) -> dict[str, Value]:
    values, spellings = {}, dict[str, str]()
    for cell in cells:
        code = code_in(cell, found.codes) if found.codes else None
        level = _merged_level(cell, found, merges)
        was_merged = level != found.codes.get(code or "", cell)
        if found.codes and code is None and not was_merged:
            values[cell] = Value() if cell.casefold() == "none" else _UNREADABLE
        elif not was_merged or says_something({level}) - {NOT_RECORDED}:
            values[cell] = Value(
                spellings.setdefault(level_key(level), level), number_in(level if was_merged else code or cell)
            )
    if any(math.isnan(value.number) for value in values.values() if value.text):
        # Levels in words have a rank, if all are in a stated order.
        ranks = {level_key(level): float(rank) for rank, level in enumerate(found.order, start=1)}
        ranks = ranks if spellings.keys() <= ranks.keys() else {}
        return {cell: x._replace(number=ranks.get(level_key(x.text), math.nan)) for cell, x in values.items()}
    return values


def _merged_level(cell: str, found: ColumnType, merges: Sequence[Merge]) -> str:
    """A merge may name a coded level by its code or by its name."""

    def level(spelling: str) -> str:
        return found.codes.get(code_in(spelling, found.codes) or "", spelling) if found.codes else spelling

    return merged(level(cell), [Merge(list(map(level, merge.levels)), merge.name) for merge in merges])


def _shared(levels: np.ndarray, patients: pd.Series) -> set[str]:
    """Those that enough patients have for them to be named."""
    counts = Counter(level for level, _ in set(zip(levels.tolist(), patients.tolist(), strict=True)))
    return {level for level, count in counts.items() if count >= FEWEST_PATIENTS}


def _call(level: str) -> float:
    if (mark := mark_of(level)) is not None:
        return float(mark)
    meaning = meaning_of(level)
    return float(meaning.fits.isdisjoint(BENIGN)) if meaning else math.nan


def _scale(found: ColumnType, order: Sequence[str]) -> str:
    if not any(found.ends):
        return ""
    levels = list(found.codes.values()) or order
    low, high = (levels[0], levels[-1]) if levels and found.kind == "category" else ("the lowest", "the highest")
    return " and ".join(f"{level} is {end}" for level, end in zip((low, high), found.ends, strict=True) if end)


def _in_words(merge: Merge, public: set[str]) -> str:
    named = [level.strip() for level in merge.levels if level_key(level) in public]
    others = len(merge.levels) - len(named)
    parts = [*named, *([f"{others} level{'s' if others > 1 else ''} not named here"] if others else [])]
    return f"“{merge.name}” stands for {' and '.join(filter(None, (', '.join(parts[:-1]), parts[-1])))}"
