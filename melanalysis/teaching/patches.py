"""Where to point at each colour: at a patch that is plainly that colour, or nowhere.

The naming judges a whole lesion, and may count a tan rim with its dark brown. A label is read against the pixels under
it, so those must also lie in the middle of the colour's range, both as photographed and against the skin.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from melanalysis.colour.cielab import lab_of
from melanalysis.colour.names import COLOURS, Appearance
from melanalysis.colour.standard_skin import SKIN_LAB
from melanalysis.imaging.morphology import dilated

_LEAST = {
    "white": (3, 0.05),
    "red": (3.5, 0.05),
    "light brown": (3.5, 0.1),
    "dark brown": (3.7, 0.08),
    "blue-grey": (3, 0.03),
    "black": (3.5, 0.03),
}
"""A patch's radius, in pixels of the standard size, at which a round lesion's is 45; and its colour's share of the
lesion."""
_BROWNS, _STEEPEST = ("light brown", "dark brown"), 1.6
"""The edge of any dark lesion passes through both browns. A patch of either changes by less L* than this a pixel."""
_AMPLE_RADIUS = 8
_MARGIN = 3
"""So near to the border, a pixel may be skin."""


class Patch(NamedTuple):
    across: float
    down: float
    """Its heart, as fractions of the lesion's view."""
    share: float
    """Of the lesion that is plainly this colour."""
    lightness: float
    warmth: float
    """L* and b* at its heart."""
    may_be_sheen: float
    """1 if a flash could have made it, which a dermatoscope cannot; and otherwise 0."""


def plain_patches(
    rgb: np.ndarray, skin: ArrayLike, named: np.ndarray, inside: np.ndarray, highlights: np.ndarray
) -> dict[str, Patch]:
    """By colour, for those that have one.

    Parameters
    ----------
    rgb, skin
        (h, w, 3) levels at the standard size, and the skin's.
    named
        (colours, h, w) bool: where the naming allows each colour.
    inside, highlights
        (h, w) bool: the lesion, and the glare on it.
    """
    smooth = cv2.GaussianBlur(rgb, (0, 0), 1)
    lab, depth, patches = lab_of(smooth / 255), _room(inside), {}
    plain = _plain(lab, Appearance.of(smooth, skin), inside, ~dilated(highlights, 2))
    is_level = np.hypot(*np.gradient(cv2.GaussianBlur(lab[..., 0], (0, 0), 2.5))) < _STEEPEST
    for colour, allowed in zip(COLOURS, named, strict=True):
        own = plain[colour] & inside & (cv2.blur(allowed.astype(np.float32), (5, 5)) > 0.45)
        (least_radius, least_share), share = _LEAST[colour], own.sum() / inside.sum()
        if share < least_share:
            continue
        room = _room(own & (depth > _MARGIN) & (is_level | (colour not in _BROWNS)))
        if (fits := room >= least_radius).any():
            merit = np.minimum(room, _AMPLE_RADIUS) + 0.25 * _purity(colour, lab) + 0.1 * np.minimum(depth, 20)
            row, column = np.unravel_index(np.where(fits, merit, -np.inf).argmax(), own.shape)
            across, down = (column + 0.5) / own.shape[1], (row + 0.5) / own.shape[0]
            sheen = colour in ("white", "blue-grey") and _may_be_sheen(share, lab[inside, 0], highlights[inside])
            patches[colour] = Patch(*map(float, (across, down, share, *lab[row, column, ::2], sheen)))
    return patches


def _room(region: np.ndarray) -> np.ndarray:
    """(h, w): the radius of the largest disc about each pixel that stays in the region."""
    return cv2.distanceTransform(np.pad(region, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]


def _plain(lab: np.ndarray, look: Appearance, inside: np.ndarray, matt: np.ndarray) -> dict[str, np.ndarray]:
    """By colour, (h, w) bool."""
    light, a, b = np.moveaxis(lab, -1, 0)
    chroma, hue, relative = np.hypot(a, b), np.degrees(np.arctan2(b, a)), look.lightness
    from_skin = np.hypot(np.hypot(look.a - look.skin_a, look.b - look.skin_b), SKIN_LAB[0] * (relative - 1))
    # Among dark brown, a dull red is read as a shade of it.
    least_redness = 42 if ((light[inside] < 38) & (hue[inside] > 25)).mean() > 0.2 else 29
    bluish = (b < -1) & (a < 4 - 0.7 * b) & (look.b < look.skin_b - 5)
    slate = (chroma < 5.5) & (look.b < look.skin_b - 9)
    conditions = {
        "white": (matt, light > 71, chroma < 11, relative > 1.12, from_skin > 15),
        "red": (a > least_redness, hue > 0, hue < 31, light > 33, look.a > look.skin_a + 11),
        "light brown": (
            light > 44,
            light < 69,
            chroma > 17,
            a < 23,
            hue > 48,
            hue < 84,
            relative < 0.84,
            from_skin > 14,
        ),
        "dark brown": (light > 12, light < 32, chroma > 11, chroma < 36, hue > 37, hue < 75, relative < 0.52),
        "blue-grey": (matt, light > 22, light < 58, bluish | slate, relative < 0.8),
        "black": (light < 16, chroma < 7, relative < 0.3),
    }
    return {colour: np.logical_and.reduce(own) for colour, own in conditions.items()}


def _may_be_sheen(share: float, lightness: np.ndarray, highlights: np.ndarray) -> bool:
    """A flash looks white or blue-grey well beyond its highlight, above all on black. The arrays are the lesion's."""
    if highlights.mean() < 0.003:
        return share < 0.1
    return share < 0.2 or bool((lightness < 15).mean() > 0.2)


def _purity(colour: str, lab: np.ndarray) -> np.ndarray:
    """(h, w): higher the further a pixel is from what the colour is mistaken for."""
    light, a, b = np.moveaxis(lab, -1, 0)
    match colour:
        case "white":
            return light - np.hypot(a, b)
        case "red":
            return a - 0.5 * b
        case "light brown":
            return 0.3 * (b - a) - 0.5 * abs(light - 55)
        case "dark brown":
            return 0.3 * (b - a) - abs(light - 21)
        case "blue-grey":
            return -b - abs(a)
    return -light - np.hypot(a, b)
