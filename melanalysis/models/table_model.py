"""Models that learn from rows of features."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd

from melanalysis.features.catalogue import FEATURES, NINETEEN, feature_codes
from melanalysis.features.feature_set import PAPER_FEATURES
from melanalysis.models.base import Lesions, Scorer, inner_folds
from melanalysis.models.feature_rows import FeatureRows
from melanalysis.settings import Settings


class TableModel(Scorer):
    """After ``fit``, ``table_`` holds the training lesions' rows, in the order of ``features_``."""

    feature_sets = (PAPER_FEATURES,)

    def __init__(self, settings: Settings = Settings(), features: Sequence[str] = NINETEEN) -> None:
        super().__init__(settings)
        self.features = features

    @property
    def identity(self) -> str:
        return f"{super().identity} {feature_codes(self.features)}"

    @abstractmethod
    def learn_rows(self, table: np.ndarray, melanoma: np.ndarray) -> Self: ...

    @abstractmethod
    def score_rows(self, table: np.ndarray) -> np.ndarray: ...

    def choose_features(self, lesions: Lesions, melanoma: np.ndarray) -> tuple[str, ...]:
        return feature_codes(self.features)

    def fit(self, X: Lesions, y: np.ndarray) -> Self:
        self.synthetic_ = any(lesion.synthetic for lesion in X)
        self.features_ = self.choose_features(X, y)
        self.rows_, self.table_ = FeatureRows.learn(X, y, self.settings, self.features_)
        return self.learn_rows(self.table_, y)

    def decision_function(self, X: Lesions) -> np.ndarray:
        return self.score_rows(self.rows_.of(X))

    def training_scores(self, X: Lesions) -> np.ndarray:
        return self.score_rows(self.table_)

    def cross_fitted_scores(self, X: Lesions, y: np.ndarray) -> np.ndarray:
        """The rows are cross-fitted already, so only the learner is fitted again."""
        scores = np.empty(len(X))
        for train, test in inner_folds(X, y, self.settings):
            scores[test] = copy(self).learn_rows(self.table_[train], y[train]).score_rows(self.table_[test])
        return scores


class EstimatorModel(TableModel):
    """A scikit-learn classifier. The score is its decision function or, without one, its probability of melanoma."""

    def __init__(self, estimator: Any, settings: Settings = Settings(), features: Sequence[str] = NINETEEN) -> None:
        super().__init__(settings, features)
        self.estimator = estimator
        last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
        self.title = type(last).__name__
        self.method = f"scikit-learn's {self.title} on {len(features)} features"

    @property
    def identity(self) -> str:
        return f"{super().identity} {self.estimator!r}"

    def learn_rows(self, table: np.ndarray, melanoma: np.ndarray) -> Self:
        from sklearn.base import clone  # slow to import

        estimator = clone(self.estimator)
        unseeded = [
            name for name, value in estimator.get_params().items() if name.endswith("random_state") and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, self.settings.seed))
        self.estimator_ = estimator.fit(table, melanoma.astype(int))
        return self

    def score_rows(self, table: np.ndarray) -> np.ndarray:
        if hasattr(self.estimator_, "decision_function"):
            return self.estimator_.decision_function(table)
        return self.estimator_.predict_proba(table)[:, 1]


class SingleFeatureModel(TableModel):
    """One feature as the score, negated if the training melanomas have less of it."""

    def learn_rows(self, table: np.ndarray, melanoma: np.ndarray) -> Self:
        ranks = pd.Series(table[:, 0]).rank().to_numpy()
        self.sign_ = 1 if ranks[melanoma].mean() >= ranks.mean() else -1
        self.title = FEATURES[feature_codes(self.features)[0]].title + (", negated" if self.sign_ < 0 else "")
        return self

    def score_rows(self, table: np.ndarray) -> np.ndarray:
        return self.sign_ * table[:, 0]

    def cross_fitted_scores(self, X: Lesions, y: np.ndarray) -> np.ndarray:
        """A threshold must be on the same side of zero as the scores that it is for."""
        return self.training_scores(X)
