"""A small U-Net's forward pass in NumPy. ``training/borders.py`` defines the same network and fits its weights."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from melanalysis.imaging.segmentation.layers import Weights, convolved, logistic, rectified
from melanalysis.resources import resource
from melanalysis.storage import archives

KIND = "melanalysis border network"
FORMAT = 1
SHIPPED = "data/borders.model"
WIDTHS = (16, 24, 32, 48, 48)
"""Channels at each level, from half the view's side downwards."""


@dataclass(frozen=True, eq=False)
class Network:
    weights: Weights
    unseen: frozenset[str]
    """The SHA-256 of each photograph that was held out of its training."""

    @classmethod
    def read(cls, source: Path | bytes) -> "Network":
        with archives.unpacked(source, KIND, FORMAT) as (header, arrays):
            return cls({name: array.astype(np.float32) for name, array in arrays.items()}, frozenset(header["unseen"]))

    def __call__(self, planes: np.ndarray) -> np.ndarray:
        """For each pixel of a view, the probability that it belongs to the lesion."""
        weights = self.weights
        levels = [rectified(weights, "stem", planes, stride=2)]
        for level in range(len(WIDTHS) - 1):
            smaller = rectified(weights, f"down.{level}", levels[-1], stride=2)
            levels.append(rectified(weights, f"deepen.{level}", smaller))
        planes = levels.pop()
        for level in reversed(range(len(levels))):
            coarse = convolved(weights, f"narrow.{level}", planes).repeat(2, axis=0).repeat(2, axis=1)
            planes = rectified(weights, f"up.{level}", coarse + levels[level])
        logits = cv2.resize(convolved(weights, "head", planes), None, fx=2, fy=2, interpolation=cv2.INTER_LINEAR)
        return logistic(logits)


@cache
def shipped_network() -> Network:
    return Network.read(resource(SHIPPED))
