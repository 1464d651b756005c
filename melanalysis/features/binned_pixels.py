"""A lesion's pixels in the graded map's bins."""

import math
from dataclasses import dataclass

import numpy as np
import scipy
from PIL import Image

from melanalysis.colour.bins import Histogram
from melanalysis.colour.cielab import lab_of
from melanalysis.colour.graded_bins import pixel_bins
from melanalysis.colour.standard_skin import SKIN_LAB, STANDARD_SKIN
from melanalysis.imaging.morphology import depth_in
from melanalysis.imaging.region import Region
from melanalysis.imaging.skin import pixels_in

_AREA = 10_000
_STEP = 2
_MARGIN = 3


@dataclass(frozen=True, eq=False)
class BinnedPixels:
    """The pixels that the graded map reads: the lesion is scaled to 10,000, of which every fourth is taken."""

    inside: np.ndarray
    """(h, w) bool: the lesion."""
    bins: np.ndarray
    """(2, n) uint16: for each pixel inside, the bins of its colour and of its variegation."""
    box: tuple[float, float, float, float]
    """Where ``inside`` lies: left, top, right and bottom, as fractions of the region."""

    @classmethod
    def of(cls, region: Region) -> "BinnedPixels":
        mask = Image.fromarray(region.inside).convert("L")
        scale = math.sqrt(_AREA / len(region.lesion_pixels))
        corners = np.reshape(mask.getbbox() or (0, 0, 1, 1), (2, 2)) + np.array([[-_MARGIN], [_MARGIN]]) / scale
        corners = np.clip(corners, 0, mask.size)
        size = np.maximum(_STEP, np.rint(np.ptp(corners, axis=0) * scale)).astype(int).tolist()
        left, top, right, bottom = corners.ravel().tolist()
        pixels, cover = (
            np.asarray(picture.resize(size, Image.Resampling.BILINEAR, (left, top, right, bottom)))[::_STEP, ::_STEP]
            for picture in (Image.fromarray(region.pixels), mask)
        )
        inside = cover >= min(128, cover.max())  # never empty, however thin the lesion
        # Blurred, or whole rings of pixels would tie for the last place in the rim.
        depth = scipy.ndimage.gaussian_filter(np.pad(depth_in(inside), 1), 0.7)[1:-1, 1:-1]
        gain = np.divide(STANDARD_SKIN, 255 * np.maximum(region.skin.colour, 1), dtype=np.float32)
        bins = pixel_bins(lab_of(pixels_in(pixels, inside) * gain) - SKIN_LAB, depth[inside]).astype(np.uint16)
        left, top, right, bottom = (corners / mask.size).ravel().tolist()
        return cls(inside, bins, (left, top, right, bottom))

    def histogram(self) -> Histogram:
        counts = np.bincount(self.bins.ravel()).astype(np.uint16)
        bins = np.flatnonzero(counts > 0)
        return Histogram(bins.astype(np.uint16), counts[bins])

    def painted(self, values: np.ndarray) -> np.ndarray:
        """(h, w): a value for each pixel inside, and zero outside."""
        grid = np.zeros(self.inside.shape, values.dtype)
        grid[self.inside] = values
        return grid
