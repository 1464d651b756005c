"""What is made to be passed on gives the page's numbers, and names nobody."""

import io
import re
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient
from PIL import Image
from playwright.sync_api import expect
from typer.testing import CliRunner

import melanalysis as ma
from melanalysis.cli import app
from melanalysis.datasets import store
from tests.browser.driving import chart, opened, press, select, settle, switch_to, visit
from tests.notebooks import cell_values

SURNAME = "Quillfeather"
NUMBER = r"\d[\d.,]*%? \([\d.]+ to [\d.]+\)"


@pytest.fixture
def clinic(tmp_path, practice, monkeypatch):
    """The surname is in the data set's name, its folders, its files and every cell of its table."""
    lesions = [x for x in practice if x.melanoma][:14] + [x for x in practice if x.diagnosis == "nevus"][:15]
    rows = [f"image,diagnosis,patient,source,{SURNAME}'s notes"]
    (folder := tmp_path / SURNAME / f"{SURNAME} photos").mkdir(parents=True)
    for number, lesion in enumerate(lesions):
        (folder / f"{SURNAME}{number}x.jpg").write_bytes(lesion.photograph.read())
        (folder / f"{SURNAME}{number}x_mask.png").write_bytes(lesion.mask.read())
        label = lesion.diagnosis if number < 28 else f"ask {SURNAME}"
        rows.append(f"{SURNAME}{number}x,{label},{SURNAME}{number},Dr {SURNAME} {number % 2},{SURNAME} again")
    (folder / "labels.csv").write_text("\n".join(rows))
    (folder / f"{SURNAME} broken.jpg").write_bytes(b"?")
    monkeypatch.setenv("MELANALYSIS_HOME", str(tmp_path / "home"))
    return store.store(ma.load(folder.parent, kind="clinical"), SURNAME)


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_bytes()


def notebook_output(page):
    content = downloaded(page, page.get_by_role("button", name="Download as notebook"))
    assert SURNAME.encode() not in content
    notebook = nbformat.reads(content.decode(), 4)
    nbformat.validate(notebook)
    NotebookClient(notebook, timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    text = "\n".join(output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs)
    assert "has changed" not in text
    return text


@pytest.mark.slow
def test_each_pages_notebook_gives_its_numbers(page, clinic, server, tmp_path):
    visit(page, f"{server.url}/selection?data={SURNAME}")
    page.get_by_text("Tree settings").click()
    page.get_by_role("spinbutton", name="Seed").fill("3")
    press(page, "Train with these settings")
    error = re.search(NUMBER, page.locator(".st-key-answer").inner_text())[0]
    assert f"errs on {error}" in notebook_output(page)

    switch_to(page, "Features")
    best = re.search(r"AUC ([\d.]+) \(([\d.]+) to ([\d.]+)\)", page.locator(".st-key-answer").inner_text())
    assert re.search(r"\s+".join(best.groups()), notebook_output(page))
    plot = chart(page, "ranking")
    plot.hover()
    assert downloaded(page, plot.get_by_role("button", name="Download as SVG")).startswith(b"<svg")
    png = Image.open(io.BytesIO(downloaded(page, plot.get_by_role("button", name="Download as PNG"))))
    assert png.info["dpi"] == pytest.approx((300, 300), abs=0.1)
    assert png.width == pytest.approx(plot.bounding_box()["width"] * 300 / 96, abs=4)

    switch_to(page, "Thresholds")
    select(page, "Score", "C4.5 tree")
    page.locator(".ma-explorer input").press("PageUp")
    page.wait_for_timeout(500)
    settle(page)
    missed, flagged = page.locator(".ma-card b").all_inner_texts()
    assert re.search(
        rf"C4.5 tree, held out, at a 30% .*or {missed} of 100 melanomas.*or {flagged} of 100", notebook_output(page)
    )

    switch_to(page, "Colour map")
    assert f"AUC {re.search(NUMBER, page.locator('.st-key-trust').inner_text())[0]}" in notebook_output(page)
    page.get_by_text("The paper's map", exact=True).click()
    settle(page)
    melanoma_bins = re.search(r"([\d,]+) are commoner", page.locator(".st-key-answer").inner_text())[1]
    text = notebook_output(page)
    assert f"AUC {re.search(NUMBER, page.locator('.st-key-trust').inner_text())[0]}" in text
    assert re.search(rf"melanoma\s+{melanoma_bins.replace(',', '')}\s", text)

    switch_to(page, "Analyse a photo")
    (photograph := tmp_path / f"{SURNAME}.jpg").write_bytes(clinic[0].photograph.read())
    page.locator(".st-key-photograph input[type=file]").set_input_files(photograph)
    content = downloaded(page, page.get_by_role("button", name="Download as notebook"))
    assert SURNAME.encode() not in content
    *_, row, points, _, _ = cell_values(content, photograph)
    expect(page.locator(".st-key-answer")).to_contain_text(row["verdict"])
    assert f"and {100 * row['rank']:.0f} of 100 other lesions" in opened(page, "Melanoma score")
    expect(chart(page, "contributions")).to_contain_text(f"{points.max():+.2f}")


def test_report_model_and_lesson_name_nobody_and_the_report_works_offline(page, clinic, tmp_path):
    quick = ["--set", "trials=2", "--set", "folds=2"]
    for command, name in (("report", "report.html"), ("train", "clinic.model"), ("lesson", "lesson.html")):
        result = CliRunner().invoke(
            app, [command, SURNAME, "--out", str(tmp_path / name), *quick], catch_exceptions=False
        )
        assert result.exit_code == 0
    with zipfile.ZipFile(tmp_path / "clinic.model") as model:
        contents = [model.read(name) for name in model.namelist()]
    contents += [(tmp_path / name).read_bytes() for name in ("report.html", "lesson.html")]
    private = [SURNAME.lower(), *(lesion.id for lesion in clinic)]
    assert [word for word in private for content in contents if word.encode() in content.lower()] == []

    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("img.on-paper")).to_have_count(3)
    expect(page.locator("figure .plot-container")).to_have_count(page.locator("figure > div.chart").count())
    expect(page.locator(".lead")).to_have_text(str(ma.evaluate(clinic, folds=2)))
    expect(page.get_by_role("cell", name="No diagnosis, or conflicting ones (n = 1)")).to_be_visible()
    expect(page.get_by_text(f"Fingerprint of the data: {clinic.fingerprint}")).to_be_visible()
    expect(page.get_by_text("Tested by 2-fold cross-validation").last).to_be_visible()
    assert page.locator(".pictures img").count() == 0
