"""The border of a lesion: outline it, check the outline, and look elsewhere if it is doubtful."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from melanalysis.imaging.outlines import Point
from melanalysis.imaging.segmentation.checking import Likelihoods, shipped_check
from melanalysis.imaging.segmentation.filling import LARGE, Field
from melanalysis.imaging.segmentation.margins import without_margins
from melanalysis.imaging.segmentation.network import Network, shipped_network
from melanalysis.imaging.segmentation.searching import Outline, first_look, other_looks
from melanalysis.imaging.segmentation.views import Views

VERSION = 4
"""Of the method. A data set records the one that outlines each photograph, and keeps it until the user asks.

Version 2 stands by its first outline. Version 3 leaves out wide margins, and replaces a doubtful outline.
Version 4 also outlines a lesion that fills the frame.
"""

_LEAST_CERTAINTY = 0.1
_WORTH_ANOTHER_LOOK = 0.7
_CLEARLY_BETTER, _LIKELY = 0.2, 0.6
"""Another outline must beat the first one's likelihood by so much, and reach this."""
_POSSIBLE, _PROBABLE = 0.2, 0.75
"""The likelihoods at which a large first outline stands, and at which a filling lesion rivals a smaller outline."""
_BARE = 0.5
"""From this likelihood of bare skin, no filling lesion is looked for."""
_CORE = 0.25
"""An outline that covers this share of a filled frame is the lesion's darker part."""


@dataclass(frozen=True, eq=False)
class FoundBorder:
    outline: np.ndarray
    """An (n, 2) closed polygon: x and y, as fractions of the photograph."""
    certainty: float
    """Roughly the Dice to expect against a drawn border; near 0 where no lesion shows."""
    visible: bool
    """False if nothing stands out from the skin at all."""
    likely: Likelihoods | None = None
    """What ``likelihoods`` says of the outline, if that was worked out on the way."""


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
    likely = None
    if version == 2:
        outline, certainty = first_look(Views(photograph), None, network)
        likelihood = shipped_check()(*_within_margins(photograph, outline)).outline
    else:
        views, box = without_margins(photograph)
        if version == 3:
            (within, certainty), likelihood = _likeliest(views, network)
        else:
            (within, certainty), likely = _likeliest_or_filling(views, network)
            likelihood = likely.outline
        outline = box[0] + within * (box[1] - box[0])
    return FoundBorder(outline, certainty * likelihood, certainty >= _LEAST_CERTAINTY, likely)


def likelihoods(photograph: Image.Image, outline: np.ndarray) -> Likelihoods:
    """Whether an RGB photograph shows a lesion, and whether this (n, 2) outline is its border."""
    views, within = _within_margins(photograph, outline)
    return _weighed(Field(views, shipped_network()), within, shipped_check()(views, within))


def _within_margins(photograph: Image.Image, outline: np.ndarray) -> tuple[Views, np.ndarray]:
    views, box = without_margins(photograph)
    return views, np.clip((outline - box[0]) / (box[1] - box[0]), 0, 1)


def _likeliest(views: Views, network: Network) -> tuple[Outline, float]:
    """The first outline, or another if that is doubtful; and its likelihood."""
    first = first_look(views, None, network)
    best, likely = _second_look(views, network, first, shipped_check()(views, first.points))
    return best, likely.outline


def _likeliest_or_filling(views: Views, network: Network) -> tuple[Outline, Likelihoods]:
    """As ``_likeliest``, but a lesion that fills the frame is preferred to a patch within it."""
    check, field, best = shipped_check(), Field(views, network), first_look(views, None, network)
    likely, cover = check(views, best.points), field.cover(best.points)
    doubtful = likely.outline < _WORTH_ANOTHER_LOOK or best.certainty < _LEAST_CERTAINTY
    partial = cover < LARGE and (cover >= _CORE or best.certainty * likely.outline < _WORTH_ANOTHER_LOOK)
    if (doubtful or partial) and (whole := _rival(field, best.points, likely, all_round=not doubtful)):
        best, likely = whole, check(views, whole.points)
    elif doubtful and (cover < LARGE or _weighed(field, best.points, likely).outline < _POSSIBLE):
        best, likely = _second_look(views, network, best, likely)
    return best, _weighed(field, best.points, likely)


def _second_look(views: Views, network: Network, best: Outline, likely: Likelihoods) -> tuple[Outline, Likelihoods]:
    if likely.outline < _WORTH_ANOTHER_LOOK:
        needed = max(likely.outline + _CLEARLY_BETTER, _LIKELY)
        for other in other_looks(views, network):
            if other.certainty >= _LEAST_CERTAINTY and (own := shipped_check()(views, other.points)).outline > needed:
                best, likely, needed = other, own, own.outline
    return best, likely


def _rival(field: Field, outline: np.ndarray, likely: Likelihoods, all_round: bool = True) -> Outline | None:
    """A lesion that fills the frame round this outline. Bare skin would pass for one, once framed."""
    if likely.bare_skin < _BARE and field.stands_out(outline, all_round) and (found := field.filling):
        return found.outline if found.likely.outline > _PROBABLE else None
    return None


def _weighed(field: Field, outline: np.ndarray, likely: Likelihoods) -> Likelihoods:
    """The check's opinion, corrected for how seldom it saw a lesion fill the frame."""
    if likely.bare_skin >= _BARE:
        return likely
    if field.cover(outline) >= LARGE:
        framed, chance = field.framed_likelihoods(outline), likely.outline
        if field.stands_out(outline):
            chance = max(chance, (chance + framed.outline) / 2)
        likely = replace(max(likely, framed, key=lambda one: one.lesion), outline=chance)
    elif _rival(field, outline, likely):
        likely = replace(likely, outline=likely.outline / 2)
    if likely.lesion < shipped_check().refuse_below and field.is_dark_on_skin():
        # The check takes some very dark melanomas for other things, so its verdict is set aside.
        return Likelihoods(lesion=0.5, bare_skin=0, not_skin=0.5, outline=likely.outline)
    return likely
