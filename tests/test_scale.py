"""Other ways in, and other ways to run: arrays, scikit-learn, worker processes and a cluster."""

import numpy as np
import pytest
from sklearn.model_selection import StratifiedGroupKFold, cross_validate

import melanalysis as ma
from melanalysis import parallel
from melanalysis.features.measuring import measure


def results(lesions, progress=lambda *_: None):
    measured, skipped = measure(lesions, ma.Settings(), progress)
    assert not skipped
    return [(lesion.measurement.to_bytes(), lesion.view().to_bytes()) for lesion in measured]


@pytest.fixture(scope="module")
def expected(practice):
    return results(practice.lesions[:60])


def test_arrays_give_what_their_files_give_and_nothing_is_written(practice, expected, fresh_home):
    lesions = practice.lesions[:12]
    images, masks = (
        [np.asarray(read(x)) for x in lesions]
        for read in (type(lesions[0]).read_photograph, type(lesions[0]).read_mask)
    )
    images[1], images[2] = images[1] / 255, images[2].astype(np.uint16) * 257
    dataset = ma.from_arrays(images, masks, np.arange(12) < 4, groups=np.arange(12) // 2)
    assert results(dataset) == expected[:12]
    assert [x.diagnosis for x in dataset] == ["melanoma"] * 4 + ["other"] * 8
    assert len({x.group for x in dataset}) == 6
    assert not (fresh_home / "cache/cache.sqlite").exists()
    assert ma.from_arrays(images[:2], diagnoses=["naevus", None]).table()[["diagnosis", "border"]].fillna(
        ""
    ).values.tolist() == [
        ["nevus", "automatic"],
        ["", "automatic"],
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"images": [np.zeros((9, 9))]}, "height, width, 3"),
        ({"images": [np.full((9, 9, 3), 200.0)]}, "from 0 to 1"),
        ({"images": [np.full((9, 9, 3), (9, 5, 1))], "masks": [np.ones((9, 30))]}, "not its image's"),
        ({"images": [], "groups": [1]}, "0 images but 1 groups"),
    ],
)
def test_misshapen_arrays_are_explained(arguments, message):
    with pytest.raises(ma.MelanalysisError, match=message):
        ma.from_arrays(**arguments)


@pytest.mark.parametrize("name", ["graded", "colour", "tree", "abcd", "F1"])
def test_models_work_in_scikit_learns_cross_validate(practice_cohort, name):
    cohort, measures = practice_cohort, ["roc_auc", "balanced_accuracy"]
    scores = cross_validate(
        ma.LesionClassifier(name),
        cohort.lesions,
        cohort.melanoma,
        groups=cohort.groups,
        cv=StratifiedGroupKFold(2),
        scoring=measures,
        error_score="raise",
    )
    assert min(scores[f"test_{measure}"].mean() for measure in measures) > 0.6


def test_interrupted_measuring_resumes_on_processes_with_the_same_results(practice, expected, fresh_home, monkeypatch):
    def interrupt(task, done, total):
        if done == 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        results(practice.lesions[:60], interrupt)
    monkeypatch.setattr(parallel, "WORTH_PROCESSES", 1)
    totals = set()
    assert results(practice.lesions[:60], lambda task, done, total: totals.add(total)) == expected
    assert totals == {40}


def test_a_cluster_that_loses_a_worker_gives_identical_results(practice, expected, fresh_home):
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as local:
        nanny, stopped = local.workers[0], []

        def stop_one_midway(task, done, total):
            if done == 20:
                stopped.append(nanny.pid)
                nanny.process.process._process.kill()

        with ma.cluster(local.scheduler_address):
            assert results(practice.lesions[:60], stop_one_midway) == expected
        assert stopped
        assert local.scheduler.n_tasks >= 60
