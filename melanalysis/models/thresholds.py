"""Rules that choose a threshold from training scores. A lesion is flagged if its score is above the threshold.

Every function works on many weightings of the lesions at once, so that an interval can choose the threshold again in
each resample.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from melanalysis.errors import MelanalysisError

RuleKind = Literal["equal-rate", "budget", "cautious", "sensitivity", "threshold", "saved"]

CONFIDENCE = 0.95

_ROUNDING = 1e-9  # 10 * (1 - 0.7) is a hair above 3 in floating point


@dataclass(frozen=True)
class Rule:
    """How a threshold is chosen from training scores. A lesion is flagged if its score is above the threshold.

    Parameters
    ----------
    kind
        "equal-rate": where sensitivity and specificity are closest. "budget": a false-positive rate, kept on average.
        "cautious": the same, kept with 95% confidence. "sensitivity": a target. "threshold": picked by hand. "saved":
        the one that came with a finished model.
    value
        The budget or the target, as a fraction, or the threshold itself. A saved one is filled in from the model.

    Examples
    --------
    >>> ma.Rule.of(budget=0.2) == ma.Rule("budget", 0.2)
    True
    """

    kind: RuleKind = "equal-rate"
    value: float = 0.0
    score: str = field(default="", compare=False, repr=False)
    """The identity of the score on which a threshold was first used."""

    def __post_init__(self) -> None:
        if self.kind not in get_args(RuleKind):
            raise MelanalysisError(f"There is no rule “{self.kind}”. Choose from: {', '.join(get_args(RuleKind))}.")
        if not isinstance(self.value, Real) or math.isnan(self.value):
            raise MelanalysisError(f"A {self.kind} is a number, such as 0.2, not {self.value!r}.")
        if self.kind in ("budget", "cautious", "sensitivity") and not 0 <= self.value <= 1:
            raise MelanalysisError(
                f"A {self.kind.replace('cautious', 'budget')} is a fraction from 0 to 1, such as 0.2 for 20%, "
                f"not {self.value:g}."
            )

    @property
    def budget(self) -> float | None:
        """The false-positive rate that it means to keep, if any."""
        return self.value if self.kind in ("budget", "cautious") else None

    @property
    def is_fixed(self) -> bool:
        """Whether its threshold is given, and not chosen from scores."""
        return self.kind in ("threshold", "saved")

    def on(self, score: str) -> Rule:
        """As it applies to the scorer of this identity. A threshold then belongs to that score alone."""
        if self.is_fixed and self.score not in ("", score):
            raise MelanalysisError(
                f"The threshold {self.value:g} belongs to another score, and means nothing on this one. "
                f"Give a budget. To use the number all the same, pass threshold={self.value:g}."
            )
        return replace(self, score=score) if self.is_fixed else self

    def for_another_score(self) -> Rule:
        """Itself, unless it is a threshold: then the usual budget."""
        return USUAL_BUDGET if self.is_fixed else self

    @classmethod
    def of(
        cls,
        budget: float | None = None,
        threshold: float | None = None,
        sensitivity: float | None = None,
        cautious: bool = False,
    ) -> Rule:
        """The rule that one of these keywords asks for, as in ``evaluate``. With none, equal rates."""
        asked: dict[RuleKind, float | None] = {
            "cautious" if cautious else "budget": budget,
            "threshold": threshold,
            "sensitivity": sensitivity,
        }
        rules = [cls(kind, value) for kind, value in asked.items() if value is not None]
        if len(rules) > 1:
            raise MelanalysisError("Give a budget, a sensitivity or a threshold, not both.")
        if cautious and budget is None:
            raise MelanalysisError("A cautious threshold needs a budget, such as 0.2.")
        return rules[0] if rules else cls()

    def __str__(self) -> str:
        return {
            "equal-rate": "the equal-rate threshold",
            "budget": f"a {100 * self.value:g}% false-positive budget",
            "cautious": f"a {100 * self.value:g}% false-positive budget kept with {CONFIDENCE:.0%} confidence",
            "sensitivity": f"a target sensitivity of {100 * self.value:g}%",
            "threshold": f"a threshold of {self.value:g}, picked by hand (exploratory)",
            "saved": f"its saved threshold of {self.value:.3g}",
        }[self.kind]


USUAL_BUDGET = Rule("budget", 0.2)


@dataclass(frozen=True, eq=False)
class Tally:
    """The scores of one class, counted under b weightings."""

    scores: np.ndarray
    """(n,) ascending."""
    running: np.ndarray
    """(b, n + 1): the weight of the first 0, 1, ... n scores."""

    @classmethod
    def of(cls, scores: ArrayLike, weights: np.ndarray | None = None) -> Tally:
        scores = np.asarray(scores, float)
        order = np.argsort(scores)
        weights = np.ones((1, len(scores)), int) if weights is None else weights
        running = np.zeros((len(weights), len(scores) + 1), np.int32)
        np.cumsum(weights.take(order, axis=1), axis=1, out=running[:, 1:])
        return cls(scores[order], running)

    @property
    def total(self) -> np.ndarray:
        """(b, 1)"""
        return self.running[:, -1:].astype(np.int64)

    def above(self, thresholds: np.ndarray, side: Literal["left", "right"] = "right") -> np.ndarray:
        """(b, k): the weight above each of the (b, k) or (1, k) thresholds; with ``left``, at or above."""
        places = np.searchsorted(self.scores, thresholds, side)
        below = (
            self.running.take(places[0], axis=1) if len(places) == 1 else np.take_along_axis(self.running, places, 1)
        )
        return self.total - below

    def smallest(self, ranks: np.ndarray) -> np.ndarray:
        """(b, k): the score of each rank, counting from 1. Infinite before the first and past the last."""
        # Lifting each row above the one before makes a single ascending run, which one search can serve.
        rows = np.arange(len(self.running))[:, None]
        lift = rows * (self.total.max() + 2)
        places = np.searchsorted((self.running + lift).ravel(), ranks + lift) - rows * self.running.shape[1]
        return np.r_[-np.inf, self.scores, np.inf][places]


def budget_thresholds(others: Tally, budgets: ArrayLike) -> np.ndarray:
    """(b, k): the ceil((n + 1)(1 - budget))-th smallest of n scores. Past n it is infinite, and flags nothing."""
    return others.smallest(np.ceil((others.total + 1) * (1 - np.asarray(budgets)) - _ROUNDING).astype(int))


def cautious_thresholds(others: Tally, budgets: ArrayLike) -> np.ndarray:
    """(b, k): the lowest of n independent scores that keeps new ones within the budget, with 95% confidence."""
    from scipy.stats import binom  # slow to import

    return others.smallest(binom.ppf(CONFIDENCE, others.total, 1 - np.asarray(budgets)).astype(int) + 1)


def sensitivity_thresholds(cases: Tally, targets: ArrayLike) -> np.ndarray:
    """(b, k): just below the floor((m + 1)(1 - target))-th smallest of m scores. Before the first, all is flagged."""
    ranks = np.floor((cases.total + 1) * (1 - np.asarray(targets)) + _ROUNDING).astype(int)
    scores = cases.smallest(ranks)
    return np.where(np.isfinite(scores), np.nextafter(scores, -np.inf), scores)


def lesions_needed(rule: Rule) -> tuple[float, float]:
    """The fewest cases, and other lesions, from which a rule gets a threshold that is not infinite."""
    if rule.is_fixed or rule.kind == "equal-rate":
        return (0, 0) if rule.is_fixed else (1, 1)
    allowed = 1 - rule.value if rule.kind == "sensitivity" else rule.value
    if allowed in (0, 1):
        needed = math.inf if allowed == 0 else 0
    else:
        exact = math.log(1 - CONFIDENCE) / math.log(1 - allowed) if rule.kind == "cautious" else 1 / allowed - 1
        needed = math.ceil(exact - _ROUNDING)
    return (needed, 0) if rule.kind == "sensitivity" else (0, needed)


def equal_rate_thresholds(cases: Tally, others: Tally, candidates: np.ndarray) -> np.ndarray:
    """(b, 1): the middle of the ascending candidates at which sensitivity and specificity are closest."""
    last = len(candidates) - 1

    def gap(places: np.ndarray) -> np.ndarray:
        """Sensitivity less specificity, in whole numbers. It never rises with the threshold."""
        thresholds = candidates[places.clip(0, last)]
        return cases.above(thresholds) * others.total - (others.total - others.above(thresholds)) * cases.total

    def first_at_most(limit: np.ndarray | int) -> np.ndarray:
        low, high = np.zeros_like(others.total), np.full_like(others.total, last + 1)
        while (open_ := low < high).any():
            middle = (low + high) // 2
            reached = gap(middle) <= limit
            low, high = np.where(open_ & ~reached, middle + 1, low), np.where(open_ & reached, middle, high)
        return low

    crossing = first_at_most(0)
    closest = np.minimum(np.abs(gap(crossing)), np.abs(gap(crossing - 1)))
    return candidates[(first_at_most(closest) + first_at_most(-closest - 1) - 1) // 2]


def percent_steps(step: float) -> np.ndarray:
    """The first paper's candidate thresholds: 0 to 100."""
    return np.round(np.arange(int(100 / step + _ROUNDING) + 1) * step, 9)


def thresholds_for(
    kind: RuleKind, values: ArrayLike, cases: Tally, others: Tally, candidates: np.ndarray
) -> np.ndarray:
    """(b, k) or (1, k): the threshold for each of the rule's values."""
    if kind == "equal-rate":
        return equal_rate_thresholds(cases, others, candidates)
    if kind == "sensitivity":
        return sensitivity_thresholds(cases, values)
    if kind in ("threshold", "saved"):
        return np.asarray(values, float)[None]
    return {"budget": budget_thresholds, "cautious": cautious_thresholds}[kind](others, values)


def candidates_among(scores: np.ndarray, steps: np.ndarray | None) -> np.ndarray:
    """The thresholds among which the equal-rate rule chooses: ``steps``, or else those half-way between the scores."""
    levels = np.unique(scores)
    return steps if steps is not None else (levels[:-1] + levels[1:]) / 2 if len(levels) > 1 else levels


def threshold_from(rule: Rule, scores: np.ndarray, positive: np.ndarray, steps: np.ndarray | None = None) -> float:
    tallies = Tally.of(scores[positive]), Tally.of(scores[~positive])
    return thresholds_for(rule.kind, [rule.value], *tallies, candidates_among(scores, steps)).item()


def require_enough(rule: Rule, cases: int, others: int, many: str = "melanomas") -> None:
    """Stop, saying how many more lesions it takes, where a rule could only flag nothing or everything."""
    for have, need, what in zip((cases, others), lesions_needed(rule), (many, "other lesions"), strict=True):
        if have < need:
            if np.isinf(need):
                raise MelanalysisError(f"No number of lesions is enough to set {rule}.")
            apart = ", from different patients and kept apart from training" if rule.kind == "cautious" else ""
            raise MelanalysisError(
                f"Setting {rule} takes {need:,.0f} {what}{apart}. "
                f"There are {have:,} to spare: {need - have:,.0f} more are needed."
            )
