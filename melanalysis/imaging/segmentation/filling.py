"""A lesion that fills the frame. Both networks expect skin all round, so they are shown the picture framed in skin."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image
from propcache import cached_property

from melanalysis.imaging.morphology import dilated
from melanalysis.imaging.segmentation.checking import Likelihoods, shipped_check
from melanalysis.imaging.segmentation.network import Network
from melanalysis.imaging.segmentation.regions import main_region, outline_of
from melanalysis.imaging.segmentation.searching import Outline, plain_look
from melanalysis.imaging.segmentation.views import SIDE, Views, opponent
from melanalysis.imaging.skin import looks_like_skin
from melanalysis.imaging.vignette import from_middle, vignette

LARGE = 0.6
"""The share of the field from which an outline leaves the networks too little skin."""
_FILLS, _CLEAR = 0.75, 0.9
"""A lesion fills the frame if it covers this share of the field, and its outline is this certain."""
_FAIRLY_CLEAR = 0.8
_DISTINCT, _LIGHTER, _FAR_LIGHTER = 0.3, 0.02, 0.5
"""Steps from a lesion to a corner, in opponent colours."""
_DIM = 80
_MARGIN = SIDE // 4
_BY_DISTANCE = np.argsort(-from_middle((SIDE, SIDE)), axis=None, kind="stable")
_QUARTER = 2 * (_BY_DISTANCE // SIDE >= SIDE // 2) + (_BY_DISTANCE % SIDE >= SIDE // 2)


class Filling(NamedTuple):
    outline: Outline
    likely: Likelihoods
    """Of the framed picture."""


class Field:
    """What a picture shows within any vignette, and the skin that may be left in its corners."""

    def __init__(self, views: Views, network: Network) -> None:
        self.pixels, self.network = views.whole, network
        self.lit = ~vignette(self.pixels)

    def cover(self, outline: np.ndarray) -> float:
        return np.count_nonzero(_inside(outline) & self.lit) / np.count_nonzero(self.lit)

    def stands_out(self, outline: np.ndarray, all_round: bool = True) -> bool:
        """Whether the corners are unlike, and lighter than, a large outline's inside or a small one's surroundings.

        Three corners must be lighter if ``all_round``, and otherwise two.
        """
        inside = _inside(outline)
        body = self.lit & (inside if self.cover(outline) >= LARGE else ~dilated(inside, 3))
        if len(self._corners) < 3 or not body.any():
            return False
        colour = opponent(np.median(self.pixels[body][::5], axis=0))
        steps = opponent(self._corners) - colour
        if np.linalg.norm(steps[:2].mean(axis=0)) <= _DISTINCT or steps[1, 0] <= _LIGHTER:
            return False
        if not all_round:
            return True
        # Without the glints of shiny skin, which would make the rest of that skin seem a lesion.
        steps = opponent(self._corners_of(cv2.medianBlur(self.pixels, 5))) - colour
        return bool(np.linalg.norm(steps[:2], axis=1).min() > _DISTINCT and steps[2, 0] > _LIGHTER)

    def is_dark_on_skin(self) -> bool:
        """Whether most of the field is one thing, far darker than a corner of skin's hue."""
        step = opponent(self._corners[0]) - opponent(np.median(self.pixels[self.lit], axis=0))
        if step[0] <= _FAR_LIGHTER or not looks_like_skin(self._corners[:1], _DIM)[0]:
            return False
        return self._found.certainty > _FAIRLY_CLEAR and self.cover(_unframed(self._found.points)) > 0.5

    def framed_likelihoods(self, outline: np.ndarray) -> Likelihoods:
        return shipped_check()(self._framed, (outline * SIDE + _MARGIN) / self._framed.size)

    @cached_property
    def filling(self) -> Filling | None:
        """The lesion in the framed picture, if it is clear and fills the frame."""
        found, points = self._found, _unframed(self._found.points)
        if found.certainty < _CLEAR or self.cover(points) < _FILLS:
            return None
        if not self.lit.all():
            points = outline_of(main_region((_inside(points) & self.lit).astype(float)))
        return Filling(Outline(points, found.certainty), shipped_check()(self._framed, found.points))

    @cached_property
    def _found(self) -> Outline:
        return plain_look(self._framed, self.network)

    @cached_property
    def _corners(self) -> np.ndarray:
        return self._corners_of(self.pixels)

    def _corners_of(self, view: np.ndarray) -> np.ndarray:
        """(n, 3): the colour of the lightest part of each corner of the field, the lightest first."""
        outermost = np.flatnonzero(self.lit.ravel()[_BY_DISTANCE])[: np.count_nonzero(self.lit) * 15 // 100]
        pixels, quarters = view.reshape(-1, 3)[_BY_DISTANCE[outermost]], _QUARTER[outermost]
        colours = []
        for quarter in np.unique(quarters):
            own = pixels[quarters == quarter]
            colours.append(own[np.argsort(own.sum(axis=1), kind="stable")[-max(1, len(own) // 6) :]].mean(axis=0))
        return np.array(sorted(colours, key=np.sum, reverse=True))

    @cached_property
    def _framed(self) -> Views:
        framed = np.full((SIDE + 2 * _MARGIN, SIDE + 2 * _MARGIN, 3), self._corners[:2].mean(axis=0), np.uint8)
        framed[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN][self.lit] = self.pixels[self.lit]
        return Views(Image.fromarray(framed))


def _unframed(outline: np.ndarray) -> np.ndarray:
    return np.clip((outline * (SIDE + 2 * _MARGIN) - _MARGIN) / SIDE, 0, 1)


def _inside(outline: np.ndarray) -> np.ndarray:
    mask = np.zeros((SIDE, SIDE), np.uint8)
    return cv2.fillPoly(mask, [np.rint(outline * SIDE - 0.5).astype(np.int32)], (1,)).view(bool)
