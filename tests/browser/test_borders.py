import math

import numpy as np
import pytest
from playwright.sync_api import expect

import melanalysis as ma
from melanalysis.imaging import outlines
from tests.browser.driving import press, settle, switch_to, upload, visit


def on_screen(page, place):
    return page.locator(".ma-sketch").evaluate(
        """(node, [x, y]) => {
          const { width, height } = node.firstChild.getBBox();
          const point = new DOMPoint(x * width, y * height).matrixTransform(node.getScreenCTM());
          return [point.x, point.y];
        }""",
        place,
    )


@pytest.mark.slow
def test_photographs_without_masks_are_reviewed_redrawn_and_kept(page, server, practice, tmp_path, monkeypatch):
    for diagnosis in ("melanoma", "nevus"):
        (folder := tmp_path / "upload" / diagnosis).mkdir(parents=True)
        for number, lesion in enumerate([x for x in practice if x.diagnosis == diagnosis][:8]):
            (folder / f"{diagnosis}{number}.jpg").write_bytes(lesion.photograph.read())
    monkeypatch.setenv("MELANALYSIS_HOME", str(server.home))
    visit(page, f"{server.url}/data")
    press(page, "Folder", "radio")
    upload(page, tmp_path / "upload", "phone")
    expect(page.locator(".st-key-marks")).to_contain_text("Automatic borders")

    switch_to(page, "Borders")
    for key in "aanx":  # faster than the server answers
        page.keyboard.press(key)
    expect(page.locator(".st-key-answer")).to_contain_text("13 automatic borders")
    settle(page)
    page.keyboard.press("n")
    expect(page.get_by_role("button", name="Undo: Next")).to_be_visible()
    page.keyboard.press("u")
    expect(page.get_by_role("button", name="Undo: Lesion excluded")).to_be_visible()
    page.keyboard.press("u")
    expect(page.get_by_role("button", name="Redo: Lesion excluded")).to_be_visible()
    expect(page.locator(".st-key-answer")).to_contain_text("14 automatic borders")
    settle(page)
    name = page.locator(".ma-borders b").inner_text()
    before = ma.evaluate("phone").table().set_index("image")["score"].filter(like=name).item()

    page.keyboard.press("f")
    page.keyboard.press("r")
    for _ in range(4):
        page.keyboard.press("-")
    turns = [2 * math.pi * step / 30 for step in range(30)]
    places = [[0.5 + 0.3 * math.cos(turn), 0.5 + (0.25 + 0.03 * math.sin(3 * turn)) * math.sin(turn)] for turn in turns]
    for x, y in [on_screen(page, place) for place in places]:
        page.mouse.click(x, y)
    expect(page.locator(".ma-point")).to_have_count(30)
    shown = page.locator(".ma-borders").evaluate("root => root.sketch.curve")
    page.keyboard.press("Enter")
    expect(page.locator(".st-key-answer")).to_contain_text("13 automatic borders")

    server.restart()
    (lesion,) = (lesion for lesion in ma.load("phone") if lesion.border_kind == "drawn")
    assert lesion.image.endswith(name)
    assert np.array(lesion.border.points) == pytest.approx(np.array(places), abs=0.004)
    assert outlines.unpacked(lesion.border.outline) == pytest.approx(np.array(shown), abs=1e-4)
    after = ma.evaluate("phone").table().set_index("image")["score"][lesion.image]
    assert after != before
    visit(page, f"{server.url}/data")
    page.get_by_title(lesion.image).click()
    expect(page.get_by_text(f"Graded colour score: {after:+.1f} points")).to_be_visible()
    press(page, "Edit the border")
    expect(page.locator(".ma-point")).to_have_count(30)

    page.mouse.click(*on_screen(page, places[0]), button="right")
    press(page, "Add a lesion")
    page.keyboard.press("r")
    for place in ([0.05, 0.05], [0.15, 0.05], [0.15, 0.15], [0.05, 0.15]):
        page.mouse.click(*on_screen(page, place))
    page.get_by_role("button", name="Save").dblclick()
    expect(page.get_by_role("button", name="Remove this lesion")).to_be_visible()
    assert [x.diagnosis for x in ma.load("phone") if x.image == lesion.image] == [lesion.diagnosis, None]
    assert len(ma.load("phone").by_id[lesion.id].border.points) == 29
