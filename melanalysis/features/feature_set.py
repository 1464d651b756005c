"""A named, versioned set of features. Each lesion's row is worked out once, when it is first asked for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from propcache import cached_property

from melanalysis.features.catalogue import MEASURED
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion, views
from melanalysis.progress import Progress, silent, tracked
from melanalysis.storage import cache


@dataclass(frozen=True)
class FeatureSet:
    """Features that are measured together, from a lesion's cached view.

    Parameters
    ----------
    name, version
        Model files record both, and are refused if the version has moved on. Raise it whenever a value would change.
    columns
        The features' codes, in the order of a row. Files go by these names, so the order may change freely.
    task
        What a progress bar calls the work.
    measure
        Given lesions and their views, yields a row for each. None for the paper's, which every measured lesion holds.
    """

    name: str
    version: int
    columns: tuple[str, ...]
    task: str = ""
    measure: Callable[[Sequence[MeasuredLesion], Iterator[View]], Iterable[ArrayLike]] | None = None

    @cached_property
    def key(self) -> str:
        return cache.cache_key(self.name, self.version, self.columns)

    def of(self, lesions: Sequence[MeasuredLesion], progress: Progress = silent) -> np.ndarray:
        """(lesions, columns)"""
        if self.measure is None:
            return np.array([x.measurement.features for x in lesions]).reshape(len(lesions), len(self.columns))
        missing = {f"{x.key} {self.key}": x for x in lesions if self.key not in x.rows}
        known = {key: np.frombuffer(value, "<f4") for key, value in cache.fetch(missing)} if missing else {}
        if waiting := {key: lesion for key, lesion in missing.items() if key not in known}:
            unknown = list(waiting.values())
            rows = tracked(self.measure(unknown, views(unknown)), len(unknown), self.task, progress)
            with cache.keeping() as keep:
                for row, (key, lesion) in zip(rows, waiting.items(), strict=True):
                    known[key] = np.asarray(row, "<f4")
                    keep(key, lesion.photograph, known[key].tobytes())
        for lesion in lesions:
            if self.key not in lesion.rows:
                lesion.rows[self.key] = known[f"{lesion.key} {self.key}"]
        return np.array([lesion.rows[self.key] for lesion in lesions]).reshape(len(lesions), len(self.columns))


PAPER_FEATURES = FeatureSet("paper", 1, MEASURED)
"""Its version also stands for F4 to F6, and for the bins of the paper's map."""
