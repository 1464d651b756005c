"""Which columns a score can be adjusted for, and why others cannot."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from melanalysis.datasets.columns.types import FEWEST_PATIENTS, NOT_RECORDED, POOLED
from melanalysis.datasets.columns.variables import Variable
from melanalysis.errors import MelanalysisError
from melanalysis.features.cohort import Cohort

_NEARLY_ALL = 0.97
"""A column that sorts this share of each class rightly is taken for the diagnosis, with a slip or two."""


def covariates_named(cohort: Cohort, columns: str | Sequence[str]) -> tuple[Variable, ...]:
    """The variables of these titles, or words of them. Levels are pooled among the compared lesions."""
    variables = cohort.variables
    titles = list(dict.fromkeys(map(variables.title_for, variables.listed(columns))))
    if not titles:
        raise MelanalysisError("Name at least one column, such as age.")
    for title in titles:
        if reason := refusal(cohort, title):
            raise MelanalysisError(reason)
    return tuple(_with_those_set_aside(variables[title], cohort) for title in titles)


def refusal(cohort: Cohort, title: str) -> str:
    """Why a column cannot be a covariate among these lesions, or nothing."""
    if unusable := cohort.variables.refusal(title):
        return unusable
    variable, positive, many = cohort.variables[title], cohort.positive, cohort.target.many
    known = ~variable.missing.to_numpy()
    if title in ("diagnosis", "stage") or variable.is_diagnosis:
        return f"“{title}” is what is to be found out, so it cannot help to find it."
    if variable.questions:
        return str(variable.questions[0])
    nothing = f"“{title}” would adjust for nothing"
    if known.sum() < FEWEST_PATIENTS:
        return f"{nothing}: it is recorded for only {known.sum()} of these lesions."
    if variable.kind == "number" and variable.numbers.nunique() < 2:
        return f"{nothing}: it has one value for all these lesions."
    counts = variable.levels[known].value_counts()
    if variable.kind == "category" and (counts >= FEWEST_PATIENTS).sum() < 2:
        cause = "its levels are too rare. Merge them first" if POOLED in counts else "it has one level here"
        return f"{nothing}: {cause}."
    if len(set(positive[known])) == 1 < len(set(positive)):
        whose = many if positive[known][0] else f"lesions that are not {many}"
        return f"“{title}” is recorded only for {whose}, so it gives the diagnosis away."
    if _is_the_diagnosis(variable, positive):
        return f"“{title}” parts the {many} from the other lesions, so it is the diagnosis under another title."
    return ""


def _is_the_diagnosis(variable: Variable, positive: np.ndarray) -> bool:
    """By its levels, or by a cut in its numbers."""
    known = ~variable.missing.to_numpy()
    by_number = variable.kind == "number"
    values = variable.numbers if by_number else variable.levels
    shares = pd.crosstab(values.to_numpy()[known], positive[known], normalize="columns").to_numpy()
    if shares.shape[1] < 2 or min(positive[known].sum(), (~positive[known]).sum()) < FEWEST_PATIENTS:
        return False
    if by_number and len(shares) * FEWEST_PATIENTS > known.sum():
        below = shares.cumsum(axis=0)
        return bool(((below.max(axis=1) >= _NEARLY_ALL) & (below.min(axis=1) <= 1 - _NEARLY_ALL)).any())
    commoner = shares.argmax(axis=1)
    return all(shares[commoner == side, side].sum() >= _NEARLY_ALL for side in (0, 1))


def _with_those_set_aside(variable: Variable, cohort: Cohort) -> Variable:
    """They are scored too. A level of theirs that the compared lesions lack counts among the pooled ones."""
    aside = cohort.all_variables.for_filter(variable.title).of([x.id for x in cohort.set_aside]).values
    levels = aside["level"].where(aside["level"].isin([*variable.levels.unique(), NOT_RECORDED]), POOLED)
    return (
        replace(variable, values=pd.concat([variable.values, aside.assign(level=levels)])) if len(aside) else variable
    )
