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
from melanalysis.imaging.morphology import dilated, rough_depth_in

Ranges = dict[str, tuple[float, float]]

_PLAIN: dict[str, Ranges] = {
    "white": {"light": (71, 100), "chroma": (0, 11), "a": (-9, 7), "relative": (1.12, 9), "from skin": (15, 200)},
    "red": {"light": (33, 100), "hue": (0, 31), "redness": (0, 99), "redder than skin": (11, 99)},
    "light brown": {
        "light": (44, 69),
        "chroma": (17, 99),
        "hue": (48, 84),
        "a": (0, 23),
        "relative": (0, 0.84),
        "from skin": (14, 200),
    },
    "dark brown": {"light": (12, 32), "chroma": (11, 36), "hue": (39, 75), "relative": (0, 0.52)},
    "blue-grey": {"light": (22, 58), "relative": (0, 0.8)},
    "black": {"light": (0, 16), "chroma": (0, 7), "relative": (0, 0.3)},
}
"""The ranges of ``_measures`` within which a pixel can be pointed at."""
_WIDER: dict[str, Ranges] = {
    "red": {"hue": (-5, 33), "redness": (-3, 99), "redder than skin": (8, 99)},
    "light brown": {"light": (40, 72), "chroma": (15, 99), "hue": (43, 88), "a": (0, 27), "relative": (0, 0.86)},
    "dark brown": {"light": (10, 38), "chroma": (9, 40), "hue": (35, 80), "relative": (0, 0.58)},
    "black": {"light": (0, 21), "chroma": (0, 10), "relative": (0, 0.35)},
}
"""What is relaxed for a colour to be named in a caption, without a place."""
_LEAST = {
    "white": (3, 0.05, 1),
    "red": (3.5, 0.05, 0.08),
    "light brown": (3.5, 0.1, 0.15),
    "dark brown": (3.7, 0.08, 0.1),
    "blue-grey": (3, 0.03, 0.08),
    "black": (3.5, 0.03, 0.06),
}
"""A patch's radius, in pixels of the standard size, at which a round lesion's is 45; its colour's share of the lesion;
and the share from which the colour is named without a place."""
_BROWNS, _STEEPEST = ("light brown", "dark brown"), 1.6
"""The edge of any dark lesion passes through both browns. A patch of either changes by less L* than this a pixel."""
_AMPLE_RADIUS = 8
_MOST_GRAIN = 5.5
_MARGIN = 3
"""So near to the border, a pixel may be skin; and twice as near, a brown may be the shadow of a raised lesion."""


class Patch(NamedTuple):
    across: float
    down: float
    """Its heart, as fractions of the lesion's view. NaN if there is nowhere to point."""
    share: float
    """Of the lesion that is plainly this colour."""
    lightness: float
    warmth: float
    """L* and b* at its heart."""
    may_be_sheen: float
    """1 if a flash could have made it, which a dermatoscope cannot; and otherwise 0."""

    @property
    def point(self) -> tuple[float, float] | None:
        return None if np.isnan(self.across) else (self.across, self.down)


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
    lab, depth, patches = lab_of(smooth / 255), rough_depth_in(inside), {}
    look = Appearance.of(smooth, skin)
    measures, possible = _measures(lab, look, inside), _possible(lab, look, ~dilated(highlights, 2), _grain(rgb))
    is_level = np.hypot(*np.gradient(cv2.GaussianBlur(lab[..., 0], (0, 0), 2.5))) < _STEEPEST
    is_bloody = named[COLOURS.index("red"), inside].mean() > 0.12  # its darker parts then pass for brown
    for colour, named_so in zip(COLOURS, named, strict=True):
        allowed = inside & possible.get(colour, True) & (cv2.blur(named_so.astype(np.float32), (5, 5)) > 0.45)
        if not allowed.any():
            continue
        least_radius, least_share, least_unplaced = _LEAST[colour]
        plain = allowed & _within(measures, _PLAIN[colour])
        wide = allowed & _within(measures, _PLAIN[colour] | _WIDER.get(colour, {})) & (depth > _MARGIN)
        room = rough_depth_in(plain & (is_level & (depth > 2 * _MARGIN) if colour in _BROWNS else depth > _MARGIN))
        share = plain.sum() / inside.sum()
        sheen = colour in ("white", "blue-grey") and _may_be_sheen(share, lab[inside, 0], highlights[inside])
        if share >= least_share and (fits := room >= least_radius).any():
            merit = np.minimum(room, _AMPLE_RADIUS) + 0.25 * _purity(colour, lab) + 0.1 * np.minimum(depth, 20)
            row, column = np.unravel_index(np.where(fits, merit, -np.inf).argmax(), inside.shape)
            across, down = (column + 0.5) / inside.shape[1], (row + 0.5) / inside.shape[0]
            patches[colour] = Patch(*map(float, (across, down, share, *lab[row, column, ::2], sheen)))
        elif (share := wide.sum() / inside.sum()) >= least_unplaced and not (colour == "dark brown" and is_bloody):
            patches[colour] = Patch(*map(float, (np.nan, np.nan, share, *np.median(lab[wide], axis=0)[::2], sheen)))
    return patches


def _measures(lab: np.ndarray, look: Appearance, inside: np.ndarray) -> dict[str, np.ndarray]:
    """(h, w) each: CIELAB as photographed, and then against the skin."""
    light, a, b = np.moveaxis(lab, -1, 0)
    hue = np.degrees(np.arctan2(b, a))
    # Among dark brown, a dull red is read as a shade of it.
    least_red = 42 if ((light[inside] < 38) & (hue[inside] > 25)).mean() > 0.2 else 29
    from_skin = np.hypot(np.hypot(look.a - look.skin_a, look.b - look.skin_b), SKIN_LAB[0] * (look.lightness - 1))
    own = {"light": light, "a": a, "chroma": np.hypot(a, b), "hue": hue, "redness": a - least_red}
    return own | {"relative": look.lightness, "from skin": from_skin, "redder than skin": look.a - look.skin_a}


def _within(measures: dict[str, np.ndarray], ranges: Ranges) -> np.ndarray:
    return np.logical_and.reduce([(low <= measures[x]) & (measures[x] <= high) for x, (low, high) in ranges.items()])


def _possible(lab: np.ndarray, look: Appearance, matt: np.ndarray, grain: np.ndarray) -> dict[str, np.ndarray]:
    """(h, w) bool, for the colours that ask for more than ranges."""
    a, b = lab[..., 1], lab[..., 2]
    bluish = (b < -1) & (a < 4 - 0.7 * b) & (look.b < look.skin_b - 5)
    slate = (np.hypot(a, b) < 5.5) & (look.b < look.skin_b - 9)
    is_mixed = (b > -3.5) & (grain > _MOST_GRAIN)  # black and glints, which blur to grey
    return {"white": matt, "blue-grey": matt & (bluish | slate) & ~is_mixed}


def _grain(rgb: np.ndarray) -> np.ndarray:
    """(h, w): how far the grey levels about each pixel lie from their local mean."""
    grey = rgb.mean(axis=-1)
    return cv2.blur(np.abs(grey - cv2.GaussianBlur(grey, (0, 0), 2)), (9, 9))


def _may_be_sheen(share: float, lightness: np.ndarray, highlights: np.ndarray) -> bool:
    """A flash looks white or blue-grey well beyond its highlight, above all on black. The arrays are the lesion's."""
    return share < (0.1 if highlights.mean() < 0.003 else 0.2) or bool((lightness < 17).mean() > 0.1)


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
