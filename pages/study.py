"""Study: the researcher's own question, from the cohort to the report."""

from dataclasses import replace
from functools import partial

import streamlit as st

from melanalysis.dashboard.choices import bound, change_plan
from melanalysis.dashboard.components import plot
from melanalysis.dashboard.frame import answer, link, page, tabbed
from melanalysis.dashboard.held_out.outcomes import subgroups_section
from melanalysis.dashboard.held_out.questions import analyses_of, column_picker, missing_columns, whole_plan
from melanalysis.dashboard.held_out.readers import readers_section
from melanalysis.dashboard.held_out.runs import note_run, runs
from melanalysis.dashboard.held_out.scores import planned, score_box
from melanalysis.dashboard.reporting import notebook_button, report_button
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.datasets.readable import readable
from melanalysis.evaluation.plan import Plan
from melanalysis.reporting import study_results as words
from melanalysis.reporting.figures.curves import roc_figure
from melanalysis.reporting.figures.studies import added_figure
from melanalysis.reporting.notebooks import study_cells
from melanalysis.reporting.results import warning


def added_value(study: Study, plan: Plan) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column_picker(study, "with_", "Does it add anything to")
        missing_columns(study)
    found = analyses_of(study, replace(plan, by=(), readers=(), both_kinds=False))
    left, right = st.container(key="ma-stacks").columns([2, 3], gap="medium")
    with left:
        plot(added_figure(found.added) if found.added else roc_figure(found.evaluation), "added")
    if not (added := found.added):
        right.caption("Choose columns, such as age and site, to see what the score adds to them.")
        return
    note_run(study, added, added.rule)
    right.dataframe(
        study.analysis(("odds", added), lambda _: words.odds_ratio_table(added)), hide_index=True, height=353
    )
    right.caption("Each odds ratio is adjusted for the others.", help=plain(words.missing_note(added)) or None)
    st.markdown(plain(words.added_sentence(added)))


def subgroups(study: Study, plan: Plan) -> None:
    column_picker(study, "by", "Results by")
    evaluation = planned(study, plan)
    for by in plan.by or ("diagnosis",):
        st.subheader(f"By {plain(readable(by, capital=False))}", anchor=False)
        subgroups_section(study, evaluation, evaluation.rule, by)


def comparisons(study: Study, plan: Plan) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column_picker(study, "readers", "Against readers", "Calls, ratings or a checklist's total.")
        if study.dataset.has_both_kinds:
            shown = bound("study-kinds", plan.both_kinds, lambda on: change_plan(both_kinds=on))
            st.toggle("Compare clinical with dermoscopic photographs", **shown)
    found = analyses_of(study, replace(plan, with_=(), by=()))
    if found.kinds:
        st.markdown(plain(found.kinds))
    if found.reader:
        readers_section(study, found.reader)
    elif not found.kinds:
        st.caption("Choose the columns that hold readers' calls or ratings, to set them beside the score.")


def report(study: Study, plan: Plan) -> None:
    report_button(study)
    st.subheader("Runs", anchor=False)
    runs(study, planned(study, plan))


with page("Study", both_kinds=True) as study:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        score_box(study)
        evaluation = planned(study, plan := whole_plan(study))
        answer(f"Held-out AUC **{evaluation.auc}**{f' :orange[{x}]' if (x := warning(evaluation)) else ''}")
    if waiting := list(dict.fromkeys(question.title for question in study.dataset.questions)):
        link("Data", f"Not used until you answer a question: {plain(', '.join(waiting))}")
    note_run(study, evaluation, evaluation.rule)
    parts = {"Added value": added_value, "Subgroups": subgroups, "Comparisons": comparisons, "Report": report}
    tabbed(study, {name: partial(part, plan=plan) for name, part in parts.items()}, "view-of-study")
    notebook_button(study, "Study", study_cells(replace(plan, rule=evaluation.rule)))
