"""Freezing a model with its threshold, cautiously if need be."""

import streamlit as st

from melanalysis import api
from melanalysis.dashboard import writing
from melanalysis.dashboard.choices import chosen, kept
from melanalysis.dashboard.frame import link
from melanalysis.dashboard.held_out.scores import evaluation_of, score_titles
from melanalysis.dashboard.models import finished_models, title_to_keep
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.plan import Plan
from melanalysis.models.thresholds import Rule


def saving(study: Study, plan: Plan, evaluation: Evaluation, rule: Rule) -> None:
    cohort = study.cohort_for(plan.model)
    about = "It is set on separate lesions, one from each patient, once the model is frozen."
    label = "Cautious: keep the budget with 95% confidence"
    cautious = st.toggle(label, disabled=rule.kind != "budget", help=about, **kept("cautious", False))
    if cautious and rule.kind == "budget":
        rule = Rule("cautious", rule.value)
        try:
            st.markdown(plain(evaluation_of(study, plan, rule)))
        except MelanalysisError:
            st.caption("There are too few lesions to show what it costs on held-out ones.")
    try:
        trained = study.analysis(
            ("model", *plan.scoring.values(), rule),
            lambda report: api.train_model(cohort, **plan.scoring, rule=rule, progress=report),
        )
    except MelanalysisError as error:
        st.info(plain(error))
        return
    title = plain(score_titles(study)[plan.model])
    st.markdown(f"**{title}, with a threshold of {trained.threshold:.3g}.** {plain(trained.threshold_note)}")
    if not rule.is_fixed:
        st.markdown(
            "**Quote this threshold, with the held-out sensitivity and specificity above.** It differs from the one "
            f"shown while tuning, which is the mean of {len(evaluation.splits)} folds that each set their own from a "
            "part of the lesions. This one is set once, for the model that is saved."
        )
    st.caption("The file holds no photographs, names or ids. In another clinic, set its threshold again.")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download the model", trained.to_bytes, "melanalysis.model", on_click="ignore", icon=":material/download:"
        )
        write = writing.keeping_model(trained, kept_as := title_to_keep(trained, study.name))
        writing.button("Keep it for Analyse a photo", write, icon=":material/bookmark:")
        if finished_models().get(chosen().model, "").startswith(kept_as[:70].strip()):
            link("Analyse a photo", "Kept. Analyse a photo with it")
