"""Measuring and checking a data set."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from melanalysis.api.arguments import Data, Source, dataset_of, settings_of
from melanalysis.datasets import edits
from melanalysis.datasets.columns.overview import columns_table
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.in_memory import from_file
from melanalysis.datasets.stored_files import damaged_lesions
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.data_check import check_data, findings_table
from melanalysis.features.cohort import Cohort, cohort_of
from melanalysis.imaging.borders import Border, checked_border
from melanalysis.imaging.outlines import Point
from melanalysis.progress import Progress, silent
from melanalysis.settings import Settings
from melanalysis.teaching.named_colours import colours_table


def measure(data: Data, settings: Settings | None = None, *, progress: Progress = silent, **changes: Any) -> Cohort:
    """The measured lesions that an analysis compares. They serve as ``data`` in every other function.

    Parameters
    ----------
    data
        A data set; or a folder, a zip, a photograph, a table or a stored data set's name.
    settings, **changes
        The method's constants, and changes to single ones, such as ``target="cancer"`` or ``where="age>=60"``.
    progress
        Called with a task's name, its steps done and its steps in all.

    Returns
    -------
    A ``Cohort``.

    Examples
    --------
    >>> int(ma.measure("practice").melanoma.sum())
    48
    """
    if isinstance(data, Cohort) and not settings and changes.keys() == {"where"}:
        return data.where(Settings(**changes).where)
    settings = settings_of(data, settings, changes)
    return data if isinstance(data, Cohort) else cohort_of(dataset_of(data, progress), settings, progress)


def check(data: Source) -> pd.DataFrame:
    """Damaged files, copies, conflicts, doubtful masks, and whether source or size gives the diagnosis away.

    Parameters
    ----------
    data
        As for ``measure``.

    Returns
    -------
    A table with a row for each finding.

    Examples
    --------
    >>> findings = ma.check("practice")
    """
    dataset = dataset_of(data)
    return findings_table(check_data(dataset, measure(dataset), damaged_lesions(dataset)), dataset)


def columns(data: Source) -> pd.DataFrame:
    """How each column of the label tables is read.

    Parameters
    ----------
    data
        As for ``measure``. ``load`` takes the answers to its questions.

    Returns
    -------
    A row a column: its ``type``, its range or levels, their ``counts``, how many lesions lack it, the cells that are
    ``unreadable``, and any open ``question``.

    Examples
    --------
    >>> ma.columns(ma.load("clinic", type={"site": "category"}, missing={"age": 999}))  # doctest: +SKIP
    """
    return columns_table(dataset_of(data))


def photograph(path: str | Path, border: Border | Sequence[Point] | None = None) -> Dataset:
    """One photograph, as the dashboard analyses it: held in memory, without its name or any mask beside it.

    Parameters
    ----------
    path
        The photograph's file.
    border
        Points around the lesion: x and y, as fractions of the photograph. By default, its border is found.

    Returns
    -------
    A ``Dataset`` of one lesion.

    Examples
    --------
    >>> ma.predict(ma.photograph("mole.jpg"))  # doctest: +SKIP
    """
    try:
        content = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise MelanalysisError(f"The photograph “{path}” cannot be read: {error.strerror}.") from error
    dataset = from_file("photograph", content)
    return dataset if border is None else dataset.edited(edits.set_border(dataset[0], checked_border(border)))


def colours(
    data: Data, settings: Settings | None = None, *, progress: Progress = silent, **changes: Any
) -> pd.DataFrame:
    """The six colours in each lesion, diagnosed or not: their shares of it, and whether it shows them.

    Parameters
    ----------
    data, settings, progress, **changes
        As for ``measure``.

    Returns
    -------
    A table with a row a lesion.

    Examples
    --------
    >>> ma.colours("practice").columns[:3].tolist()
    ['image', 'white', 'red']
    """
    lesions = list(measure(data, settings, progress=progress, **changes).by_id.values())
    return pd.DataFrame({"image": [x.image for x in lesions]}).join(colours_table(lesions, progress))
