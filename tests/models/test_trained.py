import io
import json
import re
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import melanalysis as ma
from melanalysis.models.starters import STARTERS, apparent_kind
from melanalysis.models.trained import TrainedModel
from melanalysis.storage.archives import pack


@pytest.fixture(scope="module")
def some(practice):
    return replace(practice, photographs=practice.photographs[::4])


@pytest.fixture(scope="module")
def half(some):
    return replace(some, photographs=some.photographs[::2])


@pytest.mark.parametrize(
    ("name", "options"),
    [("colour", {}), ("graded", {}), ("tree", {"features": "F1,F4,F13"}), ("abcd", {})],
)
def test_a_saved_model_scores_identically(half, some, tmp_path, name, options):
    """The deep model's test is beside the network's."""
    trained = ma.train_model(half, name, budget=0.2, **options)
    trained.save(path := tmp_path / "saved.model")
    table = ma.predict(some, path)
    pd.testing.assert_frame_equal(table, ma.predict(some, trained), check_exact=True)
    assert set(table["above_threshold"].dropna()) == {True, False}
    seen = {x.id for x in ma.measure(half).lesions}
    assert table["trained_on"].tolist() == [x.id in seen for x in some]
    assert half[0].image not in zipfile.ZipFile(path).read("header.json").decode()


def altered(header=None, arrays=None):
    with zipfile.ZipFile(io.BytesIO(ma.load_model("clinical").to_bytes())) as archive:
        header = json.loads(archive.read("header.json")) | (header or {})
        own = {name[:-4]: np.load(archive.open(name)) for name in archive.namelist() if name.endswith(".npy")}
    return pack(header["format"], header["version"], header, own | (arrays or {}))


@pytest.mark.parametrize(
    ("header", "arrays", "message"),
    [
        ({"version": 4}, {}, "Upgrade melanalysis"),
        ({"format": "shopping list"}, {}, "not a melanalysis model"),
        ({"model": "oracle"}, {}, "damaged"),
        ({"feature_sets": {"paper": 1, "clinical": 2}}, {}, "version 2 of the clinical features"),
        ({}, {"model/columns": np.array(["F3"])}, "damaged"),
        ({"threshold": "high"}, {}, "damaged"),
        ({"kind": "x-ray"}, {}, "damaged"),
        (
            {"model": "deep", "feature_sets": {"paper": 1, "clinical": 3, "dinov2-small": 2}},
            {"model/network_knots": np.ones((25, 3)), "model/network_weights": np.ones(4)},
            "damaged",
        ),
        ({}, {"model/weights": np.ones(3)}, "damaged"),
        ({}, {"whitening": np.ones((2, 2))}, "damaged"),
        ({}, {"other_scores": np.empty(0)}, "damaged"),
        ({}, {"other_scores": np.array([np.nan])}, "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_when_it_is_opened(header, arrays, message):
    with pytest.raises(ma.MelanalysisError, match=message):
        TrainedModel.load(altered(header, arrays))


def test_a_file_cut_short_is_refused():
    assert TrainedModel.load(altered()).kind == "clinical"
    with pytest.raises(ma.MelanalysisError, match="damaged"):
        TrainedModel.load(altered()[:-500])


@pytest.mark.parametrize("starter", STARTERS)
def test_a_starter_flags_nothing_until_its_threshold_is_set(practice, practice_cohort, starter):
    practice = replace(practice, kind="")
    before = ma.predict(practice, starter)
    assert before["above_threshold"].isna().all()
    assert before.sort_values("score")["rank"].is_monotonic_increasing
    after = ma.predict(practice, tuned := ma.train_model(practice, starter, budget=0.2))
    assert after["score"].tolist() == before["score"].tolist()
    others = {x.id for x in practice_cohort.lesions if not x.melanoma}
    benign = after["above_threshold"][[x.id in others for x in practice]]
    assert 0.15 < benign.mean() <= 0.2
    assert "synthetic" in tuned.threshold_note
    assert ma.load_model(starter).threshold is None


def test_photographs_that_it_was_trained_on_are_kept_out(half, practice, practice_cohort):
    trained = ma.train_model(half, "colour")
    tested = {x.id for x in ma.evaluate(practice, model=trained).cohort.lesions}
    assert tested == {x.id for x in practice_cohort.lesions} - {x.id for x in half}
    with pytest.raises(ma.MelanalysisError, match="trained on all"):
        ma.train_model(half, trained, budget=0.2)
    with pytest.raises(ma.MelanalysisError, match="trained on"):
        ma.evaluate(half, model=trained)


def test_the_clinical_starter_knows_its_own_photographs(waterloo):
    assert {x.photograph.sha256 for x in waterloo} <= ma.load_model("clinical").trained_on.hashes


def test_scoring_with_the_base_package_never_imports_torch(practice, tmp_path):
    (tmp_path / "mole.jpg").write_bytes(practice[0].photograph.read())
    script = """
import sys, melanalysis as ma, melanalysis.cli, melanalysis.dashboard.models
assert ma.predict(".")["score"].notna().all()
assert not {"torch", "transformers", "huggingface_hub"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_resized_copies_are_not_held_out_and_nor_are_those_that_set_a_threshold(waterloo, tmp_path):
    firsts = {lesion.group: photograph for lesion, photograph in zip(waterloo, waterloo.photographs, strict=True)}
    originals = replace(waterloo, photographs=tuple(firsts.values())[::4])
    for lesion in originals.lesions[::2]:
        (path := tmp_path / lesion.image).parent.mkdir(parents=True, exist_ok=True)
        lesion.read_photograph().reduce(2).save(path, quality=80)
        lesion.read_mask().save(path.with_name(f"{path.stem}_mask.png"))
    with pytest.raises(ma.MelanalysisError, match="also among those to train on"):
        ma.evaluate(originals, test_on=tmp_path)
    model = ma.train_model(tmp_path, "colour")
    assert model.predict(originals)["trained_on"].tolist() == [number % 2 == 0 for number in range(42)]
    set_again = ma.train_model(originals, model, budget=0.2)
    assert re.search(r"on 21 lesions.* misses \d+ of 13 melanomas", set_again.threshold_note)
    with pytest.raises(ma.MelanalysisError, match="trained on"):
        ma.evaluate(originals, model=set_again)


def test_a_model_refuses_photographs_of_the_other_kind(practice):
    with pytest.raises(ma.MelanalysisError, match="expects dermoscopic"):
        ma.predict(practice, "dermoscopy")


def test_a_photographs_kind_is_hinted_at(real_data, waterloo):
    assert {apparent_kind(lesion) for lesion in ma.measure(real_data / "full-size").lesions} <= {"dermoscopic", ""}
    kinds = [apparent_kind(lesion) for lesion in ma.measure(waterloo).lesions[::10]]
    assert (kinds.count("clinical") > 10, kinds.count("dermoscopic")) == (True, 0)


def test_a_file_goes_by_its_features_names_and_not_their_places(some):
    with zipfile.ZipFile(io.BytesIO(altered())) as archive:
        typical = json.loads(archive.read("header.json"))["typical_columns"]
        names = ("model/columns", "model/knots", "model/weights", "centre", "whitening")
        columns, knots, weights, centre, whitening = (np.load(archive.open(f"{name}.npy")) for name in names)
    backwards = columns[::-1], knots[:, ::-1], np.r_[weights[-2::-1], weights[-1:]], centre[::-1], whitening[::-1]
    content = altered({"typical_columns": typical[::-1]}, dict(zip(names, backwards, strict=True)))
    pd.testing.assert_frame_equal(ma.predict(some, TrainedModel.load(content)), ma.predict(some, "clinical"))
