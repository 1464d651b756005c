"""The graded map's bins, and a lesion's colours as a smooth profile over them.

A lesion has four histograms in CIELAB, one for each of ``PARTS``, so every pixel lies in two bins: one for its colour
against the skin, and one for its colour against the lesion's own mean. A bin is named by one index into ``SHAPE``.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from melanalysis.colour.bins import Histogram

VERSION = 1
"""Files record it. Raise it whenever the same pixels would give another profile."""

PARTS = ("rim", "core", "rim variegation", "core variegation")
RIM, CORE = 0, 1
RIM_SHARE = 0.4
"""The rim is this share of the lesion's area, from the border in."""

SHAPE = (len(PARTS), 18, 24, 24)
BINS = int(np.prod(SHAPE))
BINS_A_PART = BINS // len(PARTS)
WIDTHS = np.array([(6, 3, 3), (6, 3, 3), (4, 2, 2), (4, 2, 2)])
"""For each part, a bin's width in L*, a* and b*."""
_ORIGINS = np.array([(11, 10, 14), (11, 10, 14), (8, 11, 11), (8, 11, 11)])
"""For each part, the bin in whose middle the skin, or the lesion's mean, lies."""

POWER = 0.25
"""A share counts by its fourth root, so that a small blue patch is not lost beside the brown around it."""


def _blur(side: int) -> np.ndarray:
    """(side / 2, side): a Gaussian, one bin wide, about every second bin."""
    distances = np.subtract.outer(np.arange(0, side, 2) + 0.5, np.arange(side))
    return np.where(np.abs(distances) < 6, np.exp(-(distances**2) / 2) / np.sqrt(2 * np.pi), 0).astype(np.float32)


_BLURS = [_blur(side) for side in SHAPE[1:]]
PROFILE_SHAPE = (len(PARTS), *(len(blur) for blur in _BLURS))


def bins_of(colours: np.ndarray, part: ArrayLike) -> np.ndarray:
    """The bins of (..., 3) relative colours in these parts. A colour beyond the last bin counts in that one."""
    part = np.asarray(part)
    places = np.floor(colours / WIDTHS.take(part, axis=0) + _ORIGINS.take(part, axis=0) + 0.5).astype(int)
    return np.ravel_multi_index((part, *np.moveaxis(places, -1, 0)), SHAPE, mode="clip")


def part_of(bins: ArrayLike) -> np.ndarray:
    """Each bin's place in ``PARTS``."""
    return np.asarray(bins) // BINS_A_PART


def colours_of(bins: ArrayLike) -> np.ndarray:
    """(..., 3) the middle of each bin: L*, a* and b*, less the skin's or, for variegation, the lesion's mean."""
    part, *places = np.unravel_index(np.asarray(bins, int), SHAPE)
    return (np.stack(places, axis=-1) - _ORIGINS[part]) * WIDTHS[part]


def pixel_bins(colours: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """(2, n) each pixel's two bins, from its (n, 3) colour less the skin's and its (n,) distance from the border."""
    part = np.full(len(depth), CORE)
    part[np.argsort(depth, kind="stable")[: round(RIM_SHARE * len(depth))]] = RIM
    return np.stack([bins_of(colours, part), bins_of(colours - colours.mean(axis=0), part + 2)])


def shares_of(histogram: Histogram) -> np.ndarray:
    """Alongside the histogram's bins: the share of its part's pixels that each holds."""
    part = part_of(histogram.bins)
    return histogram.counts / np.bincount(part, histogram.counts)[part]


def blurred(shares: np.ndarray) -> np.ndarray:
    """From (n, BINS) to (n, *PROFILE_SHAPE)."""
    return _along_each_axis(shares.reshape(-1, *SHAPE), _BLURS)


def gathered(cells: np.ndarray, power: float = 1) -> np.ndarray:
    """The way back, from ``PROFILE_SHAPE`` to (BINS,): for each bin, a sum over the cells into which it is blurred."""
    return _along_each_axis(cells[None], [blur.T.astype(float) ** power for blur in _BLURS]).ravel()


def profiles(histograms: Sequence[Histogram]) -> np.ndarray:
    """(n, cells) float32: each lesion's shares, blurred and then raised to ``POWER``. The score is linear in these."""
    rows = np.empty((len(histograms), int(np.prod(PROFILE_SHAPE))), np.float32)
    for start in range(0, len(histograms), 16):  # so few stay in the processor's cache
        batch = histograms[start : start + 16]
        shares = np.zeros((len(batch), BINS), np.float32)
        for row, histogram in zip(shares, batch, strict=True):
            row[histogram.bins] = shares_of(histogram)
        rows[start : start + len(batch)] = np.sqrt(np.sqrt(blurred(shares))).reshape(len(batch), -1)
    return rows


def part_points(histograms: Sequence[Histogram], coefficients: np.ndarray) -> np.ndarray:
    """(n, 4) each part of each lesion's profile, weighed by a coefficient for each cell. Memory stays bounded."""
    coefficients, batch = coefficients.reshape(len(PARTS), -1), 512
    points = np.empty((len(histograms), len(PARTS)))
    for start in range(0, len(histograms), batch):
        own = profiles(histograms[start : start + batch]).reshape(-1, *coefficients.shape)
        points[start : start + batch] = np.einsum("npc,pc->np", own, coefficients)
    return points


def _along_each_axis(grids: np.ndarray, matrices: Sequence[np.ndarray]) -> np.ndarray:
    """Multiply (n, parts, L*, a*, b*) grids by one matrix along each of their last three axes."""
    lightness, a, b = matrices
    flat = grids.reshape(-1, lightness.shape[1], a.shape[1] * b.shape[1])
    flat = (lightness @ flat).reshape(-1, b.shape[1]) @ b.T
    return (a @ flat.reshape(-1, a.shape[1], len(b))).reshape(*grids.shape[:2], len(lightness), len(a), len(b))
