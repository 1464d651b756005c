"""The lesson: short steps, each with one thing to try on a lesion of the data set."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from melanalysis.colour.bins import bin_coordinates, on_skin, relative_colour
from melanalysis.evaluation.clinic import in_a_clinic
from melanalysis.features import overlays
from melanalysis.models.thresholds import Rule
from melanalysis.reporting.lesson.atlas import measured
from melanalysis.reporting.lesson.cards import PHOTOGRAPH, Cards, annotated, diagnosis, image, note
from melanalysis.reporting.lesson.markup import Html, chip, joined, paragraphs, percent, table, tag
from melanalysis.reporting.results import CAVEAT, threshold_note, warning
from melanalysis.teaching.evidence import MANY
from melanalysis.teaching.examples import Example, best
from melanalysis.teaching.feedback import colours_sentence

LIGHTS = {"As taken": (1, 1, 1), "Dim": (0.7, 0.7, 0.7), "Warm lamp": (1, 0.88, 0.68), "Cool shade": (0.78, 0.9, 1)}
"""Gains of red, green and blue. None is above 1, so nothing is clipped."""
CLINICS = {"1 in 100": 0.01, "1 in 20": 0.05, "1 in 5": 0.2}
BUDGETS = (0.1, 0.2, 0.4)


def lesson(cards: Cards) -> Html:
    steps, sections = cards.course.text.steps, []
    both_classes = len({example.case.melanoma for example in cards.course.pool}) == 2
    for number, step in enumerate(steps, start=1):
        parts = [tag("h3", f"{number}. {step.title}"), paragraphs(step.text)]
        if step.exercise == "failures":
            parts.append(tag("p.warning", cards.course.skin_types()))
        if step.task:
            parts.append(tag("p.task", tag("b", "Try it. "), step.task))
        if step.exercise:
            parts.append(_EXERCISES[step.exercise](cards) if both_classes else tag("p", "Too few lesions are left."))
        if step.answer:
            parts.append(tag("details.answer", tag("summary", "What to notice"), paragraphs(step.answer)))
        sections.append(tag("section.step", *parts))
    return joined(sections)


def _one(cards: Cards, melanoma: bool, merit: Callable[[Example], float]) -> Example:
    """The best that the lesson has not shown yet."""
    fresh = [example for example in cards.course.pool if example.case.lesion not in cards.shown]
    return (best(fresh, melanoma, merit) or best(cards.course.pool, melanoma, merit))[0]


def _light(cards: Cards) -> Html:
    lesion = _one(cards, False, lambda example: example.share("light brown") * example.share("dark brown")).case.lesion
    plate, skin, width = cards.plate(lesion), np.array(lesion.measurement.skin), lesion.settings.bin_width
    colours = relative_colour(bin_coordinates(lesion.histogram.bins, width), width)
    relative, frames = np.average(colours, axis=0, weights=lesion.histogram.counts), {}
    for name, gain in LIGHTS.items():
        rows = [
            (
                words,
                chip(on_skin(colour * gain, base)),
                _levels(colour * gain),
                f"{np.linalg.norm(colour * gain - colour):.0f}",
            )
            for words, colour, base in (("In the photograph", skin + relative, 0), ("Less the skin", relative, skin))
        ]
        lit = plate.cropped(Image.fromarray(np.rint(np.asarray(plate.square) * gain).astype(np.uint8)))
        words = "The light is simulated. The second swatch is the relative colour, put back on the original skin."
        numbers = tag("div.light", table(("Mean colour", "", "R, G, B", "Moved by"), rows), tag("p.small", words))
        frames[name] = tag("div.two", image(lit), numbers)
    return cards.switch(frames)


def _levels(colour: np.ndarray) -> str:
    return ", ".join(str(round(level)) for level in colour.tolist()).replace("-", "−")


def _bins(cards: Cards) -> Html:
    lesion = _one(cards, True, lambda example: example.variety).case.lesion
    plate, skin = cards.plate(lesion), lesion.measurement.skin
    flat = plate.cropped(overlays.in_relative_colour(plate.square.size, lesion, plate.view, skin))
    filled = len(lesion.histogram.populated(lesion.settings.populated_percent))
    stages = {
        PHOTOGRAPH: (plate.picture(), "A melanoma."),
        "Skin": (plate.cropped(overlays.with_skin_sample(plate.square, plate.view)), "Hatched: the skin's sample."),
        "Relative colour": (flat, "Each pixel's bin, on the mean colour of the skin."),
        "Bins": (overlays.populated_colours(flat.size, lesion, skin), f"The {filled} bins that it fills."),
    }
    frames = {
        name: joined([image(picture, words), tag("p.legend", words)]) for name, (picture, words) in stages.items()
    }
    return tag("figure.card.alone", cards.switch(frames | {"Melanoma colours": annotated(plate, "map")}))


def _variegation(cards: Cards) -> Html:
    pair = _one(cards, True, lambda example: example.variety), _one(cards, False, lambda example: -example.variety)
    evidence = measured(cards.course.findings.evidence[MANY], cards.course.cohort.others)
    return tag(
        "div.three", *(cards.card(x.case.lesion, ["colours"]) for x in pair), tag("div", tag("h4", MANY), evidence)
    )


def _shape(cards: Cards) -> Html:
    pair = _one(cards, True, lambda x: x.feature("F2")), _one(cards, False, lambda x: -x.feature("F2"))
    words = "{:.0f}% fails to match when folded. Border irregularity {:.2f}, where a disc gives 1."
    shown = (
        cards.card(x.case.lesion, ["fold", "ellipse"], words.format(x.feature("F2"), x.feature("F1"))) for x in pair
    )
    return tag("div.two.pair", *shown)


def _failures(cards: Cards) -> Html:
    pair = _one(cards, False, lambda x: x.case.margin), _one(cards, True, lambda x: -x.case.margin)
    return tag("div.two.pair", *(_undisclosed(cards, example) for example in pair))


def _unseen(cards: Cards) -> Html:
    return tag(
        "div.alone", _undisclosed(cards, min(cards.course.pool, key=lambda x: (not x.clear, abs(x.case.margin))))
    )


def _undisclosed(cards: Cards, example: Example, more: str = "") -> Html:
    lesion = example.case.lesion
    words = tag("p", diagnosis(lesion), " ", more or " ".join(cards.course.sentences(example.case)))
    told = tag("details", tag("summary", "Diagnosis"), words, note(cards.course.pick(lesion).note))
    return tag("figure.card", cards.views(cards.plate(lesion), ["colours"]), told)


def _threshold(cards: Cards) -> Html:
    evaluation = cards.course.findings.evaluation
    example = _one(cards, True, lambda example: -abs(example.case.margin))
    points = [evaluation.at(Rule("budget", budget)) for budget in BUDGETS]
    header = ("False alarms allowed", "Melanomas found", "Missed", "Others biopsied", "Biopsies for each one found")
    frames = {}
    for name, prevalence in CLINICS.items():
        rows = []
        for point in points:
            clinic = in_a_clinic(evaluation, point.rule, prevalence)
            each = clinic.biopsies_per_melanoma
            cost = "{:.1f} ({:.1f} to {:.1f})".format(*vars(each).values()).replace("inf", "∞") if each else "–"
            rows.append(
                (f"{point.rule.value:.0%}", percent(point.sensitivity), str(clinic.missed), str(clinic.biopsied), cost)
            )
        words = f"Of 1,000 lesions, {1000 * prevalence:.0f} are melanomas."
        frames[name] = joined([tag("p", words), table(header, rows)])
    fit = evaluation.fit_for(example.case.lesion)
    score = example.case.margin + fit.threshold(Rule())
    flagging = [point.rule.value for point in points if score > fit.threshold(point.rule)]
    fate = f"is first found in the {flagging[0]:.0%} row" if flagging else "is missed in every row"
    small = " ".join(["The ABCD score, held out.", CAVEAT, warning(evaluation), threshold_note(evaluation, points[0])])
    return tag(
        "div.wide",
        _undisclosed(cards, example, f"It {fate}. {colours_sentence(example.shares)}"),
        tag("div", tag("h4", "Melanomas among the lesions seen"), cards.switch(frames, first=1), tag("p.small", small)),
    )


_EXERCISES = {
    "light": _light,
    "bins": _bins,
    "variegation": _variegation,
    "shape": _shape,
    "failures": _failures,
    "unseen": _unseen,
    "threshold": _threshold,
}
