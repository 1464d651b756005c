"""The first paper's score: the percentage of a lesion's pixels that are melanoma colours."""

from typing import Self

import numpy as np

from melanalysis.colour.colour_map import ColourMap
from melanalysis.datasets.targets import target_named
from melanalysis.features.feature_set import PAPER_FEATURES
from melanalysis.models.base import Lesions, SavedScorer, Scorer
from melanalysis.models.thresholds import percent_steps
from melanalysis.settings import Settings


class PercentColourModel(Scorer):
    name = "colour"
    title = "Percent melanoma colour"
    score_range = (0, 100)
    feature_sets = (PAPER_FEATURES,)

    def __init__(self, settings: Settings = Settings()) -> None:
        super().__init__(settings)
        self.method = f"percent {target_named(settings.target).one} colour"
        self.title = self.method.capitalize()

    def fit(self, X: Lesions, y: np.ndarray) -> Self:
        self.map_ = train_map(X, y, self.settings)
        return self

    def decision_function(self, X: Lesions) -> np.ndarray:
        return percent_melanoma_colour(self.map_, X)

    @property
    def threshold_steps(self) -> np.ndarray:
        return percent_steps(self.settings.threshold_step)

    @property
    def colour_map(self) -> ColourMap:
        return self.map_

    def restore(self, saved: SavedScorer) -> None:
        if saved.colour_map is None:
            raise ValueError("no colour map")
        self.map_ = saved.colour_map


def train_map(lesions: Lesions, melanoma: np.ndarray, settings: Settings) -> ColourMap:
    _check_measured_alike(lesions, settings)
    photographs = (lesion.photograph.sha256 for lesion in lesions)
    synthetic = any(lesion.synthetic for lesion in lesions)
    return ColourMap.fit([lesion.histogram for lesion in lesions], melanoma, settings, photographs, synthetic)


def percent_melanoma_colour(colour_map: ColourMap, lesions: Lesions) -> np.ndarray:
    _check_measured_alike(lesions, colour_map.settings)
    return colour_map.percent(lesion.histogram for lesion in lesions)


def _check_measured_alike(lesions: Lesions, settings: Settings) -> None:
    if any(lesion.settings.bin_width != settings.bin_width for lesion in lesions):
        raise ValueError("These lesions were measured with another bin width than the map's. Use the same settings.")
