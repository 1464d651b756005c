"""Models that are frozen before their threshold is set or their test is made."""

from dataclasses import replace

import numpy as np
from sklearn.base import clone

from melanalysis.datasets.copies import Seen
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.cross_validation import cohort_folds, score_splits
from melanalysis.evaluation.held_out import Evaluation, ScoredSplit
from melanalysis.features.clinical import CLINICAL_FEATURES
from melanalysis.features.cohort import Cohort
from melanalysis.models.base import LesionModel, pick
from melanalysis.models.graded import GradedModel, train_graded_map, with_key_colours
from melanalysis.models.thresholds import Rule, lesions_needed
from melanalysis.models.trained import TrainedModel, cost_of, require_enough
from melanalysis.models.typicality import Typicality
from melanalysis.progress import Progress, silent, tracked
from melanalysis.splits import one_a_group

_LEAST_TO_TRAIN = 10


def finish(model: LesionModel, cohort: Cohort, rule: Rule | None, progress: Progress = silent) -> TrainedModel:
    """Train on all the lesions or, for a cautious threshold, on all but those that are kept back to set it."""
    cohort.require(3)
    model.prepare(cohort.lesions, progress)
    CLINICAL_FEATURES.of(cohort.lesions, progress)
    train = np.arange(len(cohort.lesions))
    if rule and rule.kind == "cautious":
        train, _ = _keep_back(cohort, train, rule)
    lesions, melanoma = pick(cohort.lesions, train), cohort.melanoma[train]
    fitted = clone(model).fit(lesions, melanoma)
    scores = fitted.threshold_scores_ if cohort.settings.cross_fit else fitted.cross_fitted(lesions)
    used = replace(cohort, lesions=lesions, set_aside=())
    trained = TrainedModel(
        fitted,
        Typicality.of(lesions),
        (np.sort(scores[melanoma]), np.sort(scores[~melanoma])),
        Seen.of([lesion.lesion for lesion in lesions]),
        cohort.kind,
        cohort.synthetic,
        card=f"{'Synthetic data. ' * cohort.synthetic}Trained on {used.describe()}",
    )
    if isinstance(fitted, GradedModel):
        trained = replace(trained, graded_map=with_key_colours(fitted.map_, lesions, melanoma))
    elif model.name != "colour":
        trained = replace(trained, graded_map=train_graded_map(lesions, melanoma, cohort.settings))
    if rule is None:
        return trained
    if rule.kind == "cautious":
        return trained.with_threshold(cohort, rule)
    require_enough(rule, int(melanoma.sum()), int((~melanoma).sum()))
    threshold = fitted.threshold(rule)
    note = f"Set for {rule}, on its training lesions.{cost_of(threshold, trained.known_scores[0])}"
    return replace(trained, threshold=threshold, threshold_note=note)


def cautious_evaluation(model: LesionModel, cohort: Cohort, rule: Rule, progress: Progress = silent) -> Evaluation:
    """What a cautious threshold costs: each fold keeps lesions back to set it, just as ``finish`` does."""
    model.prepare(cohort.lesions, progress)
    folds, splits, nothing = cohort_folds(cohort), [], np.empty(0, int)
    for rest, test in tracked(folds, len(folds), "Training and testing", progress):
        train, kept = _keep_back(cohort, rest, rule)
        fitted = clone(model).learn(pick(cohort.lesions, train), cohort.melanoma[train])
        fitted.threshold_scores_, fitted.melanoma_ = (
            fitted.decision_function(pick(cohort.lesions, kept)),
            cohort.melanoma[kept],
        )
        splits.append(
            ScoredSplit(fitted, kept, test, fitted.decision_function(pick(cohort.lesions, test)), nothing, np.empty(0))
        )
    return Evaluation(cohort, splits, rule)


def transfer(model: LesionModel, home: Cohort, away: Cohort, rule: Rule, progress: Progress = silent) -> Evaluation:
    """Train and set the threshold on one data set, and test on another, less any photographs that both have."""
    home.require(3)
    unseen = away.without(Seen.of([lesion.lesion for lesion in home.lesions]))
    if away.lesions and not unseen.lesions:
        raise MelanalysisError("Every photograph to test on is also among those to train on.")
    unseen.require(1)
    both = replace(home, lesions=[*home.lesions, *unseen.lesions], set_aside=unseen.set_aside)
    train, test = np.split(np.arange(len(both.lesions)), [len(home.lesions)])
    evaluation = score_splits(model, both, [(train, test)], [np.arange(len(unseen.set_aside))], rule, progress)
    return replace(evaluation, tested_on=unseen)


def _keep_back(cohort: Cohort, available: np.ndarray, rule: Rule) -> tuple[np.ndarray, np.ndarray]:
    """Lesions to train on; and one non-melanoma from each of a third of the groups, or as many as the rule needs."""
    groups = [lesion.lesion.group for lesion in cohort.lesions]
    with_melanoma = {groups[index] for index in available[cohort.melanoma[available]]}
    spare = one_a_group(
        np.array([i for i in available if groups[i] not in with_melanoma], int), groups, cohort.settings.seed
    )
    require_enough(rule, 0, max(0, len(spare) - _LEAST_TO_TRAIN))
    kept = spare[: max(int(lesions_needed(rule)[1]), len(spare) // 3)]
    taken = {groups[index] for index in kept}
    return np.array([index for index in available if groups[index] not in taken]), kept
