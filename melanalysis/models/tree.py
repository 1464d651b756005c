"""The second paper's model: a C4.5 tree on the features, and that tree as rules."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from melanalysis.colour.colour_map import ColourMap
from melanalysis.display import Plotted
from melanalysis.features.catalogue import FEATURES, feature_codes
from melanalysis.models.base import Lesions, SavedScorer
from melanalysis.models.c45 import Node
from melanalysis.models.elimination import eliminate, grow
from melanalysis.models.feature_rows import FeatureRows
from melanalysis.models.table_model import TableModel
from melanalysis.models.thresholds import Rule

OWN_ANSWER = Rule("threshold", 0.5)
"""Flags the lesions whose leaf holds more melanomas than others: C4.5's own answer."""


@dataclass(frozen=True, eq=False)
class Branch:
    """A node, with the tests that lead to it."""

    node: Node
    path: tuple[tuple[str, bool, float], ...]
    """For each test: the feature, whether it is above the cut, and the cut."""
    members: np.ndarray
    """The training lesions that reach it."""

    @property
    def verdict(self) -> str:
        return "melanoma" if self.node.counts[1] > self.node.counts[0] else "not melanoma"

    def last_test(self) -> str:
        if not self.path:
            return "All lesions"
        code, above, cut = self.path[-1]
        return f"{FEATURES[code].title} {'>' if above else '≤'} {_short(cut)}"

    def rule(self) -> str:
        """The path in words, with repeated tests of a feature merged."""
        bounds: dict[str, list[float]] = {}
        for code, above, cut in self.path:
            bounds.setdefault(code, [-math.inf, math.inf])[not above] = cut
        parts = []
        for code, (low, high) in bounds.items():
            limits = [
                f"{words} {_short(cut)}" for words, cut in (("above", low), ("at most", high)) if math.isfinite(cut)
            ]
            parts.append(f"{FEATURES[code].title} is {' but '.join(limits)}")
        return ", and ".join(parts) or "Any lesion"


class TreeModel(TableModel, Plotted):
    """The score is the leaf's share of melanomas, as (m + 1) / (n + 2), so that a small pure leaf is not certain."""

    name = "tree"
    title = "C4.5 tree"
    method = "the Laplace-smoothed share of cases in the leaf of a C4.5 tree"
    score_range = (0, 1)

    def learn_rows(self, table: np.ndarray, melanoma: np.ndarray) -> Self:
        self.tree_ = grow(table, melanoma, self.settings)
        return self

    def score_rows(self, table: np.ndarray) -> np.ndarray:
        return self.tree_.probabilities(table, laplace=True)[:, 1]

    def cross_fitted_scores(self, X: Lesions, y: np.ndarray) -> np.ndarray:
        """At each rank, the other lesions' score is raised to this tree's own if that is higher.

        A tree has few scores: were one large leaf's a hair above the folds', a threshold would flag all of it.
        """
        scores, others = super().cross_fitted_scores(X, y), np.flatnonzero(~y)
        ranked = others[np.argsort(scores[others], kind="stable")]
        scores[ranked] = np.maximum(scores[ranked], np.sort(self.training_scores(X)[others]))
        return scores

    @property
    def colour_map(self) -> ColourMap | None:
        return self.rows_.colour_map

    def state(self) -> dict[str, np.ndarray]:
        """The nodes, each before those below it: feature (-1 in a leaf), cut, and the two classes' counts."""
        nodes = [branch.node for branch in self.branches()]
        rows = [(-1 if node.feature is None else node.feature, node.threshold, *node.counts) for node in nodes]
        return {"nodes": np.array(rows, float), "features": np.array(self.features_)}

    def restore(self, saved: SavedScorer) -> None:
        self.features_ = tuple(saved.arrays["features"].tolist())
        feature_codes(self.features_)  # raises for a code that is not known
        self.rows_, self.table_ = FeatureRows(self.features_, saved.colour_map), np.empty((0, len(self.features_)))
        below: list[Node] = []
        for feature, cut, *counts in saved.arrays["nodes"][::-1].tolist():
            test = () if feature < 0 else (int(feature), cut, below.pop(), below.pop())
            below.append(Node(np.array(counts), *test))
        (self.tree_,) = below

    def branches(self) -> Iterator[Branch]:
        """Every node, each before those below it."""
        waiting = [Branch(self.tree_, (), np.arange(len(self.table_)))]
        while waiting:
            yield (branch := waiting.pop())
            node = branch.node
            if node.feature is not None and node.left and node.right:
                above = self.table_[branch.members, node.feature] > node.threshold
                for side, child in ((True, node.right), (False, node.left)):
                    test = (self.features_[node.feature], side, node.threshold)
                    waiting.append(Branch(child, (*branch.path, test), branch.members[above == side]))

    def rules(self) -> pd.DataFrame:
        """A row a leaf, the largest first. The counts are of training lesions, so they flatter the rules."""
        leaves = sorted((b for b in self.branches() if b.node.is_leaf), key=lambda leaf: -len(leaf.members))
        rows = [(leaf.rule(), leaf.verdict, round(leaf.node.counts[1]), round(leaf.node.counts[0])) for leaf in leaves]
        return pd.DataFrame(rows, columns=["if", "then", "melanomas", "others"])


class SelectedTreeModel(TreeModel):
    """A tree whose features are chosen within ``fit``, so that cross-validation tests the selection too."""

    title = "C4.5 tree on selected features"

    def choose_features(self, lesions: Lesions, melanoma: np.ndarray) -> tuple[str, ...]:
        self.elimination_ = eliminate(lesions, melanoma, self.settings, feature_codes(self.features))
        return self.elimination_.kept


def _short(cut: float) -> str:
    return f"{cut:,.0f}" if abs(cut) >= 1000 else f"{cut:.4g}"
