"""Operations on (h, w) bool masks. Each gives what its namesake in ``scipy.ndimage`` does, several times faster."""

import cv2
import numpy as np

_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def labelled(mask: np.ndarray, diagonals: bool = False) -> np.ndarray:
    """A number from 1 for each connected piece, and 0 outside them."""
    return cv2.connectedComponents(_bytes(mask), connectivity=8 if diagonals else 4)[1]


def without_holes(mask: np.ndarray) -> np.ndarray:
    framed = _framed(mask)
    cv2.floodFill(framed, None, (0, 0), (2,))
    return framed[1:-1, 1:-1] != 2


def dilated(mask: np.ndarray, steps: int = 1) -> np.ndarray:
    return cv2.dilate(_bytes(mask), _CROSS, iterations=steps).view(bool)


def eroded(mask: np.ndarray, steps: int = 1) -> np.ndarray:
    """What lies beyond the array counts as outside."""
    return cv2.erode(_framed(mask), _CROSS, iterations=steps)[1:-1, 1:-1].astype(bool)


def depth_in(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the nearest one outside. What lies beyond the array counts as outside."""
    distance = cv2.distanceTransform(_framed(mask), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]
    # OpenCV answers in single precision. The squares are whole numbers, which gives the exact distance back.
    return np.sqrt(np.rint(np.square(distance, dtype=float)))


def rough_depth_in(mask: np.ndarray) -> np.ndarray:
    """``depth_in`` by a 5 x 5 chamfer. The naming of colours was fitted to these values, and its labels set by them."""
    return cv2.distanceTransform(_framed(mask), cv2.DIST_L2, 5)[1:-1, 1:-1]


def bounds(mask: np.ndarray, margin: int = 0) -> tuple[slice, slice]:
    """The rows and columns that hold the mask, and a margin where there is room."""
    left, top, width, height = cv2.boundingRect(_bytes(mask))
    return slice(max(0, top - margin), top + height + margin), slice(max(0, left - margin), left + width + margin)


def _bytes(mask: np.ndarray) -> np.ndarray:
    return mask.astype(np.uint8)


def _framed(mask: np.ndarray) -> np.ndarray:
    return cv2.copyMakeBorder(_bytes(mask), 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=(0,))
