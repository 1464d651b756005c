"""Readers beside the score, and the lesions that each caught."""

import streamlit as st

from melanalysis.dashboard.components import plot
from melanalysis.dashboard.held_out.outcomes import scored_gallery
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.evaluation.readers import Reader
from melanalysis.reporting.figures.studies import reader_figure
from melanalysis.reporting.study_results import CAUGHT_NOTE, readers_table


def readers_section(study: Study, reader: Reader) -> None:
    st.markdown(plain(reader))
    left, right = st.columns(2, gap="medium")
    with left:
        plot(reader_figure(reader), "reader")
    with right:
        table, tested = study.analysis(("caught", reader), lambda _: reader.table()), reader.evaluation.tested
        classes = {True: tested.target.many.capitalize(), False: f"{tested.others.capitalize()} lesions"}
        positive = st.segmented_control(
            "Who flags which", classes, default=True, required=True, format_func=classes.__getitem__
        )
        table, who = table[table["positive"] == positive], "Readers" if len(reader.each) > 1 else "Reader"
        names = {(1, 1): "Both", (1, 0): "Score alone", (0, 1): f"{who} alone", (0, 0): "Neither"}
        cells = {
            name: table[(table["above_threshold"] == score) & (table["reader_flags"] == flag)]
            for (score, flag), name in names.items()
        }
        for place, (name, rows) in zip((*st.columns(2), *st.columns(2)), cells.items(), strict=True):
            place.button(
                f"{name}: **{len(rows):,}**",
                f"caught-{name}",
                on_click=st.session_state.update,
                args=({"caught": name},),
                type="primary" if st.session_state.get("caught") == name else "secondary",
                width="stretch",
            )
        st.caption(f"Choose one to see its lesions. {CAUGHT_NOTE}")
    if (chosen := st.session_state.get("caught")) in cells:
        scored_gallery(
            study, reader.evaluation, reader.evaluation.rule, cells[chosen].sort_values("score"), "caught-lesions"
        )
    if len(reader.each) > 1:
        st.dataframe(study.analysis(("readers", reader), lambda _: readers_table(reader)), hide_index=True)
