"""The lesions behind a colour or a bin."""

from collections.abc import Hashable, Sequence

import streamlit as st

from melanalysis.dashboard.choices import kept
from melanalysis.dashboard.colour_map.sources import MapSource
from melanalysis.dashboard.gallery import Drawing, gallery, held_out_heat_map, plain_photograph
from melanalysis.errors import MelanalysisError
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.reporting.figures.heat_maps import HEAT_LEGEND

_OVERLAYS = ("These pixels", "Heat map", "Photograph")


def lesions_with(
    source: MapSource, key: str, covers: Sequence[tuple[MeasuredLesion, float]], of: str, lit: Drawing, what: Hashable
) -> None:
    """A gallery of lesions, each with the share ``of`` it that is in question. ``lit`` marks ``what`` that is."""
    if not covers:
        return
    draws = {"These pixels": lit, "Photograph": plain_photograph}
    with st.container(horizontal=True, vertical_alignment="center"):
        options = kept(f"{key}-overlay", _OVERLAYS[0], _OVERLAYS)
        overlay = st.segmented_control("Overlay", _OVERLAYS, required=True, label_visibility="collapsed", **options)
        if overlay == "Heat map":
            try:
                draws[overlay] = held_out_heat_map(source.study.evaluation_of("graded"))
                st.html(HEAT_LEGEND, width=340)
                st.caption("The graded score, by a map that never saw the lesion.")
            except MelanalysisError:
                st.caption("There are too few lesions to score each by a map that never saw it.")
        elif overlay == "These pixels":
            st.caption(f"In yellow, with their share of {of}.")
    shares = {lesion.id: share for lesion, share in covers}
    gallery(
        source.study,
        [lesion for lesion, _ in covers],
        key,
        caption=lambda lesion: f"{100 * shares[lesion.id]:.2g}%" if shares[lesion.id] < 0.995 else "100%",
        draw=draws.get(overlay, plain_photograph),
        drawn_for=(what, overlay),
    )
