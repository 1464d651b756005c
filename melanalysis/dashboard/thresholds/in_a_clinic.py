"""What a threshold means at the user's prevalence."""

from dataclasses import replace

import streamlit as st

from melanalysis import api
from melanalysis.dashboard.choices import kept, remembered
from melanalysis.dashboard.components import plot
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.evaluation.clinic import DERMATOLOGISTS
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.risk import Risk
from melanalysis.models.thresholds import Rule
from melanalysis.reporting.figures.decisions import clinic_figure
from melanalysis.reporting.figures.studies import calibration_figure, decision_figure
from melanalysis.reporting.study_results import clinic_lines, decision_sentence


def prevalence() -> float:
    return remembered("prevalence", 2.0) / 100


def risk_of(study: Study, evaluation: Evaluation) -> Risk:
    lines = study.analysis(("risk", evaluation), lambda _: api.risk(evaluation, 0.5))
    return replace(lines, prevalence=prevalence())


def clinic(study: Study, evaluation: Evaluation, rule: Rule) -> None:
    about = "Among the lesions that you would photograph. A data set holds far more melanomas than a clinic."
    label = "Prevalence: melanomas, in percent of the lesions seen"
    st.number_input(label, 0.1, 90.0, step=0.5, format="%.1f", help=about, width=360, **kept("prevalence", 2.0))
    risk, point = risk_of(study, evaluation), evaluation.at(rule)
    result, decision = (
        api.in_a_clinic(evaluation, rule, risk.prevalence),
        risk.decision(point.threshold, point.sensitivity, point.specificity),
    )
    st.markdown(decision_sentence(decision, risk.prevalence))
    st.caption(plain(f"{evaluation.title}, at {rule}."))
    left, right = st.columns(2, gap="medium")
    with left:
        plot(decision_figure(risk, decision), "decision")
        st.caption("Decision curve: melanomas found, less needless biopsies weighed by the risk that you would accept.")
    with right:
        plot(calibration_figure(risk), "calibration")
        st.caption("Calibration: held-out lesions in bands of predicted risk, with 95% intervals.")
    left, right = st.columns([2, 3], gap="medium")
    with left:
        st.markdown(
            f"Of 1,000 lesions, **{result.found} melanomas are found and {result.missed} missed**, and "
            f"**{result.biopsied} others are biopsied**, if every flagged lesion is."
        )
        st.markdown("\n".join(f"- {name}: **{value}**" for name, value in clinic_lines(result)))
        st.caption(f"{DERMATOLOGISTS} Those were other lesions, so this is context, not a contest.")
    with right:
        plot(clinic_figure(result), "clinic")
