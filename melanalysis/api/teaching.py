"""A class, and its hand-out."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from melanalysis.api.arguments import Data, dataset_of
from melanalysis.api.data import measure
from melanalysis.datasets.dataset import Dataset
from melanalysis.features.cohort import Cohort
from melanalysis.progress import Progress, silent
from melanalysis.reporting.lesson.pack import Pack, build_pack
from melanalysis.settings import Settings
from melanalysis.teaching.course import Course
from melanalysis.teaching.findings import find
from melanalysis.teaching.histories import DETAILS
from melanalysis.teaching.lesson_text import LessonText, read_text, text_for
from melanalysis.teaching.picks import saved_picks


def teach(
    data: Data,
    settings: Settings | None = None,
    *,
    cases: int = Course.count,
    difficulty: str = Course.difficulty,
    credit: str = "",
    text: LessonText | str | Path | None = None,
    show: Sequence[str] | str = (),
    progress: Progress = silent,
    **changes: Any,
) -> Course:
    """A class: the atlas's ``findings`` and the quiz's ``cases``. It heeds the saved vetoes, notes and text.

    Parameters
    ----------
    data, settings, progress, **changes
        As for ``measure``.
    cases, difficulty
        How many cases the quiz has, from 8 to 300, and how misleading their colours are.
    credit
        Whose photographs they are. By default, the data set's own credit.
    text
        A TOML file of the lesson's words, in place of the saved ones.
    show
        What each case also shows: any of "age", "sex", "site", "thickness" and "both-kinds"; and
        columns of findings, such as "veil", which are told with the answer.

    Returns
    -------
    A ``Course``.

    Examples
    --------
    >>> course = ma.teach("practice", cases=20)
    >>> "blue-grey" in course.findings.table().index
    True
    """
    data = data if isinstance(data, Cohort) else dataset_of(data, progress)
    cohort = measure(data, settings, progress=progress, **changes)
    text = read_text(text) if isinstance(text, str | Path) else text
    findings = find(cohort, progress)
    credit = credit or (data.stated_credit if isinstance(data, Dataset) else "")
    names = [word for name in cohort.all_variables.listed(show) for word in _details_in(name)]
    details = tuple(name if name in DETAILS else findings.signs.title_for(name) for name in names)
    return Course(findings, credit, cases, difficulty, saved_picks(), text or text_for(cohort.kind), details)


def _details_in(name: str) -> list[str]:
    """Ours may be given with spaces between them. A column's title may have spaces in it."""
    words = name.casefold().split()
    return words if set(words) <= DETAILS.keys() else [name]


def lesson(course: Course | Data, progress: Progress = silent) -> Pack:
    """The class as one offline file, to ``save``; or under a name that ends in ``.pptx``, as a PowerPoint deck.

    Parameters
    ----------
    course
        What ``teach`` returned; or a data set, for its default class.
    progress
        As for ``measure``.

    Returns
    -------
    The pack. Nothing is written until it is saved.

    Examples
    --------
    >>> ma.lesson("practice").save("class.html")  # doctest: +SKIP
    """
    return build_pack(course if isinstance(course, Course) else teach(course, progress=progress), progress)
