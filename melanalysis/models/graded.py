"""The graded colour score: ridge logistic regression on a lesion's colour profile."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from melanalysis.colour.bins import Histogram
from melanalysis.colour.graded_bins import CORE, PROFILE_SHAPE, RIM, part_of, shares_of
from melanalysis.colour.graded_map import GradedMap, count_holders
from melanalysis.colour.key_colours import names_of
from melanalysis.features.measuring import MeasuredLesion, graded_histograms, mean_skin
from melanalysis.models.base import BASELINE, Lesions, SavedScorer, Scorer, inner_folds
from melanalysis.models.colour_components import ColourComponents
from melanalysis.models.colour_tests import key_colours, variegation_share
from melanalysis.models.ridge import balanced_weights, best_fit, ridge_logistic
from melanalysis.settings import Settings
from melanalysis.splits import Split

_LEAST_SHOWN = 0.02
_STRENGTHS = (0.3, 1, 3)


class GradedModel(Scorer):
    """The score is in points: log-odds with both classes weighed alike, so 0 is neutral and it is no probability."""

    name = "graded"
    title = "Graded colour score"
    method = "that of the graded colour map"

    def fit(self, X: Lesions, y: np.ndarray) -> Self:
        histograms = graded_histograms(X)
        sample_weight = balanced_weights(y, [lesion.source for lesion in X])
        folds = inner_folds(X, y, self.settings)
        coefficients, intercept, self.left_out_scores_ = _fit(histograms, y, sample_weight, folds)
        self.map_ = GradedMap(
            self.settings,
            coefficients,
            intercept,
            count_holders(histograms, y),
            (int(y.sum()), int((~y).sum())),
            mean_skin(X),
            photographs=tuple(sorted({lesion.photograph.sha256 for lesion in X})),
            synthetic=any(lesion.synthetic for lesion in X),
        )
        return self

    def cross_fitted_scores(self, X: Lesions, y: np.ndarray) -> np.ndarray:
        return self.left_out_scores_

    def decision_function(self, X: Lesions) -> np.ndarray:
        return self.map_.scores(graded_histograms(X))

    def explain(self, lesion: MeasuredLesion) -> pd.DataFrame:
        """A row for each named colour at the rim and in the core, then variegation and the starting point."""
        histogram = lesion.measurement.graded
        part, names = part_of(histogram.bins), np.strings.capitalize(names_of(histogram.bins, self.map_.skin))
        where = np.where(part % 2 == RIM, " at the rim", " in the core")
        features = np.strings.add(np.where(part <= CORE, names, "Variegation"), where)
        table = pd.DataFrame(
            {"feature": features, "share": shares_of(histogram), "points": self.map_.bin_points(histogram)}
        )
        table = table.groupby("feature", as_index=False).sum()
        table.loc[len(table)] = BASELINE, np.nan, self.map_.intercept
        headings = table["feature"].mask(table["share"] < _LEAST_SHOWN, "Traces of other colours")
        return table.assign(heading=headings)[["heading", "feature", "share", "points"]]

    def colour_weights(self, lesion: MeasuredLesion) -> np.ndarray:
        return np.append(self.map_.coefficients, self.map_.intercept)

    @property
    def graded_map(self) -> GradedMap:
        return self.map_

    def restore(self, saved: SavedScorer) -> None:
        if saved.graded_map is None:
            raise ValueError("no graded map")
        self.map_ = saved.graded_map


def train_graded_map(lesions: Lesions, melanoma: np.ndarray, settings: Settings) -> GradedMap:
    """The map of these lesions, with its key colours."""
    return with_key_colours(GradedModel(settings).fit(lesions, melanoma).map_, lesions, melanoma)


def with_key_colours(graded_map: GradedMap, lesions: Lesions, melanoma: np.ndarray) -> GradedMap:
    """A map that was trained on these lesions, with its key colours."""
    found, share = key_colours(graded_map, lesions, melanoma), variegation_share(graded_map, lesions, melanoma)
    return replace(graded_map, key_colours=found, variegation_share=share)


@threadpool_limits.wrap(1)  # on tables this small, threads only wait for each other
def _fit(
    histograms: Sequence[Histogram], melanoma: np.ndarray, sample_weight: np.ndarray, folds: Sequence[Split]
) -> tuple[np.ndarray, float, np.ndarray]:
    """The profile's coefficients, the intercept, and each lesion's score from the fold that left it out."""
    components = ColourComponents.of(histograms)
    table = components.table

    def fit(rows: np.ndarray | slice, strength: float) -> np.ndarray:
        return ridge_logistic(table[rows], melanoma[rows], sample_weight[rows], strength)

    weights, scores = best_fit(fit, table, melanoma, sample_weight, folds, _STRENGTHS)
    coefficients, offset = components.on_profiles(weights[:-1])
    return coefficients.reshape(PROFILE_SHAPE), float(weights[-1] + offset), scores
