import shutil

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import melanalysis as ma
from tests.archive_server import SILENCE, ZIPS, ArchiveServer, Reply
from tests.browser.driving import Server, press, select, settle, switch_to, upload, visit


@pytest.mark.slow
def test_own_files_are_settled_corrected_kept_and_trained_on(page, server, practice, tmp_path):
    lesions = [x for x in practice if x.melanoma][:8] + [x for x in practice if x.diagnosis == "nevus"][:8]
    rows = ["Skin clinic, spring;;", ";;", "Foto;Diagnose;Patient"]
    (folder := tmp_path / "upload").mkdir()
    for number, lesion in enumerate(lesions):
        (folder / f"{number}.jpg").write_bytes(lesion.photograph.read())
        (folder / f"{number}_mask.png").write_bytes(lesion.mask.read())
        rows.append(f"{number};{'Naevus' if number > 7 else 'Melanom' if number > 1 else 'bösartig'};P{number}")
    (folder / "liste.csv").write_text("\r\n".join(rows), "cp1252")
    visit(page, f"{server.url}/data")
    upload(page, sorted(folder.iterdir()), "clinic")
    expect(page.get_by_text("2 cannot be used yet")).to_be_visible()
    select(page, "“bösartig” (2 lesions)", "Melanoma")
    press(page, "Clinical", "radio")
    expect(page.get_by_text("8 melanomas, 8 benign")).to_be_visible()

    page.locator(".ma-tile").first.click()
    press(page, "Exclude")
    expect(page.get_by_text("7 melanomas, 8 benign")).to_be_visible()
    press(page, "Undo: Lesion excluded")

    server.restart()
    visit(page, f"{server.url}/data")
    expect(page.get_by_text("8 melanomas, 8 benign")).to_be_visible()
    expect(page.locator(".st-key-questions")).to_have_count(0)
    for tab in ("Diagnoses and patients", "Data check", "Skipped"):
        press(page, tab, "tab")
    switch_to(page, "Colour map")
    expect(page.get_by_text("Held-out AUC")).to_be_visible()

    switch_to(page, "Data")
    press(page, "Manage", "tab")
    press(page, "Delete this data set")
    press(page, "Delete for good")
    expect(page.locator(".st-key-answer")).to_contain_text("practice holds")
    assert not (server.home / "datasets/set-clinic.json").exists()


def test_a_download_shows_its_licence_first_and_arrives_on_any_page(page, home):
    with ArchiveServer() as archive, Server(home, env=archive.environment) as server:
        visit(page, f"{server.url}/data?data=nosuch")
        expect(page.get_by_text("There is no data set called “nosuch”")).to_be_visible()
        press(page, "Public collections", "radio")
        expect(page.get_by_text("Licence:")).to_have_count(3)
        page.get_by_role("spinbutton", name="How many").fill("12")
        page.get_by_role("spinbutton", name="How many").press("Enter")
        settle(page)
        page.get_by_role("button", name="Download from ISIC").click()
        switch_to(page, "Home")
        expect(page.get_by_role("combobox", name="Data set")).to_have_value("ISIC clinical")


@pytest.mark.slow
def test_a_second_month_is_proposed_added_and_undone(page, server, practice, tmp_path, monkeypatch):
    def month(count, words):
        rows = ["image,patient,diagnosis"]
        for number, lesion in enumerate(practice.lesions[18 : 18 + count]):
            (folder / f"p{number}.jpg").write_bytes(lesion.photograph.read())
            (folder / f"p{number}_mask.png").write_bytes(lesion.mask.read())
            rows.append(f"p{number},MRN-{700 + number},{words.get(number, lesion.diagnosis)}")
        (folder / "labels.csv").write_text("\n".join(rows))

    def state():
        return {x.image.rpartition("/")[2]: (x.diagnosis, x.excluded) for x in ma.load("clinic").all_lesions}

    monkeypatch.setenv("MELANALYSIS_HOME", str(server.home))
    (folder := tmp_path / "clinic/photographs").mkdir(parents=True)
    slips = {0: "melanomma", 1: "kind A", 2: "kind B"}
    month(40, slips)
    visit(page, f"{server.url}/data")
    press(page, "Path on this computer", "radio")
    page.get_by_role("textbox", name="Folder or zip").fill(str(folder))
    page.get_by_role("textbox", name="Name", exact=True).fill("clinic")
    press(page, "Import")
    press(page, "Melanoma?")
    page.reload()
    select(page, "Or settle several", "kind A")
    page.get_by_role("option", name="kind B").click()
    page.keyboard.press("Escape")
    page.locator("[class*='st-key-open-'][class*='-meaning']").get_by_role("combobox").click()
    page.get_by_role("option", name="Vascular").click()
    press(page, "Settle")
    press(page, "Clinical", "radio")
    assert not (server.home / "datasets/set-clinic.json").exists()
    press(page, "Store them")
    expect(page.locator(".st-key-answer")).to_contain_text("clinic holds 40 lesions, from 40 patients")

    page.get_by_placeholder("File name, patient").fill("mrn-705")
    page.keyboard.press("Enter")
    expect(page.locator(".ma-tile")).to_have_count(1)
    page.locator(".ma-tile").click()
    select(page, "Diagnosis", "Basal cell carcinoma")
    first = state()
    assert [first[f"p{n}.jpg"][0] for n in (0, 1, 2, 5)] == ["melanoma", "vascular", "vascular", "bcc"]

    month(60, slips | {7: "nevus"})
    expander = page.locator("details", has_text="Add photographs")
    page.get_by_text("Add photographs").click()
    assert expander.evaluate("box => box.open && box.scrollHeight === box.clientHeight")  # it does not slide open
    press(page, "Zip or files", "radio")
    page.locator("input[type=file]").first.set_input_files(shutil.make_archive(tmp_path / "all", "zip", folder.parent))
    expect(page.get_by_test_id("stFileChip")).to_be_visible()
    expect(page.get_by_test_id("stFileChipIconSpinner")).to_have_count(0)
    page.get_by_text("Add to “clinic”").click()
    settle(page)
    press(page, "Import")
    expect(page.get_by_text("20 new, 39 already here, 1 corrected, 0 in conflict")).to_be_visible()
    press(page, "Add them")
    expect(page.locator(".st-key-answer")).to_contain_text("60 lesions")
    assert state().items() >= (first | {"p7.jpg": ("nevus", False)}).items()
    press(page, "Undo: 20 photographs added")
    assert state() == first
    press(page, "Redo: 20 photographs added")
    assert len(state()) == 60


def test_a_download_fails_in_view_and_a_silent_one_blocks_nothing(page, home):
    with ArchiveServer() as archive, Server(home, env=archive.environment) as server:
        archive.faults[ZIPS[0]] = [Reply(404), SILENCE]
        page.set_viewport_size({"width": 1280, "height": 600})
        visit(page, server.url)
        press(page, "Download Waterloo")
        link = page.locator(".st-key-imports").get_by_role("link")
        expect(link).to_be_in_viewport()
        assert link.get_attribute("href") == link.inner_text() and link.inner_text().isascii()
        page.get_by_role("button", name="Try again").click()
        expect(page.locator(".st-key-imports")).to_contain_text("Downloading")
        page.get_by_role("button", name="Download MILK10k").click()
        expect(page.get_by_role("combobox", name="Data set")).to_have_value("MILK10k")
        cancel = page.locator(".st-key-imports").get_by_role("button", name="Cancel")
        expect(cancel).to_have_count(1)  # the finished download's goes once the page has been redrawn
        cancel.click()
        expect(page.get_by_text("Cancelled. Nothing was stored.")).to_be_visible()


def test_only_the_dashboards_own_origin_may_connect(server):
    def open_from(origin):
        connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", origin=origin, proxy=None).close()

    open_from(server.url)
    for origin in ("http://localhost:9", "http://127.0.0.1:9", "null"):
        with pytest.raises(InvalidStatus, match="403"):
            open_from(origin)
