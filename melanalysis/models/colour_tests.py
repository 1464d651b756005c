"""Which named colours of a graded map are more than noise. Single bins are too small to test."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from melanalysis.colour import graded_bins
from melanalysis.colour.bins import Histogram
from melanalysis.colour.graded_bins import BINS, BINS_A_PART, CORE, POWER, RIM
from melanalysis.colour.graded_map import GradedMap
from melanalysis.colour.key_colours import KeyColour, names_of
from melanalysis.features.measuring import graded_histograms
from melanalysis.models.base import Lesions
from melanalysis.models.ridge import balanced_weights

FAMILY_ERROR = 0.01
"""The chance that any colour at all is named where diagnoses have nothing to do with colour."""

_VARIEGATION_ERROR = 0.001
_COVERS = np.array([0.05, 0.25, 0.5])
_FEWEST_LESIONS = 5
_LEAST_GAP = 0.05
"""A colour is not worth naming unless the shares of the two classes that show it differ by this much."""


def key_colours(graded_map: GradedMap, lesions: Lesions, melanoma: np.ndarray) -> tuple[KeyColour, ...]:
    """The named colours whose shares differ between the classes, in the direction in which the map weighs them.

    Parameters
    ----------
    graded_map
        The map that was trained on ``lesions``.
    lesions, melanoma
        The lesions, and whether each is a melanoma.

    Returns
    -------
    The key colours, first those that do most to part the classes' scores.
    """
    bins = np.arange(2 * BINS_A_PART)
    names, name_of = np.unique(names_of(bins, graded_map.skin), return_inverse=True)
    name_of = name_of.reshape(2, BINS_A_PART)
    shares = _named_shares(graded_histograms(lesions), name_of, len(names))
    tested = (shares >= _COVERS[0]).sum(axis=0) >= _FEWEST_LESIONS
    groups, sources = zip(*((x.group, x.source) for x in lesions), strict=True)
    z = np.zeros(tested.shape)
    z[tested] = association(shares[:, tested] ** POWER, melanoma, groups, sources)
    p = 2 * ndtr(-np.abs(z)) * tested.sum()  # Bonferroni's correction
    holders, sample_weight = graded_map.holders.sum(axis=0), balanced_weights(melanoma, sources)

    def key_colour(number: int, parts: list[int]) -> KeyColour:
        own = bins.reshape(2, -1)[parts][name_of[parts] == number]
        covers = shares[:, parts, number].max(axis=1)
        # Chosen without the diagnoses, so that the counts are not flattered.
        least = _COVERS[np.argmin(np.abs((covers[:, None] >= _COVERS).mean(axis=0) - 0.5))]
        shows, weights = covers >= least, holders[own] + 1e-9
        rate, other_rate = (np.average(shows[rows], weights=sample_weight[rows]) for rows in (melanoma, ~melanoma))
        return KeyColour(
            str(names[number]),
            tuple(own.tolist()),
            tuple(np.average(graded_bins.colours_of(own), axis=0, weights=weights).tolist()),
            float(np.average(graded_map.weights[own], weights=weights)),
            float(least),
            (int(shows[melanoma].sum()), int(shows[~melanoma].sum())),
            (float(rate), float(other_rate)),
            float(p[parts, number].min()),
        )

    def effect(key: KeyColour) -> float:
        """Its weight times the gap between the classes: positive if the two agree."""
        melanomas, others = key.rates
        return key.points * (melanomas - others) if abs(melanomas - others) >= _LEAST_GAP else 0

    found = []
    for number in range(len(names)):
        passed = [
            key_colour(number, [part])
            for part in (RIM, CORE)
            if tested[part, number] and p[part, number] <= FAMILY_ERROR
        ]
        agreed = [key for key in passed if effect(key) > 0 and key.raises == (z[key.parts[0], number] > 0)]
        if len(agreed) == 2 and agreed[0].raises == agreed[1].raises:
            both = key_colour(number, [RIM, CORE])
            agreed = [both] if effect(both) > 0 else agreed
        found += agreed
    return tuple(sorted(found, key=effect, reverse=True))


def variegation_share(graded_map: GradedMap, lesions: Lesions, melanoma: np.ndarray) -> float | None:
    """How much of the gap between the classes' scores is variegation. None unless melanomas have more shades."""
    histograms = graded_histograms(lesions)
    # The sum of roots grows with the number of shades that a lesion has, and with how evenly they share it.
    spreads = np.array([[graded_bins.shares_of(x) ** POWER @ (graded_bins.part_of(x.bins) > CORE)] for x in histograms])
    groups, sources = zip(*((x.group, x.source) for x in lesions), strict=True)
    points = graded_map.part_points(histograms)
    gaps = points[melanoma].mean(axis=0) - points[~melanoma].mean(axis=0)
    if (
        ndtr(-association(spreads, melanoma, groups, sources).item()) > _VARIEGATION_ERROR
        or gaps[CORE + 1 :].sum() <= 0
    ):
        return None
    return float(min(1, gaps[CORE + 1 :].sum() / gaps.sum()))


def association(values: np.ndarray, melanoma: np.ndarray, groups: Sequence[str], sources: Sequence[str]) -> np.ndarray:
    """A z statistic for each column: whether it is higher in melanomas than in other lesions of the same source.

    This is Mantel's stratified test. Its variance is raised to the cluster-robust one where that is larger, so that
    several photographs of a patient do not count as several patients.

    Parameters
    ----------
    values
        (n, k) a row a lesion.
    melanoma, groups, sources
        Each lesion's class, patient and source.
    """
    _, source = np.unique(sources, return_inverse=True)
    _, group = np.unique(groups, return_inverse=True)
    by_group, variance = np.zeros((group.max() + 1, values.shape[1])), np.zeros(values.shape[1])
    for number in range(source.max() + 1):
        rows = source == number
        centred, classes = values[rows] - values[rows].mean(axis=0), melanoma[rows] - melanoma[rows].mean()
        np.add.at(by_group, group[rows], centred * classes[:, None])
        variance += (centred**2).sum(axis=0) * (classes**2).sum() / max(1, rows.sum() - 1)
    return by_group.sum(axis=0) / np.sqrt(np.maximum(variance, (by_group**2).sum(axis=0)) + 1e-12)


def _named_shares(histograms: Sequence[Histogram], name_of: np.ndarray, names: int) -> np.ndarray:
    """(n, 2, names): the share of each lesion's rim, and of its core, that each named colour covers."""
    column = np.full(BINS, 2 * names)  # one more column takes the bins of variegation
    column[: name_of.size] = (name_of + np.array([[0], [names]])).ravel()
    rows = [np.bincount(column[x.bins], graded_bins.shares_of(x), 2 * names + 1)[:-1] for x in histograms]
    return np.reshape(rows, (len(histograms), 2, names))
