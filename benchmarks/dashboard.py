"""How long each page and control takes to answer in Chromium, once its analysis has run.

python -m benchmarks.dashboard [STORED [PAGE ...]], on Waterloo or on a stored data set.
Each time runs from the press until the new picture is drawn and the page's script has ended.
"""

import re
import statistics
import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

import melanalysis as ma
from benchmarks.timing import data_folder, machine, temporary_workspace
from melanalysis.datasets import store
from melanalysis.imaging.skin import SKIN_TONES
from melanalysis.storage.workspace import workspace
from tests.browser import driving
from tests.browser.driving import Server, chart, launch, middle, press, settle, switch_to, visit

RESET = "Object.assign(stopwatch, { pressed: null, shown: null, ended: null })"
QUIET = "!stopwatch.waiting && performance.now() - Math.max(stopwatch.pressed, stopwatch.shown, stopwatch.ended) > 700"


def timed(page, name, *moves):
    """A move after which nothing was drawn has no time, and is counted apart."""
    times = []
    for move in moves:
        page.evaluate(RESET)
        move()
        for _ in range(2):
            settle(page)
            page.wait_for_function(QUIET, polling=200, timeout=driving.PATIENCE)
        watch = page.evaluate("stopwatch")
        if watch["shown"]:
            times.append((max(watch["shown"], watch["ended"] or 0) - watch["pressed"]) / 1000)
    figures = f"{statistics.median(times):5.2f} s" if times else ""
    slowest = f"  (slowest of {len(times)}: {max(times):.2f})" if len(times) > 1 else ""
    idle = f"  {len(moves) - len(times)} of {len(moves)} presses drew nothing" if len(times) < len(moves) else ""
    print(f"{name:<44}{figures}{slowest}{idle}", flush=True)


def clicks(page, role, *names):
    return [page.get_by_role(role, name=name).last.click for name in names]


def gallery_pages(page):
    return [page.get_by_role("button", name=f"Page {number}", exact=True).last.click for number in (2, 3, 4)]


def keys(control, *names):
    return [partial(control.press, name) for name in names]


def appear(page, name):
    """Leave the page, whose analyses have run, and time coming back."""
    switch_to(page, "Borders" if name == "Home" else "Home")
    timed(page, f"{name}: the page", page.get_by_test_id("stSidebar").get_by_role("link", name=name).click)


def tabs(page, name, *titles):
    """Each tab is opened once beforehand, so that its analysis has run."""
    for title in titles:
        press(page, title, "tab")
    for title in titles:
        timed(page, f"{name}: {title}", *clicks(page, "tab", title))


def data(page):
    appear(page, "Data")
    timed(page, "Data: gallery page", *gallery_pages(page))


def colour_map(page):
    def click_plot(key, shift):
        x, y = middle(chart(page, key))
        page.mouse.move(x + shift, y)
        page.wait_for_timeout(300)
        page.mouse.click(x + shift, y)

    def tone(name):
        page.get_by_role("combobox", name="Show colours on skin").click()
        page.wait_for_timeout(500)
        page.evaluate(RESET)
        page.get_by_role("option", name=name, exact=True).click()

    appear(page, "Colour map")
    timed(page, "Graded map: click a bin", *(partial(click_plot, "bins", shift) for shift in (0, 12, -12)))
    timed(page, "Graded map: part", *clicks(page, "radio", "Core variegation", "Rim variegation", re.compile("^Core$")))
    timed(page, "Graded map: key colour", *(page.locator(".ma-key-head").nth(place).click for place in (1, 0)))
    timed(page, "Graded map: overlay", *clicks(page, "radio", "Heat map", "These pixels"))
    timed(page, "Between the two maps", *[page.get_by_text("The paper's map", exact=True).first.click] * 3)
    passes, level = (page.get_by_role("slider", name=name) for name in ("Extrapolation", "− skin"))
    timed(page, "Colour map: click a bin", *(partial(click_plot, "bins", shift) for shift in (0, 9, -9)))
    timed(page, "Colour map: hide a class", *clicks(page, "button", "Benign", "Benign", "Melanoma", "Melanoma"))
    press(page, "View")
    timed(page, "Colour map: true colour", *[page.get_by_text("true colour").click] * 3)
    timed(page, "Colour map: skin tone", *(partial(tone, name) for name in SKIN_TONES))
    page.get_by_text("true colour").click()
    page.keyboard.press("Escape")
    timed(page, "Colour map: extrapolation pass", *keys(passes, *["ArrowRight"] * 5))
    timed(page, "Colour map: to the last pass", *keys(passes, "End"))
    timed(page, "Colour map: between 3D and slices", *clicks(page, "radio", "Slices", "3D", "Slices"))
    timed(page, "Colour map: slice", *keys(level, *["ArrowRight"] * 3))
    timed(page, "Colour map: click in a slice", *(partial(click_plot, "slice", shift) for shift in (0, 20, -20)))


def thresholds(page):
    appear(page, "Thresholds")
    timed(page, "Thresholds: budget, with gallery", *keys(page.locator(".ma-explorer input"), *["PageUp"] * 3))
    timed(page, "Thresholds: confusion cell", *clicks(page, "button", "false alarms", "found", "missed"))


def features(page):
    appear(page, "Features")
    press(page, "Options")
    timed(page, "Features: correlation cut-off", *keys(page.get_by_role("slider"), "Home", "End", "Home"))
    page.keyboard.press("Escape")
    press(page, "Each feature", "tab")
    timed(page, "Features: gallery page", *gallery_pages(page))


def analyse(page):
    timed(page, "Analyse a photo: a new one, analysis too", *clicks(page, "button", "Try one from"))
    appear(page, "Analyse a photo")
    tabs(page, "Analyse a photo", "Correct the border", "Similar lesions", "Its colours in 3D", "Why")


def teach(page):
    appear(page, "Teach")
    for part in ("Lesson", "Quiz", "Atlas"):
        press(page, part, "radio")
    timed(page, "Teach: a part of the class", *clicks(page, "radio", "Lesson", "Quiz", "Atlas"))
    tabs(page, "Teach", "Hand out", "Class results", "The class", "Choose cases")
    timed(page, "Teach: open a case", *(page.locator(".ma-tile").nth(place).click for place in (1, 2, 3)))
    press(page, "The class", "tab")


PAGES = {
    "Home": partial(appear, name="Home"),
    "Data": data,
    "Borders": partial(appear, name="Borders"),
    "Colour map": colour_map,
    "Thresholds": thresholds,
    "Features": features,
    "Selection": partial(appear, name="Selection"),
    "Trials": partial(appear, name="Trials"),
    "Study": partial(appear, name="Study"),
    "Analyse a photo": analyse,
    "Teach": teach,
}


def run(page, url, names):
    page.set_default_timeout(driving.PATIENCE)
    page.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
    visit(page, url)
    for name in names:
        switch_to(page, name)
        PAGES[name](page)


if __name__ == "__main__":
    if unknown := set(sys.argv[2:]) - set(PAGES):
        sys.exit(f"No page is called {unknown.pop()}. The pages: {', '.join(PAGES)}.")
    driving.PATIENCE = 900_000
    print(machine())
    with temporary_workspace() if len(sys.argv) < 2 else nullcontext(workspace()) as home:
        name = sys.argv[1] if sys.argv[1:] else store.store(ma.load(data_folder() / "waterloo"), "Waterloo").name
        with Server(home) as server, sync_playwright() as playwright:
            page = launch(playwright).new_page(viewport={"width": 1280, "height": 1100})
            run(page, f"{server.url}?data={name}", sys.argv[2:] or PAGES)
