"""A score against other scores, and on another data set."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from melanalysis import api
from melanalysis.dashboard.frame import download
from melanalysis.dashboard.held_out.scores import evaluation_of, score_titles
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.datasets import store
from melanalysis.evaluation.comparison import are_paired
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.intervals import Estimate
from melanalysis.evaluation.plan import Plan
from melanalysis.models.thresholds import Rule
from melanalysis.models.trained import FrozenScorer
from melanalysis.reporting.results import design_sentences, synthetic_mark, threshold_note


def comparison(study: Study, plan: Plan, evaluation: Evaluation, others: list[str], rule: Rule) -> None:
    usual = [name for name in ("graded", "colour", "tree", "abcd") if name in score_titles(study)]
    names = [other for other in dict.fromkeys([*others, *usual]) if other != plan.model]
    evaluations = [evaluation, *(evaluation_of(study, replace(plan, model=other)) for other in names)]
    # A finished model leaves out the lesions that it has seen, and so may be tested on others.
    alike = [other for other in evaluations if are_paired(evaluation, other)]
    table = study.analysis(("comparison", *alike, rule), lambda _: api.compare(alike, rule))

    def estimate(row: pd.Series, name: str) -> Estimate:
        return Estimate(row[name], row[f"{name}_low"], row[f"{name}_high"])

    def difference(row: pd.Series) -> str:
        change = estimate(row, "difference")
        verdict = (
            "within noise"
            if change.low <= 0 <= change.high
            else "p < 0.001"
            if row["p"] < 0.001
            else f"p = {row['p']:.3f}"
        )
        return f"{change.value:+.2f} ({change.low:+.2f} to {change.high:+.2f}), {verdict}"

    rows = [
        (
            plain(row["model"]),
            str(estimate(row, "auc")),
            difference(row) if place else "",
            *(estimate(row, name).percent() for name in ("partial_auc", "sensitivity", "specificity")),
        )
        for place, (_, row) in enumerate(table.iterrows())
    ]
    columns = ["Score", "AUC", "Against the first", "Partial AUC", "Sensitivity", "Specificity"]
    st.table(pd.DataFrame(rows, columns=columns), hide_index=True, border="horizontal")
    budget = table["budget"].iloc[0]
    if rule.is_fixed and len(alike) > 1:
        st.info(f"That threshold is on the first score's scale alone. The others are shown at {table['rule'].iloc[1]}.")
    left_out = " Scores that are tested on other lesions are left out." if len(alike) < len(evaluations) else ""
    st.caption(
        f"On the same folds and resamples. Partial AUC is the mean sensitivity up to {budget:.0%} false positives, "
        f"where chance "
        f"gives {budget / 2:.0%}. Overlay a score to add it here.{left_out}"
    )
    download("This comparison", lambda: table, "comparison", study.dataset.synthetic)


def elsewhere(study: Study, plan: Plan, evaluation: Evaluation, rule: Rule) -> None:
    st.markdown("**On another data set.** A threshold that holds here may not hold in another clinic.")
    others = [other for other in store.stored_names() if other != study.name]
    if isinstance(evaluation.scorer, FrozenScorer):
        st.caption("To test a finished model on another data set, choose that in the sidebar.")
        return
    if not (
        away := st.selectbox(
            "Test on",
            others,
            None,
            placeholder="Another data set" if others else "Import another data set first",
            width=280,
            key="test-on",
        )
    ):
        return
    other = Study(away, store.revision(away), replace(study.settings, where=()), study.dataset.kind)
    cohort, target = study.cohort, other.cohort
    result = study.analysis(
        (*plan.scoring.values(), other),
        lambda report: api.evaluate(cohort, **plan.scoring, test_on=target, progress=report),
    )
    rows = [
        (where, str(scored.auc), scored.at(rule).sensitivity.percent(), scored.at(rule).specificity.percent())
        for where, scored in (("Here, held out", evaluation), (f"On {plain(away)}", result))
    ]
    st.table(
        pd.DataFrame(rows, columns=["", "AUC", "Sensitivity", "Specificity"]),
        hide_index=True,
        border="horizontal",
    )
    if note := threshold_note(result, result.at(rule)):
        st.warning(note)
    kind = f"Those are {other.dataset.kind} photographs." if other.dataset.kind not in ("", study.dataset.kind) else ""
    whole = "The filter applies to the training lesions alone." if study.settings.where else ""
    st.caption(
        f"{plain(score_titles(study)[plan.model])}, at {rule}. {plain(design_sentences(result))} "
        f"{synthetic_mark(target)} {kind} {whole}"
    )
