"""The colour map: which relative colours are melanoma colours."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from propcache import cached_property

from melanalysis.colour.bins import Histogram, bin_coordinates, bins_per_axis, relative_colour
from melanalysis.colour.extrapolation import Label, extrapolate
from melanalysis.display import Displayed
from melanalysis.errors import MelanalysisError
from melanalysis.settings import Settings
from melanalysis.storage.archives import Archived

_SMOOTHED_WIDTH = 8
_SMOOTHED_SHAPE = (bins_per_axis(_SMOOTHED_WIDTH),) * 3


@dataclass(frozen=True, eq=False, repr=False)
class ColourMap(Archived, Displayed):
    """The first paper's map: votes for each populated bin, and the labels that follow. ``train`` makes one.

    Attributes
    ----------
    bins, votes
        (n,) the populated bins, ascending; and (n, 2) how many melanomas, and how many other lesions, populate each.
    lesions
        How many melanomas, and how many other lesions, it was trained on.
    photographs
        SHA-256 of each training photograph.

    Examples
    --------
    >>> ma.train("practice").labels.shape
    (128, 128, 128)
    """

    FORMAT = ("melanalysis colour map", 1)

    settings: Settings
    bins: np.ndarray
    votes: np.ndarray
    lesions: tuple[int, int]
    photographs: tuple[str, ...] = ()
    synthetic: bool = False
    smoothed: np.ndarray | None = None
    """Only in a file saved with the ``smoothing`` of release 0.1: a weight, in 255ths, for each cube of 8 levels."""

    @classmethod
    def fit(
        cls,
        histograms: Sequence[Histogram],
        melanoma: np.ndarray,
        settings: Settings,
        photographs: Iterable[str] = (),
        synthetic: bool = False,
    ) -> ColourMap:
        lesions = (int(np.sum(melanoma)), len(histograms) - int(np.sum(melanoma)))
        if not all(lesions):
            raise MelanalysisError("A colour map needs both melanomas and other lesions to train on.")
        populated = [histogram.populated(settings.populated_percent) for histogram in histograms]
        other = np.repeat(~np.asarray(melanoma, bool), [len(bins) for bins in populated])
        ballots, counts = np.unique(2 * np.concatenate(populated) + other, return_counts=True)
        bins, rows = np.unique(ballots // 2, return_inverse=True)
        votes = np.zeros((len(bins), 2), np.int64)
        votes[rows, ballots % 2] = counts
        return cls(settings, bins, votes, lesions, tuple(sorted(set(photographs))), synthetic)

    @property
    def last_pass(self) -> int:
        return self.settings.unpopulated_passes + self.settings.uncertain_passes

    @cached_property
    def voted(self) -> np.ndarray:
        """(n,) the label of each populated bin. Class shares are compared crosswise, so ties are exact."""
        lead = self.votes[:, 0] * self.lesions[1] - self.votes[:, 1] * self.lesions[0]
        return np.select([lead > 0, lead < 0], [Label.MELANOMA, Label.BENIGN], Label.UNCERTAIN).astype(np.uint8)

    @property
    def labels(self) -> np.ndarray:
        """(128, 128, 128) uint8: each bin's ``Label`` after extrapolation, by red, green and blue."""
        return self._extrapolated[0]

    @property
    def passes(self) -> np.ndarray:
        """(128, 128, 128) uint8: the extrapolation pass that labelled each bin, or 0."""
        return self._extrapolated[1]

    def labels_after(self, passes: int) -> np.ndarray:
        """The labels as they stood after so many passes; 0 gives those that the lesions voted for."""
        if passes == 0:
            return self._voted_labels()
        return np.where(self.passes <= passes, self.labels, self._voted_labels())

    def weights(self, bins: np.ndarray) -> np.ndarray:
        """How much each bin counts as melanoma colour: yes or no or, in a smoothed map, from 0 to 1."""
        if self.smoothed is None:
            return self.labels.ravel().take(bins) == Label.MELANOMA.value
        width = self.settings.bin_width
        cubes = (2 * bin_coordinates(bins, width) + 1) * width // (2 * _SMOOTHED_WIDTH)
        return self.smoothed.take(np.ravel_multi_index(tuple(cubes.T), _SMOOTHED_SHAPE, mode="clip")) / 255

    def percent(self, histograms: Iterable[Histogram]) -> np.ndarray:
        """Each lesion's percent melanoma colour."""
        return np.array([histogram.percent(self.weights(histogram.bins)) for histogram in histograms])

    def votes_for(self, index: int) -> tuple[int, int]:
        melanomas, others = self.votes[self.bins == index].sum(axis=0).tolist()
        return melanomas, others

    def summary(self) -> pd.DataFrame:
        """How many bins have each label, before and after extrapolation."""
        stages = {"from lesions": self._voted_labels(), "after extrapolation": self.labels}
        counts = {name: [np.count_nonzero(grid == label.value) for label in Label] for name, grid in stages.items()}
        return pd.DataFrame(counts, index=pd.Index([label.name.lower() for label in Label], name="bins"))

    def table(self) -> pd.DataFrame:
        """A row a populated bin: its colour relative to the skin, its votes and its label."""
        width = self.settings.bin_width
        names = np.array([label.name.lower() for label in Label])
        table = pd.DataFrame(
            relative_colour(bin_coordinates(self.bins, width), width), columns=["red", "green", "blue"]
        )
        table[["melanomas", "others"]] = self.votes
        return table.assign(label=names[self.voted], after_extrapolation=names[self.labels.ravel()[self.bins]])

    def state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """What a file holds. The labels follow exactly from it, and no file name or id is part of it."""
        header = {
            "settings": self.settings.to_saved(),
            "lesions": self.lesions,
            "photographs": self.photographs,
            "synthetic": self.synthetic,
        }
        return header, {"bins": self.bins, "votes": self.votes} | (
            {} if self.smoothed is None else {"graded": self.smoothed}
        )

    @classmethod
    def from_state(cls, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> ColourMap:
        settings, bins, votes = Settings.from_saved(header["settings"]), arrays["bins"], arrays["votes"]
        bin_coordinates(bins, settings.bin_width)  # raises for a bin outside the histogram
        melanomas, others = header["lesions"]
        votes = votes.reshape(len(bins), 2)
        whole = bins.dtype.kind == votes.dtype.kind == "i" and bins.ndim == 1
        if not whole or (np.diff(bins) <= 0).any() or (votes < 0).any() or (votes > (melanomas, others)).any():
            raise ValueError("no training gives these votes")
        return cls(
            settings,
            bins,
            votes,
            (melanomas, others),
            tuple(header["photographs"]),
            header["synthetic"],
            arrays["graded"].reshape(np.prod(_SMOOTHED_SHAPE)) if "graded" in arrays else None,
        )

    def _voted_labels(self) -> np.ndarray:
        grid = np.zeros((bins_per_axis(self.settings.bin_width),) * 3, np.uint8)
        grid.ravel()[self.bins] = self.voted
        return grid

    @cached_property
    def _extrapolated(self) -> tuple[np.ndarray, np.ndarray]:
        labels = self._voted_labels()
        passes = np.zeros(labels.shape, np.uint8)
        if len(self.bins) and self.last_pass:
            # A label travels one bin a pass, so nothing beyond this block can change.
            where, reach = bin_coordinates(self.bins, self.settings.bin_width), self.settings.unpopulated_passes
            block = tuple(slice(max(0, axis.min() - reach), axis.max() + reach + 1) for axis in where.T)
            labels[block], passes[block] = extrapolate(labels[block], self.settings)
        return labels, passes
