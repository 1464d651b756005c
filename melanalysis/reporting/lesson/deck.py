"""The whole class as a PowerPoint deck. What a resident is to work out stands in the notes."""

from PIL import Image

from melanalysis.colour.names import COLOURS
from melanalysis.reporting.lesson.bundle import right_actions
from melanalysis.reporting.lesson.cards import Cards
from melanalysis.reporting.lesson.exercises import EXERCISES
from melanalysis.reporting.lesson.pack import SYNTHETIC, credit_of, headline
from melanalysis.reporting.powerpoint import Picture, Slides
from melanalysis.teaching.cases import Case
from melanalysis.teaching.course import Course
from melanalysis.teaching.evidence import MANY, evidence_in_words
from melanalysis.teaching.feedback import listed
from melanalysis.teaching.illustrations import CAPTIONS, OVERLAYS
from melanalysis.teaching.lesson_text import Step
from melanalysis.teaching.places import PARTS, SIDE_BY_SIDE

_SIDE = 720


def deck(course: Course) -> bytes:
    """In the order of the class: the test before, the atlas, the lesson, practice and the test after."""
    slides = Slides(credit_of(course))
    slides.add(course.text.title, _lines(SYNTHETIC if course.cohort.synthetic else "", course.text.introduction))
    _quiz(slides, course, "before")
    _atlas(slides, course)
    for number, (step, cases) in enumerate(course.steps, start=1):
        _step(slides, course, f"{number}. {step.title}", step, cases)
    _quiz(slides, course, "practice")
    _quiz(slides, course, "after")
    slides.add("Credits and sources", _lines(credit_of(course), *course.text.sources))
    return slides.to_bytes()


def _quiz(slides: Slides, course: Course, part: str) -> None:
    choices = listed([diagnosis.name for diagnosis in course.choices], "or").capitalize()
    question = f"What is it? {choices}.\nWould you reassure, monitor or biopsy?"
    for number, case in enumerate(course.cases, start=1):
        if case.part != part:
            continue
        photographs = course.photographs(case, _SIDE)
        pictures = [
            Picture(x.picture(), f"Case {number}, unmarked", kind * (len(photographs) > 1))
            for kind, x in photographs.items()
        ]
        answer = _answer(course, case)
        slides.add(f"{PARTS[part]}: case {number}", _lines(course.history(case), question), pictures, answer)
        if part == "practice":
            drawn = next(x for x in photographs.values() if x.lesion is case.lesion)
            overlays = [name for name in case.pick.overlays if name in OVERLAYS][:SIDE_BY_SIDE]
            marked = [
                Picture(drawn.picture(x), f"{course.diagnosis(case)}. {CAPTIONS[x]}", OVERLAYS[x] * (len(overlays) > 1))
                for x in overlays
            ]
            slides.add(f"{PARTS[part]}: answer {number}", answer, marked or pictures)


def _atlas(slides: Slides, course: Course) -> None:
    rates = course.findings.rates
    for colour, text in zip(COLOURS, course.text.colours, strict=True):
        cases = course.sections.get(colour, [])
        for start in range(0, len(cases) or 1, SIDE_BY_SIDE):
            shown = cases[start : start + SIDE_BY_SIDE]
            words = _lines(*(() if start else (text.tissue, text.taught)), *map(_note, shown))
            slides.add(colour.capitalize(), words, [_plate(course, case, colour) for case in shown])
    table = evidence_in_words(rates.evidence, rates.others)
    rows = [table.columns.tolist(), *table.to_numpy().tolist()]
    slides.table("The six colours", f"{headline(course.findings)} With 95% intervals.", rows)
    for pair in course.look_alikes:
        question = f"Which is which: {pair[0].diagnosis.name.lower()} and {pair[1].diagnosis.name.lower()}?"
        sides = dict(zip("AB", sorted(pair, key=lambda case: case.lot), strict=True))
        pictures = [Picture(_picture(course, case), f"Lesion {side}, unmarked", side) for side, case in sides.items()]
        slides.add(
            "Look-alikes", question, pictures, _lines(*(f"{side}: {_answer(course, x)}" for side, x in sides.items()))
        )
        named = [
            x._replace(alt_text=f"{name}, unmarked", caption=name)
            for x, name in zip(pictures, map(course.diagnosis, sides.values()), strict=True)
        ]
        slides.add("Look-alikes: what tells them apart", course.apart(pair), named)


def _plate(course: Course, case: Case, colour: str) -> Picture:
    drawn = course.illustration(case, _SIDE, colour)
    words = [course.diagnosis(case), *(label.phrase.capitalize() for label in drawn.labels)]
    return Picture(drawn.picture("colours"), ". ".join(words), words[0])


def _step(slides: Slides, course: Course, title: str, step: Step, cases: list[Case]) -> None:
    notes = _lines(step.answer, *(_answer(course, case) for case in cases))
    slides.add(title, step.text, notes="" if cases else _lines(step.task, notes))
    if not cases:
        return
    material = EXERCISES[step.exercise](Cards(course, "lesson"), cases) if step.exercise in EXERCISES else {}
    if step.exercise == "light":
        pictures = [
            Picture(frame["picture"], f"A lesion in one light: {light}", light) for light, frame in material.items()
        ]
        moves = (f"{light}: {row[0].lower()}, moved by {row[-1]}" for light, x in material.items() for row in x["rows"])
        notes = _lines(notes, *moves)
    elif step.exercise == "shape":
        pictures = [
            Picture(_picture(course, x, name), CAPTIONS[name], OVERLAYS[name])
            for x in cases
            for name in ("fold", "ellipse")
        ]
    else:
        pictures = [Picture(_picture(course, case), "A skin lesion, unmarked", course.history(case)) for case in cases]
    slides.add(title, step.task, pictures, notes)
    if step.exercise == "variegation":
        rates = course.findings.rates
        many, where = rates.evidence[MANY], f" in {rates.source}" * bool(rates.source)
        told = f"{many.in_melanomas.percent()} of melanomas, {many.in_others.percent()} of others."
        told = f"{MANY.capitalize()}{where}: {told}"
        slides.add(
            title,
            told,
            [
                Picture(
                    _picture(course, x, "colours"),
                    f"{course.diagnosis(x)}. {course.description(x)}",
                    course.diagnosis(x),
                )
                for x in cases
            ],
        )
    if step.exercise == "threshold" and material:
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
        slides.table(
            title, "The shape and colour score, held out, with 95% intervals.", [header, *rows], material["caveats"]
        )


def _picture(course: Course, case: Case, overlay: str = "") -> Image.Image:
    return course.illustration(case, _SIDE).picture(overlay)


def _answer(course: Course, case: Case) -> str:
    heading = f"{course.diagnosis(case)}. {right_actions(case)}".strip()
    return _lines(heading, *course.sentences(case), course.typical(case.diagnosis), _note(case))


def _note(case: Case) -> str:
    return case.pick.note and f"Teacher's note: {case.pick.note}"


def _lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))
