"""The lesions behind a colour map's labels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from melanalysis.colour.bins import bin_coordinates, bins_per_axis, relative_colour
from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.extrapolation import Label
from melanalysis.colour.graded_bins import BINS
from melanalysis.colour.key_colours import KeyColour, cover_of
from melanalysis.datasets.targets import Target
from melanalysis.features.measuring import MeasuredLesion, graded_histograms, with_uncertain_border

_CLEAR_AREA = 5000
_MOST_CAST = 1.2


def leading_bins(colour_map: ColourMap, label: Label, count: int) -> np.ndarray:
    """The bins in which this class's share leads the other's by most."""
    lead = colour_map.votes @ (1 / np.array(colour_map.lesions) * (1, -1)) * (1 if label == Label.MELANOMA else -1)
    order = np.argsort(-lead, kind="stable")[:count]
    return colour_map.bins[order[lead[order] > 0]]


def bin_colour(colour_map: ColourMap, bins: ArrayLike) -> np.ndarray:
    """(..., 3) the bins' colours, relative to the skin."""
    return relative_colour(bin_coordinates(bins, colour_map.settings.bin_width), colour_map.settings.bin_width)


def bin_at(colour_map: ColourMap, relative: ArrayLike) -> int:
    """The bin that holds a relative colour."""
    width = colour_map.settings.bin_width
    place = (np.add(relative, 255) // width).astype(int)
    return int(np.ravel_multi_index(tuple(place), (bins_per_axis(width),) * 3, mode="clip"))


def lesions_in_bin(lesions: Sequence[MeasuredLesion], index: int, percent: float) -> list[tuple[MeasuredLesion, float]]:
    """The lesions with more than ``percent`` of their pixels in the bin, each with that share, the highest first."""
    shares, wanted = [], np.int32(index)
    for lesion in lesions:
        histogram = lesion.histogram
        bins = histogram.populated(percent) if percent else histogram.bins
        if (place := bins.searchsorted(wanted)) < len(bins) and bins.item(place) == index:
            shares.append((lesion, histogram.counts.item(histogram.bins.searchsorted(wanted)) / histogram.area))
    return sorted(shares, key=lambda pair: -pair[1])


def lesions_showing(
    lesions: Sequence[MeasuredLesion], bins: Sequence[int], least: float
) -> list[tuple[MeasuredLesion, float]]:
    """The lesions in which these graded bins cover ``least`` of the rim or the core, with that share, highest first."""
    chosen = np.zeros(BINS, bool)
    chosen[list(bins)] = True
    covers = [cover_of(histogram, chosen) for histogram in graded_histograms(lesions)]
    return sorted((pair for pair in zip(lesions, covers, strict=True) if pair[1] >= least), key=lambda pair: -pair[1])


def examples_of(
    key: KeyColour, showing: Sequence[tuple[MeasuredLesion, float]], skin: ArrayLike, target: Target, count: int = 2
) -> list[MeasuredLesion]:
    """Of the lesions that show a key colour, clear ones of the class that it speaks for, each from another patient.

    They are surely outlined, large enough to see, and near the upper quartile of its cover: the highest are often odd.
    Their skin's hue is near that of ``skin``, on which the colour was named: under a cast it would look like another.
    """
    own = [lesion for lesion, _ in showing if (lesion.diagnosis in target.diagnoses) == key.raises]

    doubtful = with_uncertain_border(own)

    def rank(place: int) -> tuple[bool, bool, bool, float]:
        gains = np.divide(own[place].measurement.skin, skin)
        return (
            own[place] in doubtful,
            gains.max() > _MOST_CAST * gains.min(),
            own[place].histogram.area < _CLEAR_AREA,
            abs(place - len(own) / 4),
        )

    places = sorted(range(len(own)), key=rank)
    by_group: dict[str, MeasuredLesion] = {}
    for place in places:
        by_group.setdefault(own[place].group, own[place])
    return list(by_group.values())[:count]
