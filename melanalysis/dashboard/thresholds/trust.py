"""How far a threshold can be trusted: in a clinic, against other models, and on another data set."""

import math

import pandas as pd
import streamlit as st

from melanalysis import api
from melanalysis.dashboard.components import plot
from melanalysis.dashboard.frame import download
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.dashboard.thresholds.scores import evaluation_of, score_title, tree_features
from melanalysis.datasets import store
from melanalysis.evaluation.clinic import DERMATOLOGISTS, in_a_clinic
from melanalysis.evaluation.comparison import compare
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.intervals import Estimate
from melanalysis.features.catalogue import FEATURES
from melanalysis.figures.decisions import clinic_figure
from melanalysis.models.registry import MODELS
from melanalysis.models.thresholds import Rule


def clinic(study: Study, evaluation: Evaluation, rule: Rule) -> None:
    left, right = st.columns([2, 3], gap="medium")
    with left:
        about = "Among the lesions that you would photograph. A data set holds far more melanomas than a clinic."
        percent = st.number_input(
            "Melanomas, in percent of the lesions seen",
            0.1,
            90.0,
            2.0,
            0.5,
            "%.1f",
            help=about,
            key="prevalence",
            persist_state="session",
        )
        result = in_a_clinic(evaluation, rule, percent / 100)
        st.markdown(
            f"Of 1,000 lesions, **{result.found} melanomas are found and {result.missed} missed**, and "
            f"**{result.biopsied} others are biopsied**, if every flagged lesion is."
        )
        lines = []
        if cost := result.biopsies_per_melanoma:
            high = f"{cost.high:.0f}" if math.isfinite(cost.high) else "any number"
            lines.append(f"Biopsies per melanoma found: **{cost.value:.0f}** ({cost.low:.0f} to {high})")
        for value, name in (
            (result.melanoma_if_flagged, "Flagged lesions that are melanomas"),
            (result.clear_if_not_flagged, "Unflagged lesions that are not"),
        ):
            lines += (
                [f"{name}: **{value.value:.1%}** ({100 * value.low:.1f} to {100 * value.high:.1f})"] if value else []
            )
        st.markdown("\n".join(f"- {line}" for line in lines))
        st.caption(f"{DERMATOLOGISTS} Those were other lesions, so this is context, not a contest.")
    with right:
        plot(clinic_figure(result), "clinic")


def comparison(study: Study, names: list[str], rule: Rule) -> None:
    names = [
        names[0],
        *(name for name in dict.fromkeys([*names[1:], "graded", "colour", "tree", "abcd"]) if name != names[0]),
    ]
    evaluations = [evaluation_of(study, name) for name in names]
    # A finished model leaves out the lesions that it was trained on, and so may be on other folds.
    alike = [
        e for e in evaluations if [x.key for x in e.cohort.lesions] == [x.key for x in evaluations[0].cohort.lesions]
    ]
    table = study.analysis(("comparison", *alike, rule), lambda _: compare(alike, rule))

    def estimate(row: pd.Series, name: str) -> Estimate:
        return Estimate(row[name], row[f"{name}_low"], row[f"{name}_high"])

    def difference(row: pd.Series) -> str:
        change = estimate(row, "difference")
        verdict = "within noise" if change.low <= 0 <= change.high else f"p = {row['p']:.3f}"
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
    columns = ["Score", "AUC", "Against the first", "Partial AUC", "Melanomas found", "Others not flagged"]
    st.table(pd.DataFrame(rows, columns=columns), hide_index=True, border="horizontal")
    budget = table["budget"].iloc[0]
    st.caption(
        f"On the same folds and resamples. Partial AUC is the mean sensitivity up to {budget:.0%} false positives, "
        f"where chance gives {budget / 2:.0%}. Overlay a score to add it here."
        + " Scores that are tested on other lesions are left out."
        * (len(alike) < len(evaluations))
    )
    download("This comparison", lambda: table, "comparison", study.dataset.synthetic)


def elsewhere(study: Study, name: str, evaluation: Evaluation, rule: Rule) -> None:
    st.markdown(
        "A threshold that holds here may not hold in another clinic. Train on all of this data set, and test there."
    )
    others = [other for other in store.stored_names() if other != study.name]
    if name not in MODELS and name not in FEATURES:
        st.info(
            "A finished model is being tested on this data set already. Choose another in the sidebar to test it there."
        )
        return
    if not (
        away := st.selectbox(
            "Test on",
            others,
            None,
            placeholder="Another data set" if others else "Import another data set first",
            width=280,
        )
    ):
        return
    other, cohort, features = Study(away, store.revision(away), study.settings), study.cohort, tree_features(name)
    target = other.cohort
    result = study.analysis(
        (name, features, other),
        lambda report: api.evaluate(cohort, model=name, features=features, test_on=target, progress=report),
    )
    rows = [
        (where, str(scored.auc), scored.at(rule).sensitivity.percent(), scored.at(rule).specificity.percent())
        for where, scored in (("Here, held out", evaluation), (f"On {plain(away)}", result))
    ]
    st.table(
        pd.DataFrame(rows, columns=["", "AUC", "Melanomas found", "Others not flagged"]),
        hide_index=True,
        border="horizontal",
    )
    marks = " Synthetic data." * other.dataset.synthetic + f" Those are {other.dataset.kind} photographs." * (
        other.dataset.kind not in ("", study.dataset.kind)
    )
    st.caption(f"{plain(score_title(name))}, at {rule}. Tested on {result.tested.describe()}{marks}")
