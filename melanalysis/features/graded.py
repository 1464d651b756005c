"""A lesion's pixels in the graded map's bins."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from skimage.color import rgb2lab

from melanalysis.colour.bins import Histogram
from melanalysis.colour.graded_bins import pixel_bins
from melanalysis.colour.standard_skin import SKIN_LAB
from melanalysis.features.derived import Derivation
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.features.standardised import Standardised
from melanalysis.progress import Progress, silent

_AREA = 10_000
_STEP = 2


@dataclass(frozen=True, eq=False)
class BinnedPixels:
    """The pixels that the graded map reads: the lesion is scaled to 10,000, of which every fourth is taken."""

    inside: np.ndarray
    """(h, w) bool: the lesion."""
    bins: np.ndarray
    """(2, n): for each pixel inside, the bins of its colour and of its variegation."""
    box: tuple[float, float, float, float]
    """Where ``inside`` lies: left, top, right and bottom, as fractions of the view."""

    @classmethod
    def of(cls, lesion: MeasuredLesion, view: View) -> "BinnedPixels":
        scaled = Standardised.of(view, lesion.measurement.skin, _AREA)
        step = _STEP if scaled.rough[::_STEP, ::_STEP].any() else 1  # a hairline may fall between the rows
        inside = scaled.rough[::step, ::step]
        # Blurred, or whole rings of pixels would tie for the last place in the rim.
        depth = ndimage.gaussian_filter(ndimage.distance_transform_edt(np.pad(inside, 1)), 0.7)[1:-1, 1:-1]
        colours = rgb2lab(scaled.rgb[::step, ::step][inside] / 255) - SKIN_LAB
        return cls(inside, pixel_bins(colours, depth[inside]), scaled.box)

    def histogram(self) -> Histogram:
        return Histogram(*np.unique(self.bins, return_counts=True))

    def painted(self, values: np.ndarray) -> np.ndarray:
        """(h, w): a value for each pixel inside, and zero outside."""
        grid = np.zeros(self.inside.shape, values.dtype)
        grid[self.inside] = values
        return grid


def graded_histograms(lesions: Sequence[MeasuredLesion], progress: Progress = silent) -> list[Histogram]:
    """Each lesion's pixel counts in the graded map's bins. They are measured once."""
    return [Histogram(*row.astype(np.int32).reshape(2, -1)) for row in _COUNTS.rows(lesions, progress)]


def _counts(lesions: Sequence[MeasuredLesion], views: Sequence[View]) -> list[np.ndarray]:
    histograms = (BinnedPixels.of(lesion, view).histogram() for lesion, view in zip(lesions, views, strict=True))
    return [np.concatenate([histogram.bins, histogram.counts]) for histogram in histograms]


_COUNTS = Derivation("graded colours 1", "Counting colours", _counts, batch=64)
