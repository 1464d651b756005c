"""What was measured, drawn on the lesion."""

import numpy as np
from PIL import Image, ImageEnhance

from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.standard_skin import STANDARD_SKIN
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.drawing import hatched, outlined, tinted
from melanalysis.imaging.morphology import bounds, dilated
from melanalysis.imaging.region import counted_part

TILE = 240
LIT = (255, 235, 60)
"""Lesions come in red, brown, blue and black, so a mark in either class's colour could be taken for pigment."""
SKIN_SAMPLE = (0, 190, 180)


def tile(view: View, size: int = TILE) -> Image.Image:
    """The lesion and its skin, small, from the cache."""
    picture = view.picture()
    return picture.resize(_fitted(picture.width, picture.height, size), Image.Resampling.BILINEAR)


def close_up(photograph: Image.Image, view: View, size: int = 560) -> Image.Image:
    """The same square, from the photograph itself."""
    left, top, right, bottom = np.multiply(view.box, photograph.size * 2).tolist()
    box = (left, top, min(right, photograph.width), min(bottom, photograph.height))
    return photograph.resize(_fitted(right - left, bottom - top, size), Image.Resampling.BICUBIC, box)


def cropped_to_lesion(picture: Image.Image, view: View) -> Image.Image:
    """Of a picture of the view, a square about the lesion with only a little skin."""
    rows, columns = bounds(view.inside)
    corners = np.array([(columns.start, rows.start), (columns.stop, rows.stop)]) * picture.width / view.inside.shape[1]
    middle, reach = corners.mean(axis=0), 0.58 * np.ptp(corners, axis=0).max()
    return picture.crop(tuple(np.clip([middle - reach, middle + reach], 0, picture.size).round().ravel().tolist()))


def with_border(picture: Image.Image, view: View) -> Image.Image:
    return outlined(picture, view.inside)


def with_skin_sample(picture: Image.Image, view: View) -> Image.Image:
    return with_border(hatched(picture, view.sample, SKIN_SAMPLE), view)


def with_melanoma_colour(
    picture: Image.Image, lesion: MeasuredLesion, view: View, colour_map: ColourMap
) -> Image.Image:
    return with_border(tinted(picture, melanoma_pixels(lesion, view, colour_map), LIT, 0.62), view)


def melanoma_pixels(lesion: MeasuredLesion, view: View, colour_map: ColourMap) -> np.ndarray:
    return view.pixels_in(colour_map.weights(lesion.histogram.bins) > 0.5) & counted_part(view.inside, lesion.settings)


def with_bin_lit(picture: Image.Image, lesion: MeasuredLesion, view: View, index: int) -> Image.Image:
    """One bin holds few pixels, so each is drawn a little larger than it is."""
    lit = view.pixels_in(lesion.histogram.bins == index)
    lit = dilated(lit, max(1, lit.shape[1] // picture.width))
    return with_border(tinted(ImageEnhance.Brightness(picture).enhance(0.85), lit, LIT, 1), view)


def on_standard_skin(picture: Image.Image, lesion: MeasuredLesion) -> Image.Image:
    """The lesion as the graded map sees it: divided by its skin's colour, and multiplied by the standard skin's."""
    gain = np.divide(STANDARD_SKIN, np.maximum(lesion.measurement.skin, 1))
    return Image.fromarray(np.clip(np.asarray(picture) * gain, 0, 255).astype(np.uint8))


def _fitted(width: float, height: float, size: int) -> tuple[int, int]:
    scale = size / max(width, height)
    return max(1, round(width * scale)), max(1, round(height * scale))
