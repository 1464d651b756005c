"""What every score has in common. A scorer knows nothing of thresholds."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.graded_map import GradedMap
from melanalysis.datasets.copies import PhotographHashes
from melanalysis.errors import MelanalysisError, NoPhotographsError
from melanalysis.features import network
from melanalysis.features.cohort import Cohort, split_units
from melanalysis.features.embeddings import EMBEDDINGS
from melanalysis.features.feature_set import FeatureSet
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.progress import Progress
from melanalysis.settings import SECTIONS, Settings
from melanalysis.splits import Split, grouped_folds

Lesions = Sequence[MeasuredLesion]

BASELINE = "Starting point"
"""In an explanation, the part of the score that is the same for every lesion."""


@dataclass(frozen=True)
class SavedScorer:
    """What a model file holds of its scorer."""

    arrays: dict[str, np.ndarray]
    colour_map: ColourMap | None
    graded_map: GradedMap | None
    parts: dict[str, Scorer] = field(default_factory=dict)


class Opinion(NamedTuple):
    """What a starter makes of some lesions: (n,) scores for melanoma and for any cancer, and (n, classes) logits."""

    melanoma: np.ndarray
    cancer: np.ndarray
    logits: np.ndarray


class Scorer(ABC):
    """Gives measured lesions a score, which is higher the more they are like what is looked for.

    Subclass it with ``fit``, ``decision_function`` and a ``title``, and pass one to ``evaluate`` as the ``model``.
    ``fit`` is called on shallow copies, so it must set its attributes afresh, and change none in place. Each lesion has
    a ``measurement``, with its skin's colour and its histograms, and can ``read_photograph()`` and ``read_mask()``.

    Parameters
    ----------
    settings
        The method's constants, and how its lesions are measured. ``evaluate`` passes its own.

    Examples
    --------
    >>> import numpy as np
    >>> class Area(ma.Scorer):
    ...     title, learns = "Area", False
    ...
    ...     def fit(self, X, y):
    ...         return self
    ...
    ...     def decision_function(self, X):
    ...         return np.array([lesion.histogram.area for lesion in X], float)
    >>> ma.evaluate("practice", model=Area()).title
    'Area'
    """

    name = ""
    title = "Score"
    method = ""
    """How a paper's methods would describe it, after "The score was"."""
    score_range: tuple[float, float] | None = None
    feature_sets: tuple[FeatureSet, ...] = ()
    """Those that it reads. A model file records their versions."""
    learns = True
    """False if ``fit`` changes nothing, so that its scores do not vary with the training lesions."""

    saved_threshold: float | None = None
    """The one that it comes with, if any."""
    seen = PhotographHashes()
    """The photographs that it has learned from before any ``fit``. It is never tested on them."""
    origin = ""
    """The identity of a score that it builds on."""
    column = ""
    """The title of the column that it is, if it is one."""

    def __init__(self, settings: Settings = Settings()) -> None:
        self.settings = settings

    @abstractmethod
    def fit(self, X: Lesions, y: np.ndarray) -> Self:
        """Learn from the lesions ``X``, where ``y`` is true for each that is looked for."""

    @abstractmethod
    def decision_function(self, X: Lesions) -> np.ndarray:
        """(n,) each lesion's score."""

    @property
    def identity(self) -> str:
        """What sets the scale of its scores. A threshold carries over only between scorers that share it."""
        ignored = (*SECTIONS["Testing"], "where", "against")
        settings = {name: value for name, value in self.settings.to_saved().items() if name not in ignored}
        plain = {name: value for name, value in vars(self).items() if isinstance(value, int | float | str)}
        parameters = {name: value for name, value in plain.items() if not name.endswith("_") and name != "title"}
        return repr((type(self).__name__, settings, parameters))

    def for_cohort(self, cohort: Cohort) -> tuple[Scorer, Cohort]:
        """The scorer as it applies to these lesions, and those of them that it can score."""
        if not cohort.has_photographs:
            raise NoPhotographsError
        return self, cohort

    def prepare(self, lesions: Lesions, progress: Progress) -> None:
        """Make any further measurements now, with progress, that would otherwise be made when first needed.

        To name a score that uses the image network is to ask for its weights, and nothing else fetches them.
        """
        if EMBEDDINGS in self.feature_sets:
            network.fetch(progress)
        for feature_set in self.feature_sets:
            feature_set.of(lesions, progress)

    def training_scores(self, X: Lesions) -> np.ndarray:
        """What it gives the lesions that it was fitted to."""
        return self.decision_function(X)

    def cross_fitted_scores(self, X: Lesions, y: np.ndarray) -> np.ndarray:
        """For the lesions that it was fitted to: each one's score from a like scorer that never saw its group."""
        scores = np.empty(len(X))
        for train, test in inner_folds(X, y, self.settings):
            fitted = copy(self)
            fitted.fit(pick(X, train), y[train])
            scores[test] = fitted.decision_function(pick(X, test))
        return scores

    def explain(self, lesion: MeasuredLesion) -> pd.DataFrame | None:
        """The parts of one lesion's score, each with a ``heading``, a ``feature`` and ``points``; or None."""
        return None

    def colour_weights(self, lesion: MeasuredLesion) -> np.ndarray | None:
        """For its heat map: what this score gives each cell of the lesion's colour profile, then an intercept."""
        return None

    def opinion(self, X: Lesions) -> Opinion | None:
        """None unless it rests on a starter."""
        return None

    @property
    def fitted(self) -> Scorer:
        """Itself, or the scorer that it only stands for."""
        return self

    @property
    def parts(self) -> dict[str, Scorer]:
        """The fitted scorers within it, which a file keeps too."""
        return {}

    @property
    def graded_map(self) -> GradedMap | None:
        """The graded map, if that is the score."""
        return None

    @property
    def threshold_steps(self) -> np.ndarray | None:
        """Fixed candidates for the equal-rate threshold, if the score has them."""
        return None

    @property
    def colour_map(self) -> ColourMap | None:
        """The paper's map, if the score rests on one."""
        return None

    def state(self) -> dict[str, np.ndarray]:
        """What a file must hold, beside the settings and the colour maps, for ``restore`` to score alike."""
        return {}

    def restore(self, saved: SavedScorer) -> None:
        """Become the fitted scorer that was saved. Raises ``ValueError`` if the file is misshapen."""
        raise MelanalysisError(f"{self.title} cannot be saved as a model.")


def pick(lesions: Lesions, indices: np.ndarray) -> list[MeasuredLesion]:
    return [lesions[index] for index in indices.tolist()]


def places_of(columns: Sequence[str], saved: Sequence[str]) -> list[int]:
    """Where each of today's columns lies among those that a file names. Raises ``ValueError`` if they are others."""
    if sorted(columns) != sorted(saved):
        raise ValueError("other columns")
    return [list(saved).index(column) for column in columns]


def inner_folds(lesions: Lesions, positive: np.ndarray, settings: Settings, by_diagnosis: bool = False) -> list[Split]:
    """Grouped folds within a training set, each of which leaves both classes to train on."""
    strata = [lesion.diagnosis or "" for lesion in lesions] if by_diagnosis else None
    folds = grouped_folds(positive, split_units(lesions, settings), settings.folds, settings.seed, strata)
    if not all(0 < positive[train].sum() < len(train) for train, _ in folds):
        raise MelanalysisError("Too few lesions: every training set needs each class from two or more patients.")
    return [(train, test) for train, test in folds if len(test)]
