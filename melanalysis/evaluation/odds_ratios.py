"""Adjusted odds ratios, from one unpenalised logistic regression on all the tested lesions."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from melanalysis.datasets.columns.types import NOT_RECORDED, POOLED
from melanalysis.datasets.columns.variables import Variable
from melanalysis.evaluation.held_out import Evaluation

_Z = 1.959964
_UNBOUNDED = 8
"""A standard error past this marks a level that holds one class only, and so has no finite odds ratio."""


def odds_ratios(evaluation: Evaluation, covariates: Sequence[Variable]) -> pd.DataFrame:
    """A row for the score, each number, and each level against its column's reference.

    Intervals are Wald's, clustered by patient where any has several lesions.
    """
    scored = evaluation.by_lesion
    spread = scored.scores.std(ddof=1)
    terms = [(evaluation.title, "per standard deviation", "", scored.scores / (spread or 1))]
    terms += [term for covariate in covariates for term in _terms(covariate.of(scored.ids.tolist()))]
    design = np.column_stack([values - values.mean() for *_, values in terms] + [np.ones(len(scored.ids))])
    coefficients, errors = (part[:-1] for part in logistic_fit(design, scored.positive, scored.groups))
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


def _terms(variable: Variable) -> Iterator[tuple[str, str, str, np.ndarray]]:
    title, numbers = variable.title, variable.numbers
    if variable.kind == "number":
        step = 10.0 ** math.floor(math.log10(numbers.std()) + 0.5) if numbers.std() > 0 else 1
        per = f"per {step:g}{'' if variable.unit == '%' else ' '}{variable.unit}".strip()
        yield title, per, "", (numbers.fillna(numbers.median()).fillna(0) / step).to_numpy()
        if numbers.isna().any():
            yield title, NOT_RECORDED, "the median", numbers.isna().to_numpy(float)
        return
    levels = variable.subgroups
    commonest = sorted(levels.value_counts().index, key=lambda level: level in (POOLED, NOT_RECORDED))
    reference = variable.reference if variable.reference in commonest else commonest[0]
    for level in variable.in_order(commonest):
        if level != reference:
            yield title, level, reference, (levels == level).to_numpy(float)
