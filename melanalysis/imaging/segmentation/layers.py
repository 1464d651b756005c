"""A convolutional network's layers, in NumPy."""

from collections.abc import Mapping

import numpy as np

Weights = Mapping[str, np.ndarray]
"""For each layer a (rows, columns, in, out) kernel and a bias, with the batch normalisation folded in."""


def convolved(weights: Weights, layer: str, planes: np.ndarray, stride: int = 1) -> np.ndarray:
    """From (h, w, in) float32 to (h / stride, w / stride, out), with zeros beyond the edge."""
    kernel = weights[f"{layer}.kernel"]
    (side, _, channels, outputs), (height, width, _) = kernel.shape, planes.shape
    if reach := side // 2:
        padded = np.zeros((height + 2 * reach, width + 2 * reach, channels), np.float32)
        padded[reach:-reach, reach:-reach] = planes
        down, across, within = padded.strides
        neighbourhoods = height // stride, width // stride, side, side * channels
        planes = np.ndarray(neighbourhoods, np.float32, padded, strides=(down * stride, across * stride, down, within))
    result = planes.reshape(-1, side * side * channels) @ kernel.reshape(-1, outputs)
    result += weights[f"{layer}.bias"]
    return result.reshape(height // stride, width // stride, outputs)


def logistic(logits: np.ndarray) -> np.ndarray:
    """SciPy's ``expit``, whose import would double the time that a worker takes to start."""
    return 1 / (1 + np.exp(-logits.clip(-80)))


def rectified(weights: Weights, layer: str, planes: np.ndarray, stride: int = 1) -> np.ndarray:
    result = convolved(weights, layer, planes, stride)
    return np.maximum(result, 0, out=result)
