"""Any scorer with a threshold, as a scikit-learn classifier."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from melanalysis.datasets.targets import target_named
from melanalysis.errors import MelanalysisError
from melanalysis.features.cohort import Cohort
from melanalysis.models.base import Lesions
from melanalysis.models.fitting import fit_scorer
from melanalysis.models.resolving import Features, Model, applied_to, scorer_named
from melanalysis.models.thresholds import Rule
from melanalysis.progress import silent
from melanalysis.settings import Settings


class LesionClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier whose ``X`` is a sequence of measured lesions.

    Parameters
    ----------
    model
        The score, named as for ``evaluate``.
    settings
        The method's constants. The lesions must have been measured with the same.
    features
        The tree's.
    budget
        A false-positive rate for ``predict`` to keep. Without one, it flags at the equal-rate threshold.

    Attributes
    ----------
    scorer_, threshold_, classes_
        The fitted scorer, its threshold from cross-fitted scores, and the two classes.

    Examples
    --------
    >>> lesions = ma.measure("practice")
    >>> classifier = ma.LesionClassifier("graded").fit(lesions.lesions, lesions.melanoma)
    >>> classifier.predict(lesions.lesions).shape
    (130,)
    """

    def __init__(
        self,
        model: Model = "graded",
        settings: Settings = Settings(),
        features: Features = None,
        budget: float | None = None,
    ) -> None:
        self.model = model
        self.settings = settings
        self.features = features
        self.budget = budget

    def fit(self, X: Lesions, y: ArrayLike | None = None) -> Self:
        """Learn the score and its threshold. ``y`` is true or 1 for a melanoma; by default, as diagnosed."""
        y = np.asarray(
            [lesion.diagnosis in target_named(self.settings.target).diagnoses for lesion in X] if y is None else y
        )
        if np.unique(y).tolist() != [0, 1] or y.shape != (len(X),):
            raise MelanalysisError(
                "Training needs a class for each lesion, with both melanomas (True or 1) and others (False or 0)."
            )
        rule, scorer = Rule.of(self.budget), scorer_named(self.model, self.settings, self.features)
        scorer = applied_to(scorer, Cohort(self.settings, list(X)))[0]
        scorer.prepare(list(X), silent)
        fit = fit_scorer(scorer, list(X), y.astype(bool), np.arange(len(y)), rule)
        self.scorer_, self.threshold_, self.classes_ = fit.scorer, fit.threshold(rule), np.unique(y)
        return self

    def decision_function(self, X: Lesions) -> np.ndarray:
        """(n,) each lesion's score. The higher, the more like melanoma."""
        check_is_fitted(self)
        return self.scorer_.decision_function(list(X))

    def predict(self, X: Lesions) -> np.ndarray:
        """(n,) the melanoma class where a score is above the threshold. One that equals it is not flagged."""
        flagged = self.decision_function(X) > self.threshold_
        return self.classes_[flagged.astype(int)]
