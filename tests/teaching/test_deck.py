import io
import zipfile
from dataclasses import replace

import pptx
import pytest
from lxml import etree

from melanalysis.reporting.lesson.deck import deck
from melanalysis.teaching.picks import Pick

NOTE = " ".join(f"Word{number}" for number in range(400))


@pytest.fixture(scope="module")
def own(course):
    short = replace(course, count=16, credit="Lent by =SUM(A1) & co")
    return replace(short, picks={short.sections["practice"][0].id: Pick(note=NOTE, colours=("white",))})


@pytest.fixture(scope="module")
def content(own):
    return deck(own)


def test_a_long_note_goes_on_whole_and_nothing_leaves_its_slide(own, content):
    file = pptx.Presentation(io.BytesIO(content))
    shapes = [shape for slide in file.slides for shape in slide.shapes]
    assert all(x.top + x.height <= file.slide_height and x.left + x.width <= file.slide_width for x in shapes)
    texts = [shape.text_frame for shape in shapes if shape.has_text_frame and shape.text != own.credit]
    assert [word for frame in texts for word in frame.text.split() if word.startswith("Word")] == NOTE.split()
    assert min(run.font.size.pt for frame in texts for line in frame.paragraphs for run in line.runs) >= 18
    assert "Plain to see: white." in " ".join(frame.text for frame in texts)


def test_cases_have_the_phones_numbers_and_pictures_have_alt_text(own, content):
    slides = [x for x in pptx.Presentation(io.BytesIO(content)).slides if ": case " in x.shapes.title.text]
    assert [int(slide.shapes.title.text.split()[-1]) for slide in slides] == list(range(1, 17))
    for slide, case in zip(slides, own.cases, strict=True):
        assert slide.notes_slide.notes_text_frame.text.startswith(own.diagnosis(case))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [etree.fromstring(archive.read(x)) for x in archive.namelist() if x.startswith("ppt/slides/slide")]
        root = etree.fromstring(archive.read("ppt/presentation.xml"))
        relations = {
            x.get("Id"): x.get("Type") for x in etree.fromstring(archive.read("ppt/_rels/presentation.xml.rels"))
        }
    alt_texts = [x.get("descr") for part in parts for x in part.iterfind(".//{*}pic//{*}cNvPr")]
    assert len(alt_texts) > 16 and all(" " in words or "." in words for words in alt_texts)
    assert not any(words.endswith(".jpg") for words in alt_texts)
    assert [etree.QName(x).localname for x in root[:3]] == ["sldMasterIdLst", "notesMasterIdLst", "sldIdLst"]
    assert relations[root[1][0].attrib.values()[0]].endswith("notesMaster")
