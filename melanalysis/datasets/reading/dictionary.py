"""REDCap's data dictionary: what each field of an export is, and what its codes stand for."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from melanalysis.datasets.columns.numbers import unit_named
from melanalysis.datasets.columns.types import FITZPATRICK, ColumnType, code_in, level_key
from melanalysis.datasets.reading.sheets import Grid, as_text
from melanalysis.datasets.vocabulary import words

_TITLES = {
    "name": ("variable field name", "field name"),
    "type": ("field type",),
    "label": ("field label",),
    "choices": ("choices calculations or slider labels", "select choices or calculations"),
    "note": ("field note",),
    "validation": ("text validation type or show slider number",),
    "identifier": ("identifier ?", "identifier"),
}
"""As the web page gives them, and as the API does."""


@dataclass(frozen=True)
class Dictionary:
    """By a column's title, in an export of raw data or of labels."""

    types: Mapping[str, ColumnType]
    choices: Mapping[str, Mapping[str, str]]
    """What each code stands for."""

    def decoded(self, title: str, cell: str) -> str:
        return self.choices[title].get(level_key(cell), cell) if title in self.choices else cell

    def title_of(self, title: str) -> str:
        """A checkbox's column, such as ``signs___2``, is named for its choice, as in an export of labels."""
        name, _, code = title.partition("___")
        choice = self.choices.get(name, {}).get(level_key(code.replace("_", "-")))
        return f"{name} (choice={choice})" if choice else title


NO_DICTIONARY = Dictionary({}, {})


def is_dictionary(grid: Grid) -> bool:
    header = set(map(words, grid[0])) if grid else set()
    return all(not header.isdisjoint(_TITLES[part]) for part in ("name", "type", "choices"))


def read_dictionary(grids: Iterable[Grid]) -> Dictionary:
    """Of the sheets that are one. Without any, it is empty."""
    types: dict[str, ColumnType] = {}
    choices = {}
    for grid in filter(is_dictionary, grids):
        for cells in grid[1:]:
            row = dict(zip(map(words, grid[0]), cells, strict=True))
            field = {part: next((row[title] for title in own if title in row), "") for part, own in _TITLES.items()}
            pairs = (choice.partition(",") for choice in field["choices"].split("|"))
            codes = {level_key(code): label.strip() for code, _, label in pairs if label.strip()}
            if field["type"] in ("radio", "dropdown", "checkbox"):
                choices[field["name"]] = codes
            if found := _type(field, codes):
                types |= {field["label"]: found, field["name"]: found}
    return Dictionary(types, choices)


def dictionaries_beside(table: Path) -> list[Path]:
    """The CSV files in its folder that begin as a dictionary does. No more than that is read of any."""

    def begins_as_one(path: Path) -> bool:
        with suppress(OSError), path.open("rb") as file:
            return words(as_text(file.read(64))).startswith(("variable field name", "field name form name"))
        return False

    return [
        path
        for path in sorted(table.parent.glob("*.[cC][sS][vV]"))
        if path != table and path.is_file() and begins_as_one(path)
    ]


def _type(field: Mapping[str, str], codes: Mapping[str, str]) -> ColumnType | None:
    """None where the dictionary does not settle it, as for text that is not validated."""
    kind, validation = field["type"], field["validation"]
    if validation.startswith("date"):
        return ColumnType("date")
    if (
        field["identifier"].casefold() == "y"
        or kind == "file"
        or re.match("email|phone|zip|postal|mrn|ssn", validation)
    ):
        return ColumnType("identifier")
    if kind in ("radio", "dropdown"):
        types = {code_in(label, FITZPATRICK.codes) for label in codes.values()} - {None}
        is_skin_type = len(types) == 6 and re.search(FITZPATRICK.title, words(f"{field['name']} {field['label']}"))
        return None if is_skin_type else ColumnType("category", codes=codes)
    if kind in ("yesno", "truefalse"):
        return ColumnType("category")
    if kind in ("calc", "slider") or validation.startswith(("integer", "number")):
        return ColumnType("number", unit_named(words(f"{field['note']} {field['label']}").split()))
    return ColumnType("text") if kind == "notes" else None
