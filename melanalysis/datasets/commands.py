"""A command: edits, with the data set that they are for and the values that they replace."""

import json
from dataclasses import dataclass
from typing import Any

from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.edits import Edit, border_from
from melanalysis.errors import StaleError


@dataclass(frozen=True)
class Command:
    name: str
    key: str
    """The data set's, which tells it from a later one of the same name."""
    edits: tuple[Edit, ...]
    replaces: tuple[Any, ...]
    """For each of the edits' values, the one that the user saw."""

    @classmethod
    def of(cls, seen: Dataset, *edits: Edit) -> "Command":
        return cls(seen.name, seen.key, edits, _in_force(seen, edits))

    def is_due(self, dataset: Dataset) -> bool:
        """False if it has been carried out already. If what it replaces has changed, it is refused."""
        require_same(self.key, dataset.key)
        wanted = tuple(_comparable(edit.subject, value) for edit in self.edits for value in edit.values.values())
        if (found := _in_force(dataset, self.edits)) == wanted:
            return False
        require_same(self.replaces, found)
        return True


def require_same(seen: object, found: object) -> None:
    if seen != found:
        raise StaleError


def _in_force(dataset: Dataset, edits: tuple[Edit, ...]) -> tuple[Any, ...]:
    found: list[Any] = []
    for edit in edits:
        settled = dataset.settled(edit.subject)
        for key in edit.values:
            if edit.subject == "diagnosis":
                found.append(lesion.diagnosis if (lesion := dataset.of_either_kind.get(key)) else "no such lesion")
            elif edit.subject == "trust":
                found.append(
                    key == next((x for e in reversed(dataset.edits) if e.subject == "trust" for x in e.values), "")
                )
            else:
                found.append(_comparable(edit.subject, settled.get(key, _UNSET.get(edit.subject, "not set"))))
    return tuple(found)


_UNSET: dict[str, Any] = {"excluded": False, "border": None, "tags": []}


def _comparable(subject: str, value: Any) -> Any:
    """As it is once it has been stored and read again."""
    return border_from(value) if subject == "border" else json.loads(json.dumps(value))
