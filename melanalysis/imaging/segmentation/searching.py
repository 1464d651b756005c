"""Outlining with the network: find a lesion in a wide view, then look again from close by.

Stored data sets keep the borders of ``first_look``, so its outlines must never change.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy
from PIL import Image

from melanalysis.imaging.outlines import Point
from melanalysis.imaging.segmentation.network import Network
from melanalysis.imaging.segmentation.regions import expected_dice, main_region, outline_of, share_of, visibility
from melanalysis.imaging.segmentation.views import SIDE, WHOLE, Views, network_input, opponent

_CLOSE_UP = 1.9
"""A close view is this many times as wide as its lesion."""
_CLEAR = 0.85
"""Below this certainty, the lesion may be one that fills the frame."""
_CONVINCING = 0.6
"""Below this certainty, other places and scales are tried."""
_TURNS = ((False, 1, 1), (False, -1, -1), (True, 1, -1), (True, -1, 1))
"""Whether to swap a view's axes, and the direction in which to read its rows and columns."""


class Outline(NamedTuple):
    points: np.ndarray
    """An (n, 2) closed polygon: x and y, as fractions of the photograph."""
    certainty: float
    """Roughly the Dice to expect against a drawn border; near 0 where no lesion shows."""


def first_look(views: Views, point: Point | None, network: Network) -> Outline:
    """The most prominent lesion, or the one at ``point``. There is always an outline."""
    search = _Search(views, point, network)
    best = search.border_within(WHOLE)
    if best.certainty < _CLEAR and not point and (filling := search.border_with_margin()):
        best = max(best, filling, key=lambda found: found.certainty)
    if best.certainty < _CONVINCING:
        for box in search.other_boxes():
            other = search.border_within(box)
            # Without a click, a small clear spot may be a freckle beside the faint lesion that is meant.
            certainty = other.certainty * (1 if point else _CONVINCING)
            if certainty > best.certainty:
                best = Outline(other.points, certainty)
            if other.certainty >= _CONVINCING:
                break
    if point and best.certainty == 0:
        angles = np.linspace(0, 2 * np.pi, len(best.points), endpoint=False)
        circle = np.column_stack([np.cos(angles), np.sin(angles)]) * views.size.min() / views.size
        return Outline(np.clip(point + 0.04 * circle, 0, 1), 0.0)  # Something for the user to drag into shape.
    return best


def plain_look(views: Views, network: Network) -> Outline:
    """What shows best in the whole picture, however uncertain."""
    return _Search(views, None, network).border_within(WHOLE)


def other_looks(views: Views, network: Network) -> Iterator[Outline]:
    """Outlines from views that leave out the picture's edge, and with it any label, frame or part of the body."""
    middle = np.array([0.5, 0.5])
    yield plain_look(views, network)
    for share in (0.6, 0.3):
        yield _Search(views, None, network).border_within(views.square(middle, share * views.size.max()))
    yield _Search(views, (0.5, 0.5), network).border_within(views.square(middle, 0.4 * views.size.max()))


class _Search:
    def __init__(self, views: Views, point: Point | None, network: Network) -> None:
        self.views, self.size, self.point, self.network = views, views.size, point, network

    def border_within(self, box: np.ndarray) -> Outline:
        """Close in on what shows best in the box, and outline it by the mean of several views."""
        pixels = self.views.pixels(box)
        probability = self._probability(pixels, box, _TURNS[:2]).mean(axis=0)
        share = 1.0 if self.point else share_of(main_region(probability), probability)
        for _ in range(2):
            wider, earlier = box, probability
            box = self._box_round(main_region(probability, self._point_in(box)), box)
            pixels = self.views.pixels(box)
            opinions = self._probability(pixels, box, _TURNS[:1])
            probability = opinions[0]
            if (_span(box) > _span(wider) / 3).any():
                break
        opinions = np.array([*opinions, *self._probability(pixels, box, _TURNS[1:]), _moved(earlier, wider, box)])
        probability = np.average(opinions, axis=0, weights=[1, 1, 1, 1, 2])
        point = self._point_in(box)
        region = main_region(probability, point)
        outline = outline_of(region, probability)
        certainty = expected_dice(region, list(opinions)) * visibility(region, pixels) * share**0.5
        if point and not _near(region, point):
            certainty = 0.0
        return Outline(box[0] + outline * _span(box), certainty)

    def border_with_margin(self) -> Outline | None:
        """For a crop that leaves skin only in its corners: their colour is continued all round it.

        None unless the corners are lighter than the rest, and the lesion then spans most of the photograph.
        """
        pixels = self.views.pixels(WHOLE)
        reach, margin = SIDE // 12, SIDE // 5
        corners = [pixels[::down, ::across][:reach, :reach].mean(axis=(0, 1)) for _, down, across in _TURNS]
        skin = np.mean(sorted(corners, key=np.sum)[1:], axis=0)
        if skin.sum() <= pixels.mean(axis=(0, 1)).sum():
            return None
        framed = Image.new("RGB", (SIDE + 2 * margin,) * 2, tuple(skin.astype(int)))
        framed.paste(Image.fromarray(pixels), (margin, margin))
        found = _Search(Views(framed), None, self.network).border_within(WHOLE)
        outline = np.clip((found.points * framed.size - margin) / SIDE, 0, 1)
        if np.ptp(outline, axis=0).min() < 0.7:
            return None
        return Outline(outline, _CLEAR * found.certainty)

    def other_boxes(self) -> Iterator[np.ndarray]:
        """Where to look for a lesion too small to show in the whole photograph."""
        longest = self.size.max()
        if self.point:
            for share in (0.3, 0.08):
                yield self.views.square(np.array(self.point), share * longest)
        else:
            yield self.views.square(self._darkest_spot(), 0.12 * longest)

    def _darkest_spot(self) -> np.ndarray:
        """The small round spot that is darkest against its surroundings, favouring the middle."""
        size = np.maximum(3, 384 * self.size // self.size.max())
        lightness = opponent(np.asarray(self.views.overview.resize(tuple(size), Image.Resampling.BOX)))[..., 0]
        lightness = scipy.ndimage.gaussian_filter(lightness, 1.2)
        # Darker than its neighbours on every side, which a hair, a crease or an edge is not.
        ring = np.abs(np.hypot(*np.mgrid[-6:7, -6:7]) - 6) < 0.5
        depth = scipy.ndimage.minimum_filter(lightness, footprint=ring) - lightness
        places = (np.moveaxis(np.indices(depth.shape)[::-1], 0, -1) + 0.5) / size
        return places.reshape(-1, 2)[(depth * np.exp(-2 * np.linalg.norm(places - 0.5, axis=-1))).argmax()]

    def _probability(self, pixels: np.ndarray, box: np.ndarray, turns: tuple[tuple[bool, int, int], ...]) -> np.ndarray:
        """The network's opinion of the view turned each way, and turned back."""
        planes = network_input(pixels, self._point_in(box))
        opinions = []
        for swap, down, across in turns:
            opinion = self.network((planes.swapaxes(0, 1) if swap else planes)[::down, ::across])[::down, ::across]
            opinions.append(opinion.T if swap else opinion)
        return np.array(opinions)

    def _point_in(self, box: np.ndarray) -> Point | None:
        if self.point is None:
            return None
        x, y = (self.point - box[0]) / _span(box)
        return float(x), float(y)

    def _box_round(self, region: np.ndarray, box: np.ndarray) -> np.ndarray:
        """A close view of a region of the view in ``box``, and of the click."""
        places = box[0] + (np.argwhere(region)[:, ::-1] + 0.5) / SIDE * _span(box)
        if self.point:
            places = np.vstack([places, self.point])
        span = np.ptp(places, axis=0) + 2 / SIDE * _span(box)
        return self.views.square((places.min(axis=0) + places.max(axis=0)) / 2, _CLOSE_UP * (span * self.size).max())


def _span(box: np.ndarray) -> np.ndarray:
    return box[1] - box[0]


def _moved(probability: np.ndarray, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The probabilities of one box's view, on the pixels of another's."""
    area = tuple(((target - source[0]) / _span(source) * SIDE).ravel())
    picture = Image.fromarray(probability.astype(np.float32))
    return np.asarray(picture.transform((SIDE, SIDE), Image.Transform.EXTENT, area, Image.Resampling.BILINEAR))


def _near(region: np.ndarray, point: Point) -> bool:
    """Whether a click is on the region, or misses it narrowly."""
    return bool(np.linalg.norm((np.argwhere(region)[:, ::-1] + 0.5) / SIDE - point, axis=1).min() < 0.12)
