"""When another score would serve better: with few lesions, without the image network, or once a model has slipped."""

import streamlit as st

from melanalysis import api
from melanalysis.dashboard.choices import change_plan
from melanalysis.dashboard.models import offer_network
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.plan import Plan
from melanalysis.models.resolving import ADAPTING, why_not_adapted
from melanalysis.models.starters import starter_of
from melanalysis.reporting.study_results import holding_table

_FEW_CASES = 40
"""With fewer, a score that is trained afresh seldom reaches the adapted starter."""


def offers(study: Study, plan: Plan, evaluation: Evaluation) -> None:
    offer_network(plan.model, evaluation.cohort.kind, lambda name: change_plan(model=name))
    cohort, scorer = evaluation.cohort, evaluation.scorer
    if not scorer.learns or scorer.seen.hashes or cohort.synthetic or (cases := cohort.positive.sum()) >= _FEW_CASES:
        return
    if study.analysis("seen by a starter", lambda _: any(starter_of(cohort.kind).trained_on.among(cohort.lesions))):
        return
    about = f"{cases} {cohort.target.many} are few to learn from afresh."
    st.button("Few cases: adapt the starter", on_click=lambda: change_plan(model="adapted"), type="primary", help=about)


def promise(study: Study, plan: Plan, evaluation: Evaluation) -> None:
    """A saved model's promise, beside what it does here."""
    holding = study.analysis(("holding", evaluation), lambda _: api.still_holds(evaluation))
    st.markdown(f"**Does it still hold?** {plain(holding)}")
    st.table(holding_table(holding), hide_index=True, border="horizontal")
    if not why_not_adapted(evaluation.scorer):
        st.button("Adapt it to these lesions", on_click=lambda: change_plan(model=ADAPTING + plan.model))
