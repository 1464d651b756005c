import socket
import sys

import pytest
from playwright.sync_api import expect

from melanalysis.dashboard.frame import PAGES
from tests.browser.driving import Server, switch_to, visit
from tests.test_packaging import install_wheel

STARTS = {
    "command": lambda site: ("-m", "melanalysis", "--no-browser", "--port"),
    "streamlit": lambda site: (
        "-m",
        "streamlit",
        "run",
        site / "melanalysis/bundled/app.py",
        "--server.headless=true",
        "--server.port",
    ),
}


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.slow
def test_an_installed_wheel_serves_every_page_on_one_loopback_address(page, tmp_path, home, start):
    site = install_wheel(tmp_path)
    with Server(home, (sys.executable, *STARTS[start](site)), {"PYTHONPATH": str(site)}) as server:
        visit(page, server.url)
        for name in PAGES if start == "command" else ["Data"]:
            switch_to(page, name)
            if name not in ("Home", "Analyse a photo", "Colour map"):  # which start on real lesions
                expect(page.locator(".st-key-marks")).to_contain_text("Synthetic data")
            expect(page.get_by_test_id("stAlertContentWarning")).to_have_count(0)
        # Binding the same port on another address fails if the server listens on all of them.
        if sys.platform == "linux":
            with socket.socket() as other:
                other.bind(("127.0.0.2", server.port))
