"""How often each kind of 95% interval holds the truth, in simulations where the truth is known.

``python -m benchmarks.coverage`` prints the manual's table.
"""

from collections import defaultdict
from types import SimpleNamespace

import numpy as np
from scipy.stats import norm

import melanalysis as ma
from melanalysis.evaluation.comparison import auc_gain
from melanalysis.evaluation.cross_validation import cross_validate
from melanalysis.evaluation.tree_errors import TreeErrors
from melanalysis.models.base import Scorer
from tests.samples import cohort_from_numbers, with_columns

OTHERS = 145
BUDGET = ma.Rule("budget", 0.2)
PREVALENCE = 0.02
LEAD, CUT, SPREADS = 1.3, 0.7, (0.3, 0.3)
"""How far melanomas lead in the average reader's eyes, where that reader cuts, and how readers vary in each."""


class Weighted(Scorer):
    """A weighted sum of each lesion's row of a table. Without ``weights`` it learns the difference in means."""

    def __init__(self, table, weights=None, offset=0):
        super().__init__()
        self.table, self.weights, self.offset = table, weights, offset
        self.learns = weights is None

    def fit(self, X, y):
        rows = self._rows(X)
        weights = rows[y].mean(axis=0) - rows[~y].mean(axis=0) if self.learns else self.weights
        self.direction_ = weights / np.linalg.norm(weights)
        return self

    def decision_function(self, X):
        return self._rows(X) @ self.direction_ + self.offset

    def cross_fitted_scores(self, X, y):
        return super().cross_fitted_scores(X, y) if self.learns else self.decision_function(X)

    def _rows(self, X):
        return self.table[[int(lesion.measurement.skin[0]) for lesion in X]]


def with_readers(cohort, seed):
    """Five readers drawn afresh, who share half of their error on each lesion. Each gives a rating and a call."""
    rng, count = np.random.default_rng([seed, 5]), len(cohort.lesions)
    panel = SimpleNamespace(leads=rng.normal(LEAD, SPREADS[0], 5), cuts=rng.normal(CUT, SPREADS[1], 5))
    seen = np.outer(cohort.positive, panel.leads) + (rng.normal(size=(count, 1)) + rng.normal(size=(count, 5))) / 2**0.5
    rows = [
        {f"rating {n}": f"{own[n]:.3f}" for n in range(5)}
        | {f"call {n}": "yes" if own[n] > panel.cuts[n] else "no" for n in range(5)}
        for own in seen
    ]
    return with_columns(cohort, rows), panel


def trial(melanomas, auc, seed):
    """Whether each interval held. Of five normal features, the first separates the classes with this AUC.

    The truth is that of the folds' own scorers and thresholds on endless new lesions.
    """
    melanoma = np.arange(melanomas + OTHERS) < melanomas
    shift = np.sqrt(2) * norm.ppf(auc) * np.eye(5)[0]
    table = np.random.default_rng([melanomas, seed]).normal(size=(len(melanoma), 5)) + np.outer(melanoma, shift)
    cohort = cohort_from_numbers(np.arange(len(melanoma)), melanoma, settings=ma.Settings(seed=seed))
    cohort, panel = with_readers(cohort, seed)
    fixed = cross_validate(Weighted(table, np.eye(5)[0], 0.5 - shift[0] / 2), cohort, BUDGET)
    learned = cross_validate(Weighted(table), cohort, BUDGET)

    def truths(evaluation):
        leads = np.array([shift @ split.scorer.direction_ for split in evaluation.splits])
        cuts = np.array([split.fit.threshold(BUDGET) - split.scorer.offset for split in evaluation.splits])
        false_positives = np.linspace(0.0005, 0.1995, 200)[:, None]
        partial = norm.sf(norm.isf(false_positives) - leads).mean()
        return norm.cdf(leads / np.sqrt(2)).mean(), norm.sf(cuts - leads).mean(), norm.cdf(cuts).mean(), partial

    fixed_auc, (learned_auc, found, cleared, partial) = truths(fixed)[0], truths(learned)
    clinic, part = (
        ma.in_a_clinic(learned, BUDGET, PREVALENCE),
        ma.by_subgroup(learned, "diagnosis").table.loc["Melanoma"],
    )
    one, mean = ma.compare_reader(fixed, "call 0"), ma.compare_reader(fixed, "call, rating")
    true_positives, true_negatives = PREVALENCE * found, (1 - PREVALENCE) * cleared
    checks = {
        "AUC of a fixed score": (fixed.auc, fixed_auc),
        "AUC of a learned score": (learned.auc, learned_auc),
        "Paired difference in AUC": (auc_gain(learned, fixed), learned_auc - fixed_auc),
        "Partial AUC": (learned.by_lesion.partial_auc(BUDGET.value), partial),
        "Sensitivity": (learned.sensitivity, found),
        "Specificity": (learned.specificity, cleared),
        "Positive predictive value": (
            clinic.melanoma_if_flagged,
            true_positives / (true_positives + 1 - PREVALENCE - true_negatives),
        ),
        "Negative predictive value": (
            clinic.clear_if_not_flagged,
            true_negatives / (true_negatives + PREVALENCE - true_positives),
        ),
        "Sensitivity in a subgroup": (ma.Estimate(0, part["found_low"], part["found_high"]), found),
        "A reader's sensitivity": (one.sensitivity, norm.sf(panel.cuts[0] - panel.leads[0])),
        "The score against a reader": (
            one.difference,
            norm.sf(panel.cuts[0] - shift[0]) - norm.sf(panel.cuts[0] - panel.leads[0]),
        ),
        "Mean sensitivity of 5 readers": (mean.sensitivity, norm.sf(CUT - LEAD, scale=np.hypot(1, np.hypot(*SPREADS)))),
        "The score against their mean": (
            mean.difference,
            norm.sf(CUT - shift[0], scale=np.hypot(1, SPREADS[1]))
            - norm.sf(CUT - LEAD, scale=np.hypot(1, np.hypot(*SPREADS))),
        ),
        "The score's AUC against their mean": (
            mean.auc_difference,
            fixed_auc - norm.cdf(LEAD / np.hypot(np.sqrt(2), SPREADS[0])),
        ),
        "Error rate": (TreeErrors(fixed).error, norm.sf(shift[0] / 2)),
    }
    return {name: interval.low <= truth <= interval.high for name, (interval, truth) in checks.items()}


def coverage(melanomas, auc, runs):
    """For each kind of interval, the share of so many seeded runs in which it held the truth."""
    held = defaultdict(list)
    for seed in range(runs):
        for name, covered in trial(melanomas, auc, seed).items():
            held[name].append(covered)
    return {name: float(np.mean(each)) for name, each in held.items()}
