"""Fixtures for every test. No test ever sees the user's own workspace."""

import os
from pathlib import Path

import pytest

import melanalysis as ma
from melanalysis.features import network


@pytest.fixture(scope="session", autouse=True)
def shared_home(tmp_path_factory):
    """One workspace for the whole run, so that each real photograph is measured once."""
    home = tmp_path_factory.mktemp("workspace")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MELANALYSIS_HOME", str(home))
        yield home


@pytest.fixture
def fresh_home(tmp_path_factory, monkeypatch):
    """An empty workspace, for a test that stores something or counts cache misses."""
    home = tmp_path_factory.mktemp("fresh")
    monkeypatch.setenv("MELANALYSIS_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("MELANALYSIS_TEST_DATA")):
        pytest.skip("needs real photographs: set MELANALYSIS_TEST_DATA to the folder that holds them")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def image_network(real_data):
    """Its weights are fetched into the user's cache, but only for a run that has the real photographs too."""
    network.fetch()


@pytest.fixture(scope="session")
def waterloo(real_data):
    return ma.load(real_data / "waterloo")


@pytest.fixture(scope="session")
def pad_ufes(real_data):
    return ma.load(real_data / "pad-ufes-20")


@pytest.fixture(scope="session")
def practice():
    return ma.load("practice")


@pytest.fixture(scope="session")
def practice_cohort(practice):
    return ma.measure(practice)


@pytest.fixture(scope="session")
def practice_map(practice_cohort):
    return ma.train(practice_cohort)


@pytest.fixture(scope="session")
def practice_evaluation(practice_cohort):
    return ma.evaluate(practice_cohort, model="colour", budget=0.2)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _forbid_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skip((yield))


def _forbid_skip(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("MELANALYSIS_NO_SKIPS") == "1":
        report.outcome = "failed"
        report.longrepr = f"MELANALYSIS_NO_SKIPS=1 lets no test skip. {report.longrepr[2]}"
    return report
