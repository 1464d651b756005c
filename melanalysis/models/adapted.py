"""A finished model, adapted: it learns only how the user's lesions differ from those that it knows."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd

from melanalysis.features.embeddings import EMBEDDINGS
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.models.abcd import AbcdModel, DeepModel
from melanalysis.models.base import Lesions, Opinion, SavedScorer, Scorer
from melanalysis.settings import Settings

_TRUST = 0.6
"""The share of the first model's score that is kept. Scores are less sure in another clinic."""


class AdaptedModel(Scorer):
    """Ridge regression on the user's lesions, with a fixed share of the first model's score as its offset.

    That model is given by ``starting_from``: by default it is the starter for the lesions' kind of photograph.
    """

    name = "adapted"
    title = "Adapted starter"
    feature_sets = AbcdModel.feature_sets
    base: Scorer | None = None

    def __init__(self, settings: Settings = Settings()) -> None:
        super().__init__(replace(settings, region=Settings.region, **Settings().measuring()))

    def starting_from(self, base: Scorer) -> AdaptedModel:
        """``base`` is fitted already, and says which photographs it has seen."""
        adapted = copy(self)
        adapted.base, adapted.seen, adapted.origin = base, base.seen, base.identity
        adapted.feature_sets = tuple(dict.fromkeys((*self.feature_sets, *base.feature_sets)))
        adapted.method = (
            f"{_TRUST} times that of {base.method}, plus a ridge logistic model of the difference on the same "
            "features, fitted within training folds"
        )
        return adapted

    def fit(self, X: Lesions, y: np.ndarray) -> Self:
        offsets = _TRUST * self._base.decision_function(X)
        self.own_ = (DeepModel if EMBEDDINGS in self.feature_sets else AbcdModel)(self.settings).fit(X, y, offsets)
        self.left_out_scores_ = offsets + self.own_.left_out_scores_
        return self

    def cross_fitted_scores(self, X: Lesions, y: np.ndarray) -> np.ndarray:
        return self.left_out_scores_

    def decision_function(self, X: Lesions) -> np.ndarray:
        return _TRUST * self._base.decision_function(X) + self.own_.decision_function(X)

    def opinion(self, X: Lesions) -> Opinion | None:
        return self._base.opinion(X)

    def explain(self, lesion: MeasuredLesion) -> pd.DataFrame | None:
        if (first := self._base.explain(lesion)) is None:
            return None
        parts = pd.concat([self.own_.explain(lesion), first.assign(points=_TRUST * first["points"])])
        sums = parts.groupby(["heading", "feature"], as_index=False, sort=False)
        return sums.agg(rank=("rank", "first"), points=("points", "sum"))

    def colour_weights(self, lesion: MeasuredLesion) -> np.ndarray | None:
        first, own = self._base.colour_weights(lesion), self.own_.colour_weights(lesion)
        return None if first is None or own is None else _TRUST * first + own

    @property
    def parts(self) -> dict[str, Scorer]:
        return {"base": self._base.fitted, "own": self.own_}

    def restore(self, saved: SavedScorer) -> None:
        if not isinstance(own := saved.parts["own"], AbcdModel):
            raise ValueError("misshapen parts")
        vars(self).update(vars(self.starting_from(saved.parts["base"])), own_=own)

    @property
    def _base(self) -> Scorer:
        if self.base is None:
            raise ValueError("An adapted model starts from another. Pass its name to evaluate or train.")
        return self.base


class DeepAdaptedModel(AdaptedModel):
    name = "adapted-deep"
    title = "Adapted starter with image network"
    feature_sets = DeepModel.feature_sets
