"""Lesions as rows of features, with F4 to F6 learned from the training lesions alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from melanalysis.colour.colour_map import ColourMap
from melanalysis.features.catalogue import FROM_MAP, MEASURED
from melanalysis.features.feature_set import PAPER_FEATURES
from melanalysis.features.map_features import map_features
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.models.base import Lesions, inner_folds, pick
from melanalysis.models.percent_colour import train_map
from melanalysis.settings import Settings


@dataclass(frozen=True, eq=False)
class FeatureRows:
    """Turns lesions that it was not trained on into rows."""

    features: tuple[str, ...]
    colour_map: ColourMap | None = None
    _known: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def learn(
        cls, lesions: Lesions, melanoma: np.ndarray, settings: Settings, features: Sequence[str], remember: bool = True
    ) -> tuple[FeatureRows, np.ndarray]:
        """Also returns the training lesions' own rows, in which F4 to F6 are cross-fitted unless run as published.

        With ``remember``, models that differ only in their features or their learner share the work on a fold.
        """
        if set(features).isdisjoint(FROM_MAP):
            return cls(tuple(features)), assemble(lesions, features)
        learn = _learn_map if remember else _learn_map.__wrapped__
        colour_map, training, known = learn(tuple(lesions), tuple(melanoma.tolist()), settings)
        return cls(tuple(features), colour_map, known), assemble(lesions, features, training)

    def of(self, lesions: Lesions) -> np.ndarray:
        """(n, features)"""
        if self.colour_map is None:
            return assemble(lesions, self.features)
        new = [lesion for lesion in lesions if lesion.key not in self._known]
        self._known.update(zip((lesion.key for lesion in new), map_features(self.colour_map, new), strict=True))
        return assemble(lesions, self.features, np.array([self._known[lesion.key] for lesion in lesions]))


def assemble(lesions: Lesions, features: Sequence[str], from_map: np.ndarray | None = None) -> np.ndarray:
    """(n, features), from the lesions' measurements and their (n, 3) values of F4 to F6."""
    columns = PAPER_FEATURES.of(lesions)
    if from_map is not None:
        columns = np.hstack([columns, from_map.reshape(len(lesions), len(FROM_MAP))])
    return columns[:, [(*MEASURED, *FROM_MAP).index(code) for code in features]]


@lru_cache(maxsize=12)
def _learn_map(
    lesions: tuple[MeasuredLesion, ...], classes: tuple[bool, ...], settings: Settings
) -> tuple[ColourMap, np.ndarray, dict[str, np.ndarray]]:
    melanoma = np.array(classes)
    colour_map = train_map(lesions, melanoma, settings)
    if not settings.cross_fit:
        return colour_map, map_features(colour_map, lesions), {}
    training = np.empty((len(lesions), len(FROM_MAP)))
    for train, test in inner_folds(lesions, melanoma, settings):
        training[test] = map_features(train_map(pick(lesions, train), melanoma[train], settings), pick(lesions, test))
    return colour_map, training, {}
