"""What the network is shown: a small square view, with its colours taken relative to the skin in it."""

import numpy as np
from PIL import Image

from melanalysis.imaging.outlines import Point

SIDE = 96
CHANNELS = 8
WHOLE = np.array([[0.0, 0.0], [1.0, 1.0]])
"""A box is [[left, top], [right, bottom]], in fractions of the photograph."""
_OVERVIEW_SIDE = 512

_Y, _X = ((np.mgrid[:SIDE, :SIDE] + 0.5) / SIDE * 2 - 1).astype(np.float32)
_RADIUS = np.hypot(_X, _Y)
_SURFACE = np.stack([np.ones_like(_X), _X, _Y, _X * _X, _X * _Y, _Y * _Y], axis=-1)
_SPARSE = np.s_[2::4, 2::4]
_RIM = _RADIUS[_SPARSE] > 0.7
_RIM_SURFACE = _SURFACE[_SPARSE][_RIM]
_STIFFNESS = np.diag(np.array([0.001, 1, 1, 4, 4, 4], np.float32))
_OPPONENT = np.array([[0.33, 2, 0], [0.33, -2, 2], [0.33, 0, -2]], np.float32)


class Views:
    """Boxes of one RGB photograph, each scaled to SIDE x SIDE."""

    def __init__(self, photograph: Image.Image) -> None:
        self.photograph, self.size = photograph, np.array(photograph.size)
        shrink = tuple(np.maximum(1, self.size // _OVERVIEW_SIDE).tolist())
        self.overview = photograph if shrink == (1, 1) else photograph.reduce(shrink)
        self.whole = self._scaled(WHOLE)

    def pixels(self, box: np.ndarray) -> np.ndarray:
        return self.whole if box is WHOLE else self._scaled(box)

    def square(self, centre: np.ndarray, side: float) -> np.ndarray:
        """The box of as much of a square, whose side is in pixels, as lies in the photograph."""
        half = max(side, SIDE / 3) / self.size / 2
        return np.clip([centre - half, centre + half], 0, 1)

    def _scaled(self, box: np.ndarray) -> np.ndarray:
        coarse_will_do = ((box[1] - box[0]) * self.overview.size).min() >= SIDE
        source = self.overview if coarse_will_do else self.photograph
        area = tuple((box * source.size).ravel())
        return np.asarray(source.resize((SIDE, SIDE), Image.Resampling.BILINEAR, area, reducing_gap=3))


def opponent(pixels: np.ndarray) -> np.ndarray:
    """Lightness, red against green and green against blue, in logarithms: a tone or a cast only adds a constant."""
    return np.log(pixels.astype(np.float32) + 10) @ _OPPONENT


def network_input(pixels: np.ndarray, point: Point | None = None) -> np.ndarray:
    """(SIDE, SIDE, CHANNELS) from a view's RGB values in 0..255, and the place in it that was clicked."""
    colours = opponent(pixels)
    rim = colours[_SPARSE][_RIM]
    lit = rim[:, 0] >= np.sort(rim[:, 0])[-len(rim) // 8] - 1  # Dark corners are not skin.
    skin = np.sort(rim[lit], axis=0)[lit.sum() // 2]
    colours -= skin
    unshaded = colours - _SURFACE @ _shading(rim - skin, lit)
    contrast = np.sqrt(np.mean(unshaded[_SPARSE][~_RIM] ** 2)) + 0.04
    planes = np.zeros((SIDE, SIDE, CHANNELS), np.float32)
    planes[..., :3] = 1.5 * colours
    planes[..., 3:6] = 3 * np.tanh(unshaded / (4 * contrast))
    planes[..., 6] = _RADIUS - 0.75
    if point is not None:
        planes[..., 7] = 3 * np.exp(-6 * np.hypot(_X - (2 * point[0] - 1), _Y - (2 * point[1] - 1))) - 0.5
    return planes


def _shading(rim: np.ndarray, lit: np.ndarray) -> np.ndarray:
    """The coefficients of a quadratic surface through the rim's colours, with outliers weighted down."""
    fit = np.zeros((_RIM_SURFACE.shape[1], 3), np.float32)
    for _ in range(2):
        misfit = ((rim - _RIM_SURFACE @ fit) ** 2).sum(axis=1)
        weighted = _RIM_SURFACE.T * (lit / (1 + misfit / 0.03))
        fit = np.linalg.solve(weighted @ _RIM_SURFACE + _STIFFNESS, weighted @ rim)
    return fit
