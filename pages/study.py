"""Study: the researcher's own question, from the cohort to the report."""

from dataclasses import replace

import streamlit as st

from melanalysis.dashboard.choices import kept
from melanalysis.dashboard.components import plot
from melanalysis.dashboard.frame import answer, link, page, tabbed
from melanalysis.dashboard.held_out.in_a_clinic import clinic
from melanalysis.dashboard.held_out.outcomes import outcome_titles, scored_gallery, subgroups_section
from melanalysis.dashboard.held_out.questions import analyses_of, plan_controls
from melanalysis.dashboard.held_out.readers import readers_section
from melanalysis.dashboard.held_out.runs import note_run, runs
from melanalysis.dashboard.held_out.scores import planned
from melanalysis.dashboard.reporting import notebook_button, report_button
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.evaluation.held_out import Evaluation, with_outcome
from melanalysis.evaluation.plan import Analyses
from melanalysis.reporting import study_results as words
from melanalysis.reporting.figures.studies import added_figure
from melanalysis.reporting.notebooks import study_cells
from melanalysis.reporting.results import cancers_sentence, design_sentences, rates_phrase, warning


def findings(study: Study, found: Analyses) -> None:
    evaluation, point = found.evaluation, found.evaluation.point
    st.markdown(
        f"At {evaluation.rule}: {rates_phrase(point, evaluation.tested)}. "
        f"{cancers_sentence(point)} {warning(evaluation)}"
    )
    link("Thresholds", "Change the threshold")
    if added := found.added:
        st.subheader("Added value", anchor=False)
        left, right = st.columns([2, 3], gap="medium")
        with left:
            plot(added_figure(added), "added")
        right.dataframe(study.analysis(("odds", added), lambda _: words.odds_ratio_table(added)), hide_index=True)
        right.caption(plain(f"Each odds ratio is adjusted for the others. {words.missing_note(added)}"))
    for subgroups in found.subgroups:
        st.subheader(f"By {plain(subgroups.by)}", anchor=False)
        subgroups_section(study, evaluation, evaluation.rule, subgroups.by)
    if found.reader:
        st.subheader("Against the readers", anchor=False)
        readers_section(study, found.reader)
    st.caption(plain(design_sentences(evaluation)))


def failures(study: Study, evaluation: Evaluation) -> None:
    titles = outcome_titles(evaluation.tested)
    outcome = st.segmented_control(
        "Outcome",
        titles,
        format_func=titles.__getitem__,
        required=True,
        label_visibility="collapsed",
        **kept("outcome", "missed", titles),
    )
    scored_gallery(study, evaluation, with_outcome(evaluation.table(), outcome), "failures")


with page("Study", both_kinds=True) as study:
    lead = st.container()
    plan = plan_controls(study)
    with lead:
        evaluation = planned(study, plan)
        answer(f"**{plain(words.separation_sentence(evaluation))}**")
        found = analyses_of(study, plan)
        if found.added:
            st.markdown(plain(words.added_sentence(found.added)))
        if found.kinds:
            st.markdown(plain(found.kinds))
    for result in filter(None, (evaluation, found.added)):
        note_run(study, result, result.rule)
    parts = {
        "Findings": lambda study: findings(study, found),
        "Risk and net benefit": lambda study: clinic(study, evaluation, evaluation.rule),
        "Where it fails": lambda study: failures(study, evaluation),
        "Runs": lambda study: runs(study, evaluation),
        "Report": report_button,
    }
    tabbed(study, parts, "view-of-study")
    notebook_button(study, "Study", study_cells(replace(plan, rule=evaluation.rule)))
