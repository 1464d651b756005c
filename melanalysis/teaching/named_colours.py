"""The six colours that residents learn, found in a lesion's pixels. A pixel that fits none stays unnamed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from scipy import ndimage

from melanalysis.colour.names import COLOURS, NUDGES, UNNAMED, Appearance, Nudge
from melanalysis.features.feature_set import FeatureSet
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.features.standardised import STANDARD_AREA
from melanalysis.progress import Progress, silent
from melanalysis.teaching import artefacts

LEFT_OUT, OUTSIDE = UNNAMED + 1, UNNAMED + 2
PRESENT = 0.05
"""A lesion shows a colour that covers this share of it."""


@dataclass(frozen=True, eq=False)
class Naming:
    """One lesion's pixels, on the grid of its view."""

    appearance: Appearance
    inside: np.ndarray
    left_out: np.ndarray

    @classmethod
    def of(cls, view: View, skin: ArrayLike) -> "Naming":
        rgb, inside = _at_standard_size(view)
        look = Appearance.of(ndimage.gaussian_filter(rgb, (0.6, 0.6, 0)), skin)
        variance = ndimage.uniform_filter(look.lightness**2, 5) - ndimage.uniform_filter(look.lightness, 5) ** 2
        look = replace(look, unevenness=np.sqrt(np.maximum(variance, 0)) / np.maximum(look.lightness, 1))
        glare = artefacts.glare(rgb, look.lightness, look.chroma)
        names = replace(look, unevenness=0).names()
        white, blue_grey = (names == COLOURS.index(colour) for colour in ("white", "blue-grey"))
        washed = (artefacts.sheen(glare) & (white | blue_grey)) | artefacts.mostly_on_skin(white, inside)
        marks = artefacts.hair(look.lightness, inside) | artefacts.ink(look.chroma, look.hue, inside)
        return cls(look, inside, glare | washed | marks)

    def names(self, nudge: Nudge = NUDGES[0]) -> np.ndarray:
        """(h, w): a place in ``COLOURS``, or ``UNNAMED``, ``LEFT_OUT`` or ``OUTSIDE``."""
        return np.select([~self.inside, self.left_out], [OUTSIDE, LEFT_OUT], self.appearance.names(nudge))

    def shares(self) -> np.ndarray:
        """(nudges, 8): each colour's share of the pixels that count, the unnamed share, and the share left out."""
        look, kept = self.appearance, self.inside & ~self.left_out
        own = replace(look, **{name: getattr(look, name)[kept] for name in ("lightness", "a", "b", "unevenness")})
        counts = np.array([np.bincount(own.names(nudge), minlength=LEFT_OUT) for nudge in NUDGES])
        return np.c_[counts / max(1, kept.sum()), np.full(len(NUDGES), 1 - kept.sum() / self.inside.sum())]


def _shares(lesions: Sequence[MeasuredLesion], views: Sequence[View]) -> np.ndarray:
    pairs = zip(lesions, views, strict=True)
    return np.array([Naming.of(view, lesion.measurement.skin).shares().ravel() for lesion, view in pairs])


_COLUMNS = tuple(f"{name} {nudge}" for nudge in range(len(NUDGES)) for name in (*COLOURS, "unnamed", "left out"))
_SHARES = FeatureSet("named colours", 4, _COLUMNS, "Naming colours", _shares)


def colour_shares(lesions: Sequence[MeasuredLesion], progress: Progress = silent) -> np.ndarray:
    """(n, nudges, 8), as ``Naming.shares``. Each lesion is measured once."""
    return _SHARES.of(lesions, progress).reshape(len(lesions), len(NUDGES), -1)


def _at_standard_size(view: View) -> tuple[np.ndarray, np.ndarray]:
    """The view's pixels and border with the lesion at one size, so that a hair or a highlight has a known width."""
    scale = math.sqrt(STANDARD_AREA / view.inside.sum())
    size = np.clip(np.rint(np.multiply(view.inside.shape[::-1], scale)), 8, 480).astype(int).tolist()
    inside = np.asarray(Image.fromarray(view.inside).convert("L").resize(size, Image.Resampling.BILINEAR))
    pixels = np.asarray(view.picture().resize(size, Image.Resampling.BILINEAR), np.float32)
    return pixels, inside >= min(128, inside.max())
