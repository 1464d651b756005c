"""The tree on lesions' features: its rules, its rows, and what it does on real photographs."""

from dataclasses import replace

import numpy as np
import pytest

import melanalysis as ma
from melanalysis.features.catalogue import FROM_MAP, NINETEEN
from melanalysis.features.map_features import map_features
from melanalysis.models.base import inner_folds, pick
from melanalysis.models.feature_rows import FeatureRows
from melanalysis.models.percent_colour import train_map
from melanalysis.models.tree import SelectedTreeModel, TreeModel
from tests.feature_samples import cohort_from_features
from tests.leak import assert_no_leak
from tests.weka import assert_same_as_j48


def test_rules_merge_tests_of_one_feature_and_scores_are_smoothed():
    values = np.arange(60)
    cohort = cohort_from_features((values >= 10) & (values < 30), F1=values)
    tree = ma.tree(cohort, "F1,F2")
    assert tree.rules().to_numpy().tolist() == [
        ["Border irregularity (F1) is above 29", "not melanoma", 0, 30],
        ["Border irregularity (F1) is above 9 but at most 29", "melanoma", 20, 0],
        ["Border irregularity (F1) is at most 9", "not melanoma", 0, 10],
    ]
    leaves = [branch.members.tolist() for branch in tree.branches() if branch.node.is_leaf]
    assert leaves == [list(range(10)), list(range(10, 30)), list(range(30, 60))]
    assert tree.decision_function(cohort.lesions)[[0, 10, 30]] == pytest.approx([1 / 12, 21 / 22, 1 / 32])


def test_constant_features_give_one_leaf():
    tree = ma.tree(cohort_from_features([True] * 8 + [False] * 12), "F1,F2")
    assert tree.rules().to_numpy().tolist() == [["Any lesion", "not melanoma", 8, 12]]


def test_training_rows_are_cross_fitted_unless_as_published(practice_cohort):
    lesions, melanoma, settings = practice_cohort.lesions, practice_cohort.melanoma, practice_cohort.settings
    in_sample = map_features(train_map(lesions, melanoma, settings), lesions)
    rows, table = FeatureRows.learn(lesions, melanoma, settings, FROM_MAP)
    for train, test in inner_folds(lesions, melanoma, settings):
        assert {lesions[i].group for i in train}.isdisjoint(lesions[i].group for i in test)
        colour_map = train_map(pick(lesions, train), melanoma[train], settings)
        assert (table[test] == map_features(colour_map, pick(lesions, test))).all()
    assert (table != in_sample).any()
    assert (rows.of(lesions) == in_sample).all()
    assert (FeatureRows.learn(lesions, melanoma, replace(settings, cross_fit=False), FROM_MAP)[1] == in_sample).all()


@pytest.mark.parametrize("folder", ["waterloo", "pad-ufes-20", "isic-2017"])
def test_real_feature_tables_give_the_same_tree_as_j48(real_data, folder, tmp_path):
    table = ma.study(real_data / folder).compared
    assert len(table) > 200
    assert np.isfinite(table[list(NINETEEN)]).all(axis=None)
    assert_same_as_j48(table[list(NINETEEN)], table["diagnosis"] == "melanoma", tmp_path)


@pytest.mark.parametrize("model", [TreeModel, SelectedTreeModel])
def test_neither_the_tree_nor_the_selection_leaks(waterloo, model):
    """On a third of the photographs and two folds. ``python -m benchmarks.features leak`` runs it in full."""
    part = replace(waterloo, photographs=waterloo.photographs[::3])
    assert_no_leak(model(ma.Settings(folds=2)), part)
