"""Growing a tree. Each feature is sorted once, and every node inherits its parent's order."""

from collections.abc import Container
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from melanalysis.models.c45.cases import all_cases
from melanalysis.models.c45.cuts import Cut, choose, weighted_cuts, whole_cuts, x_log_x
from melanalysis.models.c45.pruning import collapse, prune_by_errors
from melanalysis.models.c45.tree import TOLERANCE, Node

_REMEMBERED_BYTES = 2_000_000


@dataclass(frozen=True, eq=False, slots=True)
class _Part:
    """The cases that reach a node."""

    number: int
    counts: np.ndarray
    order: np.ndarray
    """(features, cases): their rows in each feature's order. Empty if they are not worth splitting."""
    weights: np.ndarray | None
    """If the table has gaps, the weight of every row."""
    cuts: list[Cut]


class _Division(NamedTuple):
    threshold: float
    left: _Part
    right: _Part


class TrainingTable:
    """Rows to grow trees from. Trees on different subsets of the features share the nodes that they have in common.

    Parameters
    ----------
    X, y
        (n, features), finite or NaN, with at least one row; and (n,) from 0 to `classes` - 1. Neither is checked.
    min_leaf
        As for `C45Classifier`.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, classes: int = 2, min_leaf: int = 2) -> None:
        self.X, self.y = np.asarray(X, dtype=float), np.asarray(y, dtype=np.intp)
        self.classes, self.min_leaf = classes, min_leaf
        cases, features = self.X.shape
        self._columns = np.ascontiguousarray(self.X.T)
        self._starts = np.arange(features)[:, None] * cases
        order = self._columns.argsort(axis=1)
        self._ascending = self._columns.take(order + self._starts)
        self._logs = x_log_x(np.arange(cases + 1.0))
        self._numbers = count()
        self._divisions: LRUCache[tuple[int, int], _Division] = LRUCache(_REMEMBERED_BYTES, _size_of)
        weights = np.ones(cases) if np.isnan(self.X).any() else None
        self._whole = self._part(order, np.ones(cases, bool), np.arange(cases), weights)

    def tree(
        self,
        features: Container[int] | None = None,
        confidence: float = 0.25,
        prune: bool = True,
        subtree_raising: bool = True,
    ) -> Node:
        """A tree that tests only these columns, or any. The other parameters are those of `C45Classifier`."""
        root = Node(self._whole.counts)
        waiting = [(root, self._whole)]
        while waiting:
            node, part = waiting.pop()
            if cut := choose([cut for cut in part.cuts if features is None or cut.feature in features]):
                node.feature, (node.threshold, left, right) = cut.feature, self._division(part, cut)
                node.left, node.right = Node(left.counts), Node(right.counts)
                waiting += (node.left, left), (node.right, right)
        collapse(root)
        if prune and not root.is_leaf:
            prune_by_errors(root, all_cases(self.X, self.y, self.classes, root), confidence, subtree_raising)
        return root

    def _division(self, part: _Part, cut: Cut) -> _Division:
        key = part.number, cut.feature
        if division := self._divisions.get(key):
            return division
        column, rows = self._columns[cut.feature], part.order[cut.feature]
        below, above = column.take(rows[cut.position - 1 : cut.position + 1]).tolist()
        threshold = _threshold(below, above, column, self._ascending[cut.feature])
        if column[rows[0]] - threshold >= TOLERANCE:
            # A threshold exactly one tolerance too low sends every case right, and the node would split for ever.
            threshold = below
        left, sides = column - threshold < TOLERANCE, []
        for reached, weight in (left, cut.left), (~left, cut.right):
            weights = part.weights
            if weights is not None:
                weights = np.where(np.isnan(column), weights * (weight / (cut.left + cut.right)), weights)
                reached = reached | np.isnan(column)
            sides.append(self._part(part.order, reached, part.order[0][reached.take(part.order[0])], weights))
        division = _Division(threshold, *sides)
        if _size_of(division) <= _REMEMBERED_BYTES:
            self._divisions[key] = division
        return division

    def _part(self, order: np.ndarray, reached: np.ndarray, rows: np.ndarray, weights: np.ndarray | None) -> _Part:
        """Of the parent's `order`, the `rows` that are marked in `reached`, with each feature's best cut."""
        counts = np.bincount(self.y.take(rows), None if weights is None else weights.take(rows), self.classes)
        listed, cuts = counts.tolist(), []
        if len(order) and 2 * self.min_leaf - sum(listed) <= TOLERANCE <= sum(listed) - max(listed):
            order = order.compress(reached.take(order).ravel()).reshape(len(order), -1)
            values, labels = self._columns.take(order + self._starts), self.y.take(order)
            if weights is None:
                cuts = whole_cuts(values, labels, listed, self.min_leaf, self._logs)
            else:
                cuts = weighted_cuts(values, labels, weights.take(order), counts, self.min_leaf)
        return _Part(next(self._numbers), counts.astype(float), order if cuts else np.empty((0, 0)), weights, cuts)


def _size_of(division: _Division) -> int:
    parts = division.left, division.right
    return sum(part.order.nbytes + (0 if part.weights is None else part.weights.nbytes) + 500 for part in parts)


def _threshold(below: float, above: float, column: np.ndarray, ascending: np.ndarray) -> float:
    """The largest value in the whole training column that does not pass the middle of the cut."""
    middle = below / 2 + above / 2
    if middle == above:  # Huge neighbours may have no number between them.
        middle = below
    place = int(ascending.searchsorted(middle + TOLERANCE, side="right")) - 1
    while ascending[place] - middle >= TOLERANCE:  # The sum above may have been rounded up.
        place -= 1
    largest = float(ascending[place])
    first = int(ascending.searchsorted(largest))
    if first == 0 or largest - ascending[first - 1] > TOLERANCE:
        return largest
    # Values within the tolerance count as equal, and J48 keeps whichever of them comes first in the table.
    threshold = -np.inf
    for value in column[column <= largest].tolist():
        if value - threshold > TOLERANCE:
            threshold = value
    return threshold
