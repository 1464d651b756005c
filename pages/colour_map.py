"""Colour map: which colours mark melanoma, then every colour in 3D and the lesions behind each."""

from dataclasses import replace

import streamlit as st

from melanalysis.dashboard.choices import kept
from melanalysis.dashboard.colour_map.answer import comparison, graded_answer
from melanalysis.dashboard.colour_map.graded import graded_explorer
from melanalysis.dashboard.colour_map.paper import paper_answer, paper_explorer
from melanalysis.dashboard.colour_map.sources import MapSource, pair_picker, skin_picker, source_picker
from melanalysis.dashboard.frame import download, link, marks, page
from melanalysis.dashboard.reporting import notebook_button, offer_notebook
from melanalysis.dashboard.settings_form import settings_form
from melanalysis.reporting.notebooks import colour_map_cells, starter_map_notebook


def downloads(source: MapSource, paper: bool) -> None:
    colour_map = source.paper_map if paper else source.graded_map
    with st.container(horizontal=True, vertical_alignment="center"):
        link("Thresholds", "Next: tune a threshold")
        if source.starter:
            offer_notebook(
                "Colour map",
                lambda: starter_map_notebook(
                    source.starter, paper, source.target.name, source.graded_map.settings.against
                ),
            )
        else:
            notebook_button(source.study, "Colour map", colour_map_cells(paper))
        download("Every bin, as a table", colour_map.table, "bins", colour_map.synthetic)
        st.download_button(
            "The map, as a file",
            colour_map.to_bytes,
            "colour-map.melmap" if paper else "graded-map.melmap",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )


with page("Colour map", marked=False) as study:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        source = source_picker(study)
        pair = st.container(horizontal=True, width="content", gap="medium")
        skin_picker()
        # Each protocol remembers its own choice, so that "As published" starts on the paper's map.
        paper = st.toggle(
            "The paper's map",
            help="The published method: a vote in each bin of red, green and blue, less the skin's.",
            **kept(f"paper-map-{study.settings.protocol.replace(' ', '-')}", study.settings.published),
        )
    if paper:
        study = study.for_melanoma
        source = replace(
            source, study=replace(study, settings=replace(study.settings, against="")) if source.starter else study
        )
    else:
        with pair:
            study = (source := pair_picker(source)).study
    body, settings = st.container(), st.container()
    if not source.starter:
        # The form is drawn before training, so that settings which leave nothing to train on can be undone.
        with settings.expander("Training settings", icon=":material/settings:"):
            own_sections = ("The paper's map",) if paper else ()
            settings_form(*own_sections, "Surrounding skin", "Testing")
    with body:
        with st.container():  # whatever it holds, the 3D plot below keeps its place, and so its scene
            if not source.starter:
                marks(study)
            (paper_answer if paper else graded_answer)(source)
        with st.container(key="two-maps"):
            comparison(source)
        st.subheader("Every colour", anchor=False)
        (paper_explorer if paper else graded_explorer)(study, source)
    downloads(source, paper)
