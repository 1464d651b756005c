"""A named, versioned set of features. Each lesion's row is worked out once, when it is first asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from melanalysis.features.catalogue import MEASURED
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion, views
from melanalysis.progress import Progress, silent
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
        Gives a row for each lesion of a batch. None for the paper's, which every measured lesion holds already.
    batch
        How many lesions it is given at once.
    """

    name: str
    version: int
    columns: tuple[str, ...]
    task: str = ""
    measure: Callable[[Sequence[MeasuredLesion], Sequence[View]], np.ndarray] | None = None
    batch: int = 32

    @cached_property
    def key(self) -> str:
        return cache.cache_key(self.name, self.version, self.columns)

    def of(self, lesions: Sequence[MeasuredLesion], progress: Progress = silent) -> np.ndarray:
        """(lesions, columns)"""
        if self.measure is None:
            return np.array([x.measurement.features for x in lesions]).reshape(len(lesions), len(self.columns))
        missing = {f"{x.key} {self.key}": x for x in lesions if self.key not in x.rows}
        known = {key: np.frombuffer(value, "<f4") for key, value in cache.fetch(missing)} if missing else {}
        waiting = [key for key in missing if key not in known]
        for start in range(0, len(waiting), self.batch):
            progress(self.task, start, len(waiting))
            batch = [missing[key] for key in waiting[start : start + self.batch]]
            rows = dict(zip(waiting[start:], self.measure(batch, views(batch)).astype("<f4"), strict=False))
            with cache.keeping() as keep:
                for key, row in rows.items():
                    keep(key, missing[key].lesion.photograph, row.tobytes())
            known |= rows
        for lesion in lesions:
            if self.key not in lesion.rows:
                lesion.rows[self.key] = known[f"{lesion.key} {self.key}"]
        return np.array([lesion.rows[self.key] for lesion in lesions]).reshape(len(lesions), len(self.columns))


PAPER_FEATURES = FeatureSet("paper", 1, MEASURED)
"""Its version also stands for F4 to F6, and for the bins of the paper's map."""
