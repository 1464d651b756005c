import json
import shutil
from dataclasses import asdict

import pytest
from playwright.sync_api import sync_playwright

import melanalysis as ma
from melanalysis.dashboard.choices import Choices
from melanalysis.features.clinical import CLINICAL_FEATURES
from tests.browser.driving import CHROMIUM, PATIENCE, HeldServer, Server, launch


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser):
    """A tab that fails its test on a script error, or on any request that would leave this machine."""
    page, problems = browser.new_page(viewport={"width": 1280, "height": 1100}, reduced_motion="reduce"), []
    local = ("http://127.0.0.1:", "blob:", "data:", "file:")
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("request", lambda request: request.url.startswith(local) or problems.append(request.url))
    yield page
    page.close()
    assert problems == []


@pytest.fixture(scope="session")
def practised_home(tmp_path_factory):
    """A workspace in which the practice set has been drawn and measured, and Thresholds set to show it."""
    home = tmp_path_factory.mktemp("practised")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MELANALYSIS_HOME", str(home))
        CLINICAL_FEATURES.of(ma.measure("practice", against="all").lesions)
    (home / "choices.json").write_text(json.dumps(asdict(Choices(controls={"real-scores": False}))))
    return home


@pytest.fixture
def home(tmp_path, practised_home):
    return shutil.copytree(practised_home, tmp_path / "home", dirs_exist_ok=True)


@pytest.fixture
def server(home):
    with Server(home) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def held_server(home):
    with HeldServer(home) as running:
        yield running
    assert "Traceback" not in running.log.read_text()
