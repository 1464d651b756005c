"""One way in, for every kind of source."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from melanalysis.datasets import edits, store
from melanalysis.datasets.adding import addition
from melanalysis.datasets.columns.answering import answers_on_columns
from melanalysis.datasets.dataset import BOTH, KINDS, Dataset
from melanalysis.datasets.practice import practice_set
from melanalysis.datasets.reading.importing import read_source
from melanalysis.datasets.reading.sources import Uploads
from melanalysis.datasets.store import PRACTICE
from melanalysis.errors import AmbiguityError, MelanalysisError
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
    type: Mapping[str, str] | None = None,
    missing: Mapping[str, object] | None = None,
    rows: Mapping[str, str] | None = None,
    fill_down: str | Sequence[str] = (),
    adding_to: Dataset | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Open a data set.

    Parameters
    ----------
    source
        A folder, a zip, one photograph, a table alone, a stored data set's name, or "practice". A path is read in
        place. A stored data set comes before a folder of the same name, which ``./name`` reaches.
    labels
        A table of diagnoses that lies outside the source.
    image_column, diagnosis_column, patient_column
        The table's columns, where they are not found or several could be meant.
    diagnoses
        What words in the files mean, such as ``{"malignant": "melanoma"}``.
    patients
        How file names give the patient: "first-part", "folder" or a regular expression.
    kind
        "clinical" or "dermoscopic". Of a source that holds both, this kind is taken, with the other beside it;
        or, with "both", each lesion's two photographs are scored together.
    type
        Columns' types, such as ``{"site": "category"}``: "number", "category", "date", "identifier" or "text". For
        dates such as 01/02/2024, "date-dmy" or "date-mdy".
    missing
        Codes that mean "not recorded", such as ``{"age": 999}`` or ``{"age": [999, -1]}``. An empty one says that there
        are no others.
    rows
        What counts where a photograph has several rows, such as ``{"rating": "mean"}``: "first", "last" or "mean".
    fill_down
        Columns in which an empty cell repeats the one above, as where a patient's id is written once.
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
        raise MelanalysisError(f"Expected a data set, a path or a name here, not a {source.__class__.__name__}.")
    changes = [edits.set_meaning(word, diagnosis) for word, diagnosis in (diagnoses or {}).items()]
    changes += [edits.set_patients(patients)] if patients else []
    dataset = propose(source, labels, image_column, adding_to, progress)
    changes += _column_edits(dataset, "diagnosis", diagnosis_column) if diagnosis_column else []
    dataset = dataset.edited(*changes) if changes else dataset
    dataset = dataset.edited(*_column_edits(dataset, "patient", patient_column)) if patient_column else dataset
    if type or missing or rows or fill_down:
        filled = [fill_down] if isinstance(fill_down, str) else fill_down
        whole = dataset if adding_to is None else addition(adding_to, dataset).after
        dataset = dataset.edited(*answers_on_columns(whole, type or {}, missing or {}, rows or {}, filled))
    if dataset.has_both_kinds and not (kind or dataset.kind or (adding_to is not None and adding_to.kind)):
        question = f"{dataset.name} holds clinical and dermoscopic photographs, whose colours differ. Which are meant?"
        raise AmbiguityError(question, "kind", KINDS)
    dataset = replace(dataset, kind=kind.strip().casefold()) if kind else dataset
    if dataset.kind == BOTH and not (dataset.has_both_kinds or adding_to):
        raise MelanalysisError(
            f"{dataset.name} does not hold both clinical and dermoscopic photographs of its lesions."
        )
    return dataset


def propose(
    source: str | Path | Uploads,
    labels: str | Path | None = None,
    image_column: str | None = None,
    adding_to: Dataset | None = None,
    progress: Progress = silent,
) -> Dataset:
    """The source as it is read without any answer from the user. The parameters are those of ``load``."""
    if isinstance(source, Uploads):
        return read_source(source, None, image_column, progress, adding_to)
    if str(source).strip() and _path(source).exists() and (labels or not means_stored(source)):
        return read_source(_path(source), _path(labels) if labels else None, image_column, progress, adding_to)
    return _stored(str(source), bool(labels or image_column), progress)


def _column_edits(dataset: Dataset, role: str, wanted: str) -> list[edits.Edit]:
    """The named column plays this part, and no other column does, in whichever table."""
    titles = {
        name: next((title for title in table.titles if edits.word_key(title) == edits.word_key(wanted)), None)
        for name, table in dataset.tables.items()
    }
    if not titles:
        raise MelanalysisError("A column was named, but no label table names these photographs.")
    if not any(titles.values()):
        listed = ", ".join(dict.fromkeys(title for table in dataset.tables.values() for title in table.titles))
        raise MelanalysisError(f"{' and '.join(titles)} has no column “{wanted}”. Its columns are: {listed}.")
    changes = []
    for name, columns in dataset.columns().items():
        if title := titles[name]:
            chosen = replace(columns, diagnosis=(title,)) if role == "diagnosis" else replace(columns, patient=title)
            changes += [
                edits.set_columns(name, chosen),
                *([edits.believe_source(title)] if role == "diagnosis" else []),
            ]
        elif role == "diagnosis" and columns.diagnosis:
            changes.append(edits.set_columns(name, replace(columns, diagnosis=())))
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
