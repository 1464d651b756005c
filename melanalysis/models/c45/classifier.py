"""The tree as a scikit-learn estimator."""

from numbers import Integral, Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from melanalysis.models.c45.growing import TrainingTable


class C45Classifier(ClassifierMixin, BaseEstimator):
    """A C4.5 release 8 decision tree on numeric features. The defaults are those of Weka's `J48 -C 0.25 -M 2`.

    NaN is a missing value, in fitting and in prediction. As in J48, values within 1e-5 of each other are never
    separated, so rescale a feature whose differences are that small.

    Parameters
    ----------
    confidence
        Above 0 and at most 0.5. Smaller values prune more (J48's `-C`).
    min_leaf
        The fewest cases on each side of a cut (`-M`). Large nodes ask for a tenth of their mean class, up to 25.
    prune
        Whether to prune by expected errors (`-U` if not). Subtrees that correct no training error go either way.
    subtree_raising
        Whether pruning may replace a subtree by its heavier branch (`-S` if not).

    Attributes
    ----------
    classes_
        The sorted class labels.
    tree_
        The root `Node`, whose counts are in the order of `classes_`.

    Examples
    --------
    >>> ma.C45Classifier().fit([[1], [2], [8], [9]], ["no", "no", "yes", "yes"]).predict([[7]]).tolist()
    ['yes']
    """

    def __init__(
        self, confidence: float = 0.25, min_leaf: int = 2, prune: bool = True, subtree_raising: bool = True
    ) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.prune = prune
        self.subtree_raising = subtree_raising

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_settings()
        table, labels = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        training = TrainingTable(table, codes, len(self.classes_), self.min_leaf)
        self.tree_ = training.tree(confidence=self.confidence, prune=self.prune, subtree_raising=self.subtree_raising)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The class shares (n, classes) of the training cases in each row's leaf."""
        check_is_fitted(self)
        table = validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite="allow-nan")
        return self.tree_.probabilities(table)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class of each row. The first in `classes_` wins a tie."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _check_settings(self) -> None:
        if not isinstance(self.confidence, Real) or not 0 < self.confidence <= 0.5:
            raise ValueError(f"confidence must be above 0 and at most 0.5, not {self.confidence!r}.")
        if not isinstance(self.min_leaf, Integral) or self.min_leaf < 1:
            raise ValueError(f"min_leaf must be a whole number of at least 1, not {self.min_leaf!r}.")
        for name in "prune", "subtree_raising":
            if not isinstance(value := getattr(self, name), bool | np.bool_):
                raise ValueError(f"{name} must be True or False, not {value!r}.")
