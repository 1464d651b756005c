"""Taking photographs, patients or tables out of a data set, with all that was said about them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from melanalysis.datasets import groups, names
from melanalysis.datasets.columns.suspects import MISSING_CODE
from melanalysis.datasets.columns.types import level_key
from melanalysis.datasets.combining import with_table_keys
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.diagnoses import meaning_of
from melanalysis.datasets.edits import Edit, photograph_id, word_key
from melanalysis.datasets.history import replaced_by, without_history
from melanalysis.datasets.patches import Line
from melanalysis.datasets.photograph import Photograph, Skipped
from melanalysis.datasets.preview import differences_of
from melanalysis.datasets.reading.linking import linked
from melanalysis.datasets.reading.name_index import NameIndex
from melanalysis.datasets.table import Columns, Row, Table
from melanalysis.errors import MelanalysisError

BY_LESION = ("diagnosis", "excluded", "border", "pair", "tags")
"""The subjects of edits whose keys are lesion ids."""
_MOST_LISTED = 8


@dataclass(frozen=True, eq=False)
class Removal:
    """What a removal would do. Nothing is stored."""

    before: Dataset
    after: Dataset
    tables: Sequence[str]
    restored: Sequence[str]
    """Earlier sheets that one of ``tables`` had taken the place of."""
    rows: int
    """How many go from the tables that stay."""

    @property
    def photographs(self) -> list[Photograph]:
        kept = {photograph.id for photograph in self.after.photographs}
        return [photograph for photograph in self.before.photographs if photograph.id not in kept]

    @property
    def copies(self) -> list[str]:
        """The names of photographs that stay, and are or look like one that goes."""
        gone = self.photographs
        return [photograph.image for photograph in _copies(self.before, gone, near=True) if photograph not in gone]

    @property
    def changes(self) -> list[str]:
        """What it changes in the lesions that stay. Melanomas lead, and then other diagnoses."""
        old = self.before.of_either_kind
        lesions = sorted(
            self.after.of_either_kind.values(),
            key=lambda x: (x.melanoma == old[x.id].melanoma, x.diagnosis == old[x.id].diagnosis),
        )
        found = ((lesion, differences_of(old[lesion.id], lesion)) for lesion in lesions)
        return [f"{lesion.name}: {'; '.join(differences)}" for lesion, differences in found if differences]

    def __str__(self) -> str:
        lesions = [self.before.of_either_kind[photograph.id] for photograph in self.photographs]
        origins = {photograph.origin for photograph in self.photographs}
        parts = {
            "Photographs that go": list(dict.fromkeys(lesion.image for lesion in lesions)),
            "They come from": sorted(origins - {""}) if len(origins) > 1 else [],
            "Tables that go": self.tables,
            "Earlier sheets that count again": self.restored,
            "Lesions that change": self.changes,
            "Copies that stay": self.copies,
        }
        told = [f"{what}: {_listed(items)}." for what, items in parts.items() if items]
        return " ".join([*told, f"Other rows that go: {self.rows:,}."] if self.rows or not told else told)


def _listed(items: Sequence[str]) -> str:
    return ", ".join(items[:_MOST_LISTED]) + (
        f" and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    )


def removal(dataset: Dataset, files: Sequence[str] = (), patients: Sequence[str] = ()) -> Removal:
    """This cannot be undone, and neither can any step before it.

    Parameters
    ----------
    files
        Tables by name, and photographs by name or lesion id. A photograph goes with its exact copies and its rows, even
        if it could not be read or never came.
    patients
        Their ids. Each goes with every photograph, copy and row of theirs.
    """
    if not (files or patients):
        raise MelanalysisError("Name a photograph, a table or a patient to remove.")
    before, table_names = dataset, [name for name in files if name in dataset.tables]
    dataset, restored = _without_tables(dataset, table_names)
    tables = dict(dataset.answered_tables)
    rows = {(key, n): row for key, table in tables.items() for n, row in enumerate(table.rows)}
    gone: list[Photograph] = []
    gone_rows: set[tuple[str, int]] = set()
    subjects: set[str] = set()
    for name in (name for name in files if name not in table_names):
        if not (named := _photographs_named(dataset, name)):
            gone_rows |= (own := _waiting_rows(dataset, rows, {names.subject(name)}))
            if not (
                own
                or any(names.subject(skip.file) == names.subject(name) for skip in dataset.skipped)
                or names.subject(name) in _in_history(before)[0]
            ):
                listed = f" Its tables are: {', '.join(dataset.tables)}." if dataset.tables else ""
                raise MelanalysisError(f"{dataset.name} has no photograph or table called “{name}”.{listed}")
            subjects.add(names.subject(name))
        gone += _with_copies(dataset, named, near=False)
    for patient in patients:
        photographs, own, files_named = _of_patient(dataset, rows, patient)
        if not (photographs or own or groups.identity(patient) in _in_history(before)[1]):
            raise MelanalysisError(f"{dataset.name} has no patient “{patient}”.")
        gone, gone_rows, subjects = [*gone, *photographs], gone_rows | own, subjects | files_named

    kept = {photograph.id for photograph in dataset.photographs}.difference(photograph.id for photograph in gone)
    if not kept:
        raise MelanalysisError("That would leave no photograph. Delete the data set instead.")
    subjects |= {names.subject(photograph.image) for photograph in gone}
    subjects -= {names.subject(photograph.image) for photograph in dataset.photographs if photograph.id in kept}
    gone_rows |= _waiting_rows(dataset, rows, subjects)
    for key, table in tables.items():
        theirs = {number for own, number in gone_rows if own == key}
        tables[key] = _without_rows(table, dataset.columns()[key], theirs, kept, subjects)
    after = _with_tables_renamed(_only(replace(dataset, tables=tables), kept, waiting_rows=True), patients)
    after = replace(after, skipped=_still_skipped(before, after, subjects, patients))
    edits = _without_lost_words(after)
    lost = sum(len(table.rows) for table in dataset.tables.values()) - sum(len(x.rows) for x in after.tables.values())
    return Removal(before, replace(after, edits=edits, sealed=len(edits)), table_names, restored, lost)


def _without_tables(dataset: Dataset, keys: Sequence[str]) -> tuple[Dataset, list[str]]:
    """With the earlier sheets that they had replaced in force again, and those sheets' names."""
    if not keys:
        return dataset, []
    tables = {key: table for key, table in dataset.tables.items() if key not in keys}
    batches = {dataset.tables[key].batch for key in keys}
    earlier = {name: table for key in keys for name, table in replaced_by(dataset, key).items()}
    earlier = {
        f"{name} (earlier)" if name in tables and tables[name].batch != table.batch else name: table
        for name, table in earlier.items()
        if table.batch not in batches
    }
    relinked = linked(tables | earlier, dataset.photographs)[0] if earlier else {}
    tables |= {name: relinked[name] for name in earlier}
    return replace(dataset, tables=tables, types={}), list(earlier)


def _without_rows(table: Table, columns: Columns, theirs: set[int], kept: set[str], subjects: set[str]) -> Table:
    """A row that gave a lesion that stays to the wrong patient keeps that lesion's diagnosis, and nothing else."""
    about_lesions = bool(columns.images or columns.lesion)
    staying = {n for key, numbers in table.links.items() if key in kept and about_lesions for n in numbers}
    own = (*columns.images, columns.lesion, *columns.diagnosis)
    rows = [without_names(row, columns.images, subjects) for row in table.rows]
    for number in theirs & staying if columns.patient else ():
        rows[number] = {title: cell if title in own else "" for title, cell in rows[number].items()}
    return replace(table, rows=tuple(rows)).only_rows(set(range(len(rows))) - (theirs - staying))


def _in_history(dataset: Dataset) -> tuple[set[str], set[str]]:
    """The subjects of the files, and the ids of the patients, that Undo or Redo would bring back."""
    history = (*dataset.edits, *dataset.undone)
    steps = [edit.replaced for edit in history if edit.replaced]
    chosen = {own.get("patient") for edit in history if edit.subject == "columns" for own in edit.values.values()}
    images, patients = [p.image for step in steps for p in step.photographs.values() if p], []
    for patch in (patch for step in steps for patch in step.tables.values() if patch):
        roles, lines = patch.empty.columns, (part.cells for part in patch.parts if isinstance(part, Line))
        for title, cell in (pair for cells in lines for pair in zip(patch.titles, cells, strict=True)):
            images += names.split_names(cell) if title in roles.images else []
            patients += [cell] if title in {roles.patient, *chosen} else []
    ids = {*map(groups.identity, patients), *map(groups.patient_in_name, images)}
    return set(map(names.subject, images)) - {""}, ids - {""}


def restricted(dataset: Dataset, ids: Collection[str]) -> Dataset:
    """With these photographs alone, their rows and their edits."""
    return _only(replace(dataset, tables=dataset.answered_tables), ids, waiting_rows=False)


def _only(dataset: Dataset, ids: Collection[str], waiting_rows: bool) -> Dataset:
    cut = {name: table.for_photographs(ids, waiting_rows) for name, table in dataset.tables.items()}
    tables = {name: table for name, table in cut.items() if table}

    def applies(subject: str, key: str) -> bool:
        if subject in BY_LESION:
            return all(photograph_id(one) in ids for one in key.split())
        return subject != "columns" or key in tables

    edits = (
        replace(edit, values={key: value for key, value in edit.values.items() if applies(edit.subject, key)})
        for edit in without_history(dataset).edits
    )
    return replace(
        dataset,
        photographs=tuple(photograph for photograph in dataset.photographs if photograph.id in ids),
        tables=tables,
        edits=tuple(edit for edit in edits if edit.values),
        undone=(),
        sealed=0,
        earlier={key: diagnosis for key, diagnosis in dataset.earlier.items() if key in ids},
        types={},
    )


def _photographs_named(dataset: Dataset, name: str) -> list[Photograph]:
    lesions = dataset.of_either_kind
    images = NameIndex([lesion.image for lesion in lesions.values()]).find(name)
    named = [lesions[name]] if name in lesions else [lesion for lesion in lesions.values() if lesion.image in images]
    if len({lesion.photograph.sha256 for lesion in named}) > 1:
        raise MelanalysisError(f"“{name}” fits {' and '.join(images[:3])}. Add the folder to the name.")
    ids = {photograph_id(lesion.id) for lesion in named}
    return [photograph for photograph in dataset.photographs if photograph.id in ids]


def _with_copies(dataset: Dataset, photographs: Sequence[Photograph], near: bool) -> list[Photograph]:
    """But for any that is filed under another patient."""
    whose = {p.id: groups.identity(dataset.of_either_kind[p.id].patient) for p in dataset.photographs}
    theirs = {whose[photograph.id] for photograph in photographs} | {""}
    return [photograph for photograph in _copies(dataset, photographs, near) if whose[photograph.id] in theirs]


def _copies(dataset: Dataset, photographs: Sequence[Photograph], near: bool) -> list[Photograph]:
    ids = {photograph.id for photograph in photographs}
    ties = list(zip(dataset.photographs, dataset.copy_ties, strict=True))
    marks = {tie for photograph, own in ties if photograph.id in ids for tie in (own if near else own[:1])}
    return [photograph for photograph, own in ties if not marks.isdisjoint(own)]


def _of_patient(
    dataset: Dataset, rows: dict[tuple[str, int], Row], patient: str
) -> tuple[list[Photograph], set[tuple[str, int]], set[str]]:
    """Their photographs; their rows, with a photograph or without; and the subjects of the files that those name."""
    wanted, roles, lesions = groups.identity(patient), dataset.columns(), dataset.of_either_kind
    whose = {p.id: groups.identity(lesions[p.id].patient) for p in dataset.photographs}
    theirs = [p for p in dataset.photographs if wanted and whose[p.id] == wanted]
    own = {
        at for at, row in rows.items() if wanted and groups.identity(row.get(roles[at[0]].patient or "", "")) == wanted
    }

    def lesion_in(at: tuple[str, int]) -> str:
        return groups.identity(rows[at].get(roles[at[0]].lesion or "", ""))

    # A table of lesions may not name the patient. Its rows go unless another patient has a lesion of that number.
    others = {lesion_in(at) for at in rows.keys() - own if rows[at].get(roles[at[0]].patient or "")}
    numbers = {lesion_in(at) for at in own} - others - {""}
    own |= {at for at in rows if lesion_in(at) in numbers}
    cells = (rows[at][title] for at in own for title in roles[at[0]].images)
    subjects = {names.subject(name) for cell in cells for name in names.split_names(cell)} - {""}
    return _with_copies(dataset, theirs, near=True), own, subjects


def _waiting_rows(dataset: Dataset, rows: dict[tuple[str, int], Row], subjects: set[str]) -> set[tuple[str, int]]:
    """Those that name one of these files, and have no photograph."""
    taken = {(key, n) for key, table in dataset.tables.items() for numbers in table.links.values() for n in numbers}
    return {
        at
        for at in rows.keys() - taken
        if any(names.subject(rows[at][title]) in subjects for title in dataset.tables[at[0]].columns.images)
    }


def without_names(row: Row, titles: Sequence[str], subjects: set[str]) -> Row:
    listed = {title: names.split_names(row[title]) for title in titles}
    rest = {title: [name for name in own if names.subject(name) not in subjects] for title, own in listed.items()}
    return {**row, **{title: "; ".join(rest[title]) for title in titles if rest[title] != listed[title]}}


def _still_skipped(before: Dataset, after: Dataset, subjects: set[str], patients: Sequence[str]) -> tuple[Skipped, ...]:
    """What is said of tables quotes their rows, so it is worked out again."""
    staying = {names.folders(photograph.image) for photograph in after.photographs}
    emptied = {names.folders(photograph.image) for photograph in before.photographs if patients} - staying - {()}

    def is_theirs(file: str) -> bool:
        named_after = any(re.match(rf"{re.escape(subject)}[._]", f"{names.stem(file)}.") for subject in subjects)
        return (
            names.subject(file) in subjects or named_after or names.folders(file) in emptied or _names(file, patients)
        )

    tables = {*before.tables, *(table.file for table in before.tables.values())}
    files = [skip for skip in before.skipped if skip.file not in tables]
    kept = [skip for skip in files if not (is_theirs(skip.file) or _mentions(skip.reason, subjects))]
    return (*kept, *linked(after.tables, after.photographs)[1])


def _names(file: str, patients: Sequence[str]) -> bool:
    """Whether the path holds one of their ids. A short number could be anything, unless it starts a part of it."""
    parts = [f" {groups.identity(part)} " for part in (*names.folders(file), names.stem(file))]
    ids = set(map(groups.identity, patients)) - {""}
    short = {own for own in ids if re.fullmatch(r"\d{1,3}", own)}
    return any(part.startswith(f" {own} ") if own in short else f" {own} " in part for own in ids for part in parts)


def _with_tables_renamed(dataset: Dataset, patients: Sequence[str]) -> Dataset:
    """Those that stay, and are named after one of the patients."""
    free = (name for number in count(1) if (name := f"table {number}") not in dataset.tables)
    theirs = {key: next(free) for key in dataset.tables if _names(key, patients)}
    tables = {key: replace(table, file=theirs.get(key, table.file)) for key, table in dataset.tables.items()}
    return with_table_keys(replace(dataset, tables=tables), theirs) if theirs else dataset


def _mentions(reason: str, subjects: set[str]) -> bool:
    return any(re.search(rf"(?<![^\W_]){re.escape(subject)}[._]", names.plain(reason)) for subject in subjects)


def _without_lost_words(dataset: Dataset) -> tuple[Edit, ...]:
    """Its edits, less every word or level that no row has any more. Their descriptions may quote one, and go too."""
    cells = {cell for table in dataset.tables.values() for row in table.rows for cell in row.values()}
    said = {*cells, *(p.folder for p in dataset.photographs), *(x.label for x in dataset.of_either_kind.values())}
    words, levels = set(map(word_key, said)), set(map(level_key, cells))
    levels |= {level_key(level) for found in dataset.cells.types.values() for level in found.codes.values()}

    def rest(subject: str, key: str, value: Any) -> Any:
        if subject == "word":
            return key in words or meaning_of(key)
        if subject == "levels":
            return any(level_key(level) in levels for level in value["levels"])
        return True

    def known(subject: str, value: Any) -> Any:
        if subject == "levels":
            kept = [level for level in value["levels"] if level_key(level) in levels]
            levels.add(level_key(value["name"]))
            return {**value, "levels": kept}
        if subject != "type":
            return value
        value = dict(value)
        if "missing" in value:
            value["missing"] = {
                code: said for code, said in value["missing"].items() if code in levels or MISSING_CODE.fullmatch(code)
            }
        if "order" in value:
            value["order"] = [level for level in value["order"] if level_key(level) in levels]
        if level_key(value.get("reference", "")) not in levels:
            value.pop("reference", None)
        return value

    edits = []
    for edit in dataset.edits:
        values = {k: known(edit.subject, v) for k, v in edit.values.items() if rest(edit.subject, k, v)}
        edits += [replace(edit, values=values, description="Earlier edit")] if values else []
    return tuple(edits)
