"""The one screen before files are stored: how they are read, what follows, and what is still open."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from melanalysis.dashboard import writing
from melanalysis.dashboard.data.columns import column_types
from melanalysis.dashboard.data.labels import patients_from_names, table_columns, words_table
from melanalysis.dashboard.data.questions import Editable, questions
from melanalysis.dashboard.frame import answer
from melanalysis.dashboard.imports import Import
from melanalysis.dashboard.text import counted, plain
from melanalysis.dashboard.writing import Write
from melanalysis.datasets.anonymous import patients_phrase
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.edits import Edit
from melanalysis.datasets.proposal import Proposal

_SAME_NAME = {"keep": "Keep both", "replace": "Replace the old one", "skip": "Skip the new one"}


def proposal_screen(pending: Import, proposal: Proposal) -> None:
    def editing(edit: Edit) -> Write:
        return pending.changing(edit, lambda now: now if edit in now.answers[-1:] else now.answered(edit))

    def setting_kind(kind: str) -> Write:
        return pending.changing(kind, lambda now: replace(now, read=replace(now.read, kind=kind)))

    dataset, added = proposal.dataset, proposal.addition
    target = Editable(dataset, pending.turn, editing, setting_kind)
    undecided = dataset.has_both_kinds and not dataset.kind
    held = counted(len(dataset), "lesion") + patients_phrase(dataset.lesions)
    held = f"{len(dataset):,} photographs of both kinds" if undecided else held
    answer(f"Nothing is stored yet. **{plain(proposal.name)}** would hold {held}.")
    with st.container(horizontal=True, vertical_alignment="center"):
        writing.button("Add them" if added else "Store them", pending.storing(), type="primary", disabled=undecided)
        writing.button("Discard", pending.discarding())
        if answers := proposal.answers:
            back = pending.changing(
                answers, lambda now: replace(now, answers=answers[:-1]) if now.answers == answers else now
            )
            writing.button(f"Undo: {plain(answers[-1].description)}", back, icon=":material/undo:", type="tertiary")
    if proposal.was_stale:
        st.warning("The data set was changed somewhere else, so nothing was added. This is what adding would do now.")
    if added and added.namesakes:
        st.segmented_control(
            f"**{counted(len(added.namesakes), 'photograph')} with the name of another here**",
            _SAME_NAME,
            default=proposal.same_name,
            format_func=_SAME_NAME.__getitem__,
            required=True,
            help="A new version keeps the old one's diagnosis, rows and notes. Its border is its own.",
            **writing.control(
                ("same name", pending.turn),
                proposal.same_name,
                lambda way: pending.changing(way, lambda now: replace(now, same_name=way)),
            ),
        )
    questions(target)

    if added:
        st.subheader("What changes", anchor=False)
        st.markdown(", ".join(f"**{count:,}** {change}" for change, count in added.counts().items()) + ".")
        if len(notable := added.changes[added.changes["change"] != "already here"]):
            st.dataframe(
                notable.rename(columns=str.capitalize), hide_index=True, height=min(250, 38 + 35 * len(notable))
            )

    left, right = st.columns([2, 3], gap="medium")
    with left:
        st.subheader("Counts", anchor=False)
        counts = dataset.counts()[["lesions", "groups"]].rename(index=lambda name: NAMES.get(name, "No diagnosis"))
        st.dataframe(counts.set_axis(["Lesions", "Patients, at most"], axis=1).rename_axis("Diagnosis"))
        if automatic := sum(lesion.border_kind == "automatic" for lesion in dataset):
            st.caption(f"{counted(automatic, 'lesion')} without a mask will get an automatic border.")
        if dataset.tables and not any(lesion.patient for lesion in dataset):
            st.warning(
                "No column is read as the patient. If one names them, choose it below: it keeps their lesions together."
            )
    with right:
        st.subheader("Words", anchor=False)
        words_table(target)

    if tables := [
        name
        for name in dataset.tables
        if not added or dataset.tables[name].batch > max((x.batch for x in added.before.tables.values()), default=-1)
    ]:
        st.subheader("Columns", anchor=False)
        column_types(target)
    for name in tables:
        table_columns(target, name, partial(pending.reading_again, "image_column"))
    if (names := st.expander("Patients from file names", key="patients-from-names", on_change="rerun")).open:
        with names:
            patients_from_names(target)
    if problems := [(skip.file, skip.reason) for skip in dataset.skipped if not skip.clutter]:
        st.subheader(f"Not used: {len(problems):,}", anchor=False)
        st.dataframe(pd.DataFrame(problems, columns=["File", "Reason"]), hide_index=True)
