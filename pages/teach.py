"""Teach: an atlas of colours, a lesson and a quiz from the chosen data set, and the same as one file to hand out."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from melanalysis.dashboard.data.public import offers
from melanalysis.dashboard.frame import page, tabbed
from melanalysis.dashboard.reporting import notebook_button
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.teach.handing_out import hand_out
from melanalysis.dashboard.teach.preparing import cases, side_by_side
from melanalysis.dashboard.teach.results import class_results
from melanalysis.dashboard.teach.showing import details_for, quiz_choices, show_part
from melanalysis.reporting.lesson.pack import PARTS, SYNTHETIC
from melanalysis.reporting.notebooks import teaching_cells

VIEWS: dict[str, Callable[[Study], None]] = {
    **{name.title(): partial(show_part, name=name) for name in PARTS},
    "Side by side": side_by_side,
    "Choose cases": cases,
    "Hand out": hand_out,
    "Class results": class_results,
}

with page("Teach", needs="melanomas") as study:
    if study.dataset.synthetic:
        with st.container(border=True):
            st.markdown(f"**{SYNTHETIC}** Teach from real photographs.")
            offers()
    tabbed(study, VIEWS, "view-of-teaching")
    notebook_button(study, "Teach", teaching_cells(*quiz_choices(), details_for(study)))
