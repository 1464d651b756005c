"""Deleting a data set from the page, even one that cannot be opened."""

import streamlit as st

from melanalysis.dashboard.choices import choose
from melanalysis.dashboard.text import plain
from melanalysis.datasets.store import PRACTICE
from melanalysis.erasing import delete_with_notes
from melanalysis.errors import MelanalysisError


def deletion_button(name: str) -> None:
    if st.button("Delete this data set…", icon=":material/delete:"):
        _confirm(name)


@st.dialog("Delete this data set?")
def _confirm(name: str) -> None:
    st.markdown(
        f"“{plain(name)}” goes for good, with its edits, our copies of its photographs and their measurements. "
        "Your original files stay."
    )
    if st.button("Delete for good", type="primary"):
        try:
            delete_with_notes(name)
        except (MelanalysisError, OSError) as error:
            st.session_state["failure"] = str(error)
        choose(data=PRACTICE)
        st.rerun()
