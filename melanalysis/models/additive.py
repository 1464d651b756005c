"""A regularised additive score: a sum of one line, flat at both ends, for each column."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

_SHARES = np.linspace(0.02, 0.98, 25)
_FURTHEST = 3


@dataclass(frozen=True, eq=False)
class Additive:
    """Each column counts by its distance from the training lesions' median, up to a limit: none can carry a score."""

    knots: np.ndarray
    """(25, d): the training lesions' quantiles."""
    weights: np.ndarray
    """(d + 1,): one for each column, then the intercept."""

    @classmethod
    def unweighted(cls, table: np.ndarray) -> Additive:
        """With these lesions' quantiles, and weights yet to be fitted."""
        return cls(np.quantile(table, _SHARES, axis=0), np.zeros(table.shape[1] + 1))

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
