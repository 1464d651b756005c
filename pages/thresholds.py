"""Thresholds: what a false-positive budget costs in missed melanomas, on lesions that the model never saw."""

from dataclasses import replace

import streamlit as st

from melanalysis.dashboard.choices import chosen, kept, remembered
from melanalysis.dashboard.frame import fragment, marks, page, tabbed
from melanalysis.dashboard.held_out.adapting import offers, promise
from melanalysis.dashboard.held_out.comparing import comparison, elsewhere
from melanalysis.dashboard.held_out.explorer import explorer
from melanalysis.dashboard.held_out.in_a_clinic import clinic
from melanalysis.dashboard.held_out.outcomes import outcomes
from melanalysis.dashboard.held_out.runs import note_run
from melanalysis.dashboard.held_out.saving import saving
from melanalysis.dashboard.held_out.scores import (
    at_saved_threshold,
    evaluation_and_rule,
    evaluation_of,
    overlay_picker,
    plan_on,
    score_box,
    score_titles,
)
from melanalysis.dashboard.reporting import notebook_button
from melanalysis.dashboard.study import StarterScores, Study
from melanalysis.dashboard.text import plain
from melanalysis.datasets.practice import PRACTICE
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.comparison import are_paired
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.holding import has_promise
from melanalysis.evaluation.plan import Plan
from melanalysis.models.thresholds import Rule
from melanalysis.reporting.notebooks import threshold_cells

SOURCES = {True: "Real: the clinical starter's", False: "Synthetic: the practice set's"}


def overlays(study: Study, plan: Plan, names: list[str]) -> dict[str, Evaluation]:
    rivals = {}
    for name in names:
        try:
            rivals[name] = evaluation_of(study, replace(plan, model=name))
        except MelanalysisError as error:
            st.warning(plain(f"{score_titles(study)[name]} is not overlaid. {error}"))
    return rivals


@fragment
def tuning(study: Study) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if study.name == PRACTICE and is_real():
            st.rerun()
        score_box(study)
        others, offered = overlay_picker(study), st.container(width="content")
    with st.container():  # whatever waits here, the explorer below keeps its place
        plan = plan_on(study)
        (evaluation, rule), saved = evaluation_and_rule(study, plan), at_saved_threshold(study, plan)
        rivals = overlays(study, plan, others)
        if evaluation.scorer.saved_threshold is not None and not saved:
            st.info("These lesions cannot test its saved threshold, so one is set here, within each fold.")
        if has_promise(evaluation):
            promise(study, plan, evaluation)
    with offered:
        offers(study, plan, evaluation)
    rule = explorer(study, evaluation, rule, list(rivals.values()), saved)
    for shown in (evaluation, *rivals.values()):
        note_run(study, shown, rule if shown is evaluation else Rule())

    def compare(study: Study) -> None:
        comparison(study, plan, evaluation, list(rivals), rule)
        elsewhere(study, plan, evaluation, rule)

    parts = {
        "Lesions": lambda study: outcomes(study, evaluation, rule),
        "In a clinic": lambda study: clinic(study, evaluation, rule),
        "Compare": compare,
    }
    if study.dataset.has_photographs:
        parts["Save a model"] = lambda study: saving(study, plan, evaluation, rule)
    tabbed(study, parts, "view-of-thresholds")
    paired = [other for other, rival in rivals.items() if are_paired(evaluation, rival)]
    notebook_button(study, "Thresholds", threshold_cells(replace(plan, rule=rule), paired))


def is_real() -> bool:
    """Drawings say nothing about melanoma, so the starter's scores stand in for them until the user says otherwise."""
    return st.selectbox("Lesions", SOURCES, format_func=SOURCES.__getitem__, width=260, **kept("real-scores", True))


@fragment
def starters_scores(study: StarterScores) -> None:
    if not is_real():
        st.rerun()
    plan = replace(chosen().plan, model=study.model)
    evaluation, rule = evaluation_and_rule(study, plan)
    rule = explorer(study, evaluation, rule, [], None)
    st.caption("The starter's cross-validated scores of MILK10k's clinical photographs, which do not come with it.")
    st.subheader("In a clinic", anchor=False)
    clinic(study, evaluation, rule)


with page("Thresholds", marked=False, both_kinds=True) as study:
    if study.name == PRACTICE and remembered("real-scores", True):
        marks(real := StarterScores.beside(study))
        starters_scores(real)
    else:
        marks(study)
        tuning(study)
