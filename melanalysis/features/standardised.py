"""A lesion at a standard size, in the light in which its skin has a standard colour.

The border only says roughly where the lesion is: its edge is found again in the pixels, the same way for every lesion.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from scipy import ndimage
from skimage.color import rgb2lab

from melanalysis.colour.standard_skin import SKIN_LAB, STANDARD_SKIN
from melanalysis.features.measurement import View
from melanalysis.imaging.blurring import blurred

STANDARD_AREA = 6400


@dataclass(frozen=True, eq=False)
class Standardised:
    """A lesion at the standard size, in the standard light."""

    rgb: np.ndarray
    """(h, w, 3) float32, in levels of 255."""
    rough: np.ndarray
    """(h, w) bool: the border as it was given."""

    @classmethod
    def of(cls, view: View, skin: ArrayLike, area: int = STANDARD_AREA) -> "Standardised":
        inside, picture = view.inside, view.picture()
        size = (
            np.maximum(8, np.rint(np.multiply(inside.shape[::-1], math.sqrt(area / inside.sum())))).astype(int).tolist()
        )
        rough = np.asarray(Image.fromarray(inside).convert("L").resize(size, Image.Resampling.BILINEAR))
        rough = rough >= min(128, rough.max())
        margin = round(math.sqrt(area) / 4)
        window = tuple(
            slice(max(0, span.start - margin), span.stop + margin)
            for span in ndimage.find_objects(rough.view(np.uint8))[0]
        )
        pixels = np.asarray(picture.resize(size, Image.Resampling.BILINEAR), np.float32)[window]
        return cls(pixels * (STANDARD_SKIN / np.maximum(skin, 1)).astype(np.float32), rough[window])

    @cached_property
    def lab(self) -> np.ndarray:
        """(3, h, w): L*, a* and b*, less the skin's."""
        return np.moveaxis(rgb2lab(self.rgb / 255) - SKIN_LAB, -1, 0).copy()

    @cached_property
    def grainless(self) -> np.ndarray:
        """(3, h, w): ``lab`` without its finest grain."""
        return blurred(self.lab, 1)

    @cached_property
    def contrast(self) -> np.ndarray:
        """(h, w): the colour difference from the skin."""
        return np.linalg.norm(self.grainless, axis=0)

    @cached_property
    def smooth(self) -> np.ndarray:
        """(3, h, w): ``lab`` with only its patches left."""
        return blurred(self.lab, 2, truncate=3)

    @cached_property
    def softened(self) -> np.ndarray:
        """(h, w) from 0 to 1: the given border, blurred until nothing is left of how it was drawn."""
        return blurred(self.rough.astype(np.float32), 3, truncate=3)

    @cached_property
    def pigmented(self) -> np.ndarray:
        """(h, w) bool: near the rough border, what is nearer in colour to the lesion's margin than to the skin."""
        depth = blurred(self.rough.astype(np.float32), 6, edge=cv2.BORDER_REPLICATE)
        outside = self.contrast[depth < 0.2]
        level = (np.median(self.contrast[self.rough]) + (np.median(outside) if len(outside) else 0)) / 2
        labels, _ = ndimage.label(((self.contrast > level) & (depth > 0.08)) | (depth > 0.97))
        sizes = np.bincount(labels.ravel())
        sizes[0] = 0
        found = ndimage.binary_fill_holes(sizes[labels] >= max(1, 0.1 * sizes.max()))
        return found if found.sum() > 0.2 * self.rough.sum() else self.rough

    def within(self, level: float) -> np.ndarray:
        """(h, w) bool, never empty: inside the softened border at 0.5, and further in above that."""
        return self.softened >= min(level, self.softened.max())
