"""The user's word on columns, as the command line and ``load`` take it, turned into edits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from melanalysis.datasets.columns.questions import OUTLIERS
from melanalysis.datasets.columns.types import KINDS, level_key
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.edits import Edit, set_type
from melanalysis.errors import MelanalysisError

_TYPES: dict[str, dict[str, Any]] = {
    **{kind: {"kind": kind} for kind in KINDS},
    "date-dmy": {"kind": "date", "day_first": True},
    "date-mdy": {"kind": "date", "day_first": False},
}
_ROWS = ("first", "last", "mean")


def answers_on_columns(
    dataset: Dataset,
    types: Mapping[str, str],
    missing: Mapping[str, object],
    rows: Mapping[str, str],
    fill_down: Sequence[str],
) -> Iterator[Edit]:
    """The parameters are those of ``load``."""
    for name, kind in types.items():
        title, change = dataset.cells.title_for(name), _TYPES[_one_of(kind, _TYPES, "type")]
        if title in dataset.cells.identifiers and change["kind"] != "identifier":
            raise MelanalysisError(f"“{title}” names photographs, patients or lesions, so it stays an identifier.")
        yield set_type(title, change)
    for name, given in missing.items():
        title = dataset.cells.title_for(name)
        listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        asked = [question.answers[0].change for question in dataset.questions if question.title == title]
        in_question = [code for one in asked for code in one.get("missing", ())]
        listed = [one for code in listed for one in (in_question if code == OUTLIERS else [code])] if listed else [""]
        codes = {level_key(str(code)): True for code in listed if code not in ("", None)}
        change = {"missing": codes}
        if "" in listed or None in listed:  # there are no others
            change = {"missing": dict.fromkeys(in_question, False) | codes}
            change |= {"fill_down": False} if any("fill_down" in one for one in asked) else {}
        yield set_type(title, change)
    for name, way in rows.items():
        yield set_type(dataset.cells.title_for(name), {"rows": _one_of(way, _ROWS, "way to take several rows")})
    for name in fill_down:
        yield set_type(dataset.cells.title_for(name), {"fill_down": True})


def _one_of(typed: str, known: Iterable[str], what: str) -> str:
    if (word := str(typed).strip().casefold()) not in known:
        raise MelanalysisError(f"“{typed}” is no {what}. Choose from: {', '.join(known)}.")
    return word
