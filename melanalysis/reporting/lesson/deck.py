"""The whole class as a PowerPoint deck. What a resident is to work out stands in the notes."""

import io
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pptx
from PIL import Image
from pptx.enum.text import PP_ALIGN
from pptx.util import Inches, Pt

from melanalysis.colour.names import COLOURS
from melanalysis.imaging.photographs import encode
from melanalysis.reporting.lesson.cards import Cards
from melanalysis.reporting.lesson.exercises import EXERCISES
from melanalysis.reporting.lesson.pack import SYNTHETIC, credit_of, headline
from melanalysis.reporting.office import printable
from melanalysis.teaching.course import Course
from melanalysis.teaching.evidence import MANY, evidence_in_words
from melanalysis.teaching.examples import Example
from melanalysis.teaching.feedback import description, placed
from melanalysis.teaching.illustrations import CAPTIONS, OVERLAYS
from melanalysis.teaching.lesson_text import Step

_WIDTH, _HEIGHT, _MARGIN = 13.333, 7.5, 0.5
_BODY = _WIDTH - 2 * _MARGIN
_TITLE_ONLY = 5
_SIDE = 720

Captioned = tuple[Image.Image, str]


def deck(course: Course) -> bytes:
    """In the order of the class: the test before, the atlas, the lesson, practice and the test after."""
    slides = _Slides(course)
    slides.add(
        course.text.title, _lines(SYNTHETIC if course.cohort.synthetic else "", course.text.introduction), size=22
    )
    _quiz(slides, "Test before", "before")
    _atlas(slides)
    for number, (step, examples) in enumerate(zip(course.text.steps, course.selection.steps, strict=True), start=1):
        _step(slides, f"{number}. {step.title}", step, examples)
    _quiz(slides, "Practice", "practice", "spare")
    _quiz(slides, "Test after", "after")
    slides.add("Credits and sources", _lines(credit_of(course), *course.text.sources), size=13)
    slides.file.save(content := io.BytesIO())
    return content.getvalue()


class _Slides:
    def __init__(self, course: Course) -> None:
        self.course, self.file = course, pptx.Presentation()
        self.file.slide_width, self.file.slide_height = Inches(_WIDTH), Inches(_HEIGHT)
        about = self.file.core_properties
        about.author = about.last_modified_by = about.comments = about.title = ""

    def add(
        self, title: str, text: str = "", pictures: Sequence[Captioned] = (), notes: str = "", size: int = 16
    ) -> Any:
        """The text, with a row of pictures below it."""
        slide = self.file.slides.add_slide(self.file.slide_layouts[_TITLE_ONLY])
        heading = slide.shapes.title
        heading.left, heading.top, heading.width, heading.height = map(Inches, (_MARGIN, 0.25, _BODY, 0.8))
        _fill(heading.text_frame, title, 30)
        lines = sum(len(line) * size // 1700 + 1 for line in text.splitlines())
        top = 1.15 + lines * size / 54
        _box(slide, text, size, _MARGIN, 1.05, _BODY, top - 1.05)
        column = min(_BODY / max(1, len(pictures)), 5.8)
        side = max(1, min(column - 0.2, _HEIGHT - top - 1.35))
        for place, (picture, caption) in enumerate(pictures):
            left, scale = (_WIDTH - column * len(pictures)) / 2 + place * column, side / max(picture.size)
            frame = left + (column - scale * picture.width) / 2, top, scale * picture.width
            slide.shapes.add_picture(io.BytesIO(encode(picture, quality=88)), *map(Inches, frame))
            _box(slide, caption, 13, left, top + side, column, 0.8, PP_ALIGN.CENTER)
        if pictures:
            _box(slide, textwrap.shorten(credit_of(self.course), 420), 8, _MARGIN, _HEIGHT - 0.45, _BODY, 0.4)
        if notes:
            slide.notes_slide.notes_text_frame.text = printable(notes)
        return slide

    def table(self, title: str, text: str, rows: Sequence[Sequence[str]]) -> None:
        frame = map(Inches, (_MARGIN, 2.2, _BODY, 0.45 * len(rows)))
        table = self.add(title, text).shapes.add_table(len(rows), len(rows[0]), *frame).table
        for down, row in enumerate(rows):
            for across, words in enumerate(row):
                _fill(table.cell(down, across).text_frame, words, 16)

    def picture(self, example: Example, overlay: str = "") -> Image.Image:
        return self.course.illustration(example.case.lesion, _SIDE).picture(overlay)

    def answer(self, example: Example, words: str = "") -> str:
        note = example.pick.note and f"Teacher's note: {example.pick.note}"
        return _lines(f"{self.course.diagnosis(example.case.lesion)}. {words or description(example)}", note)


def _quiz(slides: _Slides, title: str, *parts: str) -> None:
    course = slides.course
    for number, case in enumerate((case for case in course.cases if case.part in parts), start=1):
        example = course.example(case.lesion)
        question = f"{course.history(case.lesion)} Melanoma or not? Reassure, monitor or biopsy?".strip()
        pictures = [(drawn.picture(), kind) for kind, drawn in course.photographs(case, _SIDE).items()]
        answer = slides.answer(example, " ".join(course.sentences(case)))
        slides.add(f"{title}: case {number}", question, pictures, answer)
        if "practice" in parts:
            marked = [
                (slides.picture(example, name), CAPTIONS[name]) for name in example.pick.overlays if name in OVERLAYS
            ]
            slides.add(f"{title}: answer {number}", answer, marked or pictures)


def _atlas(slides: _Slides) -> None:
    course = slides.course
    table, selection = evidence_in_words(course.findings.evidence, course.cohort.others), course.selection
    rows = [table.columns.tolist(), *table.to_numpy().tolist()]
    slides.table("The six colours", _lines(headline(course.findings), "With 95% intervals."), rows)
    for colour, text in zip(COLOURS, course.text.colours, strict=True):
        shown = [(x, f"{placed(x, colour).capitalize()}.") for x in selection.showing[colour]]
        shown += [(x, f"No {colour}.") for x in selection.lacking[colour]]
        pointed = (
            replace(course.illustration(x.case.lesion, _SIDE), colours=(colour,) if x.surely_shows(colour) else ())
            for x, _ in shown
        )
        pictures = [(drawn.picture("colours"), slides.answer(*own)) for drawn, own in zip(pointed, shown, strict=True)]
        slides.add(colour.capitalize(), _lines(text.tissue, text.taught), pictures)
    for pair in selection.look_alikes:
        pair = sorted(pair, key=lambda example: example.case.id)  # so that the melanoma's side gives nothing away
        pictures = [(slides.picture(example), side) for example, side in zip(pair, "AB", strict=True)]
        notes = _lines(*(f"{side}: {slides.answer(example)}" for example, side in zip(pair, "AB", strict=True)))
        slides.add("Look-alikes", "Which is the melanoma?", pictures, notes)


def _step(slides: _Slides, title: str, step: Step, examples: list[Example]) -> None:
    course = slides.course
    notes = _lines(step.answer, *map(slides.answer, examples))
    slides.add(title, step.text, notes="" if examples else _lines(step.task, notes), size=22)
    if not examples:
        return
    material = EXERCISES[step.exercise](Cards(course, "lesson"), examples) if step.exercise in EXERCISES else {}
    if step.exercise == "light":
        pictures = [
            (frame["picture"], _lines(light, *(f"{row[0]}: moved by {row[-1]}" for row in frame["rows"])))
            for light, frame in material.items()
        ]
    elif step.exercise == "bins":
        pictures = list(material.values())
    elif step.exercise == "shape":
        pictures = [(slides.picture(x, name), CAPTIONS[name]) for x in examples for name in ("fold", "ellipse")]
    else:
        pictures = [(slides.picture(x), course.history(x.case.lesion)) for x in examples]
    slides.add(title, step.task, pictures, notes)
    if step.exercise == "variegation":
        many = course.findings.evidence[MANY]
        rates = (
            f"{MANY.capitalize()}: {many.in_melanomas.percent()} of melanomas, {many.in_others.percent()} of others."
        )
        slides.add(title, rates, [(slides.picture(x, "colours"), slides.answer(x)) for x in examples])
    if step.exercise == "threshold":
        rows = [
            (
                clinic,
                f"{point.rule.value:.0%}",
                f"{1 - point.specificity.value:.0%}",
                point.sensitivity.percent(),
                str(x.biopsied),
            )
            for clinic, results in material["clinics"].items()
            for point, x in results
        ]
        header = "Melanomas seen", "False alarms aimed at", "Reached", "Melanomas found", "Others biopsied in 1,000"
        slides.table(title, f"The shape and colour score, held out. {material['caveats']}", [header, *rows])


def _box(
    slide: Any, text: str, size: int, left: float, top: float, width: float, height: float, align: Any = PP_ALIGN.LEFT
) -> None:
    if text:
        _fill(slide.shapes.add_textbox(*map(Inches, (left, top, width, height))).text_frame, text, size, align)


def _fill(frame: Any, text: str, size: int, align: Any = PP_ALIGN.LEFT) -> None:
    frame.text, frame.word_wrap = printable(text), True
    for paragraph in frame.paragraphs:
        paragraph.font.size, paragraph.alignment = Pt(size), align


def _lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))
