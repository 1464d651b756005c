"""The table of held-out scores, apart from what made them. Every AUC, and every difference of two, comes from here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from propcache import cached_property

from melanalysis.datasets.groups import join
from melanalysis.display import Displayed
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.intervals import (
    Estimate,
    Resampled,
    auc_estimate,
    auc_of,
    independent_units,
    ratio,
    resampling_weights,
)
from melanalysis.models.thresholds import Tally

_FEWEST_PAIRS = 5


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """Each array has an entry for every score.

    Attributes
    ----------
    ids, other_ids, groups
        The lesion; its photograph of the other kind, or nothing; and its patient.
    folds
        Scores are ranked only against others of their fold, whose scale they share.
    """

    ids: np.ndarray
    other_ids: np.ndarray
    groups: np.ndarray
    melanoma: np.ndarray
    scores: np.ndarray
    folds: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> ScoreTable:
        return ScoreTable(*(getattr(self, name)[chosen] for name in self.__dataclass_fields__))

    @property
    def units(self) -> tuple[float, float]:
        """How many independent patients the melanomas are worth, and how many the other lesions."""
        once = self[np.unique(self.ids, return_index=True)[1]]
        melanomas, others = (independent_units(once.groups[own].tolist()) for own in (once.melanoma, ~once.melanoma))
        return melanomas, others

    @cached_property
    def weights(self) -> np.ndarray:
        """(1 + resamples, n). They follow from the patients alone, in whatever order the rows are."""
        order = np.argsort(self.groups)
        return resampling_weights(tuple(self.groups[order].tolist()), 0)[:, np.argsort(order)]

    def tallies(self, chosen: np.ndarray | bool = True) -> tuple[Tally, Tally]:
        """The melanomas' scores and the others', in every resample."""
        melanomas, others = (
            Tally.of(self.scores[own], self.weights[:, own])
            for own in (chosen & self.melanoma, chosen & ~self.melanoma)
        )
        return melanomas, others

    @cached_property
    def auc(self) -> Resampled:
        return self.auc_within(np.ones(len(self.ids), bool))

    def auc_gain(self, other: ScoreTable) -> Estimate:
        """This AUC less that of other scores of the same lesions."""
        return Estimate(0, 0, 0) if np.array_equal(self.scores, other.scores) else self.auc.minus(other.auc)

    def auc_within(self, chosen: np.ndarray) -> Resampled:
        """The mean over folds, each weighed by the share of its pairs that are chosen. NaN if there are no pairs."""
        aucs, shares = [], []
        for fold, pairs in self._pairs.items():
            melanomas, others = self.tallies(chosen & (self.folds == fold))
            aucs.append(auc_of(melanomas, others))
            shares.append(ratio((melanomas.total * others.total)[:, 0], pairs))
        values = ratio(np.nansum(np.multiply(aucs, shares), axis=0), np.nansum(shares, axis=0))
        if np.isnan(values[0]):
            return Resampled(Estimate(np.nan, np.nan, np.nan), values)
        return Resampled(auc_estimate(values, *self[chosen].units, learned=len(self._pairs) > 1), values)

    @cached_property
    def _pairs(self) -> dict[int, np.ndarray]:
        """By fold, its pairs of a melanoma and another lesion, in every resample."""

        def count(own: np.ndarray) -> np.ndarray:
            return self.weights[:, own].sum(axis=1)

        folds = {fold: self.folds == fold for fold in np.unique(self.folds).tolist()}
        return {fold: count(own & self.melanoma) * count(own & ~self.melanoma) for fold, own in folds.items()}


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
    pairs = {theirs: own for theirs, own in pairs.items() if first.melanoma[own] == second.melanoma[theirs]}
    one, other = first[np.array(list(pairs.values()), int)], second[np.array(list(pairs), int)]
    if min(one.melanoma.sum(), (~one.melanoma).sum()) < _FEWEST_PAIRS:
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
