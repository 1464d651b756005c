"""F4 to F6, which need a trained colour map."""

from collections.abc import Iterator, Sequence
from threading import Lock

import cv2
import numpy as np
from cachetools import LRUCache

from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.extrapolation import Label
from melanalysis.features.measuring import MeasuredLesion, views
from melanalysis.imaging.morphology import bounds

_BATCH = 64


class Neighbours:
    """A lesion's pixels, laid out so that any marking of its bins can be tested for clustering.

    Parameters
    ----------
    places
        (h, w): 0 outside the lesion, and within it 1 more than the pixel's place among its bins.
    """

    def __init__(self, places: np.ndarray) -> None:
        tight = places[bounds(places > 0)]
        width = tight.shape[1]
        # With a blank column, four directions are fixed steps in the flattened picture; the other four mirror them.
        grid = np.pad(tight, ((0, 0), (0, 1)))
        self.places, self._steps = grid.ravel(), (1, width, width + 1, width + 2)
        within = cv2.boxFilter((grid > 0).view(np.uint8), -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT)
        self._neighbours_of_bin = np.bincount(self.places, within.ravel() - 1.0)[1:]

    def clustering_ratio(self, marked: np.ndarray) -> float:
        """Of the marked pixels' eight neighbours within the lesion, the percentage that are marked too."""
        ours = np.concatenate([[False], marked]).take(self.places)
        alike = 2 * sum(int(np.count_nonzero(ours[step:] & ours[:-step])) for step in self._steps)
        every = float(self._neighbours_of_bin @ marked[: len(self._neighbours_of_bin)])
        return 100 * alike / every if every else 0.0


# Cross-validation asks about each lesion many times, and unpacking its picture takes longer than the answer.
_recent: LRUCache[str, Neighbours] = LRUCache(32_000_000, lambda neighbours: neighbours.places.nbytes)
_lock = Lock()


def map_features(colour_map: ColourMap, lesions: Sequence[MeasuredLesion]) -> np.ndarray:
    """(n, 3). Pictures are loaded a batch at a time, so memory does not grow with the data set."""
    labels, rows = colour_map.labels.ravel(), []
    for lesion, neighbours in zip(lesions, _neighbours(lesions), strict=True):
        own, histogram = labels.take(lesion.histogram.bins), lesion.histogram
        melanoma, benign = own == Label.MELANOMA.value, own == Label.BENIGN.value
        rows.append((histogram.percent(melanoma), histogram.percent(benign), neighbours.clustering_ratio(melanoma)))
    return np.array(rows).reshape(-1, 3)


def _neighbours(lesions: Sequence[MeasuredLesion]) -> Iterator[Neighbours]:
    for start in range(0, len(lesions), _BATCH):
        batch = lesions[start : start + _BATCH]
        with _lock:
            known = {lesion.key: _recent[lesion.key] for lesion in batch if lesion.key in _recent}
        new = [lesion for lesion in batch if lesion.key not in known]
        for lesion, view in zip(new, views(new), strict=True):
            known[lesion.key] = neighbours = Neighbours(view.places)
            if neighbours.places.nbytes <= _recent.maxsize:
                with _lock:
                    _recent[lesion.key] = neighbours
        yield from (known[lesion.key] for lesion in batch)
