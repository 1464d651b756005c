"""Colour divided by the skin's: how a lesion would look in the light in which its skin has one standard colour.

Exposure and a colour cast multiply lesion and skin alike, so dividing takes them out, where subtracting leaves them in.
"""

import numpy as np
from numpy.typing import ArrayLike
from skimage import color

from melanalysis.colour.cielab import lab_of

STANDARD_SKIN = (200, 160, 140)
SKIN_LAB = lab_of(np.array(STANDARD_SKIN) / 255).astype(np.float32)


def seen_on(relative: ArrayLike, skin: ArrayLike) -> np.ndarray:
    """How colours look on a skin.

    Parameters
    ----------
    relative
        (..., 3) L*, a* and b* on the standard skin, less that skin's own.
    skin
        Red, green and blue, in levels of 255.

    Returns
    -------
    (..., 3) uint8 sRGB. A colour that sRGB cannot show is clipped.
    """
    lightness, a, b = np.moveaxis(np.add(relative, SKIN_LAB), -1, 0)
    # Further into yellow there is no colour at all, and scikit-image would warn of it.
    lab = np.stack([lightness, a, np.minimum(b, 199 * (lightness + 16) / 116)], axis=-1)
    return np.rint(np.clip(255 * color.lab2rgb(lab) * np.divide(skin, STANDARD_SKIN), 0, 255)).astype(np.uint8)
