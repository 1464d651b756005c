"""The border of a lesion: outline it, check the outline, and look elsewhere if it is doubtful."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from melanalysis.imaging.outlines import Point
from melanalysis.imaging.segmentation.checking import Likelihoods, shipped_check
from melanalysis.imaging.segmentation.margins import without_margins
from melanalysis.imaging.segmentation.network import Network, shipped_network
from melanalysis.imaging.segmentation.searching import Outline, first_look, other_looks
from melanalysis.imaging.segmentation.views import Views

VERSION = 3
"""Of the method. A data set records the one that outlines each photograph, and keeps it until the user asks.

Version 2 stands by its first outline. Version 3 leaves out wide margins, and replaces a doubtful outline.
"""

_LEAST_CERTAINTY = 0.1
_WORTH_ANOTHER_LOOK = 0.7
_CLEARLY_BETTER, _LIKELY = 0.2, 0.6
"""Another outline must beat the first one's likelihood by so much, and reach this."""


@dataclass(frozen=True, eq=False)
class FoundBorder:
    outline: np.ndarray
    """An (n, 2) closed polygon: x and y, as fractions of the photograph."""
    certainty: float
    """Roughly the Dice to expect against a drawn border; near 0 where no lesion shows."""
    visible: bool
    """False if nothing stands out from the skin at all."""


def find_border(
    photograph: Image.Image, point: Point | None = None, *, version: int = VERSION, network: Network | None = None
) -> FoundBorder:
    """Outline the most prominent lesion. There is always an outline.

    Parameters
    ----------
    photograph
        In RGB.
    point
        A place on the lesion that is meant: x and y, as fractions of the photograph.
    version
        Of the method.
    network
        Other weights than the shipped ones.
    """
    network = network or shipped_network()
    if point is not None:
        clicked = first_look(Views(photograph), (min(max(point[0], 0), 1), min(max(point[1], 0), 1)), network)
        return FoundBorder(clicked.points, clicked.certainty, clicked.certainty >= _LEAST_CERTAINTY)
    if version == 2:
        outline, certainty = first_look(Views(photograph), None, network)
        likelihood = likelihoods(photograph, outline).outline
    else:
        views, box = without_margins(photograph)
        (within, certainty), likelihood = _likeliest(views, network)
        outline = box[0] + within * (box[1] - box[0])
    return FoundBorder(outline, certainty * likelihood, certainty >= _LEAST_CERTAINTY)


def likelihoods(photograph: Image.Image, outline: np.ndarray) -> Likelihoods:
    """Whether an RGB photograph shows a lesion, and whether this (n, 2) outline is its border."""
    views, box = without_margins(photograph)
    return shipped_check()(views, np.clip((outline - box[0]) / (box[1] - box[0]), 0, 1))


def _likeliest(views: Views, network: Network) -> tuple[Outline, float]:
    """The first outline, or another if that is doubtful; and its likelihood."""
    check, best = shipped_check(), first_look(views, None, network)
    likelihood = check(views, best.points).outline
    if likelihood < _WORTH_ANOTHER_LOOK:
        needed = max(likelihood + _CLEARLY_BETTER, _LIKELY)
        for other in other_looks(views, network):
            if other.certainty >= _LEAST_CERTAINTY and (own := check(views, other.points).outline) > needed:
                best, likelihood, needed = other, own, own
    return best, likelihood
