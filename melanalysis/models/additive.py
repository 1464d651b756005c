"""A regularised additive score: a sum of one line, flat at both ends, for each column."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from melanalysis.models.ridge import best_fit, ridge_logistic
from melanalysis.splits import Split

_SHARES = np.linspace(0.02, 0.98, 25)
_FURTHEST = 3
_LEAN = 0.35
"""The spread, in points, of the part of the score that is taught and not learned."""


@dataclass(frozen=True, eq=False)
class Additive:
    """Each column counts by its distance from the training lesions' median, up to a limit: none can carry a score."""

    knots: np.ndarray
    """(25, d): the training lesions' quantiles."""
    weights: np.ndarray
    """(d + 1,): one for each column, then the intercept."""

    @classmethod
    @threadpool_limits.wrap(1)  # on tables this small, threads only wait for each other
    def tuned(
        cls,
        table: np.ndarray,
        melanoma: np.ndarray,
        sample_weight: np.ndarray,
        folds: Sequence[Split],
        strengths: Sequence[float],
        column_scale: np.ndarray | float = 1,
        taught: np.ndarray | None = None,
    ) -> tuple[Additive, np.ndarray]:
        """The fit whose ridge penalty does best on ``folds``, and the rows' scores from folds that left them out.

        A ``column_scale`` below 1 shrinks that weight harder. ``taught`` gives each column 1, -1 or 0: the score
        leans that way whatever the rows say, since one clinic's quirks do not hold in the next, and these signs do.
        """
        knots = np.quantile(table, _SHARES, axis=0)
        values = cls(knots, np.empty(0)).deviations(table)

        def fit(rows: np.ndarray | slice, strength: float) -> np.ndarray:
            weights = ridge_logistic(values[rows] * column_scale, melanoma[rows], sample_weight[rows], strength)
            weights[:-1] *= column_scale
            if taught is not None:
                signs = values[rows] @ taught
                weights += _LEAN / max(signs.std(), 1) * np.r_[taught, -np.average(signs, weights=sample_weight[rows])]
            return weights

        weights, scores = best_fit(fit, values, melanoma, sample_weight, folds, strengths)
        return cls(knots, weights), scores

    @classmethod
    def restored(cls, knots: np.ndarray, weights: np.ndarray, columns: int) -> Additive:
        """From a file's arrays. Raises ``ValueError`` unless they are numbers for so many columns."""
        if not (np.isfinite(knots).all() and np.isfinite(weights).all()):
            raise ValueError("not finite")
        return cls(knots.reshape(len(_SHARES), columns), weights.reshape(columns + 1))

    def deviations(self, table: np.ndarray) -> np.ndarray:
        """(n, d) from the median, in standard deviations. A column that hardly varied in training gives 0."""
        spread = self.knots.std(axis=0)
        spread[np.isclose(self.knots[0], self.knots[-1])] = np.inf
        return np.clip((table - np.median(self.knots, axis=0)) / spread, -_FURTHEST, _FURTHEST)

    def ranks(self, row: np.ndarray) -> np.ndarray:
        """(d,): the share of the training lesions below each value. Tied quantiles share their mean."""
        ranks = []
        for value, knots in zip(row, self.knots.T, strict=True):
            levels, tied = np.unique(knots, return_inverse=True)
            ranks.append(np.interp(value, levels, np.bincount(tied, _SHARES) / np.bincount(tied)))
        return np.array(ranks)

    def contributions(self, table: np.ndarray) -> np.ndarray:
        """(n, d + 1), summing to the score. A column at the training lesions' median gives 0."""
        return np.c_[self.deviations(table), np.ones(len(table))] * self.weights
