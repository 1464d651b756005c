"""The strongest score that can still be explained, and the same with a deep network's help."""

from __future__ import annotations

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.graded_bins import PROFILE_SHAPE, part_points
from melanalysis.features.catalogue import CLINICAL, FEATURES, FROM_MAP
from melanalysis.features.clinical import CLINICAL_FEATURES
from melanalysis.features.embeddings import EMBEDDING_SIZE, EMBEDDINGS
from melanalysis.features.feature_set import PAPER_FEATURES, FeatureSet
from melanalysis.features.measuring import MeasuredLesion, graded_histograms
from melanalysis.models.additive import Additive
from melanalysis.models.base import BASELINE, Lesions, SavedScorer, Scorer, inner_folds, places_of
from melanalysis.models.colour_components import ColourComponents
from melanalysis.models.feature_rows import FeatureRows
from melanalysis.models.ridge import balanced_weights, best_fit, centred_by_source, ridge_logistic

UNEXPLAINED = "Image network (unexplained)"
COLOUR_MIX = "Mix of colours, at the rim and in the core"

_FEATURES = {code: feature for code, feature in (FEATURES | CLINICAL).items() if feature.heading}
CODES = tuple(code for code in _FEATURES if code not in FROM_MAP)
"""Those that are fitted. Models from release 0.1 also weigh F4 to F6, in place of the mix of colours."""
COLUMN_SCALE = np.array([1 if code in CLINICAL else 0.3 for code in CODES])
"""The papers' colour features change with the light, which the clinical ones allow for, so they are held back."""
COLOUR_SCALE = 8
"""The colour components together then vary half as much as all the features."""
TAUGHT = np.array([{"more": 1, "less": -1, "": 0}[_FEATURES[code].taught] for code in CODES])
LEAN = 0.25
"""The spread, in points, of the part of the score that is taught and not learned."""


class AbcdModel(Scorer):
    """The score is in points: log-odds with both classes weighed alike, so 0 is neutral and it is no probability."""

    name = "abcd"
    title = "Shape and colour score"
    method = (
        "a ridge logistic model on shape, colour and texture features (standardised, and clipped at three standard "
        "deviations) and on principal components of the lesion's colour histograms, tuned within training folds, with "
        "a small fixed weight added for the commonly taught signs"
    )
    feature_sets: tuple[FeatureSet, ...] = (PAPER_FEATURES, CLINICAL_FEATURES)
    map_: ColourMap | None = None
    """The paper's map, in a starter and in a model from an earlier release."""

    @threadpool_limits.wrap(1)  # on tables this small, threads only wait for each other
    def fit(self, X: Lesions, y: np.ndarray, offsets: np.ndarray | None = None) -> Self:
        """``offsets`` are points that the lesions have from another score, which this one is to be added to."""
        self.codes_ = CODES
        table, colours = self.feature_table(X), ColourComponents.of(graded_histograms(X))
        additive = Additive.unweighted(table)
        values = np.c_[additive.deviations(table), colours.table]
        extra = colours.table.shape[1]
        scale, taught = np.r_[COLUMN_SCALE, np.full(extra, COLOUR_SCALE)], np.r_[TAUGHT, np.zeros(extra)]
        weights, self.left_out_scores_ = self._tuned(X, y, values, (0.03, 0.1), offsets, scale, taught)
        self.additive_ = replace(additive, weights=np.r_[weights[: len(CODES)], weights[-1]])
        self.colour_mix_: np.ndarray | None = np.append(*colours.on_profiles(weights[len(CODES) : -1]))
        return self

    def cross_fitted_scores(self, X: Lesions, y: np.ndarray) -> np.ndarray:
        return self.left_out_scores_

    def decision_function(self, X: Lesions) -> np.ndarray:
        return self.contributions(X).to_numpy().sum(axis=1)

    def contributions(self, lesions: Lesions) -> pd.DataFrame:
        """A row a lesion and a column a feature. Each row sums to the lesion's score."""
        points = pd.DataFrame(
            self.additive_.contributions(self.feature_table(lesions)), columns=[*self.codes_, BASELINE]
        )
        if self.colour_mix_ is not None:
            mix = part_points(graded_histograms(lesions), self.colour_mix_[:-1]).sum(axis=1) + self.colour_mix_[-1]
            points.insert(len(self.codes_), COLOUR_MIX, mix)
        return points

    def explain(self, lesion: MeasuredLesion) -> pd.DataFrame:
        """For one measured lesion, a row a feature: its heading, name, rank among the training lesions, and points."""
        points = self.contributions([lesion]).iloc[0]
        ranks = zip(self.codes_, self.additive_.ranks(self.feature_table([lesion])[0]), strict=True)
        rows = [(_FEATURES[code].heading, _FEATURES[code].title, rank, points[code]) for code, rank in ranks]
        headings = {
            COLOUR_MIX: _FEATURES["F4"].heading if self.settings.target in ("", "melanoma") else "Learned colours"
        }
        rows += [(headings.get(name, name), name, None, points[name]) for name in points.index[len(self.codes_) :]]
        return pd.DataFrame(rows, columns=["heading", "feature", "rank", "points"])

    def colour_weights(self, lesion: MeasuredLesion) -> np.ndarray | None:
        return self.colour_mix_

    @property
    def colour_map(self) -> ColourMap | None:
        return self.map_

    def state(self) -> dict[str, np.ndarray]:
        mix = {} if self.colour_mix_ is None else {"colour_mix": self.colour_mix_}
        return vars(self.additive_) | {"columns": np.array(self.codes_)} | mix

    def restore(self, saved: SavedScorer) -> None:
        self.map_, self.colour_mix_ = saved.colour_map, saved.arrays.get("colour_mix")
        self.codes_ = tuple(_FEATURES) if self.colour_mix_ is None else CODES
        if self.colour_mix_ is not None and np.isfinite(self.colour_mix_).sum() != np.prod(PROFILE_SHAPE) + 1:
            raise ValueError("misshapen colour mix")
        stored = Additive.restored(saved.arrays["knots"], saved.arrays["weights"], len(self.codes_))
        places = places_of(self.codes_, saved.arrays["columns"].tolist())
        self.additive_ = Additive(stored.knots.take(places, axis=1), stored.weights[[*places, -1]])

    def feature_table(self, lesions: Lesions) -> np.ndarray:
        paper = tuple(code for code in self.codes_ if code in FEATURES)
        rows = FeatureRows(paper, self.map_ if "F4" in paper else None)
        return np.hstack([rows.of(lesions), CLINICAL_FEATURES.of(lesions)])

    def _tuned(
        self,
        lesions: Lesions,
        melanoma: np.ndarray,
        values: np.ndarray,
        strengths: tuple[float, ...],
        offsets: np.ndarray | None,
        column_scale: np.ndarray | float = 1,
        taught: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """As ``best_fit``, in grouped folds of these lesions.

        A ``column_scale`` below 1 shrinks that weight harder. ``taught`` gives each column 1, -1 or 0: the score
        leans that way whatever the rows say, since one clinic's quirks do not hold in the next, and these signs do.
        Beside ``offsets`` there is less left to learn, and those signs are taken to be in them.
        """
        if offsets is None:
            offsets = np.zeros(len(lesions))
        else:
            strengths, taught = (strengths[0] / 2,), None
        sources = [lesion.source for lesion in lesions]
        sample_weight = balanced_weights(melanoma, sources)
        scaled = centred_by_source(values, melanoma, sources) * column_scale

        def fit(rows: np.ndarray | slice, strength: float) -> np.ndarray:
            weights = ridge_logistic(scaled[rows], melanoma[rows], sample_weight[rows], strength, offsets[rows])
            weights[:-1] *= column_scale
            if taught is not None:
                signs = values[rows] @ taught
                weights += LEAN / max(signs.std(), 1) * np.r_[taught, -np.average(signs, weights=sample_weight[rows])]
            return weights

        return best_fit(fit, values, melanoma, sample_weight, inner_folds(lesions, melanoma, self.settings), strengths)


class DeepModel(AbcdModel):
    """The mean of the shape and colour score and a like score on the network's embedding."""

    name = "deep"
    title = "Shape and colour score with image network"
    method = f"the mean of a ridge logistic model on DINOv2 embeddings and {AbcdModel.method}"
    feature_sets = (EMBEDDINGS, *AbcdModel.feature_sets)

    def fit(self, X: Lesions, y: np.ndarray, offsets: np.ndarray | None = None) -> Self:
        additive = Additive.unweighted(embeddings := EMBEDDINGS.of(X))
        weights, scores = self._tuned(X, y, additive.deviations(embeddings), (0.002, 0.006), offsets)
        self.network_ = replace(additive, weights=weights)
        super().fit(X, y, offsets)
        self.left_out_scores_ = (self.left_out_scores_ + scores) / 2
        return self

    def contributions(self, lesions: Lesions) -> pd.DataFrame:
        network = self.network_.contributions(EMBEDDINGS.of(lesions)).sum(axis=1)
        return super().contributions(lesions).assign(**{UNEXPLAINED: network}) / 2

    def colour_weights(self, lesion: MeasuredLesion) -> np.ndarray | None:
        return None if self.colour_mix_ is None else self.colour_mix_ / 2

    def state(self) -> dict[str, np.ndarray]:
        return super().state() | {f"network_{name}": array for name, array in vars(self.network_).items()}

    def restore(self, saved: SavedScorer) -> None:
        super().restore(saved)
        self.network_ = Additive.restored(
            saved.arrays["network_knots"], saved.arrays["network_weights"], EMBEDDING_SIZE
        )
