"""Slides of words and pictures that can be read from the back of a room. Words that do not fit go on to the next."""

import io
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import pptx
from lxml import etree
from PIL import Image
from pptx.enum.text import PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.util import Inches, Pt

from melanalysis.imaging.photographs import encode
from melanalysis.reporting.office import printable

_WIDTH, _HEIGHT, _MARGIN, _TOP = 13.333, 7.5, 0.5, 1.15
_BODY, _DEPTH = _WIDTH - 2 * _MARGIN, _HEIGHT - _TOP - _MARGIN
_SIZE, _SIZE_ALONE = 18, 24
"""Of text beside pictures, and of text alone, in points."""
_LINE, _LETTER = 1.25 / 72, 0.56 / 72
"""In inches for each point. That is wider than the mean letter, since a viewer may have another font."""
_TITLE_ONLY = 5
_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


class Picture(NamedTuple):
    image: Image.Image
    alt_text: str
    caption: str = ""


class Slides:
    """A deck in which every slide with a picture carries the ``credit``."""

    def __init__(self, credit: str) -> None:
        self._credit, self._file = textwrap.shorten(credit, 380), pptx.Presentation()
        self._file.slide_width, self._file.slide_height = Inches(_WIDTH), Inches(_HEIGHT)
        about = self._file.core_properties
        about.author = about.last_modified_by = about.comments = about.title = ""

    def add(self, title: str, text: str = "", pictures: Sequence[Picture] = (), notes: str = "") -> None:
        """One picture stands beside the text, and several below it."""
        slide = self._slide(title, notes)
        if len(pictures) == 1:
            _row(slide, pictures, _TOP, _DEPTH)
            _, rest = _flow(slide, text, _MARGIN + _DEPTH + 0.3, _BODY - _DEPTH - 0.3, _DEPTH)
        elif pictures:
            used, rest = _flow(slide, text, _MARGIN, _BODY, 4 * _LINE * _SIZE)
            _row(slide, pictures, _TOP + used + 0.15, _BODY)
        else:
            _, rest = _flow(slide, text, _MARGIN, _BODY, _DEPTH, _SIZE_ALONE if len(text) < 700 else _SIZE)
        if pictures:
            _box(slide, self._credit, (_MARGIN, _HEIGHT - 0.45, _BODY, 0.4), 9)
        while rest:
            _, rest = _flow(self._slide(f"{title} (continued)"), rest, _MARGIN, _BODY, _DEPTH)

    def table(self, title: str, text: str, rows: Sequence[Sequence[str]], notes: str = "") -> None:
        """Below at most three lines of text."""
        slide = self._slide(title, notes)
        used, _ = _flow(slide, text, _MARGIN, _BODY, 3 * _LINE * _SIZE)
        frame = map(Inches, (_MARGIN, _TOP + used + 0.2, _BODY, 0.42 * len(rows)))
        table = slide.shapes.add_table(len(rows), len(rows[0]), *frame).table
        for down, row in enumerate(rows):
            for across, words in enumerate(row):
                _fill(table.cell(down, across).text_frame, words, _SIZE)

    def to_bytes(self) -> bytes:
        """python-pptx relates the notes master to the deck, but leaves it out of the list that Keynote reads."""
        root, namespace = self._file.element, etree.QName(self._file.element).namespace
        if root.find(tag := f"{{{namespace}}}notesMasterIdLst") is None:
            key = self._file.part.relate_to(self._file.notes_master.part, RELATIONSHIP_TYPE.NOTES_MASTER)
            masters = etree.SubElement(root, tag)
            etree.SubElement(masters, f"{{{namespace}}}notesMasterId", {f"{{{_RELATIONSHIPS}}}id": key})
            root.find(f"{{{namespace}}}sldMasterIdLst").addnext(masters)
        self._file.save(content := io.BytesIO())
        return content.getvalue()

    def _slide(self, title: str, notes: str = "") -> Any:
        slide = self._file.slides.add_slide(self._file.slide_layouts[_TITLE_ONLY])
        heading = slide.shapes.title
        heading.left, heading.top, heading.width, heading.height = map(Inches, (_MARGIN, 0.15, _BODY, 0.95))
        _fill(heading.text_frame, textwrap.shorten(title, 120), 30 if len(title) < 55 else 24)
        if notes:
            slide.notes_slide.notes_text_frame.text = printable(notes)
        return slide


def _lines(paragraph: str, width: float, size: int = _SIZE) -> list[str]:
    return textwrap.wrap(paragraph, int((width - 0.2) / (_LETTER * size)), break_on_hyphens=False) or [""]


def _flow(slide: Any, text: str, left: float, width: float, depth: float, size: int = _SIZE) -> tuple[float, str]:
    """Write as much as fits. Returns the depth that it took, and the rest."""
    room, here, rest = int(depth / (_LINE * size) + 0.01), [], []
    for paragraph in text.splitlines():
        lines = _lines(paragraph, width, size)
        if room:
            here.append(" ".join(lines[:room]))
        if lines[room:]:
            rest.append(" ".join(lines[room:]))
        room = max(0, room - len(lines))
    used = sum(len(_lines(paragraph, width, size)) for paragraph in here) * _LINE * size
    _box(slide, "\n".join(here), (left, _TOP, width, used), size)
    return used, "\n".join(rest).strip()


def _row(slide: Any, pictures: Sequence[Picture], top: float, width: float) -> None:
    for place, (image, alt_text, caption) in enumerate(pictures):
        column = width / len(pictures)
        below = max(len(_lines(x.caption, column)) * _LINE * _SIZE + 0.1 if x.caption else 0 for x in pictures)
        side = min(column - 0.15, _HEIGHT - _MARGIN - top - below)
        left, scale = _MARGIN + place * column, side / max(image.size)
        frame = left + (column - scale * image.width) / 2, top, scale * image.width
        shape = slide.shapes.add_picture(io.BytesIO(encode(image, quality=85)), *map(Inches, frame))
        shape.element.find(".//{*}cNvPr").set("descr", printable(alt_text))
        _box(slide, caption, (left, top + side, column, below), align=PP_ALIGN.CENTER)


def _box(slide: Any, text: str, frame: Sequence[float], size: int = _SIZE, align: Any = PP_ALIGN.LEFT) -> None:
    if text:
        _fill(slide.shapes.add_textbox(*map(Inches, frame)).text_frame, text, size, align)


def _fill(frame: Any, text: str, size: int, align: Any = PP_ALIGN.LEFT) -> None:
    frame.text, frame.word_wrap = printable(text), True
    for paragraph in frame.paragraphs:
        paragraph.alignment, paragraph.font.size = align, Pt(size)
        for run in paragraph.runs:
            run.font.size = Pt(size)
