"""Roughly what each colour's name looks like. It keeps the fitted naming sensible where the marks say nothing."""

import math

import numpy as np

from melanalysis.colour.names import COLOURS, UNNAMED, Appearance


def usual_names(look: Appearance) -> np.ndarray:
    """Each colour's place in ``COLOURS``, or ``UNNAMED``, by the first rule that fits."""
    light, hue, chroma, a, b = look.lightness, look.hue, look.chroma, look.a, look.b
    bluer = look.skin_b - b
    slate = (b < 4.5) & (bluer >= 5) & (a + b < 17)
    # A scar may be hardly lighter than the skin, and a halo hardly bluer, so the two add up.
    bleached = (light >= 0.98) & (bluer + 50 * (light - 1) >= 7)
    # A dull or dark red is seen as brown, so the duller and darker it is, the further from yellow it must lie.
    reddish = (hue >= 0) & (hue < np.minimum(chroma + 20 * light - 16, 39))
    brownish = np.where(light < 0.45, (hue >= 10) & (chroma >= 6), (hue >= 25) & (chroma >= 10))
    rules = {
        "blue-grey": slate & (light >= np.where(b < -5, 0.25, 0.36)) & (light < 0.9),
        "black": (light < 0.36) & (chroma < np.where(light < 0.15, 20, 15)),
        "white": bleached & (chroma < max(16, 0.8 * math.hypot(look.skin_a, look.skin_b))),
        "red": reddish & (a >= max(21, look.skin_a + 10)) & (light >= 0.25),
        "dark brown": brownish & (hue < 95) & (light < 0.66),
        "light brown": (hue >= 38) & (hue < 95) & (chroma >= 13) & (light >= 0.66) & (light < 0.93),
    }
    return np.select(list(rules.values()), [COLOURS.index(name) for name in rules], UNNAMED)
