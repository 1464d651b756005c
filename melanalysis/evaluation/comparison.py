"""Models side by side, on the same lesions and the same resamples."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.intervals import Estimate, mean_of_known, p_value, rate_estimate, ratio
from melanalysis.models.thresholds import USUAL_BUDGET, Rule


def partial_auc(evaluation: Evaluation, budget: float) -> Estimate:
    """The mean sensitivity over false-positive rates from 0 to ``budget``. Chance gives half of the budget.

    The folds' scores are pooled: each has so few lesions in that corner of the curve that their mean would be too high.
    """
    parts = [(split.test, split.test_scores) for split in evaluation.splits]
    if evaluation.tests_each_once:
        parts = [(np.concatenate([test for test, _ in parts]), np.concatenate([scores for _, scores in parts]))]

    def of_part(test: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
        cuts = np.r_[np.unique(scores)[::-1], -np.inf][None]
        found, flagged = (ratio(tally.above(cuts), tally.total) for tally in evaluation.tallies(test, scores, weights))
        widths, within = np.diff(flagged), np.diff(np.minimum(flagged, budget))
        rise = np.diff(found) * within / np.where(widths > 0, widths, 1)
        return (within * (found[:, :-1] + rise / 2)).sum(axis=1) / budget

    values = evaluation.resampled(lambda weights: mean_of_known([of_part(*part, weights) for part in parts]))
    return rate_estimate(values, evaluation.units[0])


def are_paired(evaluation: Evaluation, other: Evaluation) -> bool:
    """Whether two evaluations test the same lesions, with the same diagnoses and resamples."""

    def identity(one: Evaluation) -> tuple[object, ...]:
        lesions = [(x.lesion.id, x.lesion.group, x.lesion.melanoma) for x in one.cohort.lesions]
        return lesions, len(one.tested.lesions), one.cohort.settings.seed

    return identity(evaluation) == identity(other)


def require_paired(evaluation: Evaluation, other: Evaluation) -> None:
    if not are_paired(evaluation, other):
        raise MelanalysisError(
            "A paired comparison needs the same lesions and the same seed, and these results differ in one. "
            "A finished model leaves out the lesions that it has seen. Read each result's own interval instead."
        )


def auc_gain(evaluation: Evaluation, other: Evaluation) -> Estimate:
    """One evaluation's AUC less another's on the same lesions, with its paired interval."""
    require_paired(evaluation, other)
    return evaluation.by_lesion.auc_gain(other.by_lesion)


def compare(evaluations: Sequence[Evaluation], rule: Rule) -> pd.DataFrame:
    """Evaluations of the same lesions, side by side.

    Parameters
    ----------
    evaluations
        Results of ``evaluate``, for the same lesions and seed. Any others are refused.
    rule
        The threshold rule at which sensitivity and specificity are given. A threshold that is picked by hand or saved
        is on the first score's scale alone, so the others then get a 20% budget. The column ``rule`` says so.

    Returns
    -------
    A row a model. ``difference`` is its AUC less the first one's, and ``p`` is that paired test's.

    Examples
    --------
    >>> results = [ma.evaluate("practice", model=name) for name in ("colour", "graded")]
    >>> ma.compare(results, ma.Rule.of(budget=0.2))["model"].tolist()
    ['Percent melanoma colour', 'Graded colour score']
    """
    budget, rows = rule.budget or USUAL_BUDGET.value, []
    for evaluation in evaluations:
        gain = auc_gain(evaluation, evaluations[0])
        point = evaluation.at(rule if evaluation is evaluations[0] else rule.for_another_score())
        estimates = {
            "auc": evaluation.auc,
            "difference": gain,
            "partial_auc": partial_auc(evaluation, budget),
            "sensitivity": point.sensitivity,
            "specificity": point.specificity,
        }
        row = {
            f"{name}{end}": value
            for name, estimate in estimates.items()
            for end, value in zip(("", "_low", "_high"), vars(estimate).values(), strict=True)
        }
        rows.append({"model": evaluation.title, **row, "p": p_value(gain), "budget": budget, "rule": str(point.rule)})
    return pd.DataFrame(rows)
