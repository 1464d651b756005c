"""The graded map, drawn on a lesion: its pixels' points, or the pixels of chosen bins."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps
from scipy.ndimage import gaussian_filter

from melanalysis.colour.graded_bins import CORE, PROFILE_SHAPE, part_of
from melanalysis.colour.graded_map import GradedMap
from melanalysis.features import overlays
from melanalysis.features.binned_pixels import BinnedPixels
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.drawing import outlined, tinted
from melanalysis.imaging.morphology import dilated
from melanalysis.imaging.photographs import encode
from melanalysis.models.base import Scorer
from melanalysis.reporting.figures.style import DIVERGING, diverging

REACH = 0.1
"""The heat map's strongest colours stand for so many points from 1% of the lesion's area, in every lesion alike."""
HEAT_LEGEND = (
    '<div class="ma-legend"><span>lowers the score</span>'
    f'<i style="background:linear-gradient(to right,{",".join(DIVERGING)})"></i><span>raises it</span>'
    f"<small>−{REACH} to +{REACH} points for each 1% of the lesion. "
    "A small patch counts for more than its size, and a wide, even area for less.</small></div>"
)


@dataclass(frozen=True, eq=False, repr=False)
class HeatMap:
    """One lesion's graded colour score, pixel by pixel. In a notebook it shows itself on the photograph.

    Attributes
    ----------
    points
        (h, w): the points of each pixel that the map reads, and zero outside the lesion. They add up to ``score``.

    Examples
    --------
    >>> heat_map = ma.heat_map(ma.load("practice")[0], "clinical")
    >>> bool(abs(heat_map.points.sum() - heat_map.score) < 1e-6)
    True
    """

    lesion: MeasuredLesion
    view: View
    points: np.ndarray
    score: float

    @classmethod
    def of(cls, graded_map: GradedMap, lesion: MeasuredLesion, view: View) -> "HeatMap":
        pixels = view.binned
        score = graded_map.scores([lesion.measurement.graded]).item()
        return cls(lesion, view, pixels.painted(graded_map.pixel_points(pixels.bins)), score)

    @classmethod
    def of_score(cls, scorer: Scorer, lesion: MeasuredLesion, view: View) -> "HeatMap | None":
        """The part of this very score that comes from the lesion's mix of colours, if it has one."""
        if (weights := scorer.colour_weights(lesion)) is None:
            return None
        unseen = np.zeros((2, 0), int), (0, 0), lesion.measurement.skin
        return cls.of(
            GradedMap(scorer.settings, weights[:-1].reshape(PROFILE_SHAPE), weights[-1], *unseen), lesion, view
        )

    def over(self, picture: Image.Image) -> Image.Image:
        """On a picture of the lesion's view, turned grey beneath so that no heat is taken for pigment."""
        inside = self.view.binned.inside
        nearby = gaussian_filter(self.points, 1.2) / np.maximum(gaussian_filter(inside.astype(float), 1.2), 1e-6)
        heat = Image.fromarray(diverging(nearby * inside.sum() / 100, REACH))
        layer = _placed(heat, self.view.binned, picture.size)
        shaded = Image.blend(ImageOps.grayscale(picture).convert("RGB"), layer, 0.8)
        border = Image.fromarray(self.view.inside).convert("L").resize(picture.size, Image.Resampling.BILINEAR)
        return overlays.with_border(Image.composite(shaded, picture, border), self.view)

    def picture(self, size: int = 560) -> Image.Image:
        """The heat map on the photograph, so many pixels on its longer side."""
        return self.over(overlays.close_up(self.lesion.read_photograph(), self.view, size))

    def __repr__(self) -> str:
        return f"Heat map of a graded colour score of {self.score:+.2f} points"

    def _repr_jpeg_(self) -> bytes:
        return encode(self.picture())


def with_colour_ringed(picture: Image.Image, lesion: MeasuredLesion, view: View, bins: Sequence[int]) -> Image.Image:
    """The patches of a named colour, ringed in yellow and left as they are, with the rest dimmed."""
    pixels = view.binned
    chosen = pixels.painted(np.isin(pixels.bins[0], bins))
    patches = _region(gaussian_filter(chosen.astype(np.float32), 0.8) * 1.5, pixels, picture.size)
    return outlined(tinted(picture, ~patches, (128, 128, 128), 0.25), patches, overlays.LIT)


def with_graded_bin_lit(picture: Image.Image, lesion: MeasuredLesion, view: View, index: int) -> Image.Image:
    """The pixels of one bin, in yellow."""
    pixels = view.binned
    lit = _region(pixels.painted((pixels.bins == index).any(axis=0)), pixels, picture.size)
    return overlays.with_border(tinted(picture, dilated(lit), overlays.LIT, 1), view)


def with_rim_and_core(picture: Image.Image, lesion: MeasuredLesion, view: View) -> Image.Image:
    """The border, and the line between rim and core."""
    pixels = view.binned
    core = gaussian_filter(pixels.painted(part_of(pixels.bins[0]) == CORE).astype(np.float32), 1)
    return overlays.with_border(outlined(picture, _region(core, pixels, picture.size), overlays.LIT), view)


def _region(levels: np.ndarray, pixels: BinnedPixels, size: tuple[int, int]) -> np.ndarray:
    """Where a grid of levels from 0 to 1, laid on a picture of the view, is above a half."""
    layer = Image.fromarray((255 * np.clip(levels, 0, 1)).astype(np.uint8))
    return np.asarray(_placed(layer, pixels, size)) > 127


def _placed(layer: Image.Image, pixels: BinnedPixels, size: tuple[int, int]) -> Image.Image:
    """A layer on the pixels' grid, at its place in a picture of the whole view."""
    left, top, right, bottom = np.rint(np.multiply(pixels.box, size * 2)).astype(int).tolist()
    whole = Image.new(layer.mode, size)
    whole.paste(layer.resize((max(1, right - left), max(1, bottom - top)), Image.Resampling.BILINEAR), (left, top))
    return whole
