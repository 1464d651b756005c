"""What a threshold means in a clinic, where melanomas are far rarer than in a data set."""

import math
from dataclasses import dataclass

import numpy as np

from melanalysis.datasets.targets import MELANOMA, Target
from melanalysis.display import Plotted
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.intervals import Estimate, propagated
from melanalysis.models.thresholds import Rule

DERMATOLOGISTS = "In three studies that the papers quote, dermatologists found 89%, 77% and 81% of melanomas by eye."


@dataclass(frozen=True)
class Clinic(Plotted):
    """Of 1,000 lesions, if each that is flagged is biopsied. ``in_a_clinic`` makes one.

    Attributes
    ----------
    found, missed, biopsied
        Melanomas, or whatever is looked for, flagged and not flagged; and other lesions flagged.
    melanoma_if_flagged, clear_if_not_flagged
        The positive and the negative predictive value. One of no lesions is None.
    positive_likelihood_ratio, negative_likelihood_ratio
        By how much a flag, or none, multiplies the odds of melanoma.
    other_cancers, other_cancers_missed
        In the data set: the cancers that are not looked for, and those not flagged. The predictive values ignore them.

    Examples
    --------
    >>> result = ma.evaluate("practice", budget=0.2)
    >>> ma.in_a_clinic(result, result.rule, 0.05).melanomas
    50
    """

    prevalence: float
    found: int
    missed: int
    biopsied: int
    melanoma_if_flagged: Estimate | None
    clear_if_not_flagged: Estimate | None
    synthetic: bool = False
    positive_likelihood_ratio: Estimate | None = None
    negative_likelihood_ratio: Estimate | None = None
    other_cancers: int = 0
    other_cancers_missed: int = 0
    target: Target = MELANOMA

    @property
    def melanomas(self) -> int:
        return self.found + self.missed

    @property
    def spared(self) -> int:
        return 1000 - self.melanomas - self.biopsied

    @property
    def biopsies_per_melanoma(self) -> Estimate | None:
        value = self.melanoma_if_flagged
        if not (value and value.value):
            return None
        return Estimate(1 / value.value, 1 / value.high, 1 / value.low if value.low else np.inf)


def in_a_clinic(evaluation: Evaluation, rule: Rule, prevalence: float) -> Clinic:
    """What a threshold's held-out rates mean for 1,000 lesions.

    Parameters
    ----------
    evaluation, rule
        A result of ``evaluate``, and the threshold rule to apply, such as its own ``rule``.
    prevalence
        The share of what is looked for among the lesions that would be seen, such as 0.02.

    Examples
    --------
    >>> result = ma.evaluate("practice", budget=0.2)
    >>> clinic = ma.in_a_clinic(result, result.rule, prevalence=0.02)
    >>> clinic.found + clinic.missed
    20
    """
    require_prevalence(prevalence)
    point = evaluation.at(rule)
    melanomas = round(1000 * prevalence)
    found = round(melanomas * point.sensitivity.value)
    biopsied = round((1000 - melanomas) * (1 - point.specificity.value))
    positive = _predictive_value(point.sensitivity, point.specificity, prevalence)
    negative = _predictive_value(point.specificity, point.sensitivity, 1 - prevalence)
    ratios = (
        _odds(_predictive_value(point.sensitivity, point.specificity, 0.5)),
        _odds(_predictive_value(point.specificity, point.sensitivity, 0.5), inverse=True),
    )
    return Clinic(
        prevalence,
        found,
        melanomas - found,
        biopsied,
        positive,
        negative,
        evaluation.tested.synthetic,
        *ratios,
        point.other_cancers,
        point.other_cancers_missed,
        evaluation.cohort.target,
    )


def require_prevalence(prevalence: float) -> None:
    if not 0 < prevalence < 1:
        raise MelanalysisError(f"A prevalence is a fraction between 0 and 1, such as 0.02, not {prevalence}.")


def _predictive_value(own: Estimate, other: Estimate, prevalence: float) -> Estimate | None:
    """Of the lesions that are called one class, the share that are. ``own`` and ``other`` are the classes' rates."""

    def value(right: float, other_right: float) -> float:
        called = prevalence * right + (1 - prevalence) * (1 - other_right)
        return prevalence * right / called if called > 1e-12 else math.nan

    if math.isnan(value(own.value, other.value)):
        return None
    reach = propagated(value, own, other)
    return Estimate(reach.value, max(0, reach.low), min(1, reach.high))


def _odds(share: Estimate | None, inverse: bool = False) -> Estimate | None:
    if share is None:
        return None
    shares = (1 - share.value, 1 - share.high, 1 - share.low) if inverse else (share.value, share.low, share.high)
    return Estimate(*(one / (1 - one) if one < 1 else math.inf for one in shares))
