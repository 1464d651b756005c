import pytest
from playwright.sync_api import expect

import melanalysis as ma
from melanalysis.evaluation.feature_paper import FEATURE_SETS
from melanalysis.features.catalogue import FEATURES
from tests.browser.driving import chart, click_at, expect_counts, press, select, settle, switch_to, visit


def click_on(page, key, x, y):
    """At a place given in the figure's own units."""
    place = chart(page, key).evaluate(
        """(chart, [x, y]) => {
          const { xaxis, yaxis } = chart._fullLayout, box = chart.getBoundingClientRect();
          return [box.x + xaxis._offset + xaxis.d2p(x), box.y + yaxis._offset + yaxis.d2p(y)];
        }""",
        [x, y],
    )
    click_at(page, *place)


def test_from_a_correlation_to_a_lesion(page, server, practice_cohort):
    study = ma.study(practice_cohort)
    visit(page, f"{server.url}/features")
    expect(page.locator(".st-key-answer")).to_contain_text("repeat each other")
    click_on(page, "correlations", 15, 1)
    page.reload()
    expect(page.get_by_text(f"r = {study.correlations().at['F2', 'F16']:.2f} (the paper").first).to_be_visible()
    expect(chart(page, "scatter").locator(".xtitle")).to_have_text(FEATURES["F2"].title)
    expect(chart(page, "scatter").locator(".ytitle")).to_have_text(FEATURES["F16"].title)

    lesion = study.compared.loc[study.compared["F2"].idxmax()]
    click_on(page, "scatter", lesion["F2"], lesion["F16"])
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(f"Asymmetry (F2): {lesion['F2']:.3g}.")
    expect(dialog).to_contain_text(f"Colour clustering (F6): {lesion['F6']:.3g}.")
    expect(dialog.get_by_test_id("stImage")).to_have_count(8)


@pytest.mark.slow
def test_from_the_elimination_to_a_tree_and_its_threshold(page, server, practice):
    cohort, thirteen = ma.measure(practice, folds=2), FEATURE_SETS["The paper's 13"]
    visit(page, f"{server.url}/selection")
    page.get_by_text("Tree settings").click()
    page.get_by_role("spinbutton", name="Folds").fill("2")  # five would make the test several times as long
    press(page, "with these settings")
    expect(page.locator(".st-key-marks")).to_contain_text("folds 2")
    settle(page)
    press(page, "Backward elimination", "tab")
    press(page, "Run the elimination")
    answer = page.locator(".st-key-answer")
    selection = ma.select(cohort)
    expect(answer).to_contain_text(f"keeps {len(selection.kept)} of the 19")
    expect(answer).to_contain_text(selection.selected.error.percent())
    expect(page.get_by_text("goes. It repeats").first).to_be_visible()
    expect(chart(page, "steps")).to_contain_text("19 features")

    press(page, "Open the tree on these features")
    press(page, "The paper's 13", "radio")
    error = ma.tree_errors(cohort, thirteen).error.percent()
    expect(answer).to_contain_text(f"A tree on 13 features errs on {error}")
    expect(page.get_by_text("Beside the paper's Table 9")).to_be_visible()
    rows = [branch for branch in ma.tree(cohort, thirteen).branches() if len(branch.path) <= 4]
    click_on(page, "tree", len(rows[-1].path), len(rows) - 1)
    page.reload()
    expect(page.get_by_text(f"{rows[-1].rule()}:")).to_be_visible()
    names = [cohort.lesions[index].image.rpartition("/")[2] for index in rows[-1].members]
    expect(page.locator(".ma-tile small")).to_have_text(names[:6])

    switch_to(page, "Thresholds")
    tree = "C4.5 tree, on 13 chosen features"
    for option, choice in ((FEATURES["F2"].title, {"model": "F2"}), (tree, {"model": "tree", "features": thirteen})):
        select(page, "Score", option)
        expect_counts(page, ma.evaluate(cohort, budget=0.2, **choice))
    select(page, "Overlay", FEATURES["F1"].title)
    page.keyboard.press("Escape")
    settle(page)
    auc = ma.evaluate(cohort, model="F1").auc.value
    expect(page.locator(".ma-roc")).to_contain_text(f"{FEATURES['F1'].title}: {auc:.2f}")
