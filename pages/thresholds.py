"""Thresholds: what a false-positive budget costs in missed melanomas, on lesions that the model never saw."""

from dataclasses import replace

import streamlit as st

from melanalysis.dashboard.frame import fragment, page, tabbed
from melanalysis.dashboard.held_out.adapting import offers, promise
from melanalysis.dashboard.held_out.comparing import comparison, elsewhere
from melanalysis.dashboard.held_out.explorer import explorer
from melanalysis.dashboard.held_out.in_a_clinic import clinic
from melanalysis.dashboard.held_out.outcomes import by_subgroup, outcomes
from melanalysis.dashboard.held_out.runs import note_run
from melanalysis.dashboard.held_out.saving import saving
from melanalysis.dashboard.held_out.scores import (
    at_saved_threshold,
    evaluation_and_rule,
    evaluation_of,
    plan_on,
    score_picker,
)
from melanalysis.dashboard.held_out.trials_table import trials_table
from melanalysis.dashboard.reporting import notebook_button
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.evaluation.comparison import are_paired
from melanalysis.evaluation.holding import has_promise
from melanalysis.models.thresholds import Rule
from melanalysis.reporting.notebooks import threshold_cells
from melanalysis.reporting.results import CAVEAT, design_sentences

TRIALS = "The paper's trials"


@fragment
def tuning(study: Study, others: list[str]) -> None:
    with st.container():  # whatever waits here, the explorer below keeps its place
        plan = plan_on(study)
        (evaluation, rule), saved = evaluation_and_rule(study, plan), at_saved_threshold(study, plan)
        rivals = {other: evaluation_of(study, replace(plan, model=other)) for other in others}
        if evaluation.scorer.saved_threshold is not None and not saved:
            st.info("These lesions cannot test its saved threshold, so one is set here, within each fold.")
        offers(study, plan, evaluation)
    rule = explorer(study, evaluation, rule, list(rivals.values()), saved)
    st.caption(f"{plain(design_sentences(evaluation))} {CAVEAT}")
    if has_promise(evaluation):
        promise(study, plan, evaluation)
    for shown in (evaluation, *rivals.values()):
        note_run(study, shown, rule if shown is evaluation else Rule())
    paired = [other for other, rival in rivals.items() if are_paired(evaluation, rival)]
    trials = st.session_state.get("view-of-thresholds") == TRIALS
    cells = threshold_cells(replace(plan, rule=rule), paired, trials)
    notebook_button(study, "Thresholds", cells)
    parts = {
        "Lesions": lambda study: outcomes(study, evaluation, rule),
        "In a clinic": lambda study: clinic(study, evaluation, rule),
        "Compare models": lambda study: comparison(study, plan, evaluation, others, rule),
        "By subgroup": lambda study: by_subgroup(study, evaluation, rule),
        "On another data set": lambda study: elsewhere(study, plan, evaluation, rule),
    }
    if study.dataset.has_photographs:
        parts |= {"Save a model": lambda study: saving(study, plan, evaluation, rule), TRIALS: trials_table}
    tabbed(study, parts, "view-of-thresholds")


with page("Thresholds", both_kinds=True) as study:
    tuning(study, score_picker(study))
