"""Which pictures get no score, and which get one with a doubt. Only what is plainly no lesion is refused."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, fields
from typing import NamedTuple

from melanalysis.features.feature_set import FeatureSet
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging import segmentation
from melanalysis.imaging.borders import automatic_borders, reduced
from melanalysis.imaging.segmentation.checking import Likelihoods, shipped_check
from melanalysis.imaging.skin import is_little_skin
from melanalysis.models.typicality import Typicality
from melanalysis.parallel import in_parallel
from melanalysis.progress import Progress, silent

BARE_SKIN = "No lesion shows: the picture looks like bare skin."
NOT_SKIN = "The picture does not look like a close-up of a skin lesion."
STRAY_BORDER = "The automatic border may not be on a lesion."
LITTLE_SKIN = "Little skin shows round the border, so the score is less sure. Use a wider picture."
TOO_SMALL = "The picture, or the lesion in it, has so few pixels that the score may be too low. Use a larger one."
UNLIKE = "The lesion is unlike those that the model was trained on."


class Screened(NamedTuple):
    problem: str = ""
    """Why it gets no score."""
    doubt: str = ""
    """Why its score may mean little."""


def screen(
    lesions: Sequence[MeasuredLesion], typicality: Typicality | None, progress: Progress = silent
) -> list[Screened]:
    """A colour map keeps no record of what its lesions were like, and so has no ``typicality``."""
    distances = typicality.distances(lesions) if typicality else [0.0] * len(lesions)
    rows = zip(lesions, _LIKELIHOODS.of(lesions, progress), distances, strict=True)
    return [
        _screened(
            x.unreviewed,
            Likelihoods(*row),
            distance,
            bool(typicality and typicality.is_too_small(x)),
            is_little_skin(x.measurement.skin_pixels, x.histogram.area, x.measurement.cover),
        )
        for x, row, distance in rows
    ]


def _screened(
    unreviewed: bool, likely: Likelihoods, distance: float, too_small: bool, little_skin: bool = False
) -> Screened:
    """A person who draws or accepts a border says that there is a lesion, so that picture is never refused."""
    check = shipped_check()
    if likely.lesion < check.refuse_below:
        reason = BARE_SKIN if likely.bare_skin > likely.not_skin else NOT_SKIN
        return Screened(f"{reason} If it shows one, accept or draw its border.") if unreviewed else Screened("", reason)
    if little_skin:
        return Screened(doubt=LITTLE_SKIN)
    if unreviewed and likely.outline < check.doubt_below:
        return Screened(doubt=STRAY_BORDER)
    if too_small:
        return Screened(doubt=TOO_SMALL)
    return Screened(doubt=UNLIKE if distance > 1 else "")


def _rows(lesions: Sequence[MeasuredLesion], _: Iterator[View]) -> Iterator[Sequence[float]]:
    requests = {x: x.border_request for x in lesions if x.needs_border}
    found = dict(zip(requests, automatic_borders(list(requests.values())), strict=True))

    def row(measured: MeasuredLesion) -> Sequence[float]:
        if measured in found and found[measured].likelihoods:
            return found[measured].likelihoods
        return astuple(segmentation.likelihoods(reduced(measured.photograph), measured.outline()))

    return in_parallel(row, lesions, "", silent)


_COLUMNS = tuple(field.name for field in fields(Likelihoods))
_LIKELIHOODS = FeatureSet("border check", segmentation.VERSION, _COLUMNS, "Checking the pictures", _rows)
