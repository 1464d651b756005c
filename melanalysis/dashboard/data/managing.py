"""Looking after a stored data set: its kind, name, export, combination with others, and deletion."""

import io
from dataclasses import replace

import streamlit as st

from melanalysis.dashboard import imports
from melanalysis.dashboard.choices import bound, choose
from melanalysis.dashboard.editing import attempt
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import counted, plain
from melanalysis.datasets import store
from melanalysis.datasets.combining import combined
from melanalysis.datasets.dataset import KINDS
from melanalysis.reporting.dataset_zip import write_dataset_zip
from melanalysis.teaching.clearing import delete_with_notes


def kind_control(study: Study, label: str, key: str) -> None:
    def change(kind: str) -> None:
        attempt(lambda: store.change(study.name, lambda dataset: replace(dataset, kind=kind)))

    about = "Clinical photographs are taken with an ordinary camera; dermoscopic ones, through a dermatoscope."
    arguments = bound(key, study.dataset.kind or None, change)
    st.segmented_control(label, KINDS, format_func=str.capitalize, required=True, help=about, **arguments)


def managing(study: Study) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        kind_control(study, "Kind of photograph", "kind")
        with st.form("rename", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            key = f"new-name-{study.name}"
            st.text_input("New name", study.name, key=key)
            st.form_submit_button(
                "Rename", on_click=attempt, args=(lambda: choose(data=store.rename(study.name, st.session_state[key])),)
            )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            others = st.multiselect("Combine with", [name for name in store.stored_names() if name != study.name])
            if st.button("Combine", disabled=not others, help="Makes a new data set, and leaves these as they are."):
                parts, name = [study.name, *others], imports.unused_name(" + ".join([study.name, *others]))
                imports.start(
                    lambda _, report: store.store(combined([*map(store.open_stored, parts)], name), name, report).name
                )
    with right:
        dataset = study.dataset

        def packed() -> io.BytesIO:
            write_dataset_zip(dataset, content := io.BytesIO())
            return content

        st.caption("The zip holds the original photographs, so it is patient data. It imports again, edits and all.")
        st.download_button("Export as a zip", packed, "data-set.zip", on_click="ignore", icon=":material/folder_zip:")
        if st.button("Delete this data set…", icon=":material/delete:"):
            _confirm_deletion(study)
    if study.dataset.credit:
        st.subheader("Credit and licence", anchor=False)
        st.text(study.dataset.credit)


@st.dialog("Delete this data set?")
def _confirm_deletion(study: Study) -> None:
    st.markdown(
        f"“{plain(study.name)}” goes for good, with its {counted(len(study.dataset.edits), 'edit')}, our copies of its "
        "photographs and their measurements. Your original files stay."
    )
    if st.button("Delete for good", type="primary"):
        delete_with_notes(study.name)
        choose(data=store.PRACTICE)
        st.rerun()
