"""Bins as triangle meshes, kept small enough to draw without a graphics card.

Plotly reports the corner nearest to a click. Every corner therefore lies a hair inside its own bin, and names it.
"""

from itertools import product
from typing import Any

import numpy as np
import plotly.graph_objects as go

_INSET = 1 / 128
_CUBE_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
_CUBE_SIDES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])

Mesh = tuple[np.ndarray, np.ndarray]
"""(v, 3) corners, and (t, 3) triangles that index them."""


def mesh_trace(mesh: Mesh, true_colour: bool, **options: Any) -> go.Mesh3d:
    """A mesh with flat sides. In true colour they are shaded only slightly, so that the colours stay true."""
    corners, triangles = mesh
    light = {"ambient": 0.85, "diffuse": 0.25} if true_colour else {"ambient": 0.62, "diffuse": 0.55}
    return go.Mesh3d(
        **dict(zip("xyzijk", (*corners.T, *triangles.T), strict=True)),
        flatshading=True,
        lighting={**light, "specular": 0.05, "facenormalsepsilon": 0, "vertexnormalsepsilon": 0},
        lightposition={"x": 2000, "y": 4000, "z": 8000},
        **options,
    )


def cubes(centres: np.ndarray, sizes: np.ndarray) -> Mesh:
    """A box about each of the (n, 3) centres, of (n, 3) sizes. Corners come eight to a box, in order."""
    corners = centres[:, None] + _CUBE_CORNERS * sizes[:, None]
    return _mesh(corners.reshape(-1, 3), 8 * np.arange(len(centres))[:, None, None] + _CUBE_SIDES)


def outer_faces(chosen: np.ndarray, solid: np.ndarray) -> Mesh:
    """The faces of the ``chosen`` cells that no ``solid`` cell covers, in cell units. Both are 3D and boolean.

    Neighbouring faces are merged into rectangles of up to two cells a side: the largest in which each cell still has
    a corner of its own.
    """
    clear, rectangles = ~np.pad(solid, 1), []
    for axis, far in product(range(3), (0, 1)):
        beside = [slice(1, -1)] * 3
        beside[axis] = slice(2, None) if far else slice(None, -2)
        order = [axis, (axis + 1) % 3, (axis + 2) % 3]
        cells = np.argwhere(chosen & clear[tuple(beside)])[:, order]
        strips, lengths = _pairs(cells)
        # Strips of one start and length that lie side by side make a rectangle.
        starts, widths = _pairs(np.c_[strips[:, 0], strips[:, 2], lengths, strips[:, 1]])
        level, up, height, across = starts.T
        left, right = across + _INSET, across + widths - _INSET
        bottom, top = up + _INSET, up + height - _INSET
        depth = level + (1 - _INSET if far else _INSET)
        ring = np.array([(depth, left, bottom), (depth, right, bottom), (depth, right, top), (depth, left, top)])
        rectangles.append((ring if far else ring[::-1]).transpose(2, 0, 1)[..., np.argsort(order)])
    corners = np.concatenate(rectangles).reshape(-1, 3)
    return _mesh(corners, np.arange(len(corners)))


def _pairs(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair off rows that differ only by one in their last column. Gives each first row, and 2, or 1 if it is alone."""
    rows = rows[np.lexsort(rows.T[::-1])]
    follows = np.zeros(len(rows), bool)
    follows[1:] = (np.diff(rows, axis=0) == np.eye(rows.shape[1], dtype=int)[-1]).all(axis=1)
    places = np.arange(len(rows))
    within_run = places - np.maximum.accumulate(np.where(follows, 0, places))
    firsts = np.flatnonzero(within_run % 2 == 0)
    return rows[firsts], np.diff(firsts, append=len(rows))


def _mesh(corners: np.ndarray, quadrilaterals: np.ndarray) -> Mesh:
    triangles = quadrilaterals.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return corners.astype(np.float32), triangles.astype(np.min_scalar_type(len(corners)))
