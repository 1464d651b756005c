"""One way in, for every kind of source."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from melanalysis.datasets import edits, store
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.importing import read_source
from melanalysis.datasets.practice import practice_set
from melanalysis.datasets.store import PRACTICE
from melanalysis.errors import MelanalysisError
from melanalysis.progress import Progress, silent


def load(
    source: str | Path,
    labels: str | Path | None = None,
    *,
    image_column: str | None = None,
    diagnoses: Mapping[str, str] | None = None,
    patients: str | None = None,
    diagnosis_column: str | None = None,
    patient_column: str | None = None,
    kind: str | None = None,
    adding_to: Dataset | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Open a data set.

    Parameters
    ----------
    source
        A folder, a zip, one photograph, a stored data set's name, or "practice". A path is read in place. A stored
        data set comes before a folder of the same name, which ``./name`` reaches.
    labels
        A table of diagnoses that lies outside the source.
    image_column, diagnosis_column, patient_column
        The table's columns, where they are not found or several could be meant.
    diagnoses
        What words in the files mean, such as ``{"malignant": "melanoma"}``.
    patients
        How file names give the patient: "first-part", "folder" or a regular expression.
    kind
        "clinical" or "dermoscopic".
    adding_to
        A data set whose photographs a source of masks or tables alone is about.
    progress
        As for ``measure``.

    Examples
    --------
    >>> len(ma.load("practice"))
    140
    """
    if not isinstance(source, str | Path):
        raise MelanalysisError(f"Expected a data set, a path or a name here, not a {type(source).__name__}.")
    changes = [edits.set_meaning(word, diagnosis) for word, diagnosis in (diagnoses or {}).items()]
    changes += [edits.set_patients(patients)] if patients else []
    if str(source).strip() and _path(source).exists() and (labels or not means_stored(source)):
        dataset = read_source(_path(source), _path(labels) if labels else None, image_column, progress, adding_to)
    else:
        dataset = _stored(str(source), bool(labels or image_column), progress)
    changes += _column_edits(dataset, diagnosis_column, patient_column) if diagnosis_column or patient_column else []
    return replace(dataset.edited(*changes), kind=kind or dataset.kind) if changes or kind else dataset


def _column_edits(dataset: Dataset, diagnosis: str | None, patient: str | None) -> list[edits.Edit]:
    headers = {table: list(row) for photograph in dataset.photographs for table, row in photograph.rows}
    changes = []
    for table, columns in dataset.columns().items():
        named = {edits.word_key(header): header for header in headers[table]}
        for wanted in filter(None, (diagnosis, patient)):
            if edits.word_key(wanted) not in named:
                raise MelanalysisError(
                    f"{table} has no column “{wanted}”. Its columns are: {', '.join(headers[table])}."
                )
        columns = replace(columns, diagnosis=(named[edits.word_key(diagnosis)],)) if diagnosis else columns
        changes.append(
            edits.set_columns(table, replace(columns, patient=named[edits.word_key(patient)]) if patient else columns)
        )
    if not changes:
        raise MelanalysisError("A column was named, but no label table names these photographs.")
    return changes


def means_stored(source: str | Path) -> bool:
    return isinstance(source, str) and bool(store.stored_name(source))


def _stored(name: str, with_table: bool, progress: Progress) -> Dataset:
    if name.startswith("#") and not store.stored_name(name):
        return store.with_key(name[1:])
    if name.casefold() != PRACTICE and not store.stored_name(name):
        stored = ", ".join(dict.fromkeys([PRACTICE, *store.stored_names()]))
        raise MelanalysisError(f"There is no folder, file or stored data set called “{name}”. Stored: {stored}.")
    if with_table:
        raise MelanalysisError("A label table is read together with a folder or zip, not with a stored data set.")
    return practice_set(progress) if name.casefold() == PRACTICE else store.open_stored(name)


def _path(typed: str | Path) -> Path:
    """Windows' "Copy as path" adds quotes."""
    return Path(typed.strip().strip('"') if isinstance(typed, str) else typed).expanduser().resolve()
