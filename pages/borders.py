"""Borders: review the automatic ones, least certain first, and correct any by hand."""

from collections import Counter
from collections.abc import Sequence

import streamlit as st

from melanalysis.dashboard import writing
from melanalysis.dashboard.border_editor import Decision, border_editor
from melanalysis.dashboard.editing import lesion_controls, step_name, undo_button
from melanalysis.dashboard.frame import answer, link, page, tabbed
from melanalysis.dashboard.gallery import file_name
from melanalysis.dashboard.lesion_dialog import lesion_details
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import counted
from melanalysis.datasets import edits, history, store
from melanalysis.datasets.commands import Command
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.edits import Edit
from melanalysis.datasets.review import outlined_earlier, review_queue
from melanalysis.imaging.borders import Border
from melanalysis.imaging.lesion import BORDER_KINDS, Lesion

READY = 4
"""How many photographs wait in the browser, so that the next shows at once."""


def queue_of(study: Study) -> list[tuple[Lesion, float]]:
    dataset = study.dataset
    queue = study.for_any_settings.analysis("queue", lambda report: review_queue(dataset, report))
    return [(lesion, certainty) for lesion, certainty in queue if lesion.id not in study.left_out]


def decider(study: Study) -> Decision:
    dataset = study.dataset

    def make(edit: Edit, seen: object) -> None:
        writing.commanding(Command(dataset.name, dataset.key, (edit,), (seen,))).carry_out()

    def move(forward: bool) -> None:
        """Keys may come faster than the page, so the step is one that this tab has either shown or made."""
        now, known = store.open_stored(study.name), st.session_state.get("own-steps", set())
        step = history.next_step(now) if forward else history.last_step(now)
        if is_about_borders(step) and (step[0].step in known or step[0] in (*dataset.edits, *dataset.undone)):
            writing.undoing(now, forward).carry_out()

    def decide(action: str, lesion: Lesion | None, border: Border) -> None:
        put_off, last = st.session_state.setdefault("put-off", {}), last_put_off(study.name)
        if action == "undo" and last:
            del put_off[last]
        elif action in ("undo", "redo"):
            move(forward=action == "redo")
        elif lesion and action == "save":
            make(edits.set_border(lesion, border), lesion.border)
        elif lesion and action == "another":
            edit = edits.add_lesion(lesion, border)
            st.session_state["notice"] = "Lesion added. Give it a diagnosis here."
            st.session_state.update({"editing": next(iter(edit.values)), "view-of-borders": "Any lesion"})
            make(edit, Border())  # last, as a decision that is interrupted is made again
        elif lesion and action == "exclude":
            make(edits.exclude(lesion.id), lesion.excluded)
        elif lesion:
            put_off.pop(lesion.id, None)
            put_off[lesion.id] = study.name, len(store.open_stored(study.name).edits)

    return decide


def last_put_off(name: str) -> str:
    """The lesion that Next has passed over, if nothing has been edited since."""
    for lesion_id, when in reversed(st.session_state.get("put-off", {}).items()):
        return lesion_id if when == (name, len(store.open_stored(name).edits)) else ""
    return ""


def is_about_borders(step: Sequence[Edit]) -> bool:
    """Other steps are taken back on the Data page, where they were made."""
    return bool(step) and all(edit.subject in ("border", "border method", "excluded") for edit in step)


def review(study: Study) -> None:
    put_off = {lesion_id: place for place, lesion_id in enumerate(st.session_state.get("put-off", {}), start=1)}
    certainty = dict(sorted(queue_of(study), key=lambda entry: put_off.get(entry[0].id, 0)))

    def describe(lesion: Lesion) -> tuple[str, str]:
        problem = " · its mask could not be used" if lesion.mask_problem else ""
        return file_name(lesion), f"Automatic border, certainty {certainty[lesion]:.0%}{problem}"

    if not certainty:
        st.success("Nothing is waiting for review.")
    steps = {"undo": history.last_step(study.dataset), "redo": history.next_step(study.dataset)}
    options: dict[str, bool | str] = {"queue": True, "several": True}
    options |= {action: step_name(study.dataset, step) for action, step in steps.items() if is_about_borders(step)}
    options |= {"undo": "Next"} if last_put_off(study.name) else {}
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
        lesion_controls(study.dataset, lesion)
        if lesion.border != Border():
            label = "Remove this lesion" if lesion.added else "Back to the original"
            writing.button(label, writing.editing(study.dataset, edits.reset_border(lesion)))

    def describe(lesion: Lesion) -> tuple[str, str]:
        return NAMES.get(lesion.diagnosis or "", "No diagnosis"), BORDER_KINDS[lesion.border_kind]

    border_editor("editor", [lesion], study.settings, decider(study), describe, several=True)
    with st.container(horizontal=True):
        undo_button(study.dataset)
    if st.toggle("Show what is measured", value=len(study.dataset) < 2000):
        lesion_details(study, lesion.id)


with page("Borders", needs="photographs") as study:
    waiting, kinds = len(queue_of(study)), Counter(lesion.border_kind for lesion in study.dataset)
    if waiting:
        answer(f"**{counted(waiting, 'automatic border')}** to review, the least certain first.")
    else:
        answer("Every border came with the photographs, or has been reviewed.")
    if earlier := outlined_earlier(study.dataset):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                f"{counted(earlier, 'border')} came from an earlier method. Finding them again can change your "
                "figures, and can be undone.",
                width="stretch",
            )
            writing.button("Find them again", writing.editing(study.dataset, edits.outline_again()))
    parts = {"Review": review, "Any lesion": any_lesion}
    if "view" not in st.query_params:
        st.session_state.setdefault("view-of-borders", "Review" if waiting else "Any lesion")
    tabbed(study, parts, "view-of-borders")
    st.caption(". ".join(f"{BORDER_KINDS[kind]}: {count:,}" for kind, count in kinds.items()) + ".")
    link("Colour map", "Next: see the melanoma colours")
