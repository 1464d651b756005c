"""Controls that edit a stored data set, and that take an edit back."""

from collections.abc import Sequence

import streamlit as st

from melanalysis.dashboard import writing
from melanalysis.dashboard.text import plain
from melanalysis.datasets import edits, history
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.edits import Edit, photograph_id
from melanalysis.imaging.lesion import Lesion

_DIAGNOSES = {"": "No diagnosis", **NAMES}


def lesion_controls(dataset: Dataset, lesion: Lesion) -> None:
    """Its diagnosis, and whether it counts."""
    with st.container(width=220):
        writing.select(
            "Diagnosis",
            _DIAGNOSES,
            ("diagnosis", dataset.key, lesion.id),
            lesion.diagnosis or "",
            lambda new: writing.editing(dataset, edits.set_diagnosis(lesion.id, new)),
            format_func=_DIAGNOSES.__getitem__,
        )
    edit = edits.exclude(lesion.id, excluded=not lesion.excluded)
    writing.button("Bring back" if lesion.excluded else "Exclude", writing.editing(dataset, edit))


def undo_button(dataset: Dataset) -> None:
    """Undo and Redo, each naming its step."""
    for word, step in (("Undo", history.last_step(dataset)), ("Redo", history.next_step(dataset))):
        if step:
            label, write = f"{word}: {plain(step_name(dataset, step))}", writing.undoing(dataset, word == "Redo")
            writing.button(label, write, icon=f":material/{word.lower()}:")


def deletion_button(name: str) -> None:
    """The data set need not be one that can be opened."""
    question = (
        f"“{plain(name)}” goes for good, with its edits, runs and teaching notes, and our copies of its photographs. "
        "Your original files stay."
    )
    write = writing.deleting(name)
    writing.asking_first("Delete this data set…", question, "Delete for good", write, icon=":material/delete:")


def step_name(dataset: Dataset, step: Sequence[Edit]) -> str:
    """With its photograph, if it is about one."""
    key, *others = step[0].values or [""]
    lesion = None if others else dataset.by_id.get(photograph_id(key))
    return step[0].description + (f" ({lesion.image.rpartition('/')[2]})" if lesion else "")
