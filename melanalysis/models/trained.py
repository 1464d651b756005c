"""A finished model: frozen, with its threshold and all that is needed to read its scores. It holds no names or ids."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from melanalysis.colour.graded_map import GradedMap
from melanalysis.datasets.copies import PhotographHashes
from melanalysis.datasets.dataset import BOTH, Dataset
from melanalysis.datasets.targets import MELANOMA, target_named
from melanalysis.display import Displayed
from melanalysis.errors import MelanalysisError
from melanalysis.features.embeddings import EMBEDDINGS
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.lesion import Lesion
from melanalysis.models import files
from melanalysis.models.base import Lesions, Opinion, Scorer
from melanalysis.models.differential import Differential
from melanalysis.models.predicting import Assessment, assessed, predictions, with_opinions
from melanalysis.models.thresholds import USUAL_BUDGET, Rule, threshold_from
from melanalysis.models.typicality import Typicality
from melanalysis.models.verdicts import verdicts
from melanalysis.progress import Progress, silent
from melanalysis.settings import Settings
from melanalysis.storage.archives import Archived

OTHERS = "others"
"""In a promise, the lesions that its target was compared with."""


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
        "clinical", "dermoscopic" or "both", if it expects one kind of photograph or the two together.
    card
        What it was trained on and how well it did, in a few sentences.
    graded_map
        The graded colour map of its training lesions. A model of the paper's colour score has none.
    known_scores
        Ascending scores of known lesions of its target and of others, none from a model that had seen them. They
        are those on which its threshold was set.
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
    promised: Mapping[str, Sequence[int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "rule", self.rule and self.rule.on(self.scorer.identity))

    @property
    def settings(self) -> Settings:
        return self.scorer.settings

    @property
    def promise(self) -> Mapping[str, Sequence[int]]:
        """For each kind of cancer, and the "others": how many were flagged where its threshold was set, of how many."""
        if self.promised or self.threshold is None:
            return self.promised
        known = zip((self.target, OTHERS), self.known_scores, strict=True)  # all that earlier releases kept
        return {name: (int((scores > self.threshold).sum()), len(scores)) for name, scores in known}

    @property
    def is_starter(self) -> bool:
        """Whether it is one as it ships, with no threshold."""
        return self.threshold is None and self.weighs_diagnoses

    def for_target(self, target: str) -> TrainedModel:
        """A starter looks for "melanoma" or for any "cancer", as it is asked. Any other model stays as it is."""
        from melanalysis.models.starters import starter_of

        if not self.is_starter or target == self.target:
            return self
        if not isinstance(self.scorer, Differential):
            return starter_of(BOTH, EMBEDDINGS in self.scorer.feature_sets, target)
        scorer = self.scorer.for_target(target)
        return replace(self, scorer=scorer, target=target, known_scores=scorer.known_scores())

    def beside(self, kind: str = "") -> TrainedModel:
        """The starter that gives its lesions their differential. ``kind`` counts if the model expects none."""
        from melanalysis.models.starters import starter_of  # they are models of this class

        return starter_of(self.kind or kind, EMBEDDINGS in self.scorer.feature_sets)

    def threshold_under(self, rule: Rule) -> float:
        """Its own threshold or, if it has none, the one that this rule sets among its known lesions."""
        if self.threshold is not None:
            return self.threshold
        positive = np.repeat([True, False], list(map(len, self.known_scores)))
        return threshold_from(rule, np.concatenate(self.known_scores), positive)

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
        model, lesions = self.for_kind(kind), list(lesions)
        assessments = assessed(model.scorer, lesions, model.typicality, progress, both=model.kind == BOTH)
        assessments = [replace(assessment, kind=kind) for assessment in assessments]
        return with_opinions(assessments, model.scorer, model.beside(kind).scorer, progress)

    def predict(self, dataset: Dataset, progress: Progress = silent) -> pd.DataFrame:
        """A row a lesion. ``problem`` says why one has no score, and ``doubt`` why its score may mean little."""
        model = self.for_kind(dataset.kind)
        return model.tabulated(model.assess(dataset, dataset.kind, progress), dataset.synthetic)

    def tabulated(
        self, assessments: Sequence[Assessment], synthetic: bool = False, rule: Rule = USUAL_BUDGET
    ) -> pd.DataFrame:
        """What ``assess`` found, as the table of ``predict``. Without a threshold, verdicts go by the ``rule``."""
        scores = np.array([assessment.score for assessment in assessments], float)
        ranks = np.where(np.isnan(scores)[:, None], np.nan, self.ranks(scores).round(3))
        above = [None if x.score is None or self.threshold is None else x.score > self.threshold for x in assessments]
        seen = self.trained_on.among([assessment.lesion for assessment in assessments])
        table = predictions(assessments, seen, self.synthetic or synthetic)
        table.insert(2, "above_threshold", pd.array(above, "boolean"))
        table.insert(3, "rank", ranks[:, 1])
        table.insert(4, "rank_among_melanomas", ranks[:, 0])
        melanoma, cancer = (
            np.array([getattr(x, f"{name}_score") for x in assessments], float) for name in ("melanoma", "cancer")
        )
        table.insert(5, "cancer_score", scores if self.target == "cancer" else cancer)
        table.insert(6, "likeliest", [assessment.likeliest for assessment in assessments])
        table.insert(7, "verdict", [verdict.words for verdict in verdicts(self, assessments, rule)])
        table["score"] = melanoma if self.weighs_diagnoses else scores
        return table if self.target == "melanoma" else table.assign(target=self.target)

    @property
    def weighs_diagnoses(self) -> bool:
        """Whether it is a starter, with or without a threshold."""
        return all(isinstance(part, Differential) for part in self.scorer.parts.values() or [self.scorer])

    def for_kind(self, kind: str) -> TrainedModel:
        """Itself, if it suits this kind of photograph. For both kinds, a starter stands for the pair of them."""
        if kind == BOTH and self.is_starter:
            return replace(self, kind=BOTH).beside().for_target(self.target)
        if kind and kind != self.kind and (self.kind or kind == BOTH):
            expected, given = (
                f"{one} photographs".replace(f"{BOTH} ", "both kinds of ") for one in (self.kind or "single", kind)
            )
            raise MelanalysisError(f"The model expects {expected}, and these are {given}.")
        return self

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
        target = "melanoma" if target_named(self.settings.target) == MELANOMA else "cancer"
        self.trained = trained = trained.for_target(target)
        self.title = trained.scorer.title + ("" if trained.is_starter else ", as trained")
        self.score_range, self.seen = trained.scorer.score_range, trained.trained_on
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

    def explain(self, lesion: MeasuredLesion) -> pd.DataFrame | None:
        return self.fitted.explain(lesion)

    def colour_weights(self, lesion: MeasuredLesion) -> np.ndarray | None:
        return self.fitted.colour_weights(lesion)

    def opinion(self, X: Lesions) -> Opinion | None:
        return self.fitted.opinion(X)

    @property
    def fitted(self) -> Scorer:
        return self.trained.scorer

    @property
    def threshold_steps(self) -> np.ndarray | None:
        return self.trained.scorer.threshold_steps
