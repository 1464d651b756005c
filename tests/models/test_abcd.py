from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import melanalysis as ma
from melanalysis.features import embeddings
from melanalysis.models.abcd import UNEXPLAINED, AbcdModel
from melanalysis.models.additive import Additive
from melanalysis.models.resolving import scorer_named
from melanalysis.models.ridge import balanced_weights, centred_by_source, ridge_logistic
from melanalysis.models.trained import TrainedModel
from tests.leak import shuffled_auc


@pytest.fixture
def stand_in_network(monkeypatch):
    """A few pixels for an embedding: like the real one, it tells photographs apart, but at no cost."""

    def pixels(lesions, views):
        return np.array([np.ravel(view.picture().resize((4, 4))) for view in views])

    few = replace(embeddings.EMBEDDINGS, name="few", columns=tuple(map(str, range(48))), measure=pixels)
    monkeypatch.setattr("melanalysis.models.abcd.EMBEDDINGS", few)
    monkeypatch.setattr("melanalysis.models.abcd.DeepModel.feature_sets", (few, *AbcdModel.feature_sets))


def test_classes_weigh_alike_within_each_source():
    weights = balanced_weights(np.array([1, 1, 1, 0, 1, 0], bool), list("aaaabb"))
    assert weights == pytest.approx([0.6, 0.6, 0.6, 1.8, 1.2, 1.2])
    assert balanced_weights(np.array([1, 0, 0, 0], bool), list("aabb")) == pytest.approx([2, 2 / 3, 2 / 3, 2 / 3])


def test_a_feature_counts_by_its_distance_from_the_median_and_within_limits():
    additive = Additive(np.c_[np.arange(25.0), np.ones(25)], np.array([2, 7, 0.5]))
    points = additive.contributions(np.array([[12, 1], [12 + 52**0.5, 1], [1e9, 5]]))
    assert points == pytest.approx(np.array([[0, 0, 0.5], [2, 0, 0.5], [6, 0, 0.5]]))
    assert additive.ranks(np.array([18, 1])) == pytest.approx([0.74, 0.5])


def test_where_the_lesions_say_nothing_the_score_leans_as_taught(practice_cohort):
    """Each lesion is given once as a melanoma and once as not."""
    lesions = [x for x in practice_cohort.lesions[::3] for _ in range(2)]
    scorer = scorer_named("abcd").fit(lesions, np.tile([True, False], len(lesions) // 2))
    weights = dict(zip(scorer.codes_, scorer.additive_.weights.round(5), strict=False))
    assert weights["colour_variety"] > 0 == weights["lightness_skew"]
    scores = scorer.decision_function(lesions)
    assert (scores.mean(), scores.std()) == pytest.approx((0, 0.25), abs=1e-3)


@pytest.mark.parametrize("strength", [0.03, 100])
def test_ridge_regression_is_scikit_learns(strength):
    rng = np.random.default_rng(0)
    table = rng.normal(3, 1, (120, 6)) * [1, 10, 0.1, 1, 0, 50]
    melanoma, weights = table[:, 0] + rng.normal(size=120) > 3.5, rng.uniform(0.5, 2, 120)
    theirs = LogisticRegression(C=strength, solver="newton-cholesky", tol=1e-10).fit(table, melanoma, weights)
    ours = ridge_logistic(table, melanoma, weights, strength)
    assert table @ ours[:-1] + ours[-1] == pytest.approx(theirs.decision_function(table), abs=2e-3)


def test_sources_are_moved_to_one_mean_unless_one_has_a_single_class():
    table, melanoma = np.array([[1.0], [3], [11], [17]]), np.array([0, 1, 0, 1], bool)
    assert centred_by_source(table, melanoma, list("aabb")).ravel().tolist() == [7, 9, 5, 11]
    assert centred_by_source(table, melanoma, list("aabc")) is table


def test_named_points_add_up_to_the_score_of_predict(practice, practice_cohort):
    model, lesion = ma.load_model("clinical"), practice_cohort.lesions[0]
    first = replace(practice, photographs=(next(p for p in practice.photographs if p.id == lesion.id),))
    explanation = model.scorer.explain(lesion)
    assert explanation["points"].sum() == pytest.approx(ma.predict(first, model)["score"].item())
    assert {"Border", "Darkness", "Learned melanoma colours"} < set(explanation["heading"])
    assert explanation["feature"].is_unique


@pytest.mark.usefixtures("stand_in_network")
@pytest.mark.parametrize("name", ["graded", "abcd", "deep"])
def test_no_model_leaks(waterloo, name):
    """``python -m benchmarks.accuracy leak`` runs it larger. Plain colour and the tree have tests of their own."""
    part = replace(waterloo, photographs=waterloo.photographs[::3])
    settings = ma.Settings(folds=2, bin_width=8)
    model = scorer_named(name, settings)
    grouped = shuffled_auc(model, part, 20)
    assert 0.45 <= grouped <= 0.55
    # With two folds only half of the copies are trained on, too few for a linear score to show that it remembers them.
    assert shuffled_auc(model, part, 2, split_by_group=False, folds=5) > grouped + 0.1


@pytest.mark.usefixtures("stand_in_network")
@pytest.mark.parametrize("name", ["graded", "colour", "tree", "abcd", "deep"])
def test_every_model_keeps_a_budget_on_held_out_lesions(waterloo, name):
    result = ma.evaluate(waterloo, model=name, budget=0.2, folds=3)
    assert 1 - result.specificity.value <= 0.285  # two standard errors on 87 lesions
    assert result.sensitivity.value > (0.55 if name in ("graded", "abcd", "deep") else 0.1)


@pytest.mark.usefixtures("image_network")
def test_the_real_network_learns_and_is_cached_and_saved(practice, monkeypatch):
    part = replace(practice, photographs=practice.photographs[::7])
    cohort = ma.measure(part)
    trained = ma.train_model(cohort, "deep")
    points = trained.scorer.contributions(cohort.lesions)
    assert embeddings.EMBEDDINGS.of(cohort.lesions).shape == (len(cohort.lesions), 1536)
    assert points[UNEXPLAINED][cohort.melanoma].mean() > points[UNEXPLAINED][~cohort.melanoma].mean() + 0.1

    monkeypatch.setattr(embeddings.network, "tokens", pytest.fail)
    scores = TrainedModel.load(trained.to_bytes()).scorer.decision_function(ma.measure(part).lesions)
    assert scores.tolist() == trained.scorer.decision_function(cohort.lesions).tolist()
