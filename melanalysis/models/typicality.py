"""Whether a picture is enough like a model's training lesions for its score to mean anything."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy.ndimage import binary_dilation
from skimage.color import rgb2lab
from sklearn.covariance import ledoit_wolf

from melanalysis.features.catalogue import BROAD, MEASURED
from melanalysis.features.clinical import broad_features
from melanalysis.features.feature_set import FeatureSet
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.features.standardised import Standardised
from melanalysis.imaging.borders import automatic_borders, reduced
from melanalysis.models.base import Lesions

_LEAST_CONTRAST = 2.0
_MOST_SKIN_TEXTURE = 1.9
_STANDS_OUT = 1.7
"""How many times further from the skin's colour a clear lesion is than what surrounds it."""
_MOST_BUSY = 4.0
_FAINT = 12.0
_PALE, _DOUBTFUL = 25.0, 0.75
"""A mark this near the skin's colour, and found with less than this certainty, is mostly a freckle or a shadow."""
_WHOLE_FRAME = 0.8
_FEWEST_PIXELS = 300
_LENIENCE = 1.6
"""Another clinic's lesions lie further out than the training lesions' own, and still deserve a score."""


@dataclass(frozen=True, eq=False)
class Typicality:
    """Distance from the training lesions in the clinical features, which leave skin tone out of account."""

    centre: np.ndarray
    whitening: np.ndarray
    """(d, d), scaled so that the limit is at a distance of 1."""

    @classmethod
    def of(cls, lesions: Lesions) -> Typicality:
        table = broad_features(lesions).astype(float)
        centre, spread = table.mean(axis=0), table.std(axis=0) + 0.01
        # The added tenth keeps a direction in which few lesions happen to vary from deciding everything.
        spreads, directions = np.linalg.eigh(ledoit_wolf((table - centre) / spread)[0] + 0.1 * np.eye(len(centre)))
        whitening = directions / np.sqrt(spreads) / spread[:, None]
        usual = np.percentile(np.linalg.norm((table - centre) @ whitening, axis=1), 99)
        return cls(centre, whitening / (_LENIENCE * max(usual, np.sqrt(len(centre))) * (1 + len(centre) / len(table))))

    def distances(self, lesions: Lesions) -> np.ndarray:
        return np.linalg.norm((broad_features(lesions) - self.centre) @ self.whitening, axis=1)

    def objections(self, lesions: Lesions) -> list[str]:
        """For each lesion, why it should get no score, or nothing."""
        unlike = "It is unlike the lesions that the model was trained on, and may not be a photograph of one."
        rows = zip(lesions, PROMINENCE.of(lesions), self.distances(lesions), strict=True)
        return [_objection(lesion, *prominence) or (unlike if far > 1 else "") for lesion, prominence, far in rows]


def _prominence(lesions: Sequence[MeasuredLesion], views: Sequence[View]) -> np.ndarray:
    """The strongest tenth of the colour difference from the skin, inside the border and around it; and the area."""
    rows = []
    for lesion, view in zip(lesions, views, strict=True):
        small = Standardised.of(view, lesion.measurement.skin, 1600)
        around = small.contrast[~binary_dilation(small.rough, iterations=3)]
        levels = (np.percentile(part, 90) if len(part) else 0 for part in (small.contrast[small.rough], around))
        rows.append([*levels, view.inside.sum()])
    return np.array(rows)


PROMINENCE = FeatureSet("prominence", 1, ("inside", "around", "area"), "Checking the pictures", _prominence, batch=64)


def _busyness(lesion: MeasuredLesion) -> float:
    """The typical step in lightness across the whole picture, shrunk until hairs and pores are gone."""
    thumbnail = reduced(lesion.lesion.photograph).resize((48, 48), Image.Resampling.BOX)
    return float(np.median(np.hypot(*np.gradient(rgb2lab(np.asarray(thumbnail))[..., 0]))))


def _objection(lesion: MeasuredLesion, inside: float, around: float, pixels: float) -> str:
    _, red, yellow = rgb2lab(np.array(lesion.measurement.skin) / 255)
    clinical = dict(zip(BROAD, broad_features([lesion])[0], strict=True))
    # Wide enough for dark skin, and for the blue and green casts of dermatoscopes and old slides.
    if red < -14 or yellow < -32 or np.hypot(red, yellow) > 58:
        return "What surrounds the border is not the colour of skin."
    if clinical["skin_texture"] > _MOST_SKIN_TEXTURE:
        return "What surrounds the border is too busy to be skin."
    if lesion.measurement.features[MEASURED.index("F18")] < _LEAST_CONTRAST and clinical["lightness_spread"] < 1:
        return "No lesion shows: inside the border, the colour is that of the skin."
    # The search finds something in nearly any picture, but a border from a person says that there is a lesion.
    if not lesion.lesion.automatic:
        return ""
    stands_out = inside >= _STANDS_OUT * around
    if not stands_out and _busyness(lesion) > _MOST_BUSY:
        return "The picture is too busy for a close-up of skin, and nothing in it stands out as a lesion."
    doubtful = inside < _PALE and (
        lesion.measurement.cover > _WHOLE_FRAME
        or automatic_borders([lesion.lesion.photograph])[0].certainty < _DOUBTFUL
    )
    if doubtful or pixels < _FEWEST_PIXELS or (not stands_out and inside < _FAINT):
        return "No clear lesion was found, only a faint or tiny mark. If it is one, draw its border."
    return ""
