"""What is uncertain about a column, and the answers that would settle it."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from melanalysis.datasets.columns.types import KINDS, ColumnType

OUTLIERS = "outliers"
"""In place of a code, it stands for every value that is in question."""


class Answer(NamedTuple):
    label: str
    option: str
    """How the command line gives it."""
    change: Mapping[str, Any]
    """Fields of the column's type."""


@dataclass(frozen=True)
class Question:
    title: str
    text: str
    """It quotes no cell but those in question, such as 999, and goes into no report."""
    answers: tuple[Answer, ...]
    only_as_covariate: bool = False
    """Whether a score, a subgroup and a filter come out the same with either answer."""

    def __str__(self) -> str:
        options = "; ".join(f"{answer.label.lower()}: {answer.option}" for answer in self.answers)
        return f"{self.text} Answer in the dashboard, or with an option ({options})."


def questions_on_type(title: str, found: ColumnType) -> Iterator[Question]:
    """The codes come before the kind, as they block more."""
    codes = [code for code, is_missing in found.missing.items() if is_missing is None]
    if found.kind in ("number", "category") and len(codes) > 2:
        text = f"Do {', '.join(codes[:3])} and the like under “{title}” count as not recorded? "
        text += f"These {len(codes):,} lie far from the other values."
        missing = Answer("Not recorded", _option("missing", title, OUTLIERS), {"missing": dict.fromkeys(codes, True)})
        real = Answer("Real values", _option("missing", title, ""), {"missing": dict.fromkeys(codes, False)})
        yield Question(title, text, (missing, real))
    elif found.kind in ("number", "category"):
        for code in codes:
            text = f"Does {code} under “{title}” mean “not recorded”? It is far from the other values."
            yield question_on_code(title, code, text, "A real value")
    if found.or_kind:
        holds = {"number": "a few whole numbers", "text": "whole phrases"}
        holds["identifier"] = "long whole numbers" if found.or_kind == "number" else "words that may be names"
        kinds = sorted((found.kind, found.or_kind))
        text = f"Is “{title}” {KINDS[kinds[0]]} or {KINDS[kinds[1]]}? It holds {holds[found.kind]}."
        answers = (Answer(KINDS[x].capitalize(), _option("type", title, x), {"kind": x}) for x in kinds)
        yield Question(title, text, tuple(answers), only_as_covariate=found.kind == "number")
    if found.kind == "date" and found.day_first is None:
        answers = (
            Answer(label, _option("type", title, kind), {"day_first": first})
            for label, kind, first in (("1 February", "date-dmy", True), ("January 2", "date-mdy", False))
        )
        yield Question(
            title,
            f"Is 01/02 under “{title}” the first of February, or January the second? No date here shows it.",
            tuple(answers),
        )


def question_on_code(title: str, code: str, text: str, otherwise: str) -> Question:
    missing = Answer("Not recorded", _option("missing", title, code), {"missing": {code: True}})
    return Question(
        title, text, (missing, Answer(otherwise, _option("missing", title, ""), {"missing": {code: False}}))
    )


def question_on_gaps(title: str) -> Question:
    answers = (
        Answer("The patient above", f"--fill-down {shlex.quote(title)}", {"fill_down": True}),
        Answer("Not recorded", _option("missing", title, ""), {"fill_down": False}),
    )
    text = f"Does an empty cell under “{title}” mean the patient above it? Each id is written only on its first row."
    return Question(title, text, answers)


def question_on_rows(title: str, photographs: int, kind: str, apart: Sequence[str]) -> Question:
    """``apart`` are the titles under which each of the rows, such as each reader's, has a column of its own."""
    ways = {"mean": "Their mean"} if kind == "number" else {}
    ways |= {"first": "The first", "last": "The last"}
    text = f"Which row counts under “{title}”? It differs between the rows of {photographs:,} of the photographs."
    text += f" Each has a column of its own too, such as “{apart[0]}”." if apart else ""
    return Question(title, text, tuple(Answer(ways[x], _option("rows", title, x), {"rows": x}) for x in ways))


def _option(name: str, title: str, value: str) -> str:
    return f"--{name} {shlex.quote(f'{title}={value}')}"
