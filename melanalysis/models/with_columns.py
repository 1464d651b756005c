"""Logistic regression on columns such as age and site, with or without a score."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from melanalysis.datasets.variables import Variables, level_key
from melanalysis.models.base import Lesions, Scorer, inner_folds
from melanalysis.models.ridge import ridge_logistic
from melanalysis.settings import Settings

_STRENGTH = 1.0
"""A light ridge penalty, so that a level with no melanomas keeps a finite weight."""
_FEWEST_IN_A_LEVEL = 5


@dataclass(frozen=True)
class Covariate:
    title: str
    is_number: bool


class WithColumns(Scorer):
    """The score is the log-odds of melanoma at the training lesions' own prevalence.

    Numbers enter as straight lines. A missing number counts as the median, and being missing has a weight of its own,
    as does each level of a category.

    Parameters
    ----------
    covariates
        The columns.
    scorer
        The score that joins them, or None for the columns alone.
    """

    def __init__(
        self, settings: Settings = Settings(), covariates: Sequence[Covariate] = (), scorer: Scorer | None = None
    ) -> None:
        super().__init__(settings)
        self.covariates, self.scorer = covariates, scorer
        listed = ", ".join(covariate.title for covariate in covariates)
        self.title = f"{scorer.title} with {listed}" if scorer else f"{listed} alone"
        self.method = f"logistic regression on {listed}" + (f" and {scorer.method or scorer.title}" if scorer else "")

    def fit(self, X: Lesions, y: np.ndarray) -> Self:
        scorer = self.scorer and copy(self.scorer).fit(X, y)
        return self.fit_beside(X, y, scorer, scorer.cross_fitted_scores(X, y) if scorer else None)

    @threadpool_limits.wrap(1)  # on tables this small, threads only wait for each other
    def fit_beside(self, X: Lesions, y: np.ndarray, fitted: Scorer | None, scores: np.ndarray | None) -> Self:
        """Given a scorer that has been fitted to these lesions already, and its cross-fitted scores of them."""
        variables, self.scorer_ = Variables([lesion.lesion for lesion in X]), fitted
        self.medians_, self.levels_ = {}, {}
        for covariate in self.covariates:
            if covariate.is_number:
                known = variables.numbers(covariate.title).dropna()
                self.medians_[covariate.title] = float(known.median()) if len(known) else 0.0
            else:
                counts = variables.categories(covariate.title).value_counts()
                self.levels_[covariate.title] = list(map(level_key, counts.index[counts >= _FEWEST_IN_A_LEVEL]))
        table = self._table(variables, scores)
        indicator = np.isin(table, (0, 1)).all(axis=0)
        self.centre_, self.spread_ = table.mean(axis=0), np.where(indicator, 1, table.std(axis=0) + 1e-12)
        table = (table - self.centre_) / self.spread_

        self.weights_ = ridge_logistic(table, y, np.ones(len(y)), _STRENGTH)
        self.left_out_scores_ = np.empty(len(y))
        for train, test in inner_folds(X, y, self.settings):
            weights = ridge_logistic(table[train], y[train], np.ones(len(train)), _STRENGTH)
            self.left_out_scores_[test] = table[test] @ weights[:-1] + weights[-1]
        return self

    def cross_fitted_scores(self, X: Lesions, y: np.ndarray) -> np.ndarray:
        return self.left_out_scores_

    def decision_function(self, X: Lesions) -> np.ndarray:
        return self.scores_beside(X, self.scorer_.decision_function(X) if self.scorer_ else None)

    def scores_beside(self, X: Lesions, scores: np.ndarray | None) -> np.ndarray:
        """Given what the fitted scorer gives these lesions."""
        table = (self._table(Variables([lesion.lesion for lesion in X]), scores) - self.centre_) / self.spread_
        return table @ self.weights_[:-1] + self.weights_[-1]

    def _table(self, variables: Variables, scores: np.ndarray | None) -> np.ndarray:
        columns = [np.zeros(len(variables.lesions)) if scores is None else scores]
        for title, median in self.medians_.items():
            numbers = variables.numbers(title)
            columns += [numbers.fillna(median), numbers.isna()]
        for title, levels in self.levels_.items():
            cells = variables.cells(title)
            keys = cells.map({cell: level_key(cell) for cell in cells.unique()})
            columns += [keys == level for level in levels]
        return np.column_stack(columns).astype(float)
