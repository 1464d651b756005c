"""Wide blank margins, as round a screenshot or a dermatoscope's window, leave the networks too little to see."""

import numpy as np
from PIL import Image

from melanalysis.imaging.segmentation.views import WHOLE, Views

_GLANCE = 128
_BLACK, _WHITE = 24, 240
_WIDE = 0.2
"""The share of the photograph's width, or of its height, from which margins are cut off."""
_LEAST_LEFT = 0.15


def without_margins(photograph: Image.Image) -> tuple[Views, np.ndarray]:
    """Views of the picture within any wide black or white margins, and its box in the photograph."""
    pixels = np.asarray(photograph.resize((_GLANCE, _GLANCE), Image.Resampling.NEAREST))
    channels = np.moveaxis(pixels, -1, 0).copy()
    black, white = channels.max(axis=0) < _BLACK, channels.min(axis=0) > _WHITE
    for blank in (black, white):
        columns, rows = (np.flatnonzero(blank.mean(axis=axis) < 0.95) for axis in (0, 1))
        if min(len(columns), len(rows)) < _LEAST_LEFT * _GLANCE:
            continue
        # White may be the ground of a cut-out or a page. It is a margin only round a full rectangle.
        if blank is white and white[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].mean() > 0.1:
            continue
        box = np.array([[columns[0], rows[0]], [columns[-1] + 1, rows[-1] + 1]]) / _GLANCE
        corners = np.rint(box * photograph.size).astype(int)
        if (box[1] - box[0]).min() < 1 - _WIDE and (corners[1] > corners[0]).all():
            return Views(photograph.crop(corners.ravel().tolist())), corners / photograph.size
    return Views(photograph), WHOLE
