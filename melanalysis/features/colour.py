"""F7 to F19, and the ordinary variances: the lesion's colour against the skin's."""

import numpy as np
from numpy.typing import ArrayLike

from melanalysis.colour.cielab import lab_of

_LEVELS = np.arange(256.0)


def colour_features(pixels: np.ndarray, skin: ArrayLike) -> dict[str, float]:
    """From the lesion's (n, 3) uint8 pixels and the skin's mean colour."""
    skin = np.asarray(skin, float)
    shares = np.array([np.bincount(channel, minlength=256) for channel in pixels.T]) / len(pixels)
    mean = shares @ _LEVELS
    variance = (shares * (_LEVELS - mean[:, None]) ** 2).sum(axis=1)
    lab = lab_of(np.array([mean, skin]) / 255)
    lightness, chroma = lab[0, 0] - lab[1, 0], np.hypot(*lab[0, 1:]) - np.hypot(*lab[1, 1:])
    colour = np.linalg.norm(lab[0] - lab[1])
    # Rounding can take the square of a hue difference of nothing below zero.
    hue = np.sqrt(max(0, colour**2 - lightness**2 - chroma**2))
    values = {
        ("F7", "F8", "F9"): variance + (mean - skin) ** 2,
        ("F10", "F11", "F12"): _chromaticity(mean) - _chromaticity(skin),
        ("F13", "F14", "F15"): mean / np.maximum(skin, 1),  # a skin with no blue at all counts as having one level
        ("F16", "F17", "F18", "F19"): np.array([lightness, chroma, colour, hue]),
        ("variegation_red", "variegation_green", "variegation_blue"): variance,
    }
    return {code: float(value) for codes, row in values.items() for code, value in zip(codes, row, strict=True)}


def _chromaticity(colour: np.ndarray) -> np.ndarray:
    """Pure black is as neutral as any grey."""
    return colour / colour.sum() if colour.any() else np.full(3, 1 / 3)
