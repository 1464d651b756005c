"""The strongest score that can still be explained, and the same with a deep network's help."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import pandas as pd

from melanalysis.colour.colour_map import ColourMap
from melanalysis.features.catalogue import FEATURES
from melanalysis.features.clinical import CLINICAL_FEATURES
from melanalysis.features.clinical_catalogue import CLINICAL, HEADING_OF, TAUGHT
from melanalysis.features.embeddings import EMBEDDING_SIZE, EMBEDDINGS
from melanalysis.models.additive import Additive
from melanalysis.models.base import LesionModel, Lesions, inner_folds
from melanalysis.models.feature_rows import FeatureRows
from melanalysis.models.ridge import balanced_weights
from melanalysis.progress import Progress

BASELINE = "Starting point"
UNEXPLAINED = "Image network (unexplained)"

_PAPER = tuple(code for code in FEATURES if code in HEADING_OF)
_CODES = (*_PAPER, *CLINICAL)
_FREEDOM = np.array([1 if code in CLINICAL else 0.3 for code in _CODES])
"""The papers' colour features change with the light, which the clinical ones allow for, so they are held back."""
_TAUGHT = np.array([TAUGHT.get(code, 0) for code in _CODES])


class AbcdModel(LesionModel):
    """The score is in points: log-odds with both classes weighed alike, so 0 is neutral and it is no probability."""

    name = "abcd"
    title = "ABCD score"

    def prepare(self, lesions: Lesions, progress: Progress) -> None:
        CLINICAL_FEATURES.of(lesions, progress)

    def learn(self, lesions: Lesions, melanoma: np.ndarray) -> Self:
        self.rows_, paper = FeatureRows.learn(lesions, melanoma, self.settings, _PAPER)
        table = np.hstack([paper, CLINICAL_FEATURES.of(lesions)])
        self.additive_, self.left_out_scores_ = self._tuned(lesions, melanoma, table, (0.03, 0.1), _FREEDOM, _TAUGHT)
        return self

    def cross_fitted(self, lesions: Lesions) -> np.ndarray:
        return self.left_out_scores_

    def decision_function(self, lesions: Lesions) -> np.ndarray:
        return self.contributions(lesions).to_numpy().sum(axis=1)

    def contributions(self, lesions: Lesions) -> pd.DataFrame:
        """A row a lesion and a column a feature. Each row sums to the lesion's score."""
        return pd.DataFrame(self.additive_.contributions(self._table(lesions)), columns=[*_CODES, BASELINE])

    def explain(self, lesion: Any) -> pd.DataFrame:
        """For one measured lesion, a row a feature: its heading, name, rank among the training lesions, and points."""
        points = self.contributions([lesion]).iloc[0]
        names = CLINICAL | {code: FEATURES[code].title for code in _PAPER}
        ranks = dict(zip(_CODES, self.additive_.ranks(self._table([lesion])[0]), strict=True))
        rows = [
            (HEADING_OF.get(code, code), names.get(code, code), ranks.get(code), points[code]) for code in points.index
        ]
        return pd.DataFrame(rows, columns=["heading", "feature", "rank", "points"])

    @property
    def colour_map(self) -> ColourMap | None:
        return self.rows_.colour_map

    def state(self) -> dict[str, np.ndarray]:
        return vars(self.additive_)

    def restore(self, colour_map: ColourMap | None, state: dict[str, np.ndarray]) -> None:
        self.rows_ = FeatureRows(_PAPER, colour_map)
        self.additive_ = Additive.restored(state["knots"], state["weights"], len(_CODES))

    def _table(self, lesions: Lesions) -> np.ndarray:
        return np.hstack([self.rows_.of(lesions), CLINICAL_FEATURES.of(lesions).reshape(len(lesions), len(CLINICAL))])

    def _tuned(
        self,
        lesions: Lesions,
        melanoma: np.ndarray,
        table: np.ndarray,
        strengths: tuple[float, ...],
        freedom: np.ndarray | float = 1,
        taught: np.ndarray | None = None,
    ) -> tuple[Additive, np.ndarray]:
        importance = balanced_weights(melanoma, [lesion.lesion.source for lesion in lesions])
        return Additive.tuned(
            table, melanoma, importance, inner_folds(lesions, melanoma, self.settings), strengths, freedom, taught
        )


class DeepModel(AbcdModel):
    """The mean of the ABCD score and a like score on the network's embedding."""

    name = "deep"
    title = "Deep score"

    def prepare(self, lesions: Lesions, progress: Progress) -> None:
        EMBEDDINGS.of(lesions, progress)
        super().prepare(lesions, progress)

    def learn(self, lesions: Lesions, melanoma: np.ndarray) -> Self:
        self.network_, scores = self._tuned(lesions, melanoma, EMBEDDINGS.of(lesions), (0.002, 0.006))
        super().learn(lesions, melanoma)
        self.left_out_scores_ = (self.left_out_scores_ + scores) / 2
        return self

    def contributions(self, lesions: Lesions) -> pd.DataFrame:
        network = self.network_.contributions(EMBEDDINGS.of(lesions).reshape(len(lesions), -1)).sum(axis=1)
        return super().contributions(lesions).assign(**{UNEXPLAINED: network}) / 2

    def state(self) -> dict[str, np.ndarray]:
        return super().state() | {f"network_{name}": array for name, array in vars(self.network_).items()}

    def restore(self, colour_map: ColourMap | None, state: dict[str, np.ndarray]) -> None:
        super().restore(colour_map, state)
        self.network_ = Additive.restored(state["network_knots"], state["network_weights"], EMBEDDING_SIZE)
