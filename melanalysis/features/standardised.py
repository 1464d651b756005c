"""A lesion at a standard size, in the light in which its skin has a standard colour.

The border only says roughly where the lesion is: its edge is found again in the pixels, the same way for every lesion.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from propcache import cached_property

from melanalysis.colour.cielab import lab_of_levels
from melanalysis.colour.standard_skin import SKIN_LAB, STANDARD_SKIN
from melanalysis.features.measurement import View
from melanalysis.features.pixel_values import median
from melanalysis.imaging.blurring import blurred, blurred_exactly
from melanalysis.imaging.morphology import bounds, labelled, without_holes

STANDARD_AREA = 6400


def scaled_to(view: View, area: int = STANDARD_AREA) -> tuple[np.ndarray, np.ndarray]:
    """The view's (h, w, 3) pixels and (h, w) mask, at the scale at which the lesion covers ``area`` pixels."""
    scale = math.sqrt(area / np.count_nonzero(view.inside))
    size = np.maximum(8, np.rint(np.multiply(view.inside.shape[::-1], scale))).astype(int).tolist()
    cover = np.asarray(Image.fromarray(view.inside).convert("L").resize(size, Image.Resampling.BILINEAR))
    return np.asarray(view.picture().resize(size, Image.Resampling.BILINEAR)), cover >= min(128, cover.max())


@dataclass(frozen=True, eq=False)
class Standardised:
    """A lesion at the standard size, in the standard light."""

    pixels: np.ndarray
    """(h, w, 3) uint8, in the photograph's own light."""
    skin: np.ndarray
    rough: np.ndarray
    """(h, w) bool: the border as it was given."""

    @classmethod
    def of(cls, view: View, skin: ArrayLike, area: int = STANDARD_AREA) -> "Standardised":
        pixels, rough = scaled_to(view, area)
        window = bounds(rough, margin=round(math.sqrt(area) / 4))
        return cls(pixels[window], np.asarray(skin), np.ascontiguousarray(rough[window]))

    @cached_property
    def lab(self) -> np.ndarray:
        """(3, h, w): L*, a* and b*, less the skin's."""
        return lab_of_levels(self.pixels, self._gain) - SKIN_LAB[:, None, None]

    @cached_property
    def sharp(self) -> np.ndarray:
        """(3, h, w): ``lab`` without the noise of single pixels."""
        return blurred(self.lab, 0.7)

    @cached_property
    def grainless(self) -> np.ndarray:
        """(3, h, w): ``lab`` without its finest grain."""
        return self._blurred(1, truncate=4)

    @cached_property
    def contrast(self) -> np.ndarray:
        """(h, w): the colour difference from the skin."""
        return np.sqrt(np.square(self.grainless).sum(axis=0))

    @cached_property
    def smooth(self) -> np.ndarray:
        """(3, h, w): ``lab`` with only its patches left."""
        return self._blurred(2, truncate=3)

    @cached_property
    def softened(self) -> np.ndarray:
        """(h, w) from 0 to 1: the given border, blurred until nothing is left of how it was drawn."""
        return blurred_exactly(self.rough.astype(np.float32), 3, truncate=3)

    @cached_property
    def pigmented(self) -> np.ndarray:
        """(h, w) bool: near the rough border, what is nearer in colour to the lesion's margin than to the skin."""
        depth = blurred_exactly(self.rough.astype(np.float32), 6, edge=cv2.BORDER_REPLICATE)
        outside = self.contrast[depth < 0.2]
        level = (median(self.contrast[self.rough]) + (median(outside) if len(outside) else 0)) / 2
        labels = labelled(((self.contrast > level) & (depth > 0.08)) | (depth > 0.97))
        sizes = np.bincount(labels.ravel())
        sizes[0] = 0
        found = without_holes(sizes[labels] >= max(1, 0.1 * sizes.max()))
        return found if found.sum() > 0.2 * self.rough.sum() else self.rough

    def within(self, level: float) -> np.ndarray:
        """(h, w) bool, never empty: inside the softened border at 0.5, and further in above that."""
        return self.softened >= min(level, self.softened.max())

    @property
    def _gain(self) -> np.ndarray:
        return (STANDARD_SKIN / np.maximum(self.skin, 1)).astype(np.float32)

    def _blurred(self, sigma: float, truncate: float) -> np.ndarray:
        """Local binary patterns compare the lightness of neighbours, so that is rounded exactly."""
        return np.array([blurred_exactly(self.lab[0], sigma, truncate), *blurred(self.lab[1:], sigma, truncate)])
