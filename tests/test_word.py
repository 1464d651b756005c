"""The report in Word: its flow diagram, figures, legends and alt text."""

import io

import docx
import numpy as np
import pytest
from matplotlib.colors import to_hex
from PIL import Image

import melanalysis as ma
from melanalysis.reporting.figures.printing import drawing_of
from melanalysis.reporting.figures.style import DIVERGING, MELANOMA, OTHERS, hex_colour
from melanalysis.reporting.office import printable
from tests.samples import score_sheet


@pytest.fixture(scope="module")
def document(practice):
    report = ma.report(practice, appendix=False, photographs=True, against="nevus", folds=2)
    return docx.Document(io.BytesIO(report.word()))


@pytest.fixture(scope="module")
def study(practice):
    return ma.study(practice)


def test_the_flow_diagram_is_boxes_and_arrows(document):
    cells = [cell for row in document.tables[0].rows for cell in row.cells]
    assert [cell.text for cell in cells[3:5]] == ["↓", "→"]
    boxed = [bool(cell._tc.xpath(".//w:tcBorders/w:top")) for cell in cells]
    assert boxed == [cell.text not in ("", "↓", "→") for cell in cells]


def test_every_picture_has_alt_text(document):
    texts = [picture.get("descr") for picture in document.element.xpath("//wp:docPr")]
    assert len(texts) == 2 + 8 + 1 and all(texts)
    assert "Across: 1 − specificity (false positives). Up: Sensitivity (melanomas found)." in texts[0]
    assert texts[2] == "Photograph of a lesion: melanoma."


def test_the_heat_maps_have_their_scale(document):
    legend = next(paragraph for paragraph in document.paragraphs if paragraph.text.startswith("lowers the score"))
    assert "−0.1 to +0.1 points" in legend.text
    picture = document.part.related_parts[legend._p.xpath(".//a:blip/@r:embed")[0]]
    scale = np.asarray(Image.open(io.BytesIO(picture.blob)))
    assert (hex_colour(scale[0, 0]), hex_colour(scale[0, -1])) == (DIVERGING[0], DIVERGING[-1])


def test_correlations_are_printed_with_their_values_and_a_scale(study):
    panel, scale = drawing_of(ma.plot(study, "correlations"), 6).axes
    printed = np.array([float(text.get_text()) for text in panel.texts])
    assert np.sort(printed) == pytest.approx(np.sort(study.correlations().to_numpy().ravel()), abs=0.0051)
    assert scale.get_xlim() == (-1, 1) and panel.yaxis_inverted()


def test_each_diagnosis_has_a_histogram(study):
    panels = drawing_of(ma.plot(study, "histograms"), 6).axes
    counts = [sum(bar.get_height() for bar in panel.patches) for panel in panels]
    assert sorted(counts) == sorted(study.table["diagnosis"].value_counts())
    assert panels[0].get_title() == f"Melanoma ({counts[0]})"


def test_the_tree_has_a_line_and_a_full_bar_for_each_node(practice):
    tree = ma.tree(practice)
    nodes, bars = drawing_of(ma.plot(tree), 6).axes
    assert [text.get_text().split("→")[0].strip() for text in nodes.texts] == [x.last_test() for x in tree.branches()]
    assert [bar.get_x() + bar.get_width() for bar in bars.containers[1]] == pytest.approx([1] * len(nodes.texts))


def test_a_map_is_printed_in_3d_with_its_key(practice):
    plot = ma.plot(ma.train(practice))
    drawing = drawing_of(plot, 6)
    assert len(drawing.axes[0].collections[0].get_facecolor()) == sum(len(mesh.i) for mesh in plot.data[:-1])
    assert [to_hex(key.get_color()) for key in drawing.legends[0].legend_handles[:2]] == [MELANOMA, OTHERS]


@pytest.mark.filterwarnings("error:Glyph")
def test_control_characters_in_titles_and_levels_become_spaces(tmp_path):
    table = score_sheet(200).assign(**{"ward\x01\uffffside": ["north\x02wing", "south\x1bwing"] * 100})
    table.to_csv(tmp_path / "sheet.csv", index=False)
    report = ma.report(tmp_path / "sheet.csv", by="ward", with_="ward")
    document = docx.Document(io.BytesIO(report.word()))
    assert any(paragraph.text.endswith(". By ward side.") for paragraph in document.paragraphs)
    assert [cell.text for cell in document.tables[-1].columns[0].cells] == ["Ward side", "North wing", "South wing"]


def test_only_what_is_unprintable_is_replaced():
    assert printable("a\x00\x0b\x7f\ud800\ufffeb\t\né<&😀") == "a     b\t\né<&😀"
