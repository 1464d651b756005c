"""Scorer, design and rule are three things, and no way of combining them gives a wrong figure."""

import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import melanalysis as ma
from melanalysis.evaluation.designs import CrossValidation, ExternalTest
from melanalysis.models import kept
from melanalysis.models.base import Scorer
from melanalysis.models.registry import MODELS
from melanalysis.reporting.results import error_change
from tests.feature_samples import cohort_from_features

QUICK = {"trials": 2, "folds": 2}


@pytest.fixture(scope="module")
def clinics(practice):
    return [replace(practice, photographs=practice.photographs[start::3]) for start in range(3)]


@pytest.fixture(scope="module")
def model(clinics):
    return ma.train_model(clinics[0], "graded", budget=0.2)


def test_a_finished_model_is_never_tested_on_its_training_lesions(practice, clinics, model):
    trained_on, other, third = clinics
    with pytest.raises(ma.MelanalysisError, match="trained on all these photographs"):
        ma.evaluate(other, model=model, test_on=trained_on)
    result = ma.evaluate(other, model=model, test_on=practice)
    assert [x.id for x in result.tested.lesions] == [x.id for x in ma.measure(third).lesions]
    assert result.already_seen == len(ma.measure(practice).lesions) - len(result.tested.lesions)
    assert isinstance(result.design, ExternalTest)


def test_a_saved_threshold_is_used_until_another_rule_is_asked_for(clinics, model):
    result = ma.evaluate(clinics[1], model=model)
    assert (result.rule, result.design) == (ma.Rule("saved", model.threshold), CrossValidation())
    assert result.point.flagged + result.point.found == np.sum(result.scores > model.threshold)
    assert ma.evaluate(clinics[1], model=model, rule=ma.Rule()).point.threshold != model.threshold
    with pytest.raises(ma.MelanalysisError, match="no saved threshold"):
        ma.evaluate(clinics[1], rule=ma.Rule("saved"))


def test_a_budget_that_did_not_hold_is_said_so(clinics, model):
    assert "did not hold" not in str(ma.evaluate(clinics[1], model=model))
    too_low = ma.TrainedModel.load(replace(model, threshold=-99.0).to_bytes())
    assert "The 20% false-positive budget did not hold: 100%" in str(ma.evaluate(clinics[1], model=too_low))


def test_the_report_describes_the_score_and_the_design_that_were_used(clinics):
    home, away = clinics[:2]
    text = ma.report(home, model="clinical", test_on=away, budget=0.2, **QUICK).html.decode()
    methods = text[text.index("<h2>Methods") : text.index("<h2>Credits")]
    assert re.search(r'class="lead">[^<]*Clinical starter', text)
    assert f"We compared {ma.measure(home)}" in methods
    assert re.search(rf"Tested on another data set.*: {re.escape(str(ma.measure(away)))}", methods)
    assert "Tested by 2-fold" not in methods


@pytest.mark.parametrize(("kind", "message"), [("Budget", "no rule"), ("youden", "no rule"), ("cautious", "again")])
def test_a_rule_is_never_taken_for_another(practice_evaluation, kind, message):
    with pytest.raises(ma.MelanalysisError, match=message):
        practice_evaluation.sweep(kind, [0.2])


def test_only_the_same_lesions_and_resamples_are_paired(clinics):
    first, elsewhere, reseeded = ma.evaluate(clinics[0]), ma.evaluate(clinics[1]), ma.evaluate(clinics[0], seed=1)
    for other in (elsewhere, reseeded):
        with pytest.raises(ma.MelanalysisError, match="same lesions"):
            ma.compare([first, other], first.rule)
    with pytest.raises(ma.MelanalysisError, match="same lesions"):
        ma.tree_errors(clinics[0], "F1").minus(ma.tree_errors(clinics[1], "F1"))


def test_a_comparison_says_which_rule_each_score_got(clinics):
    results = [ma.evaluate(clinics[0], model=name) for name in ("graded", "F1")]
    assert ma.compare(results, ma.Rule("threshold", 0))["rule"][1] == "a 20% false-positive budget"


def test_both_ways_of_asking_for_the_papers_protocol_compare_the_same_lesions(practice):
    def lesions(**options):
        return len(ma.tree_errors(practice, "F1", **options).evaluation.cohort.lesions)

    assert lesions(as_published=True) == lesions(settings=ma.Settings.as_published()) == 140
    assert lesions(as_published=True, against="benign") == lesions(settings=ma.Settings.as_published(against="benign"))
    assert lesions(as_published=True, against="benign") == lesions() == 130


@pytest.mark.parametrize("seed", range(3))
def test_trials_run_when_one_patient_holds_most_benign_lesions(practice_cohort, seed):
    melanomas = [x for x in practice_cohort.lesions if x.melanoma][:20]
    others = [x for x in practice_cohort.lesions if not x.melanoma][:60]
    others[:50] = [replace(x, group="one patient") for x in others[:50]]
    trials = ma.trials(ma.Cohort(ma.Settings(seed=seed, trials=6, bin_width=4), [*melanomas, *others]))
    assert np.isfinite(trials.trials().loc["1":"6", "specificity"]).all()
    assert trials.specificity.high - trials.specificity.low > 0.5, "one patient is most of the evidence"


def test_features_picked_on_the_same_lesions_are_not_called_better():
    melanoma = np.arange(100) < 40
    cohort = cohort_from_features(melanoma, F1=melanoma, F2=np.arange(100) % 2)
    picked, other = ma.tree_errors(cohort, "F1"), ma.tree_errors(cohort, "F2")
    assert error_change(picked, other, "F2").endswith("more than noise.")
    assert "flattered" in error_change(picked, other, "F2", exploratory=True)


def test_no_infinite_threshold_is_saved(clinics):
    with pytest.raises(ma.MelanalysisError, match="no threshold to save"):
        ma.train_model(clinics[0], "graded", budget=1)


def test_a_model_is_kept_once_and_found_by_its_key(clinics, model, fresh_home):
    key, other = kept.keep(model, "mine"), kept.keep(replace(model, threshold=0.5), "Mine")
    assert kept.keep(ma.TrainedModel.load(model.to_bytes()), "again") == key
    assert kept.kept_models() == {key: "mine", other: "Mine (2)"}
    assert ma.evaluate(clinics[1], model=key).rule.value == model.threshold
    kept.remove(key)
    with pytest.raises(ma.MelanalysisError, match="No model with the key"):
        ma.load_model(key)


def test_classifiers_keep_scikit_learns_conventions(practice_cohort):
    X, y = practice_cohort.lesions, practice_cohort.melanoma
    for method in ("predict", "decision_function"):
        with pytest.raises(NotFittedError):
            getattr(ma.LesionClassifier("graded"), method)(X)
    grid = {"model": ["graded", "F1"], "budget": [0.01, 0.3]}
    search = GridSearchCV(
        ma.LesionClassifier("graded"), grid, scoring="recall", cv=StratifiedGroupKFold(2), error_score="raise"
    )
    assert search.fit(X=X, y=y.astype(int), groups=practice_cohort.groups).best_params_["budget"] == 0.3
    assert set(search.predict(X)) == {0, 1}


def test_a_new_scorer_takes_one_class_and_one_line(clinics, monkeypatch, tmp_path):
    class Area(Scorer):
        name, title = "area", "Area"

        def fit(self, X, y):
            return self

        def decision_function(self, X):
            return np.array([float(lesion.histogram.area) for lesion in X])

        def restore(self, saved):
            pass

    monkeypatch.setitem(MODELS, "area", Area)
    assert ma.evaluate(clinics[0], model="area", budget=0.2).title == "Area"
    ma.train_model(clinics[0], "area").save(tmp_path / "area.model")
    scores = ma.predict(clinics[1], tmp_path / "area.model").set_index("image")["score"]
    lesion = ma.measure(clinics[1]).lesions[0]
    assert scores[lesion.image] == lesion.histogram.area


def test_a_scikit_learn_classifier_is_fitted_inside_the_folds(practice_cohort):
    one = ma.evaluate(practice_cohort, model=make_pipeline(StandardScaler(), LogisticRegression()), features="F1")
    assert one.title == "LogisticRegression"
    assert one.auc.value == pytest.approx(ma.evaluate(practice_cohort, model="F1").auc.value)  # it only rescales F1
    lesions = [
        replace(x, diagnosis=diagnosis)
        for x, diagnosis in zip(
            practice_cohort.lesions, np.random.default_rng(0).permutation(practice_cohort.diagnoses), strict=True
        )
    ]
    memoriser = RandomForestClassifier(20, bootstrap=False, random_state=0)
    assert ma.evaluate(replace(practice_cohort, lesions=lesions), model=memoriser).auc.value < 0.7
    with pytest.raises(ma.MelanalysisError, match="cannot be saved"):
        ma.train(practice_cohort, model=memoriser)
    first, again = (ma.evaluate(practice_cohort, model=RandomForestClassifier(5)).scores for _ in range(2))
    assert np.array_equal(first, again)


class Area(ma.Scorer):
    def __init__(self, factor):
        super().__init__()
        self.factor = factor

    def fit(self, X, y):
        pass

    def decision_function(self, X):
        return [self.factor * lesion.histogram.area for lesion in X]


def test_your_own_scorer_keeps_its_threshold_and_must_score_every_lesion(practice_cohort):
    rule = ma.evaluate(practice_cohort, model=Area(1), threshold=5000).rule
    with pytest.raises(ma.MelanalysisError, match="belongs to another score"):
        ma.evaluate(practice_cohort, model=Area(0.001), rule=rule)
    with pytest.raises(ma.MelanalysisError, match="no score"):
        ma.evaluate(practice_cohort, model=Area(np.nan))
    assert ma.evaluate(practice_cohort, model=ma.LesionClassifier("F1")).title.startswith("Border")
