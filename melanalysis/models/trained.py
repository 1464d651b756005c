"""A finished model: frozen, with its threshold and all that is needed to read its scores. It holds no names or ids."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from melanalysis.colour.graded_map import GradedMap
from melanalysis.datasets.copies import PhotographHashes
from melanalysis.datasets.dataset import Dataset
from melanalysis.display import Displayed
from melanalysis.errors import MelanalysisError
from melanalysis.imaging.lesion import Lesion
from melanalysis.models import files
from melanalysis.models.base import Lesions, Scorer
from melanalysis.models.predicting import Assessment, assessed, predictions
from melanalysis.models.thresholds import Rule
from melanalysis.models.typicality import Typicality
from melanalysis.progress import Progress, silent
from melanalysis.settings import Settings
from melanalysis.storage.archives import Archived


@dataclass(frozen=True, eq=False, repr=False)
class TrainedModel(Archived, Displayed):
    """A finished model, from ``train_model`` or ``load_model``.

    Attributes
    ----------
    threshold
        A lesion is flagged if its score is above this. None in a starter, until one is set.
    rule
        The rule by which the threshold was set.
    target
        What it looks for, such as "melanoma" or "cancer".
    kind
        "clinical" or "dermoscopic", if it expects one kind of photograph.
    card
        What it was trained on and how well it did, in a few sentences.
    graded_map
        The graded colour map of its training lesions. A model of the paper's colour score has none.
    known_scores
        Ascending scores of known lesions of its target and of others, none from a model that had seen them. They are
        those
        on which its threshold was set.
    trained_on, threshold_from
        Hashes of the photographs that it was trained on, and of any others that set its threshold.

    Examples
    --------
    >>> model = ma.train_model("practice", "graded", budget=0.2)
    >>> model.predict(ma.load("practice")).columns[:3].tolist()
    ['image', 'score', 'above_threshold']
    """

    FORMAT = ("melanalysis model", 3)

    scorer: Scorer
    typicality: Typicality
    known_scores: tuple[np.ndarray, np.ndarray]
    trained_on: PhotographHashes
    kind: str = ""
    synthetic: bool = False
    threshold: float | None = None
    threshold_note: str = ""
    card: str = ""
    threshold_from: PhotographHashes = field(default_factory=PhotographHashes)
    graded_map: GradedMap | None = None
    rule: Rule | None = None
    target: str = "melanoma"

    def __post_init__(self) -> None:
        object.__setattr__(self, "rule", self.rule and self.rule.on(self.scorer.identity))

    @property
    def settings(self) -> Settings:
        return self.scorer.settings

    def ranks(self, scores: np.ndarray) -> np.ndarray:
        """(n, 2): the share of known lesions of its target, and of others, that score lower. A tie counts half."""
        below = [
            (np.searchsorted(known, scores) + np.searchsorted(known, scores, "right")) / (2 * len(known))
            for known in self.known_scores
        ]
        return np.array(below).T

    def assess(self, lesions: Iterable[Lesion], kind: str = "", progress: Progress = silent) -> list[Assessment]:
        """Measure, check and score lesions.

        Parameters
        ----------
        lesions
            A data set, or some of its lesions.
        kind
            Their kind of photograph, if known. It must be the one that the model expects.
        progress
            Called as the work goes on.
        """
        if kind and self.kind and kind != self.kind:
            raise MelanalysisError(f"The model expects {self.kind} photographs, and these are {kind}.")
        return assessed(self.scorer, list(lesions), self.typicality, progress)

    def predict(self, dataset: Dataset, progress: Progress = silent) -> pd.DataFrame:
        """A row a lesion. ``problem`` says why one has no score, and ``doubt`` why its score may mean little."""
        assessments = self.assess(dataset, dataset.kind, progress)
        scores = np.array([assessment.score for assessment in assessments], float)
        ranks = np.where(np.isnan(scores)[:, None], np.nan, self.ranks(scores).round(3))
        above = [None if x.score is None or self.threshold is None else x.score > self.threshold for x in assessments]
        table = predictions(assessments, self.trained_on.among(dataset.lesions), self.synthetic or dataset.synthetic)
        table.insert(2, "above_threshold", pd.array(above, "boolean"))
        table.insert(3, "rank", ranks[:, 1])
        table.insert(4, "rank_among_melanomas", ranks[:, 0])
        return table

    def state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return files.state_of(**vars(self))

    @classmethod
    def from_state(cls, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        return cls(**files.fields_of(header, arrays))


class FrozenScorer(Scorer):
    """A finished model's score, which ``fit`` leaves as it is. Its lesions are measured as the model's own were."""

    learns = False

    def __init__(self, trained: TrainedModel, settings: Settings = Settings()) -> None:
        own = {"region": trained.settings.region, **trained.settings.measuring()}
        if not settings.target and trained.target != "melanoma":
            own["target"] = trained.target
        super().__init__(replace(settings, **own))
        self.trained = trained
        self.title, self.score_range = f"{trained.scorer.title}, as trained", trained.scorer.score_range
        self.feature_sets = trained.scorer.feature_sets
        self.method, self.saved_threshold = trained.scorer.method, trained.threshold

    @property
    def identity(self) -> str:
        return self.trained.scorer.identity

    def prepare(self, lesions: Lesions, progress: Progress) -> None:
        self.trained.scorer.prepare(lesions, progress)

    def fit(self, X: Lesions, y: np.ndarray) -> Self:
        return self

    def cross_fitted_scores(self, X: Lesions, y: np.ndarray) -> np.ndarray:
        return self.decision_function(X)

    def decision_function(self, X: Lesions) -> np.ndarray:
        return self.trained.scorer.decision_function(X)

    @property
    def threshold_steps(self) -> np.ndarray | None:
        return self.trained.scorer.threshold_steps
