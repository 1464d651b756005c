from dataclasses import replace

import numpy as np
import pytest

import melanalysis as ma
from melanalysis.evaluation.designs import cohort_folds
from melanalysis.features.catalogue import FROM_MAP
from melanalysis.models import elimination, feature_rows, tree
from melanalysis.reporting.results import error_change, selection_caveat
from tests.feature_samples import cohort_from_features

MELANOMA = np.arange(100) < 40


def misleading(*places):
    """A feature that gives the class, except at these places."""
    return MELANOMA ^ np.isin(np.arange(100), places)


@pytest.fixture(scope="module")
def errors():
    twenty = [*range(4), *range(40, 56)]
    columns = {"F1": MELANOMA, "F2": misleading(*twenty), "F3": misleading(*twenty[1:], 98, 99), "F7": MELANOMA}
    cohort = cohort_from_features(MELANOMA, **columns)
    return {code: ma.tree_errors(cohort, code) for code in columns}


def test_error_rates_worked_by_hand(errors):
    result = errors["F2"]
    assert (result.error.value, result.larger_class_error) == (0.2, 0.4)
    assert (result.error.low, result.error.high) == pytest.approx((0.12, 0.28), abs=0.02)
    assert result.folds().loc["Mean"].tolist() == pytest.approx([0.2, 0.2, 36 / 40, 44 / 60])


def test_a_comparison_is_paired(errors):
    close = errors["F3"].minus(errors["F2"])
    assert close.value == pytest.approx(0.01)
    assert close.high - close.low < 0.09  # unpaired, it would span 0.22
    assert error_change(errors["F3"], errors["F2"], "F2").endswith("within noise.")
    assert error_change(errors["F1"], errors["F2"], "F2").startswith("Against F2, the error changes by -20.0 points")
    assert error_change(errors["F1"], errors["F2"], "F2").endswith("more than noise.")
    assert error_change(errors["F1"], errors["F7"], "F7") == "It gives the same answers as F7."


def test_equal_errors_are_not_called_the_same_answers():
    cohort = cohort_from_features(MELANOMA, F1=misleading(0, 50), F2=misleading(1, 51))
    pairs = [replace(x, group=str(n // 2)) for n, x in enumerate(cohort.lesions)]
    first, second = (ma.tree_errors(replace(cohort, lesions=pairs), code) for code in ("F1", "F2"))
    assert error_change(first, second, "F2").endswith("within noise.")


@pytest.fixture
def part(practice_cohort):
    return replace(practice_cohort, lesions=practice_cohort.lesions[::3], set_aside=(), settings=ma.Settings(folds=2))


def test_each_fold_selects_without_its_test_lesions(part, monkeypatch):
    given = []

    def eliminate(lesions, *others):
        given.append(list(lesions))
        return elimination.eliminate(lesions, *others)

    monkeypatch.setattr(tree, "eliminate", eliminate)
    selection = ma.select(part)
    assert given == [[part.lesions[index] for index in train] for train, _ in cohort_folds(part)]
    assert all(
        split.scorer.features_ == split.scorer.elimination_.kept for split in selection.selected.evaluation.splits
    )
    assert "took no part" in selection_caveat(selection)


def test_no_map_within_the_selection_scores_a_group_that_it_saw(part, monkeypatch):
    overlaps, rng = [], np.random.default_rng(0)

    def map_features(seen, lesions):
        overlaps.extend(lesion.group in seen for lesion in lesions)
        return rng.random((len(lesions), len(FROM_MAP)))

    monkeypatch.setattr(feature_rows, "train_map", lambda lesions, *_: {lesion.group for lesion in lesions})
    monkeypatch.setattr(feature_rows, "map_features", map_features)
    # New lesions, so that no remembered map stands in, and no stand-in is remembered for another test.
    pairs = [replace(x, group=str(n // 2)) for n, x in enumerate(part.lesions)]
    ma.select(replace(part, lesions=pairs))
    assert len(overlaps) > 5 * len(pairs)
    assert not any(overlaps)


def test_as_published_the_reported_error_is_the_one_that_chose(part):
    selection = ma.select(replace(part, settings=ma.Settings.as_published()))
    assert len(selection.kept) < 19
    assert selection.selected.error.value == pytest.approx(selection.steps()["error"].iloc[-1])
    assert selection.all_features.error.value == pytest.approx(selection.elimination.start_error)
    assert selection.all_features.folds().loc["Mean", "paper_test_error"] == pytest.approx(0.266)
    assert "flatters" in selection_caveat(selection)
