"""Held-out results for parts of a data set, with counts, so that thin evidence shows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from melanalysis.datasets.columns.types import NOT_RECORDED
from melanalysis.datasets.diagnoses import NAMES, OTHER_CANCERS
from melanalysis.display import Displayed
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.intervals import Estimate, binomial_limits, independent_units
from melanalysis.imaging.lesion import BORDER_KINDS
from melanalysis.models.thresholds import Rule

MEASURES = ("auc", "sensitivity", "specificity")
_FEWEST_TO_TEST = 5
"""Of each class that a measure rests on."""


@dataclass(frozen=True, eq=False, repr=False)
class Subgroups(Displayed):
    """Held-out results by the levels of a column. ``by_subgroup`` makes one.

    Attributes
    ----------
    table
        A row a level: counts; and AUC, sensitivity and specificity, each with ``_low`` and ``_high``.
    p
        For each of the three, the test that the levels are alike; or NaN, if fewer than two have five lesions.
    worse
        For those in which they are not, the level that fares worst and the one that fares best.
    scale
        Which way the levels run, where that is known.

    Examples
    --------
    >>> sorted(ma.by_subgroup(ma.evaluate("practice"), "border").p)
    ['auc', 'sensitivity', 'specificity']
    """

    by: str
    table: pd.DataFrame
    p: dict[str, float]
    worse: dict[str, tuple[str, str]]
    scale: str
    synthetic: bool


def scores_by_part(evaluation: Evaluation, by: str, rule: Rule | None = None) -> pd.DataFrame:
    """``Evaluation.table``, with each lesion's part and group. Those set aside count only under their diagnosis."""
    table, variable = evaluation.table(rule), evaluation.tested.variables[by]
    table = table if variable.title == "diagnosis" else table[table["outcome"] != "set aside"]
    lesions = [evaluation.cohort.by_id[lesion_id].lesion for lesion_id in table["id"]]
    if variable.title == "diagnosis":
        parts = [f"{NAMES.get(lesion.diagnosis or '', '')} {lesion.stage}".strip() for lesion in lesions]
    else:
        levels = variable.subgroups.loc[table["id"]]
        parts = (levels.map(BORDER_KINDS) if variable.title == "border" else levels).tolist()
    return table.assign(part=parts, group=[lesion.group for lesion in lesions])


def by_subgroup(evaluation: Evaluation, by: str, rule: Rule | None = None) -> Subgroups:
    """AUC, sensitivity and specificity in each subgroup, with a test of difference.

    The test is Cochran's Q, with variances from the intervals. Lesions whose level is not recorded take no part in it.

    Parameters
    ----------
    evaluation
        A result of ``evaluate``.
    by
        "diagnosis", "source", "skin type", "border", or a column of the label table. By "stage", invasive and in situ
        melanomas are each compared with all the other lesions.
    rule
        The threshold rule. By default, the evaluation's own.

    Returns
    -------
    ``Subgroups``. Its rates have exact binomial intervals on the number of patients, with the thresholds held fixed.

    Examples
    --------
    >>> ma.plot(ma.by_subgroup(ma.evaluate("practice", budget=0.2), "diagnosis")).data[0].type
    'scatter'
    """
    variable = evaluation.tested.variables[by]
    title = variable.title
    scores = scores_by_part(evaluation, title, rule)
    scored = evaluation.by_lesion
    melanoma, rows = scores["diagnosis"] == "melanoma", {}
    for part in variable.in_order(scores["part"][melanoma].unique() if title == "stage" else scores["part"].unique()):
        own = scores[(scores["part"] == part) | (~melanoma if title == "stage" else False)]
        rows[part] = _rates(own)
        if (own["outcome"] == "set aside").all():  # a cancer that is not flagged is no true negative
            rows[part] |= dict.fromkeys(("specificity", "specificity_low", "specificity_high"), np.nan)
        auc = scored.auc_within(np.isin(scored.ids, own["id"])).estimate
        rows[part] |= {"auc": auc.value, "auc_low": auc.low, "auc_high": auc.high}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(title)

    p, worse = {}, {}
    for measure, classes in zip(MEASURES, (["melanomas", "others"], ["melanomas"], ["others"]), strict=True):
        tested = (
            table[table[classes].min(axis=1) >= _FEWEST_TO_TEST]
            .drop(NOT_RECORDED, errors="ignore")
            .dropna(subset=measure)
        )
        p[measure] = _heterogeneity(tested, measure) if (title, measure) != ("stage", "specificity") else np.nan
        if p[measure] < 0.05:
            worse[measure] = tested[f"{measure}_high"].idxmin(), tested[f"{measure}_low"].idxmax()
    return Subgroups(title, table, p, worse, variable.scale, evaluation.tested.synthetic)


def sensitivity_by_diagnosis(evaluation: Evaluation) -> dict[str, Estimate]:
    """For each kind of cancer, compared or set aside, the share that is flagged. Melanoma's is the evaluation's own."""
    found = {"melanoma": evaluation.sensitivity}
    for diagnosis, own in evaluation.table().groupby("diagnosis"):
        if diagnosis in OTHER_CANCERS:
            groups = [evaluation.cohort.by_id[key].lesion.group for key in own["id"].unique()]
            share = float(own["above_threshold"].mean())
            found[diagnosis] = Estimate(share, *map(float, binomial_limits(share, independent_units(groups))))
    return found


def _rates(scores: pd.DataFrame) -> dict[str, float]:
    row: dict[str, float] = {}
    for name, flagged, members in (("melanomas", "found", True), ("others", "flagged", False)):
        own = scores[(scores["diagnosis"] == "melanoma") == members]
        share = own["above_threshold"].mean() if len(own) else np.nan
        low, high = map(float, binomial_limits(share, independent_units(own["group"].tolist())))
        row |= {name: len(own), flagged: own["above_threshold"].sum(), f"{flagged}_low": low, f"{flagged}_high": high}
        if members:
            row |= {"sensitivity": share, "sensitivity_low": low, "sensitivity_high": high}
        else:
            row |= {"specificity": 1 - share, "specificity_low": 1 - high, "specificity_high": 1 - low}
    return row


def _heterogeneity(table: pd.DataFrame, measure: str) -> float:
    """Each level's standard error is taken from the side of its interval that faces the others."""
    if len(table) < 2:
        return np.nan
    value, low, high = (table[measure + end].to_numpy() for end in ("", "_low", "_high"))
    middle = np.average(value, weights=(high - low) ** -2.0)
    weights = (1.96 / np.where(value > middle, value - low, high - value).clip(1e-3)) ** 2
    return float(chdtrc(len(table) - 1, weights @ (value - np.average(value, weights=weights)) ** 2))
