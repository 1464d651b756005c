"""Borders as closed lines. Places are x and y, as fractions of the upright photograph's width and height."""

import base64
import math

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw
from skimage.measure import find_contours

Point = tuple[float, float]

_LEAST_SIDE = 2048


def filled(outline: ArrayLike, size: tuple[int, int]) -> Image.Image:
    """A mask of this size: 255 for the pixels that lie mostly inside the (n, 2) outline."""
    # Pillow also fills every pixel that the line touches, so a small picture is drawn larger and then reduced.
    zoom = min(8, max(1, _LEAST_SIDE // max(size)))
    corners = (np.asarray(outline) * size * zoom).astype(int)
    origin = corners.min(axis=0) // zoom
    part = Image.new("L", ((corners.max(axis=0) // zoom + 1 - origin) * zoom).tolist())
    ImageDraw.Draw(part).polygon((corners - origin * zoom).ravel().tolist(), fill=255)
    mask = Image.new("L", size)
    mask.paste(part.reduce(zoom).point([0] * 128 + [255] * 128), origin.tolist())
    return mask


def spline_through(points: ArrayLike) -> np.ndarray:
    """The papers' border: a closed quadratic B-spline, fitted to three or more points by least squares.

    Up to a dozen points are met exactly. More get four control points to five, which evens out an unsteady hand.
    ``frontend/spline.js`` draws the same curve while the points are being placed.
    """
    points = np.asarray(points, float)
    controls = min(len(points), max(12, math.ceil(0.8 * len(points))))

    def basis(samples: int) -> np.ndarray:
        apart = np.abs(
            (np.arange(samples)[:, None] * controls / samples - np.arange(controls) + controls / 2) % controls
            - controls / 2
        )
        return np.where(apart < 0.5, 0.75 - apart**2, np.clip(1.5 - apart, 0, None) ** 2 / 2)

    return basis(max(120, 8 * controls)) @ np.linalg.lstsq(basis(len(points)), points)[0]


def traced(mask: Image.Image) -> np.ndarray:
    """The outline of a mask's largest piece."""
    small = mask.copy()
    small.thumbnail((800, 800), Image.Resampling.BILINEAR)
    levels = np.pad(np.asarray(small), 1)
    longest = max(find_contours(levels, levels.max() / 2), key=len)
    return (longest[:: max(1, len(longest) // 300), ::-1] - 0.5) / small.size


def packed(outline: ArrayLike) -> str:
    """An outline as short text, to a 65,535th of the photograph."""
    return base64.b64encode(np.rint(np.clip(outline, 0, 1) * 65535).astype("<u2").tobytes()).decode()


def unpacked(outline: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(outline), "<u2").reshape(-1, 2) / 65535
