"""Seeded splits into training and test lesions that never part a group."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import compress

import numpy as np

Split = tuple[np.ndarray, np.ndarray]
"""Indices of the training lesions and of the test lesions."""


def grouped_folds(
    positive: np.ndarray, groups: Sequence[Hashable], folds: int, seed: int, strata: Sequence[str] | None = None
) -> list[Split]:
    """Cross-validation folds with a like share of each class, and of each of ``strata`` within it."""
    part = _deal(positive, groups, [1 / folds] * folds, np.random.default_rng(seed), strata)
    return [(np.flatnonzero(part != fold), np.flatnonzero(part == fold)) for fold in range(folds)]


def grouped_trials(
    positive: np.ndarray, groups: Sequence[Hashable], trials: int, training_share: float, seed: int
) -> list[Split]:
    """Random splits that train on about ``training_share`` of each class."""
    rng = np.random.default_rng(seed)
    parts = [_deal(positive, groups, [training_share, 1 - training_share], rng, None) for _ in range(trials)]
    for part in parts:
        _top_up(part, positive, groups, training_share, rng)
    return [(np.flatnonzero(part == 0), np.flatnonzero(part == 1)) for part in parts]


def _top_up(
    part: np.ndarray, positive: np.ndarray, groups: Sequence[Hashable], share: float, rng: np.random.Generator
) -> None:
    """One patient with many lesions can fill the training share alone. Move others over, until it has half its due."""
    for wanted_class in (True, False):
        training, testing = (
            list(dict.fromkeys(compress(groups, (part == side) & (positive == wanted_class)))) for side in (0, 1)
        )
        wanted = max(3, int(share * (len(training) + len(testing)) / 2))
        if (lacking := min(wanted - len(training), len(testing) - 1)) > 0:
            moved = {testing[place] for place in rng.choice(len(testing), lacking, replace=False)}
            part[[group in moved for group in groups]] = 0


def balanced(
    split: Split, positive: np.ndarray, training_share: float, groups: Sequence[Hashable], rng: np.random.Generator
) -> Split:
    """The published trial: train on a share of the smaller class and as many of the other, and test on the rest."""
    train, test = split
    size = max(1, int(training_share * min(positive.sum(), (~positive).sum()) + 1e-9))
    classes = [train[positive[train] == value] for value in (True, False)]
    size = min(size, *map(len, classes))
    kept = np.sort(np.concatenate([rng.choice(members, size, replace=False) for members in classes]))
    seen = {groups[index] for index in kept}
    return kept, np.union1d(test, np.array([index for index in train if groups[index] not in seen], dtype=int))


def _deal(
    positive: np.ndarray,
    groups: Sequence[Hashable],
    shares: Sequence[float],
    rng: np.random.Generator,
    strata: Sequence[str] | None,
) -> np.ndarray:
    """Deal shuffled groups to the part that is shortest of their kind. Returns each lesion's part.

    scikit-learn's StratifiedGroupKFold has no unequal parts, and one call takes as long as fitting a colour map.
    """
    members: dict[Hashable, list[int]] = defaultdict(list)
    for index, group in enumerate(groups):
        members[group].append(index)
    packs = list(members.values())
    classes: list[bool] = positive.tolist()
    kinds = list(zip(classes, strata or [""] * len(classes), strict=True))
    # A group counts as its case if it has one, and those go first: every part then gets both classes.
    leading = [max(kinds[index] for index in pack) for pack in packs]
    shuffled = rng.permutation(len(packs)).tolist()
    loads: list[Counter[Hashable]] = [Counter() for _ in shares]
    part = np.empty(len(classes), dtype=int)
    for number in sorted(shuffled, key=lambda number: not leading[number][0]):
        kind = leading[number]
        need = [
            (load[kind] / share, load[kind[0]] / share, load.total() / share)
            for load, share in zip(loads, shares, strict=True)
        ]
        chosen = need.index(min(need))
        for index in packs[number]:
            part[index] = chosen
            loads[chosen].update((kinds[index], classes[index]))
    return part


def one_a_group(indices: np.ndarray, groups: Sequence[Hashable], seed: int) -> np.ndarray:
    """One of ``indices`` from each group, drawn at random and in random order."""
    return np.array(
        list({groups[index]: index for index in np.random.default_rng(seed).permutation(indices)}.values()), int
    )
