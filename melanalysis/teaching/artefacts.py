"""What lies on a lesion and is no colour of its own: glare, hair and ink. Widths are for the standard size."""

import cv2
import numpy as np

from melanalysis.colour.names import Appearance
from melanalysis.imaging.morphology import dilated, labelled

_HAIR_LENGTH = 15


def glare(rgb: np.ndarray, look: Appearance) -> np.ndarray:
    """(h, w) bool: spots both lighter and paler than what is around them, with their haloes; and burnt-out white."""
    lightness, chroma = look.lightness.astype(np.float32), look.chroma
    around = _mean(np.minimum(lightness, _mean(lightness, 9)), 9)
    opened = cv2.morphologyEx(lightness, cv2.MORPH_OPEN, np.ones((9, 9), np.uint8))
    raised = lightness - np.maximum(around, opened)
    paler = chroma < np.maximum(0.9 * _mean(chroma, 9), 10)
    return dilated(((raised > 0.2) & paler) | (np.minimum.reduce(cv2.split(rgb)) > 245), 1)


def sheen(highlights: np.ndarray) -> np.ndarray:
    """Beside highlights, and where they crowd. There black looks blue-grey, and any pale colour white."""
    return (_mean(highlights, 15) > 0.1) | dilated(highlights, 2)


def lamp_light(look: Appearance, inside: np.ndarray) -> np.ndarray:
    """Pale patches, lighter than the skin, that lie mostly on it."""
    paler = look.chroma < 0.7 * np.hypot(look.skin_a, look.skin_b)
    return _mostly_on_skin((look.lightness > 1.12) & paler, inside)


def hair(look: Appearance, inside: np.ndarray) -> np.ndarray:
    """Long thin dark lines that run on over the skin. A lesion's own network and streaks end at its border."""
    darker = cv2.morphologyEx(look.lightness.astype(np.float32), cv2.MORPH_BLACKHAT, np.ones((5, 5), np.uint8))
    thin = (darker > 0.1).view(np.uint8)
    lines = np.any([cv2.morphologyEx(thin, cv2.MORPH_OPEN, line, borderValue=0) for line in _LINES], axis=0)
    labels = labelled(lines, diagonals=True)
    on_skin = np.bincount(labels[~inside], minlength=labels.max() + 1) >= _HAIR_LENGTH / 2
    return dilated(on_skin[labels] & lines, 1)


def ink(look: Appearance, inside: np.ndarray) -> np.ndarray:
    """Strong violet, blue or green, and any cool patch that lies mostly on the skin, as a pen's mark does."""
    cool = ((look.hue < -25) | (look.hue > 130)) & (look.chroma > 5)
    return dilated(_mostly_on_skin(cool, inside) | (cool & (look.chroma > 28)), 2)


def _mostly_on_skin(patches: np.ndarray, inside: np.ndarray) -> np.ndarray:
    labels = labelled(patches)
    count = labels.max() + 1
    outside = np.bincount(labels[~inside], minlength=count) > np.bincount(labels[inside], minlength=count)
    return patches & outside[labels]


def _mean(values: np.ndarray, width: int) -> np.ndarray:
    return cv2.blur(values.astype(np.float32), (width, width))


def _line(turn: float) -> np.ndarray:
    reach = _HAIR_LENGTH // 2
    rows, columns = np.rint(np.outer([np.sin(turn), np.cos(turn)], np.arange(-reach, reach + 1))).astype(int) + reach
    line = np.zeros((_HAIR_LENGTH, _HAIR_LENGTH), np.uint8)
    line[rows, columns] = 1
    return line


_LINES = [_line(turn) for turn in np.arange(12) * np.pi / 12]
