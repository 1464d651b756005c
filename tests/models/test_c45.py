"""Each rule of C4.5 on a table small enough to work by hand."""

import copy
import pickle
import sys

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.utils.estimator_checks import parametrize_with_checks

from melanalysis.models.c45 import Node, TrainingTable
from melanalysis.models.c45.cases import all_cases
from melanalysis.models.c45.classifier import C45Classifier
from melanalysis.models.c45.pruning import expected_errors, prune_by_errors

NAN = np.nan


def build_tree(X, y, classes=2, min_leaf=2, **settings):
    return TrainingTable(X, y, classes, min_leaf).tree(**settings)


def tree_of(*groups, **settings):
    """Each group is a row of feature values, then how many cases of each class have that row."""
    cases = [(row, label) for row, *counts in groups for label, count in enumerate(counts) for _ in range(count)]
    X, y = zip(*cases, strict=True)
    return build_tree(np.array(X, dtype=float).reshape(len(y), -1), np.array(y), len(groups[0]) - 1, **settings)


def outline(node):
    return node.counts.tolist() if node.is_leaf else (node.feature, outline(node.left), outline(node.right))


@parametrize_with_checks([C45Classifier()])
def test_scikit_learn_conventions(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check skips
    check(estimator)


def test_a_clean_cut_and_its_laplace_probabilities():
    tree = tree_of((1, 3, 0), (5, 0, 2))
    assert outline(tree) == (0, [3, 0], [0, 2])
    assert (tree.threshold, tree.size, tree.leaves) == (1, 3, 2)
    assert tree.probabilities([[1], [1.1]]).tolist() == [[1, 0], [0, 1]]
    assert tree.probabilities([[1], [1.1]], laplace=True).tolist() == [[4 / 5, 1 / 5], [1 / 4, 3 / 4]]


def test_gain_ratio_decides_among_cuts_of_at_least_average_gain():
    # Gains are 0.278, 0.236 and 0.007 (mean 0.174). The first two ratios are 0.278 and 0.328.
    groups = ([0, 0, 0], 8, 0), ([0, 1, 0], 3, 4), ([0, 1, 1], 5, 0), ([1, 1, 0], 0, 5), ([1, 1, 1], 4, 11)
    assert tree_of(*groups, prune=False).feature == 1
    # Without the weak third feature the mean is 0.257, which the second no longer reaches.
    assert tree_of(*[(row[:2], *counts) for row, *counts in groups], prune=False).feature == 0


def test_a_cut_pays_for_the_cuts_it_was_chosen_from():
    # The best cut gains 0.189 bits. Choosing it among five costs log2(5) / 8 = 0.290, and among one, nothing.
    y = np.array([0, 1, 0, 0, 1, 1, 0, 1])
    assert build_tree(np.arange(8.0)[:, None], y, prune=False).is_leaf
    assert build_tree(np.arange(8.0)[:, None] // 4, y, prune=False).size == 3


def test_each_side_needs_min_leaf_cases():
    assert tree_of((0, 1, 0), (1, 0, 9), prune=False).is_leaf
    assert tree_of((0, 1, 0), (1, 0, 9), prune=False, min_leaf=1).size == 3


@pytest.mark.parametrize(("cases", "fewest"), [(100, 5), (110, 6), (1000, 25)])
def test_large_nodes_need_a_tenth_of_the_mean_class_up_to_25(cases, fewest):
    assert tree_of((0, fewest, 0), (1, 0, cases - fewest)).size == 3
    assert tree_of((0, fewest - 1, 0), (1, 0, cases - fewest + 1)).is_leaf


def test_the_threshold_is_a_value_from_anywhere_in_the_training_table():
    # The second cut lies between 0 and 10. The 4 belongs to cases that the first cut sent the other way.
    tree = tree_of(([0, 0], 4, 0, 0), ([0, 10], 0, 4, 0), ([1, 4], 0, 0, 4), ([1, 6], 0, 0, 4))
    assert (tree.feature, tree.left.feature, tree.left.threshold) == (0, 1, 4)


def test_close_values_count_as_equal():
    assert tree_of((0, 5, 0), (0.9e-5, 0, 5)).is_leaf
    tree = tree_of((0, 5, 0), (1.1e-5, 0, 5))
    assert tree.probabilities([[0.9e-6], [1.1e-6]]).tolist() == [[1, 0], [0, 1]]


def test_a_threshold_exactly_one_tolerance_below_the_cut_still_splits():
    # The 1e-6 of another branch comes first and counts as equal to 2e-6, yet 2e-6 would not pass a test against it.
    tree = tree_of(([1, 1e-6], 0, 0, 8), ([0, 2e-6], 4, 0, 0), ([0, 1], 0, 4, 0))
    assert outline(tree) == (0, (1, [4, 0, 0], [0, 4, 0]), [0, 0, 8])
    assert tree.left.threshold == 2e-6


@pytest.mark.parametrize("low", [1e17, np.nextafter(1e17, np.inf), 1.7e308])
def test_huge_neighbouring_values_are_separated(low):
    assert outline(tree_of((low, 5, 0), (np.nextafter(low, np.inf), 0, 5))) == (0, [5, 0], [0, 5])


def test_the_first_of_two_equal_features_is_used():
    assert tree_of(([7, 0, 0], 5, 0), ([7, 1, 1], 0, 5)).feature == 1


def test_a_split_that_corrects_no_error_is_collapsed_even_without_pruning():
    assert tree_of((0, 10, 0), (1, 6, 4), prune=False).is_leaf


@pytest.mark.parametrize(
    ("weight", "wrong", "errors"),
    [(0, 0, 0), (1, 0, 0.75), (6, 0, 6 * 0.2063), (16, 1, 2.4757), (16, 0.5, (1.3279 + 2.4757) / 2), (2, 1.5, 2)],
)
def test_expected_errors(weight, wrong, errors):
    assert expected_errors(weight, wrong, 0.25) == pytest.approx(errors, abs=1e-3)


def test_a_weak_split_is_pruned_unless_confidence_is_high():
    # At 0.25 the leaves expect 3.22 errors each and one leaf 6.52, within the slack of 0.1. At 0.5, 2.5 each and 5.5.
    groups = (0, 3, 2), (1, 2, 3)
    assert outline(tree_of(*groups)) == [5, 5]
    assert tree_of(*groups, prune=False).size == tree_of(*groups, confidence=0.5).size == 3


def test_raising_puts_the_heavier_branch_in_its_parents_place():
    # Three pure leaves expect 1.21 + 1.21 + 1.00 errors. The left branch alone, given all the cases, 1.21 + 1.26.
    X, y = np.array([[0, 0]] * 5 + [[0, 1]] * 5 + [[1, 1]] * 2, dtype=float), np.repeat([0, 1], [5, 7])

    def pruned(subtree_raising):
        branch = Node(np.array([5.0, 5]), 1, 0, Node(np.array([5.0, 0])), Node(np.array([0.0, 5])))
        tree = Node(np.array([5.0, 7]), 0, 0, branch, Node(np.array([0.0, 2])))
        prune_by_errors(tree, all_cases(X, y, 2, tree), 0.25, subtree_raising)
        return outline(tree)

    assert pruned(True) == (1, [5, 0], [0, 7])
    assert pruned(False) == (0, (1, [5, 0], [0, 5]), [0, 2])


@pytest.mark.parametrize("prune", [True, False])
def test_a_missing_value_goes_both_ways_in_proportion(prune):
    tree = tree_of((0, 6, 0), (1, 0, 2), (NAN, 0, 1), prune=prune)
    assert outline(tree) == (0, [6, 0.75], [0, 2.25])
    assert tree.probabilities([[NAN], [0]]) == pytest.approx(np.array([[6 / 9, 3 / 9], [8 / 9, 1 / 9]]))


def test_a_patchy_feature_loses_to_a_complete_one():
    assert tree_of(([0, 0], 4, 0), ([1, 1], 0, 4), ([NAN, 0], 1, 0), ([NAN, 1], 0, 1)).feature == 1


def test_a_table_with_nothing_to_test_gives_a_leaf():
    assert outline(tree_of(([3, NAN], 4, 2))) == [4, 2]
    assert outline(tree_of((0, 4, 0), (1, 4, 0))) == [8, 0]
    assert outline(build_tree(np.empty((5, 0)), np.array([0, 1, 1, 1, 0]))) == [2, 3]


def test_whole_and_weighted_cases_give_the_same_tree():
    X, y = make_classification(300, 8, n_informative=4, n_classes=3, flip_y=0.2, random_state=0)
    assert outline(build_tree(np.column_stack([X, np.full(300, NAN)]), y, 3)) == outline(build_tree(X, y, 3))


def test_a_tree_deeper_than_the_recursion_limit_is_fitted_pickled_and_copied():
    runs = sys.getrecursionlimit() + 100
    X = np.repeat(np.arange(runs, dtype=float), 30)[:, None]
    y = X[:, 0].astype(int) % 2
    tree = build_tree(X, y, subtree_raising=False)
    assert tree.leaves == runs
    assert all(node.is_leaf or node.left.is_leaf or node.right.is_leaf for node in tree.walk())
    for twin in pickle.loads(pickle.dumps(tree)), copy.deepcopy(tree):
        assert (twin.probabilities(X).argmax(axis=1) == y).all()


def test_counts_follow_the_sorted_labels():
    classifier = C45Classifier().fit([[0], [0], [0], [1], [1]], ["naevus"] * 3 + ["melanoma"] * 2)
    assert classifier.tree_.counts.tolist() == [2, 3]
    assert classifier.predict([[1], [NAN]]).tolist() == ["melanoma", "naevus"]


@pytest.mark.parametrize(
    ("name", "value"), [("confidence", 0), ("confidence", 0.6), ("min_leaf", 0), ("min_leaf", 1.5), ("prune", "no")]
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        C45Classifier(**{name: value}).fit([[0], [1]], [0, 1])


def test_infinite_values_are_refused():
    with pytest.raises(ValueError, match="infinity"):
        C45Classifier().fit([[0], [np.inf]], [0, 1])


def test_trees_on_subsets_of_one_table_are_those_of_the_subsets_alone():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 6))
    y = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=200) > 0
    shared = TrainingTable(X, y)
    for columns in ([0, 1, 2, 3, 4, 5], [0, 1, 2], [1, 2, 5], [0, 1, 2, 4], [0, 1, 2]):
        alone = TrainingTable(X[:, columns], y).tree()
        assert np.array_equal(shared.tree(columns).probabilities(X), alone.probabilities(X[:, columns]))
