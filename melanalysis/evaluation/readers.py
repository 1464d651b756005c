"""A reader's yes or no, against a score at the same specificity."""

from dataclasses import dataclass

import numpy as np

from melanalysis.display import Displayed
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.intervals import Estimate, difference, p_value, rate_estimate, ratio


@dataclass(frozen=True, eq=False, repr=False)
class Reader(Displayed):
    """A reader's point beside a score's ROC curve. ``compare_reader`` makes one.

    Attributes
    ----------
    sensitivity, specificity
        The reader's.
    score_sensitivity, difference, p
        The score's at that specificity; that less the reader's; and the paired test.
    missing
        How many lesions the reader made no call on. They are left out of both.

    Examples
    --------
    >>> ma.compare_reader(ma.evaluate("clinic"), "dermatologist").p  # doctest: +SKIP
    """

    evaluation: Evaluation
    column: str
    sensitivity: Estimate
    specificity: Estimate
    score_sensitivity: Estimate
    difference: Estimate
    missing: int

    @property
    def p(self) -> float:
        return p_value(self.difference)


def compare_reader(evaluation: Evaluation, column: str) -> Reader:
    """A paired test of a score against a reader, at the reader's specificity, which is found again in each resample.

    Parameters
    ----------
    evaluation
        A result of ``evaluate``.
    column
        The reader's calls: yes and no, 1 and 0, or diagnoses, of which any cancer counts as yes.

    Examples
    --------
    >>> ma.compare_reader(ma.evaluate("clinic"), "dermatologist")  # doctest: +SKIP
    """
    scored = evaluation.by_lesion
    variable = evaluation.tested.variables[column].of(scored.ids.tolist())
    title = variable.title
    if not variable.holds_calls:
        raise MelanalysisError(f"“{title}” holds no calls: that takes yes and no, 1 and 0, or diagnoses.")
    calls = variable.calls.to_numpy(float)
    scored, known = scored[~np.isnan(calls)], calls[~np.isnan(calls)]
    if not 0 < scored.melanoma.sum() < len(known):
        raise MelanalysisError(f"“{title}” needs calls on melanomas and on other lesions.")
    found, flagged = (
        ratio(scored.weights[:, own] @ known[own], scored.weights[:, own].sum(axis=1))
        for own in (scored.melanoma, ~scored.melanoma)
    )
    cuts = np.r_[np.unique(scored.scores)[::-1], -np.inf][None]
    curves = zip(flagged, *(ratio(tally.above(cuts), tally.total) for tally in scored.tallies()), strict=True)
    matched = np.array([np.interp(rate, false, true) for rate, true, false in curves])
    melanomas, others = scored.units
    reader, score = rate_estimate(found, melanomas), rate_estimate(matched, melanomas)
    change = difference(score, reader, matched, found)
    return Reader(evaluation, title, reader, rate_estimate(1 - flagged, others), score, change, len(calls) - len(known))
