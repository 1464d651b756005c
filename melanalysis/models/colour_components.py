"""Lesions' graded colour profiles, reduced to a few columns that a regression can weigh."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from melanalysis.colour.bins import Histogram
from melanalysis.colour.graded_bins import PARTS, profiles

_COMPONENTS = 128
"""Profiles are smooth, so that this many principal components hold over 95% of their variance."""
_SPARE_DIRECTIONS = 10
_MOST_AT_ONCE = 2000
"""Memory stays bounded, since components are found from at most this many lesions, and applied in such batches."""


@dataclass(frozen=True, eq=False)
class ColourComponents:
    centre: np.ndarray
    """(cells,) the mean profile."""
    projection: np.ndarray
    """(cells, k), under which each part of the profile has a like variance, and all together 1."""
    table: np.ndarray
    """(n, k): the lesions' own values."""

    @classmethod
    def of(cls, histograms: Sequence[Histogram]) -> ColourComponents:
        step = 1 + (len(histograms) - 1) // _MOST_AT_ONCE
        sample = profiles(histograms[::step])
        sample -= (centre := sample.mean(axis=0))
        parts = sample.reshape(len(sample), len(PARTS), -1)
        variances = np.einsum("npc,npc->p", parts, parts) / len(sample)
        # The floor keeps a part in which the lesions hardly differ, as in drawn ones, from being blown up.
        scales = np.repeat(1 / np.sqrt(len(PARTS) * np.maximum(variances, 0.01)), parts.shape[2])
        projection = _leading_directions(sample * scales) * scales[:, None]
        table = np.empty((len(histograms), projection.shape[1]))
        for start in range(step):
            table[start::step] = (profiles(histograms[start::step]) - centre if start else sample) @ projection
        return cls(centre, projection, table)

    def on_profiles(self, weights: np.ndarray) -> tuple[np.ndarray, float]:
        """The coefficients and the offset that give a profile the points that ``weights`` give its components."""
        coefficients = self.projection @ weights
        return coefficients, -float(self.centre @ coefficients)


def _leading_directions(table: np.ndarray) -> np.ndarray:
    """(cells, k), by Halko's randomised method with one power iteration, on the table's small Gram matrix."""
    gram = (table @ table.T).astype(float)
    basis = np.random.default_rng(0).normal(size=(len(gram), min(len(gram), _COMPONENTS + _SPARE_DIRECTIONS)))
    for _ in range(2):
        basis = np.linalg.qr(gram @ basis).Q
    variances, turns = np.linalg.eigh(basis.T @ gram @ basis)
    kept = np.flatnonzero(variances > 1e-6 * variances[-1] + 1e-9)[::-1][:_COMPONENTS]
    return table.T @ (basis @ turns[:, kept] / np.sqrt(variances[kept])).astype(table.dtype)
