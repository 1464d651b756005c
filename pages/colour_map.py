"""Colour map: every colour in 3D beside the key ones, and the lesions behind each."""

from dataclasses import replace

import streamlit as st

from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.graded_map import GradedMap
from melanalysis.dashboard.choices import kept
from melanalysis.dashboard.colour_map.graded import graded_explorer
from melanalysis.dashboard.colour_map.paper import paper_explorer
from melanalysis.dashboard.colour_map.sources import MapSource, pair_picker, skin_picker, source_picker
from melanalysis.dashboard.frame import download, marks, page, published_toggle
from melanalysis.dashboard.reporting import notebook_button, offer_notebook
from melanalysis.dashboard.settings_form import settings_form
from melanalysis.reporting.notebooks import colour_map_cells, starter_map_notebook


def downloads(source: MapSource, colour_map: ColourMap | GradedMap) -> None:
    paper = isinstance(colour_map, ColourMap)
    with st.container(horizontal=True, vertical_alignment="center"):
        if source.starter:
            offer_notebook(
                "Colour map",
                lambda: starter_map_notebook(
                    source.starter, paper, source.target.name, source.graded_map.settings.against
                ),
            )
        else:
            notebook_button(source.study, "Colour map", colour_map_cells(paper))
        download("Every bin", colour_map.table, "bins", colour_map.synthetic)
        st.download_button(
            "The map",
            colour_map.to_bytes,
            "colour-map.melmap" if paper else "graded-map.melmap",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )


with page("Colour map", marked=False) as study:
    with st.container(horizontal=True, vertical_alignment="bottom", key="map-controls"):
        source, pair = source_picker(study), st.container(horizontal=True, width="content")
        with st.popover("View", icon=":material/palette:"):
            true_colour = st.toggle("Boxes in their true colour", **kept("true-colour", False))
            skin_picker()
        # Each protocol remembers its own choice, so that "As published" starts on the paper's map.
        paper = st.toggle(
            "The paper's map",
            help="The published method: a vote in each bin of red, green and blue, less the skin's.",
            **kept(f"paper-map-{study.settings.protocol.replace(' ', '-')}", study.settings.published),
        )
        if paper or study.settings.published:
            published_toggle()
    if paper:
        study = study.for_melanoma
        own = replace(study, settings=replace(study.settings, against="")) if source.starter else study
        source = replace(source, study=own)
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
        with st.container():  # whatever waits here, the 3D plot below keeps its place, and so its scene
            if not source.starter:
                marks(study)
            colour_map = source.paper_map if paper else source.graded_map
        (paper_explorer if paper else graded_explorer)(study, source, true_colour)
    downloads(source, colour_map)
