"""What is uncertain about a column, and the answers that would settle it."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from melanalysis.datasets.columns.types import KINDS, ColumnType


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
    """It quotes no cell but a code such as 999."""
    answers: tuple[Answer, ...]
    only_as_covariate: bool = False
    """Whether a score, a subgroup and a filter come out the same with either answer."""

    def __str__(self) -> str:
        options = "; ".join(f"{answer.label.lower()}: {answer.option}" for answer in self.answers)
        return f"{self.text} Answer in the dashboard, or with an option ({options})."


def questions_on_type(title: str, found: ColumnType) -> Iterator[Question]:
    """The codes come before the kind, as they block more."""
    if found.kind in ("number", "category"):
        for code in (code for code, is_missing in found.missing.items() if is_missing is None):
            text = f"Does {code} under “{title}” mean “not recorded”? It is far from the other values."
            yield question_on_code(title, code, text, "A real value")
    if found.or_kind:
        holds = {"number": "a few small whole numbers", "identifier": "long whole numbers", "text": "whole phrases"}
        kinds = sorted((found.kind, found.or_kind))
        text = f"Is “{title}” {KINDS[kinds[0]]} or {KINDS[kinds[1]]}? It holds {holds[found.kind]}."
        answers = (Answer(KINDS[x].capitalize(), _option("type", title, x), {"kind": x}) for x in kinds)
        yield Question(title, text, tuple(answers), only_as_covariate=found.kind == "number")
    if found.kind == "date" and found.day_first is None:
        answers = (
            Answer(label, _option("type", title, kind), {"day_first": first})
            for label, kind, first in (("Day first", "date-dmy", True), ("Month first", "date-mdy", False))
        )
        yield Question(title, f"Do the dates under “{title}” give the day or the month first?", tuple(answers))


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
    text = f"Does an empty cell under “{title}” mean the patient above it? Each id is written only once."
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
