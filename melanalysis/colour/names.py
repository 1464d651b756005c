"""Names for colours seen on skin: the six that dermatologists teach, and everyday words for the rest."""

import json
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from propcache import cached_property

from melanalysis.colour.cielab import lab_of
from melanalysis.colour.standard_skin import SKIN_LAB, STANDARD_SKIN
from melanalysis.resources import resource

COLOURS = ("white", "red", "light brown", "dark brown", "blue-grey", "black")
UNNAMED = 6
PRESENT = 0.05
"""A lesion shows a colour that covers this share of it."""

_LUMA = np.array([0.299, 0.587, 0.114])
_USUAL_DEPTH = 0.3


def naming_inputs(rgb: np.ndarray, skin: ArrayLike, shares: np.ndarray | None, depth: ArrayLike) -> np.ndarray:
    """What the naming sees of some colours, each scaled to a spread of about 1.

    Parameters
    ----------
    rgb, skin
        (n, 3) colours, and the skin's, in levels of 255.
    shares
        Each colour's share of its lesion. None for colours that are seen alone.
    depth
        How far in each lies, from 0 at the border to 1.

    Returns
    -------
    (n, 10): CIELAB as it is, on the standard skin, and less the lesion's mean; then the depth.
    """
    lab = lab_of(rgb / 255)
    relative = lab_of(np.clip(rgb * np.divide(STANDARD_SKIN, np.maximum(skin, 1)) / 255, 0, 1))
    beside = np.zeros_like(lab) if shares is None else lab - shares @ lab
    inwards = np.broadcast_to(depth, len(lab))
    return np.c_[
        (lab - (50, 15, 15)) / (20, 10, 10),
        (relative - (45, 12, 12)) / (20, 10, 10),
        beside / (12, 5, 5),
        (inwards - 0.35) / 0.2,
    ]


@dataclass(frozen=True, eq=False)
class Namer:
    """A few small networks, each fitted to its own resample of the marked lesions. The first axis is the network."""

    hidden_weights: np.ndarray
    hidden_biases: np.ndarray
    weights: np.ndarray
    biases: np.ndarray

    def names(self, rgb: np.ndarray, skin: ArrayLike, shares: np.ndarray | None, depth: ArrayLike) -> np.ndarray:
        """(1 + networks, n) places in ``COLOURS``, or ``UNNAMED``: by all the networks together, then by each.

        The arguments are those of ``naming_inputs``.
        """
        inputs, look = naming_inputs(rgb, skin, shares, depth), Appearance.of(rgb, skin)
        scores = np.tanh(inputs @ self.hidden_weights + self.hidden_biases) @ self.weights + self.biases
        names = np.concatenate([scores.mean(axis=0, keepdims=True), scores]).argmax(axis=-1)
        # The marks hold too little blood to learn it from. No melanin that is so dark is so red, though just how red
        # is uncertain, so each network gets a limit of its own.
        least_redness = np.r_[22, np.linspace(20, 30, len(scores))][:, None]
        blood = (look.lightness < 0.33) & (look.a >= least_redness) & (look.hue < 39)
        # Nor do they hold dark skin, on which a patch without pigment is as pink as pale skin.
        depigmented = (look.lightness > 1.15) & (look.a < look.skin_a + 3) & (look.b < look.skin_b)
        # Nor vivid blue or yellow, of which the networks would say anything.
        blue = (look.b < -10) & (look.a < -look.b) & (look.lightness > 0.25) & (look.lightness < 0.66)
        yellow = (look.chroma > 45) & (look.hue > 85)
        ruled = [*map(COLOURS.index, ("red", "white", "blue-grey")), UNNAMED]
        return np.select([blood, depigmented, blue, yellow], ruled, names)


@cache
def namer() -> Namer:
    """The one that ``training/colour_names.py`` fitted."""
    arrays = json.loads(resource("data/colour-names.json").read_bytes())["arrays"]
    return Namer(**{name: np.array(array) for name, array in arrays.items()})


@dataclass(frozen=True, eq=False)
class Appearance:
    """Colours as the eye takes them beside this skin."""

    lightness: np.ndarray
    """L*, as a share of the skin's."""
    a: np.ndarray
    b: np.ndarray
    skin_a: float
    skin_b: float

    @classmethod
    def of(cls, rgb: np.ndarray, skin: ArrayLike) -> "Appearance":
        """From (..., 3) levels of 255.

        Exposure is corrected in full, but only half of the skin's cast: the other half is taken to be the skin's own
        colour. Correcting it all would turn grey to blue on ruddy or dark skin.
        """
        skin = np.maximum(skin, 1)
        exposure = (_LUMA @ STANDARD_SKIN) / (_LUMA @ skin)
        gain = (np.sqrt(exposure * np.divide(STANDARD_SKIN, skin)) / 255).astype(np.float32)
        lab, (_, skin_a, skin_b) = lab_of(rgb * gain), lab_of(skin * gain)
        return cls(lab[..., 0] / SKIN_LAB[0], lab[..., 1], lab[..., 2], skin_a, skin_b)

    @cached_property
    def chroma(self) -> np.ndarray:
        return np.hypot(self.a, self.b)

    @cached_property
    def hue(self) -> np.ndarray:
        return np.degrees(np.arctan2(self.b, self.a))


def plain_names(rgb: np.ndarray, skin: ArrayLike) -> np.ndarray:
    """The names of (n, 3) colours seen alone on this skin: one of the six where it fits, or else everyday words."""
    six, look = namer().names(rgb, skin, None, _USUAL_DEPTH)[0], Appearance.of(rgb, skin)
    light, hue, chroma = look.lightness, look.hue, look.chroma
    dark = light < 0.66
    words = {
        "skin-like colour": (abs(light - 1) <= 0.07) & (np.hypot(look.a - look.skin_a, look.b - look.skin_b) < 8),
        "pink": (six == COLOURS.index("red")) & (light >= 0.9),
        "yellow": ~dark & (chroma >= 38) & (hue >= 80) & (hue < 120),
        "green": (chroma >= 12) & ((hue >= 120) | (hue < -160)),
        **{name: six == place for place, name in enumerate(COLOURS)},
        "dark grey": dark & (chroma < 12),
        "pale grey": chroma < 12,
        "blue": hue < -70,
        "purple": hue < 0,
        "red-brown": dark & (hue < 40),
    }
    return np.select(list(words.values()), list(words), np.select([hue < 40, hue < 95], ["pink", "tan"], "olive"))
