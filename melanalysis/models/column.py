"""A column of the label table as the score: another product's output, or a reader's call."""

from __future__ import annotations

from itertools import compress
from typing import Self

import numpy as np

from melanalysis.datasets.conditions import Exclusion
from melanalysis.datasets.diagnoses import BENIGN, meaning_of
from melanalysis.datasets.titles import mark_of
from melanalysis.datasets.variables import BUILT_IN, Variables
from melanalysis.errors import MelanalysisError
from melanalysis.features.cohort import Cohort
from melanalysis.models.base import Lesions, Scorer
from melanalysis.settings import Settings

PREFIX = "column:"


class ColumnScorer(Scorer):
    """It learns nothing, not even its direction.

    Parameters
    ----------
    column
        Its title.
    sign
        1 if higher values mean melanoma, and -1 if lower ones do.
    is_call
        Whether it holds yes and no, or diagnoses, and so comes with its own threshold.
    """

    learns = False

    def __init__(self, settings: Settings = Settings(), column: str = "", sign: int = 1, is_call: bool = False) -> None:
        super().__init__(settings)
        self.column, self.sign, self.is_call = column, sign, is_call
        direction = ("yes" if sign > 0 else "no") if is_call else ("higher" if sign > 0 else "lower")
        self.title = f"Column {column} ({direction} means melanoma)"
        self.method = f"the column “{column}” as recorded, where {direction} was stated to mean melanoma"
        self.saved_threshold = 0.5 * sign if is_call else None

    def for_cohort(self, cohort: Cohort) -> tuple[Scorer, Cohort]:
        if not cohort.lesions:
            cohort.require(1)
        variables = cohort.all_variables
        title = variables.title_for(self.column)
        if not is_score(variables, title):
            raise MelanalysisError(
                f"“{title}” cannot be a score: that takes numbers, yes and no, or diagnoses. "
                "Merge its levels into yes and no."
            )
        scorer = ColumnScorer(self.settings, title, self.sign, holds_calls(variables, title))
        known = ~np.isnan(scorer.values_in(variables))
        if known.all():
            return scorer, cohort
        lacking = Exclusion(f"{title} is recorded", int((~known).sum()), int((~known).sum()))
        return scorer, cohort.only(set(compress(cohort.by_id, known)), [lacking])

    def fit(self, X: Lesions, y: np.ndarray) -> Self:
        return self

    def cross_fitted_scores(self, X: Lesions, y: np.ndarray) -> np.ndarray:
        return self.decision_function(X)

    def decision_function(self, X: Lesions) -> np.ndarray:
        return self.sign * self.values_in(Variables([lesion.lesion for lesion in X]))

    def values_in(self, variables: Variables) -> np.ndarray:
        return calls_in(variables, self.column) if self.is_call else variables.numbers(self.column).to_numpy()


def calls_in(variables: Variables, title: str) -> np.ndarray:
    """1 for a yes, a melanoma or another cancer; 0 for a no or anything benign; and otherwise NaN."""

    def call(cell: str) -> float:
        if (mark := mark_of(cell)) is not None:
            return float(mark)
        meaning = meaning_of(cell)
        return float(meaning.fits.isdisjoint(BENIGN)) if meaning else np.nan

    cells = variables.cells(title)
    return cells.map({cell: call(cell) for cell in cells.unique()}).to_numpy(float)


def holds_calls(variables: Variables, title: str) -> bool:
    cells = variables.cells(title)
    if variables.kind(title) == "number":
        return set(variables.numbers(title).dropna()) == {0, 1}
    return (
        variables.kind(title) == "category"
        and np.isfinite(calls_in(variables, title)).sum() > 0.8 * (cells != "").sum()
    )


def is_score(variables: Variables, title: str) -> bool:
    return title not in BUILT_IN and (variables.kind(title) == "number" or holds_calls(variables, title))
