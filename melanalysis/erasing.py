"""Erasing lesions together with their runs and quizzes, and what the teacher wrote about them."""

from collections.abc import Iterator
from contextlib import contextmanager

from melanalysis.datasets import store
from melanalysis.datasets.dataset import Dataset
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.runs import erase_runs
from melanalysis.storage.workspace import workspace
from melanalysis.teaching.hand_ins import erase_quizzes
from melanalysis.teaching.picks import Pick, save_pick, saved_picks


def delete_with_notes(name: str) -> None:
    """Delete a stored data set."""
    with _notes_cleared(name):
        store.delete(name)


def remove_with_notes(name: str, *files: str) -> Dataset:
    """Remove photographs or tables from a stored data set."""
    with _notes_cleared(name):
        return store.remove(name, *files)


@contextmanager
def _notes_cleared(name: str) -> Iterator[None]:
    """Notes stay while a data set has the lesion. A veto always stays: it holds no words, and errs safe."""
    own = _lesion_ids(name) if store.stored_name(name) else set()
    try:
        yield
    finally:
        if any(workspace("runs").iterdir()) or any(workspace("teaching", "quizzes").iterdir()):
            kept = set().union(*filter(None, map(_lesion_ids, store.stored_names())))
            erase_runs(own, kept)
            erase_quizzes(own, kept)
        try:
            picks = saved_picks()
            gone = picks.keys() & own if own is not None else set(picks)  # which a damaged data set had is unknown
            others = [_lesion_ids(other) for other in store.stored_names()] if gone else []
            gone = gone.difference(*filter(None, others))
            if gone and own is None and None in others:
                raise MelanalysisError("They may belong to another data set, which is damaged too.")
            for lesion_id in gone:
                save_pick(lesion_id, Pick("never" if picks[lesion_id].use == "never" else "auto"))
        except (MelanalysisError, OSError) as error:
            raise MelanalysisError(
                f"The teacher's notes on lesions are left in {workspace('teaching')}. {error}"
            ) from error


def _lesion_ids(name: str) -> set[str] | None:
    try:
        return set(store.open_stored(name).of_either_kind)
    except MelanalysisError:
        return None
