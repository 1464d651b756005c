"""Making one data set of several. A photograph that is in both counts once."""

from collections.abc import Sequence
from dataclasses import replace

from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.photograph import Photograph
from melanalysis.errors import MelanalysisError


def combined(datasets: Sequence[Dataset], name: str) -> Dataset:
    """Several data sets as one. Each keeps its own words, columns and patients, and becomes a source.

    Parameters
    ----------
    datasets
        Of one kind of photograph, and all real or all synthetic. A photograph that is in two of them counts once.
    name
        What to call the result.

    Examples
    --------
    >>> len(ma.combined([ma.load("practice"), ma.load("practice")], "twice"))
    140
    """
    whole = _as_part(datasets[0])
    for dataset in datasets[1:]:
        whole = extended(whole, _as_part(dataset))
    return replace(whole, name=name)


def extended(dataset: Dataset, more: Dataset) -> Dataset:
    """``dataset`` with more photographs, or with masks and rows for those that it has."""
    if dataset.synthetic != more.synthetic:
        raise MelanalysisError("Synthetic and real photographs cannot share a data set.")
    if dataset.kind and more.kind and dataset.kind != more.kind:
        raise MelanalysisError("Clinical and dermoscopic photographs cannot share a data set: their colours differ.")
    # Rows are read by their table's columns, so a table of the same name but other columns needs a name of its own.
    names = {name: name for name in more.tables}
    for name, columns in more.tables.items():
        while dataset.tables.get(names[name], columns) != columns:
            names[name] += " (again)"
    photographs = {photograph.id: photograph for photograph in dataset.photographs}
    for new in more.photographs:
        new = replace(new, rows=tuple((names[table], row) for table, row in new.rows))
        photographs[new.id] = _merged(photographs[new.id], new) if new.id in photographs else new
    return replace(
        dataset,
        photographs=tuple(photographs.values()),
        tables={**dataset.tables, **{names[name]: columns for name, columns in more.tables.items()}},
        skipped=tuple(dict.fromkeys((*dataset.skipped, *more.skipped))),
        credit="\n\n".join(dict.fromkeys(filter(None, (dataset.credit, more.credit)))),
        kind=dataset.kind or more.kind,
        edits=(*dataset.edits, *more.edits),
    )


def _merged(old: Photograph, new: Photograph) -> Photograph:
    """A mask is never replaced. A table that comes again, corrected, replaces its own rows."""
    again = {table for table, _ in new.rows}
    rows = (*(entry for entry in old.rows if entry[0] not in again), *new.rows)
    if not old.mask and (new.mask or new.mask_problem):
        old = replace(old, mask=new.mask, mask_turn=new.mask_turn, mask_problem=new.mask_problem)
        old = replace(old, mask_automatic=new.mask_automatic)
    return replace(old, rows=rows, own_rows=new.own_rows if new.rows else old.own_rows, folder=new.folder or old.folder)


def _as_part(dataset: Dataset) -> Dataset:
    def origin(within: str) -> str:
        return within or dataset.name

    def table(name: str) -> str:
        return f"{dataset.name}/{name}"

    photographs = tuple(
        replace(p, origin=origin(p.origin), rows=tuple((table(name), row) for name, row in p.rows))
        for p in dataset.photographs
    )
    edits = tuple(
        replace(
            edit,
            origins=tuple(map(origin, edit.origins or dataset.readings)),
            values={table(key) if edit.subject == "columns" else key: value for key, value in edit.values.items()},
        )
        for edit in dataset.edits
    )
    tables = {table(name): columns for name, columns in dataset.tables.items()}
    return replace(dataset, photographs=photographs, tables=tables, edits=edits)
