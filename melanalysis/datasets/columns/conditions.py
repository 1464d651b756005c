"""Conditions that choose lesions, such as ``age>=60`` or ``site=back,chest``."""

import csv
import io
import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from melanalysis.datasets.columns.dates import is_day_first, read_date
from melanalysis.datasets.columns.numbers import read_numbers
from melanalysis.datasets.columns.types import NOT_RECORDED, POOLED, PRIVATE, level_key
from melanalysis.datasets.columns.variables import Variable, Variables, hashed
from melanalysis.datasets.diagnoses import covered_by
from melanalysis.datasets.readable import readable
from melanalysis.errors import MelanalysisError

_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SIGNS = {"==": "=", "≠": "!=", "<>": "!=", "≤": "<=", "≥": ">=", "=>": ">=", "=<": "<="}
_CONDITION = re.compile(r'\s*(?:"((?:[^"]|"")+)"|([^"].*?))\s*(<=|>=|!=|==|<>|=>|=<|[=<>≠≤≥])\s*(\S.*?)\s*')
_WORDS = {"=": "is", "!=": "is not", "<": "is under", "<=": "is at most", ">": "is over", ">=": "is at least"}


@dataclass(frozen=True)
class Exclusion:
    """One step by which lesions were left out. It holds nothing that may identify a patient."""

    title: str
    reason: str
    """What they had to meet."""
    lesions: int
    missing: int = 0
    """How many of them only lack the value."""
    unreadable: int = 0
    """How many of those have a cell that could not be read."""
    condition: str = ""
    """The condition, to be given again; or nothing, if its value may not be passed on."""
    wording: str = ""
    """The reason with no codes in it, if it has any."""

    def __str__(self) -> str:
        return self.wording or self.reason


def parsed(condition: str) -> tuple[str, str, str]:
    """Its column, sign and value."""
    if not (found := _CONDITION.fullmatch(condition)):
        raise MelanalysisError(f"“{condition}” is no condition. Write one such as age>=60 or site=back,chest.")
    return (found[1] or "").replace('""', '"') or found[2], _SIGNS.get(found[3], found[3]), found[4]


def written(title: str, sign: str, values: Sequence[str]) -> str:
    """The condition that ``parsed`` reads back, whatever signs or commas its parts hold."""
    csv.writer(listed := io.StringIO(), lineterminator="").writerow(values)
    quoted = '"' + title.replace('"', '""') + '"' if re.search('[=<>!"≠≤≥]', title) else title
    return f"{quoted}{sign}{listed.getvalue()}"


def applied(conditions: Sequence[str], variables: Variables) -> tuple[np.ndarray, list[Exclusion]]:
    """Which lesions meet them all, and what each leaves out of those that the earlier ones kept.

    A missing value meets no condition but ``=not recorded``. Only melanomas have a stage, so others all pass that.
    A level that has been merged stands for the level that it became.
    """
    kept, exclusions = np.ones(len(variables.lesions), bool), []
    for condition in conditions:
        name, sign, value = parsed(condition)
        variable = variables.for_filter(name)
        for question in variable.questions:
            if not question.only_as_covariate and variable.kind not in ("identifier", "text"):
                raise MelanalysisError(str(question))
        meets, values = (_compared if sign in _ORDER else _listed)(variable, sign, value)
        title, private = variable.title, variable.kind in PRIVATE or POOLED in values
        if title == "stage":
            meets = meets | ~np.array([lesion.melanoma for lesion in variables.lesions], bool)
        named = [] if private else values
        reason = _reason(title, sign, named, variable.scale)
        levels = [readable(level, variable.order, capital=False) for level in named]
        wording = _reason(readable(title, variables.titles, capital=False), sign, levels, variable.scale)
        gone, again = variable.values[kept & ~meets], "" if private else written(title, sign, values)
        missing, unreadable = int((gone["level"] == NOT_RECORDED).sum()), int(gone["unreadable"].sum())
        exclusions.append(Exclusion(title, reason, len(gone), missing, unreadable, again, wording))
        kept &= meets
    return kept, exclusions


def _reason(title: str, sign: str, values: Sequence[str], scale: str) -> str:
    """``values`` is empty if they may not be passed on."""
    if not values:
        return f"{title} is in a chosen range" if sign in _ORDER else f"{title} {_WORDS[sign]} as chosen"
    return f"{title} {_WORDS[sign]} {' or '.join(values)}" + (f", where {scale}" if scale else "")


def _compared(variable: Variable, sign: str, value: str) -> tuple[np.ndarray, list[str]]:
    numbers = variable.numbers.to_numpy()
    if np.isnan(numbers).all() and not variable.missing.all():
        raise MelanalysisError(f"“{variable.title}” does not hold numbers, so choose its levels with = or !=.")
    limit = _number(variable, value)
    if variable.kind == "date" and limit % 10_000 == 0:  # a year alone is compared with years
        numbers = numbers // 10_000 * 10_000
    return _ORDER[sign](numbers, limit), [f"{limit:.15g}"]


def _number(variable: Variable, typed: str) -> float:
    if variable.kind == "date":
        if is_day_first([typed]) is None or (day := read_date(typed, bool(is_day_first([typed])))) is None:
            raise MelanalysisError(
                f"“{typed}” is not plainly a date to compare “{variable.title}” with. Write it as 2024-12-31."
            )
        return day
    if found := read_numbers([typed], variable.unit or "%"):
        return found[typed].value
    if len(named := variable.numbers[variable.values["key"] == _key(variable, typed)].dropna()):
        return named.iloc[0]
    raise MelanalysisError(f"“{typed}” is not a number to compare “{variable.title}” with.")


def _listed(variable: Variable, sign: str, value: str) -> tuple[np.ndarray, list[str]]:
    """Also the levels that are meant. One that may not be named is ``POOLED``."""
    keys, missing = variable.values["key"].to_numpy(), variable.missing.to_numpy()
    typed = [value] if _key(variable, value) in keys else next(csv.reader([value], skipinitialspace=True))
    among, meant = np.zeros(len(keys), bool), []
    if variable.title == "diagnosis":
        typed = [x for one in typed for x in ([one] if one == NOT_RECORDED else covered_by(one.strip()))]
    for one in typed:
        if variable.kind in ("number", "date") and level_key(one) != NOT_RECORDED:
            one = f"{_number(variable, one):.15g}"
        own = keys == _key(variable, one)
        level = next((x for x in (*variable.order, NOT_RECORDED) if _key(variable, x) == _key(variable, one)), None)
        if not (own.any() or level or variable.title == "diagnosis"):
            known = f" There are: {', '.join(variable.order[:20])}." if variable.order else ""
            raise MelanalysisError(f"No lesion has “{one}” under “{variable.title}”.{known}")
        among |= own
        meant.append(level or (one if variable.kind == "number" or variable.title == "diagnosis" else POOLED))
    return among if sign == "=" else ~among & ~missing, list(dict.fromkeys(meant))


def _key(variable: Variable, typed: str) -> np.uint64:
    key = int(hashed([level_key(typed)])[0])
    return np.uint64(variable.aliases.get(key, key))
