"""F1 to F3: the border, the fold and the pigment's quadrants."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image
from propcache import cached_property
from skimage import filters

from melanalysis.imaging.blurring import blurred
from melanalysis.imaging.morphology import bounds

LUMINANCE = np.array([0.299, 0.587, 0.114], np.float32)


@dataclass(frozen=True, eq=False)
class Shape:
    """A lesion's geometry. A mask in several parts counts as one lesion, and every edge counts as border."""

    inside: np.ndarray
    """(h, w) bool."""

    @cached_property
    def _places(self) -> np.ndarray:
        """(2, n): x and y of the middle of each pixel."""
        return np.add(cv2.findNonZero(self.inside.astype(np.uint8)).reshape(-1, 2).T, 0.5, order="C")

    @cached_property
    def _moments(self) -> dict[str, float]:
        return cv2.moments(self.inside.astype(np.uint8))

    @property
    def area(self) -> int:
        return round(self._moments["m00"])

    @cached_property
    def centre(self) -> np.ndarray:
        return np.array([self._moments["m10"], self._moments["m01"]]) / self.area + 0.5

    @cached_property
    def _inertia(self) -> tuple[np.ndarray, np.ndarray]:
        second = np.reshape([self._moments[name] for name in ("mu20", "mu11", "mu11", "mu02")], (2, 2))
        # A pixel is a square, not a point: its own 1/12 keeps a one-pixel line from having no width.
        spreads, directions = np.linalg.eigh(second / self.area + np.eye(2) / 12)
        return 2 * np.sqrt(spreads[::-1]), directions.T[::-1]

    @property
    def radii(self) -> np.ndarray:
        """The major and minor semi-axes of the ellipse with the same second moments."""
        return self._inertia[0]

    @property
    def axes(self) -> np.ndarray:
        """(2, 2): the unit vectors of the major and the minor axis, as x and y."""
        return self._inertia[1]

    @cached_property
    def along_axes(self) -> np.ndarray:
        """(2, n): each pixel's place on the major and the minor axis."""
        return self.axes @ (self._places - self.centre[:, None])

    @cached_property
    def _soft(self) -> tuple[np.ndarray, np.ndarray]:
        """The mask without its staircase, blurred in proportion to its size; and where its corner lies."""
        blur = max(1.0, math.sqrt(self.area) / 100)
        margin = math.ceil(3 * blur) + 1
        rows, columns = bounds(self.inside)
        tight = self.inside[rows, columns].astype(np.float32)
        padded = cv2.copyMakeBorder(tight, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=(0,))
        return blurred(padded, blur, truncate=3), np.array([columns.start, rows.start]) - margin

    @property
    def perimeter(self) -> float:
        """The total slope of the soft mask. Counting pixel edges would favour some angles by up to 41%."""
        soft = self._soft[0]
        rising, falling = soft[1:, 1:] - soft[:-1, :-1], soft[1:, :-1] - soft[:-1, 1:]
        return float(np.sqrt((rising * rising + falling * falling) / 2).sum(dtype=float))

    def mirrored(self, picture: np.ndarray, corner: np.ndarray | int = 0) -> np.ndarray:
        """An (h, w) or float picture reflected in the major axis. ``corner`` is where it lies in ``inside``."""
        reflection = 2 * np.outer(self.axes[0], self.axes[0]) - np.eye(2)
        centre = self.centre - corner
        affine = np.c_[reflection, centre - reflection @ centre].ravel().tolist()
        source = Image.fromarray(picture.astype(np.float32))
        return np.asarray(source.transform(source.size, Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR))

    def irregularity(self) -> float:
        """F1."""
        major, minor = self.radii
        return float(major * minor / (2 * math.pi * (major**2 + minor**2)) * self.perimeter**2 / self.area)

    def asymmetry(self) -> float:
        """F2. Half of the XOR is what the mirror image leaves uncovered."""
        soft, corner = self._soft
        return float(100 * (1 - np.minimum(soft, self.mirrored(soft, corner)).sum() / soft.sum()))

    @cached_property
    def quadrants(self) -> np.ndarray:
        """(4, n): each pixel's share in each quadrant. One on an axis is shared, so a mirror moves nothing."""
        along, across = np.clip(self.along_axes + 0.5, 0, 1).astype(np.float32)
        return np.array([first * second for first in (along, 1 - along) for second in (across, 1 - across)])

    def pigment_shares(self, pigment: np.ndarray) -> np.ndarray:
        """(4,) the paper's lambdas, for (n,) bool. Area times the centroid's distance is the length of a sum."""
        places = self.along_axes.astype(np.float32)
        whole, dark = (np.hypot(*part @ self.quadrants.T) for part in (places, places * pigment))
        return np.divide(dark, whole, out=np.zeros(4), where=whole > 0)

    def pigment_asymmetry(self, pixels: np.ndarray) -> float:
        """F3, from the lesion's (n, 3) pixels."""
        return float(self.pigment_shares(solid_pigment(pixels)).var())


def solid_pigment(pixels: np.ndarray) -> np.ndarray:
    """(n,) bool: the pixels on the dark side of Otsu's threshold. A lesion of one luminance has none."""
    luminance = np.rint(np.einsum("nc,c->n", pixels.astype(np.float32), LUMINANCE)).astype(np.uint8)
    counts = np.bincount(luminance)
    if np.count_nonzero(counts) < 2:
        return np.zeros(len(pixels), bool)
    return luminance <= filters.threshold_otsu(hist=counts)
