"""The report as an editable Word file. It is made from the web page, so the two say the same."""

import base64
import io
import re
from collections.abc import Sequence
from typing import Any

import docx
import lxml.html
import plotly.graph_objects as go
from docx.enum.text import WD_COLOR_INDEX
from docx.shared import Cm, Inches, Pt, RGBColor

from melanalysis.reporting.figures.printing import png_of

_INCHES = 6.4


def word_file(page: bytes, figures: Sequence[go.Figure | None]) -> bytes:
    """``figures`` are the page's charts, in order, with None for one that cannot be printed."""
    document, charts = docx.Document(), iter(figures)
    document.core_properties.author = document.core_properties.comments = ""
    document.styles["Normal"].font.name = "Calibri"
    section = document.sections[0]
    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.left_margin = section.right_margin = Cm(2.3)
    for element in lxml.html.fromstring(page.decode()).xpath("//main//*[not(ancestor::table or ancestor::p)]"):
        classes = element.get("class", "").split()
        if element.tag in ("h1", "h2", "h3"):
            document.add_heading(_text(element), int(element.tag[1]) - 1)
        elif element.tag == "figcaption":
            document.add_paragraph(_text(element), "Caption").paragraph_format.keep_with_next = True
        elif element.tag == "p" and _text(element):
            _fill(document.add_paragraph(), element, 9 if "note" in classes else None)
        elif element.tag == "table":
            _table(document, element)
        elif "chart" in classes and (figure := next(charts)):
            document.add_picture(io.BytesIO(png_of(figure, _INCHES)), Inches(_INCHES))
        elif "chart" in classes:
            document.add_paragraph("This figure is in the report's web page, from which it can be saved as a picture.")
        elif "pictures" in classes:
            _pictures(document, element)
    document.save(content := io.BytesIO())
    return content.getvalue()


def _fill(paragraph: Any, element: Any, points: float | None = None, bold: bool = False) -> None:
    """Blanks stay highlighted, and a swatch becomes a square of its colour."""

    def add(text: str | None, tag: str = "") -> Any:
        spaced = re.sub(r"[\s\x00-\x1f]+", " ", text or "")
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
    rows = [row.xpath("th|td") for row in element.iter("tr")]
    style = "Normal Table" if "flow" in element.get("class", "").split() else "Table Grid"
    table = document.add_table(0, max(map(len, rows)), style)
    for cells in rows:
        for cell, source in zip(table.add_row().cells, cells, strict=False):
            _fill(cell.paragraphs[0], source, 9, source.tag == "th")
    document.add_paragraph()


def _pictures(document: Any, element: Any) -> None:
    table = document.add_table(0, 4)
    cells = [cell for _ in range(0, len(element), 4) for cell in table.add_row().cells]
    for cell, item in zip(cells, element, strict=False):
        content = base64.b64decode(item.find("img").get("src").partition(",")[2])
        cell.paragraphs[0].add_run().add_picture(io.BytesIO(content), Inches(_INCHES / 4.5))
        cell.add_paragraph(_text(item))


def _text(element: Any) -> str:
    return " ".join(element.text_content().split())
