"""One score from a lesion's clinical and its dermoscopic photograph."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from typing import Self, cast

import numpy as np
import pandas as pd

from melanalysis.datasets.copies import PhotographHashes
from melanalysis.datasets.dataset import KINDS
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.models.base import Lesions, Opinion, SavedScorer, Scorer
from melanalysis.progress import Progress


class BothKinds(Scorer):
    """The mean of two scores. Each lesion is its clinical photograph, with the other measured as its ``other_kind``."""

    name = "both"

    @classmethod
    def of(cls, scorers: Mapping[str, Scorer]) -> BothKinds:
        """By kind of photograph."""
        first, second = (scorers[kind] for kind in KINDS)
        both = cls(first.settings)
        both.scorers, both.learns, both.score_range = dict(scorers), first.learns, first.score_range
        both.title, both.feature_sets = f"{first.title}, in both photographs", first.feature_sets
        both.method = f"the mean, over a lesion's clinical and dermoscopic photograph, of {first.method}"
        both.seen = first.seen | second.seen
        return both

    scorers: dict[str, Scorer]
    seen: PhotographHashes

    @property
    def identity(self) -> str:
        return repr([scorer.identity for scorer in self.scorers.values()])

    @property
    def parts(self) -> dict[str, Scorer]:
        return self.scorers

    def prepare(self, lesions: Lesions, progress: Progress) -> None:
        for scorer, own in self._each(lesions):
            scorer.prepare(own, progress)

    def fit(self, X: Lesions, y: np.ndarray) -> Self:
        self.scorers = {kind: copy(scorer) for kind, scorer in self.scorers.items()}
        for scorer, own in self._each(X):
            scorer.fit(own, y)
        return self

    def cross_fitted_scores(self, X: Lesions, y: np.ndarray) -> np.ndarray:
        return np.mean([scorer.cross_fitted_scores(own, y) for scorer, own in self._each(X)], axis=0)

    def decision_function(self, X: Lesions) -> np.ndarray:
        return np.mean([scorer.decision_function(own) for scorer, own in self._each(X)], axis=0)

    def opinion(self, X: Lesions) -> Opinion | None:
        first, second = (scorer.opinion(own) for scorer, own in self._each(X))
        return first and second and Opinion(*((one + other) / 2 for one, other in zip(first, second, strict=True)))

    def explain(self, lesion: MeasuredLesion) -> pd.DataFrame | None:
        tables = [table for scorer, own in self._each([lesion]) if (table := scorer.explain(own[0])) is not None]
        halves = [
            table.assign(points=table["points"] / 2, feature=table["feature"] + f" ({kind})")
            for table, kind in zip(tables, KINDS, strict=False)
        ]
        return pd.concat(halves, ignore_index=True) if halves else None

    def colour_weights(self, lesion: MeasuredLesion) -> np.ndarray | None:
        """For its clinical photograph."""
        weights = self.scorers[KINDS[0]].colour_weights(lesion)
        return None if weights is None else weights / 2

    def restore(self, saved: SavedScorer) -> None:
        vars(self).update(vars(self.of(saved.parts)))

    def _each(self, lesions: Lesions) -> list[tuple[Scorer, Lesions]]:
        others = [cast(MeasuredLesion, lesion.other_kind[0]) for lesion in lesions]
        return [(self.scorers[kind], own) for kind, own in zip(KINDS, (lesions, others), strict=True)]
