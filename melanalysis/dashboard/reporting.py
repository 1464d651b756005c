"""The report, and each page's notebook."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import streamlit as st

from melanalysis.dashboard.choices import chosen
from melanalysis.dashboard.jobs import is_started
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.dashboard.thresholds.scores import evaluation_of, score_title
from melanalysis.exports.notebooks import Cell, notebook
from melanalysis.exports.report import build_report
from melanalysis.features.catalogue import FEATURES
from melanalysis.models.registry import MODELS, default_model


def notebook_button(study: Study, title: str, cells: Sequence[Cell]) -> None:
    dataset = study.dataset
    offer_notebook(title, lambda: notebook(title, dataset, study.settings, cells))


def offer_notebook(title: str, write: Callable[[], bytes]) -> None:
    st.download_button(
        "Download as notebook",
        write,
        f"{title.lower().replace(' ', '-')}.ipynb",
        on_click="ignore",
        type="tertiary",
        icon=":material/terminal:",
    )


def report_button(study: Study) -> None:
    score = chosen().score if chosen().score in (*MODELS, *FEATURES) else default_model(study.settings)
    rule = chosen().rule
    st.markdown(
        f"This data set's melanoma colours and both papers' tables, as one page to print or pass on, with the "
        f"threshold that you chose: {plain(score_title(score))}, at {rule}. It holds no file names."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        button, photographs = st.container(width="content"), st.checkbox("Include example photographs")
    key = ("report", score, tuple(chosen().features), rule, photographs)
    if not (st.session_state.get("write-report") or is_started((study, key))):
        button.button("Write the report", key="write-report", icon=":material/description:")
        return
    dataset, cohort, evaluation = study.dataset, study.cohort, replace(evaluation_of(study, score), rule=rule)
    report = study.analysis(key, lambda progress: build_report(dataset, cohort, evaluation, photographs, progress))
    button.download_button(
        "Download the report", report.html, "report.html", on_click="ignore", type="primary", icon=":material/download:"
    )
