"""The order in which automatic borders are worth a look."""

from melanalysis.datasets.dataset import Dataset
from melanalysis.imaging import segmentation
from melanalysis.imaging.borders import automatic_borders
from melanalysis.imaging.lesion import Lesion
from melanalysis.progress import Progress, silent


def review_queue(dataset: Dataset, progress: Progress = silent) -> list[tuple[Lesion, float]]:
    """The lesions whose border nobody has seen, each with its certainty, the least certain first."""
    waiting = [lesion for lesion in dataset if lesion.unreviewed]
    found = automatic_borders([lesion.border_request for lesion in waiting], progress)
    return sorted(zip(waiting, (border.certainty for border in found), strict=True), key=lambda entry: entry[1])


def outlined_earlier(dataset: Dataset) -> int:
    """How many unreviewed borders are from an earlier method than today's."""
    return sum(lesion.needs_border and lesion.border_method < segmentation.VERSION for lesion in dataset)
