"""Every Python call in the reference of release 0.1.0 still runs, and gives what it named."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import cross_validate

import melanalysis as ma


@pytest.fixture(scope="module")
def data(practice):
    return replace(practice, photographs=practice.photographs[::3])


def has(result, names):
    return all(hasattr(result, name) for name in names.split())


def test_data(data, tmp_path):
    assert has(data, "table counts words skipped fingerprint")
    assert has(ma.measure(data), "lesions melanoma groups")
    lesion = data[0]
    arrays = ma.from_arrays(
        [np.asarray(lesion.read_photograph())], [np.asarray(lesion.read_mask())], ["melanoma"], ["a"]
    )
    assert [x.diagnosis for x in arrays] == ["melanoma"]
    halves = [replace(data, photographs=data.photographs[start::2], name=f"half {start}") for start in (0, 1)]
    assert len(ma.combined(halves, "both")) == len(data)
    assert "finding" in ma.check(data)
    (tmp_path / "mole.jpg").write_bytes(lesion.photograph.read())
    with ma.cluster(None):
        assert "points" in ma.explain(ma.photograph(tmp_path / "mole.jpg", border=None), "clinical")


def test_the_papers(data, tmp_path):
    colour_map = ma.train(data)
    colour_map.save(tmp_path / "map")
    assert ma.ColourMap.load(tmp_path / "map").labels.shape == (128, 128, 128)
    assert {"score", "trained_on"} < set(ma.predict(data, colour_map))
    assert len(ma.trials(data, budget=None, trials=2).trials()) == 4
    study, selection, errors = ma.study(data), ma.select(data, folds=2), ma.tree_errors(data, "F1,F2", folds=2)
    assert has(study, "table summary correlations diagnosis_correlations groups ranking")
    assert set(study.features) == set(ma.catalogue().index)
    assert has(selection, "kept steps features selected all_features")
    assert errors.minus(selection.all_features).value == pytest.approx(
        errors.error.value - selection.all_features.error.value
    )
    assert "all 19" in errors.against(selection.all_features, "all 19")
    assert len(ma.tree(data, "F1,F2").rules())
    assert ma.C45Classifier().fit([[0], [1], [2], [3]], [0, 0, 1, 1]).predict([[3]]).tolist() == [1]
    figures = [(colour_map, "bins slice"), (study, "correlations diagnoses histograms scatter ranking")]
    assert all(ma.plot(result, kind).data for result, kinds in figures for kind in kinds.split())
    assert ma.plot(selection).data


def test_models_and_thresholds(data, tmp_path):
    result = ma.evaluate(data, model="colour", budget=None)
    assert all(has(estimate, "value low high") for estimate in (result.auc, result.sensitivity, result.specificity))
    assert (len(result.table()), len(result.sweep("budget", [0.1, 0.2]))) == (len(data), 2)
    other = ma.evaluate(data, model="tree", features="F1,F2", sensitivity=0.8, seed=0)
    assert len(ma.compare([result, other], ma.Rule.of(budget=0.2))) == 2
    assert all(len(ma.by_subgroup(result, by).table) for by in ("diagnosis", "source", "skin type", "border"))
    assert ma.plot(ma.in_a_clinic(result, result.rule, 0.02)).data
    assert all(ma.plot(result, kind).data for kind in ("roc", "budget", "rates", "scores"))
    model = ma.train_model(data, model="abcd", budget=None)
    model.save(tmp_path / "model")
    assert ma.load_model(tmp_path / "model").threshold == model.threshold
    assert model.predict(data).equals(ma.predict(data, model))
    lesions = ma.measure(data)
    assert (
        len(cross_validate(ma.LesionClassifier("colour"), lesions.lesions, lesions.melanoma, cv=2)["test_score"]) == 2
    )
