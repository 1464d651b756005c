"""Readers' calls, ratings and checklists beside a score, on the same lesions and resamples."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from melanalysis.datasets.columns.conditions import applied
from melanalysis.datasets.columns.variables import Variables
from melanalysis.display import Displayed
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.intervals import Estimate, Resampled, over_readers, p_value, rate_estimate
from melanalysis.models.column import is_score

_DIFFERENCES = {"difference": ("score_sensitivity", "sensitivity"), "auc_difference": ("score_auc", "auc")}


@dataclass(frozen=True, eq=False)
class Reading:
    """One reader's answers, with an entry for each row of the table of scores."""

    title: str
    label: str
    """The title, with any cut-off."""
    values: np.ndarray
    """1 and 0 for calls, or else ratings; NaN where there is none."""
    figures: dict[str, Resampled]


@dataclass(frozen=True, eq=False, repr=False)
class Reader(Displayed):
    """One reader beside a score, or the mean of several. ``compare_reader`` makes one.

    Attributes
    ----------
    sensitivity, specificity, score_sensitivity, difference
        For calls: the reader's; the score's at that specificity; and that less the reader's. Otherwise None.
    auc, score_auc, auc_difference
        For ratings: the reader's; the score's on the same lesions; and that less the reader's. Otherwise None.
    p
        The paired test of ``difference`` or, without one, of ``auc_difference``.
    missing
        How many lesions lack a reader's answer. Each reader is compared on those that they answered.

    Examples
    --------
    >>> ma.compare_reader(ma.evaluate("clinic"), "dermatologist").p  # doctest: +SKIP
    """

    evaluation: Evaluation
    each: tuple[Reading, ...]
    sensitivity: Estimate | None = None
    specificity: Estimate | None = None
    score_sensitivity: Estimate | None = None
    difference: Estimate | None = None
    auc: Estimate | None = None
    score_auc: Estimate | None = None
    auc_difference: Estimate | None = None

    @classmethod
    def of(cls, evaluation: Evaluation, each: Sequence[Reading]) -> Reader:
        figures: dict[str, Estimate] = {}
        for name in {name for reading in each for name in reading.figures}:
            own = [reading.figures[name] for reading in each if name in reading.figures]
            figures[name] = over_readers(own, (-1, 1) if name in _DIFFERENCES else (0, 1))
        return cls(evaluation, tuple(each), **figures)

    @property
    def column(self) -> str:
        return ", ".join(reading.label for reading in self.each)

    @property
    def missing(self) -> int:
        return int(np.isnan([reading.values for reading in self.each]).any(axis=0).sum())

    @property
    def p(self) -> float:
        return p_value(self.difference or self.auc_difference or Estimate(0, 0, 0))

    def readers(self) -> list[Reader]:
        """Each alone."""
        return [Reader.of(self.evaluation, [reading]) for reading in self.each]

    def table(self) -> pd.DataFrame:
        """The evaluation's table for the lesions that were read, with whether half or more of the readers flag each.

        A rating counts as a flag above the lowest cut-off that flags no more of the other lesions than the score.
        """
        scored, flags = self.evaluation.by_lesion, []
        for values in (reading.values for reading in self.each):
            others = values[scored.negative & ~np.isnan(values)]
            cut = np.quantile(others, self.evaluation.specificity.value, method="inverted_cdf")
            flags.append(np.where(np.isnan(values), np.nan, values > (0.5 if _are_calls(values) else cut)))
        votes = pd.DataFrame(flags).mean().to_numpy()
        table = self.evaluation.table().query("outcome != 'set aside'").assign(reader_flags=votes >= 0.5)
        return table.assign(positive=scored.positive)[~np.isnan(votes)]


def compare_reader(evaluation: Evaluation, column: str | Sequence[str]) -> Reader:
    """A paired test of a score against one reader, or against the mean of several.

    Calls are compared at the reader's specificity, which is found again in each resample; ratings, by their AUC. From
    four readers on, the intervals of their mean allow for the choice of readers too.

    Parameters
    ----------
    evaluation
        A result of ``evaluate``.
    column
        One or more: a list, or joined by commas. A column holds calls (yes and no, 1 and 0, or diagnoses, of which any
        cancer counts as yes), or a rating or a checklist's total, in which higher is more suspicious. ``"-rating"``
        turns that round, and ``"total>=3"`` makes calls of it. A table with a row for each reader needs one title.

    Returns
    -------
    A ``Reader``.

    Examples
    --------
    >>> ma.compare_reader(ma.evaluate("clinic"), "resident, consultant, seven point>=3")  # doctest: +SKIP
    """
    names = evaluation.tested.variables.listed(column)
    if not (each := {reading.label: reading for name in names for reading in _readings(evaluation, name)}):
        raise MelanalysisError("Name at least one reader's column.")
    return Reader.of(evaluation, list(each.values()))


def _readings(evaluation: Evaluation, typed: str) -> list[Reading]:
    variables, ids = evaluation.tested.variables, evaluation.by_lesion.ids.tolist()
    at = min((typed.find(sign) for sign in "<>=!≤≥" if sign in typed and typed not in variables.titles), default=None)
    name, cut_off = typed[:at].strip(), "" if at is None else typed[at:]
    sign = -1 if name.startswith("-") and name not in variables.titles else 1
    readings = []
    for title in _titles(variables, name[sign < 0 :]):
        variable = variables[title]
        if cut_off and sign < 0:
            raise MelanalysisError(f"“{typed}” has both a minus and a cut-off. Give the cut-off alone, with < or >.")
        if cut_off:
            meets = applied([f'"{title}"{cut_off}'], variables)[0]
            values = pd.Series(meets, variable.missing.index, float).mask(variable.missing)
        elif variable.is_diagnosis:
            raise MelanalysisError(f"The diagnosis is read from “{title}”. Name the true one with --diagnosis-column.")
        elif not is_score(variable):
            levels = variable.in_order(list(variable.levels[~variable.missing].unique()))[:6]
            raise MelanalysisError(
                f"“{title}” holds no calls or ratings that can be read: it has {', '.join(levels)}. "
                f"Say which flags a lesion, as in “{title}=WORD”, or merge its levels into yes and no."
            )
        else:
            values = (
                (variable.calls if sign > 0 else 1 - variable.calls)
                if variable.holds_calls
                else sign * variable.numbers
            )
        own = values.loc[ids].to_numpy(float)
        readings.append(Reading(title, f"{title}{cut_off}", own, _figures(evaluation, title, own)))
    return readings


def _titles(variables: Variables, name: str) -> list[str]:
    """A column that differs between a lesion's rows stands for its readers' own, unless one row was chosen."""
    titles = variables.titles_for(name) or [variables.title_for(name)]
    apart = [title for title in variables.titles if title.startswith(f"{titles[0]} (")]
    return apart if apart and variables.refusal(titles[0]) else titles


def _are_calls(values: np.ndarray) -> bool:
    return set(values[~np.isnan(values)]) <= {0, 1}


def _figures(evaluation: Evaluation, title: str, values: np.ndarray) -> dict[str, Resampled]:
    scored, read = evaluation.by_lesion, ~np.isnan(values)
    cases, others = read & scored.positive, read & scored.negative
    if not (cases.any() and others.any()):
        raise MelanalysisError(f"“{title}” needs answers on {evaluation.cohort.target.many} and on other lesions.")
    if _are_calls(values):
        cleared = scored.share(values == 0, others)
        curves = zip(scored.share(values == 1, others).values, *scored.roc(read), strict=True)
        matched = np.array([np.interp(rate, false, true) for rate, false, true in curves])
        figures = {"sensitivity": scored.share(values == 1, cases), "specificity": cleared}
        figures["score_sensitivity"] = Resampled(rate_estimate(matched, scored.units(cases)), matched)
    else:
        rated = replace(scored, scores=np.nan_to_num(values), learned=False)
        figures = {"auc": rated.auc_within(read), "score_auc": scored.auc_within(read)}
        if figures["auc"].estimate.high < 0.5:
            raise MelanalysisError(
                f"“{title}” is clearly worse than chance, so it probably runs the other way. A minus before its title "
                f"turns it round, and “{title}=1” makes that code a call."
            )
    for name, (first, second) in _DIFFERENCES.items():
        if first in figures:
            one, other = figures[first], figures[second]
            figures[name] = Resampled(one.minus(other), one.values - other.values)
    return figures
