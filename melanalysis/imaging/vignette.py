"""The dark corners round a dermatoscope's window, which are neither lesion nor skin."""

import numpy as np

from melanalysis.imaging.morphology import dilated, labelled

_DARK = 55
_WINDOW = 0.9
"""Nothing nearer the middle than this is vignette, where the middle of a side is at 1."""
_FRINGE = 0.04
"""The share of the picture's side over which the dark fades out."""


def from_middle(shape: tuple[int, ...]) -> np.ndarray:
    """(h, w): each pixel's distance from the middle, which is 1 at the middle of every side."""
    down, across = ((np.arange(length) + 0.5) / length * 2 - 1 for length in shape[:2])
    return np.hypot(across, down[:, None])


def vignette(pixels: np.ndarray) -> np.ndarray:
    """(h, w) bool, of (h, w, 3) pixels. Empty unless three corners are dark, and the window's rim is not."""
    none, corners = np.zeros(pixels.shape[:2], bool), ([0, 0, -1, -1], [0, -1, 0, -1])
    if np.count_nonzero(pixels[corners].max(axis=-1) < _DARK) < 3:
        return none
    brightness, away = pixels.max(axis=-1), from_middle(pixels.shape)
    rim = brightness[(away > 0.75) & (away < _WINDOW)]
    if not rim.size or rim.mean() < _DARK:
        return none
    labels = labelled((brightness < _DARK) & (away > _WINDOW))
    return dilated(np.isin(labels, labels[corners]) & (labels > 0), max(1, round(_FRINGE * min(none.shape))))
