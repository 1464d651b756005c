"""95% intervals from resampling patients, widened where few of them would claim too much."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betaincinv, ndtr, stdtrit

from melanalysis.models.thresholds import Tally

_Z = 1.959964
FEWEST_READERS = 4
"""Fewer say next to nothing about how readers vary."""


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval.

    Attributes
    ----------
    value, low, high
        The figure, and the interval's limits.

    Examples
    --------
    >>> print(ma.Estimate(0.8, 0.71, 0.88))
    0.80 (0.71 to 0.88)
    """

    value: float
    low: float
    high: float

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"

    def percent(self) -> str:
        """As a percentage. Its limits get a decimal where whole numbers would make them look the same."""
        digits = 1 if self.high - self.low < 0.02 else 0
        return f"{100 * self.value:.1f}% ({100 * self.low:.{digits}f} to {100 * self.high:.{digits}f})"


@dataclass(frozen=True, eq=False)
class Resampled:
    """An estimate with its values, as from ``resampled``, to pair with another on the same patients."""

    estimate: Estimate
    values: np.ndarray

    def minus(self, other: "Resampled") -> Estimate:
        return difference(self.estimate, other.estimate, self.values, other.values)

    def at_least(self, floor: float) -> "Resampled":
        return Resampled(Estimate(*(max(floor, x) for x in astuple(self.estimate))), np.maximum(self.values, floor))


def resampled(statistic: Callable[[np.ndarray], np.ndarray], groups: Sequence[str], seed: int) -> np.ndarray:
    """``statistic`` maps (b, n) weights of the lesions to (b, ...) values.

    Row 0 of the result weighs every lesion once; the others are resamples. The same groups and seed give the same
    resamples, so results for two models are paired.
    """
    members, names = pd.factorize(np.array(groups, object))
    return statistic(draws(len(names), resamples_for(len(groups)), seed)[:, members])


def resamples_for(lesions: int) -> int:
    """With thousands of lesions the intervals are so narrow that fewer resamples place them as closely."""
    return min(1000, max(200, 2_000_000 // lesions))


@lru_cache(maxsize=8)
def draws(groups: int, resamples: int, seed: int) -> np.ndarray:
    """(1 + resamples, groups): each once, and then how often each resample draws it."""
    drawn = np.random.default_rng(seed).integers(max(1, groups), size=(resamples, groups))
    drawn += np.arange(resamples)[:, None] * groups
    counts = np.bincount(drawn.ravel(), minlength=drawn.size).astype(np.int16).reshape(drawn.shape)
    return np.vstack([np.ones(groups, np.int16), counts])


def limits(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middle 95% of the resamples in a result of ``resampled``, stretched to hold the estimate itself."""
    resamples = values[1:][~np.isnan(values[1:]).reshape(len(values) - 1, -1).any(axis=1)]
    low, high = np.percentile(resamples, [2.5, 97.5], axis=0)
    return np.minimum(low, values[0]), np.maximum(high, values[0])


def estimate(values: np.ndarray) -> Estimate:
    low, high = limits(values)
    return Estimate(float(values[0]), float(low), float(high))


def independent_units(groups: Sequence[str]) -> float:
    """How many patients of equal weight these lesions are worth: Kish's effective number."""
    sizes = np.array(list(Counter(groups).values()), float)
    return float(sizes.sum() ** 2 / (sizes**2).sum()) if len(sizes) else 0.0


def binomial_limits(rate: ArrayLike, units: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Clopper and Pearson's interval for a rate among so many independent units, who need not be a whole number."""
    rate = np.clip(rate, 0, 1)
    some, rest = rate * units, (1 - rate) * units
    return np.where(some == 0, 0, betaincinv(some, rest + 1, 0.025)), np.where(
        rest == 0, 1, betaincinv(some + 1, rest, 0.975)
    )


def rate_limits(values: np.ndarray, units: float) -> tuple[np.ndarray, np.ndarray]:
    """``limits`` for a rate, no narrower than the binomial interval: resampling cannot doubt "all" or "none"."""
    (low, high), (least, most) = limits(values), binomial_limits(values[0], units)
    return np.minimum(low, least), np.maximum(high, most)


def rate_estimate(values: np.ndarray, units: float) -> Estimate:
    return Estimate(float(values[0]), *map(float, rate_limits(values, units)))


def auc_estimate(values: np.ndarray, cases: float, others: float, learned: bool) -> Estimate:
    """An AUC, whose resampled interval is widened to Newcombe's score interval (his method 5).

    Parameters
    ----------
    values
        A result of ``resampled``.
    cases, others
        The independent units of each class.
    learned
        Whether the folds trained on each other's test lesions. Where there is little to learn, each then repeats the
        chance patterns of the others, which doubles the variance at an AUC of 0.5.
    """
    auc = np.linspace(0, 1, 4001)
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    variance = auc * (1 - auc) * (1 + ((cases + others) / 2 - 1) * shape) / (cases * others)
    if learned:
        variance *= 1 + (4 * auc * (1 - auc)) ** 4
    likely = auc[(auc - values[0]) ** 2 <= _Z**2 * variance + 1e-7]
    plain = estimate(values)
    return Estimate(plain.value, min(plain.low, float(likely[0])), max(plain.high, float(likely[-1])))


def difference(first: Estimate, second: Estimate, first_values: np.ndarray, second_values: np.ndarray) -> Estimate:
    """``first`` less ``second``, on the same resamples, by Zou's method of variance recovery.

    It recovers the variances from the two intervals, so it is as careful with few lesions as they are.
    """
    pairs = np.array([first_values, second_values])[:, 1:]
    pairs = pairs[:, ~np.isnan(pairs).any(axis=0)]
    spreads = pairs.std(axis=1)
    together = float(np.corrcoef(pairs)[0, 1]) if spreads.min() > 1e-12 else 0.0

    def reach(one: float, other: float) -> float:
        return math.sqrt(max(0, one**2 + other**2 - 2 * together * one * other))

    value = first.value - second.value
    return Estimate(
        value,
        value - reach(first.value - first.low, second.high - second.value),
        value + reach(first.high - first.value, second.value - second.low),
    )


def over_readers(figures: Sequence[Resampled], bounds: tuple[float, float]) -> Estimate:
    """The mean of the readers' figures, with an interval that follows from their own and their covariances.

    Enough readers stand for others like them: it is then widened to Obuchowski and Rockette's, with Hillis's degrees
    of freedom.
    """
    if (count := len(figures)) == 1:
        return figures[0].estimate
    value, low, high = np.transpose([astuple(figure.estimate) for figure in figures])
    covariances = pd.DataFrame(np.transpose([figure.values[1:] for figure in figures])).cov().fillna(0).to_numpy()
    between = value.var(ddof=1) / count
    variance = between + max(0, (covariances.sum() - covariances.trace()) / (count * (count - 1)))
    reach = stdtrit((count - 1) * (variance / between) ** 2, 0.975) * math.sqrt(variance) if between else 0
    reach *= count >= FEWEST_READERS
    spreads = np.sqrt(covariances.diagonal()).sum()
    shrunk = math.sqrt(max(0, covariances.sum())) / spreads if spreads else 1
    down, up = (max(reach, shrunk * own.mean()) for own in (value - low, high - value))
    return Estimate(*np.clip(value.mean() + np.array([0, -down, up]), *bounds).tolist())


def p_value(change: Estimate) -> float:
    """Two-sided, against no change. It is below 0.05 just where the interval leaves 0 out."""
    reach = change.value - change.low if change.value > 0 else change.high - change.value
    return float(2 * ndtr(-_Z * abs(change.value) / reach)) if reach else float(change.value == 0)


def propagated(function: Callable[..., float], *estimates: Estimate) -> Estimate:
    """A figure that rises or falls with each of several independent ones. How far each moves it adds in quadrature."""
    values = [estimate.value for estimate in estimates]
    middle = function(*values)
    moves = np.array(
        [
            [function(*values[:place], limit, *values[place + 1 :]) - middle for limit in (estimate.low, estimate.high)]
            for place, estimate in enumerate(estimates)
        ]
    )
    moves = np.where(np.isnan(moves), (-1, 1), moves)  # where a limit leaves the figure undefined, it could be anything
    return Estimate(middle, middle - math.hypot(*moves.min(axis=1)), middle + math.hypot(*moves.max(axis=1)))


def auc_of(cases: Tally, others: Tally) -> np.ndarray:
    """(b,) under each weighting. A tie counts half."""
    places = others.scores[None]
    beaten = (cases.above(places) + cases.above(places, "left")) / 2
    return ratio((np.diff(others.running) * beaten).sum(axis=1), (cases.total * others.total)[:, 0])


def ratio(parts: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    """NaN where a resample holds none of the class."""
    return parts / np.where(wholes > 0, wholes, np.nan)


def mean_of_known(values: Sequence[np.ndarray]) -> np.ndarray:
    """The mean over splits, leaving out those in which a resample lacks the class."""
    return ratio(np.nansum(values, axis=0), np.sum(~np.isnan(values), axis=0))
