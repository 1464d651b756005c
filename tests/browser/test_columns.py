"""A clinic's sheet is answered on one screen, and then gives the figures of its clean twin."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import melanalysis as ma
from melanalysis.reporting.study_results import added_sentence
from tests.browser.driving import opened, press, select, settle, switch_to, visit


def test_a_sheet_with_codes_and_surnames_is_answered_and_analysed_as_its_clean_twin(page, server, practice, tmp_path):
    rng, folder = np.random.default_rng(0), tmp_path / "photographs"
    lesions = [x for x in practice if x.melanoma][:20] + [x for x in practice if x.diagnosis == "nevus"][:20]
    folder.mkdir()
    for number, lesion in enumerate(lesions):
        (folder / f"{number}x.jpg").write_bytes(lesion.photograph.read())
        (folder / f"{number}x_mask.png").write_bytes(lesion.mask.read())
    ages, codes = rng.integers(25, 85, 40).astype(str), rng.integers(1, 4, 40)
    unknown = np.isin(np.arange(40), [3, 22, 31])
    clean = pd.DataFrame({"image": [f"{n}x.jpg" for n in range(40)], "diagnosis": [x.diagnosis for x in lesions]})
    clean = clean.assign(age=np.where(unknown, "", ages), loc=np.array(["", "arm", "back", "leg"])[codes])
    clean.to_csv(tmp_path / "clean.csv", index=False)
    surnames = [f"Quill{first}{second}" for first in "abcde" for second in "abcdefgh"]
    clean.assign(age=np.where(unknown, "999", ages), loc=codes, surname=surnames).to_csv(folder / "t.csv", index=False)
    twin = ma.evaluate(ma.load(folder, tmp_path / "clean.csv"), budget=0.2, with_="age,loc")

    visit(page, f"{server.url}/data")
    press(page, "Path on this computer", "radio")
    page.get_by_role("textbox", name="Folder or zip").fill(str(folder))
    press(page, "Import")
    questions = page.locator(".st-key-questions")
    expect(questions).to_contain_text("Does 999 under")
    for answer in ("Not recorded", "A category"):
        press(page, answer)
    press(page, "Clinical", "radio")
    expect(questions).to_have_count(0)
    press(page, "Store them")
    expect(page.locator(".st-key-answer")).to_contain_text("holds 40 lesions")

    switch_to(page, "Study")
    page.get_by_role("combobox", name="Does it add anything to").click()
    assert not any("surname" in option for option in page.get_by_role("option").all_inner_texts())
    page.get_by_role("option", name="Loc", exact=True).click()
    page.keyboard.press("Escape")
    settle(page)
    expect(page.get_by_test_id("stMain")).to_contain_text(added_sentence(twin))

    # A filter follows its level into a merge.
    press(page, "Filter lesions")
    select(page, "Column", "Loc")
    page.get_by_test_id("stPopoverBody").get_by_role("button", name="1", exact=True).click()
    press(page, "Keep these")
    switch_to(page, "Data")
    press(page, "Columns", "tab")
    select(page, "Change a column", "loc")
    for level in "13":
        page.get_by_role("combobox", name="Merge or rename these levels").fill(level)
        page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    page.get_by_role("textbox", name="As", exact=True).fill("limb")
    page.keyboard.press("Enter")
    expect(page.locator(".st-key-marks")).to_contain_text("Filtered")
    assert f"loc is limb ({(codes == 2).sum()} left out)" in opened(page, "melanomas, ")
    expect(page.get_by_test_id("stSidebar")).to_contain_text("loc=limb")
