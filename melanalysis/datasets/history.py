"""Taking changes back, and making them again. A step is one edit, or all that came with one addition of files."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.edits import Contents, Edit
from melanalysis.datasets.patches import TablePatch
from melanalysis.datasets.table import Table


def last_step(dataset: Dataset) -> tuple[Edit, ...]:
    """What Undo would take back, in the order in which it was done. The first describes the step."""
    return _leading_step(dataset.edits[dataset.sealed :][::-1])[::-1]


def next_step(dataset: Dataset) -> tuple[Edit, ...]:
    """What Redo would do."""
    return _leading_step(dataset.undone)


def undone(dataset: Dataset) -> Dataset:
    dataset, step = _swapped(dataset, last_step(dataset))
    return replace(dataset, edits=dataset.edits[: len(dataset.edits) - len(step)], undone=(*step, *dataset.undone))


def redone(dataset: Dataset) -> Dataset:
    dataset, step = _swapped(dataset, next_step(dataset))
    return replace(dataset, edits=(*dataset.edits, *step), undone=dataset.undone[len(step) :])


def replaced_by(dataset: Dataset, key: str) -> dict[str, Table]:
    """The earlier tables whose rows this one took the place of, as they were; if its addition can still be undone."""
    batch = dataset.tables[key].batch
    while step := last_step(dataset):
        earlier = undone(dataset)
        if step[0].replaced and all(table.batch < batch for table in earlier.tables.values()):
            now = {name: len(table.rows) for name, table in dataset.tables.items() if table.batch < batch}
            return {name: table for name, table in earlier.tables.items() if now.get(name) != len(table.rows)}
        dataset = earlier
    return {}


def without_history(dataset: Dataset) -> Dataset:
    """As it stands. Its edits stay, but no addition can be taken back and nothing redone."""
    sealed = sum(edit.subject != "files" for edit in dataset.edits[: dataset.sealed])
    return replace(dataset, edits=tuple(x for x in dataset.edits if x.subject != "files"), undone=(), sealed=sealed)


def way_back(now: Dataset, then: Dataset) -> Contents:
    """What turns the files of one state into those of another."""
    ours, theirs = ({photograph.id: photograph for photograph in state.photographs} for state in (now, then))
    newer = {key: table for key, table in now.tables.items() if then.tables.get(key) is not table}
    older = {key: table for key, table in then.tables.items() if now.tables.get(key) is not table}
    return Contents(
        {
            key: theirs.get(key)
            for key in theirs | ours
            if ours.get(key) is not theirs.get(key) and ours.get(key) != theirs.get(key)
        },
        dict.fromkeys(newer) | {key: TablePatch.of(table, newer, theirs) for key, table in older.items()},
        then.skipped if then.skipped != now.skipped else None,
        then.credit,
        then.kind if then.kind != now.kind else None,
    )


def _leading_step(edits: Sequence[Edit]) -> tuple[Edit, ...]:
    if not edits or not edits[0].step:
        return tuple(edits[:1])
    return tuple(takewhile(lambda edit: edit.step == edits[0].step, edits))


def _swapped(dataset: Dataset, step: tuple[Edit, ...]) -> tuple[Dataset, tuple[Edit, ...]]:
    """The data set with the files that the step remembers, and the step remembering those that it had."""
    if not step or not (contents := step[0].replaced):
        return dataset, step
    photographs = {**{photograph.id: photograph for photograph in dataset.photographs}, **contents.photographs}
    there = {key: photograph for key, photograph in photographs.items() if photograph}
    restored = {key: patch and patch.applied(dataset.tables, there) for key, patch in contents.tables.items()}
    tables = [(key, table) for key, table in {**dataset.tables, **restored}.items() if table]
    other = replace(
        dataset,
        photographs=tuple(there.values()),
        tables=dict(sorted(tables, key=lambda item: item[1].batch)),
        skipped=dataset.skipped if contents.skipped is None else contents.skipped,
        credit=contents.credit,
        types={},
        kind=dataset.kind if contents.kind is None else contents.kind,
    )
    return other, (replace(step[0], replaced=way_back(other, dataset)), *step[1:])
