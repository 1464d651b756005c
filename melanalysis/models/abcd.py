"""The strongest score that can still be explained, and the same with a deep network's help."""

from __future__ import annotations

from typing import ClassVar, Self

import numpy as np
import pandas as pd

from melanalysis.colour.colour_map import ColourMap
from melanalysis.features.catalogue import CLINICAL, FEATURES
from melanalysis.features.clinical import CLINICAL_FEATURES
from melanalysis.features.embeddings import EMBEDDING_SIZE, EMBEDDINGS
from melanalysis.features.feature_set import PAPER_FEATURES, FeatureSet
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.models.additive import Additive
from melanalysis.models.base import BASELINE, Lesions, SavedScorer, Scorer, inner_folds, places_of
from melanalysis.models.feature_rows import FeatureRows
from melanalysis.models.ridge import balanced_weights

UNEXPLAINED = "Image network (unexplained)"

_FEATURES = {code: feature for code, feature in (FEATURES | CLINICAL).items() if feature.heading}
_CODES = tuple(_FEATURES)
_PAPER = tuple(code for code in _CODES if code in FEATURES)
_COLUMN_SCALE = np.array([1 if code in CLINICAL else 0.3 for code in _CODES])
"""The papers' colour features change with the light, which the clinical ones allow for, so they are held back."""
_TAUGHT = np.array([{"more": 1, "less": -1, "": 0}[feature.taught] for feature in _FEATURES.values()])


class AbcdModel(Scorer):
    """The score is in points: log-odds with both classes weighed alike, so 0 is neutral and it is no probability."""

    name = "abcd"
    title = "ABCD score"
    method = (
        "a ridge logistic model on shape, colour and texture features (standardised, and clipped at three standard "
        "deviations), tuned within training folds, with a small fixed weight added for the commonly taught signs"
    )
    feature_sets: ClassVar[tuple[FeatureSet, ...]] = (PAPER_FEATURES, CLINICAL_FEATURES)

    def fit(self, X: Lesions, y: np.ndarray) -> Self:
        self.rows_, paper = FeatureRows.learn(X, y, self.settings, _PAPER)
        table = np.hstack([paper, CLINICAL_FEATURES.of(X)])
        self.additive_, self.left_out_scores_ = self._tuned(X, y, table, (0.03, 0.1), _COLUMN_SCALE, _TAUGHT)
        return self

    def cross_fitted_scores(self, X: Lesions, y: np.ndarray) -> np.ndarray:
        return self.left_out_scores_

    def decision_function(self, X: Lesions) -> np.ndarray:
        return self.contributions(X).to_numpy().sum(axis=1)

    def contributions(self, lesions: Lesions) -> pd.DataFrame:
        """A row a lesion and a column a feature. Each row sums to the lesion's score."""
        return pd.DataFrame(self.additive_.contributions(self._table(lesions)), columns=[*_CODES, BASELINE])

    def explain(self, lesion: MeasuredLesion) -> pd.DataFrame:
        """For one measured lesion, a row a feature: its heading, name, rank among the training lesions, and points."""
        points = self.contributions([lesion]).iloc[0]
        ranks = dict(zip(_CODES, self.additive_.ranks(self._table([lesion])[0]), strict=True))
        rows = [(feature.heading, feature.title, ranks[code], points[code]) for code, feature in _FEATURES.items()]
        rows += [(name, name, None, points[name]) for name in points.index[len(_CODES) :]]
        return pd.DataFrame(rows, columns=["heading", "feature", "rank", "points"])

    @property
    def colour_map(self) -> ColourMap | None:
        return self.rows_.colour_map

    def state(self) -> dict[str, np.ndarray]:
        return vars(self.additive_) | {"columns": np.array(_CODES)}

    def restore(self, saved: SavedScorer) -> None:
        self.rows_ = FeatureRows(_PAPER, saved.colour_map)
        stored = Additive.restored(saved.arrays["knots"], saved.arrays["weights"], len(_CODES))
        places = places_of(_CODES, saved.arrays["columns"].tolist())
        self.additive_ = Additive(stored.knots.take(places, axis=1), stored.weights[[*places, -1]])

    def _table(self, lesions: Lesions) -> np.ndarray:
        return np.hstack([self.rows_.of(lesions), CLINICAL_FEATURES.of(lesions)])

    def _tuned(
        self,
        lesions: Lesions,
        melanoma: np.ndarray,
        table: np.ndarray,
        strengths: tuple[float, ...],
        column_scale: np.ndarray | float = 1,
        taught: np.ndarray | None = None,
    ) -> tuple[Additive, np.ndarray]:
        sample_weight = balanced_weights(melanoma, [lesion.lesion.source for lesion in lesions])
        return Additive.tuned(
            table,
            melanoma,
            sample_weight,
            inner_folds(lesions, melanoma, self.settings),
            strengths,
            column_scale,
            taught,
        )


class DeepModel(AbcdModel):
    """The mean of the ABCD score and a like score on the network's embedding."""

    name = "deep"
    title = "Deep score"
    method = f"the mean of a ridge logistic model on DINOv2 embeddings and {AbcdModel.method}"
    feature_sets = (EMBEDDINGS, *AbcdModel.feature_sets)

    def fit(self, X: Lesions, y: np.ndarray) -> Self:
        self.network_, scores = self._tuned(X, y, EMBEDDINGS.of(X), (0.002, 0.006))
        super().fit(X, y)
        self.left_out_scores_ = (self.left_out_scores_ + scores) / 2
        return self

    def contributions(self, lesions: Lesions) -> pd.DataFrame:
        network = self.network_.contributions(EMBEDDINGS.of(lesions)).sum(axis=1)
        return super().contributions(lesions).assign(**{UNEXPLAINED: network}) / 2

    def state(self) -> dict[str, np.ndarray]:
        return super().state() | {f"network_{name}": array for name, array in vars(self.network_).items()}

    def restore(self, saved: SavedScorer) -> None:
        super().restore(saved)
        self.network_ = Additive.restored(
            saved.arrays["network_knots"], saved.arrays["network_weights"], EMBEDDING_SIZE
        )
