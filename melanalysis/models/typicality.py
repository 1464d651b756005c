"""How far a lesion lies from those that a model was trained on."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from melanalysis.features.clinical import broad_features
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.features.standardised import STANDARD_AREA
from melanalysis.models.base import Lesions

_FEWEST_PIXELS = 150
_LENIENCE = 1.6
"""Another clinic's lesions lie further out than the training lesions' own, and are still ordinary."""


@dataclass(frozen=True, eq=False)
class Typicality:
    """Distance from the training lesions in the clinical features, which leave skin tone out of account."""

    centre: np.ndarray
    whitening: np.ndarray
    """(d, d), scaled so that the limit is at a distance of 1."""
    least_side: np.ndarray
    """(): a photograph whose longer side is below this is much smaller than those of training. 0 in early files."""

    @classmethod
    def of(cls, lesions: Lesions) -> Typicality:
        from sklearn.covariance import ledoit_wolf  # slow to import

        table = broad_features(lesions).astype(float)
        centre, spread = table.mean(axis=0), table.std(axis=0) + 0.01
        # The added tenth keeps a direction in which few lesions happen to vary from deciding everything.
        spreads, directions = np.linalg.eigh(ledoit_wolf((table - centre) / spread)[0] + 0.1 * np.eye(len(centre)))
        whitening = directions / np.sqrt(spreads) / spread[:, None]
        usual = np.percentile(np.linalg.norm((table - centre) @ whitening, axis=1), 99)
        limit = _LENIENCE * max(usual, np.sqrt(len(centre))) * (1 + len(centre) / len(table))
        return cls(centre, whitening / limit, np.array(0.8 * np.percentile([max(x.size) for x in lesions], 5)))

    def is_too_small(self, lesion: MeasuredLesion) -> bool:
        """Fine texture raises the score, and is lost with the pixels."""
        side, pixels = max(lesion.size), lesion.measurement.cover * math.prod(lesion.size)
        return pixels < (STANDARD_AREA if side < self.least_side else _FEWEST_PIXELS)

    def distances(self, lesions: Lesions) -> np.ndarray:
        return np.linalg.norm((broad_features(lesions) - self.centre) @ self.whitening, axis=1)
