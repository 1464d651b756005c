"""Gaussian blur, with the kernel and the edges of SciPy's ``gaussian_filter``, at OpenCV's speed."""

import cv2
import numpy as np


def blurred(picture: np.ndarray, sigma: float, truncate: float = 4) -> np.ndarray:
    """An (h, w) float picture, or each of (channels, h, w). The kernel ends at ``truncate`` times ``sigma``."""
    if picture.ndim == 3:
        return np.array([blurred(channel, sigma, truncate) for channel in picture])
    kernel = _kernel(sigma, truncate)
    return cv2.sepFilter2D(picture, -1, kernel, kernel, borderType=cv2.BORDER_REFLECT)


def blurred_exactly(
    picture: np.ndarray, sigma: float, truncate: float = 4, edge: int = cv2.BORDER_REFLECT
) -> np.ndarray:
    """The same for an (h, w) picture, rounded as SciPy rounds. For values that are compared, where ties matter."""
    kernel, single = _kernel(sigma, truncate), np.ones(1)
    down = cv2.sepFilter2D(picture, cv2.CV_64F, single, kernel, borderType=edge).astype(picture.dtype)
    return cv2.sepFilter2D(down, cv2.CV_64F, kernel, single, borderType=edge).astype(picture.dtype)


def _kernel(sigma: float, truncate: float) -> np.ndarray:
    return cv2.getGaussianKernel(2 * int(truncate * sigma + 0.5) + 1, sigma)
