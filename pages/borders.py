"""Borders: review the automatic ones, least certain first, and correct any by hand."""

from collections import Counter

import streamlit as st

from melanalysis.dashboard.border_editor import Decision, border_editor
from melanalysis.dashboard.editing import apply, lesion_controls, undo_button
from melanalysis.dashboard.frame import answer, link, page, tabbed
from melanalysis.dashboard.gallery import file_name
from melanalysis.dashboard.lesion_dialog import lesion_details
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import counted
from melanalysis.datasets import edits, store
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.review import review_queue
from melanalysis.imaging.borders import Border
from melanalysis.imaging.lesion import BORDER_KINDS, Lesion

READY = 4
"""How many photographs wait in the browser, so that the next shows at once."""


def queue_of(study: Study) -> list[tuple[Lesion, float]]:
    dataset = study.dataset
    return study.analysis("queue", lambda report: review_queue(dataset, report))


def decider(study: Study) -> Decision:
    def decide(action: str, lesion: Lesion | None, border: Border) -> None:
        if action == "undo":
            store.undo(study.name)
        elif lesion and action == "save":
            store.edit(study.name, edits.set_border(lesion, border))
        elif lesion and action == "another":
            edit = edits.add_lesion(lesion, border)
            store.edit(study.name, edit)
            st.session_state["notice"] = "Lesion added. Give it a diagnosis here."
            st.session_state.update({"editing": next(iter(edit.values)), "view-of-borders": "Any lesion"})
        elif lesion and action == "exclude":
            store.edit(study.name, edits.exclude(lesion.id))
        elif lesion:
            put_off = st.session_state.setdefault("put-off", {})
            put_off[lesion.id] = max(put_off.values(), default=0) + 1

    return decide


def review(study: Study) -> None:
    put_off = st.session_state.get("put-off", {})
    certainty = dict(sorted(queue_of(study), key=lambda entry: put_off.get(entry[0].id, 0)))

    def describe(lesion: Lesion) -> tuple[str, str]:
        problem = " · its mask could not be used" if lesion.mask_problem else ""
        return file_name(lesion), f"Automatic border, certainty {certainty[lesion]:.0%}{problem}"

    if not certainty:
        st.success("Nothing is waiting for review.")
    last = study.dataset.edits[-1].subject if study.dataset.edits else ""
    options = {"queue": True, "several": True, "undoable": last in ("border", "excluded")}
    border_editor("review", list(certainty)[:READY], study.settings, decider(study), describe, **options)


def any_lesion(study: Study) -> None:
    lesions = study.dataset.by_id
    if st.session_state.get("editing") not in lesions:
        st.session_state.pop("editing", None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        lesion = lesions[
            st.selectbox(
                "Lesion", lesions, format_func=lambda key: lesions[key].name, key="editing", persist_state="session"
            )
        ]
        lesion_controls(study, lesion)
        if lesion.border != Border():
            label = "Remove this lesion" if lesion.added else "Back to the original"
            st.button(label, on_click=apply, args=(study, edits.reset_border(lesion)))

    def describe(lesion: Lesion) -> tuple[str, str]:
        return NAMES.get(lesion.diagnosis or "", "No diagnosis"), BORDER_KINDS[lesion.border_kind]

    border_editor("editor", [lesion], study.settings, decider(study), describe, several=True)
    undo_button(study)
    if st.toggle("Show what is measured", value=len(study.dataset) < 2000):
        lesion_details(study, lesion.id)


with page("Borders") as study:
    waiting, kinds = len(queue_of(study)), Counter(lesion.border_kind for lesion in study.dataset)
    if waiting:
        answer(f"**{counted(waiting, 'automatic border')}** to review, the least certain first.")
    else:
        answer("Every border came with the photographs, or has been reviewed.")
    parts = {"Review": review, "Any lesion": any_lesion}
    if "view" not in st.query_params:
        st.session_state.setdefault("view-of-borders", "Review" if waiting else "Any lesion")
    tabbed(study, parts, "view-of-borders")
    st.caption(". ".join(f"{BORDER_KINDS[kind]}: {count:,}" for kind, count in kinds.items()) + ".")
    link("Colour map", "Next: see the melanoma colours")
