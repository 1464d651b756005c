"""Ridge logistic regression, with its penalty chosen inside the training lesions."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from melanalysis.splits import Split


def ridge_logistic(table: np.ndarray, melanoma: np.ndarray, sample_weight: np.ndarray, strength: float) -> np.ndarray:
    """(d + 1,) a coefficient for each column, then the intercept. ``strength`` is scikit-learn's ``C``."""
    model = LogisticRegression(C=strength, solver="newton-cholesky" if table.shape[1] < 200 else "lbfgs", max_iter=500)
    model.fit(table, melanoma, sample_weight)
    return np.r_[model.coef_[0], model.intercept_]


def best_fit(
    fit: Callable[[np.ndarray | slice, float], np.ndarray],
    table: np.ndarray,
    melanoma: np.ndarray,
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
    best = int(np.argmin(np.logaddexp(0, np.where(melanoma, -scores, scores)) @ sample_weight))
    return fit(slice(None), strengths[best]), scores[best]


def balanced_weights(melanoma: np.ndarray, sources: Sequence[str]) -> np.ndarray:
    """Weights under which both classes count alike within each source, so that the source predicts nothing.

    A source with one class only cannot be balanced. If there is any such, the classes are balanced over all.
    """
    classes = melanoma.tolist()
    counts = Counter(zip(sources, classes, strict=True))
    if any((source, not positive) not in counts for source, positive in counts):
        return balanced_weights(melanoma, [""] * len(classes)) if any(sources) else np.ones(len(classes))
    # A source counts by what its smaller class can support, so that a lone melanoma does not outweigh the rest.
    worth = {source: 1 / (1 / counts[source, True] + 1 / counts[source, False]) for source in set(sources)}
    weights = np.array(
        [worth[source] / counts[source, positive] for source, positive in zip(sources, classes, strict=True)]
    )
    return weights / weights.mean()
