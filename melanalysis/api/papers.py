"""The two papers' own analyses."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from melanalysis.api.arguments import Data, settings_of
from melanalysis.api.data import measure
from melanalysis.evaluation.cross_validation import cross_validate
from melanalysis.evaluation.feature_study import FeatureStudy, study_features
from melanalysis.evaluation.selection import Selection, select_features
from melanalysis.evaluation.tree_errors import TreeErrors
from melanalysis.evaluation.trials import Trials, run_trials
from melanalysis.features.catalogue import NINETEEN
from melanalysis.features.cohort import Cohort
from melanalysis.models.resolving import scorer_named
from melanalysis.models.thresholds import Rule
from melanalysis.models.tree import OWN_ANSWER, TreeModel
from melanalysis.progress import Progress, silent
from melanalysis.settings import Settings


def trials(
    data: Data,
    settings: Settings | None = None,
    *,
    budget: float | None = None,
    progress: Progress = silent,
    **changes: Any,
) -> Trials:
    """The first paper's 18 trials of percent melanoma colour.

    Parameters
    ----------
    data, settings, progress, **changes
        As for ``measure``.
    budget
        A false-positive rate to keep. Without one, the equal-rate threshold.

    Returns
    -------
    ``Trials``, which is an ``Evaluation`` too.

    Examples
    --------
    >>> ma.trials("practice", trials=2).trials().index.tolist()
    ['1', '2', 'Average', 'The paper']
    """
    rule = Rule.of(budget)
    return run_trials(measure(data, settings, progress=progress, **changes), rule, progress)


def study(data: Data, settings: Settings | None = None, *, progress: Progress = silent, **changes: Any) -> FeatureStudy:
    """Every lesion's features, in ``.table``, with their summary, correlations and ranking.

    Parameters
    ----------
    data, settings, progress, **changes
        As for ``measure``.

    Returns
    -------
    A ``FeatureStudy``.

    Examples
    --------
    >>> ma.study("practice").correlations().shape
    (19, 19)
    """
    return study_features(measure(data, settings, progress=progress, **changes), progress)


def tree_errors(
    data: Data, features: Sequence[str] | str = NINETEEN, settings: Settings | None = None, **changes: Any
) -> TreeErrors:
    """The second paper's held-out error rates for a C4.5 tree.

    Parameters
    ----------
    data, settings, **changes
        As for ``select``.
    features
        The tree's. If they were picked on these lesions, the error is flattered: ``select`` gives an honest one.

    Returns
    -------
    ``TreeErrors``.

    Examples
    --------
    >>> ma.tree_errors("practice", "F1,F2").error.value < 0.5
    True
    """
    cohort = measure_for_trees(data, settings, **changes)
    return TreeErrors(cross_validate(scorer_named("tree", cohort.settings, features), cohort, OWN_ANSWER))


def tree(
    data: Data, features: Sequence[str] | str = NINETEEN, settings: Settings | None = None, **changes: Any
) -> TreeModel:
    """The C4.5 tree of all the lesions, to ``plot`` or to read as ``.rules()``.

    Parameters
    ----------
    data, features, settings, **changes
        As for ``tree_errors``.

    Returns
    -------
    The fitted tree.

    Examples
    --------
    >>> ma.tree("practice", "F1,F2").rules().columns.tolist()
    ['if', 'then', 'melanomas', 'others']
    """
    cohort = measure_for_trees(data, settings, **changes)
    cohort.require(2)
    return TreeModel(cohort.settings, features).fit(cohort.lesions, cohort.melanoma)


def select(data: Data, settings: Settings | None = None, *, progress: Progress = silent, **changes: Any) -> Selection:
    """The second paper's backward elimination, with an error that the selection had no part in.

    Parameters
    ----------
    data, settings, progress, **changes
        As for ``measure``. As published, melanoma is compared with all other lesions unless ``against`` is given.

    Returns
    -------
    A ``Selection``.

    Examples
    --------
    >>> ma.select("practice").kept  # doctest: +SKIP
    """
    return select_features(measure_for_trees(data, settings, progress=progress, **changes), progress)


def measure_for_trees(
    data: Data, settings: Settings | None = None, *, progress: Progress = silent, **changes: Any
) -> Cohort:
    """As ``measure``, but the second paper's protocol compares melanoma with all other lesions, cancers too."""
    settings = settings_of(data, settings, changes)
    if settings.published and not settings.against:
        settings = replace(settings, against="all")
    cohort = data if isinstance(data, Cohort) else measure(data, settings, progress=progress)
    cohort.require_melanoma("The paper's tree")
    return cohort
