"""Intervals claim no more than few lesions can show."""

import numpy as np
import pytest
from scipy.stats import norm

import melanalysis as ma
from melanalysis.evaluation.cross_validation import cross_validate, evaluate_scorer
from melanalysis.evaluation.designs import ExternalTest
from melanalysis.evaluation.intervals import auc_estimate, difference, independent_units, p_value
from tests.samples import cohort_from_numbers
from tests.simulation import Weighted, coverage


def fixed_score(scores, melanoma, groups=None):
    return Weighted(np.c_[scores], np.ones(1)), cohort_from_numbers(range(len(scores)), melanoma, groups)


def test_with_five_melanomas_every_kind_of_interval_holds_the_truth():
    """The quick version of ``python -m benchmarks.coverage``. Fewer than 26 of 30 would be under 1 in 60 at 95%."""
    assert {name: share for name, share in coverage(melanomas=5, auc=0.8, runs=30).items() if share < 26 / 30} == {}


def test_a_perfect_separation_of_sixteen_lesions_is_not_certain():
    result = cross_validate(*fixed_score(np.arange(16.0), np.arange(16) >= 8), ma.Rule("threshold", 7.5))
    assert (result.auc.value, result.auc.high) == (1, 1)
    assert result.auc.low == pytest.approx(0.756, abs=0.002)  # Newcombe's limit for 8 against 8
    clinic = ma.in_a_clinic(result, result.rule, 0.02)
    # The sensitivity may be as low as 0.025 ** (1 / 8), and the specificity too.
    assert clinic.clear_if_not_flagged.low == pytest.approx(0.98 / (0.98 + 0.02 * (1 - 0.6306)), abs=1e-4)
    assert clinic.melanoma_if_flagged.low == pytest.approx(0.02 / (0.02 + 0.98 * (1 - 0.6306)), abs=1e-4)
    assert clinic.clear_if_not_flagged.percent() == "100.0% (99.3 to 100.0)"


def test_one_patient_gives_a_wide_interval():
    scores, melanoma = np.random.default_rng(0).normal(size=60), np.arange(60) % 2 == 0
    scorer, both = fixed_score(scores + melanoma, melanoma, [*range(20), *["one patient"] * 40])
    home, away = (ma.Cohort(both.settings, part) for part in (both.lesions[:20], both.lesions[20:]))
    result = evaluate_scorer(scorer, home, ExternalTest(away))
    assert result.auc.high - result.auc.low > 0.7
    assert result.sensitivity.high - result.sensitivity.low > 0.9


def test_newcombes_limits_solve_his_equation():
    found = auc_estimate(np.full(50, 0.8), 10, 30, learned=False)
    for limit in (found.low, found.high):
        variance = limit * (1 - limit) * (1 + 19 * ((1 - limit) / (2 - limit) + limit / (1 + limit))) / 300
        assert abs(limit - 0.8) == pytest.approx(1.96 * variance**0.5, abs=1e-3)


def test_a_difference_adds_independent_intervals_in_quadrature():
    first, second = ma.Estimate(0.8, 0.77, 0.86), ma.Estimate(0.7, 0.62, 0.74)
    change = difference(first, second, np.array([0, 1, 1, -1, -1]), np.array([0, 1, -1, 1, -1]))
    assert (change.value, change.low, change.high) == pytest.approx((0.1, 0.05, 0.2))
    assert p_value(ma.Estimate(0.1, 0, 0.3)) == pytest.approx(0.05)


def test_patients_with_many_lesions_count_for_less_than_their_lesions():
    assert [independent_units(groups) for groups in ("abcd", "aabb", "aaab")] == [4, 2, 1.6]


def test_partial_auc_is_not_flattered_by_tiny_folds():
    melanoma, found = np.arange(35) < 5, []
    for seed in range(150):
        scores = np.random.default_rng(seed).normal(size=35) + melanoma
        found.append(cross_validate(*fixed_score(scores, melanoma)).by_lesion.partial_auc(0.2).value)
    truth = norm.sf(norm.isf(np.linspace(0.0005, 0.1995, 200)) - 1).mean()
    assert np.mean(found) == pytest.approx(truth, abs=0.04)


def test_a_score_that_points_the_wrong_way_is_not_called_chance():
    melanoma = np.arange(120) < 60
    result = cross_validate(*fixed_score(np.random.default_rng(0).normal(size=120) - melanoma, melanoma))
    assert "worse than chance" in str(result)
    assert "cannot be told" not in str(result)
