"""What an annotation tool drew, in one form for all tools."""

from collections.abc import Hashable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

_BOX_SHARE = 0.995
"""A polygon that fills this share of the rectangle along its longest side is that rectangle, but for rounding."""


class Shape(NamedTuple):
    """One thing that was marked on one picture."""

    tool: str
    image: str
    label: str
    """A class and its subclasses are parted by colons."""
    polygons: list[np.ndarray]
    """Each (n, 2). Empty for a shape that has no outline, such as a line."""
    size: tuple[float, float] | None = None
    """The picture's width and height in the polygons' units, if the file says. Otherwise they are its pixels."""
    frame: Literal["upright", "stored", "by size"] = "by size"
    """Whether the tool had applied the EXIF orientation. ``by size``: it had, unless ``size`` is a quarter turn off."""
    group: Hashable = None
    """Shapes of one picture and label that share one are parts of one thing."""


def polygons_from(parts: Sequence[Any]) -> list[np.ndarray]:
    """From lists of points, or of x and y in turn. Those of fewer than three points are dropped."""
    polygons = [np.asarray_chkfinite(part, float).reshape(-1, 2) for part in parts]
    return [polygon for polygon in polygons if len(polygon) >= 3]


def ellipse(centre: np.ndarray, radii: np.ndarray, degrees: float = 0) -> np.ndarray:
    """As a polygon, turned clockwise on the picture."""
    angles = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    points = (radii[0] * np.cos(angles) + 1j * radii[1] * np.sin(angles)) * np.exp(1j * np.radians(degrees))
    return centre + np.column_stack([points.real, points.imag])


def is_box(polygons: Sequence[np.ndarray]) -> bool:
    """Whether the largest is a rectangle, at any angle. QuPath, VIA and YOLO write a box as they write an outline."""
    corners = max((polygon @ np.array([1, 1j]) for polygon in polygons), key=_area)
    sides = np.roll(corners, -1) - corners
    level = corners * np.exp(-1j * np.angle(sides[np.abs(sides).argmax()]))
    return bool(_area(corners) >= _BOX_SHARE * np.ptp(level.real) * np.ptp(level.imag))


def _area(corners: np.ndarray) -> float:
    return float(abs((corners.conj() * np.roll(corners, -1)).imag.sum()) / 2)
