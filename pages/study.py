"""Study: the researcher's own question, from the cohort to the report."""

import streamlit as st

from melanalysis.dashboard.choices import kept
from melanalysis.dashboard.components import plot
from melanalysis.dashboard.frame import answer, link, page, tabbed
from melanalysis.dashboard.own_study.plan import analyses_of, at_chosen_rule, both_kinds, plan_controls
from melanalysis.dashboard.own_study.runs import note_run, runs
from melanalysis.dashboard.reporting import notebook_button, report_button
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.dashboard.thresholds.in_a_clinic import clinic
from melanalysis.dashboard.thresholds.outcomes import scored_gallery, subgroups_section
from melanalysis.dashboard.thresholds.scores import tree_features
from melanalysis.evaluation.analyses import Analyses
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.reporting import study_results as words
from melanalysis.reporting.figures.studies import added_figure, reader_figure
from melanalysis.reporting.notebooks import study_cells
from melanalysis.reporting.results import cancers_sentence, design_sentences, rates_phrase, warning

OUTCOMES = {
    "missed": "Melanomas missed",
    "flagged": "Others flagged",
    "found": "Melanomas found",
    "cleared": "Others not flagged",
}


def findings(study: Study, found: Analyses) -> None:
    evaluation, point = found.evaluation, found.evaluation.point
    st.markdown(
        f"At {evaluation.rule}: {rates_phrase(point, evaluation.tested.others)}. "
        f"{cancers_sentence(point.other_cancers_missed, point.other_cancers)} {warning(evaluation)}"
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
        st.subheader("Against the reader", anchor=False)
        st.markdown(plain(found.reader))
        plot(reader_figure(found.reader), "reader")
    st.caption(plain(design_sentences(evaluation)))


def failures(study: Study, evaluation: Evaluation) -> None:
    outcome = st.segmented_control(
        "Outcome",
        OUTCOMES,
        format_func=OUTCOMES.__getitem__,
        required=True,
        label_visibility="collapsed",
        **kept("outcome", "missed", OUTCOMES),
    )
    scores = evaluation.table()
    rows = scores[scores["outcome"] == outcome].sort_values("score", ascending=outcome in ("missed", "cleared"))
    scored_gallery(study, evaluation, rows, "failures")


with page("Study") as study:
    lead = st.container()
    plan = plan_controls(study)
    with lead:
        evaluation = at_chosen_rule(study, plan)
        answer(f"**{plain(words.separation_sentence(evaluation))}**")
        found = analyses_of(study, plan, None)
        if found.added:
            st.markdown(plain(words.added_sentence(found.added)))
        if kinds := both_kinds(study, plan):
            st.markdown(plain(kinds))
            found = analyses_of(study, plan, kinds)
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
    notebook_button(study, "Study", study_cells(plan.score, tree_features(plan.score), found))
