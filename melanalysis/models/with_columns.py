"""Logistic regression on columns such as age and site, with or without a score."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from melanalysis.datasets.columns.variables import Variable
from melanalysis.models.base import Lesions, Scorer, inner_folds
from melanalysis.models.ridge import ridge_logistic
from melanalysis.settings import Settings

_STRENGTH = 1.0
"""A light ridge penalty, so that a level with no melanomas keeps a finite weight."""
_FEWEST_IN_A_LEVEL = 5


class WithColumns(Scorer):
    """The score is the log-odds of melanoma at the training lesions' own prevalence.

    Numbers enter as straight lines. A missing number counts as the median, and being missing has a weight of its own,
    as does each level of a category.

    Parameters
    ----------
    covariates
        The columns, with a value for every lesion that is to be scored.
    scorer
        The score that joins them, or None for the columns alone.
    """

    def __init__(
        self, settings: Settings = Settings(), covariates: Sequence[Variable] = (), scorer: Scorer | None = None
    ) -> None:
        super().__init__(settings)
        self.covariates, self.scorer = covariates, scorer
        listed = ", ".join(covariate.title for covariate in covariates)
        self.title = f"{scorer.title} with {listed}" if scorer else f"{listed} alone"
        self.method = f"logistic regression on {listed}" + (f" and {scorer.method or scorer.title}" if scorer else "")

    @property
    def identity(self) -> str:
        return self.title

    def fit(self, X: Lesions, y: np.ndarray) -> Self:
        scorer = self.scorer and copy(self.scorer).fit(X, y)
        return self.fit_beside(X, y, scorer, scorer.cross_fitted_scores(X, y) if scorer else None)

    @threadpool_limits.wrap(1)  # on tables this small, threads only wait for each other
    def fit_beside(self, X: Lesions, y: np.ndarray, fitted: Scorer | None, scores: np.ndarray | None) -> Self:
        """Given a scorer that has been fitted to these lesions already, and its cross-fitted scores of them."""
        self.scorer_, self.medians_, self.levels_ = fitted, {}, {}
        for variable in self._variables(X):
            if variable.kind == "number":
                self.medians_[variable.title] = float(variable.numbers.median()) if variable.numbers.count() else 0.0
            else:
                counts = variable.levels.value_counts()
                self.levels_[variable.title] = counts.index[counts >= _FEWEST_IN_A_LEVEL].tolist()
        table = self._table(X, scores)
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
        table = (self._table(X, scores) - self.centre_) / self.spread_
        return table @ self.weights_[:-1] + self.weights_[-1]

    def _variables(self, X: Lesions) -> list[Variable]:
        return [covariate.of([lesion.id for lesion in X]) for covariate in self.covariates]

    def _table(self, X: Lesions, scores: np.ndarray | None) -> np.ndarray:
        columns = [np.zeros(len(X)) if scores is None else scores]
        for variable in self._variables(X):
            if variable.title in self.medians_:
                columns += [variable.numbers.fillna(self.medians_[variable.title]), variable.numbers.isna()]
            else:
                columns += [variable.levels == level for level in self.levels_[variable.title]]
        return np.column_stack(columns).astype(float)
