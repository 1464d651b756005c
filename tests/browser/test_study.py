"""A researcher's question, answered from MILK10k as it comes."""

import docx
import pytest
from playwright.sync_api import expect

import melanalysis as ma
from melanalysis.datasets import store
from tests.browser.driving import Server, press, settle, visit


@pytest.mark.slow
def test_the_question_is_answered_and_its_report_downloaded(page, real_data, shared_home, tmp_path):
    data = store.store(ma.load(real_data / "milk10k", kind="clinical"), "study of milk10k")
    added = ma.added_value(ma.evaluate(data), "age,sex,site")
    with Server(shared_home) as server:
        visit(page, f"{server.url}/study?data=study of milk10k")
        page.get_by_text("Compare clinical with").click()
        expect(page.get_by_text("On the same")).to_be_visible()
        settle(page)
        page.reload()
        settle(page)
        shown = page.get_by_test_id("stMain").inner_text()
        press(page, "Report", "tab")
        press(page, "Write the report")
        with page.expect_download() as download:
            page.get_by_role("button", name="For Word").click()
        download.value.save_as(tmp_path / "study.docx")
    store.delete(data.name)
    written = "\n".join(paragraph.text for paragraph in docx.Document(tmp_path / "study.docx").paragraphs)
    for text in (shown, written):
        assert all(f"{result.auc.value:.2f}" in text for result in (added.alone, added.baseline, added))
        assert all(words in text for words in ("On the same", "By stage", "By skin tone"))
        assert not any(lesion.id in text for lesion in data)
