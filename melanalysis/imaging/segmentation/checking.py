"""Whether a picture shows a lesion, and whether an outline is that lesion's. ``training/border_check.py`` fits it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from melanalysis.imaging.segmentation.layers import Weights, rectified
from melanalysis.imaging.segmentation.views import WHOLE, Views, opponent
from melanalysis.resources import resource
from melanalysis.storage import archives

KIND = "melanalysis border check"
FORMAT = 1
SHIPPED = "data/border-check.model"
SIDE = 64
CHANNELS = 7
LAYERS = ((16, 2), (32, 2), (32, 1), (48, 2), (64, 2))
"""The channels and the stride of each convolution."""
_CLOSE_UP = 2.2
_SUBPIXEL_BITS = 4
_USUAL_SKIN = np.array([5, 0.4, 0.3], np.float32)


@dataclass(frozen=True)
class Likelihoods:
    """The first three sum to 1."""

    lesion: float
    bare_skin: float
    not_skin: float
    outline: float
    """That the picture shows a lesion, and that the outline is its border."""


@dataclass(frozen=True, eq=False)
class BorderCheck:
    """A small network that sees the outline on the whole photograph, and on a close view."""

    weights: Weights
    unseen: frozenset[str]
    """The first 16 digits of the SHA-256 of each photograph that had no part in its weights or its limits."""
    refuse_below: float
    """The likelihood of a lesion under which a picture is plainly of none."""
    doubt_below: float
    """The likelihood of an outline under which it is doubtful."""

    @classmethod
    def read(cls, source: Path | bytes) -> "BorderCheck":
        with archives.unpacked(source, KIND, FORMAT) as (header, arrays):
            weights = {name: array.astype(np.float32) for name, array in arrays.items()}
            return cls(weights, frozenset(header["unseen"]), header["refuse_below"], header["doubt_below"])

    def __call__(self, views: Views, outline: np.ndarray) -> Likelihoods:
        summary = []
        for planes in check_input(outlined_pair(views, outline)):
            for layer, (_, stride) in enumerate(LAYERS):
                planes = rectified(self.weights, f"tower.{layer}", planes, stride)
            summary += [planes.mean(axis=(0, 1)), planes.max(axis=(0, 1))]
        hidden = np.maximum(np.concatenate(summary) @ self.weights["hidden.kernel"] + self.weights["hidden.bias"], 0)
        logits = (hidden @ self.weights["head.kernel"] + self.weights["head.bias"]).astype(float)
        odds = np.exp(logits[:3] - logits[:3].max())
        lesion, bare_skin, not_skin = (odds / odds.sum()).tolist()
        return Likelihoods(lesion, bare_skin, not_skin, lesion * float(1 + np.tanh(logits[3] / 2)) / 2)


@cache
def shipped_check() -> BorderCheck:
    return BorderCheck.read(resource(SHIPPED))


def outlined_pair(views: Views, outline: np.ndarray) -> np.ndarray:
    """(2, SIDE, SIDE, 4) uint8: the whole photograph and a close view, each as red, green, blue and the mask."""
    low, high = outline.min(axis=0), outline.max(axis=0)
    close = views.square((low + high) / 2, _CLOSE_UP * ((high - low) * views.size).max())
    pair = np.zeros((2, SIDE, SIDE, 4), np.uint8)
    for view, box in zip(pair, (WHOLE, close), strict=True):
        corners = ((outline - box[0]) / (box[1] - box[0]) * SIDE - 0.5) * 2**_SUBPIXEL_BITS
        mask = np.zeros((SIDE, SIDE), np.uint8)
        view[..., 3] = cv2.fillPoly(mask, [np.rint(corners).astype(np.int32)], (255,), shift=_SUBPIXEL_BITS)
        view[..., :3] = cv2.resize(views.pixels(box), (SIDE, SIDE), interpolation=cv2.INTER_LINEAR)
    return pair


def check_input(views: np.ndarray) -> np.ndarray:
    """(n, SIDE, SIDE, CHANNELS): the colours as they are, their differences from the view's median, and the mask."""
    colours = opponent(views[..., :3])
    sparse = colours[:, 2::4, 2::4].reshape(len(views), -1, 3)
    median = np.sort(sparse, axis=1)[:, None, None, sparse.shape[1] // 2]
    planes = np.empty((len(views), SIDE, SIDE, CHANNELS), np.float32)
    planes[..., :3] = colours - _USUAL_SKIN
    planes[..., 3:6] = 2 * np.tanh(2.5 * (colours - median))
    planes[..., 6] = views[..., 3] / np.float32(128)
    return planes
