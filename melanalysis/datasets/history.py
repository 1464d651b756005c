"""Taking changes back, and making them again. A step is one edit, or all that came with one addition of files."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.edits import Contents, Edit


def last_step(dataset: Dataset) -> tuple[Edit, ...]:
    """What Undo would take back, in the order in which it was done. The first describes the step."""
    return _leading_step(dataset.edits[::-1])[::-1]


def next_step(dataset: Dataset) -> tuple[Edit, ...]:
    """What Redo would do."""
    return _leading_step(dataset.undone)


def undone(dataset: Dataset) -> Dataset:
    dataset, step = _swapped(dataset, last_step(dataset))
    return replace(dataset, edits=dataset.edits[: len(dataset.edits) - len(step)], undone=(*step, *dataset.undone))


def redone(dataset: Dataset) -> Dataset:
    dataset, step = _swapped(dataset, next_step(dataset))
    return replace(dataset, edits=(*dataset.edits, *step), undone=dataset.undone[len(step) :])


def without_history(dataset: Dataset) -> Dataset:
    """As it stands. Its edits stay, but no addition can be taken back and nothing redone."""
    return replace(dataset, edits=tuple(edit for edit in dataset.edits if edit.subject != "files"), undone=())


def way_back(now: Dataset, then: Dataset) -> Contents:
    """What turns the files of one state into those of another."""
    ours, theirs = ({photograph.id: photograph for photograph in state.photographs} for state in (now, then))
    return Contents(
        {key: theirs.get(key) for key in theirs | ours if ours.get(key) != theirs.get(key)},
        {
            key: then.tables.get(key)
            for key in {**then.tables, **now.tables}
            if now.tables.get(key) is not then.tables.get(key)
        },
        then.skipped,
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
    other = replace(
        dataset,
        photographs=tuple(filter(None, photographs.values())),
        tables={name: table for name, table in {**dataset.tables, **contents.tables}.items() if table},
        skipped=contents.skipped,
        credit=contents.credit,
        types={},
        kind=dataset.kind if contents.kind is None else contents.kind,
    )
    return other, (replace(step[0], replaced=way_back(other, dataset)), *step[1:])
