"""Models side by side, on the same folds and the same resamples."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from melanalysis.evaluation.held_out import Evaluation, ScoredSplit
from melanalysis.evaluation.intervals import Estimate, estimate, mean_of_known, ratio
from melanalysis.models.thresholds import Rule


def partial_auc(evaluation: Evaluation, budget: float) -> Estimate:
    """The mean sensitivity over false-positive rates from 0 to ``budget``. Chance gives half of the budget."""

    def of_split(split: ScoredSplit, weights: np.ndarray) -> np.ndarray:
        cuts = np.r_[np.unique(split.test_scores)[::-1], -np.inf][None]
        found, flagged = (
            ratio(tally.above(cuts), tally.total)
            for tally in evaluation.tallies(split.test, split.test_scores, weights)
        )
        widths, within = np.diff(flagged), np.diff(np.minimum(flagged, budget))
        rise = np.diff(found) * within / np.where(widths > 0, widths, 1)
        return (within * (found[:, :-1] + rise / 2)).sum(axis=1) / budget

    return estimate(evaluation.resampled(lambda w: mean_of_known([of_split(split, w) for split in evaluation.splits])))


def auc_gain(evaluation: Evaluation, other: Evaluation) -> Estimate:
    """One evaluation's AUC less another's on the same lesions, with its paired interval."""
    return estimate(evaluation.resampled_auc - other.resampled_auc)


def compare(evaluations: Sequence[Evaluation], rule: Rule) -> pd.DataFrame:
    """A row a model. ``difference`` is its AUC less the first one's, and ``p`` is that paired test's."""
    budget = rule.value if rule.kind in ("budget", "cautious") and rule.value else 0.2
    rows = []
    for evaluation in evaluations:
        # A threshold picked by hand is on the first score's scale alone.
        point = evaluation.at(
            rule if rule.kind != "threshold" or evaluation is evaluations[0] else Rule("budget", budget)
        )
        differences = evaluation.resampled_auc - evaluations[0].resampled_auc
        rarer = min((differences[1:] <= 0).sum(), (differences[1:] >= 0).sum())
        estimates = {
            "auc": evaluation.auc,
            "difference": estimate(differences),
            "partial_auc": partial_auc(evaluation, budget),
            "sensitivity": point.sensitivity,
            "specificity": point.specificity,
        }
        row = {
            f"{name}{end}": value
            for name, e in estimates.items()
            for end, value in zip(("", "_low", "_high"), vars(e).values(), strict=True)
        }
        rows.append(
            {"model": evaluation.title, **row, "p": min(1, 2 * (rarer + 1) / len(differences)), "budget": budget}
        )
    return pd.DataFrame(rows)
