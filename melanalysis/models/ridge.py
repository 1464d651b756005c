"""Ridge logistic regression, with its penalty chosen inside the training lesions."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit

from melanalysis.splits import Split


def ridge_logistic(
    table: np.ndarray, positive: np.ndarray, sample_weight: np.ndarray, strength: float, offsets: np.ndarray | float = 0
) -> np.ndarray:
    """(d + 1,) a coefficient for each column, then the intercept. ``offsets`` are added to the rows' log-odds.

    It is scikit-learn's ``LogisticRegression(C=strength)``, whose import and checks take longer than all the fits of
    a cross-validation.
    """
    from scipy.optimize import minimize  # slow to import

    # The search is shortest on centred columns, each scaled to a like curvature.
    shares, penalty = sample_weight / sample_weight.sum(), 1 / (strength * sample_weight.sum())
    centre = shares @ table
    scale = 1 / np.sqrt(shares @ (table - centre) ** 2 + 4 * penalty)
    design = np.c_[(table - centre) * scale, np.ones(len(table))]
    penalties = np.r_[penalty * scale**2, 0]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores, shrinkage = design @ weights + offsets, penalties * weights
        value = shares @ (np.logaddexp(0, scores) - positive * scores) + shrinkage @ weights / 2
        return value, (shares * (expit(scores) - positive)) @ design + shrinkage

    found = minimize(loss, np.zeros(len(penalties)), jac=True, method="L-BFGS-B", options={"gtol": 1e-5, "ftol": 0}).x
    return np.r_[found[:-1] * scale, found[-1] - centre @ (found[:-1] * scale)]


def best_fit(
    fit: Callable[[np.ndarray | slice, float], np.ndarray],
    table: np.ndarray,
    positive: np.ndarray,
    sample_weight: np.ndarray,
    folds: Sequence[Split],
    strengths: Sequence[float],
) -> tuple[np.ndarray, np.ndarray]:
    """Fit all rows at the strength with the lowest log loss on ``folds``.

    ``fit`` takes rows of ``table`` and a strength, and gives what ``ridge_logistic`` does. Returns that for all rows,
    and each row's score from the fold that left it out.
    """
    scores = np.empty((len(strengths), len(table)))
    for place, strength in enumerate(strengths):
        for train, test in folds:
            weights = fit(train, strength)
            scores[place, test] = table[test] @ weights[:-1] + weights[-1]
    best = int(np.argmin(np.logaddexp(0, np.where(positive, -scores, scores)) @ sample_weight))
    return fit(slice(None), strengths[best]), scores[best]


def balanced_weights(positive: np.ndarray, sources: Sequence[str]) -> np.ndarray:
    """Weights under which both classes count alike within each source, so that the source predicts nothing.

    A source with one class only cannot be balanced. If there is any such, the classes are balanced over all.
    """
    classes = positive.tolist()
    counts = Counter(zip(sources, classes, strict=True))
    if any((source, not side) not in counts for source, side in counts):
        return balanced_weights(positive, [""] * len(classes)) if any(sources) else np.ones(len(classes))
    # A source counts by what its smaller class can support, so that a lone case does not outweigh the rest.
    worth = {source: 1 / (1 / counts[source, True] + 1 / counts[source, False]) for source in set(sources)}
    weights = np.array([worth[source] / counts[source, side] for source, side in zip(sources, classes, strict=True)])
    return weights / weights.mean()


def centred_by_source(table: np.ndarray, positive: np.ndarray, sources: Sequence[str]) -> np.ndarray:
    """With every source moved to the same mean, so that a fit compares lesions only with those of their own source.

    Without this, a feature that differs between cameras is shrunk however much it tells within each.
    """
    weights, names = balanced_weights(positive, sources), np.array(sources)
    members = [names == name for name in set(sources)]
    if any(positive[own].all() or not positive[own].any() for own in members):
        return table
    centred = table + np.average(table, axis=0, weights=weights)
    for own in members:
        centred[own] -= np.average(table[own], axis=0, weights=weights[own])
    return centred
