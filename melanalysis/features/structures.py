"""Dots, globules, lines and blotches: the structures that are looked for in a lesion, at three scales."""

import math

import numpy as np
from scipy import ndimage
from skimage.feature import local_binary_pattern

from melanalysis.features.standardised import Standardised

CLOSE_AREA = 16_000
"""The finest patterns, such as a pigment network, are lost at the standard size."""

PATTERNS = (
    *("peaks", "light_ends", "light_tips", "light_corners", "slopes"),
    *("dark_corners", "dark_tips", "dark_ends", "pits", "broken"),
)
"""A pixel with an unbroken arc of 0 to 8 lighter neighbours, or with several arcs."""
SCALES = ("fine", "medium", "coarse")
_BLURS = (0.65, 1.3, 2.6)
"""In pixels of a standard lesion, which is 90 across."""


def structures(lesion: Standardised, close: Standardised) -> dict[str, float]:
    """``close`` is the same lesion at ``CLOSE_AREA``."""
    inside, lightness = lesion.within(0.7), lesion.lab[0]
    broad = ndimage.gaussian_filter(lightness, 5, truncate=2.5)[inside]
    patterns = (
        local_patterns(close.lab[0], close.within(0.8), 1.5),
        local_patterns(lesion.grainless[0], inside, 2),
        local_patterns(lesion.smooth[0], inside, 5),
    )
    values: dict[str, float] = {}
    for scale, blur, found in zip(SCALES, _BLURS, patterns, strict=True):
        slopes = np.gradient(ndimage.gaussian_filter(lightness, blur))
        texture = np.log(ndimage.gaussian_filter(np.hypot(*slopes), 5, truncate=2.5)[inside] + 0.03)
        found |= _bends(slopes, inside, blur)
        found |= {"uneven": texture.std(), "in_light": (in_deviations(texture) * in_deviations(broad)).mean()}
        values |= {f"{name}_{scale}": value for name, value in found.items()}
    return values


def _bends(slopes: tuple[np.ndarray, ...], inside: np.ndarray, blur: float) -> dict[str, float]:
    """From the two curvatures of lightness. A dark dot curves up both ways, a light one down, and a line one way."""
    down, mixed = (part[inside] * blur**2 for part in np.gradient(slopes[0]))
    across = np.gradient(slopes[1], axis=1)[inside] * blur**2
    total, gap = down + across, np.hypot(down - across, 2 * mixed)
    most, least = (total + gap) / 2, (total - gap) / 2
    strength, relief = np.abs(most).mean() + np.abs(least).mean() + 0.01, in_deviations(total)
    return {
        "dark_dots": math.log(max(np.percentile(least, 98), 0) + 0.02),
        "light_dots": math.log(max(np.percentile(-most, 98), 0) + 0.02),
        "dark_on_light": total.clip(0).mean() / strength,
        "darkest_marks": (relief**3).mean(),
        "sparse_marks": math.log((relief**4).mean() + 0.1),
        "lines": gap.mean() / strength,
    }


def local_patterns(lightness: np.ndarray, inside: np.ndarray, reach: float) -> dict[str, float]:
    """The root of each uniform local binary pattern's share of the pixels. It does not change with contrast."""
    kinds = local_binary_pattern((50 * lightness).astype(int), 8, reach, "uniform")[inside].astype(int)
    return dict(zip(PATTERNS, np.sqrt(np.bincount(kinds, minlength=len(PATTERNS)) / len(kinds)), strict=True))


def in_deviations(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() + 0.01)
