"""Scores as risks in a clinic, and whether acting on them does more good than harm."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from propcache import cached_property
from scipy.special import expit, logit

from melanalysis.display import Displayed
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.clinic import require_prevalence
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.intervals import Estimate, binomial_limits, limits, propagated, ratio
from melanalysis.models.fitting import Fit
from melanalysis.models.ridge import ridge_logistic

_STRENGTH = 10.0
"""Next to no penalty: just enough for a finite slope where the classes do not overlap."""
_LEAST_PROBABILITY = 1e-4
_HIGHEST_RISK = 0.95
"""Nobody waits for more before a biopsy. Beyond it the odds, and so the weight of one false alarm, have no bound."""


@dataclass(frozen=True)
class Calibration:
    """A straight line from a score to its log likelihood ratio, which no prevalence enters."""

    slope: float
    intercept: float
    of_log_odds: bool = False
    """Whether the score is a probability, and the line is of its log-odds."""

    @classmethod
    def of(cls, fit: Fit) -> "Calibration":
        """From the cross-fitted scores of the training lesions. A score that points the wrong way says nothing."""
        positive, lines = fit.positive, {}
        for of_log_odds in (False, True) if 0 <= fit.scores.min() <= fit.scores.max() <= 1 else (False,):
            values = cls(1, 0, of_log_odds).log_ratio(fit.scores)
            centre, spread = values.mean(), values.std() or 1
            slope, intercept = ridge_logistic(
                ((values - centre) / spread)[:, None], positive, np.ones(len(values)), _STRENGTH
            )
            odds = slope * (values - centre) / spread + intercept
            line = cls(slope / spread, intercept - slope * centre / spread - logit(positive.mean()), of_log_odds)
            lines[line if slope > 0 else cls(0, 0)] = np.logaddexp(0, np.where(positive, -odds, odds)).sum()
        return min(lines, key=lines.__getitem__)

    def log_ratio(self, scores: np.ndarray) -> np.ndarray:
        values = logit(np.clip(scores, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)) if self.of_log_odds else scores
        return self.slope * values + self.intercept


@dataclass(frozen=True, eq=False, repr=False)
class Risk(Displayed):
    """Calibrated risks at one prevalence. ``risk`` makes one.

    Attributes
    ----------
    risks
        Each held-out score's, by a calibration that never saw its patient.

    Examples
    --------
    >>> ma.risk(ma.evaluate("practice"), 0.02).net_benefit([0.02]).columns.tolist()[:3]
    ['threshold', 'net_benefit', 'net_benefit_low']
    """

    evaluation: Evaluation
    prevalence: float
    calibrations: tuple[Calibration, ...]

    @cached_property
    def risks(self) -> np.ndarray:
        pairs = zip(self.calibrations, self.evaluation.splits, strict=True)
        return expit(
            np.concatenate([line.log_ratio(split.test_scores) for line, split in pairs]) + logit(self.prevalence)
        )

    def of(self, scores: ArrayLike) -> np.ndarray:
        """The risk at these scores, such as a threshold, as the mean over splits."""
        finite = np.clip(np.asarray(scores, float), -1e12, 1e12)
        return expit(np.mean([line.log_ratio(finite) for line in self.calibrations], axis=0) + logit(self.prevalence))

    def calibration(self) -> pd.DataFrame:
        """For up to ten bands of risk: the mean predicted risk, and the observed one with its 95% interval."""
        scored = self.evaluation.by_lesion
        share, count = scored.positive.mean(), int(np.clip(scored.positive.sum() // 15, 3, 10))
        shift = logit(self.prevalence) - logit(share)
        weights = np.where(scored.positive, self.prevalence / share, (1 - self.prevalence) / (1 - share))
        bands, rows = np.searchsorted(np.quantile(self.risks, np.arange(1, count) / count), self.risks), []
        for own in (bands == band for band in np.unique(bands)):
            observed = scored.positive[own].mean()
            low, high = binomial_limits(observed, scored.units(own))
            in_clinic = expit(logit([observed, float(low), float(high)]) + shift)
            rows.append((int(own.sum()), np.average(self.risks[own], weights=weights[own]), *in_clinic))
        return pd.DataFrame(rows, columns=["lesions", "predicted", "observed", "observed_low", "observed_high"])

    def net_benefit(self, thresholds: ArrayLike | None = None) -> pd.DataFrame:
        """The decision curve: of biopsying at or above each risk, and of biopsying all. Biopsying none gives 0."""
        reach = min(_HIGHEST_RISK, max(0.1, 6 * self.prevalence))
        risks = (
            np.linspace(reach / 100, reach, 100) if thresholds is None else np.atleast_1d(np.asarray(thresholds, float))
        )
        if not ((risks > 0) & (risks < 1)).all():
            raise MelanalysisError("A risk threshold is a fraction between 0 and 1, such as 0.03.")
        scored = replace(self.evaluation.by_lesion, scores=self.risks)
        tallies = scored.tally(scored.positive), scored.tally(scored.negative)
        found, flagged = (ratio(tally.above(risks[None], "left"), tally.total) for tally in tallies)
        values = net_benefit(found, 1 - flagged, self.prevalence, risks)
        low, high = limits(values)
        table = {"threshold": risks, "net_benefit": values[0], "net_benefit_low": low, "net_benefit_high": high}
        return pd.DataFrame(table | {"biopsy_all": net_benefit(1, 0, self.prevalence, risks)})

    def decision(self, threshold: float, sensitivity: Estimate, specificity: Estimate) -> "Decision":
        """What a threshold on the score, with these held-out rates, amounts to."""
        at = max(1e-6, float(self.of(threshold)))
        if threshold == np.inf or at > _HIGHEST_RISK:
            return Decision(np.nan, Estimate(np.nan, np.nan, np.nan), np.nan)
        benefit = propagated(partial(net_benefit, prevalence=self.prevalence, threshold=at), sensitivity, specificity)
        return Decision(at, benefit, net_benefit(1, 0, self.prevalence, at))


@dataclass(frozen=True)
class Decision:
    """A threshold as a risk; its net benefit; and that of biopsying everything, for someone who accepts that risk.

    All are NaN for a threshold that flags next to nothing.
    """

    risk: float
    net_benefit: Estimate
    biopsy_all: float


def net_benefit(sensitivity: Any, specificity: Any, prevalence: float, threshold: Any) -> Any:
    """Melanomas found for each lesion seen, less needless biopsies at the odds of the threshold."""
    return sensitivity * prevalence - (1 - specificity) * (1 - prevalence) * threshold / (1 - threshold)


def risk(evaluation: Evaluation, prevalence: float) -> Risk:
    """Calibrated risks, a calibration table and a decision curve.

    Each split calibrates its score by logistic regression on its training lesions' cross-fitted scores.

    Parameters
    ----------
    evaluation
        A result of ``evaluate``.
    prevalence
        The share of what is looked for among the lesions that you would see. A data set's own is far too high.

    Examples
    --------
    >>> bool(ma.risk(ma.evaluate("practice"), prevalence=0.02).risks.max() < 1)
    True
    """
    require_prevalence(prevalence)
    if evaluation.rule.kind == "cautious":
        raise MelanalysisError(
            "A cautious threshold keeps only other lesions apart, too little to calibrate on. Give a plain budget."
        )
    return Risk(evaluation, prevalence, tuple(Calibration.of(split.fit) for split in evaluation.splits))
