"""A small U-Net's forward pass in NumPy. ``training/borders.py`` defines the same network and fits its weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy.special import expit

from melanalysis.resources import resource
from melanalysis.storage import archives

KIND = "melanalysis border network"
FORMAT = 1
SHIPPED = "data/borders.model"
WIDTHS = (16, 24, 32, 48, 48)
"""Channels at each level, from half the view's side downwards."""


@dataclass(frozen=True, eq=False)
class Network:
    weights: Mapping[str, np.ndarray]
    """For each layer a (rows, columns, in, out) kernel and a bias, with the batch normalisation folded in."""
    unseen: frozenset[str]
    """The SHA-256 of each photograph that was held out of its training."""

    @classmethod
    def read(cls, source: Path | bytes) -> "Network":
        with archives.unpacked(source, KIND, FORMAT) as (header, arrays):
            return cls({name: array.astype(np.float32) for name, array in arrays.items()}, frozenset(header["unseen"]))

    def __call__(self, planes: np.ndarray) -> np.ndarray:
        """For each pixel of a view, the probability that it belongs to the lesion."""
        levels = [self._rectified("stem", planes, stride=2)]
        for level in range(len(WIDTHS) - 1):
            levels.append(self._rectified(f"deepen.{level}", self._rectified(f"down.{level}", levels[-1], stride=2)))
        planes = levels.pop()
        for level in reversed(range(len(levels))):
            coarse = self._convolved(f"narrow.{level}", planes).repeat(2, axis=0).repeat(2, axis=1)
            planes = self._rectified(f"up.{level}", coarse + levels[level])
        return expit(_doubled(_doubled(self._convolved("head", planes)[..., 0]).T).T)

    def _rectified(self, layer: str, planes: np.ndarray, stride: int = 1) -> np.ndarray:
        return np.maximum(self._convolved(layer, planes, stride), 0)

    def _convolved(self, layer: str, planes: np.ndarray, stride: int = 1) -> np.ndarray:
        kernel = self.weights[f"{layer}.kernel"]
        (side, _, channels, outputs), (height, width, _) = kernel.shape, planes.shape
        if reach := side // 2:
            padded = np.zeros((height + 2 * reach, width + 2 * reach, channels), np.float32)
            padded[reach:-reach, reach:-reach] = planes
            down, across, within = padded.strides
            shape = height // stride, width // stride, side, side * channels
            planes = as_strided(padded, shape, (down * stride, across * stride, down, within), writeable=False)
        result = planes.reshape(-1, side * side * channels) @ kernel.reshape(-1, outputs)
        result += self.weights[f"{layer}.bias"]
        return result.reshape(height // stride, width // stride, outputs)


@cache
def shipped_network() -> Network:
    return Network.read(resource(SHIPPED))


def _doubled(rows: np.ndarray) -> np.ndarray:
    """Twice as many rows, by linear interpolation."""
    padded = np.pad(rows, ((1, 1), (0, 0)), mode="edge")
    return (0.75 * rows[:, None] + 0.25 * np.stack([padded[:-2], padded[2:]], axis=1)).reshape(2 * len(rows), -1)
