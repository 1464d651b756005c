import shutil

import numpy as np
import pytest

import melanalysis as ma
from melanalysis.datasets import store
from melanalysis.datasets.practice import draw_lesion, draw_practice_set
from tests.samples import write_class_folders, write_photograph


@pytest.fixture
def dataset(fresh_home, tmp_path):
    folder = write_class_folders(tmp_path / "set", 2, 2)
    (folder / "labels.csv").write_text("image,patient\nm0,1\nn0,1\n")
    (folder / "broken.jpg").write_bytes(b"?")
    return ma.load(folder)


@pytest.mark.parametrize("name", ["Clinic", "Zürich 50% a/b", "v1.2"])
def test_a_stored_set_outlives_its_source(dataset, tmp_path, name):
    store.store(dataset, name)
    shutil.rmtree(tmp_path / "set")
    stored = ma.load(name.upper())
    assert store.stored_names() == [stored.name] == [name]
    assert stored.table().equals(dataset.table())
    assert stored.skipped == dataset.skipped != ()
    assert len(ma.measure(stored).lesions) == 4


def test_files_are_kept_once(dataset, fresh_home):
    store.store(dataset, "one")
    store.store(dataset, "two")
    assert len(list((fresh_home / "files").iterdir())) == 5  # the four masks are alike


@pytest.mark.parametrize(
    ("name", "message"), [(" ONE ", "already"), (" ", "short name"), ("x" * 61, "short name"), ("Practice", "practice")]
)
def test_names_that_cannot_be_had(dataset, name, message):
    store.store(dataset, "one")
    with pytest.raises(ma.MelanalysisError, match=message):
        store.store(dataset, name)


def test_a_failed_import_leaves_no_data_set(dataset, tmp_path):
    write_photograph(tmp_path / "set" / "nevus" / "n1.png", radius=5)
    with pytest.raises(ma.MelanalysisError, match="has changed"):
        store.store(dataset, "one")
    assert store.stored_names() == []


@pytest.mark.parametrize(
    ("old", "new", "message"), [('"version": 3', '"version": 99', "Upgrade"), ('"imported"', '"', "damaged")]
)
def test_a_newer_or_damaged_manifest(dataset, fresh_home, old, new, message):
    store.store(dataset, "one")
    (manifest,) = (fresh_home / "datasets").iterdir()
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(ma.MelanalysisError, match=message):
        ma.load("one")


def test_the_practice_set_is_seeded(practice, tmp_path):
    draw_practice_set(tmp_path)
    assert all((tmp_path / lesion.image).read_bytes() == lesion.photograph.read() for lesion in practice)
    assert draw_lesion("nevus", np.random.default_rng(1)) != draw_lesion("nevus", np.random.default_rng(2))


def test_the_practice_set_is_marked_varied_and_not_too_easy(practice, practice_map, practice_evaluation):
    assert all("synthetic" in repr(shown).lower() for shown in (practice, practice_map, practice_evaluation))
    cohort = practice_evaluation.cohort
    reds = [lesion.measurement.skin[0] for lesion in cohort.lesions]
    assert (len(practice.counts()), list(cohort.skipped)) == (6, [])
    assert min(reds) < 100 < 220 < max(reds)
    assert 0.6 < practice_evaluation.auc.value < 0.95
