"""Conditions that choose lesions, such as ``age>=60`` or ``site=back,chest``."""

import csv
import io
import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from melanalysis.datasets.diagnoses import checked
from melanalysis.datasets.variables import NOT_RECORDED, Variables, level_key, number_in
from melanalysis.errors import MelanalysisError

_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SIGNS = {"==": "=", "≠": "!=", "<>": "!=", "≤": "<=", "≥": ">=", "=>": ">=", "=<": "<="}
_CONDITION = re.compile(r'\s*(?:"((?:[^"]|"")+)"|([^"].*?))\s*(<=|>=|!=|==|<>|=>|=<|[=<>≠≤≥])\s*(\S.*?)\s*')
_WORDS = {"=": "is", "!=": "is not", "<": "is under", "<=": "is at most", ">": "is over", ">=": "is at least"}


@dataclass(frozen=True)
class Exclusion:
    """One step by which lesions were left out."""

    reason: str
    """What they had to meet. It holds nothing that may identify a patient."""
    lesions: int
    missing: int = 0
    """How many of them only lack the value."""
    may_identify: bool = False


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
    """
    kept, exclusions = np.ones(len(variables.lesions), bool), []
    for condition in conditions:
        name, sign, value = parsed(condition)
        title = variables.title_for(name)
        if sign in _ORDER:
            meets, missing, values = _compared(variables, title, sign, value)
        else:
            meets, missing, values = _listed(variables, title, sign, value)
        if title == "stage":
            meets = meets | ~np.array([lesion.melanoma for lesion in variables.lesions], bool)
        private = variables.may_identify(title) or None in values
        reason = f"{title} {_WORDS[sign]} {'as chosen' if private else ' or '.join(filter(None, values))}"
        exclusions.append(Exclusion(reason, int((kept & ~meets).sum()), int((kept & ~meets & missing).sum()), private))
        kept &= meets
    return kept, exclusions


def _compared(
    variables: Variables, title: str, sign: str, value: str
) -> tuple[np.ndarray, np.ndarray, list[str | None]]:
    if variables.kind(title) != "number":
        raise MelanalysisError(f"“{title}” does not hold numbers, so choose its levels with = or !=.")
    if np.isnan(limit := number_in(value)):
        raise MelanalysisError(f"“{value}” is not a number to compare “{title}” with.")
    numbers = variables.numbers(title).to_numpy()
    return _ORDER[sign](numbers, limit), np.isnan(numbers), [f"{limit:.15g}"]


def _listed(variables: Variables, title: str, sign: str, value: str) -> tuple[np.ndarray, np.ndarray, list[str | None]]:
    """Also the levels that are meant, with None for one that may not be printed."""
    cells = variables.categories(title).replace("", NOT_RECORDED)
    levels = {level_key(level): level for level in (*cells.unique(), NOT_RECORDED)}
    typed = [value] if level_key(value) in levels else next(csv.reader([value], skipinitialspace=True))
    if title == "diagnosis":
        typed = [one if one == NOT_RECORDED else checked(one.strip()) for one in typed]
    elif unknown := [one for one in typed if level_key(one) not in levels]:
        known = ", ".join(cells.value_counts().index[:20])
        raise MelanalysisError(f"No lesion has “{unknown[0]}” under “{title}”. There are: {known}.")
    meant = [levels.get(level_key(one), one) for one in typed]
    missing, among = (cells == NOT_RECORDED).to_numpy(), cells.isin(meant).to_numpy()
    public = variables.public_names(title, cells)
    return among if sign == "=" else ~among & ~missing, missing, [x if public.get(x, x) == x else None for x in meant]
