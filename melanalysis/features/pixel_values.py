"""Picking and ranking a lesion's pixels. On so few, NumPy's general forms spend most of their time setting up."""

import numpy as np
from numpy.typing import ArrayLike


def values_in(planes: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """(channels, n): the same as ``planes[:, mask]``, with each channel's values side by side in memory."""
    return planes.reshape(len(planes), -1).compress(mask.ravel(), axis=1)


def percentile(values: np.ndarray, percents: ArrayLike) -> np.ndarray:
    """The same as ``np.percentile`` of (n,) values."""
    ascending = np.sort(values)
    below, beyond = np.divmod(np.multiply(percents, (len(values) - 1) / 100), 1)
    low, high = (ascending.take(below.astype(int) + step, mode="clip") for step in (0, 1))
    return low + beyond * (high - low)


def median(values: np.ndarray) -> float:
    ascending = np.sort(values)
    return float(ascending[(len(values) - 1) // 2] + ascending[len(values) // 2]) / 2
