"""Thresholds: what a false-positive budget costs in missed melanomas, on lesions that the model never saw."""

import streamlit as st

from melanalysis.dashboard.frame import fragment, page, tabbed
from melanalysis.dashboard.own_study.runs import note_run
from melanalysis.dashboard.reporting import notebook_button
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.dashboard.thresholds.comparing import comparison, elsewhere
from melanalysis.dashboard.thresholds.explorer import explorer
from melanalysis.dashboard.thresholds.in_a_clinic import clinic, prevalence
from melanalysis.dashboard.thresholds.outcomes import by_subgroup, outcomes
from melanalysis.dashboard.thresholds.saving import saving
from melanalysis.dashboard.thresholds.scores import (
    at_saved_threshold,
    chosen_evaluation,
    chosen_rule,
    evaluation_of,
    score_picker,
    tree_features,
)
from melanalysis.dashboard.thresholds.trials_table import trials_table
from melanalysis.evaluation.comparison import are_paired
from melanalysis.models.thresholds import Rule
from melanalysis.reporting.notebooks import threshold_cells
from melanalysis.reporting.results import CAVEAT, design_sentences

TRIALS = "The paper's trials"


@fragment
def tuning(study: Study, name: str, others: list[str]) -> None:
    with st.container():  # whatever waits here, the explorer below keeps its place
        evaluation, rule = chosen_evaluation(study, name)
        rivals = {other: evaluation_of(study, other) for other in others}
        saved = at_saved_threshold(study, name)
        if chosen_rule(study, name).kind == "saved" and not saved:
            st.info("There is no saved threshold that these lesions can test, so one is set here, within each fold.")
    rule = explorer(study, name, evaluation, rule, list(rivals.values()), saved)
    st.caption(f"{plain(design_sentences(evaluation))} {CAVEAT}")
    for shown in (evaluation, *rivals.values()):
        note_run(study, shown, rule if shown is evaluation else Rule())
    paired = [name, *(other for other, rival in rivals.items() if are_paired(evaluation, rival))]
    trials = st.session_state.get("view-of-thresholds") == TRIALS
    cells = threshold_cells([(one, tree_features(one)) for one in paired], rule, prevalence(), trials)
    notebook_button(study, "Thresholds", cells)
    parts = {
        "Lesions": lambda study: outcomes(study, evaluation, rule),
        "In a clinic": lambda study: clinic(study, evaluation, rule),
        "Compare models": lambda study: comparison(study, name, evaluation, others, rule),
        "By subgroup": lambda study: by_subgroup(study, evaluation, rule),
        "On another data set": lambda study: elsewhere(study, name, evaluation, rule),
        "Save a model": lambda study: saving(study, name, evaluation, rule),
        TRIALS: trials_table,
    }
    tabbed(study, parts, "view-of-thresholds")


with page("Thresholds") as study:
    name, *others = score_picker(study)
    tuning(study, name, others)
