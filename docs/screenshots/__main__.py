"""Redraw the manual's screenshots, on the synthetic practice set. Name pages to redraw only those."""

import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser.driving import Server, launch, press, select, visit

# Each page's height, and what to do on it first.
PAGES = {
    "home": (535, None),
    "data": (1180, lambda page: page.get_by_text("Add photographs").click()),
    "borders": (980, None),
    "colour_map": (1500, None),
    "selection": (1000, lambda page: press(page, "Run the elimination")),
    "analyse": (1200, lambda page: press(page, "Try one from")),
    "teach": (1100, None),
    "thresholds": (910, lambda page: select(page, "Score", "ABCD score")),
}

with tempfile.TemporaryDirectory() as home, Server(home) as server, sync_playwright() as playwright:
    browser = launch(playwright)
    for name in sys.argv[1:] or PAGES:
        (height, prepare), path = PAGES[name], Path(__file__).with_name(f"{name}.png")
        page = browser.new_page(viewport={"width": 1280, "height": height})
        visit(page, f"{server.url}/{name}".removesuffix("home"))
        if prepare:
            prepare(page)
        page.mouse.move(0, 0)
        page.wait_for_timeout(2000)
        page.screenshot(path=path)
        page.close()
        Image.open(path).convert("RGB").save(path, optimize=True)
