import re
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from playwright.sync_api import expect

import melanalysis as ma
from melanalysis.datasets.in_memory import from_file
from tests import non_lesions
from tests.browser.driving import chart, opened, press, select, settle, switch_to, upload, visit
from tests.samples import SLATE, write_class_folders, write_lesions


def drop(page, name, content):
    files = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator(".st-key-photograph input[type=file]").set_input_files(files)


def stored(home):
    """The cache goes by its rows, since opening it touches its header."""
    with closing(sqlite3.connect(home / "cache" / "cache.sqlite")) as cache:
        rows = cache.execute("SELECT key, file FROM cache").fetchall()
    files = (path for path in home.rglob("*") if path.is_file() and path.name not in ("server.log", "cache.sqlite"))
    return {path: hash(path.read_bytes()) for path in files}, set(rows)


@pytest.fixture
def answer(page):
    return page.locator(".st-key-answer")


def test_a_photograph_is_analysed_and_stored_only_when_asked(page, answer, server, practice, tmp_path, monkeypatch):
    content = practice[0].photograph.read() + b"so that the workspace has never met it"
    score = ma.predict(from_file("mole.jpg", content))["score"].item()
    cat = non_lesions.bundled()["chelsea.png"]
    reason = ma.predict(from_file("cat.png", cat))["problem"].item()
    visit(page, f"{server.url}/data")
    press(page, "Folder", "radio")
    upload(page, write_class_folders(tmp_path / "upload"), "mine")
    switch_to(page, "Analyse a photo")
    before = stored(server.home)

    drop(page, "cat.png", cat)
    expect(answer).to_have_text(f"No score. {reason}")
    settle(page)
    press(page, "Clear it")
    drop(page, "mole.jpg", content)
    expect(answer).to_contain_text(re.compile(r"lagged for .*\s*Likeliest: "))
    first = f"Melanoma score {score:.2f}".replace("-", "−")
    expect(page.get_by_text(first)).to_be_visible()
    settle(page)
    expect(chart(page, "contributions")).to_contain_text("Rim against core")
    assert not re.search(r"(?i)\b(benign(?! keratosis| lesion)|safe)\b", page.get_by_test_id("stMain").inner_text())
    page.locator(".ma-pixels img").hover()
    expect(page.locator(".ma-pixels p")).to_contain_text(re.compile(r"in the core .* points for each 1%"))

    press(page, "Correct the border", "tab")
    page.locator(".ma-sketch").hover()
    page.keyboard.press("r")
    expect(page.get_by_text("Click around the edge")).to_be_visible()
    box = page.locator(".ma-sketch").bounding_box()
    for across, down in ((-70, -70), (70, -70), (70, 70), (-70, 70)):  # within the picture, wherever that has moved to
        page.locator(".ma-sketch").click(position={"x": box["width"] / 2 + across, "y": box["height"] / 2 + down})
    page.keyboard.press("Enter")
    expect(page.get_by_text("Your border")).to_be_visible()
    expect(page.get_by_text(first)).to_have_count(0)
    press(page, "Its colours in 3D", "tab")
    expect(chart(page, "placed")).to_be_visible()
    assert stored(server.home) == before

    press(page, "Similar lesions", "tab")
    expect(page.get_by_text("The most alike in")).to_be_visible()
    press(page, "Set a threshold on")
    assert re.search("above the threshold of .* on 12 lesions that it had not seen", opened(page, "Melanoma score"))
    press(page, "Store it in")
    monkeypatch.setenv("MELANALYSIS_HOME", str(server.home))
    (kept,) = (x for x in ma.load("mine") if x.diagnosis is None)
    assert (kept.photograph.read(), kept.border_kind) == (content, "drawn")
    press(page, "Clear it")
    expect(answer).to_contain_text("Drop in photographs")
    expect(page.get_by_test_id("stFileChip")).to_have_count(0)


def test_undiagnosed_lesions_are_listed_by_score_and_each_opens(page, answer, server, tmp_path):
    folder = write_lesions(write_class_folders(tmp_path / "upload"), "new1", "new2")
    write_lesions(folder, "new3", colour=SLATE)
    (folder / "notes.csv").write_text("image,clinic\nnew1,north\nnew2,south\nnew3,east\n")
    visit(page, f"{server.url}/data")
    press(page, "Folder", "radio")
    upload(page, folder, "mine")
    switch_to(page, "Analyse a photo")
    press(page, "Score the 3 undiagnosed lesions")
    expect(page.locator(".st-key-listed")).to_contain_text("of 3 are flagged")
    with page.expect_download() as download:
        page.get_by_role("button", name="These scores").click()
    table = pd.read_csv(download.value.path())
    assert table["score"][0] == table["score"].max() and table["score"].equals(table["score"].round(2))
    assert dict(zip(table["image"].str[-8:], table["clinic"], strict=True))["new3.png"] == "east"
    page.get_by_test_id("stDataFrame").click(position={"x": 15, "y": 52})
    expect(answer).to_contain_text(table["verdict"][0])
    page.reload()
    expect(page.locator(".st-key-listed")).to_contain_text("of 3 are flagged")


@pytest.mark.slow
def test_each_tab_of_thresholds_and_a_starter_s_map(page, answer, server, tmp_path):
    visit(page, f"{server.url}/data")
    press(page, "Folder", "radio")
    upload(page, write_class_folders(tmp_path / "upload", 8, 10), "mine")
    switch_to(page, "Thresholds")
    main = page.get_by_test_id("stMain")

    press(page, "In a clinic", "tab")
    expect(main).to_contain_text("20 melanomas are found and 0 missed")
    expect(chart(page, "clinic")).to_contain_text("980 others left alone")
    press(page, "Compare", "tab")
    expect(page.get_by_role("row", name="Shape and colour score")).to_contain_text("within noise")
    select(page, "Test on", "practice")
    expect(page.get_by_role("row", name="On practice")).to_be_visible()
    press(page, "Save a model", "tab")
    with page.expect_download() as download:
        press(page, "Download the model")
    saved = ma.load_model(download.value.path())
    assert (saved.scorer.name, len(saved.trained_on.hashes)) == ("graded", 18)
    page.get_by_text("Cautious: keep the budget").click()
    expect(main).to_contain_text("more are needed")

    press(page, "adapt the starter")
    expect(page.get_by_role("combobox", name="Score")).to_have_value("Adapted starter")
    expect(page.locator(".ma-explorer")).to_be_visible()
    switch_to(page, "Study")
    press(page, "Subgroups", "tab")
    expect(chart(page, "forest-diagnosis")).to_contain_text("Melanoma (8 / 0)")

    switch_to(page, "Colour map")
    select(page, "Map of", "Clinical starter")
    select(page, "Colours that mark", "Basal cell carcinoma")
    select(page, "Against", "Nevus")
    assert "586 basal cell carcinomas" in opened(page, "Details")
    expect(page.locator(".ma-plot[data-drawn] canvas").first).to_be_visible()
