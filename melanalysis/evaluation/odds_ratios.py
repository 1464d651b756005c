"""Adjusted odds ratios, from one unpenalised logistic regression on all the tested lesions."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from melanalysis.datasets.variables import NOT_RECORDED, Variables, in_order
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.models.with_columns import Covariate

_Z = 1.959964
_UNBOUNDED = 8
"""A standard error past this marks a level that holds one class only, and so has no finite odds ratio."""


def odds_ratios(evaluation: Evaluation, covariates: Sequence[Covariate]) -> pd.DataFrame:
    """A row for the score, each number, and each level against its column's commonest.

    Intervals are Wald's, clustered by patient where any has several lesions.
    """
    scored = evaluation.by_lesion
    variables = Variables([evaluation.cohort.by_id[lesion_id].lesion for lesion_id in scored.ids.tolist()])
    spread = scored.scores.std(ddof=1)
    terms = [(evaluation.title, "per standard deviation", "", scored.scores / (spread or 1))]
    terms += [term for covariate in covariates for term in _terms(variables, covariate)]
    design = np.column_stack([values - values.mean() for *_, values in terms] + [np.ones(len(scored.ids))])
    coefficients, errors = (part[:-1] for part in logistic_fit(design, scored.melanoma, scored.groups))
    coefficients[~(errors < _UNBOUNDED)] = np.nan
    table = pd.DataFrame([term[:3] for term in terms], columns=["variable", "level", "against"])
    return table.assign(
        odds_ratio=np.exp(coefficients),
        low=np.exp(coefficients - _Z * errors),
        high=np.exp(coefficients + _Z * errors),
        p=2 * ndtr(-np.abs(coefficients / errors)),
    )


def logistic_fit(design: np.ndarray, outcome: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients by Newton's method, and their standard errors. Those of columns that repeat others are huge."""
    coefficients, steadying = np.zeros(design.shape[1]), 1e-7 * np.eye(design.shape[1])
    for _ in range(50):
        risk = expit(design @ coefficients)
        covariance = np.linalg.inv((design.T * (risk * (1 - risk))) @ design + steadying)
        step = covariance @ (design.T @ (outcome - risk) - steadying @ coefficients)
        coefficients += step / max(1, np.abs(step).max() / 3)
        if np.abs(step).max() < 1e-9:
            break
    errors = np.sqrt(np.diag(covariance))
    (lesions, columns), patients = design.shape, len(set(groups))
    if 1 < patients < lesions > columns:
        sums = pd.DataFrame(design * (outcome - risk)[:, None]).groupby(groups).sum().to_numpy()
        correction = patients / (patients - 1) * (lesions - 1) / (lesions - columns)
        clustered = np.sqrt(correction * ((sums @ covariance) ** 2).sum(axis=0))
        errors = np.where(errors < _UNBOUNDED, clustered, errors)
    return coefficients, errors


def _terms(variables: Variables, covariate: Covariate) -> Iterator[tuple[str, str, str, np.ndarray]]:
    title = covariate.title
    if covariate.is_number:
        numbers = variables.numbers(title)
        step = 10.0 ** math.floor(math.log10(numbers.std()) + 0.5) if numbers.std() > 0 else 1
        yield title, f"per {step:g}", "", (numbers.fillna(numbers.median()).fillna(0) / step).to_numpy()
        if numbers.isna().any():
            yield title, NOT_RECORDED, "the median", numbers.isna().to_numpy(float)
        return
    levels = variables.levels(title)
    usual = levels.value_counts().index[0]
    for level in in_order(levels.unique()):
        if level != usual:
            yield title, level, usual, (levels == level).to_numpy(float)
