"""Files that have been read and not yet stored, with what the user has answered about them."""

from dataclasses import dataclass, replace

from propcache import cached_property

from melanalysis.datasets import store
from melanalysis.datasets.adding import Addition, addition
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.edits import Edit
from melanalysis.progress import Progress


@dataclass(frozen=True, eq=False)
class Proposal:
    read: Dataset
    name: str
    """Of the data set that they are to become, or to be added to."""
    adding_to: Dataset | None = None
    answers: tuple[Edit, ...] = ()
    same_name: str = "keep"
    """What is done with a photograph that has the name of another: one of ``adding.SAME_NAME``."""
    was_stale: bool = False
    """Whether it was worked out again, as the data set had changed since the user last saw it."""

    @cached_property
    def addition(self) -> Addition | None:
        return None if self.adding_to is None else addition(self.adding_to, self.read, self.answers, self.same_name)

    @cached_property
    def dataset(self) -> Dataset:
        """As it would be stored."""
        return self.addition.after if self.addition else self.read.edited(*self.answers)

    def answered(self, *edits: Edit) -> "Proposal":
        return replace(self, answers=(*self.answers, *edits))

    def store(self, progress: Progress) -> str:
        """Returns the data set's name."""
        if self.addition:
            return store.store_addition(self.addition, progress).after.name
        return store.store(self.dataset, self.name, progress).name
