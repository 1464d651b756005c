"""Measurements that only some models need. They are made from a lesion's cached view, once, when first asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion, views
from melanalysis.progress import Progress, silent
from melanalysis.storage import cache


@dataclass(frozen=True)
class Derivation:
    name: str
    """With a version, raised whenever its results would change."""
    task: str
    work: Callable[[Sequence[MeasuredLesion], Sequence[View]], np.ndarray]
    """Gives a row for each lesion of a batch."""
    batch: int = 32

    def of(self, lesions: Sequence[MeasuredLesion], progress: Progress = silent) -> np.ndarray:
        """(n, d) float32."""
        missing = {f"{x.key} {self.name}": x for x in lesions if self.name not in x.derived}
        known = {key: np.frombuffer(value, "<f4") for key, value in cache.fetch(missing)} if missing else {}
        waiting = [key for key in missing if key not in known]
        for start in range(0, len(waiting), self.batch):
            progress(self.task, start, len(waiting))
            batch = [missing[key] for key in waiting[start : start + self.batch]]
            rows = dict(zip(waiting[start:], self.work(batch, views(batch)).astype("<f4"), strict=False))
            with cache.keeping() as keep:
                for key, row in rows.items():
                    keep(key, missing[key].lesion.photograph, row.tobytes())
            known |= rows
        for lesion in lesions:
            if self.name not in lesion.derived:
                lesion.derived[self.name] = known[f"{lesion.key} {self.name}"]
        return np.array([lesion.derived[self.name] for lesion in lesions])
