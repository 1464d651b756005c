import re
import shutil

import pytest
from playwright.sync_api import expect

import melanalysis as ma
from melanalysis.resources import resource
from tests.browser.driving import (
    chart,
    click_at,
    expect_counts,
    middle,
    press,
    select,
    settle,
    switch_to,
    upload,
    visit,
)


@pytest.mark.slow
def test_waterloo_from_an_uploaded_zip_to_a_tuned_threshold(page, server, real_data, tmp_path):
    visit(page, f"{server.url}/data")
    upload(page, shutil.make_archive(tmp_path / "skin", "zip", real_data / "waterloo"), "Waterloo")
    patients = len(set(ma.measure(real_data / "waterloo").groups))
    expect(page.get_by_text(f"holds 206 lesions, from at most {patients} patients")).to_be_visible()
    expect(page.locator(".ma-tile")).to_have_count(18)
    expect(page.get_by_text("Synthetic data")).to_have_count(0)

    switch_to(page, "Home")
    expect(page.locator(".st-key-answer")).to_contain_text("Melanoma is marked by black and blue-grey at the rim")
    switch_to(page, "Colour map")
    auc = ma.evaluate(real_data / "waterloo").auc
    expect(page.locator(".st-key-trust")).to_contain_text(f"AUC {auc}")
    expect(page.locator(".ma-key .ma-tile")).to_have_count(6)
    press(page, "Details")
    expect(page.get_by_test_id("stPopoverBody")).to_contain_text(f"graded map {auc}, the paper's map 0.5")
    page.keyboard.press("Escape")

    switch_to(page, "Thresholds")
    expect_counts(page, ma.evaluate(real_data / "waterloo", budget=0.2))
    slider = page.locator(".ma-explorer input").bounding_box()
    y = slider["y"] + slider["height"] / 2
    page.mouse.move(slider["x"] + 0.2 * slider["width"], y)
    strip = page.locator(".ma-strip").inner_html()
    page.mouse.down()
    page.mouse.move(slider["x"] + 0.6 * slider["width"], y, steps=5)
    budget = int(page.locator(".ma-explorer output").inner_text().rstrip("%"))
    tuned = ma.evaluate(real_data / "waterloo", budget=budget / 100)
    assert 55 < budget < 65
    expect_counts(page, tuned)  # with the button still down
    assert page.locator(".ma-strip").inner_html() != strip
    page.wait_for_function(
        "found => Math.abs(document.querySelector('.ma-roc').data[1].y[0] - found) < 1e-6",
        arg=100 * tuned.sensitivity.value,
    )
    page.mouse.up()
    press(page, "false alarms")
    expect(page.get_by_role("heading", name=f"lesions flagged: {tuned.point.flagged}")).to_be_visible()
    page.locator(".ma-strip .ma-tile").first.click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"Melanoma.*Graded colour score: .*, not above"))

    server.restart()
    visit(page, f"{server.url}/thresholds")
    expect_counts(page, tuned)


@pytest.fixture
def first_start(home):
    shutil.rmtree(home)


@pytest.mark.slow
def test_first_start_by_a_deep_link_works_on_the_practice_set(page, first_start, server):
    visit(page, f"{server.url}/thresholds")
    real = ma.evaluate(resource("data/clinical-scores.csv"), model="column:melanoma score", budget=0.2)
    expect_counts(page, real)
    assert 0.75 < real.auc.value < 0.81
    expect(page.get_by_text("Synthetic data")).to_have_count(0)
    switch_to(page, "Trials")
    expect(page.get_by_role("cell", name="84.6%").first).to_be_visible()
    switch_to(page, "Thresholds")
    select(page, "Lesions", "Synthetic: the practice set's")
    page.get_by_role("button", name="Threshold", exact=True).click()
    expect(page.get_by_text("Exploratory")).to_be_visible()
    select(page, "Compared with", "Basal cell carcinoma")
    page.keyboard.press("Escape")
    expect(page.get_by_text("Of 100 non-melanoma lesions")).to_be_visible()

    switch_to(page, "Colour map")
    select(page, "Map of", "“practice”")
    page.get_by_text("The paper's map", exact=True).click()
    settle(page)
    page.get_by_text("Training settings").click()
    page.get_by_role("spinbutton", name="Bin width").fill("8")
    press(page, "Train with these settings")
    colours = len(ma.train("practice", bin_width=8, against="bcc").bins)
    expect(page.get_by_text(f"Of the {colours:,} colours")).to_be_visible()
    press(page, "Slices", "radio")
    before = page.locator(".st-key-chosen-bin").inner_text()
    click_at(page, *middle(chart(page, "slice")))
    expect(page.locator(".st-key-chosen-bin")).not_to_have_text(before, use_inner_text=True)
    press(page, "3D", "radio")
    mark = chart(page, "bins").evaluate("chart => chart.layout.scene.annotations[0]")
    expect(page.locator(".st-key-chosen-bin")).to_contain_text(
        "red {x:+.0f}, green {y:+.0f}, blue {z:+.0f}".format(**mark)
    )

    page.reload()
    switch_to(page, "Data")
    expect(page.locator(".st-key-marks")).to_contain_text("bin width 8")
    switch_to(page, "Home")
    expect(page.get_by_text("Synthetic data")).to_be_visible()
    expect(page.get_by_test_id("stImage")).to_have_count(4)


def test_bad_files_are_explained_and_names_stay_text(page, server, tmp_path):
    lesions = [lesion for lesion in ma.load("practice") if lesion.melanoma][:2]
    folder = tmp_path / "upload" / "melanoma"
    folder.mkdir(parents=True)
    for name, lesion in zip(("![x](y) _a_ &amp;", "b"), lesions, strict=True):
        (folder / f"{name}.jpg").write_bytes(lesion.photograph.read())
        (folder / f"{name}_mask.png").write_bytes(lesion.mask.read())
    (folder / "cut.jpg").write_bytes(lesions[0].photograph.read()[:900])
    visit(page, f"{server.url}/data")
    press(page, "Folder", "radio")
    upload(page, folder.parent, "**a** :smile: <b>")
    assert (
        page.locator(".st-key-answer")
        .inner_text()
        .replace("\u2060", "")
        .startswith("**a** :smile: <b> holds 2 lesions")
    )
    expect(page.get_by_text("Skipped: 1")).to_be_visible()
    expect(page.locator(".ma-tile small").first).to_have_text("![x](y) _a_ &amp;.jpg")
    for name in ("Colour map", "Thresholds"):
        switch_to(page, name)
        expect(page.get_by_test_id("stAlert")).to_contain_text("One class only")
