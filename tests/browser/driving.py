"""A real dashboard server, and the moves that a user makes in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE = int(os.environ.get("MELANALYSIS_TEST_PATIENCE", 90_000))

expect.set_options(timeout=PATIENCE)


def launch(playwright):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    return playwright.chromium.launch(executable_path=CHROMIUM, args=[*quiet, "--enable-unsafe-swiftshader"])


class Server:
    """The dashboard on a free port, started from a folder that is not the project's."""

    def __init__(self, home, command=(sys.executable, "-m", "melanalysis", "--no-browser", "--port"), env=None):
        self.home, self.command, self.env = Path(home), command, env or {}
        self.home.mkdir(exist_ok=True)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.home / "server.log"

    def __enter__(self):
        env = os.environ | {"MELANALYSIS_HOME": str(self.home)} | self.env
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.command, str(self.port)], cwd=self.home, env=env, stdout=log, stderr=log
            )
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            if self.process.poll() is not None:
                break
            time.sleep(0.1)
        self.__exit__()
        raise RuntimeError(self.log.read_text())

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.__exit__()
        self.__enter__()


class HeldServer(Server):
    """For what shows only during long work, which a fast machine may finish before a slow browser has drawn it."""

    def __init__(self, home):
        super().__init__(home, (sys.executable, Path(__file__).with_name("held_back.py")))

    @contextmanager
    def holding(self, work):
        """The function of ``api`` that has this name starts only once the block is left."""
        (flag := self.home / f"hold-{work}").touch()
        yield
        flag.unlink()


def settle(page):
    """Wait until a page that was opened with ``visit`` has answered, and has stayed drawn for a moment."""
    page.wait_for_function("isSettled()", timeout=PATIENCE)
    assert page.get_by_test_id("stException").all_inner_texts() == []


def visit(page, url):
    page.add_init_script(path=Path(__file__).with_name("settling.js"))
    page.goto(url)
    settle(page)


def switch_to(page, name):
    page.get_by_test_id("stSidebar").get_by_role("link", name=name).click()
    expect(page).to_have_title(f"{name} · melanalysis")
    settle(page)


def select(page, label, option):
    pick_option(page, label, option)
    settle(page)


def pick_option(page, label, option):
    """Without waiting for the page to answer."""
    box = page.get_by_role("combobox", name=label)
    box.scroll_into_view_if_needed()
    page.evaluate(
        "new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame))"
    )  # a scroll shuts it
    box.click()
    wanted = page.get_by_role("option", name=option, exact=True)
    page.get_by_role("option").first.wait_for()
    if not wanted.count():  # a long list draws only what is in view
        box.fill(option)
    wanted.click()


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def opened(page, name):
    """What a button opens, as text. It is shut again."""
    page.get_by_role("button", name=name).first.click()
    settle(page)
    text = page.get_by_test_id("stPopoverBody").inner_text()
    page.keyboard.press("Escape")
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)
    return text


def upload(page, files, name):
    """Import files on the Data page, as a new data set."""
    if page.locator("details", has_text="Add photographs").get_attribute("open") is None:
        page.get_by_text("Add photographs").click()
    page.locator("input[type=file]").first.set_input_files(files)
    expect(page.get_by_test_id("stFileChip").first).to_be_visible()
    expect(page.get_by_test_id("stFileChipIconSpinner")).to_have_count(0)
    settle(page)
    page.get_by_role("textbox", name="Name", exact=True).fill(name)
    press(page, "Import")
    press(page, "Store them")
    expect(page.locator(".st-key-answer")).not_to_contain_text("practice")
    settle(page)


def chart(page, key):
    found = page.locator(f".st-key-{key} .ma-plot[data-drawn]")
    found.scroll_into_view_if_needed()
    return found


def expect_counts(page, evaluation):
    """The four outcomes on Thresholds."""
    point = evaluation.point
    counts = (point.found, point.missed, point.flagged, point.cleared)
    expect(page.locator(".ma-cell b")).to_have_text([f"{count:,}" for count in counts])


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click_at(page, x, y):
    """Plotly finds the point under the pointer a frame after it arrives."""
    page.mouse.move(x - 1, y)
    page.wait_for_timeout(250)
    page.mouse.move(x, y)
    page.wait_for_timeout(250)
    page.mouse.click(x, y, delay=40)
    settle(page)


def camera(plot):
    eye = plot.evaluate("chart => chart.layout.scene.camera.eye")
    return [round(eye[axis], 2) for axis in "xyz"]
