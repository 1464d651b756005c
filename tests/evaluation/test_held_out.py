from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import melanalysis as ma
from melanalysis.evaluation.cross_validation import cross_validate
from melanalysis.evaluation.held_out import Evaluation, ScoredSplit
from melanalysis.evaluation.intervals import Estimate, estimate, rate_limits, resampled
from melanalysis.models.base import Scorer
from melanalysis.models.fitting import fit_scorer
from melanalysis.reporting.results import threshold_note
from tests.samples import cohort_from_numbers


class GivenScore(Scorer):
    """Scores a lesion by the number that it carries, and a group that it was trained on absurdly high."""

    def fit(self, lesions, melanoma):
        self.seen_ = {x.group for x in lesions}
        return self

    def decision_function(self, lesions):
        return np.array([x.measurement.skin[0] + 1000 * (x.group in self.seen_) for x in lesions])


def random_evaluation(seed, copies=1):
    rng = np.random.default_rng(seed)
    melanoma = np.arange(120) < 50
    columns = (rng.integers(0, 10, 120) + 3 * melanoma, melanoma, np.arange(120))
    return cross_validate(GivenScore(), cohort_from_numbers(*(np.repeat(column, copies) for column in columns)))


def test_the_threshold_comes_from_training_lesions_alone():
    training, test = [8, 9, 8, 9, 1, 2, 3, 4], [4, 5, 9, 1, 4, 6, 7]
    cohort = cohort_from_numbers(training + test, [1] * 4 + [0] * 4 + [1] * 3 + [0] * 4)
    fit, nothing = fit_scorer(GivenScore(), cohort.lesions, cohort.melanoma, np.arange(8), ma.Rule()), np.array([], int)
    split = ScoredSplit(fit, np.arange(8, 15), np.array(test, float), nothing, nothing)
    evaluation = Evaluation(cohort, [split], ma.Rule("budget", 0.2))
    point = evaluation.point
    # The ceil(5 x 0.8) = 4th of 1, 2, 3, 4; a score of exactly 4 is not flagged.
    assert (point.threshold, point.found, point.missed, point.flagged, point.cleared) == (4, 2, 1, 2, 2)
    assert (point.sensitivity.value, point.specificity.value) == (2 / 3, 1 / 2)
    assert evaluation.auc.value == (1.5 + 2 + 4) / 12
    assert " ".join(evaluation.table().outcome) == "missed found found cleared cleared flagged flagged"
    strict = evaluation.at(ma.Rule("budget", 0.1))
    assert (strict.threshold, strict.found, strict.flagged) == (np.inf, 0, 0)
    assert "at least 9 benign" in threshold_note(evaluation, strict)


@pytest.mark.parametrize("seed", range(3))
def test_auc_agrees_with_scikit_learn_under_ties_and_weights(seed):
    evaluation = random_evaluation(seed)
    table, melanoma = evaluation.by_lesion, evaluation.cohort.melanoma
    for own in (table.folds == fold for fold in range(len(evaluation.splits))):
        expected = roc_auc_score(table.positive[own], table.scores[own], sample_weight=table.weights[1, own])
        assert table.auc_within(own).values[1] == pytest.approx(expected)
    plain = [roc_auc_score(melanoma[split.test], split.test_scores) for split in evaluation.splits]
    assert evaluation.auc.value == pytest.approx(np.mean(plain))


def test_no_score_for_a_threshold_or_a_test_comes_from_a_model_that_saw_the_group():
    for split in random_evaluation(0, copies=2).splits:
        assert max(*split.test_scores, *split.fit.scores) < 1000


def test_as_published_the_threshold_comes_from_own_scores():
    cohort = cohort_from_numbers([1, 2, 3, 4], [0, 0, 1, 1])
    fit = fit_scorer(GivenScore(ma.Settings.as_published()), cohort.lesions, cohort.melanoma, np.arange(4), ma.Rule())
    assert fit.threshold(ma.Rule()) == 1002.5


def test_an_interval_is_the_middle_95_percent():
    assert estimate(np.r_[40, np.arange(101), np.nan]) == Estimate(40, 2.5, 97.5)


def test_a_perfect_rate_still_has_an_interval():
    low, high = rate_limits(np.array([[1.0, 0.0]] * 50), units=10)
    assert [*low, *high] == pytest.approx([0.6915, 0, 1, 0.3085], abs=1e-4)


def test_resamples_draw_whole_groups_and_repeat_by_seed():
    weights, again, other = (resampled(lambda weights: weights, list("aabc"), seed) for seed in (0, 0, 1))
    assert weights[0].tolist() == [1, 1, 1, 1]
    assert np.array_equal(weights[:, 0], weights[:, 1])
    assert set(weights[:, 1:].sum(axis=1)) == {3}
    assert np.array_equal(weights, again)
    assert not np.array_equal(weights, other)


def test_intervals_are_binomial_in_width_and_copies_do_not_narrow_them():
    for copies in (1, 4):
        rate = random_evaluation(0, copies).at(ma.Rule("threshold", 7)).sensitivity
        assert rate.high - rate.low == pytest.approx(3.92 * np.sqrt(rate.value * (1 - rate.value) / 50), rel=0.15)


def test_every_lesion_is_scored_once_and_other_cancers_are_reported_apart(practice, practice_evaluation):
    table, point = practice_evaluation.table(), practice_evaluation.point
    assert sorted(table.id) == sorted(lesion.id for lesion in practice)
    counts = {"found": point.found, "missed": point.missed, "flagged": point.flagged, "cleared": point.cleared}
    assert table.outcome.value_counts().to_dict() == counts | {"set aside": 10}
    assert practice_evaluation.set_aside().lesions.to_dict() == {"bcc": 10}


def test_published_trials_are_balanced_and_compared_with_no_extrapolation(practice):
    trials = ma.trials(practice, as_published=True, trials=3)
    for split, plain in zip(trials.splits, trials.unextrapolated.splits, strict=True):
        assert (split.scorer.map_.lesions, len(split.test)) == ((33, 33), 130 - 66)
        assert np.array_equal(split.test, plain.test)
        assert plain.scorer.map_.settings == replace(trials.cohort.settings, unpopulated_passes=0, uncertain_passes=0)
    table = trials.trials()
    assert table.index.tolist() == ["1", "2", "3", "Average", "The paper"]
    assert table.loc["Average", "sensitivity"] == pytest.approx(trials.sensitivity.value)
    assert table.loc["The paper", ["sensitivity", "specificity"]].tolist() == [0.846, 0.830]
