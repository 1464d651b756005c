"""Designs: which lesions train, and which are tested."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from melanalysis.datasets.columns.variables import joined
from melanalysis.datasets.copies import PhotographHashes
from melanalysis.errors import MelanalysisError
from melanalysis.features.cohort import Cohort, split_units
from melanalysis.models.base import Lesions
from melanalysis.splits import Split, balanced, grouped_folds, grouped_trials

Partition = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Indices of the lesions to train on and to test; and of those set aside that may be scored too."""


@dataclass(frozen=True)
class CrossValidation:
    """Grouped folds, stratified by diagnosis. Each lesion is tested once."""

    def partitions(self, cohort: Cohort) -> tuple[Cohort, list[Partition]]:
        folds = cohort_folds(cohort)
        places = fold_of(cohort.set_aside, cohort, folds)
        return cohort, [(*fold, np.flatnonzero(places == number)) for number, fold in enumerate(folds)]


@dataclass(frozen=True)
class RandomTrials:
    """The first paper's repeated random splits."""

    def partitions(self, cohort: Cohort) -> tuple[Cohort, list[Partition]]:
        settings, positive, groups = cohort.settings, cohort.positive, cohort.groups
        cohort.require(5)
        splits = grouped_trials(positive, groups, settings.trials, settings.training_share, settings.seed)
        if settings.balanced_trials:
            rng = np.random.default_rng([settings.seed, 1])
            splits = [balanced(split, positive, settings.training_share, groups, rng) for split in splits]
        units, partitions = split_units(cohort.set_aside, settings), []
        for train, test in splits:
            seen = {groups[index] for index in train}
            partitions.append((train, test, np.flatnonzero([unit not in seen for unit in units])))
        return cohort, partitions


@dataclass(frozen=True, eq=False)
class ExternalTest:
    """Train and set the threshold on one data set, and test on another."""

    test: Cohort

    def apart_from(self, training: Cohort) -> "ExternalTest":
        """Less every group that shares a photograph with the training lesions."""
        unseen = self.test.without(PhotographHashes.of(training.lesions))
        if self.test.lesions and not unseen.lesions:
            raise MelanalysisError("Every photograph to test on is also among those to train on.")
        return ExternalTest(unseen)

    def partitions(self, cohort: Cohort) -> tuple[Cohort, list[Partition]]:
        """The indices are into one cohort that holds the lesions of both."""
        cohort.require(3)
        self.test.require(1)
        both = replace(
            cohort,
            lesions=[*cohort.lesions, *self.test.lesions],
            set_aside=self.test.set_aside,
            typed_columns=joined(cohort.typed_columns, self.test.typed_columns),
        )
        train, test = np.split(np.arange(len(both.lesions)), [len(cohort.lesions)])
        return both, [(train, test, np.arange(len(both.set_aside)))]


Design = CrossValidation | RandomTrials | ExternalTest


def cohort_folds(cohort: Cohort) -> list[Split]:
    """Grouped folds, stratified by diagnosis. Every model is compared on these."""
    settings = cohort.settings
    cohort.require(max(settings.folds, 4))
    return grouped_folds(cohort.positive, cohort.groups, settings.folds, settings.seed, cohort.diagnoses)


def fold_of(lesions: Lesions, cohort: Cohort, folds: Sequence[Split]) -> np.ndarray:
    """For any lesions, in the cohort or not, the number of a fold that never trains on their group."""
    home = {cohort.groups[index]: number for number, (_, test) in enumerate(folds) for index in test}
    units = split_units(lesions, cohort.settings)
    return np.array([home.get(unit, zlib.crc32(unit.encode()) % len(folds)) for unit in units], int)
