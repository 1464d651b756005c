"""What a user has changed. Edits are kept apart from what was imported, in order, so each can be undone."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from melanalysis.datasets import diagnoses
from melanalysis.datasets.groups import PATIENT_RULES
from melanalysis.datasets.patches import TablePatch
from melanalysis.datasets.photograph import Photograph, Skipped
from melanalysis.datasets.readable import readable
from melanalysis.datasets.table import Columns
from melanalysis.errors import MelanalysisError
from melanalysis.imaging import segmentation
from melanalysis.imaging.borders import Border
from melanalysis.imaging.lesion import Lesion
from melanalysis.storage.files import digest

Subject = Literal[
    "diagnosis",
    "excluded",
    "word",
    "columns",
    "patients",
    "trust",
    "border",
    "border method",
    "pair",
    "files",
    "noted",
    "tags",
    "levels",
    "type",
    "credit",
]


@dataclass(frozen=True)
class Contents:
    """Photographs and tables to put into a data set, by id and by name. None takes one out."""

    photographs: Mapping[str, Photograph | None]
    tables: Mapping[str, TablePatch | None]
    skipped: tuple[Skipped, ...] | None
    credit: str
    kind: str | None
    """None leaves it, or the skipped files, as they are."""


@dataclass(frozen=True)
class Edit:
    """New values, by lesion id, word or table. They hold nothing that JSON cannot."""

    subject: Subject
    values: Mapping[str, Any]
    description: str
    origins: tuple[str, ...] = ()
    """In a combined data set, the parts that it applies to. Empty means all."""
    step: str = ""
    """Edits that share one are undone together."""
    replaced: Contents | None = field(default=None, compare=False, repr=False)
    """For an addition of files: what brings the data set back to how it was."""


def set_diagnosis(lesion_id: str, diagnosis: str | None) -> Edit:
    diagnosis = diagnoses.checked(diagnosis) if diagnosis else None
    return Edit("diagnosis", {lesion_id: diagnosis}, f"Diagnosis set to {readable(diagnosis or 'none', capital=False)}")


def exclude(*lesion_ids: str, excluded: bool = True) -> Edit:
    count = "Lesion" if len(lesion_ids) == 1 else f"{len(lesion_ids)} lesions"
    return Edit(
        "excluded", dict.fromkeys(lesion_ids, excluded), f"{count} {'excluded' if excluded else 'brought back'}"
    )


def set_meaning(label: str | Sequence[str], diagnosis: str | None) -> Edit:
    """Say which diagnosis a word in the files stands for, or several."""
    labels = [label] if isinstance(label, str) else label
    if diagnosis:
        diagnosis = "unstated-cancer" if diagnoses.says_only_malignant(diagnosis) else diagnoses.checked(diagnosis)
    what = f"“{labels[0]}”" if len(labels) == 1 else f"{len(labels)} words"
    name = readable(diagnosis or "no diagnosis", capital=False)
    return Edit("word", dict.fromkeys(map(word_key, labels), diagnosis or None), f"{what} read as {name}")


def believe_source(source: str) -> Edit:
    """Where columns, or a column and the folder, contradict each other, believe this one."""
    return Edit("trust", {source: True}, f"“{source}” believed where the files disagree")


def set_same_lesion(first: str, second: str, same: bool) -> Edit:
    """Say whether the lesions with these ids are one."""
    return Edit("pair", {pair_key(first, second): same}, f"Photographs of {'one lesion' if same else 'two lesions'}")


def pair_key(first: str, second: str) -> str:
    return " ".join(sorted((first, second)))


def set_tags(lesion_id: str, tags: Sequence[str]) -> Edit:
    """Each tag becomes a column, "tag: NAME", of yes and no."""
    tidy = sorted({word_key(tag) for tag in tags} - {""})
    return Edit("tags", {lesion_id: tidy}, "Tags changed")


def merge_levels(title: str, levels: Sequence[str], name: str) -> Edit:
    """Call several levels of a column by one name. What was recorded stays, as a column of its own."""
    if not levels or not name.strip():
        raise MelanalysisError("Choose the levels to merge, and give them a name.")
    return Edit("levels", {title: {"levels": list(levels), "name": name.strip()}}, f"Levels of {title} merged")


def set_type(title: str, change: Mapping[str, Any]) -> Edit:
    """Set some fields of a column's type. Its codes for "not recorded" join those that were given before."""
    return Edit("type", {title: dict(change)}, f"Reading of {title} changed")


def set_credit(credit: str) -> Edit:
    """Whose the photographs are, in place of what came with them."""
    return Edit("credit", {"text": credit.strip()}, "Credit changed")


def accept_rereading() -> Edit:
    return Edit("noted", {"rereading": True}, "New readings accepted")


def set_columns(table: str, columns: Columns) -> Edit:
    return Edit("columns", {table: asdict(columns)}, f"Columns of {table} changed")


def set_patients(rule: str) -> Edit:
    """Take patients from file names: by one of ``PATIENT_RULES``, or by a regular expression."""
    try:
        re.compile(PATIENT_RULES.get(rule) or rule)
    except re.error as error:
        named = ", ".join(PATIENT_RULES)
        raise MelanalysisError(f"“{rule}” is neither one of {named} nor a regular expression: {error}.") from error
    return Edit("patients", {"rule": rule}, f"Patients from file names: {rule}")


def set_border(lesion: Lesion, border: Border) -> Edit:
    what = "drawn" if border.points != lesion.border.points else "accepted" if lesion.unreviewed else "changed"
    return Edit("border", {lesion.id: _saved(border)}, f"Border {what}")


def add_lesion(beside: Lesion, border: Border) -> Edit:
    """A further lesion in the same photograph. It has no diagnosis until the user gives it one."""
    mark = digest(repr(_saved(border)).encode())[:6]  # the same drawing again is the same lesion
    return Edit("border", {f"{photograph_id(beside.id)}+{mark}": _saved(border)}, "Lesion added")


def reset_border(lesion: Lesion) -> Edit:
    return Edit("border", {lesion.id: None}, "Lesion removed" if lesion.added else "Border reset")


def outline_again() -> Edit:
    """Find the unreviewed automatic borders with today's method."""
    return Edit("border method", {"version": segmentation.VERSION}, "Automatic borders found again")


def photograph_id(lesion_id: str) -> str:
    return lesion_id.partition("+")[0]


def border_from(saved: Mapping[str, Any] | None) -> Border:
    if not saved:
        return Border()
    return Border(saved["outline"], tuple(map(tuple, saved["points"])), saved["skin"] and tuple(saved["skin"]))


def _saved(border: Border) -> dict[str, Any]:
    return {
        "outline": border.outline,
        "points": list(map(list, border.points)),
        "skin": border.skin and list(border.skin),
    }


def word_key(label: str) -> str:
    """Signs count, since "mel +" and "mel -" may be two labels."""
    return " ".join(label.casefold().split())
