"""The report, and each page's notebook."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import streamlit as st

from melanalysis import api
from melanalysis.dashboard.choices import chosen, kept
from melanalysis.dashboard.jobs import is_started
from melanalysis.dashboard.own_study.plan import analyses_of, both_kinds, plan_of
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.dashboard.thresholds.in_a_clinic import prevalence
from melanalysis.dashboard.thresholds.scores import (
    chosen_evaluation,
    chosen_rule,
    chosen_score,
    score_titles,
)
from melanalysis.reporting.notebooks import Cell, notebook
from melanalysis.reporting.report import build_report


def notebook_button(study: Study, title: str, cells: Sequence[Cell]) -> None:
    dataset, cohort = study.dataset.facts, study.cohort
    offer_notebook(title, lambda: notebook(title, dataset, cohort, cells))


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
    score = chosen_score(study)
    rule = chosen_rule(study, score)
    rule = chosen_evaluation(study, score)[1] if rule.kind == "saved" else rule
    st.markdown(
        f"These lesions, their melanoma colours and the analyses of the Study page, with methods, to print or to edit. "
        f"The score is the one that you chose: {plain(score_titles(study)[score])}, at {rule}. It names no patient."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        buttons = st.container(horizontal=True, width="content")
        photographs = st.checkbox("Include example photographs", **kept("report-photographs", False))
        appendix = st.checkbox("Add the two papers' tables, as an appendix", **kept("report-appendix", False))
    plan = plan_of(study)
    key = ("report", plan, tuple(chosen().features), rule, prevalence(), photographs, appendix)
    if not (st.session_state.get("write-report") or is_started((study, key))):
        buttons.button("Write the report", key="write-report", icon=":material/description:")
        return
    dataset, cohort, found = (
        study.dataset.facts,
        study.cohort_for(score),
        analyses_of(study, plan, both_kinds(study, plan)),
    )
    found = replace(found, tried=len(api.runs(found.evaluation.tested)))
    report = study.analysis(key, lambda progress: build_report(dataset, cohort, found, photographs, appendix, progress))
    for label, content, name in (
        ("Download the report", report.html, "report.html"),
        ("For Word", report.word, "report.docx"),
    ):
        buttons.download_button(label, content, name, on_click="ignore", type="primary", icon=":material/download:")
