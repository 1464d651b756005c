"""The known lesions that look most like a given one."""

import numpy as np

from melanalysis.features.clinical import broad_features
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.models.base import Lesions, pick
from melanalysis.progress import Progress, silent


def most_similar(
    lesion: MeasuredLesion, known: Lesions, count: int = 6, progress: Progress = silent
) -> list[MeasuredLesion]:
    """By distance in the broad clinical features, each in units of its spread. The photograph itself is left out."""
    known = [other for other in known if other.photograph.sha256 != lesion.photograph.sha256]
    if not known:
        return []
    table = broad_features(known, progress)
    distances = np.linalg.norm((table - broad_features([lesion])) / (table.std(axis=0) + 0.01), axis=1)
    return pick(known, np.argsort(distances, kind="stable")[:count])
