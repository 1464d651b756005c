"""A researcher's own analyses, against other libraries and against simulations whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

import melanalysis as ma
from melanalysis.datasets.columns.conditions import parsed, written
from melanalysis.models.graded import GradedModel
from tests.leak import shuffled_and_copied
from tests.samples import cohort_with, with_columns


def simulated(seed, count=400, strength=1.0, patients=None):
    """The score's log likelihood ratio is ``strength`` times the score, less half of its square."""
    rng = np.random.default_rng(seed)
    melanoma = rng.random(count) < 0.35
    return cohort_with(
        melanoma,
        patients and rng.integers(patients, size=count),
        score=rng.normal(strength * melanoma),
        age_approx=rng.normal(50 + 10 * melanoma, 14).round().clip(5),
        sex=rng.choice(["female", "male"], count),
    )


def test_a_columns_auc_is_scikit_learns_in_the_direction_that_is_stated():
    cohort = simulated(0)
    expected = roc_auc_score(cohort.melanoma, cohort.variables["score"].numbers)
    assert ma.evaluate(cohort, model="column:Score").auc.value == pytest.approx(expected)
    assert ma.evaluate(cohort, model="column:-score").auc.value == pytest.approx(1 - expected)


def test_missing_scores_are_counted():
    result = ma.evaluate(cohort_with([1, 0] * 10, p=["0,9", "10%"] * 9 + ["", "n/a"]), model="column:p")
    assert len(result.scores) == 18 and "p is recorded (2 left out" in str(result.cohort)


@pytest.mark.parametrize("patients", [None, 150])
def test_odds_ratios_agree_with_statsmodels(patients):
    cohort = simulated(1, patients=patients)
    ours = ma.evaluate(cohort, model="column:score", with_="age,sex").odds_ratios()
    score, sex = cohort.variables["score"].numbers, cohort.variables["sex"].levels
    table = np.column_stack([score / score.std(), cohort.variables["age_approx"].numbers / 10, sex == ours["level"][2]])
    clustered = (
        {"cov_type": "cluster", "cov_kwds": {"groups": pd.factorize(pd.Series(cohort.groups))[0]}} if patients else {}
    )
    theirs = sm.Logit(cohort.melanoma, sm.add_constant(table)).fit(disp=False, **clustered)
    expected = np.exp(np.c_[theirs.params, theirs.conf_int()])[1:]
    assert ours[["odds_ratio", "low", "high"]].to_numpy() == pytest.approx(expected, rel=1e-4)


def test_net_benefit_agrees_with_dcurves():
    dca = pytest.importorskip("dcurves").dca
    risk, thresholds = ma.risk(ma.evaluate(simulated(2), model="column:score"), 0.05), [0.02, 0.05, 0.1, 0.2]
    table = pd.DataFrame({"melanoma": risk.evaluation.by_lesion.positive.astype(int), "score": risk.risks})
    theirs = dca(table, "melanoma", ["score"], thresholds, prevalence=0.05).groupby("model")["net_benefit"].agg(list)
    ours = risk.net_benefit(thresholds)
    assert ours["net_benefit"].tolist() == pytest.approx(theirs["score"])
    assert ours["biopsy_all"].tolist() == pytest.approx(theirs["all"])


def test_a_useless_score_seldom_shows_a_gain_and_a_useful_one_does():
    def gains(strength, runs):
        results = (
            ma.evaluate(simulated(seed, 200, strength), model="column:score", with_="age") for seed in range(runs)
        )
        return np.mean([result.gain.low > 0 for result in results])

    assert gains(0, 60) <= 0.05 and gains(1.5, 5) == 1


@pytest.mark.parametrize("as_probability", [False, True])
def test_calibrated_risks_are_the_true_ones_at_another_prevalence(as_probability):
    cohort = simulated(3, 4000)
    scores = cohort.variables["score"].numbers
    cohort = cohort_with(cohort.melanoma, score=expit(2 * scores) if as_probability else scores)
    risk = ma.risk(ma.evaluate(cohort, model="column:score"), 0.02)
    order = np.concatenate([split.test for split in risk.evaluation.splits])
    assert np.median(np.abs(risk.risks / expit(scores.to_numpy()[order] - 0.5 + logit(0.02)) - 1)) < 0.08
    bands = risk.calibration()
    assert bands["predicted"].between(bands["observed_low"], bands["observed_high"]).mean() >= 0.8


def test_added_value_and_calibration_do_not_leak(waterloo):
    """With shuffled diagnoses and a copy of every photograph, only a split by photograph may find any skill."""

    def skill(seed, **changes):
        cohort = ma.measure(shuffled_and_copied(waterloo, lesions, seed), seed=seed, **changes)
        noise = np.random.default_rng(seed).normal(size=len(lesions)).tolist() * 2
        cohort = with_columns(cohort, [{"age": str(n)} for n in noise])
        added = ma.evaluate(cohort, model=GradedModel.name, with_="age")
        return added.auc.value, roc_auc_score(added.by_lesion.positive, ma.risk(added.alone, 0.02).risks)

    lesions = list(ma.measure(waterloo).lesions)
    assert np.mean([skill(seed) for seed in range(8)], axis=0) == pytest.approx(0.5, abs=0.06)
    assert min(skill(0, split_by_group=False)) > 0.62


def test_neither_sees_the_diagnoses_that_it_is_tested_on():
    result = ma.evaluate(simulated(4), model="column:score")
    test = result.splits[0].test
    flipped = [
        replace(x, diagnosis="nevus" if x.melanoma else "melanoma") if n in test else x
        for n, x in enumerate(result.cohort.lesions)
    ]
    other = replace(result, cohort=replace(result.cohort, lesions=flipped))
    assert np.array_equal(*(ma.added_value(one, "age").scores[test] for one in (result, other)))
    assert np.array_equal(*(ma.risk(one, 0.02).risks[: len(test)] for one in (result, other)))


def test_a_threshold_that_does_no_good_is_called_so():
    assert "That is better than" in repr(
        ma.risk(ma.evaluate(simulated(5, strength=2), model="column:score", budget=0.2), 0.1)
    )
    useless = ma.evaluate(simulated(5, strength=0.3), model="column:score", budget=0.9)
    assert "better than biopsying everything" in (text := repr(ma.risk(useless, 0.1))) and "is better" not in text


def test_a_reader_is_a_point_and_is_met_at_their_own_specificity():
    melanoma = [1] * 10 + [0] * 10
    calls = ["yes"] * 5 + ["no"] * 5 + ["Melanoma"] * 2 + ["nevus"] * 8
    cohort = cohort_with(melanoma, score=[*range(12, 20), 0, 0, 30, 30, *range(1, 9)], reader=calls)
    reader = ma.compare_reader(ma.evaluate(cohort, model="column:score"), "reader")
    assert (reader.sensitivity.value, reader.specificity.value, reader.score_sensitivity.value) == (0.5, 0.8, 0.8)
    own = ma.evaluate(cohort, model="column:reader")
    assert (own.sensitivity.value, own.specificity.value) == (0.5, 0.8)
    clinic = ma.in_a_clinic(own, own.rule, 0.02)
    assert (clinic.positive_likelihood_ratio.value, clinic.negative_likelihood_ratio.value) == pytest.approx(
        (2.5, 0.625)
    )


def test_a_subgroup_that_fares_worse_is_named_and_one_that_does_not_seldom_is():
    cohort = simulated(6, 600, 2)
    scores, sex = cohort.variables["score"].numbers, cohort.variables["sex"].levels
    cohort = cohort_with(cohort.melanoma, score=scores - 1.7 * (cohort.melanoma & (sex == "male")), sex=sex)
    subgroups = ma.by_subgroup(ma.evaluate(cohort, model="column:score", budget=0.2), "sex")
    assert subgroups.worse["auc"] == ("male", "female") and "clearly worse where sex is male" in repr(subgroups)
    alike = [ma.by_subgroup(ma.evaluate(simulated(seed), model="column:score"), "sex").p["auc"] for seed in range(40)]
    assert np.mean(np.less(alike, 0.05)) <= 0.1


def test_each_stage_is_compared_with_the_same_benign_lesions():
    cohort = simulated(7, 60)
    stages = ("in situ", "invasive")
    staged = [replace(x, stage=stages[n % 2] if x.melanoma else "") for n, x in enumerate(cohort.lesions)]
    cohort, others = replace(cohort, lesions=staged), (~cohort.melanoma).sum()
    table = ma.by_subgroup(ma.evaluate(cohort, model="column:score"), "stage").table
    assert table["others"].to_dict() == dict.fromkeys(stages, others)
    invasive = ma.evaluate(cohort, model="column:score", where="stage=invasive")
    assert invasive.auc.value == pytest.approx(table.loc["invasive", "auc"])


COLUMNS = {
    "Age (years)": ["70", "60,0", "", "30"],
    "site": ["Back", "back", "chest", "arm, left"],
    "patient_id": list("abcd"),
}


@pytest.mark.parametrize(
    ("where", "kept", "missing"),
    [
        ("age>=60", [0, 1], 1),
        ("AGE ≤ 60", [1, 3], 1),
        ("age!=30", [0, 1], 1),
        ("age=not recorded", [2], 0),
        ("site=back, chest", [0, 1, 2], 0),
        ("site=arm, left", [3], 0),
        (["diagnosis=MEL", "site!=chest"], [0], 0),
    ],
)
def test_conditions(where, kept, missing):
    cohort = ma.measure(cohort_with([1, 0, 1, 0], **COLUMNS), where=where)
    assert ([int(x.id[-1]) for x in cohort.lesions], cohort.exclusions[0].missing) == (kept, missing)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("age", "no condition"),
        ("weight>3", "no column"),
        ("site=bakc", "No lesion has"),
        ("site>3", "numbers"),
        ("age>old", "not a number"),
    ],
)
def test_a_slip_in_a_condition_is_named(where, message):
    with pytest.raises(ma.MelanalysisError, match=message):
        ma.measure(cohort_with([1, 0, 1, 0], **COLUMNS), where=where)


def test_a_condition_is_read_back_whatever_it_holds():
    assert parsed(written('size "<6"', "=", ["a,b"])) == ('size "<6"', "=", '"a,b"')
