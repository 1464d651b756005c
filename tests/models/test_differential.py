"""The starters weigh eight diagnoses; they can be adapted, joined across photographs, and held to their promise."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import melanalysis as ma
from melanalysis.cli import app
from melanalysis.evaluation.starter_maps import starter_maps
from melanalysis.models.abcd import UNEXPLAINED
from melanalysis.models.differential import CLASSES, likeliest, log_odds
from melanalysis.models.predicting import Assessment
from melanalysis.models.resolving import scorer_named
from melanalysis.models.starters import STARTERS
from melanalysis.models.trained import TrainedModel
from melanalysis.models.verdicts import verdicts
from melanalysis.reporting.verdicts import scores_list
from tests.leak import assert_no_leak
from tests.samples import BROWN, SLATE, write_lesions


@pytest.fixture(scope="module")
def some(practice):
    return replace(practice, photographs=practice.photographs[::3])


@pytest.fixture(scope="module")
def paired(tmp_path_factory):
    """Sixteen lesions in both kinds of photograph, and one with only its clinical one."""
    folder, rows = tmp_path_factory.mktemp("paired"), []
    for number in range(17):
        diagnosis, colour = ("melanoma", SLATE) if number % 2 else ("nevus", BROWN)
        for kind in ("clinical", "dermoscopic")[: 1 if number == 16 else 2]:
            write_lesions(folder, stem := f"{kind[0]}{number}", colour=colour)
            rows.append({"image": f"{stem}.png", "lesion_id": f"L{number}", "image_type": kind, "dx": diagnosis})
    pd.DataFrame(rows).to_csv(folder / "labels.csv", index=False)
    return folder


def test_a_score_is_the_log_of_its_classes_weighted_odds_against_the_benign_ones():
    logits = np.log([[8.0, 2, 4, 100, 1, 1, 1, 1], [1, 1, 1, 1, 2, 0.001, 18, 20]])
    scores, shares = log_odds(logits, np.array([1.0, 1, 2, 0, 0, 0, 0, 0]))
    assert np.exp(scores) == pytest.approx([(8 + 2 + 2 * 4) / 4, 1 / (0.55 * 2 + 0.05 * 18 + 0.1 * 20)], rel=1e-3)
    assert shares[0] == pytest.approx([8 / 18, 2 / 18, 8 / 18, 0, -0.55, -0.3, -0.05, -0.1])
    assert likeliest(logits)[0] == "actinic keratosis, melanoma, nevus"


def test_predict_gives_both_scores_and_three_diagnoses_whatever_the_model(some):
    table = ma.predict(some).dropna(subset="score")
    assert {len(set(words.split(", ")) & set(CLASSES)) for words in table["likeliest"]} == {3}
    own = ma.predict(some, ma.train_model(some, "graded")).loc[table.index]
    pd.testing.assert_frame_equal(own[["cancer_score", "likeliest"]], table[["cancer_score", "likeliest"]])
    triage = ma.predict(some, model := ma.train_model(some, "clinical", target="cancer", budget=0.3)).loc[table.index]
    assert triage["score"].tolist() == pytest.approx(table["score"].tolist())
    assert triage["above_threshold"].tolist() == (table["cancer_score"] > model.threshold).tolist()


@pytest.mark.usefixtures("image_network")
@pytest.mark.parametrize(("name", "target"), [("clinical", "cancer"), ("clinical-deep", "melanoma")])
def test_the_explanation_and_the_heat_map_are_of_the_score_that_was_given(practice, name, target):
    model, lesion = ma.load_model(name).for_target(target), practice[0]
    points = ma.explain(lesion, model).set_index("feature")["points"]
    assert points.sum() == pytest.approx(model.assess([lesion])[0].score)
    assert ma.heat_map(lesion, model).score == pytest.approx(points.filter(like="Mix of colours").item(), abs=1e-3)
    assert (UNEXPLAINED in points) == name.endswith("deep")


def test_a_carcinoma_that_passes_the_search_for_melanoma_is_still_flagged(pad_ufes):
    """The starter has seen these, so this checks the wording and no accuracy."""
    model, lesions = ma.load_model("clinical"), [x for x in pad_ufes if x.diagnosis == "bcc"][:20]
    assessments = model.assess(lesions)
    said = [verdict.words for verdict in verdicts(model, assessments, ma.Rule("budget", 0.3))]
    assert "Flagged for skin cancer" in said
    assert sum(verdict.startswith("Flagged") for verdict in said) > 12
    listed = scores_list(model, assessments, ma.Rule("budget", 0.3), [{"score": n} for n in range(20)], False)
    flagged = ~listed["verdict"].str.startswith("Not flagged")
    assert flagged.is_monotonic_decreasing and listed["score"][flagged].is_monotonic_decreasing
    assert listed["score (table)"].tolist() == listed.index.tolist()


def test_a_model_of_no_kind_checks_dermoscopy_against_the_dermoscopy_starters_threshold(some):
    model = replace(ma.load_model("clinical"), kind="")
    (assessment,) = model.assess([some[0]], "dermoscopic")
    flagged = replace(assessment, score=-99, cancer_score=99)
    assert verdicts(model, [flagged], ma.Rule("budget", 0.3))[0].model.kind == "dermoscopic"


def test_the_command_gives_the_same_verdicts(some, tmp_path):
    (tmp_path / "mole.jpg").write_bytes(some[0].photograph.read())
    assert (
        CliRunner().invoke(app, ["predict", str(tmp_path / "mole.jpg"), "--out", str(tmp_path / "x.csv")]).exit_code
        == 0
    )
    assert pd.read_csv(tmp_path / "x.csv")["verdict"].item() == ma.predict(tmp_path / "mole.jpg")["verdict"].item()


def test_neither_search_clears_what_the_other_flags_or_what_is_most_like_a_cancer(some):
    for_melanoma, for_cancer = (ma.load_model("clinical").for_target(target) for target in ("melanoma", "cancer"))
    first, second = (ma.predict(some, model)["verdict"] for model in (for_melanoma, for_cancer))
    assert first.str.split().str[0].tolist() == second.str.split().str[0].tolist()
    low = Assessment(some[0], None, -9, melanoma_score=-9, cancer_score=-9, likeliest="basal cell carcinoma, nevus")
    cases = [low, replace(low, melanoma_score=9), replace(low, likeliest="nevus, melanoma")]
    assert [(x.words, x.model.target, x.score) for x in verdicts(for_cancer, cases, ma.Rule("budget", 0.2))] == [
        ("Below the threshold, but most like a cancer", "cancer", -9),
        ("Flagged for melanoma", "melanoma", 9),
        ("Not flagged for skin cancer", "cancer", -9),
    ]


@pytest.mark.parametrize("starter", STARTERS)
def test_a_starters_map_of_a_pair_can_be_read_from_either_side(starter):
    one, other = ma.starter_map(starter, "bcc", "nevus"), ma.starter_map(starter, "nevus", "bcc")
    assert one.weights == pytest.approx(-other.weights)
    assert one.key_colours and one.lesions == other.lesions[::-1]
    assert {("melanoma", "seborrheic-keratosis"), ("cancer", ""), ("scc", "")} < set(starter_maps(starter))


def test_an_adapted_model_is_saved_whole_and_explained(some):
    model = TrainedModel.load(ma.train_model(some, "adapted", budget=0.2).to_bytes())
    score = ma.predict(some, model)["score"][0]
    assert ma.explain(some[0], model)["points"].sum() == pytest.approx(score)
    assert score != pytest.approx(ma.predict(some, "clinical")["score"][0], abs=0.01)


def test_an_adapted_model_is_never_tested_on_what_its_starter_saw(waterloo):
    with pytest.raises(ma.MelanalysisError, match="trained on"):
        ma.evaluate(waterloo, model="adapted")


def test_an_adapted_model_does_not_leak_and_keeps_its_budget(waterloo):
    """From a model of drawn lesions, which has seen none of these."""
    first = scorer_named(ma.train_model("practice", "abcd"))
    adapted = scorer_named("adapted", ma.Settings(folds=5)).starting_from(first)
    assert_no_leak(adapted, replace(waterloo, photographs=waterloo.photographs[::3]), control_seeds=2)
    assert 1 - ma.evaluate(waterloo, model=adapted, budget=0.2).specificity.value <= 0.285  # two standard errors


@pytest.mark.parametrize("name", ["clinical", "graded"])
def test_both_photographs_give_the_mean_of_their_scores(paired, name):
    both = ma.load(paired, kind="both")
    model = TrainedModel.load(ma.train_model(both, name, budget=0.3).to_bytes())
    table = ma.predict(both, model).set_index("image")
    assert "only one kind" in table.loc["c16.png", "problem"]
    singles = []
    for kind, scorer in model.scorer.parts.items():
        lesions = ma.measure(ma.load(paired, kind=kind)).lesions
        singles.append(pd.Series(scorer.decision_function(lesions), [x.image[1:] for x in lesions]))
    scored = table["score"].dropna().rename(lambda image: image[1:])
    assert len(scored) == 16
    assert scored.tolist() == pytest.approx(((singles[0] + singles[1]) / 2)[scored.index].tolist())
    with pytest.raises(ma.MelanalysisError, match="expects both kinds"):
        ma.predict(ma.load(paired, kind="clinical"), model)


def test_both_photographs_of_a_lesion_are_held_out_together(paired):
    result = ma.evaluate(ma.load(paired, kind="both"), model="graded", folds=2)
    assert (len(result.cohort.lesions), result.auc.value) == (16, 1)


def test_a_saved_model_is_held_to_its_promise(practice):
    first, later = (replace(practice, photographs=practice.photographs[start::2]) for start in (0, 1))
    model = ma.train_model(first, "graded", budget=0.2)
    holding = ma.still_holds(ma.evaluate(later, model=model))
    assert holding.holds is not False
    assert {"melanoma", "bcc", "specificity"} == set(holding.table.index)
    slipped = ma.still_holds(ma.evaluate(later, model=replace(model, threshold=model.known_scores[0][-3])))
    assert (slipped.holds, slipped.table.loc["melanoma", "verdict"]) == (False, "worse")
    with pytest.raises(ma.MelanalysisError, match="Only a saved model"):
        ma.still_holds(ma.evaluate(later))
