"""The graded map in words: named colours, and the bins that each stands for."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from melanalysis.colour import graded_bins
from melanalysis.colour.bins import Histogram
from melanalysis.colour.graded_bins import CORE, RIM
from melanalysis.colour.names import plain_names
from melanalysis.colour.standard_skin import seen_on

_WHERE = {(RIM,): "at the rim", (CORE,): "in the core", (RIM, CORE): "at the rim and in the core"}
DIRECTIONS = np.array([("darker", "lighter"), ("greener", "redder"), ("bluer", "yellower")])


@dataclass(frozen=True)
class KeyColour:
    """A named colour that raises or lowers the score, and is commoner in one class by more than noise.

    Attributes
    ----------
    name
        A plain name, such as "blue-grey".
    bins
        The bins of that name, in the parts where it counts.
    colour
        Its mean L*, a* and b*, less the skin's.
    points
        The mean weight of its bins.
    cover
        A lesion shows it if it covers this share of the rim, or of the core.
    holders
        How many melanomas, and how many other lesions, show it.
    rates
        The same as shares of each class, standardised so that both classes come from the same mix of sources.
    p
        The p-value of its difference between the classes, corrected for the number of colours tried.
    """

    name: str
    bins: tuple[int, ...]
    colour: tuple[float, ...]
    points: float
    cover: float
    holders: tuple[int, int]
    rates: tuple[float, float]
    p: float

    @property
    def raises(self) -> bool:
        return self.points > 0

    @property
    def parts(self) -> tuple[int, ...]:
        return tuple(np.unique(graded_bins.part_of(self.bins)).tolist())

    @property
    def where(self) -> str:
        return _WHERE[self.parts]

    @classmethod
    def from_saved(cls, saved: Mapping[str, Any]) -> KeyColour:
        """From a file's header. Raises ``ValueError`` if it is misshapen."""
        (lightness, a, b), (melanomas, others) = map(float, saved["colour"]), map(int, saved["holders"])
        rate, other_rate = map(float, saved["rates"])
        points, cover, p = (float(saved[name]) for name in ("points", "cover", "p"))
        bins, colour = tuple(map(int, saved["bins"])), (lightness, a, b)
        key = cls(saved["name"], bins, colour, points, cover, (melanomas, others), (rate, other_rate), p)
        # A name goes into pages and reports, and a file may come from anywhere.
        if key.parts not in _WHERE or not re.fullmatch(r"[a-z' -]{1,40}", key.name):
            raise ValueError("misshapen key colour")
        return key


def names_of(bins: ArrayLike, skin: ArrayLike) -> np.ndarray:
    """Each bin's plain name on this skin. A bin of variegation is named by how it differs from the lesion's mean."""
    colours = graded_bins.colours_of(bins).reshape(-1, 3)
    named = plain_names(seen_on(colours, skin).astype(float), skin)
    axis = np.abs(colours / graded_bins.WIDTHS[-1]).argmax(axis=1)
    step = colours[np.arange(len(colours)), axis]
    varied = np.where(
        step == 0, "the lesion's mean colour", np.strings.add(DIRECTIONS[axis, (step > 0) * 1], " patches")
    )
    return np.where(graded_bins.part_of(bins) <= CORE, named, varied)


def cover_of(histogram: Histogram, chosen: np.ndarray) -> float:
    """The largest share of any one part that lies in the chosen bins. ``chosen`` has a truth value for every bin."""
    shares = graded_bins.shares_of(histogram) * chosen[histogram.bins]
    return float(np.bincount(graded_bins.part_of(histogram.bins), shares).max())
