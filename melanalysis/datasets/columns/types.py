"""What a column holds, and the published scales that are known by their titles."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from melanalysis.datasets.columns.numbers import number_in
from melanalysis.datasets.vocabulary import words

KINDS = {
    "number": "a number",
    "category": "a category",
    "date": "a date",
    "identifier": "an identifier",
    "text": "free text",
}
PRIVATE = ("date", "identifier", "text")
"""The kinds of which no value reaches an analysis."""

NOT_RECORDED = "not recorded"
POOLED = "all others"
FEWEST_PATIENTS = 5
"""A level that fewer share is pooled with the other rare ones."""
MOST_LEVELS = 12


@dataclass(frozen=True)
class ColumnType:
    kind: str
    """One of ``KINDS``."""
    unit: str = ""
    codes: Mapping[str, str] = field(default_factory=dict)
    """Of a coded category: the level that each number stands for. No other cell is then a level."""
    order: tuple[str, ...] = ()
    """Levels that come first, in this order. The rest follow by their codes, or by the alphabet."""
    reference: str = ""
    """The level that the others are compared with. By default, the commonest."""
    ends: tuple[str, ...] = ()
    """Of a scale: what its lowest and its highest level mean."""
    missing: Mapping[str, bool | None] = field(default_factory=dict)
    """Whether each of these cells means "not recorded"; or None, while that is a question."""
    day_first: bool | None = True
    """Of dates such as 01/02/2024; or None, while that is a question."""
    rows: str = ""
    """What counts where a photograph has several rows: the ``first``, the ``last`` or their ``mean``."""
    fill_down: bool | None = None
    """Whether an empty cell repeats the one above it."""
    or_kind: str = ""
    """The other kind that it may be, while that is a question."""

    @classmethod
    def from_saved(cls, saved: Mapping[str, Any]) -> "ColumnType":
        return replace(cls(saved["kind"]).changed(saved), or_kind=saved["or_kind"])

    def changed(self, answer: Mapping[str, Any]) -> "ColumnType":
        """With what the user has said of some of its fields."""
        fields: dict[str, Any] = {name: tuple(x) if isinstance(x, list) else x for name, x in answer.items()}
        fields["missing"] = {**self.missing, **answer.get("missing", {})}
        fields["or_kind"] = "" if "kind" in answer else self.or_kind
        return replace(self, **fields)

    @property
    def missing_keys(self) -> set[str]:
        return {level_key(code) for code, is_missing in self.missing.items() if is_missing}


class Scale(NamedTuple):
    title: str
    """A regular expression for the words of a column's title."""
    codes: Mapping[str, str]
    ends: tuple[str, str]


FITZPATRICK = Scale(
    r"fit[zs]patrick|skin ?typ|photo ?typ|fototip|hauttyp|\bfst\b",
    {"1": "I", "2": "II", "3": "III", "4": "IV", "5": "V", "6": "VI"},
    ("lightest", "darkest"),
)
SCALES = (
    Scale(r"\bmonk\b", {str(tone): str(tone) for tone in range(1, 11)}, ("lightest", "darkest")),
    FITZPATRICK,
    # The six tones of the MILK study, under the title that the ISIC Archive gives them.
    Scale(r"^skin tone class$", {str(tone): str(tone) for tone in range(6)}, ("darkest", "lightest")),
)


def level_key(cell: str) -> str:
    """The same for two spellings of one level, such as "Male" and "male", or "3" and "3.0"."""
    number = number_in(cell)
    return " ".join(cell.casefold().replace("_", " ").split()) if math.isnan(number) else f"{number + 0.0:.15g}"


def code_in(cell: str, codes: Mapping[str, str]) -> str | None:
    """The one code that a cell gives, by its number or its level: "2.0", "II", "type 2" and "II, fair" all give 2."""
    known = {level_key(spelling): code for code, level in codes.items() for spelling in (level, code)}
    if (key := level_key(cell)) in known or codes != FITZPATRICK.codes or not math.isnan(number_in(cell)):
        return known.get(key)
    parts = re.findall(r"\d+|[^\W\d]+", words(cell))
    named = {known[part] for part in parts if part in known}
    return named.pop() if len(named) == 1 and not known.keys().isdisjoint(parts[:4]) else None


def in_order(levels: Iterable[str], first: Iterable[str] = ()) -> list[str]:
    """Those of ``first``; then numbers and ranges rising; then words; then the pooled and the missing."""
    places = {level_key(level): place for place, level in enumerate(dict.fromkeys(first))}

    def place(level: str) -> tuple[int, int, float, bool, str]:
        start = re.match(r"[<>≤≥=\s]*(-?\d+(?:[.,]\d+)?)", level)
        last = {POOLED: 1, NOT_RECORDED: 2}.get(level, 0)
        number = number_in(start[1]) if start else math.inf
        return last, places.get(level_key(level), len(places)), number, level[:1] not in "<≤", level.casefold()

    return sorted(set(levels), key=place)
