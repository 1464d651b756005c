from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import melanalysis as ma
from melanalysis.evaluation.cross_validation import cross_validate, evaluate_scorer
from melanalysis.evaluation.designs import ExternalTest
from melanalysis.models.base import Scorer
from tests.samples import cohort_from_numbers


class Carried(Scorer):
    """Scores a lesion by the number that it carries."""

    def fit(self, lesions, melanoma):
        self.seen_ = {x.group for x in lesions}
        return self

    def decision_function(self, lesions):
        return np.array([x.measurement.skin[0] for x in lesions])


def noisy(lead, groups=None):
    melanoma = np.arange(150) < 50
    return cohort_from_numbers(np.random.default_rng(0).integers(0, 10, 150) + lead * melanoma, melanoma, groups)


@pytest.fixture(scope="module")
def known():
    """At a threshold of 0.5, 8 of 10 melanomas and 3 of 20 others are flagged."""
    cohort = cohort_from_numbers([1] * 8 + [0] * 2 + [1] * 3 + [0] * 17, np.arange(30) < 10)
    return cross_validate(Carried(), cohort, ma.Rule("threshold", 0.5))


@pytest.mark.parametrize("budget", [0.05, 0.2, 0.63])
def test_partial_auc_agrees_with_scikit_learn_on_tied_scores(budget):
    result = cross_validate(Carried(), noisy(3))
    standardised = roc_auc_score(result.cohort.melanoma, result.scores, max_fpr=budget)
    area = budget**2 / 2 + (2 * standardised - 1) * (budget - budget**2 / 2)
    assert result.by_lesion.partial_auc(budget).value == pytest.approx(area / budget)


def test_a_comparison_is_paired():
    first, twin, better = (cross_validate(Carried(), noisy(lead)) for lead in (2, 2, 3))
    _, same, gain = ma.compare([first, twin, better], ma.Rule("budget", 0.2)).itertuples()
    assert (same.difference_low, same.difference_high, same.p) == (0, 0, 1)
    assert gain.difference == pytest.approx(better.auc.value - first.auc.value)
    assert gain.auc_low < first.auc.high, "their own intervals overlap"
    assert gain.p < 0.01


def test_a_thousand_lesions_in_a_clinic(known):
    clinic = ma.in_a_clinic(known, known.rule, 0.02)
    assert (clinic.found, clinic.missed, clinic.biopsied, clinic.spared) == (16, 4, 147, 833)
    assert clinic.biopsies_per_melanoma.value == pytest.approx(163 / 16)
    assert clinic.clear_if_not_flagged.value == pytest.approx(833 / 837)
    assert [len(trace.x) for trace in ma.plot(clinic).data] == [16, 4, 147, 833]
    assert ma.in_a_clinic(known, ma.Rule("threshold", 5), 0.02).biopsies_per_melanoma is None
    with pytest.raises(ma.MelanalysisError, match="fraction"):
        ma.in_a_clinic(known, known.rule, 2)


def test_subgroups_have_counts_and_exact_intervals(known):
    table = ma.by_subgroup(known, "diagnosis").table
    assert table[["melanomas", "found", "others", "flagged"]].to_numpy().tolist() == [[10, 8, 0, 0], [0, 0, 20, 3]]
    assert table.iloc[0][["found_low", "found_high"]].tolist() == pytest.approx(
        [0.4439, 1], abs=1e-4
    )  # a tenth of resamples miss none


def test_a_cautious_threshold_is_set_on_lesions_kept_apart_one_a_group():
    cohort = noisy(3, np.arange(150) // 2)
    for split in cross_validate(Carried(), cohort, ma.Rule("cautious", 0.2)).splits:
        kept, tested = ({cohort.groups[index] for index in part} for part in (split.fit.calibration, split.test))
        assert len(kept) == len(split.fit.calibration) == 14
        assert not (
            kept & tested or split.scorer.seen_ & (kept | tested) or cohort.melanoma[split.fit.calibration].any()
        )
    with pytest.raises(ma.MelanalysisError, match="more are needed"):
        cross_validate(Carried(), cohort, ma.Rule("cautious", 0.05))


def test_elsewhere_the_threshold_is_home_s_and_shared_photographs_are_left_out():
    both = cohort_from_numbers([8, 9, 8, 9, 1, 2, 3, 4, 3, 9, 2, 5, 6, 7], [1] * 4 + [0] * 4 + [1] * 2 + [0] * 4)
    home, away = replace(both, lesions=both.lesions[:8]), replace(both, lesions=both.lesions[6:])
    point = evaluate_scorer(Carried(), home, ExternalTest(away), ma.Rule("budget", 0.2)).point
    assert (point.threshold, point.found, point.missed, point.flagged, point.cleared) == (4, 1, 1, 3, 1)
    with pytest.raises(ma.MelanalysisError, match="Every photograph"):
        evaluate_scorer(Carried(), home, ExternalTest(home), ma.Rule())
