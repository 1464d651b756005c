"""ICC profiles for the colour spaces that a file names or describes without embedding one."""

import struct
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import ImageCms

from melanalysis.errors import MelanalysisError

Primaries = tuple[tuple[float, ...], ...]
"""XYZ of red, green and blue under D50, as ICC has them."""

_SRGB = ((0.43607, 0.22249, 0.01392), (0.38515, 0.71687, 0.09708), (0.14307, 0.06061, 0.71410))
_DISPLAY_P3 = ((0.51512, 0.24120, -0.00105), (0.29198, 0.69225, 0.04189), (0.15710, 0.06657, 0.78407))
_BT_2020 = ((0.67348, 0.27904, -0.00193), (0.16566, 0.67534, 0.02998), (0.12505, 0.04561, 0.79684))
_ADOBE_RGB = ((0.60974, 0.31111, 0.01947), (0.20528, 0.62567, 0.06087), (0.14919, 0.06322, 0.74457))
_ROMM_RGB = ((0.79767, 0.28804, 0.0), (0.13519, 0.71188, 0.0), (0.03134, 0.00009, 0.82491))

_NAMED = {"DISPLAYP3": (_DISPLAY_P3, None), "ADOBERGB": (_ADOBE_RGB, 563 / 256), "ROMMRGB": (_ROMM_RGB, 1.8)}
_CODED_PRIMARIES = {1: _SRGB, 9: _BT_2020, 12: _DISPLAY_P3}
_CODED_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0}
_CODED_HDR_CURVES = (16, 18)

_SRGB_CHROMATICITIES = (0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
_D50 = np.array([0.9642, 1.0, 0.8249])
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])


def damaged_profile() -> MelanalysisError:
    """The error for a file whose account of its colours makes no sense."""
    return MelanalysisError("Its colour profile is damaged, so its colours are unknown. Save it again.")


def named_profile(name: str) -> bytes | None:
    """By a term of DICOM's Color Space, such as ``ADOBERGB``. None for sRGB, and for a term that is not known."""
    return _profile(*_NAMED[name]) if name in _NAMED else None


def knows_primaries(primaries: int) -> bool:
    """Whether ``coded_profile`` can describe the primaries of this number."""
    return primaries in _CODED_PRIMARIES


def coded_profile(primaries: int, curve: int) -> bytes | None:
    """By the numbers of ITU-T H.273. None for sRGB, and for primaries that are not known."""
    if curve in _CODED_HDR_CURVES:
        raise MelanalysisError("The picture is HDR, which has no one sRGB form. Export it as a JPEG.")
    space = _CODED_PRIMARIES.get(primaries, _SRGB), _CODED_GAMMAS.get(curve)
    return None if space == (_SRGB, None) else _profile(*space)


def described_profile(chromaticities: Sequence[float], exponent: float) -> bytes | None:
    """From a PNG's cHRM (x and y of white, red, green and blue) and gAMA. What is empty or zero is as in sRGB.

    None for sRGB's chromaticities with a gamma of 2.2, which is how these two chunks spell sRGB.
    """
    gamma = 1 / exponent if exponent else None
    if gamma and not 0.1 <= gamma <= 10:
        raise damaged_profile()
    if any(chromaticities) and not np.allclose(chromaticities[:8], _SRGB_CHROMATICITIES, rtol=0, atol=0.001):
        return _profile(_primaries(chromaticities[:8]), gamma)
    return _profile(_SRGB, gamma) if gamma and abs(gamma - 2.2) > 0.03 else None


def _primaries(chromaticities: Sequence[float]) -> Primaries:
    """Scaled so that they add up to the white, which Bradford's adaptation then takes to D50."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    xyz = np.array([x, y, 1 - x - y])
    colours = xyz[:, 1:]
    if max(chromaticities) > 1 or y[0] == 0 or abs(np.linalg.det(colours)) < 1e-4:
        raise damaged_profile()
    white = xyz[:, 0] / y[0]
    shares, cones = np.linalg.solve(colours, white), _BRADFORD @ white
    if min(*shares, *cones) <= 0:
        raise damaged_profile()
    adaptation = np.linalg.inv(_BRADFORD) @ np.diag(_BRADFORD @ _D50 / cones) @ _BRADFORD
    return tuple(map(tuple, (adaptation @ (colours * shares)).T.tolist()))


@lru_cache
def _profile(primaries: Primaries, gamma: float | None) -> bytes:
    """The sRGB profile with other primaries and, given ``gamma``, a plain power for its curve."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())

    def write(tag: str, skip: int, numbers: tuple[float, ...]) -> None:
        (start,) = struct.unpack_from(">I", profile, profile.index(tag.encode(), 128) + 4)
        struct.pack_into(f">{len(numbers)}i", profile, start + skip, *(round(number * 65536) for number in numbers))

    for channel, xyz in zip("rgb", primaries, strict=True):
        write(f"{channel}XYZ", 8, xyz)
        if gamma:
            write(f"{channel}TRC", 12, (gamma, 1, 0, 0, 0))
    return bytes(profile)
