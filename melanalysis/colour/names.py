"""Names for colours seen on skin: the six that dermatologists teach, and everyday words for the rest."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from skimage.color import rgb2lab

from melanalysis.colour.standard_skin import STANDARD_SKIN

COLOURS = ("white", "red", "light brown", "dark brown", "blue-grey", "black")
UNNAMED = 6

DEFINITIONS = {
    "white": "At least 98% of the skin's lightness, with b* 7 below the skin's (1 less for each 2% that it is lighter) "
    "and chroma under 16 or under 80% of the skin's, in an even patch.",
    "red": "An a* of 21 or more and at least 10 above the skin's, at least 25% of its lightness, and hue from 0° to "
    "at most 39°: less where it is dull or dark, as such a red is seen as brown.",
    "light brown": "Hue from 38° to 95°, chroma of 13 or more, and 66% to 93% of the skin's lightness, "
    "in an even patch.",
    "dark brown": "Under 66% of the skin's lightness, hue from 25° to 95° and chroma of 10 or more (from 10°, and 6, "
    "under 45%), unless blue-grey, black or red.",
    "blue-grey": "Slate to purple-grey: b* under 4.5 and at least 5 below the skin's, a* + b* under 17, and 36% (25% "
    "if b* is under −5) to 90% of the skin's lightness, in an even patch.",
    "black": "Under 36% of the skin's lightness, with chroma under 15 (20 if very dark), unless blue-grey.",
}

_STANDARD_LIGHTNESS = float(rgb2lab(np.array(STANDARD_SKIN) / 255)[0])
_MOST_UNEVEN = {"white": 0.05, "blue-grey": 0.1, "light brown": 0.07}
"""The colours that glare or a blurred edge can mimic count only where the picture is even."""
_LUMA = np.array([0.299, 0.587, 0.114])


@dataclass(frozen=True)
class Nudge:
    """A small change in every definition at once."""

    lightness: float = 0
    hue: float = 0
    chroma: float = 1
    evenness: float = 1


NUDGES = (
    Nudge(),
    *(Nudge(lightness=step) for step in (-0.03, 0.03)),
    *(Nudge(hue=step) for step in (-3, 3)),
    *(Nudge(chroma=factor) for factor in (0.9, 1.1)),
    *(Nudge(evenness=factor) for factor in (0.75, 1.25)),
)


@dataclass(frozen=True, eq=False)
class Appearance:
    """Colours as the eye takes them beside this skin."""

    lightness: np.ndarray
    """L*, as a share of the skin's."""
    a: np.ndarray
    b: np.ndarray
    skin_a: float
    skin_b: float
    unevenness: np.ndarray | float = 0
    """The spread of lightness nearby. It is high in a sparkle, and in the blur where a dark lesion meets skin."""

    @classmethod
    def of(cls, rgb: np.ndarray, skin: ArrayLike) -> "Appearance":
        """From (..., 3) levels of 255.

        Exposure is corrected in full, but only half of the skin's cast: the other half is taken to be the skin's own
        colour. Correcting it all would turn grey to blue on ruddy or dark skin.
        """
        skin = np.maximum(skin, 1)
        exposure = (_LUMA @ STANDARD_SKIN) / (_LUMA @ skin)
        gain = np.sqrt(exposure * np.divide(STANDARD_SKIN, skin)) / 255
        lab, (_, skin_a, skin_b) = rgb2lab(rgb * gain), rgb2lab(skin * gain)
        return cls(lab[..., 0] / _STANDARD_LIGHTNESS, lab[..., 1], lab[..., 2], skin_a, skin_b)

    @cached_property
    def chroma(self) -> np.ndarray:
        return np.hypot(self.a, self.b)

    @cached_property
    def hue(self) -> np.ndarray:
        return np.degrees(np.arctan2(self.b, self.a))

    def names(self, nudge: Nudge = NUDGES[0]) -> np.ndarray:
        """Each colour's place in ``COLOURS``, or ``UNNAMED``. These are ``DEFINITIONS``."""
        light, hue, chroma = self.lightness + nudge.lightness, self.hue + nudge.hue, self.chroma * nudge.chroma
        a, b = chroma * np.cos(np.radians(hue)), chroma * np.sin(np.radians(hue))
        bluer = self.skin_b - b
        slate = (b < 4.5) & (bluer >= 5) & (a + b < 17)
        # A scar may be hardly lighter than the skin, and a halo hardly bluer, so the two add up.
        bleached = (light >= 0.98) & (bluer + 50 * (light - 1) >= 7)
        # A dull or dark red is seen as brown, so the duller and darker it is, the further from yellow it must lie.
        reddish = (hue >= 0) & (hue < np.minimum(chroma + 20 * light - 16, 39))
        brownish = np.where(light < 0.45, (hue >= 10) & (chroma >= 6), (hue >= 25) & (chroma >= 10))
        rules = {
            "blue-grey": slate & (light >= np.where(b < -5, 0.25, 0.36)) & (light < 0.9),
            "black": (light < 0.36) & (chroma < np.where(light < 0.15, 20, 15)),
            "white": bleached & (chroma < max(16, 0.8 * math.hypot(self.skin_a, self.skin_b))),
            "red": reddish & (a >= max(21, self.skin_a + 10)) & (light >= 0.25),
            "dark brown": brownish & (hue < 95) & (light < 0.66),
            "light brown": (hue >= 38) & (hue < 95) & (chroma >= 13) & (light >= 0.66) & (light < 0.93),
        }
        for name, most in _MOST_UNEVEN.items():
            rules[name] &= self.unevenness < most * nudge.evenness
        return np.select(list(rules.values()), [COLOURS.index(name) for name in rules], UNNAMED)

    def plain_names(self) -> np.ndarray:
        """Each colour's name: one of the six where it fits, and everyday words where none does."""
        six, dark, vivid = self.names(), self.lightness < 0.66, self.chroma >= 38
        words = {
            "pink": (six == COLOURS.index("red")) & (self.lightness >= 0.9),
            "yellow": ~dark & vivid & (self.hue >= 80) & (self.hue < 120),
            **{name: six == place for place, name in enumerate(COLOURS)},
            "skin-like colour": (self.lightness >= 0.93) & (np.hypot(self.a - self.skin_a, self.b - self.skin_b) < 8),
            "dark grey": dark & (self.chroma < 12),
            "pale grey": self.chroma < 12,
            "green": (self.hue >= 120) | (self.hue < -160),
            "blue": self.hue < -70,
            "purple": self.hue < 0,
            "red-brown": dark & (self.hue < 40),
        }
        rest = np.select([self.hue < 40, self.hue < 95], ["pink", "tan"], "olive")
        return np.select(list(words.values()), list(words), rest)
