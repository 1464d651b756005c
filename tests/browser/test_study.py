"""On real collections: each page leads with its picture, and a researcher's question is answered."""

from pathlib import Path

import docx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import melanalysis as ma
from melanalysis.datasets import store
from tests.browser.driving import Server, press, settle, switch_to, visit

FIRST_SCREEN = Path(__file__).with_name("first_screen.js").read_text().partition("\n")[2].rstrip(";\n")
PICTURES = {
    "Home": ".ma-keys",
    "Data": ".st-key-counts",
    "Borders": ".ma-sketch",
    "Colour map": ".st-key-bins, .ma-keys",
    "Thresholds": ".ma-roc, .ma-side, .ma-strip",
    "Study": ".st-key-added",
    "Analyse a photo": ".st-key-analysed",
    "Teach": ".teach .colour:not(.away) > .plates",
    "Features": ".st-key-correlations, .st-key-ranking",
    "Selection": ".st-key-tree",
    "Trials": ".st-key-averages",
}


def open_page(page, name):
    switch_to(page, name)
    if name == "Analyse a photo" and page.get_by_role("button", name="Try one from").count():
        press(page, "Try one from")
    expect(page.locator(PICTURES[name]).first).to_be_visible()
    expect(page.locator(".ma-plot:not([data-drawn], .ma-parked)")).to_have_count(0)


def assert_each_page_leads_with_its_picture(page):
    page.set_viewport_size({"width": 1440, "height": 900})
    for name, selector in PICTURES.items():
        open_page(page, name)
        screen = page.evaluate(FIRST_SCREEN)
        assert len(screen["words"]) <= 100, f"{name}: {' '.join(screen['words'])}"
        assert screen["long"] == [], name
        for box in (picture.bounding_box() for picture in page.locator(selector).all()):
            assert 0 < box["y"] < box["y"] + box["height"] <= 900, name


def serious_faults(page):
    violations = Axe().run(page).response["violations"]
    serious = (fault for fault in violations if fault["impact"] in ("serious", "critical"))
    return {f"{fault['id']}: {node['html'][:160]}" for fault in serious for node in fault["nodes"]}


@pytest.mark.slow
def test_waterloo_is_plain_at_a_glance_in_either_theme_and_on_a_tablet(page, waterloo, shared_home):
    data, faults = store.store(waterloo, "a look at waterloo"), set()
    with Server(shared_home) as server:
        visit(page, f"{server.url}/?data={data.name}")
        assert_each_page_leads_with_its_picture(page)
        page.go_back()
        expect(page).to_have_title("Selection · melanalysis")
        for theme, width in (("light", 1440), ("dark", 820)):
            page.emulate_media(color_scheme=theme)
            page.set_viewport_size({"width": width, "height": 900})
            visit(page, f"{server.url}/?data={data.name}")
            for name in PICTURES:
                open_page(page, name)
                assert page.evaluate(FIRST_SCREEN)["cut"] == [], name
                faults |= serious_faults(page)
    store.delete(data.name)
    assert sorted(faults) == []


@pytest.mark.slow
def test_on_milk10k_the_question_is_answered_and_its_report_downloaded(page, real_data, shared_home, tmp_path):
    data = store.store(ma.load(real_data / "milk10k", kind="clinical"), "study of milk10k")
    added, shown = ma.added_value(ma.evaluate(data), "age,sex,site"), ""
    kinds = ma.compare_kinds(data)  # which also measures the other kind here, where no timeout runs
    with Server(shared_home) as server:
        visit(page, f"{server.url}/?data={data.name}")
        assert_each_page_leads_with_its_picture(page)
        switch_to(page, "Study")
        press(page, "Comparisons", "tab")
        page.get_by_text("Compare clinical with").click()
        expect(page.get_by_text("On the same")).to_be_visible()
        settle(page)
        page.reload()
        for tab in ("Added value", "Subgroups", "Comparisons", "Report"):
            press(page, tab, "tab")
            shown += page.get_by_test_id("stMain").inner_text()
        press(page, "Write the report")
        with page.expect_download() as download:
            page.get_by_role("button", name="For Word").click()
        download.value.save_as(tmp_path / "study.docx")
    store.delete(data.name)
    written = "\n".join(paragraph.text for paragraph in docx.Document(tmp_path / "study.docx").paragraphs)
    for text in (shown, written):
        assert all(f"{result.auc.value:.2f}" in text for result in (added.alone, added.baseline, added))
        assert all(str(auc) in text for auc in kinds.aucs)
        assert all(words in text for words in (f"On the same {kinds.lesions:,} lesions", "By stage", "By skin tone"))
        assert not any(lesion.id in text for lesion in data)
