"""Looking after a stored data set: its kind, name, export, combination with others, and deletion."""

import io
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import streamlit as st

from melanalysis.dashboard import imports, writing
from melanalysis.dashboard.data.questions import Editable, kind_control
from melanalysis.dashboard.editing import deletion_button
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.dashboard.writing import Write
from melanalysis.datasets import store
from melanalysis.datasets.combining import combined
from melanalysis.datasets.exporting import write_dataset_zip
from melanalysis.datasets.removing import removal
from melanalysis.errors import MelanalysisError
from melanalysis.progress import Progress


def editable(study: Study) -> Editable:
    dataset = study.dataset
    return Editable(dataset, dataset.key, partial(writing.editing, dataset), partial(writing.setting_kind, dataset))


def managing(study: Study) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        if study.dataset.has_photographs:
            kind_control(replace(editable(study), dataset=study.stored), "Kind of photograph", "kind")
        key = f"new-name-{study.name}"
        with st.form(f"{key}-form", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_input("New name", study.name, key=key)
            writing.submit("Rename", lambda: writing.renaming(study.dataset, st.session_state[key]))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            others = st.multiselect("Combine with", [name for name in store.stored_names() if name != study.name])
            about = "Makes a new data set, and leaves these as they are."
            writing.button("Combine", _combining((study.name, *others)), disabled=not others, help=about)
    with right:
        dataset = study.dataset

        def packed() -> io.BytesIO:
            write_dataset_zip(dataset, content := io.BytesIO())
            return content

        st.caption("An export holds the original photographs, so it is patient data. It imports again, edits and all.")
        st.download_button("Export as a zip", packed, "data-set.zip", on_click="ignore", icon=":material/folder_zip:")
        _removal(study)
        deletion_button(study.name)
        about = "Commands and notebooks that read a folder in place leave small previews of it in the workspace."
        label = "Clear the previews of folders that were only read"
        writing.button(label, writing.clearing_previews(), help=about)
    if study.dataset.stated_credit:
        st.subheader("Credit and licence", anchor=False)
        st.text(study.dataset.stated_credit)


def _combining(parts: tuple[str, ...]) -> Write:
    def work(_: Mapping[str, str], progress: Progress) -> str:
        name = imports.unused_name(" + ".join(parts))
        return store.store(combined([*map(store.open_stored, parts)], name), name, progress).name

    return imports.starting(parts, " + ".join(parts), lambda _: work)


def _removal(study: Study) -> None:
    dataset, lesions = study.stored, study.stored.of_either_kind
    files = {name: f"Table: {name}" for name in dataset.tables}
    files |= {key: lesion.image for key, lesion in lesions.items() if lesion.number == 1}
    files |= {
        skip.file: f"Skipped: {skip.file}" for skip in dataset.skipped if skip.file not in files and not skip.clutter
    }
    with st.popover(
        "Remove patients, photographs or tables…", icon=":material/hide_image:", key=f"removing-{dataset.stamp}"
    ):
        known = sorted({lesion.patient for lesion in lesions.values()} - {""})
        patients = st.multiselect("Patients", known, key=f"patients-{dataset.stamp}", accept_new_options=True)
        chosen = st.multiselect(
            "Photographs or tables", files, format_func=files.__getitem__, key=f"files-{dataset.stamp}"
        )
        if not (chosen or patients):
            return
        try:
            previewed = removal(dataset, chosen, patients)
        except MelanalysisError as error:
            st.warning(plain(error))
            return
        st.markdown(
            f"{plain(previewed)} Their edits and notes go too. Neither this nor any earlier step can then be undone."
        )
        writing.button("Remove for good", writing.removing(previewed), icon=":material/warning:")
