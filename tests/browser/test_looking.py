"""On a busy machine, looking changes nothing, and a button that is pressed twice acts once."""

import re
import sys
from contextlib import suppress

import numpy as np
import pytest
from playwright.sync_api import Error, expect

import melanalysis as ma
from melanalysis.datasets import edits, store
from melanalysis.teaching.picks import Pick, save_pick
from tests.archive_server import MILK10K, ArchiveServer
from tests.browser.driving import Server, pick_option, press, settle, switch_to, visit

SLOWED = """
import random, sys, time
from melanalysis.cli import main
from melanalysis.datasets import downloads, store

def slowed(function, seconds):
    return lambda *args: (time.sleep(random.uniform(0, seconds)), function(*args))[1]

def download(collection, name, search, progress, real=downloads.download):
    while collection == "waterloo":  # a job that keeps the server busy, and never ends
        progress("Downloading", sum(range(10**5)) % 100, 100)
        time.sleep(0.002)
    return real(collection, name, search, progress)

downloads.download = download
store.revision = slowed(store.revision, 0.08)
store.store_addition, store.store = slowed(store.store_addition, 1), slowed(store.store, 1)
sys.argv = ["melanalysis", "--no-browser", "--port", sys.argv[1]]
main()
"""
COMMAND = (sys.executable, "-c", SLOWED)
PAGES = ["Data", "Borders", "Borders", "Borders", "Teach", "Study", "Home"]


def write_clinic(folder, lesions, start=0):
    """Each lesion in both kinds of photograph."""
    folder.mkdir()
    rows = ["image,lesion,image type,diagnosis,who,age"]
    for number, (lesion, other) in enumerate(zip(lesions[::2], lesions[1::2], strict=True), start):
        for kind, own in (("clinical", lesion), ("dermoscopic", other)):
            (folder / f"{kind[0]}{number}x.jpg").write_bytes(own.photograph.read())
            if number % 6:
                (folder / f"{kind[0]}{number}x_mask.png").write_bytes(own.mask.read())
            rows.append(f"{kind[0]}{number}x,L{number},{kind},{lesion.diagnosis},W{number},{30 + number}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder


def stored_in(home):
    files = (path for folder in ("datasets", "teaching") for path in (home / folder).rglob("*"))
    return {path.name: path.read_bytes() for path in files if path.is_file()}


def look(tab, rng):
    """One step, without waiting for the page. A control may have gone by the time that it is reached."""

    def one_of(found):
        if count := found.count():
            found.nth(int(rng.integers(count))).click(timeout=1500)

    main, move = (
        tab.get_by_test_id("stMain"),
        rng.choice(["page", "tab", "lesion", "kind", "reload"], p=[0.17, 0.35, 0.4, 0.04, 0.04]),
    )
    tab.keyboard.press("Escape")
    if move == "page":
        tab.get_by_test_id("stSidebar").get_by_role("link", name=str(rng.choice(PAGES))).click(timeout=1500)
    elif move == "tab":
        one_of(main.get_by_role("tab"))
    elif move == "reload":
        tab.reload()
    elif move == "lesion" and not main.get_by_role("combobox", name="Lesion", exact=True).is_visible():
        one_of(main.locator(".ma-tile"))
    else:
        tab.get_by_role("combobox", name="Lesion" if move == "lesion" else "Photographs", exact=True).click(
            timeout=1500
        )
        tab.get_by_role("option").first.wait_for(timeout=1500)
        one_of(tab.get_by_role("option"))


@pytest.mark.slow
def test_a_walk_that_only_looks_changes_nothing(browser, home, practice, tmp_path, monkeypatch):
    monkeypatch.setenv("MELANALYSIS_HOME", str(home))
    lesions = [x for x in practice if x.melanoma][:28] + [x for x in practice if x.diagnosis == "nevus"][:28]
    data = store.store(ma.load(write_clinic(tmp_path / "in", lesions), kind="clinical", patient_column="who"), "clinic")
    store.edit("clinic", edits.set_tags(data[1].id, ["hair"]), edits.set_diagnosis(data[2].id, "bcc"))
    save_pick(data[3].id, Pick("always", "See the veil."))
    before, rng, done = stored_in(home), np.random.default_rng(0), 0
    with Server(home, COMMAND) as server:
        tabs = [browser.new_page(viewport={"width": 1280, "height": 1100}) for _ in range(2)]
        borders = f"{server.url}/borders?data=clinic&view=Any lesion"
        visit(tabs[1], borders)
        visit(tabs[0], f"{server.url}/?data=practice")
        tabs[0].get_by_role("button", name="Download Waterloo").click()
        expect(cancel := tabs[0].locator(".st-key-imports").get_by_role("button", name="Cancel")).to_be_visible()
        tabs[0].goto(borders)
        while done < 200:
            tab = tabs[done // 20 % 2]
            with suppress(Error):
                look(tab, rng)
                done += 1
            tab.wait_for_timeout(int(rng.choice([0, 0, 50, 200, 600])))
        cancel.dispatch_event("click")  # a dialog may cover it; and a page with a progress bar may never settle
        for tab in tabs:
            settle(tab)
            tab.close()
        assert stored_in(home) == before
    assert "Traceback" not in server.log.read_text()


def twice(page, name):
    """The second press comes before the page has answered the first."""
    button = page.get_by_role("button", name=re.compile(f"{name}$"))
    button.evaluate("button => { button.click(); setTimeout(() => button.click(), 120); }")


@pytest.mark.slow
def test_storing_adding_and_downloading_finish_once_when_pressed_twice(page, home, practice, tmp_path, monkeypatch):
    monkeypatch.setenv("MELANALYSIS_HOME", str(home))
    first, second = (
        write_clinic(tmp_path / "first", practice[:12]),
        write_clinic(tmp_path / "second", practice[60:64], 6),
    )
    with ArchiveServer() as site, Server(home, COMMAND, site.environment) as server:
        visit(page, f"{server.url}/data")
        for folder, confirm, count in ((first, "Store them", 6), (second, "Add them", 8)):
            if folder == second:
                page.get_by_text("Add photographs").click()
                page.get_by_text("Add to “first”").click()
            press(page, "Path on this computer", "radio")
            page.get_by_role("textbox", name="Folder or zip").fill(str(folder))
            page.keyboard.press("Enter")
            if folder == first:
                press(page, "Clinical", "radio")
            settle(page)
            twice(page, "Import")
            expect(page.get_by_text("Nothing is stored yet")).to_be_visible()
            settle(page)
            if folder == first:
                pick_option(page, "Patient column", "who")
                expect(page.get_by_role("button", name="Undo: Columns")).to_be_visible()
                settle(page)
            twice(page, confirm)
            expect(page.locator(".st-key-answer")).to_contain_text(f"first holds {count} lesions")
            settle(page)
            expect(page.get_by_text("Nothing is stored yet")).to_have_count(0)
        stored = ma.load("first")
        assert [edit.subject for edit in stored.edits] == ["columns", "files", "columns"] and stored[-1].patient == "W7"

        for _ in range(2):
            visit(page, f"{server.url}/?data=practice")
            twice(page, "Download MILK10k")
            expect(page.get_by_role("combobox", name="Data set")).to_have_value("MILK10k")
            settle(page)
        assert store.stored_names() == ["first", "MILK10k", "practice"] and len(site.asked_for(MILK10K)) == 4
    assert "Traceback" not in server.log.read_text()


def test_a_late_message_does_not_leave_the_data_set_that_has_just_arrived(page, home):
    page.add_init_script(
        """const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (message) {
          const copy = message.slice();
          window.sendAgain = () => this.send(copy);
          send.call(this, message);
        };"""
    )
    with ArchiveServer() as site, Server(home, env=site.environment) as server:
        visit(page, f"{server.url}/data?data=practice")
        press(page, "Public collections", "radio")
        late = page.evaluate_handle("() => sendAgain")
        press(page, "Download MILK10k")
        picker = page.get_by_role("combobox", name="Data set")
        expect(picker).to_have_value("MILK10k")
        settle(page)
        late.evaluate("send => send()")  # as a progress bar's may be, it is from when the practice set was shown
        settle(page)
        switch_to(page, "Borders")
        expect(picker).to_have_value("MILK10k")
