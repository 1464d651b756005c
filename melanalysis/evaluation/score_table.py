"""The table of held-out scores, apart from what made them. Every AUC, rate and paired difference comes from here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from propcache import cached_property

from melanalysis.datasets.groups import join
from melanalysis.display import Displayed
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.intervals import (
    Estimate,
    Resampled,
    auc_estimate,
    auc_of,
    draws,
    independent_units,
    mean_of_known,
    rate_estimate,
    rate_limits,
    ratio,
    resamples_for,
)
from melanalysis.models.thresholds import Tally

_FEWEST_PAIRS = 5


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """Each array has an entry for every score. Wherever a method takes ``chosen``, that is a mask of them.

    Attributes
    ----------
    ids, other_ids, groups
        The lesion; its photograph of the other kind, or nothing; and its patient.
    positive, negative
        Whether it is what is looked for, and whether it is compared with that. One that is set aside is neither.
    folds
        From 0. Each has its own threshold.
    learned
        Whether each fold has its own scorer too, so that scores are ranked only against others of their fold.
    """

    ids: np.ndarray
    other_ids: np.ndarray
    groups: np.ndarray
    positive: np.ndarray
    negative: np.ndarray
    scores: np.ndarray
    folds: np.ndarray
    learned: bool

    def __getitem__(self, chosen: np.ndarray) -> ScoreTable:
        return replace(self, **{name: getattr(self, name)[chosen] for name in list(self.__dataclass_fields__)[:-1]})

    @cached_property
    def weights(self) -> np.ndarray:
        """(1 + resamples, n): once each, and then how often each resample of patients draws the row's."""
        return self.weights_of(self.groups)

    def weights_of(self, groups: np.ndarray) -> np.ndarray:
        """The same for any lesions. The compared patients alone decide their own draws, so two scores are paired."""
        compared = self.positive | self.negative
        own = np.unique(self.groups[compared])
        rest, count = np.setdiff1d(groups, own), resamples_for(len(set(self.ids[compared].tolist())))
        places = pd.Index(np.r_[own, rest]).get_indexer(pd.Index(groups))
        return np.hstack([draws(len(own), count, 0), draws(len(rest), count, 1)]).take(places, axis=1)

    def units(self, chosen: np.ndarray) -> float:
        """How many independent patients these lesions are worth."""
        return independent_units(
            list(dict(zip(self.ids[chosen].tolist(), self.groups[chosen].tolist(), strict=True)).values())
        )

    def tally(self, chosen: np.ndarray) -> Tally:
        return Tally.of(self.scores[chosen], self.weights[:, chosen])

    def flagged(self, thresholds: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """(3, k): the share above their fold's threshold, and its limits. ``thresholds`` are (folds, 1 or b, k).

        Folds are pooled, unless a lesion is in several: then it is their mean.
        """
        if not chosen.any():
            return np.full((3, thresholds.shape[2]), np.nan)
        tallies = {fold: self.tally(chosen & (self.folds == fold)) for fold in np.unique(self.folds[chosen])}
        above = np.array([tally.above(thresholds[fold]) for fold, tally in tallies.items()])
        totals = np.array([tally.total for tally in tallies.values()])
        values = (
            ratio(above.sum(axis=0), totals.sum(axis=0))
            if self._has_each_once
            else mean_of_known(list(ratio(above, totals)))
        )
        return np.array([values[0], *rate_limits(values, self.units(chosen))])

    def share(self, marked: np.ndarray, chosen: np.ndarray) -> Resampled:
        """Of the chosen rows, those that are ``marked``."""
        values = ratio(self.weights[:, marked & chosen].sum(axis=1), self.weights[:, chosen].sum(axis=1))
        return Resampled(rate_estimate(values, self.units(chosen)), values)

    def roc(self, chosen: np.ndarray | bool = True) -> tuple[np.ndarray, np.ndarray]:
        """(b, cuts) twice: the false-positive rate and the sensitivity, rising from 0 to 1, with folds pooled."""
        cuts = np.r_[np.unique(self.scores)[::-1], -np.inf][None]
        others, cases = self.tally(chosen & self.negative), self.tally(chosen & self.positive)
        return ratio(others.above(cuts), others.total), ratio(cases.above(cuts), cases.total)

    def partial_auc(self, budget: float) -> Estimate:
        """The mean sensitivity over false-positive rates from 0 to ``budget``. Chance gives half of the budget.

        Folds are pooled if they can be: each has so few lesions in that corner that their mean would be too high.
        """
        parts, areas = [True] if self._has_each_once else [self.folds == fold for fold in np.unique(self.folds)], []
        for flagged, found in map(self.roc, parts):
            widths, within = np.diff(flagged), np.diff(np.minimum(flagged, budget))
            rise = np.diff(found) * within / np.where(widths > 0, widths, 1)
            areas.append((within * (found[:, :-1] + rise / 2)).sum(axis=1) / budget)
        return rate_estimate(mean_of_known(areas), self.units(self.positive))

    @cached_property
    def auc(self) -> Resampled:
        return self.auc_within(np.ones(len(self.ids), bool))

    def auc_gain(self, other: ScoreTable) -> Estimate:
        """This AUC less that of other scores of the same lesions."""
        return Estimate(0, 0, 0) if np.array_equal(self.scores, other.scores) else self.auc.minus(other.auc)

    def auc_within(self, chosen: np.ndarray) -> Resampled:
        """The mean over folds, each weighed by the share of its pairs that are chosen. NaN if there are no pairs."""
        aucs, shares, scales = [], [], self.folds * self.learned
        for own in (scales == scale for scale in np.unique(scales[chosen])):
            cases, others = self.tally(chosen & own & self.positive), self.tally(chosen & own & self.negative)
            pairs = self.weights[:, own & self.positive].sum(axis=1) * self.weights[:, own & self.negative].sum(axis=1)
            aucs.append(auc_of(cases, others))
            shares.append(ratio((cases.total * others.total)[:, 0], pairs))
        values = ratio(np.nansum(np.multiply(aucs, shares), axis=0), np.nansum(shares, axis=0))
        if np.isnan(values[0]):
            return Resampled(Estimate(np.nan, np.nan, np.nan), values)
        units = self.units(chosen & self.positive), self.units(chosen & self.negative)
        return Resampled(auc_estimate(values, *units, learned=bool(scales.any())), values)

    @cached_property
    def _has_each_once(self) -> bool:
        """Random trials score a lesion several times."""
        return pd.Index(self.ids).is_unique


@dataclass(frozen=True, eq=False, repr=False)
class Paired(Displayed):
    """Two scores of the same lesions, resampled together.

    Attributes
    ----------
    titles, aucs
        Of the first and the second.
    difference
        The second's AUC less the first's.
    lesions, unpaired
        How many lesions both scored, and how many only one did. Those are left out.

    Examples
    --------
    >>> ma.compare_kinds("milk10k").difference  # doctest: +SKIP
    """

    titles: tuple[str, str]
    aucs: tuple[Estimate, Estimate]
    difference: Estimate
    lesions: int
    unpaired: int
    synthetic: bool = False


def paired(both: Sequence[ScoreTable], titles: Sequence[str], synthetic: bool = False) -> Paired:
    """On the lesions that both have with the same diagnosis, in the same photograph or in the other kind."""
    first, second = both
    places = {key: place for ids in (second.other_ids, second.ids) for place, key in enumerate(ids.tolist()) if key}
    pairs = {places[key]: own for own, key in enumerate(first.ids.tolist()) if key in places}
    pairs = {theirs: own for theirs, own in pairs.items() if first.positive[own] == second.positive[theirs]}
    one, other = first[np.array(list(pairs.values()), int)], second[np.array(list(pairs), int)]
    if min(one.positive.sum(), (~one.positive).sum()) < _FEWEST_PAIRS:
        raise MelanalysisError(
            f"A paired comparison needs the same lesions, and these share fewer than {_FEWEST_PAIRS} of one class."
        )
    groups = one.groups[join(list(zip(one.groups, other.groups, strict=True)))]
    one, other = (replace(part, groups=groups) for part in (one, other))
    unpaired = len(first.ids) + len(second.ids) - 2 * len(pairs)
    return Paired(
        (titles[0], titles[1]),
        (one.auc.estimate, other.auc.estimate),
        other.auc_gain(one),
        len(pairs),
        unpaired,
        synthetic,
    )
