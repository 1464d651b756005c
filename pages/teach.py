"""Teach: a class on melanoma and its mimics from the chosen data set, in the order that a teacher works."""

import streamlit as st

from melanalysis.dashboard.choices import kept
from melanalysis.dashboard.frame import explained, page
from melanalysis.dashboard.teach.handing_out import hand_out
from melanalysis.dashboard.teach.preparing import cases
from melanalysis.dashboard.teach.results import class_results
from melanalysis.dashboard.teach.showing import install, the_class

VIEWS = {"The class": the_class, "Choose cases": cases, "Hand out": hand_out, "Class results": class_results}

with page("Teach", needs="melanomas", others="Every diagnosis") as study:
    install()
    tabs = st.tabs(list(VIEWS), **kept("view-of-teaching", "The class", VIEWS))
    for tab, view in zip(tabs, VIEWS.values(), strict=True):
        if tab.open:
            with tab, explained():
                view(study)
