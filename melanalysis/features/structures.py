"""Dots, globules, lines and blotches: the structures that are looked for in a lesion, at three scales."""

import math

import cv2
import numpy as np

from melanalysis.features.pixel_values import percentile, values_in
from melanalysis.features.standardised import Standardised
from melanalysis.imaging.blurring import blurred
from melanalysis.imaging.morphology import bounds

CLOSE_AREA = 16_000
"""The finest patterns, such as a pigment network, are lost at the standard size."""

PATTERNS = (
    *("peaks", "light_ends", "light_tips", "light_corners", "slopes"),
    *("dark_corners", "dark_tips", "dark_ends", "pits", "broken"),
)
"""A pixel with an unbroken arc of 0 to 8 lighter neighbours, or with several arcs."""
_TURNS = 2 * np.pi * np.arange(8) / 8
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
_PATTERN_OF = np.where((np.roll(_BITS, 1, axis=1) != _BITS).sum(axis=1) <= 2, _BITS.sum(axis=1, dtype=int), 9)
"""By a pixel's eight bits, its place in ``PATTERNS``."""
SCALES = ("fine", "medium", "coarse")
_BLURS = (0.65, 1.3, 2.6)
"""In pixels of a standard lesion, which is 90 across."""


def structures(lesion: Standardised, close: Standardised) -> dict[str, float]:
    """``close`` is the same lesion at ``CLOSE_AREA``."""
    inside, lightness = lesion.within(0.7), lesion.lab[0]
    broad = blurred(lightness, 5, truncate=2.5)[inside]
    patterns = (
        local_patterns(close.lab[0], close.within(0.8), 1.5),
        local_patterns(lesion.grainless[0], inside, 2),
        local_patterns(lesion.smooth[0], inside, 5),
    )
    values: dict[str, float] = {}
    for scale, blur, found in zip(SCALES, _BLURS, patterns, strict=True):
        slopes = slopes_of(blurred(lightness, blur))
        texture = np.log(blurred(cv2.magnitude(*slopes), 5, truncate=2.5)[inside] + 0.03)
        found |= _bends(slopes, inside, blur)
        found |= {"uneven": texture.std(), "in_light": (in_deviations(texture) * in_deviations(broad)).mean()}
        values |= {f"{name}_{scale}": value for name, value in found.items()}
    return values


def _bends(slopes: np.ndarray, inside: np.ndarray, blur: float) -> dict[str, float]:
    """From the two curvatures of lightness. A dark dot curves up both ways, a light one down, and a line one way."""
    down, mixed = values_in(slopes_of(slopes[0]), inside) * blur**2
    across = slopes_of(slopes[1])[1][inside] * blur**2
    total, gap = down + across, np.sqrt((down - across) ** 2 + 4 * mixed**2)
    most, least = (total + gap) / 2, (total - gap) / 2
    strength, relief = np.abs(most).mean() + np.abs(least).mean() + 0.01, in_deviations(total)
    return {
        "dark_dots": math.log(percentile(least, 98).clip(0) + 0.02),
        "light_dots": math.log(percentile(-most, 98).clip(0) + 0.02),
        "dark_on_light": total.clip(0).mean() / strength,
        "darkest_marks": (relief * relief**2).mean(),
        "sparse_marks": math.log(np.square(relief**2).mean() + 0.1),
        "lines": gap.mean() / strength,
    }


def local_patterns(lightness: np.ndarray, inside: np.ndarray, reach: float) -> dict[str, float]:
    """The root of each uniform local binary pattern's share of the pixels. It does not change with contrast."""
    kinds = _PATTERN_OF.take(binary_patterns(np.trunc(50 * lightness).astype(float), inside, reach))
    return dict(zip(PATTERNS, np.sqrt(np.bincount(kinds, minlength=len(PATTERNS)) / len(kinds)), strict=True))


def binary_patterns(levels: np.ndarray, inside: np.ndarray, reach: float) -> np.ndarray:
    """For each pixel inside, a bit for each of eight neighbours that is as light or lighter.

    It is scikit-image's ``local_binary_pattern``, ties included, but on whole arrays and only about the lesion.
    """
    margin = math.ceil(reach)
    padded = cv2.copyMakeBorder(levels, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=(0,))
    rows, columns = box = bounds(inside)
    top, left, (height, width) = rows.start, columns.start, inside[box].shape

    def shifted(picture: np.ndarray, step: float, start: int, count: int) -> np.ndarray:
        """``count`` rows from ``start + step``, by linear interpolation."""
        first, places = margin + start + math.floor(step), np.arange(start, start + count) + step
        if step == math.floor(step):
            return picture[first : first + count]
        beyond = (places - np.floor(places))[:, None]
        return (1 - beyond) * picture[first : first + count] + beyond * picture[first + 1 : first + 1 + count]

    across = {
        step: np.ascontiguousarray(shifted(padded.T, step, left, width).T)
        for step in set(np.round(reach * np.cos(_TURNS), 5))
    }
    codes = np.zeros((height, width), np.uint8)
    for bit, (down, along) in enumerate(np.round(reach * np.c_[-np.sin(_TURNS), np.cos(_TURNS)], 5)):
        codes |= (shifted(across[along], down, top, height) >= levels[box]).view(np.uint8) << bit
    return codes[inside[box]]


def in_deviations(values: np.ndarray) -> np.ndarray:
    offsets = values - values.mean()
    return offsets / (math.sqrt(offsets @ offsets / len(values)) + 0.01)


def slopes_of(picture: np.ndarray) -> np.ndarray:
    """(2, h, w): down and across, as ``np.gradient`` gives them."""
    down, across = slopes = np.array(
        [cv2.Sobel(picture, -1, x, y, ksize=1, scale=0.5, borderType=cv2.BORDER_REPLICATE) for x, y in ((0, 1), (1, 0))]
    )
    down[:: len(down) - 1] *= 2
    across[:, :: picture.shape[1] - 1] *= 2
    return slopes
