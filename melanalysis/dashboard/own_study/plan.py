"""The analyses that the user has asked for. The page and the report follow the same choices."""

from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from melanalysis import api
from melanalysis.api.studies import analyses
from melanalysis.dashboard.choices import bound, remember, remembered
from melanalysis.dashboard.frame import link
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.dashboard.thresholds.in_a_clinic import prevalence
from melanalysis.dashboard.thresholds.scores import (
    chosen_evaluation,
    chosen_score,
    score_box,
    score_columns,
    tree_features,
)
from melanalysis.evaluation.analyses import Analyses
from melanalysis.evaluation.covariates import refusal
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.score_table import Paired
from melanalysis.reporting.participants import usual_columns


@dataclass(frozen=True)
class Plan:
    score: str
    with_: tuple[str, ...]
    by: tuple[str, ...]
    reader: str | None
    both_kinds: bool


def plan_of(study: Study) -> Plan:
    """To begin with: age, sex and site, and subgroups by stage and skin type, where the data set has them."""
    whole = study.whole

    def chosen(name: str, usual: tuple[str, ...], titles: list[str]) -> tuple[str, ...]:
        default = study.for_any_settings.analysis(usual, lambda _: usual_columns(whole, usual))
        return tuple(title for title in remembered(_key(study, name), default) if title in titles)

    return Plan(
        chosen_score(study),
        chosen("with", ("age", "sex", "site"), [title for title, why_not in _refusals(study).items() if not why_not]),
        chosen("by", ("stage", "skin type", "skin tone"), study.cohort.variables.usable),
        remembered(_key(study, "reader"), None, score_columns(study)),
        study.dataset.has_both_kinds and remembered(_key(study, "kinds"), False),
    )


def plan_controls(study: Study) -> Plan:
    plan, titles = plan_of(study), study.cohort.variables.usable

    def control(name: str, value: object) -> dict:
        return bound(f"study-{name}", value, partial(remember, _key(study, name)))

    first, second, third = st.columns(3)
    with first:
        score_box(study)
    covariates = [title for title, why_not in _refusals(study).items() if not why_not]
    second.multiselect(
        "Does it add anything to", covariates, placeholder="Columns", **control("with", list(plan.with_))
    )
    third.multiselect("Subgroups", titles, placeholder="Columns", **control("by", list(plan.by)))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if readers := [title for title, is_call in score_columns(study).items() if is_call]:
            st.selectbox(
                "Against a reader",
                readers,
                None,
                placeholder="A column of calls",
                width=280,
                **control("reader", plan.reader),
            )
        if study.dataset.has_both_kinds:
            st.toggle("Compare clinical with dermoscopic photographs", **control("kinds", plan.both_kinds))
        with st.popover("Missing a column?", type="tertiary"):
            st.markdown("\n".join(f"- {plain(why_not)}" for why_not in _refusals(study).values() if why_not))
    if waiting := list(dict.fromkeys(question.title for question in study.dataset.questions)):
        link("Data", f"Not used until you answer a question: {plain(', '.join(waiting))}")
    return plan


def at_chosen_rule(study: Study, plan: Plan) -> Evaluation:
    evaluation, rule = chosen_evaluation(study, plan.score)
    return study.analysis(("at", evaluation, rule), lambda _: replace(evaluation, rule=rule))


def analyses_of(study: Study, plan: Plan, kinds: Paired | None) -> Analyses:
    evaluation, share = at_chosen_rule(study, plan), prevalence()
    added = None
    if plan.with_:
        added = study.analysis(("added", evaluation, plan.with_), lambda _: api.added_value(evaluation, plan.with_))
    key = "analyses", evaluation, plan.by, plan.reader, share
    found = study.analysis(key, lambda _: analyses(evaluation, None, plan.by, plan.reader, share))
    return replace(found, added=added, kinds=kinds)


def both_kinds(study: Study, plan: Plan) -> Paired | None:
    if not plan.both_kinds:
        return None
    dataset, features = study.dataset, tree_features(plan.score)
    return study.analysis(
        ("kinds", plan.score, features),
        lambda report: api.compare_kinds(dataset, study.settings, model=plan.score, features=features, progress=report),
    )


def _refusals(study: Study) -> dict[str, str]:
    """For each column, why it cannot be a covariate in this cohort; or nothing."""
    cohort = study.cohort
    return study.analysis("covariates", lambda _: {x: refusal(cohort, x) for x in cohort.variables.titles})


def _key(study: Study, name: str) -> str:
    return f"study-{name}-{study.dataset.key}"
