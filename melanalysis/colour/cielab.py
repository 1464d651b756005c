"""From sRGB to CIELAB, with the values of scikit-image's ``rgb2lab`` in a third of its time."""

import cv2
import numpy as np

_XYZ = np.array([[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]])
_D65 = np.array([0.95047, 1, 1.08883])


def lab_of(rgb: np.ndarray) -> np.ndarray:
    """(..., 3) L*, a* and b*, from (..., 3) floats with white at 1. The precision is kept."""
    return np.moveaxis(_planes(_linear(rgb)), 0, -1)


def lab_of_levels(pixels: np.ndarray, gain: np.ndarray) -> np.ndarray:
    """(3, h, w) float32, from (h, w, 3) uint8 pixels whose channels are first multiplied by the (3,) float32 gain."""
    table = _linear(np.arange(256, dtype=np.float32)[:, None, None] * gain / 255)
    return _planes(cv2.LUT(pixels, table))


def _linear(rgb: np.ndarray) -> np.ndarray:
    return np.where(rgb > 0.04045, np.power((np.maximum(rgb, 0) + 0.055) / 1.055, 2.4), rgb / 12.92)


def _planes(linear: np.ndarray) -> np.ndarray:
    xyz = _XYZ.astype(linear.dtype) @ linear.reshape(-1, 3).T
    xyz /= _D65.astype(linear.dtype)[:, None]
    x, y, z = roots = np.cbrt(xyz)
    dark = xyz <= 0.008856
    roots[dark] = 7.787 * xyz[dark] + 16 / 116
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)]).reshape(3, *linear.shape[:-1])
