"""Held-out scores by lesion, apart from what made them: for subgroups, kept runs and pairs of photographs."""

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
    auc_estimate,
    auc_of,
    difference,
    independent_units,
    mean_of_known,
    resampling_weights,
)
from melanalysis.models.thresholds import Tally

_FEWEST_PAIRS = 5


@dataclass(frozen=True, eq=False)
class LesionScores:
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

    def __getitem__(self, chosen: np.ndarray) -> LesionScores:
        return LesionScores(*(getattr(self, name)[chosen] for name in self.__dataclass_fields__))

    @property
    def units(self) -> tuple[float, float]:
        """How many independent patients the melanomas are worth, and how many the other lesions."""
        melanomas, others = (
            independent_units(self.groups[chosen].tolist()) for chosen in (self.melanoma, ~self.melanoma)
        )
        return melanomas, others

    @property
    def weights(self) -> np.ndarray:
        return resampling_weights(tuple(self.groups.tolist()), 0)

    def tallies(self, chosen: np.ndarray | bool = True) -> tuple[Tally, Tally]:
        """The melanomas' scores and the others', in every resample."""
        weights = self.weights
        melanomas, others = (
            Tally.of(self.scores[own], weights[:, own]) for own in (chosen & self.melanoma, chosen & ~self.melanoma)
        )
        return melanomas, others

    @cached_property
    def resampled_auc(self) -> np.ndarray:
        return mean_of_known([auc_of(*self.tallies(self.folds == fold)) for fold in np.unique(self.folds)])

    def auc(self, learned: bool) -> Estimate:
        return auc_estimate(self.resampled_auc, *self.units, learned)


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


def paired(both: Sequence[LesionScores], titles: Sequence[str], synthetic: bool = False) -> Paired:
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
    groups = np.array(join(list(zip(one.groups, other.groups, strict=True))), str)
    one, other = (replace(part, groups=groups) for part in (one, other))
    aucs = one.auc(len(set(first.folds)) > 1), other.auc(len(set(second.folds)) > 1)
    change = difference(aucs[1], aucs[0], other.resampled_auc, one.resampled_auc)
    change = Estimate(0, 0, 0) if np.array_equal(one.scores, other.scores) else change
    unpaired = len(first.ids) + len(second.ids) - 2 * len(pairs)
    return Paired((titles[0], titles[1]), aucs, change, len(pairs), unpaired, synthetic)
