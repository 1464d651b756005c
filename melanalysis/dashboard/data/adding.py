"""Bringing photographs in: by upload, by a path on this computer, or from a public collection."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace

import streamlit as st

from melanalysis.dashboard import imports
from melanalysis.dashboard.data.public import public_data
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.datasets import store
from melanalysis.datasets.dataset import KINDS
from melanalysis.datasets.loading import propose
from melanalysis.datasets.proposal import Proposal
from melanalysis.datasets.reading.uploads import uploaded
from melanalysis.errors import MelanalysisError
from melanalysis.progress import Progress

_FILES, _FOLDER, _PATH, _PUBLIC = _WAYS = ("Zip or files", "Folder", "Path on this computer", "Public collections")


def adding_form(study: Study) -> None:
    # Keyed by the number of imports so far, so that the form is empty again after each.
    done = st.session_state.get("arrived", 0)
    way = st.segmented_control("From", _WAYS, default=_FILES, required=True, label_visibility="collapsed")
    if way == _PUBLIC:
        public_data()
        return
    st.caption(
        "Masks, such as `12_mask.png` for `12.jpg`, or outlines are optional. Diagnoses come from class folders "
        "(`melanoma/`, `nevus/`) or from a CSV or Excel table among the files. You see how they "
        "are read before anything is stored. Your files are copied, never changed."
    )
    files, path, labels = [], "", ""
    if way == _PATH:
        left, right = st.columns(2)
        path = left.text_input("Folder or zip", key=f"path-{done}", help="Best for large collections.")
        labels = right.text_input("Label table, if it lies elsewhere", key=f"labels-{done}").strip()
    elif way == _FOLDER:
        files = st.file_uploader("A folder", accept_multiple_files="directory", key=f"folder-{done}")
    else:
        files = st.file_uploader(
            "A zip, or photographs, masks and a table", accept_multiple_files=True, key=f"files-{done}"
        )
    adding = not study.dataset.synthetic and st.toggle(
        f"Add to “{plain(study.name)}”",
        key=f"adding-{done}",
        help="More photographs, or masks or a table for those it has.",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name, kind = "", None
        if not adding:
            name = st.text_input("Name", key=f"name-{done}", placeholder="The zip's or folder's own", width=280).strip()
            kind = st.segmented_control("Kind of photograph", KINDS, format_func=str.capitalize, key=f"kind-{done}")
        if not st.button("Import", type="primary", icon=":material/add:"):
            return
    if not files and not path.strip():
        st.info("Choose files, or give a path, first.")
        return
    target, uploads = study.name, ExitStack()
    try:
        name = target if adding else name and store.free_name(name)
        source = uploads.enter_context(uploaded(files)) if files else path
    except MelanalysisError as error:
        st.error(plain(error))
        return

    def work(answers: Mapping[str, str], progress: Progress) -> Proposal:
        existing = store.open_stored(target) if adding else None
        read = propose(source, labels or None, answers.get("image_column"), existing, progress)
        proposal = Proposal(replace(read, kind=kind or read.kind), name, existing)
        len(proposal.dataset)  # worked out here, where it does not hold up the page
        return proposal

    imports.start(work, name or "New photographs", uploads)
