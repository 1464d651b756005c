"""Looking after a stored data set: its kind, name, export, combination with others, and deletion."""

import io
from dataclasses import replace
from functools import partial

import streamlit as st

from melanalysis.dashboard import imports
from melanalysis.dashboard.choices import choose
from melanalysis.dashboard.data.questions import Editable, kind_control
from melanalysis.dashboard.deleting import deletion_button
from melanalysis.dashboard.editing import apply, attempt
from melanalysis.dashboard.study import Study
from melanalysis.datasets import store, stored_files
from melanalysis.datasets.combining import combined
from melanalysis.datasets.exporting import write_dataset_zip
from melanalysis.erasing import remove_with_notes


def editable(study: Study) -> Editable:
    def set_kind(kind: str) -> None:
        attempt(lambda: store.change(study.name, lambda dataset: replace(dataset, kind=kind)))

    return Editable(study.dataset, partial(apply, study), set_kind)


def managing(study: Study) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        kind_control(editable(study), "Kind of photograph", "kind")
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
                    lambda _, report: store.store(combined([*map(store.open_stored, parts)], name), name, report).name,
                    name,
                )
    with right:
        dataset = study.dataset

        def packed() -> io.BytesIO:
            write_dataset_zip(dataset, content := io.BytesIO())
            return content

        st.caption("The zip holds the original photographs, so it is patient data. It imports again, edits and all.")
        st.download_button("Export as a zip", packed, "data-set.zip", on_click="ignore", icon=":material/folder_zip:")
        _removal(study)
        deletion_button(study.name)
        about = "Commands and notebooks that read a folder in place leave small previews of it in the workspace."
        if st.button("Clear the previews of folders that were only read", help=about, type="tertiary"):
            stored_files.clear_previews()
            st.success("Cleared.")
    if study.dataset.credit:
        st.subheader("Credit and licence", anchor=False)
        st.text(study.dataset.credit)


def _removal(study: Study) -> None:
    files = {name: f"Table: {name}" for name in study.dataset.tables}
    files |= {key: lesion.image for key, lesion in study.dataset.of_either_kind.items() if lesion.number == 1}
    with st.popover("Remove photographs or tables…", icon=":material/hide_image:"):
        chosen = st.multiselect("To remove", files, format_func=files.__getitem__, key=f"removing-{study.revision}")
        st.caption("A photograph goes with its rows and edits. This cannot be undone, nor can earlier additions then.")
        arguments = (lambda: remove_with_notes(study.name, *chosen),)
        st.button("Remove for good", disabled=not chosen, on_click=attempt, args=arguments)
