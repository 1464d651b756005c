"""Columns of ids that would group the wrong lesions: a code such as -1, or an id that is written only once."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from melanalysis.datasets.columns.numbers import number_in
from melanalysis.datasets.columns.questions import Question, question_on_code, question_on_gaps
from melanalysis.datasets.columns.suspects import MISSING_CODE
from melanalysis.datasets.columns.types import ColumnType, level_key
from melanalysis.datasets.diagnoses import is_unknown
from melanalysis.datasets.table import Columns, Table

_UNANSWERED = ColumnType("identifier")


def as_answered(table: Table, columns: Columns, answers: Mapping[str, ColumnType]) -> Table:
    """With its ids filled down, and those that mean "not recorded" emptied, where the user has said so."""
    filled = [title for title, said in answers.items() if said.fill_down and title in table.rows[0]]
    ids = (columns.patient or "", columns.lesion or "", *columns.further_ids)
    codes = {title: answers[title].missing_keys for title in ids if title in answers and answers[title].missing_keys}
    if not (filled or codes):
        return table
    rows: list[dict[str, str]] = []
    beside = {title: _merged_with(table, title, columns) for title in filled}
    for row in map(dict, table.rows):
        for title in filled:
            if rows and _is_gap(row[title]):
                row |= {other: rows[-1][other] for other in beside[title]}
        rows.append(row)
    emptied = (row | {title: "" for title in codes if level_key(row[title]) in codes[title]} for row in rows)
    return replace(table, rows=tuple(emptied))


def questions_on_ids(table: Table, columns: Columns, answers: Mapping[str, ColumnType]) -> Iterator[Question]:
    """About a table that ``as_answered`` has been through."""
    linked = [table.rows[number] for number in sorted(set().union(*table.links.values()))]
    for role, title in (("patient", columns.patient), ("lesion", columns.lesion)):
        if not title or title in columns.images:
            continue
        said = answers.get(title, _UNANSWERED)
        counts = Counter(row[title] for row in linked if not is_unknown(row[title]))
        for code, count in _codes(counts).items():
            if said.missing.get(code) is None and (role == "patient" or code.startswith("-")):
                text = f"Is {code} under “{title}” one {role}, or does it mean “not recorded”? {count:,} rows have it."
                yield question_on_code(title, code, text, f"One {role}")
        if role == "patient" and said.fill_down is None and not said.missing and _is_written_once(table, title):
            yield question_on_gaps(title)


def _codes(counts: Counter[str]) -> dict[str, int]:
    """Ids such as 0, -1 and "TBC" that several rows share, and that are out of keeping with the others."""
    codes, others = Counter[str](), Counter[str]()
    for cell, count in counts.items():
        key = level_key(cell)
        (codes if key == "0" or MISSING_CODE.fullmatch(key) else others)[key] += count
    numbers = {number for key in (*others, *codes) if not math.isnan(number := number_in(key))}
    largest = max(others.values(), default=math.inf)

    def is_odd(code: float, count: int) -> bool:
        is_near = any(0 < abs(code - other) <= max(3, code / 10) for other in numbers if other >= 0)
        return code < 0 or count > 2 * largest or (bool(others) and not is_near)

    worded = {key: count for key, count in others.items() if not any(map(str.isdigit, key)) and not _is_gap(key)}
    odd = worded if 4 * len(worded) <= len(others) else {}
    odd |= {code: count for code, count in codes.items() if is_odd(float(code), count)}
    return {code: count for code, count in odd.items() if count > 1}


def _is_written_once(table: Table, title: str) -> bool:
    """As a column of merged cells is, once it has been saved as text."""
    ids = {number: row[title] for number, row in enumerate(table.rows) if not _is_gap(row[title])}
    gaps = set().union(*table.links.values()) - ids.keys()
    written_again = any(ids.get(number + 1) == cell for number, cell in ids.items())
    mostly_once = len(set(ids.values())) > max(1, 0.7 * len(ids))
    return bool(gaps) and mostly_once and not written_again and min(ids) < min(gaps)


def _is_gap(cell: str) -> bool:
    """Empty, or a ditto mark."""
    return cell.casefold().strip("\"'”“〃.") in ("", "ditto", "dito", "idem", "same", "as above")


def _merged_with(table: Table, title: str, columns: Columns) -> list[str]:
    """It, and the columns that are empty wherever it is, such as the patient's age. A diagnosis is never repeated."""
    continued = [row for row in table.rows if _is_gap(row[title])]
    own = (*columns.images, *columns.diagnosis, *columns.remarks, columns.lesion)
    always = [
        other
        for other in table.titles
        if 2 * sum(bool(row[other]) for row in table.rows) > len(table.rows) - len(continued)
    ]
    return [title, *(other for other in always if other not in own and all(_is_gap(row[other]) for row in continued))]
