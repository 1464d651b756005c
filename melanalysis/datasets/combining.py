"""Making one data set of several. A photograph that is in both counts once."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from melanalysis.datasets.dataset import KINDS, Dataset
from melanalysis.datasets.history import without_history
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
    whole = as_part(datasets[0])
    for dataset in datasets[1:]:
        if whole.kind and dataset.kind and whole.kind != dataset.kind:
            raise MelanalysisError("Clinical and dermoscopic photographs cannot be combined: their colours differ.")
        whole = joined(whole, as_part(dataset))
    return replace(whole, name=name, key="", stamp="")


def joined(first: Dataset, second: Dataset) -> Dataset:
    """The photographs, tables and edits of both. Of a photograph in both, the first's record stands."""
    if first.synthetic != second.synthetic:
        raise MelanalysisError("Synthetic and real photographs cannot share a data set.")
    if first.has_photographs != second.has_photographs and second.photographs:
        raise MelanalysisError(
            "A table without photographs cannot share a data set with photographs. Import the photographs together "
            "with the table, as a new data set."
        )
    kind = first.kind or second.kind
    mixed = first.has_both_kinds or second.has_both_kinds or (second.kind or kind) != kind
    photographs: dict[str, Photograph] = {}
    for part in (first, second):
        own = next((one for one in (part.kind, kind) if one in KINDS), "")
        for new in part.photographs:
            old = photographs.setdefault(new.id, replace(new, kind=new.kind or own) if mixed else new)
            photographs[new.id] = with_mask_of(old, new)

    keys: dict[str, str] = {}
    for name in second.tables:
        numbered = (f"{name} ({number})" if number > 1 else name for number in count(1))
        keys[name] = next(key for key in numbered if key not in first.tables and key not in keys.values())
    second = with_table_keys(second, keys)
    return replace(
        first,
        photographs=tuple(photographs.values()),
        tables={**first.tables, **second.tables},
        skipped=tuple(dict.fromkeys((*first.skipped, *second.skipped))),
        credit="\n\n".join(dict.fromkeys(filter(None, f"{first.credit}\n\n{second.credit}".split("\n\n")))),
        kind=kind,
        edits=(*first.edits, *second.edits),
        types={},
        earlier={**second.reread(), **first.earlier},
    )


def with_mask_of(old: Photograph, new: Photograph) -> Photograph:
    """A mask is never replaced, unless it was an automatic border and the new one is not."""
    better = new.mask and old.mask_automatic and not new.mask_automatic
    if not better and (old.mask or not (new.mask or new.mask_problem)):
        return old
    return replace(
        old, mask=new.mask, mask_turn=new.mask_turn, mask_problem=new.mask_problem, mask_automatic=new.mask_automatic
    )


def as_part(dataset: Dataset) -> Dataset:
    """Named as the origin of its photographs, so that its words and rules apply to them alone."""
    dataset = without_history(dataset)
    photographs = tuple(replace(p, origin=p.origin or dataset.name) for p in dataset.photographs)
    edits = tuple(
        replace(edit, origins=tuple(origin or dataset.name for origin in edit.origins or dataset.labellings))
        for edit in dataset.edits
    )
    keys = {name: f"{dataset.name}/{name}" for name in dataset.tables}
    return with_table_keys(replace(dataset, photographs=photographs, edits=edits), keys)


def with_table_keys(dataset: Dataset, keys: Mapping[str, str]) -> Dataset:
    """With its tables under other keys, in its edits too."""
    edits = tuple(
        replace(edit, values={keys.get(name, name): value for name, value in edit.values.items()})
        if edit.subject == "columns"
        else edit
        for edit in dataset.edits
    )
    return replace(dataset, tables={keys.get(name, name): table for name, table in dataset.tables.items()}, edits=edits)
