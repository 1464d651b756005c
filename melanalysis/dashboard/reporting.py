"""The report, and each page's notebook."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import streamlit as st

from melanalysis import api
from melanalysis.dashboard.choices import kept
from melanalysis.dashboard.frame import link
from melanalysis.dashboard.held_out.questions import analyses_of, whole_plan
from melanalysis.dashboard.held_out.scores import evaluation_and_rule, plan_on, score_titles
from melanalysis.dashboard.jobs import is_started
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.models.resolving import scorer_named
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
    if not (plan := plan_on(study)).model:
        link("Study", "Choose a score to report on")
        return
    rule = plan.rule
    if rule.kind == "saved":
        rule = plan.budget if scorer_named(plan.model).learns else evaluation_and_rule(study, plan)[1]
    st.markdown(f"{plain(score_titles(study)[plan.model])}, at {rule}, with this page's analyses. It names no patient.")
    with st.container(horizontal=True, vertical_alignment="center"):
        buttons = st.container(horizontal=True, width="content")
        photographs = appendix = False
        if study.dataset.has_photographs:
            photographs = st.checkbox("Include example photographs", **kept("report-photographs", False))
        if study.dataset.has_photographs and study.for_melanoma is study:
            appendix = st.checkbox("Add the two papers' tables, as an appendix", **kept("report-appendix", False))
    key = ("report", plan, photographs, appendix)
    if not (st.session_state.get("write-report") or is_started((study, key))):
        buttons.button("Write the report", key="write-report", icon=":material/description:")
        return
    dataset, cohort, found = study.dataset.facts, study.cohort_for(plan.model), analyses_of(study, whole_plan(study))
    found = replace(found, tried=len(api.runs(found.evaluation.tested)))
    report = study.analysis(key, lambda progress: build_report(dataset, cohort, found, photographs, appendix, progress))
    for label, content, name in (
        ("Download the report", report.html, "report.html"),
        ("For Word", report.word, "report.docx"),
    ):
        buttons.download_button(label, content, name, on_click="ignore", type="primary", icon=":material/download:")
