"""Changing a stored data set from the page, and taking the change back."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from melanalysis.dashboard.choices import bound
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.datasets import history, store
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.edits import Edit, exclude, photograph_id, set_diagnosis
from melanalysis.errors import MelanalysisError
from melanalysis.imaging.lesion import Lesion


def attempt(change: Callable[[], object]) -> None:
    """For widgets' callbacks, which cannot draw: a failure is shown at the top of the next run."""
    try:
        change()
    except (MelanalysisError, OSError) as error:
        st.session_state["failure"] = f"Nothing was changed. {error}"


def apply(study: Study, *edits: Edit) -> None:
    attempt(lambda: store.edit(study.name, *edits))


def diagnosis_box(study: Study, label: str, key: str, current: str | None, edit: Callable[..., Edit]) -> None:
    def name(diagnosis: str) -> str:
        return NAMES.get(diagnosis, "No diagnosis")

    st.selectbox(
        label, ["", *NAMES], format_func=name, **bound(key, current or "", lambda new: apply(study, edit(new)))
    )


def lesion_controls(study: Study, lesion: Lesion) -> None:
    """Its diagnosis, and whether it counts."""
    with st.container(width=220):
        diagnosis_box(study, "Diagnosis", "own-diagnosis", lesion.diagnosis, partial(set_diagnosis, lesion.id))
    edit = exclude(lesion.id, excluded=not lesion.excluded)
    st.button("Bring back" if lesion.excluded else "Exclude", on_click=apply, args=(study, edit))


def undo_button(study: Study) -> None:
    """Undo and Redo, each naming its step."""
    for word, step, move in (
        ("Undo", history.last_step(study.dataset), store.undo),
        ("Redo", history.next_step(study.dataset), store.redo),
    ):
        if step:
            label, change = f"{word}: {plain(step_name(study.dataset, step))}", partial(move, study.name, step)
            st.button(label, key=word.lower(), icon=f":material/{word.lower()}:", on_click=attempt, args=(change,))


def step_name(dataset: Dataset, step: Sequence[Edit]) -> str:
    """With its photograph, if it is about one."""
    key, *others = step[0].values or [""]
    lesion = None if others else dataset.by_id.get(photograph_id(key))
    return step[0].description + (f" ({lesion.image.rpartition('/')[2]})" if lesion else "")
