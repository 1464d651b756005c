"""How far a lesion lies from those that a model was trained on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from melanalysis.features.clinical import broad_features
from melanalysis.models.base import Lesions

_LENIENCE = 1.6
"""Another clinic's lesions lie further out than the training lesions' own, and are still ordinary."""


@dataclass(frozen=True, eq=False)
class Typicality:
    """Distance from the training lesions in the clinical features, which leave skin tone out of account."""

    centre: np.ndarray
    whitening: np.ndarray
    """(d, d), scaled so that the limit is at a distance of 1."""

    @classmethod
    def of(cls, lesions: Lesions) -> Typicality:
        from sklearn.covariance import ledoit_wolf  # slow to import

        table = broad_features(lesions).astype(float)
        centre, spread = table.mean(axis=0), table.std(axis=0) + 0.01
        # The added tenth keeps a direction in which few lesions happen to vary from deciding everything.
        spreads, directions = np.linalg.eigh(ledoit_wolf((table - centre) / spread)[0] + 0.1 * np.eye(len(centre)))
        whitening = directions / np.sqrt(spreads) / spread[:, None]
        usual = np.percentile(np.linalg.norm((table - centre) @ whitening, axis=1), 99)
        return cls(centre, whitening / (_LENIENCE * max(usual, np.sqrt(len(centre))) * (1 + len(centre) / len(table))))

    def distances(self, lesions: Lesions) -> np.ndarray:
        return np.linalg.norm((broad_features(lesions) - self.centre) @ self.whitening, axis=1)
