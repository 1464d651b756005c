"""A part and the whole agree, a threshold stays with its score, and no figure flatters."""

from dataclasses import astuple, replace

import numpy as np
import pytest

import melanalysis as ma
from melanalysis.api.studies import analyses
from melanalysis.evaluation.score_table import ScoreTable
from melanalysis.reporting.report import build_report
from melanalysis.reporting.study_results import clinic_lines
from tests.samples import cohort_with, with_columns


def test_a_part_weighs_each_fold_by_its_share_of_the_pairs():
    ids, melanoma = np.array(list("abcdefg")), np.array([1, 0, 0, 1, 1, 0, 0], bool)
    table = ScoreTable(
        ids, ids, ids, melanoma, ~melanoma, np.array([2, 1, 3, 90, 80, 10, 20]), np.repeat([0, 1], [3, 4]), True
    )
    assert table.auc.estimate.value == (0.5 + 1) / 2
    # One of the first fold's two pairs, which is wrong, and one of the second's four, which is right.
    assert table.auc_within(np.isin(ids, list("acdf"))).estimate.value == pytest.approx(0.25 / (0.5 + 0.25))
    assert np.isnan(table.auc_within(np.isin(ids, list("af"))).estimate.value)


@pytest.mark.parametrize("model", ["graded", "tree", "clinical"])
def test_a_subgroup_of_every_lesion_has_the_wholes_auc(practice_cohort, model):
    result = ma.evaluate(practice_cohort, model=model)
    (row,) = ma.by_subgroup(result, "border").table[["auc", "auc_low", "auc_high"]].to_numpy()
    assert tuple(row) == astuple(result.auc)


@pytest.mark.parametrize("seed", [0, 3])
def test_results_and_their_kept_runs_are_compared_alike(practice, fresh_home, seed):
    results = [ma.evaluate(practice, model=name, seed=seed) for name in ("colour", "clinical")]
    for result in results:
        ma.keep_run(result)
    row = ma.compare(results, ma.Rule()).iloc[1]
    expected = row["difference"], row["difference_low"], row["difference_high"]
    assert astuple(ma.compare_runs(practice, 1, 2).difference) == expected


def test_a_threshold_is_taken_by_no_other_score(practice, practice_cohort):
    picked = ma.evaluate(practice_cohort, model="colour", threshold=40)
    assert ma.evaluate(practice, model="colour", rule=picked.rule).point == picked.point
    assert ma.evaluate(practice, model="colour", rule=picked.rule, folds=4).rule == picked.rule
    with pytest.raises(ma.MelanalysisError, match="belongs to another score"):
        ma.evaluate(practice_cohort, model="graded", rule=ma.train_model(practice_cohort, "colour", threshold=40).rule)
    for use in (
        lambda rule: ma.evaluate(practice_cohort, model="graded", rule=rule),
        lambda rule: ma.evaluate(practice, model="colour", rule=rule, as_published=True),
        lambda rule: ma.train_model(practice_cohort, "graded", rule=rule),
        ma.evaluate(practice_cohort, model="F1").at,
    ):
        with pytest.raises(ma.MelanalysisError, match="belongs to another score"):
            use(picked.rule)


def test_a_score_with_columns_does_not_inherit_a_threshold(practice_cohort):
    ages = np.random.default_rng(0).integers(20, 90, len(practice_cohort.lesions))
    cohort = with_columns(practice_cohort, [{"age": str(age)} for age in ages])
    added = ma.evaluate(cohort, model="colour", threshold=40, with_="age")
    assert added.point == ma.evaluate(cohort, model="colour", budget=0.2, with_="age").point
    assert added.alone.rule == ma.Rule("threshold", 40)


def test_a_tree_is_not_saved_with_a_threshold_above_its_highest_leaf(waterloo):
    cohort = ma.measure(waterloo)
    with pytest.raises(ma.MelanalysisError, match="flags no lesion"):
        ma.train_model(cohort, "tree", budget=0.1)
    model = ma.train_model(cohort, "tree", budget=0.2)
    assert (model.scorer.decision_function(cohort.lesions) > model.threshold).any()


@pytest.mark.parametrize(("threshold", "flagged"), [(1000, "no"), (-1000, "every")])
def test_no_model_is_saved_with_a_threshold_beyond_its_scores(practice_cohort, threshold, flagged):
    with pytest.raises(ma.MelanalysisError, match=f"flags {flagged} lesion"):
        ma.train_model(practice_cohort, "graded", threshold=threshold)


def test_no_gain_is_counted_from_below_chance():
    rng, melanoma = np.random.default_rng(1), np.arange(120) % 2 == 0
    site = np.repeat([f"site {letter}" for letter in "abcdefghij"], 12)  # what training lacks, the test fold has
    added = ma.evaluate(
        cohort_with(melanoma, score=rng.normal(melanoma), site=site), model="column:score", with_="site"
    )
    assert added.baseline.auc.value < 0.45 and added.gain.value == pytest.approx(added.auc.value - 0.5)
    assert "a gain over chance" in str(added)


def test_a_threshold_that_flags_nothing_has_no_net_benefit(practice_cohort):
    risk = ma.risk(ma.evaluate(practice_cohort, budget=0.01), 0.02)
    assert "has no net benefit" in str(risk) and ma.plot(risk).layout.xaxis.range[1] == pytest.approx(10)


@pytest.mark.parametrize("against", ["", "all"])
def test_other_cancers_that_go_unflagged_stand_beside_the_headline(practice, against):
    result = ma.evaluate(practice, budget=0.2, against=against)
    carcinomas = result.table().query("diagnosis == 'bcc'")
    missed = f"{(~carcinomas['above_threshold']).sum()} of {len(carcinomas)}"
    assert len(carcinomas) and f"Other cancers not flagged: {missed}." in str(result)
    assert clinic_lines(ma.in_a_clinic(result, result.rule, 0.02))[0][1] == missed


def test_a_report_has_one_cohort_where_the_score_has_gaps(practice):
    cohort = ma.measure(practice)
    scores = [str(number) if number % 4 else "" for number in range(len(cohort.lesions))]
    result = ma.evaluate(with_columns(cohort, [{"rival": score} for score in scores]), model="column:rival")
    page = build_report(practice.facts, cohort, analyses(result), appendix=False).html.decode()
    assert f"{result.cohort.melanoma.sum()} melanomas" in page and f"{cohort.melanoma.sum()} melanomas" not in page


def test_a_starter_with_a_local_threshold_ranks_among_the_local_lesions(practice):
    own = replace(practice, photographs=practice.photographs[::2])
    cohort, model = ma.measure(own), ma.train_model(own, "clinical", budget=0.2)
    assert [len(scores) for scores in model.known_scores] == [cohort.melanoma.sum(), (~cohort.melanoma).sum()]
    assert model.ranks(np.array([model.threshold]))[0, 1] == pytest.approx(0.8, abs=0.04)


def test_a_colour_map_predicts_as_its_model_does(practice):
    few = replace(practice, photographs=practice.photographs[:8])
    by_map, by_model = ma.predict(few, ma.train(practice)), ma.predict(few, ma.train_model(practice, "colour"))
    assert by_map.drop(columns="doubt").equals(by_model[by_map.columns].drop(columns="doubt"))


def test_each_kind_of_cancer_has_its_sensitivity(practice_evaluation):
    point, rates = practice_evaluation.point, practice_evaluation.sensitivity_by_diagnosis
    assert list(rates) == ["melanoma", "bcc"] and rates["melanoma"] == point.sensitivity
    assert rates["bcc"].value == pytest.approx(1 - point.other_cancers_missed / point.other_cancers)
