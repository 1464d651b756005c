"""Fitting a scorer together with the scores from which its threshold is chosen. Every way in goes through here."""

from copy import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from melanalysis.errors import MelanalysisError
from melanalysis.models.base import Lesions, Scorer, pick
from melanalysis.models.thresholds import Rule, lesions_needed, require_enough, threshold_from
from melanalysis.splits import one_a_group

_LEAST_TO_TRAIN = 10


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted scorer. Indices are into the lesions that ``fit_scorer`` was given."""

    scorer: Scorer
    train: np.ndarray
    calibration: np.ndarray
    """The lesions that set the threshold: the training lesions, unless the rule keeps some apart."""
    scores: np.ndarray
    """Theirs, from scorers that never saw their group or, as published, from this one."""
    positive: np.ndarray
    """Which of them are what is looked for."""

    def rates(self, thresholds: np.ndarray) -> np.ndarray:
        """(2, k) their sensitivity and specificity."""
        above = self.scores[:, None] > thresholds
        return np.array([above[self.positive].mean(axis=0), 1 - above[~self.positive].mean(axis=0)])

    def threshold(self, rule: Rule) -> float:
        return threshold_from(rule, self.scores, self.positive, self.scorer.threshold_steps)


def fit_scorer(scorer: Scorer, lesions: Lesions, positive: np.ndarray, available: np.ndarray, rule: Rule) -> Fit:
    """Fit a copy of ``scorer``.

    Parameters
    ----------
    lesions, positive
        Lesions, and whether each is what is looked for.
    available
        The indices of those that may be learned from.
    rule
        A cautious rule keeps lesions apart from training, one a patient, to set its threshold. Any other rule can be
        applied to the result afterwards.
    """
    train = calibration = available
    if rule.kind == "cautious":
        train, calibration = _kept_apart(scorer, lesions, positive, available, rule)
    X, y = pick(lesions, train), positive[train]
    fitted = copy(scorer)
    fitted.fit(X, y)
    if rule.kind == "cautious":
        scores = fitted.decision_function(pick(lesions, calibration))
    else:
        scores = fitted.cross_fitted_scores(X, y) if scorer.settings.cross_fit else fitted.training_scores(X)
    return Fit(fitted, train, calibration, as_scores(scores), positive[calibration])


def as_scores(values: ArrayLike) -> np.ndarray:
    """A missing score is above no threshold, and would count as a lesion that is cleared."""
    scores = np.asarray(values, float)
    if np.isnan(scores).any():
        raise MelanalysisError("The model gives some lesions no score (NaN). Score each, or leave them out with where.")
    return scores


def _kept_apart(
    scorer: Scorer, lesions: Lesions, positive: np.ndarray, available: np.ndarray, rule: Rule
) -> tuple[np.ndarray, np.ndarray]:
    """Lesions to train on; and one of the other class from each of a third of the groups, or as many as the rule needs.

    A scorer that learns nothing can spare every group.
    """
    groups, seed = [lesion.group for lesion in lesions], scorer.settings.seed
    if not scorer.learns:
        kept = one_a_group(available[~positive[available]], groups, seed)
        require_enough(rule, 0, len(kept))
        return available, kept
    with_case = {groups[index] for index in available[positive[available]]}
    spare = one_a_group(np.array([i for i in available if groups[i] not in with_case], int), groups, seed)
    require_enough(rule, 0, max(0, len(spare) - _LEAST_TO_TRAIN))
    kept = spare[: max(int(lesions_needed(rule)[1]), len(spare) // 3)]
    taken = {groups[index] for index in kept}
    return np.array([index for index in available if groups[index] not in taken]), kept
