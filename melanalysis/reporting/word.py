"""The report as an editable Word file. It is made from the web page, so the two say the same."""

import base64
import io
import re
from collections.abc import Sequence
from typing import Any

import docx
import lxml.html
import numpy as np
import plotly.graph_objects as go
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Inches, Pt, RGBColor
from PIL import Image

from melanalysis.imaging.photographs import encode
from melanalysis.reporting.figures.printing import png_of
from melanalysis.reporting.figures.style import diverging
from melanalysis.reporting.office import printable

_INCHES = 6.4
_SMALL = 9
_BOLD = 1.3
"""How much wider a heading's letters are than a cell's digits."""


def word_file(page: bytes, figures: Sequence[go.Figure]) -> bytes:
    """``figures`` are the page's charts, in order. All text comes from ``page``, that which describes pictures too."""
    root = lxml.html.fromstring(printable(page.decode()))
    document, charts = docx.Document(), iter(figures)
    document.core_properties.author = document.core_properties.comments = ""
    document.styles["Normal"].font.name = "Calibri"
    section = document.sections[0]
    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.left_margin = section.right_margin = Cm(2.3)
    for element in root.xpath("//main//*[not(ancestor::table or ancestor::p)]"):
        if element.tag in ("h1", "h2", "h3"):
            document.add_heading(_text(element), int(element.tag[1]) - 1)
        elif element.tag == "figcaption":
            document.add_paragraph(_text(element), "Caption").paragraph_format.keep_with_next = True
        elif element.tag == "p" and _text(element):
            _fill(document.add_paragraph(), element, _SMALL if "note" in element.classes else None)
        elif element.tag == "table":
            (_flow if "flow" in element.classes else _table)(document, element)
            document.add_paragraph()
        elif "chart" in element.classes:
            _picture(document.add_paragraph(), png_of(next(charts), _INCHES), _INCHES, element.get("aria-label"))
        elif "pictures" in element.classes:
            _pictures(document, element)
        elif "ma-legend" in element.classes:
            _legend(document, element)
    document.save(content := io.BytesIO())
    return content.getvalue()


def _fill(paragraph: Any, element: Any, points: float | None = None, bold: bool = False) -> None:
    """Blanks stay highlighted, and a swatch becomes a square of its colour."""

    def add(text: str | None, tag: str = "") -> Any:
        spaced = re.sub(r"\s+", " ", text or "")
        run = paragraph.add_run(spaced if paragraph.text else spaced.lstrip())
        run.bold, run.font.size = bold or tag == "b" or None, points and Pt(points)
        run.font.highlight_color = WD_COLOR_INDEX.YELLOW if tag == "mark" else None
        return run

    add(element.text)
    for child in element:
        if swatch := re.search(r"background:#(\w{6})", child.get("style", "")):
            add("■■").font.color.rgb = RGBColor.from_string(swatch[1])
        add(child.text_content(), child.tag)
        add(child.tail)


def _table(document: Any, element: Any) -> None:
    """Each column is as wide as its words need. The headings come again on every page."""
    rows = [row.xpath("th|td") for row in element.iter("tr")]
    widths = [
        4 + max(1, *(_BOLD * len(word) for word in heading.split()), *(min(len(cell), 30) for cell in cells))
        for heading, *cells in zip(*(map(_text, row) for row in rows), strict=True)
    ]
    table = _grid(document, widths, "Table Grid")
    for sources in rows:
        row = table.add_row()
        for cell, source in zip(row.cells, sources, strict=True):
            _fill(cell.paragraphs[0], source, _SMALL, source.tag == "th")
            cell.paragraphs[0].paragraph_format.keep_with_next = sources is not rows[-1]
        if sources is rows[0]:
            row._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))


def _flow(document: Any, element: Any) -> None:
    """Boxes and arrows as a table, which the author can still edit."""
    table, rows = _grid(document, (45, 10, 45)), list(element.iter("tr"))
    for sources in rows:
        for cell, source in zip(table.add_row().cells, sources, strict=False):
            paragraph, is_arrow = cell.paragraphs[0], "arrow" in source.classes
            _fill(paragraph, source, 16 if is_arrow else 10)
            paragraph.alignment = WD_ALIGN_PARAGRAPH.LEFT if "out" in source.classes else WD_ALIGN_PARAGRAPH.CENTER
            paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(4)
            paragraph.paragraph_format.keep_with_next = sources is not rows[-1]
            if not is_arrow:
                _box(cell)
            cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.CENTER


def _grid(document: Any, shares: Sequence[float], style: str | None = None) -> Any:
    """A table with no rows yet, whose columns share the page's width in these proportions."""
    table = document.add_table(0, len(shares), style)
    table.autofit = False
    for column, share in zip(table.columns, shares, strict=True):
        column.width = Inches(_INCHES * share / sum(shares))
    return table


def _box(cell: Any) -> None:
    """python-docx has no call for a cell's borders."""
    cell._tc.get_or_add_tcPr().append(borders := OxmlElement("w:tcBorders"))
    for side in ("top", "left", "bottom", "right"):
        borders.append(OxmlElement(f"w:{side}", {qn("w:val"): "single", qn("w:sz"): "8", qn("w:color"): "1D2024"}))


def _pictures(document: Any, element: Any) -> None:
    table = _grid(document, [1] * 4)
    cells = [cell for _ in range(0, len(element), 4) for cell in table.add_row().cells]
    for cell, item in zip(cells, element, strict=False):
        image = item.find("img")
        content = base64.b64decode(image.get("src").partition(",")[2])
        _picture(cell.paragraphs[0], content, _INCHES / 4.5, image.get("alt"))
        cell.paragraphs[0].paragraph_format.space_after = Pt(0)
        _fill(cell.add_paragraph(), item, _SMALL)
        for paragraph in cell.paragraphs:
            paragraph.paragraph_format.keep_with_next = True


def _legend(document: Any, element: Any) -> None:
    """The heat maps' scale, between the words for its two ends."""
    low, high = map(_text, element.findall("span"))
    scale = Image.fromarray(diverging(np.tile(np.linspace(-1, 1, 600), (30, 1)), 1))
    paragraph = document.add_paragraph()
    paragraph.add_run(f"{low}  ").font.size = Pt(_SMALL)
    _picture(paragraph, encode(scale, "PNG"), 2.4, f"Colour scale, from blue ({low}) through white to red ({high}).")
    paragraph.add_run(f"  {high}\n{_text(element.find('small'))}").font.size = Pt(_SMALL)
    paragraph.paragraph_format.keep_together = True


def _picture(paragraph: Any, content: bytes, inches: float, alt_text: str) -> None:
    run = paragraph.add_run()
    run.add_picture(io.BytesIO(content), Inches(inches))
    run.element.xpath(".//wp:docPr")[0].set("descr", alt_text)


def _text(element: Any) -> str:
    return " ".join(element.text_content().split())
