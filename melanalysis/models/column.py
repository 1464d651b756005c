"""A column of the label table as the score: another product's output, or a reader's call."""

from __future__ import annotations

import re
from typing import Self

import numpy as np
import pandas as pd

from melanalysis.datasets import titles
from melanalysis.datasets.columns.conditions import Exclusion
from melanalysis.datasets.columns.variables import BUILT_IN, Variable, Variables
from melanalysis.datasets.readable import readable
from melanalysis.datasets.targets import target_named
from melanalysis.datasets.vocabulary import words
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
        1 if higher values mean what is looked for, and -1 if lower ones do.
    is_call
        Whether it holds yes and no, or diagnoses, and so comes with its own threshold.
    values
        By lesion id. ``for_cohort`` fills them in.
    """

    learns = False

    def __init__(
        self,
        settings: Settings = Settings(),
        column: str = "",
        sign: int = 1,
        is_call: bool = False,
        values: pd.Series | None = None,
    ) -> None:
        super().__init__(settings)
        self.column, self.sign, self.is_call, self.values = column, sign, is_call, values
        direction = ("yes" if sign > 0 else "no") if is_call else ("higher" if sign > 0 else "lower")
        one = target_named(settings.target).one
        self.title = f"Column {column} ({direction} means {one})"
        self.method = f"the column “{column}” as recorded, where {direction} was stated to mean {one}"
        self.saved_threshold = 0.5 * sign if is_call else None

    @property
    def identity(self) -> str:
        return self.title

    def for_cohort(self, cohort: Cohort) -> tuple[Scorer, Cohort]:
        if not cohort.lesions:
            cohort.require(1)
        variable = cohort.all_variables[self.column]
        if not is_score(variable):
            raise MelanalysisError(
                f"“{variable.title}” cannot be a score: that takes numbers, yes and no, or diagnoses. "
                "Merge its levels into yes and no."
            )
        values = variable.calls if variable.holds_calls else variable.numbers
        scorer = ColumnScorer(self.settings, variable.title, self.sign, variable.holds_calls, values)
        if not (lacking := int(values.isna().sum())):
            return scorer, cohort
        unreadable = variable.unreadable + lacking - int(variable.missing.sum())
        wording = f"{readable(variable.title, capital=False)} is recorded"
        step = Exclusion(variable.title, f"{variable.title} is recorded", lacking, lacking, unreadable, wording=wording)
        return scorer, cohort.only(set(values.dropna().index), [step])

    def fit(self, X: Lesions, y: np.ndarray) -> Self:
        return self

    def cross_fitted_scores(self, X: Lesions, y: np.ndarray) -> np.ndarray:
        return self.decision_function(X)

    def decision_function(self, X: Lesions) -> np.ndarray:
        if self.values is None:
            raise MelanalysisError("A column is a score only in evaluate and report.")
        return self.sign * self.values.loc[[lesion.id for lesion in X]].to_numpy(float)


def is_score(variable: Variable) -> bool:
    return variable.title not in BUILT_IN and (variable.numbers.count() > 0 or variable.holds_calls)


def score_columns(variables: Variables) -> list[Variable]:
    """Those that can be a score or a reader, less the diagnosis itself."""
    return [x for x in map(variables.for_filter, variables.usable) if is_score(x) and not x.is_diagnosis]


def likely_scores(variables: Variables) -> list[str]:
    """As models' names: the columns that are titled as scores or, without any, all but the patient's age and sex."""
    columns = [x for x in score_columns(variables) if not titles.says(x.title, "age", "sex", "site")]
    asked_about = [x for x in map(variables.for_filter, variables.titles) if x.questions and is_score(x)]
    words_for_one = r"\b(score|prob|probability|risk|prediction)\b"
    titled = [
        x for x in {x.title: x for x in (*columns, *asked_about)}.values() if re.search(words_for_one, words(x.title))
    ]
    return [f"{PREFIX}{x.title}" for x in titled or columns]
