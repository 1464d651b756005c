from playwright.sync_api import expect

from tests.archive_server import ArchiveServer
from tests.browser.driving import Server, press, select, settle, switch_to, upload, visit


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
    select(page, "“bösartig” (2 photographs)", "Melanoma")
    press(page, "Clinical", "radio")
    expect(page.get_by_text("In use: 8 melanomas against 8")).to_be_visible()

    page.locator(".ma-tile").first.click()
    press(page, "Exclude")
    expect(page.get_by_text("In use: 7 melanomas against 8")).to_be_visible()
    press(page, "Undo: Lesion excluded")

    server.restart()
    visit(page, f"{server.url}/data")
    expect(page.get_by_text("In use: 8 melanomas against 8")).to_be_visible()
    expect(page.locator(".st-key-questions")).to_have_count(0)
    for tab in ("Diagnoses and patients", "Data check", "Skipped"):
        press(page, tab, "tab")
    switch_to(page, "Colour map")
    expect(page.get_by_text("colour alone ranks a melanoma")).to_be_visible()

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
        expect(page.get_by_text("Licence:")).to_have_count(2)
        page.get_by_role("spinbutton", name="How many").fill("12")
        page.get_by_role("spinbutton", name="How many").press("Enter")
        settle(page)
        page.get_by_role("button", name="Download from ISIC").click()
        switch_to(page, "Home")
        expect(page.get_by_role("combobox", name="Data set")).to_have_value("ISIC clinical")
