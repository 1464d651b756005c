"""The graded colour map: a smooth weight for every colour, at the rim, in the core and as variegation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from propcache import cached_property

from melanalysis.colour import graded_bins
from melanalysis.colour.bins import Histogram
from melanalysis.colour.graded_bins import BINS, BINS_A_PART, PARTS, POWER, PROFILE_SHAPE
from melanalysis.colour.key_colours import KeyColour, names_of
from melanalysis.display import Displayed
from melanalysis.errors import MelanalysisError
from melanalysis.settings import Settings
from melanalysis.storage.archives import Archived

POPULATED = 0.005
"""A lesion has a bin's colour if the bin holds this share of the rim, or of the core."""
PATCH = 0.1
"""A bin's weight is stated for a patch that covers this share of the rim, or of the core."""


@dataclass(frozen=True, eq=False, repr=False)
class GradedMap(Archived, Displayed):
    """Which colours raise and lower a lesion's score, and by how much. ``train(data, model="graded")`` makes one.

    The score is in points: log-odds with both classes weighed alike, so 0 is neutral and it is no probability.

    Attributes
    ----------
    settings
        How its lesions were measured.
    coefficients, intercept
        The score is the intercept plus the sum of the coefficients times a lesion's colour profile.
    holders
        (2, bins): how many melanomas, and how many other lesions, have each bin's colour.
    lesions
        How many melanomas, and how many other lesions, it was trained on.
    skin
        Their mean skin colour, as sRGB.
    key_colours
        The named colours that raise or lower the score by more than noise, the weightiest first.
    variegation_share
        The part of the gap between the training classes' mean scores that comes from variegation. None unless the
        melanomas' colours are more uneven by more than noise.
    photographs
        SHA-256 of each training photograph.
    synthetic
        Whether any training lesion was synthetic.

    Examples
    --------
    >>> graded_map = ma.train("practice", model="graded")
    >>> graded_map.summary().columns.tolist()
    ['colour', 'where', 'effect', 'points', 'cover', 'melanomas', 'others', 'p']
    """

    FORMAT = ("melanalysis graded colour map", 1)

    settings: Settings
    coefficients: np.ndarray
    intercept: float
    holders: np.ndarray
    lesions: tuple[int, int]
    skin: tuple[float, ...]
    key_colours: tuple[KeyColour, ...] = ()
    variegation_share: float | None = None
    photographs: tuple[str, ...] = ()
    synthetic: bool = False

    def scores(self, histograms: Sequence[Histogram]) -> np.ndarray:
        """(n,) the score of each lesion, from its counts in the graded bins."""
        return self.part_points(histograms).sum(axis=1) + self.intercept

    def part_points(self, histograms: Sequence[Histogram]) -> np.ndarray:
        """(n, 4) what each part adds to each lesion's score, the intercept aside."""
        return graded_bins.part_points(histograms, self.coefficients)

    def bin_points(self, histogram: Histogram) -> np.ndarray:
        """Alongside a lesion's bins: the points of all its pixels in each. With the intercept they add up to its score.

        Each cell of the profile hands its points back to the pixels that were blurred into it, in proportion.
        """
        shares = np.zeros(BINS, np.float32)
        shares[histogram.bins] = graded_bins.shares_of(histogram)
        cells = graded_bins.blurred(shares)[0].astype(float)
        points_a_share = self.coefficients * np.where(cells > 0, cells, np.inf) ** (POWER - 1)
        return shares[histogram.bins] * graded_bins.gathered(points_a_share)[histogram.bins]

    def pixel_points(self, bins: np.ndarray) -> np.ndarray:
        """(n,) the points of each of a lesion's pixels, from their (2, n) bins. They add up to its score.

        The intercept is shared evenly among them.
        """
        used, places, counts = np.unique(bins, return_inverse=True, return_counts=True)
        return (self.bin_points(Histogram(used, counts)) / counts)[places].sum(axis=0) + self.intercept / bins.shape[1]

    @cached_property
    def weights(self) -> np.ndarray:
        """(bins,) the points that a new patch of each bin's colour adds, less those of an average colour there.

        Nearly any further colour adds points, so the difference is what tells one colour from another.
        """
        points = PATCH**POWER * graded_bins.gathered(self.coefficients, POWER).reshape(len(PARTS), -1)
        holders = self.holders.sum(axis=0).reshape(points.shape) + 1e-9
        return (points - np.average(points, axis=1, weights=holders, keepdims=True)).ravel()

    @cached_property
    def bins(self) -> np.ndarray:
        """The bins whose colour at least two lesions have, and at least 1% of one class."""
        common = (self.holders >= 0.01 * np.array(self.lesions)[:, None]).any(axis=0)
        return np.flatnonzero(common & (self.holders.sum(axis=0) >= 2))

    def weight_elsewhere(self, key: KeyColour) -> float | None:
        """The mean weight of a key colour in the part where it is not named. None if there is none, or it is rare."""
        if len(key.parts) > 1:
            return None
        bins = (np.array(key.bins) + BINS_A_PART) % (2 * BINS_A_PART)
        holders = self.holders[:, bins].sum(axis=0)
        return float(np.average(self.weights[bins], weights=holders)) if np.isin(bins, self.bins).any() else None

    def table(self) -> pd.DataFrame:
        """A row for each bin that lesions have: its part, colour, name and weight, and how many lesions have it."""
        colours = graded_bins.colours_of(self.bins)
        columns = {
            "part": np.array(PARTS)[graded_bins.part_of(self.bins)],
            **dict(zip(("lighter", "redder", "yellower"), colours.T, strict=True)),
            "name": names_of(self.bins, self.skin),
            "weight": self.weights[self.bins],
            **dict(zip(("melanomas", "others"), self.holders[:, self.bins], strict=True)),
        }
        return pd.DataFrame(columns)

    def summary(self) -> pd.DataFrame:
        """A row a key colour: where it counts, its points, the share of each class that shows it, and its p-value."""
        rows = [
            (key.name, key.where, "raises" if key.raises else "lowers", key.points, key.cover, *key.rates, key.p)
            for key in self.key_colours
        ]
        return pd.DataFrame(rows, columns=["colour", "where", "effect", "points", "cover", "melanomas", "others", "p"])

    def state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """What a file holds. No file name or id is part of it."""
        header = {
            name: getattr(self, name)
            for name in ("intercept", "lesions", "skin", "variegation_share", "photographs", "synthetic")
        }
        header["profile_version"] = graded_bins.VERSION
        header |= {"settings": self.settings.to_saved(), "key_colours": [asdict(key) for key in self.key_colours]}
        return header, {"coefficients": self.coefficients, "holders": self.holders}

    @classmethod
    def from_state(cls, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> GradedMap:
        """The map that ``state`` describes. Raises ``ValueError`` if no training could have given it."""
        if header["profile_version"] != graded_bins.VERSION:
            raise MelanalysisError("This map weighs colours that this release measures otherwise. Upgrade melanalysis.")
        coefficients = arrays["coefficients"].astype(float).reshape(PROFILE_SHAPE)
        intercept, (melanomas, others) = float(header["intercept"]), map(int, header["lesions"])
        red, green, blue = map(float, header["skin"])
        if not np.isfinite([coefficients.sum(), intercept, red, green, blue]).all() or min(melanomas, others) < 1:
            raise ValueError("no training gives this map")
        return cls(
            Settings.from_saved(header["settings"]),
            coefficients,
            intercept,
            arrays["holders"].astype(np.int32).reshape(2, BINS),
            (melanomas, others),
            (red, green, blue),
            tuple(KeyColour.from_saved(key) for key in header["key_colours"]),
            None if header["variegation_share"] is None else float(header["variegation_share"]),
            tuple(header["photographs"]),
            bool(header["synthetic"]),
        )


def count_holders(histograms: Sequence[Histogram], melanoma: np.ndarray) -> np.ndarray:
    """(2, bins): how many melanomas, and how many other lesions, have each bin's colour."""
    holders = np.zeros((2, BINS), np.int32)
    for histogram, positive in zip(histograms, melanoma, strict=True):
        holders[0 if positive else 1, histogram.bins[graded_bins.shares_of(histogram) >= POPULATED]] += 1
    return holders
