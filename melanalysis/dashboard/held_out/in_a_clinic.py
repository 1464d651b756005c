"""What a threshold means at the user's prevalence."""

from dataclasses import replace

import streamlit as st

from melanalysis import api
from melanalysis.dashboard.choices import bound, change_plan, chosen
from melanalysis.dashboard.components import plot
from melanalysis.dashboard.held_out.scores import USUAL_PREVALENCE
from melanalysis.dashboard.study import Study
from melanalysis.datasets.targets import MELANOMA
from melanalysis.evaluation.clinic import DERMATOLOGISTS
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.risk import Risk
from melanalysis.models.thresholds import Rule
from melanalysis.reporting.figures.decisions import clinic_figure
from melanalysis.reporting.figures.studies import calibration_figure, decision_figure
from melanalysis.reporting.study_results import clinic_lines, decision_sentence


def risk_of(study: Study, evaluation: Evaluation) -> Risk:
    lines = study.analysis(("risk", evaluation), lambda _: api.risk(evaluation, 0.5))
    return replace(lines, prevalence=chosen().plan.prevalence or USUAL_PREVALENCE)


def clinic(study: Study, evaluation: Evaluation, rule: Rule) -> None:
    risk, point, target = risk_of(study, evaluation), evaluation.at(rule), evaluation.cohort.target
    about = f"Among the lesions that you would see. A data set holds far more {target.many} than a clinic."
    label = f"Prevalence: {target.many}, in percent of the lesions seen"
    shown = bound("prevalence", round(100 * risk.prevalence, 6), lambda new: change_plan(prevalence=new / 100))
    st.number_input(label, 0.1, 90.0, step=0.5, format="%.1f", help=about, width=360, **shown)
    result, decision = (
        api.in_a_clinic(evaluation, rule, risk.prevalence),
        risk.decision(point.threshold, point.sensitivity, point.specificity),
    )
    st.markdown(decision_sentence(decision, risk))
    left, right = st.columns(2, gap="medium")
    with left:
        plot(decision_figure(risk, decision), "decision")
        st.caption(f"Decision curve: {target.many} found, less needless biopsies weighed by the risk you accept.")
    with right:
        plot(calibration_figure(risk), "calibration")
        st.caption("Calibration: held-out lesions in bands of predicted risk, with 95% intervals.")
    left, right = st.columns([2, 3], gap="medium")
    with left:
        st.markdown(
            f"Of 1,000 lesions, **{result.found} {target.many} are found and {result.missed} missed**, and "
            f"**{result.biopsied} others are biopsied**, if every flagged lesion is."
        )
        st.markdown("\n".join(f"- {name}: **{value}**" for name, value in clinic_lines(result)))
        if target == MELANOMA:
            st.caption(f"{DERMATOLOGISTS} Those were other lesions, so this is context, not a contest.")
    with right:
        plot(clinic_figure(result), "clinic")
