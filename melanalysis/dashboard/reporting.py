"""The report, and each page's notebook."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from melanalysis import api
from melanalysis.dashboard.choices import chosen
from melanalysis.dashboard.jobs import is_started
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.dashboard.thresholds.scores import (
    chosen_evaluation,
    chosen_score,
    require_weights,
    score_titles,
    tree_features,
)
from melanalysis.reporting.notebooks import Cell, notebook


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
    score, rule = chosen_score(), chosen().rule
    if rule.kind == "saved":
        rule = chosen_evaluation(study, score)[1]
    st.markdown(
        f"This data set's melanoma colours and both papers' tables, as one page to print or pass on, with the "
        f"threshold that you chose: {plain(score_titles()[score])}, at {rule}. It holds no file names."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        button, photographs = st.container(width="content"), st.checkbox("Include example photographs")
    key = ("report", score, tuple(chosen().features), rule, photographs)
    if not (st.session_state.get("write-report") or is_started((study, key))):
        button.button("Write the report", key="write-report", icon=":material/description:")
        return
    require_weights(score)
    dataset = study.dataset
    options: dict[str, Any] = {"model": score, "features": tree_features(score), "rule": rule}
    report = study.analysis(
        key, lambda progress: api.report(dataset, study.settings, photographs=photographs, progress=progress, **options)
    )
    button.download_button(
        "Download the report", report.html, "report.html", on_click="ignore", type="primary", icon=":material/download:"
    )
