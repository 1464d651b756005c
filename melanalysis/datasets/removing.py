"""Taking photographs or a table out of a data set, with all that was said about them."""

from collections.abc import Collection
from dataclasses import replace

from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.edits import photograph_id
from melanalysis.datasets.history import without_history
from melanalysis.datasets.reading.name_index import NameIndex
from melanalysis.errors import MelanalysisError

BY_LESION = ("diagnosis", "excluded", "border", "pair", "tags")
"""The subjects of edits whose keys are lesion ids."""


def removed(dataset: Dataset, name: str) -> Dataset:
    """Without the table of this name, or the photograph of this name or lesion id. This cannot be undone."""
    if name in dataset.tables:
        tables = {key: table for key, table in dataset.tables.items() if key != name}
        skipped = tuple(skip for skip in dataset.skipped if skip.file != name)
        return _pruned(replace(dataset, tables=tables, skipped=skipped))
    by_id = {photograph.id: photograph for photograph in dataset.photographs}
    lesions = dataset.of_either_kind
    images = NameIndex([lesion.image for lesion in lesions.values()]).find(name)
    named = [lesions[name]] if name in lesions else [lesion for lesion in lesions.values() if lesion.image in images]
    files = {(by_id[photograph_id(lesion.id)].image, lesion.photograph.sha256) for lesion in named}
    if not files:
        tables_named = f" Its tables are: {', '.join(dataset.tables)}." if dataset.tables else ""
        raise MelanalysisError(f"{dataset.name} has no photograph or table called “{name}”.{tables_named}")
    if len(files) > 1:
        raise MelanalysisError(f"“{name}” fits {' and '.join(images[:3])}. Add the folder to the name.")
    kept = {p.id for p in dataset.photographs if (p.image, p.file.sha256) not in files}
    if not kept:
        raise MelanalysisError("That is the data set's only photograph. Delete the data set instead.")
    return restricted(dataset, kept, waiting_rows=True)


def restricted(dataset: Dataset, ids: Collection[str], waiting_rows: bool = False) -> Dataset:
    """With these photographs alone, their rows and their edits."""
    tables = {name: table.for_photographs(ids, waiting_rows) for name, table in dataset.answered_tables.items()}
    photographs = tuple(photograph for photograph in dataset.photographs if photograph.id in ids)
    return _pruned(replace(dataset, photographs=photographs, tables={n: table for n, table in tables.items() if table}))


def _pruned(dataset: Dataset) -> Dataset:
    ids = {photograph.id for photograph in dataset.photographs}

    def applies(subject: str, key: str) -> bool:
        if subject in BY_LESION:
            return ids.issuperset(map(photograph_id, key.split()))
        return subject != "columns" or key in dataset.tables

    edits = (
        replace(edit, values={key: value for key, value in edit.values.items() if applies(edit.subject, key)})
        for edit in dataset.edits
    )
    earlier = {key: diagnosis for key, diagnosis in dataset.earlier.items() if key in ids}
    return without_history(
        replace(dataset, edits=tuple(edit for edit in edits if edit.values), earlier=earlier, types={})
    )
