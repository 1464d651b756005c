"""Held-out results for parts of a data set, with counts, so that thin evidence shows."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from melanalysis.datasets.columns.types import NOT_RECORDED
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.targets import Target
from melanalysis.display import Displayed
from melanalysis.evaluation.held_out import LIMITS, Evaluation
from melanalysis.evaluation.score_table import ScoreTable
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
        A row a level: counts, in which ``melanomas`` are whatever is looked for; and AUC, sensitivity and specificity,
        each with ``_low`` and ``_high``.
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
    target: Target


def scores_by_part(evaluation: Evaluation, by: str, rule: Rule | None = None) -> pd.DataFrame:
    """``Evaluation.table``, with each lesion's part. Those set aside count only under their diagnosis."""
    table, variable = evaluation.table(rule), evaluation.tested.variables[by]
    table = table if variable.title == "diagnosis" else table[table["outcome"] != "set aside"]
    if variable.title == "diagnosis":
        lesions = map(evaluation.cohort.by_id.__getitem__, table["id"])
        parts = [f"{NAMES.get(lesion.diagnosis or '', '')} {lesion.stage}".strip() for lesion in lesions]
    else:
        levels = variable.subgroups.loc[table["id"]]
        parts = (levels.map(BORDER_KINDS) if variable.title == "border" else levels).tolist()
    return table.assign(part=parts)


def by_subgroup(evaluation: Evaluation, by: str, rule: Rule | None = None) -> Subgroups:
    """AUC, sensitivity and specificity in each subgroup, with a test of difference.

    The test is Cochran's Q, with the thresholds held fixed. Lesions whose level is not recorded take no part in it.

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
    ``Subgroups``.

    Examples
    --------
    >>> ma.plot(ma.by_subgroup(ma.evaluate("practice", budget=0.2), "diagnosis")).data[0].type
    'scatter'
    """
    variable, scored, rule = evaluation.tested.variables[by], evaluation.scored, rule or evaluation.rule
    title, thresholds = variable.title, evaluation.thresholds(rule.kind, [rule.value])
    scores = scores_by_part(evaluation, title, rule)
    parts = scores["part"].reindex(range(len(scored.ids))).to_numpy()
    levels = variable.in_order(
        pd.unique(parts[evaluation.diagnoses == "melanoma"] if title == "stage" else scores["part"])
    )
    masks = {level: (parts == level) | (scored.negative if title == "stage" else False) for level in levels}
    aucs = {level: astuple(scored.auc_within(own).estimate) for level, own in masks.items()}

    def figures(thresholds: np.ndarray) -> pd.DataFrame:
        rows = {level: _row(scored, thresholds, own, aucs[level]) for level, own in masks.items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis(title)

    # All levels share a threshold, so its variation has no part in their differences.
    fixed, p, worse = figures(thresholds[:, :1]).drop(NOT_RECORDED, errors="ignore"), {}, {}
    for measure, classes in zip(MEASURES, (["melanomas", "others"], ["melanomas"], ["others"]), strict=True):
        tested = fixed[fixed[classes].min(axis=1) >= _FEWEST_TO_TEST].dropna(subset=measure)
        p[measure] = _heterogeneity(tested, measure) if (title, measure) != ("stage", "specificity") else np.nan
        if p[measure] < 0.05:
            worse[measure] = tested[f"{measure}_high"].idxmin(), tested[f"{measure}_low"].idxmax()
    return Subgroups(
        title, figures(thresholds), p, worse, variable.scale, evaluation.tested.synthetic, evaluation.cohort.target
    )


def _row(scored: ScoreTable, thresholds: np.ndarray, own: np.ndarray, auc: Sequence[float]) -> dict[str, float]:
    """A cancer that is set aside, and not flagged, is no true negative."""
    cases, others, above = own & scored.positive, own & ~scored.positive, scored.scores > thresholds[scored.folds, 0, 0]
    found, flagged = (scored.flagged(thresholds, chosen)[:, 0] for chosen in (cases, others))
    cleared = 1 - flagged[[0, 2, 1]] if (own & scored.negative).any() else np.full(3, np.nan)
    estimates = {"found": found, "sensitivity": found, "flagged": flagged, "specificity": cleared, "auc": auc}
    row = {name + end: value for name, own in estimates.items() for end, value in zip(LIMITS, own, strict=True)}
    counts = {"melanomas": cases, "found": cases & above, "others": others, "flagged": others & above}
    return dict.fromkeys(counts, 0) | row | {name: int(chosen.sum()) for name, chosen in counts.items()}


def _heterogeneity(table: pd.DataFrame, measure: str) -> float:
    """Each level's standard error is taken from the side of its interval that faces the others."""
    if len(table) < 2:
        return np.nan
    value, low, high = (table[measure + end].to_numpy() for end in LIMITS)
    middle = np.average(value, weights=(high - low) ** -2.0)
    weights = (1.96 / np.where(value > middle, value - low, high - value).clip(1e-3)) ** 2
    return float(chdtrc(len(table) - 1, weights @ (value - np.average(value, weights=weights)) ** 2))
