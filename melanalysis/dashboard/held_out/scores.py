"""The tab's plan, as it applies to the data set on show, and the evaluations that it asks for."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from melanalysis.dashboard.choices import bound, change_plan, chosen, remember, remembered
from melanalysis.dashboard.models import finished_models, require_network
from melanalysis.dashboard.study import Study
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation import feature_paper
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.plan import Plan
from melanalysis.features.catalogue import NINETEEN
from melanalysis.models.registry import default_model, model_titles
from melanalysis.models.resolving import ADAPTING
from melanalysis.models.thresholds import Rule

USUAL_PREVALENCE = 0.02


def plan_on(study: Study) -> Plan:
    """With its defaults filled in. Its model is empty only if a table has no one likely score."""
    if chosen().plan.model not in ("", *score_titles(study)):
        change_plan(model="")
    plan = replace(chosen().plan, prevalence=chosen().plan.prevalence or USUAL_PREVALENCE)
    if plan.model:
        return plan
    cohort = study.cohort
    with suppress(MelanalysisError):
        return replace(plan, model=study.analysis("default model", lambda _: default_model(cohort)))
    return plan


def score_titles(study: Study) -> dict[str, str]:
    """By the name or key that ``evaluate`` takes."""
    whole, features = study.whole, chosen().plan.features
    finished = finished_models() if whole.has_photographs else {}
    finished |= {
        ADAPTING + key: f"{title}, adapted" for key, title in finished.items() if ADAPTING + key == chosen().plan.model
    }
    return study.analysis(("titles", features, *finished.items()), lambda _: model_titles(whole, features, finished))


def evaluation_of(study: Study, plan: Plan, rule: Rule = Rule()) -> Evaluation:
    """Most other rules can be applied to it afterwards."""
    if not plan.model:
        default_model(study.cohort)  # says why there is none
    require_network(plan.model)
    return study.evaluation_of(**plan.scoring, rule=rule)


def at_saved_threshold(study: Study, plan: Plan) -> Evaluation | None:
    """None if the score has no saved threshold, or these lesions cannot test it."""
    if evaluation_of(study, plan).scorer.saved_threshold is not None:
        with suppress(MelanalysisError):
            return evaluation_of(study, plan, Rule("saved"))
    return None


def evaluation_and_rule(study: Study, plan: Plan) -> tuple[Evaluation, Rule]:
    if plan.rule.kind != "saved":
        return evaluation_of(study, plan), plan.rule
    saved = at_saved_threshold(study, plan)
    return (saved, saved.rule) if saved else (evaluation_of(study, plan), plan.budget)


def planned(study: Study, plan: Plan) -> Evaluation:
    """At the plan's own rule."""
    evaluation, rule = evaluation_and_rule(study, plan)
    return study.analysis(("at", evaluation, rule), lambda _: replace(evaluation, rule=rule))


def score_box(study: Study) -> None:
    def change(name: str) -> None:
        change_plan(model=name)
        remember("looking-at", None)

    titles, shown = score_titles(study), bound("score", plan_on(study).model or None, change)
    about = (
        "The graded score uses colour alone. Percent melanoma colour and the tree are the papers' own. "
        "With few lesions, adapt a starter."
    )
    shown |= {"help": about, "placeholder": "Choose a column", "width": 340}
    st.selectbox("Score", titles, format_func=titles.__getitem__, **shown)
    if not st.session_state["score"]:
        st.info("Choose the column that holds the score." if titles else "No column holds numbers or calls to test.")
        st.stop()


def overlay_picker(study: Study) -> list[str]:
    """Returns the scores whose curves are overlaid."""
    titles = score_titles(study)
    plan, overlaid = plan_on(study), [name for name in remembered("rivals", []) if name in titles]
    st.multiselect(
        "Overlay",
        titles,
        format_func=titles.__getitem__,
        max_selections=4,
        placeholder="Other scores",
        width=340 if overlaid else 180,
        **bound("rivals", overlaid, partial(remember, "rivals")),
    )
    picked = (replace(plan, model=name).scoring["features"] for name in (plan.model, *overlaid))
    if not all(feature_paper.errors(features or NINETEEN) for features in picked):
        st.badge("Exploratory", color="orange", help="The tree's features were picked on these lesions.")
    return [name for name in overlaid if name != plan.model]
