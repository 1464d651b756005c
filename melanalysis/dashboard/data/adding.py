"""Bringing photographs in: by upload, by a path on this computer, or from a public collection."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace

import streamlit as st

from melanalysis.dashboard import imports, writing
from melanalysis.dashboard.data.public import public_data
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.dashboard.writing import Write
from melanalysis.datasets import store
from melanalysis.datasets.dataset import KINDS
from melanalysis.datasets.loading import propose
from melanalysis.datasets.proposal import Proposal
from melanalysis.datasets.reading.uploads import uploaded
from melanalysis.errors import MelanalysisError
from melanalysis.progress import Progress

_FILES, _FOLDER, _PATH, _PUBLIC = _WAYS = ("Zip or files", "Folder", "Path on this computer", "Public collections")


def adding_form(study: Study) -> None:
    done = imports.round_number()
    way = st.segmented_control("From", _WAYS, default=_FILES, required=True, label_visibility="collapsed")
    if way == _PUBLIC:
        public_data()
        return
    st.caption(
        "Masks, such as `12_mask.png` for `12.jpg`, or outlines are optional. Diagnoses come from class folders "
        "(`melanoma/`, `nevus/`) or from a CSV or Excel table among the files. A table with scores "
        "needs no photographs. You see how they are read before anything is stored. Your files are copied, never "
        "changed."
    )
    if way == _PATH:
        left, right = st.columns(2)
        left.text_input("Folder or zip", key=f"path-{done}", help="Best for large collections.")
        right.text_input("Label table, if it lies elsewhere", key=f"labels-{done}")
    elif way == _FOLDER:
        st.file_uploader("A folder", accept_multiple_files="directory", key=f"folder-{done}")
    else:
        st.file_uploader(
            "A zip, a table, or photographs, masks and a table", accept_multiple_files=True, key=f"files-{done}"
        )
    adding = not study.dataset.synthetic and st.toggle(
        f"Add to “{plain(study.name)}”",
        key=f"adding-{done}",
        help="More photographs, or masks or a table for those it has.",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not adding:
            st.text_input("Name", key=f"name-{done}", placeholder="The zip's or folder's own", width=280)
            st.segmented_control("Kind of photograph", KINDS, format_func=str.capitalize, key=f"kind-{done}")
        write = Write((done, study.name), lambda: _importing(done, study.name).carry_out())
        writing.button("Import", write, type="primary", icon=":material/add:")


def _importing(done: int, target: str) -> Write:
    """From the form as it stands when its button is pressed."""
    form = {name: st.session_state.get(f"{name}-{done}") for name in ("path", "labels", "name", "kind", "adding")}
    files = st.session_state.get(f"files-{done}") or st.session_state.get(f"folder-{done}") or []
    path, labels, typed = (str(form[name] or "").strip() for name in ("path", "labels", "name"))
    if not files and not path:
        raise MelanalysisError("Choose files, or give a path, first.")

    def prepare(uploads: ExitStack) -> imports.Work:
        name = target if form["adding"] else typed and store.free_name(typed)
        source = uploads.enter_context(uploaded(files)) if files else path

        def work(answers: Mapping[str, str], progress: Progress) -> Proposal:
            existing = store.open_stored(target) if form["adding"] else None
            read = propose(source, labels or None, answers.get("image_column"), existing, progress)
            read = replace(read, kind=form["kind"] or read.kind)
            proposal = Proposal(read, name or imports.unused_name(read.name), existing)
            len(proposal.dataset.questions)  # worked out here, where it does not hold up the page
            return proposal

        return work

    about = (path, labels, *(file.file_id for file in files))
    return imports.starting(about, target if form["adding"] else typed or "New photographs", prepare)
