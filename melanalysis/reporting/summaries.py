"""Results as plain dictionaries, for ``--json``."""

import json
import math
from dataclasses import asdict
from typing import Any

import pandas as pd

from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.intervals import Estimate
from melanalysis.evaluation.selection import Selection
from melanalysis.evaluation.tree_errors import TreeErrors
from melanalysis.evaluation.trials import PAPER, PAPER_BUDGET, Trials
from melanalysis.features.cohort import Cohort
from melanalysis.models.thresholds import Rule
from melanalysis.reporting.results import threshold_note


def cohort_summary(cohort: Cohort) -> dict[str, Any]:
    skipped = [skip for skip in cohort.skipped if not skip.clutter]
    return {
        "lesions": len(cohort.lesions),
        "melanomas": int(cohort.melanoma.sum()),
        "groups": len({lesion.lesion.group for lesion in cohort.lesions}),
        "skipped": len(skipped),
        "set_aside": len(cohort.set_aside),
        "automatic_borders": cohort.automatic,
        "synthetic": cohort.synthetic,
        "protocol": cohort.settings.protocol,
        "settings": asdict(cohort.settings) | {"against": cohort.settings.against or "benign"},
        "skipped_files": [{"file": skip.file, "reason": skip.reason} for skip in skipped],
    }


def evaluation_summary(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "score": evaluation.title,
        **_estimates({"auc": evaluation.auc}),
        **_point(evaluation),
        **cohort_summary(evaluation.tested),
        "set_aside_flagged": records(evaluation.set_aside()),
    }


def trials_summary(trials: Trials) -> dict[str, Any]:
    table, plain = trials.trials(), trials.unextrapolated
    budget = trials.rule if trials.rule.kind == "budget" else PAPER_BUDGET
    return {
        **evaluation_summary(trials),
        "training_rate": table.loc["Average", "training_rate"],
        "equal_rate": {**_point(trials, Rule()), "paper": PAPER[Rule()]},
        "at_budget": {**_point(trials, budget), "paper": PAPER.get(budget)},
        "no_extrapolation": {"auc": plain.auc.value, **_point(plain)},
        "trials": records(table.head(len(trials.splits))),
    }


def tree_summary(errors: TreeErrors) -> dict[str, Any]:
    """For the tree's own answers, not for a tuned threshold."""
    rates = {"error": errors.error, "sensitivity": errors.point.sensitivity, "specificity": errors.point.specificity}
    return {**_estimates(rates), "larger_class_error": errors.larger_class_error, "folds": records(errors.folds())}


def selection_summary(selection: Selection) -> dict[str, Any]:
    selected, everything = selection.selected, selection.all_features
    return {
        "selected": selection.kept,
        "nested": selection.cohort.settings.nested_selection,
        **_estimates({"auc": selected.evaluation.auc, "error_change": selected.minus(everything)}),
        **tree_summary(selected),
        "all_features": tree_summary(everything),
        "steps": records(selection.steps()),
        "features": records(selection.features()),
        **cohort_summary(selection.cohort),
    }


def _estimates(estimates: dict[str, Estimate]) -> dict[str, Any]:
    summary: dict[str, Any] = {}
    for name, estimate in estimates.items():
        summary |= {name: estimate.value, f"{name}_interval": [estimate.low, estimate.high]}
    return summary


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.reset_index(drop=table.index.name is None).to_dict("records")


def to_json(summary: dict[str, Any]) -> str:
    """Strict JSON: a threshold that flags nothing, or a figure that is undefined, is null."""
    return json.dumps(finite(summary), indent=1, allow_nan=False)


def finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _point(evaluation: Evaluation, rule: Rule | None = None) -> dict[str, Any]:
    point = evaluation.at(rule) if rule else evaluation.point
    summary = _estimates({"sensitivity": point.sensitivity, "specificity": point.specificity})
    summary |= {"false_positive_rate": 1 - point.specificity.value, "rule": point.rule.kind}
    budget, note = evaluation.budget_of(point.rule), threshold_note(evaluation, point)
    return summary | {"budget": budget, "threshold": point.threshold, "note": note}
