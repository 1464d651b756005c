"""The API, the command, the page and its notebook give the same figures for the same choices."""

import json
import re
from dataclasses import asdict, replace

import docx
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

import melanalysis as ma
from melanalysis.cli import app
from melanalysis.dashboard.choices import Choices, saved_choices
from melanalysis.datasets import store
from melanalysis.evaluation.plan import Plan
from melanalysis.models import kept
from melanalysis.reporting.figures.curves import BUDGETS
from tests.browser.driving import expect_counts, opened, pick_option, press, select, settle, switch_to, upload, visit
from tests.notebooks import cell_values
from tests.samples import score_sheet

RULES = {
    "False-positive budget": (ma.Rule("budget", 0.2), ["--budget", "0.2"]),
    "Target sensitivity": (ma.Rule("sensitivity", 0.9), ["--sensitivity", "0.9"]),
    "Equal rates": (ma.Rule(), []),
    "Saved threshold": (ma.Rule("saved"), []),
}


@pytest.fixture
def clinics(home, monkeypatch):
    """Two halves of the practice set, and a model kept from the second with its threshold set far too low."""
    monkeypatch.setenv("MELANALYSIS_HOME", str(home))
    practice = ma.load("practice")
    for start, name in enumerate(("here", "there")):
        store.store(replace(practice, photographs=practice.photographs[start::2]), name)
    (home / "choices.json").write_text(json.dumps(asdict(Choices(data="here"))))
    model = ma.train_model("there", "graded", budget=0.1)
    return kept.keep(replace(model, threshold=model.known_scores[1][10]), "Kept model")


def command(*arguments):
    return json.loads(CliRunner().invoke(app, ["evaluate", *arguments, "--json"], catch_exceptions=False).stdout)


@pytest.mark.slow
@pytest.mark.usefixtures("image_network")
def test_every_way_in_gives_the_same_figures(page, clinics, server):
    choices = [
        ("Graded colour score", "graded", "False-positive budget"),
        ("Percent melanoma colour", "colour", "Equal rates"),
        ("C4.5 tree", "tree", "False-positive budget"),
        ("Shape and colour score", "abcd", "Target sensitivity"),
        ("Shape and colour score with image network", "deep", "False-positive budget"),
        ("Graded colour score", "graded", "Threshold"),
        ("Border irregularity (F1)", "F1", "Equal rates"),
        ("Clinical starter", "clinical", "False-positive budget"),
        ("Kept model", clinics, "Saved threshold"),
    ]
    visit(page, f"{server.url}/thresholds")
    press(page, "Compare", "tab")
    for title, model, button in choices:
        select(page, "Score", title)
        page.locator(".ma-kinds").get_by_role("button", name=button, exact=True).click()
        settle(page)
        if button in RULES:
            rule, options = RULES[button]
        else:
            picked = saved_choices().plan.rule.value
            rule, options = ma.Rule("threshold", picked), ["--threshold", repr(picked)]
        result = ma.evaluate("here", model=model, rule=rule)
        figures = [result.auc.value, result.sensitivity.value, result.specificity.value]
        printed = command("here", "--model", model, *options)
        assert [printed[name] for name in ("auc", "sensitivity", "specificity")] == figures
        settle(page)
        expect_counts(page, result)
        expect(page.get_by_role("heading", name="ROC curve")).to_contain_text(str(result.auc))
        with page.expect_download() as saved:
            page.get_by_role("button", name="Download as notebook").click()
        assert str(cell_values(saved.value.path().read_bytes())[1]) == str(result)

        if model in ("clinical", clinics):
            continue  # a finished model is being tested on another data set already
        away = ma.evaluate("here", model=model, rule=rule, test_on="there")
        assert (
            command("here", "--model", model, *options, "--test-on", "there")["specificity"] == away.specificity.value
        )
        select(page, "Test on", "there")
        cells = page.get_by_role("row", name="On there").get_by_role("cell")
        expect(cells).to_have_text(["On there", str(away.auc), away.sensitivity.percent(), away.specificity.percent()])


def test_every_way_in_agrees_on_a_table_alone_and_on_both_targets(page, server, home, tmp_path, monkeypatch):
    monkeypatch.setenv("MELANALYSIS_HOME", str(home))
    score_sheet(400).to_csv(tmp_path / "audit.csv", index=False)
    visit(page, f"{server.url}/data")
    upload(page, tmp_path / "audit.csv", "audit")
    switch_to(page, "Thresholds")
    for data, title, target in (
        ("audit", "Melanoma", "melanoma"),
        ("audit", "Any skin cancer", "cancer"),
        ("practice", "Any skin cancer", "cancer"),
    ):
        select(page, "Data set", data)
        select(page, "Looking for", title)
        result = ma.evaluate(data, target=target, budget=0.2)
        printed = command(data, "--target", target, "--budget", "0.2")
        assert printed["sensitivity_by_diagnosis"] == {k: x.value for k, x in result.sensitivity_by_diagnosis.items()}
        expect_counts(page, result)
        expect(page.locator(".ma-words").first).to_contain_text(f"Of 100 {result.cohort.target.many}")
        with page.expect_download() as saved:
            page.get_by_role("button", name="Download as notebook").click()
        assert str(cell_values(saved.value.path().read_bytes())[1]) == str(result)

    select(page, "Data set", "audit")
    switch_to(page, "Study")
    press(page, "Comparisons", "tab")
    select(page, "Against readers", "Reader a")
    page.keyboard.press("Escape")
    reader = ma.compare_reader(ma.evaluate("audit", target="cancer", budget=0.2), "reader a")
    expect(page.get_by_text(str(reader))).to_be_visible()
    press(page, f"Neither: {len(reader.table().query('positive and not (above_threshold or reader_flags)'))}")
    expect(page.get_by_text("Each score against its threshold")).to_be_visible()
    press(page, "Report", "tab")
    press(page, "Write the report")
    with page.expect_download() as saved:
        page.get_by_role("button", name="For Word").click()
    assert str(reader) in [paragraph.text for paragraph in docx.Document(saved.value.path()).paragraphs]
    switch_to(page, "Features")
    expect(page.get_by_test_id("stAlert")).to_contain_text("needs photographs")


def test_every_way_in_gives_the_same_cautious_figures(page, server, practice):
    result = ma.evaluate(practice, budget=0.2, cautious=True)
    assert command("practice", "--budget", "0.2", "--cautious")["specificity"] == result.specificity.value
    visit(page, f"{server.url}/thresholds?view=Save a model")
    page.get_by_text("Cautious: keep the budget").click()
    expect(page.get_by_text(str(result))).to_be_visible()
    page.reload()
    expect(page.get_by_text(str(result))).to_be_visible()


def test_a_kept_model_starts_at_its_saved_threshold_and_names_its_own_data(page, clinics, server):
    visit(page, f"{server.url}/thresholds")
    select(page, "Score", "Kept model")
    expect_counts(page, ma.evaluate("here", model=clinics))
    expect(page.locator(".ma-warning")).to_contain_text("The 10% false-positive budget did not hold")
    press(page, "Compare", "tab")
    expect(page.get_by_text("The others are shown at a 20% false-positive budget")).to_be_visible()

    expect(page.get_by_text("It no longer holds")).to_be_visible()
    switch_to(page, "Study")
    press(page, "Report", "tab")
    expect(page.get_by_text("Kept model, at its saved threshold")).to_be_visible()
    switch_to(page, "Thresholds")
    select(page, "Data set", "there")
    expect(page.get_by_test_id("stAlert")).to_contain_text("trained on all these photographs")
    select(page, "Score", "Graded colour score")
    select(page, "Overlay", "Kept model")
    expect(page.get_by_test_id("stAlert")).to_contain_text("Kept model is not overlaid")
    expect_counts(page, ma.evaluate("there", budget=0.2))


def test_a_budget_dragged_while_a_score_loads_holds_everywhere(page, held_server, monkeypatch):
    visit(page, f"{held_server.url}/thresholds")
    press(page, "Save a model", "tab")
    with held_server.holding("evaluate"):
        pick_option(page, "Score", "C4.5 tree")
        expect(page.locator("[data-test-script-state=running]")).to_be_attached()
        page.locator(".ma-explorer input").fill("45")
    expect(page.get_by_text(re.compile("C4.5 tree, with a threshold.* Set for a 45% false-positive"))).to_be_visible()
    settle(page)
    expect(page.locator(".ma-explorer output")).to_have_text("45%")
    expect_counts(page, ma.evaluate("practice", model="tree", budget=0.45))
    for _ in range(2):
        press(page, "Keep it for Analyse a photo")
    assert [path.name[:24] for path in (held_server.home / "models").iterdir()] == ["C4.5 tree%2C 45%25 budge"]
    monkeypatch.setenv("MELANALYSIS_HOME", str(held_server.home))
    select(page, "Score", *kept.kept_models().values())
    expect(page.get_by_test_id("stAlert")).to_contain_text("trained on all these photographs")


def test_long_work_can_be_cancelled_and_started_again(page, held_server):
    visit(page, f"{held_server.url}/selection?view=Backward elimination")
    with held_server.holding("select"):
        page.get_by_role("button", name="Run the elimination").click()
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_text("Cancelled.")).to_be_visible()
        press(page, "The tree", "tab")
        press(page, "Pick by hand")
        press(page, "Asymmetry (F2)")
        expect(page.locator(".st-key-answer")).to_contain_text("A tree on 18 features")
        page.keyboard.press("Escape")
        press(page, "Backward elimination", "tab")
        page.get_by_role("button", name="Start again").click()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()


def test_the_cut_off_reaches_the_headline_and_the_selected_features_keep_their_honest_error(page, clinics, server):
    visit(page, f"{server.url}/features")
    press(page, "Options")
    page.get_by_role("slider").press("End")
    expect(page.locator(".st-key-marks")).to_contain_text("correlation cutoff 1")
    settle(page)
    expect(page.locator(".st-key-answer")).not_to_contain_text("repeat each other")
    page.get_by_role("slider").press("PageDown")
    expect(page.locator(".st-key-marks")).to_contain_text("correlation cutoff 0.9")
    settle(page)

    page.keyboard.press("Escape")
    switch_to(page, "Selection")
    press(page, "Backward elimination", "tab")
    press(page, "Run the elimination")
    error = re.search(r"errs on .*? of held-out", page.locator(".st-key-answer").inner_text())[0]
    expect(page.get_by_text("from |r| of 0.9")).to_be_visible()
    press(page, "Open the tree on these features")
    expect(page.locator(".st-key-answer")).to_contain_text(f"selected as these were, {error}")


def test_chosen_diagnoses_are_those_of_the_data_set(page, server, home, monkeypatch):
    monkeypatch.setenv("MELANALYSIS_HOME", str(home))
    practice = ma.load("practice")
    without_nevi = [p for p, x in zip(practice.photographs, practice, strict=True) if "nevus" not in x.diagnosis]
    store.store(replace(practice, photographs=tuple(without_nevi)), "no nevi")
    visit(page, f"{server.url}/thresholds?data=no nevi")
    select(page, "Compared with", "Seborrheic keratosis")
    page.keyboard.press("Escape")
    assert "against 20 benign lesions (20 seborrheic keratosis)" in opened(page, "48 melanomas, 20 benign")
    page.get_by_role("combobox", name="Compared with").click()
    expect(page.get_by_role("option", name="Vascular")).to_be_visible()
    expect(page.get_by_role("option", name="Nevus")).to_have_count(0)


def test_a_picked_threshold_stays_with_its_score_and_the_budget_stays_too(page, browser, clinics, server):
    def kind(name):
        return page.locator(".ma-kinds").get_by_role("button", name=name, exact=True)

    visit(page, f"{server.url}/thresholds")
    other = browser.new_page()
    visit(other, f"{server.url}/thresholds")
    page.locator(".ma-control input").fill(str(BUDGETS.tolist().index(0.3)))
    settle(page)
    kind("Threshold").click()
    settle(page)
    expect(kind("Threshold")).to_have_attribute("aria-pressed", "true")
    select(page, "Data set", "there")
    expect(page.locator(".ma-control output")).to_have_text("30%")
    expect_counts(page, ma.evaluate("there", budget=0.3))
    select(other, "Score", "Shape and colour score")  # that tab still shows 20%
    other.reload()
    expect(other.locator(".ma-control output")).to_have_text("20%")
    other.close()
    visit(page, f"{server.url}/thresholds?data=here")
    expect(page.locator(".ma-control output")).to_have_text("30%")
    result = ma.evaluate("here", model="abcd", budget=0.3)
    expect_counts(page, result)
    expect(page.locator(".ma-side")).to_contain_text(f"not flagged: {result.point.other_cancers_missed} of")


def test_a_filter_reaches_the_chart_but_not_another_data_set(page, clinics, server):
    narrow = Choices("here", {"here": Plan(ma.Settings(where=("diagnosis!=nevus",)))})
    (server.home / "choices.json").write_text(json.dumps(asdict(narrow)))
    visit(page, f"{server.url}/data?view=Lesions")
    expect(page.locator(".ytick, .xtick").filter(has_text="Melanoma")).to_have_count(1)
    expect(page.locator(".ytick, .xtick").filter(has_text=re.compile("^Nevus"))).to_have_count(0)
    visit(page, f"{server.url}/thresholds?view=Compare")
    select(page, "Test on", "there")
    expect(page.get_by_text("The filter applies to the training lesions alone.")).to_be_visible()
