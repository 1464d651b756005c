"""Redraw the manual's screenshots, on the synthetic practice set. Name pages to redraw only those."""

import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser.driving import Server, launch, press, select, visit

# Each page's height, and what to do on it first.
PAGES = {
    "data": (900, lambda page: page.get_by_text("Add photographs").click()),
    "borders": (900, None),
    "colour_map": (790, None),
    "features": (820, None),
    "analyse": (1100, lambda page: press(page, "Try one from")),
    "teach": (900, None),
    "thresholds": (820, lambda page: select(page, "Lesions", "Synthetic: the practice set's")),
}

with tempfile.TemporaryDirectory() as home, Server(home) as server, sync_playwright() as playwright:
    browser = launch(playwright)
    for name in sys.argv[1:] or PAGES:
        (height, prepare), path = PAGES[name], Path(__file__).with_name(f"{name}.png")
        page = browser.new_page(viewport={"width": 1280, "height": height})
        visit(page, f"{server.url}/{name}")
        if prepare:
            prepare(page)
        page.mouse.move(0, 0)
        page.wait_for_timeout(2000)
        page.screenshot(path=path)
        page.close()
        Image.open(path).convert("RGB").save(path, optimize=True)
