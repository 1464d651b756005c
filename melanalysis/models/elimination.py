"""The second paper's backward elimination: of each correlated group, keep the members with which C4.5 errs least."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from melanalysis.features.catalogue import FEATURES, NINETEEN
from melanalysis.features.correlation import correlated_groups, correlations
from melanalysis.models.base import Lesions, inner_folds, pick
from melanalysis.models.c45 import Node, TrainingTable
from melanalysis.models.feature_rows import FeatureRows
from melanalysis.settings import Settings

LARGEST_EXHAUSTIVE_GROUP = 6

Features = tuple[str, ...]


@dataclass(frozen=True)
class Step:
    group: Features
    tried: dict[Features, float]
    """The error with each subset of the group that was tried, the whole group included."""
    kept: Features


@dataclass(frozen=True, eq=False)
class Elimination:
    """The errors here chose the features, so they flatter them."""

    start: Features
    start_error: float
    steps: list[Step]
    correlations: pd.DataFrame

    @property
    def kept(self) -> Features:
        dropped = {code for step in self.steps for code in step.group if code not in step.kept}
        return tuple(code for code in self.start if code not in dropped)

    def table(self) -> pd.DataFrame:
        """A row a step, after one for the start."""
        rows, left = [("", "", "", len(self.start), 1, self.start_error)], len(self.start)
        for step in self.steps:
            dropped = [code for code in step.group if code not in step.kept]
            left -= len(dropped)
            listed = (" ".join(step.group), " ".join(step.kept), " ".join(dropped))
            rows.append((listed[0], listed[1], listed[2], left, len(step.tried), step.tried[step.kept]))
        columns = ["group", "kept", "dropped", "features_left", "subsets_tried", "error"]
        return pd.DataFrame(rows, columns=columns).rename_axis("step")

    def reasons(self) -> dict[str, str]:
        """Why each feature went."""
        reasons = {}
        for step in self.steps:
            for code in (code for code in step.group if code not in step.kept):
                twin = self.correlations.loc[code, [other for other in step.group if other != code]].abs().idxmax()
                best, without = (
                    min(error for subset, error in step.tried.items() if code in subset),
                    step.tried[step.kept],
                )
                verdict = "a tie goes to fewer or earlier features" if best == without else f"{without:.1%} without it"
                reasons[code] = (
                    f"It repeats {FEATURES[twin].title} (r = {self.correlations.loc[code, twin]:.2f}). "
                    f"The least error with it was {best:.1%}; {verdict}."
                )
        return reasons


def grow(table: np.ndarray, melanoma: np.ndarray, settings: Settings) -> Node:
    return TrainingTable(table, melanoma, min_leaf=settings.tree_min_leaf).tree(confidence=settings.tree_confidence)


def eliminate(
    lesions: Lesions,
    melanoma: np.ndarray,
    settings: Settings,
    features: Features = NINETEEN,
    pulse: Callable[[], None] = lambda: None,
) -> Elimination:
    """Every subset is judged on the same folds, stratified by diagnosis, in each of which F4 to F6 are rebuilt.

    ``pulse`` is called between pieces of work, so that the caller can stop it by raising.
    """
    folds = []
    for train, test in inner_folds(lesions, melanoma, settings, by_diagnosis=True):
        pulse()
        rows, table = FeatureRows.learn(pick(lesions, train), melanoma[train], settings, features, remember=False)
        training = TrainingTable(table, melanoma[train], min_leaf=settings.tree_min_leaf)
        folds.append((training, rows.of(pick(lesions, test)), melanoma[test]))

    @cache
    def error(subset: Features) -> float:
        pulse()
        columns, wrong = {features.index(code) for code in subset}, 0
        for training, test_table, truth in folds:
            chances = training.tree(columns, settings.tree_confidence).probabilities(test_table)
            wrong += int(np.count_nonzero(chances.argmax(axis=1) != truth))
        return wrong / len(lesions)

    matrix = correlations(pd.DataFrame(FeatureRows.learn(lesions, melanoma, settings, features)[1], columns=features))
    steps = backward_steps(features, correlated_groups(matrix, settings.correlation_cutoff), error)
    return Elimination(features, error(features), steps, matrix)


def backward_steps(features: Features, groups: list[Features], error: Callable[[Features], float]) -> list[Step]:
    """Settle each group in turn, with the features that earlier steps left."""
    steps = []
    for group in groups:
        steps.append(_settle(features, group, error))
        features = _keeping(features, group, steps[-1].kept)
    return steps


def _settle(features: Features, group: Features, error: Callable[[Features], float]) -> Step:
    tried: dict[Features, float] = {}

    def best_of(subsets: list[Features]) -> Features:
        tried.update({subset: error(_keeping(features, group, subset)) for subset in subsets})
        return min(subsets, key=lambda subset: (tried[subset], len(subset)))

    if len(group) <= LARGEST_EXHAUSTIVE_GROUP:
        best_of([subset for size in range(1, len(group) + 1) for subset in combinations(group, size)])
    else:
        subset = best_of([group])
        while len(subset) > 1:
            subset = best_of(list(combinations(subset, len(subset) - 1)))
    return Step(group, tried, best_of(list(tried)))


def _keeping(features: Features, group: Features, subset: Features) -> Features:
    return tuple(code for code in features if code in subset or code not in group)
