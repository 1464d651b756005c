"""Comparing two views of lesions that may differ in distance, turn, slant and light."""

import cv2
import numpy as np

SIDE = 64
HARMONICS = 8
ANGLES = np.arange(32) * 2 * np.pi / 32

_REACH = 1.7
"""A patch reaches this many lesion radii from the lesion's centre."""
_RADIUS = SIDE / 2 / _REACH
_DISTANCE = np.hypot(*(np.mgrid[:SIDE, :SIDE] - SIDE / 2 + 0.5)) / _RADIUS
_ZONES = (_DISTANCE < 0.9, (_DISTANCE > 1.1) & (_DISTANCE < 1.35), (_DISTANCE > 1.35) & (_DISTANCE < _REACH))
_RINGS = np.linspace(0.15, 1.45, 10)[:, None] * _RADIUS
_POLAR = [(SIDE / 2 - 0.5 + _RINGS * wave(ANGLES)).astype(np.float32) for wave in (np.cos, np.sin)]
# Lightness changes most with the light, so it counts for less than the two colour differences.
_OPPONENT = np.array([[0, 2, 0], [0.5, -2, 2], [0, 0, -2]], np.float32)
_LAB_WEIGHTS = np.array([0.3, 1, 1], np.float32)


def centred_patch(pixels: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """(SIDE, SIDE, 3), in which every lesion has the same place and area. ``inside`` may be at another scale."""
    moments = cv2.moments(inside.astype(np.uint8), binaryImage=True)
    zoom = 2 * _RADIUS / np.sqrt(moments["m00"] / np.pi)
    size = np.maximum(1, np.rint(np.multiply(inside.shape[::-1], zoom))).astype(int).tolist()
    x, y = ((moments[name] / moments["m00"] + 0.5) * zoom - 0.5 for name in ("m10", "m01"))
    large = cv2.getRectSubPix(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), (2 * SIDE, 2 * SIDE), (x, y))
    return cv2.resize(cv2.medianBlur(large, 3), (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def colours(patch: np.ndarray) -> np.ndarray:
    """CIELAB: five percentiles within the lesion, and the medians of two rings of skin."""
    lab = cv2.cvtColor(patch.astype(np.float32) / 255, cv2.COLOR_RGB2Lab) * _LAB_WEIGHTS
    lesion, near, far = (np.sort(lab[zone], axis=0) for zone in _ZONES)
    places = (np.array([0.05, 0.25, 0.5, 0.75, 0.95]) * len(lesion)).astype(int)
    return np.concatenate([lesion[places].ravel(), near[len(near) // 2], far[len(far) // 2]])


def layout(patch: np.ndarray) -> np.ndarray:
    """(HARMONICS, 30), of length 1: how colour varies around each of ten rings. A turn changes only the phases."""
    polar = cv2.remap(_blurred(_opponent(patch), 1.3), _POLAR[0], _POLAR[1], cv2.INTER_LINEAR)
    harmonics = np.fft.rfft(polar, axis=1)[:, 1 : HARMONICS + 1].swapaxes(0, 1).reshape(HARMONICS, -1)
    return (harmonics / (np.linalg.norm(harmonics) + 1e-3)).astype(np.complex64)


def shared_detail(first: np.ndarray, second: np.ndarray, turn: float) -> float:
    """The correlation of two patches' fine marks, once the second is laid on the first. Near 0 for two lesions.

    Edges count for little, since any two ovals share them.
    """
    one, other = (np.ascontiguousarray(_opponent(patch)[..., :2]) for patch in (first, second))
    warp = cv2.getRotationMatrix2D((SIDE / 2 - 0.5,) * 2, -np.degrees(turn), 1).astype(np.float32)
    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-3)
    try:
        _, fitted = cv2.findTransformECC(one[..., 0].copy(), other[..., 0].copy(), warp, cv2.MOTION_AFFINE, criteria)
    except cv2.error:  # no alignment is found
        return 0.0
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    other = cv2.warpAffine(other, fitted, (SIDE, SIDE), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    edges = np.hypot(*np.gradient(_blurred(one[..., 0], 2)))
    weights = 1 / (1 + (edges / (np.median(edges) + 1e-5)) ** 2)
    ours, theirs = (_marks(picture) * np.sqrt(weights)[..., None] for picture in (one, other))

    def correlation(zone: np.ndarray) -> float:
        a, b = ours[zone], theirs[zone]
        return float(np.mean((a * b).sum(axis=0) / np.sqrt((a * a).sum(axis=0) * (b * b).sum(axis=0) + 1)))

    return min(correlation(_DISTANCE < 1.6), 2 * correlation(_ZONES[0]))  # a shared background is not enough


def _marks(picture: np.ndarray) -> np.ndarray:
    """Fine detail, at one strength everywhere."""
    detail = _blurred(picture, 0.7) - _blurred(picture, 1.4)
    return detail / np.sqrt(_blurred(detail * detail, 3) + 5e-6)


def _opponent(patch: np.ndarray) -> np.ndarray:
    return np.log(patch.astype(np.float32) + 10) @ _OPPONENT


def _blurred(picture: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(picture, (0, 0), sigma)
