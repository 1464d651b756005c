"""The Colour map page, and the 3D plot that both maps draw into."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from plotly.offline import get_plotlyjs

import melanalysis as ma
from melanalysis.dashboard.components import script_of
from melanalysis.evaluation.bin_evidence import bin_at
from melanalysis.reporting.figures.style import MELANOMA, rgb
from tests.browser.driving import camera, chart, click_at, middle, opened, press, select, settle, switch_to, visit
from tests.samples import histogram

SHOW = """([figure, name]) => {
  const setTriggerValue = (_, point) => (window.clicked = point);
  component({ data: { figure, name, view: name, clickable: true }, parentElement: holder, setTriggerValue });
}"""


@pytest.fixture
def show(page, tmp_path):
    """Draws a figure with the dashboard's component, on a page that holds nothing else."""
    (tmp_path / "plot.html").write_text('<div id="holder" class="st-key-bins" style="width: 600px"></div>')
    page.goto((tmp_path / "plot.html").as_uri())
    page.add_script_tag(content=get_plotlyjs())
    page.add_script_tag(content=script_of("plot").replace("export default", "window.component ="))
    figures = []

    def show(figure):
        figures.append(figure)
        page.evaluate(SHOW, [figure.to_json(), "bins"])
        expect(chart(page, "bins")).to_have_attribute("data-drawn", str(len(figures)))
        return chart(page, "bins")

    return show


def pixels_of(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


def turn(page, plot):
    x, y = middle(plot)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 70, y + 25, steps=4)
    # Plotly carries a turn on into the next frames, and reports the camera on release: so the hand comes to rest first.
    for _ in range(3):
        page.evaluate("new Promise(requestAnimationFrame)")
    page.mouse.up()
    settle(page)


def toggle_map(page):
    page.locator(".st-key-map-controls").get_by_text("The paper's map", exact=True).click()


def test_each_bin_of_a_merged_face_can_be_clicked_and_is_saved_in_its_colour(page, show):
    block = {(65, green, blue): 1 for green in (63, 64) for blue in (63, 64)}
    lesions = [histogram(block), histogram({(61, 63, 63): 1})]
    colour_map = ma.ColourMap.fit(lesions, np.array([True, False]), ma.Settings(unpopulated_passes=0))
    facing = {"eye": {"x": 2, "y": 0, "z": 0}, "center": {"x": 0, "y": 0, "z": 0}}
    plot = show(ma.plot(colour_map).update_layout(scene_camera=facing))
    x, y = middle(plot)
    for (across, down), place in {
        (-1, 1): (65, 63, 63),
        (1, 1): (65, 64, 63),
        (1, -1): (65, 64, 64),
        (-1, -1): (65, 63, 64),
    }.items():
        page.evaluate("window.clicked = null")
        page.mouse.move(x + 40 * across, y + 40 * down)
        page.mouse.click(x + 40 * across, y + 40 * down, delay=100)
        point = page.wait_for_function("window.clicked").json_value()
        assert np.unravel_index(bin_at(colour_map, [point[axis] for axis in "xyz"]), (128,) * 3) == place
    with page.expect_download() as saved:
        plot.get_by_role("button", name="Download as PNG").click()
    picture = pixels_of(saved.value.path().read_bytes())
    colour = picture[len(picture) // 2 + 60, picture.shape[1] // 2 + 60]
    assert colour / colour.max() == pytest.approx(np.divide(rgb(MELANOMA), 216), abs=0.1)


def test_a_tap_chooses_a_bin(page, show):
    lesions = [histogram({(65, 63, 63): 1}), histogram({(61, 63, 63): 1})]
    colour_map = ma.ColourMap.fit(lesions, np.array([True, False]), ma.Settings(unpopulated_passes=0))
    facing = {"eye": {"x": 2, "y": 0, "z": 0}, "center": {"x": 0, "y": 0, "z": 0}}
    x, y = middle(show(ma.plot(colour_map).update_layout(scene_camera=facing)))
    finger = page.context.new_cdp_session(page)
    finger.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    finger.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x + 9, "y": y + 9}]})
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    point = page.wait_for_function("window.clicked").json_value()
    assert np.unravel_index(bin_at(colour_map, [point[axis] for axis in "xyz"]), (128,) * 3) == (65, 63, 63)


def test_true_colours_are_not_tinted_by_the_weights_shown_before(show):
    graded_map = ma.load_model("clinical").graded_map
    true_colour = ma.plot(graded_map, skin=(200, 160, 140))
    first = pixels_of(show(true_colour).screenshot())
    weights = pixels_of(show(ma.plot(graded_map)).screenshot())
    again = pixels_of(show(true_colour).screenshot())
    assert np.abs(again.astype(int) - first).mean() < 0.1 < np.abs(weights.astype(int) - first).mean()


def test_the_first_start_shows_real_colours_and_gives_them_unmarked(page, server):
    for address in ("", "/colour_map"):
        visit(page, server.url + address)
        expect(page.locator(".ma-keys")).to_contain_text("Blue-grey")
        assert "Trained without MILK10k" in opened(page, "Details")
    expect(page.get_by_text("Synthetic")).to_have_count(0)
    for name in ("Every bin", "Download as notebook"):
        with page.expect_download() as saved:
            page.get_by_role("button", name=name).click()
        assert "synthetic" not in saved.value.path().read_text()
    select(page, "Map of", "“practice”")
    expect(page.locator(".st-key-marks")).to_contain_text("Synthetic data")


@pytest.mark.parametrize("paper", [False, True])
@pytest.mark.slow
def test_camera_colouring_pass_and_bin_survive_a_reload(page, server, paper):
    visit(page, f"{server.url}/colour_map")
    select(page, "Map of", "“practice”")
    if paper:
        toggle_map(page)
        page.get_by_role("slider", name="Extrapolation pass").press("ArrowRight")
        expect(page.get_by_text("pass 1 of 10")).to_be_visible()
    else:
        press(page, "Core variegation", "radio")
    press(page, "View")
    page.get_by_text("true colour").click()
    settle(page)
    page.keyboard.press("Escape")
    plot, card = chart(page, "bins"), page.locator(".st-key-chosen-bin")
    first_bin, start = card.all_inner_texts(), camera(plot)
    turn(page, plot)
    turned = camera(plot)
    assert turned != start
    assert card.all_inner_texts() == first_bin
    click_at(page, *middle(plot))
    chosen = card.inner_text()
    assert [chosen] != first_bin
    assert camera(plot) == pytest.approx(turned, abs=0.02)

    page.reload()
    settle(page)
    plot = chart(page, "bins")
    expect(card).to_have_text(chosen, use_inner_text=True)
    press(page, "View")
    expect(page.get_by_role("switch", name="true colour")).to_be_checked()
    page.keyboard.press("Escape")
    expect(page.get_by_text("pass 1 of 10")).to_have_count(int(paper))
    assert camera(plot) == pytest.approx(turned, abs=0.02)
    plot.get_by_role("button", name="Reset the view").click()
    settle(page)
    assert camera(plot) == pytest.approx(start, abs=0.02)


def test_a_key_colour_opens_its_lesions_and_their_heat_maps(page, server):
    visit(page, f"{server.url}/colour_map")
    select(page, "Map of", "“practice”")
    key = ma.train("practice", model="graded").key_colours[0]
    sizes = "chart => JSON.stringify(chart.data[0].x)"
    whole = chart(page, "bins").evaluate(sizes)
    press(page, key.name.capitalize())
    expect(page.locator(".st-key-chosen-colour")).to_contain_text(f"{key.holders[0]} of 48 melanomas")
    expect(chart(page, "bins")).to_have_attribute("data-drawn", re.compile("[3-9]"))
    assert chart(page, "bins").evaluate(sizes) != whole
    page.reload()
    expect(page.locator(".ma-key-head").first).to_have_attribute("aria-pressed", "true")
    tile, pictures = page.locator(".st-key-key-lesions .ma-tile img").first, set()
    for overlay in ("Photograph", "These pixels", "Heat map"):
        press(page, overlay, "radio")
        pictures.add(tile.get_attribute("src"))
    assert len(pictures) == 3
    expect(page.get_by_text("lowers the score").last).to_be_visible()
    tile.click()
    expect(page.get_by_role("dialog").get_by_text("Graded colour score")).to_be_visible()


@pytest.mark.slow
def test_switching_in_haste_and_leaving_throws_nothing(page, server):
    """The ``page`` fixture fails a test in which a script throws."""
    for pause in (0, 400):
        visit(page, f"{server.url}/colour_map")
        select(page, "Map of", "“practice”")
        chart(page, "bins")
        toggle_map(page)
        for name in ("Slices", "3D", "Slices"):
            page.get_by_role("radio", name=name).click()
            page.wait_for_timeout(pause)
        select(page, "Map of", "Dermoscopy starter")
        toggle_map(page)
        page.wait_for_timeout(pause)
        switch_to(page, "Data")
        expect(page.locator(".ma-plot canvas")).to_have_count(0)


def test_an_open_lesion_stays_open_when_the_page_runs_again(page, server):
    """As it does when background work ends. Here a switch behind the dialog makes it run."""
    visit(page, f"{server.url}/selection")
    page.locator(".ma-tile").first.click()
    expect(page.get_by_role("dialog").get_by_text("Graded colour score")).to_be_visible()
    settle(page)
    page.evaluate("document.querySelector('[data-testid=stSidebar] input[type=checkbox]').click()")
    expect(page.locator(".st-key-marks")).to_contain_text("As published")
    settle(page)
    expect(page.get_by_role("dialog").get_by_text("Graded colour score")).to_be_visible()
    page.keyboard.press("Escape")
    settle(page)
    expect(page.get_by_role("dialog")).to_have_count(0)
