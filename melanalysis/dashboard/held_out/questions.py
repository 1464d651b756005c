"""The researcher's own questions: covariates, subgroups and readers. The page and the report follow the same plan."""

from dataclasses import replace
from functools import partial

import streamlit as st

from melanalysis import api
from melanalysis.api.studies import analyses
from melanalysis.dashboard.choices import bound, change_plan
from melanalysis.dashboard.held_out.scores import plan_on, planned
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.datasets.readable import readable
from melanalysis.evaluation.covariates import refusal
from melanalysis.evaluation.plan import Analyses, Plan
from melanalysis.models.column import score_columns
from melanalysis.reporting.participants import usual_columns


def whole_plan(study: Study) -> Plan:
    """To begin with: age, sex and site, and subgroups by stage and skin type, where the data set has them."""
    plan, whole = plan_on(study), study.whole

    def offered(chosen: tuple[str, ...] | None, usual: tuple[str, ...], titles: list[str]) -> tuple[str, ...]:
        default = study.analysis(usual, lambda _: usual_columns(whole, usual))
        return tuple(title for title in (default if chosen is None else chosen) if title in titles)

    return replace(
        plan,
        with_=offered(plan.with_, ("age", "sex", "site"), _covariates(study, plan)),
        by=offered(plan.by, ("stage", "skin type", "skin tone"), study.cohort.variables.usable),
        readers=offered(plan.readers, (), _readers(study, plan)),
        both_kinds=plan.both_kinds and study.dataset.has_both_kinds,
    )


def column_picker(study: Study, name: str, label: str, about: str | None = None) -> None:
    """For the plan's "with_", "by" or "readers"."""
    plan = whole_plan(study)
    titles = {"with_": _covariates(study, plan), "by": study.cohort.variables.usable, "readers": _readers(study, plan)}
    shown = bound(f"study-{name}", list(getattr(plan, name)), lambda new: change_plan(**{name: tuple(new)}))
    shown["format_func"] = partial(readable, among=titles[name])
    st.multiselect(label, titles[name], placeholder="Columns", help=about, width=480, **shown)


def missing_columns(study: Study) -> None:
    with st.popover("Missing a column?", type="tertiary"):
        st.markdown("\n".join(f"- {plain(why_not)}" for why_not in _refusals(study).values() if why_not))


def analyses_of(study: Study, plan: Plan) -> Analyses:
    """The slow ones are kept apart, so that another question does not repeat them."""
    evaluation, dataset, added, kinds = planned(study, plan), study.dataset, None, None
    if covariates := plan.with_:
        added = study.analysis(("added", evaluation, covariates), lambda _: api.added_value(evaluation, covariates))
    if plan.both_kinds:
        kinds = study.analysis(
            ("kinds", *plan.scoring.values()),
            lambda report: api.compare_kinds(dataset, study.settings, **plan.scoring, progress=report),
        )
    quick = replace(plan, with_=(), both_kinds=False)
    found = study.analysis(("analyses", evaluation, quick), lambda _: analyses(evaluation, quick))
    return replace(found, added=added, kinds=kinds)


def _covariates(study: Study, plan: Plan) -> list[str]:
    own = planned(study, plan).scorer.column
    return [title for title, why_not in _refusals(study).items() if not why_not and title != own]


def _readers(study: Study, plan: Plan) -> list[str]:
    variables, own = study.cohort.variables, planned(study, plan).scorer.column
    return [x for x in study.analysis("readers", lambda _: [x.title for x in score_columns(variables)]) if x != own]


def _refusals(study: Study) -> dict[str, str]:
    """For each column, why it cannot be a covariate in this cohort; or nothing."""
    cohort = study.cohort
    return study.analysis("covariates", lambda _: {x: refusal(cohort, x) for x in cohort.variables.titles})
