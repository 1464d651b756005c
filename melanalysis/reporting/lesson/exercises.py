"""The material for each of the lesson's exercises, from a lesion of the data set that suits it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image

from melanalysis.colour.bins import bin_coordinates, on_skin, relative_colour
from melanalysis.evaluation.clinic import in_a_clinic
from melanalysis.features import overlays
from melanalysis.models.thresholds import Rule
from melanalysis.reporting.lesson.cards import Cards
from melanalysis.reporting.results import CAVEAT, threshold_note, warning
from melanalysis.teaching.examples import Example
from melanalysis.teaching.illustrations import CAPTIONS

LIGHTS = {"As taken": (1, 1, 1), "Dim": (0.7, 0.7, 0.7), "Warm lamp": (1, 0.88, 0.68), "Cool shade": (0.78, 0.9, 1)}
"""Gains of red, green and blue. None is above 1, so nothing is clipped."""
CLINICS = {"1 in 100": 0.01, "1 in 20": 0.05, "1 in 5": 0.2}
BUDGETS = (0.1, 0.2, 0.4)


def _light(cards: Cards, examples: list[Example]) -> dict[str, Any]:
    lesion = examples[0].case.lesion
    drawn, skin, width = cards.illustration(lesion), np.array(lesion.measurement.skin), lesion.settings.bin_width
    colours = relative_colour(bin_coordinates(lesion.histogram.bins, width), width)
    relative, frames = np.average(colours, axis=0, weights=lesion.histogram.counts), {}
    for name, gain in LIGHTS.items():
        rows = []
        for words, colour, base in (("In the photograph", skin + relative, 0), ("Less the skin", relative, skin)):
            lit = colour * gain
            rows.append((words, on_skin(lit, base), np.rint(lit).astype(int), round(np.linalg.norm(lit - colour))))
        picture = drawn.cropped(Image.fromarray(np.rint(np.asarray(drawn.square) * gain).astype(np.uint8)))
        frames[name] = {"picture": picture, "rows": rows}
    return frames


def _bins(cards: Cards, examples: list[Example]) -> dict[str, tuple[Image.Image, str]]:
    lesion = examples[0].case.lesion
    drawn, skin = cards.illustration(lesion), lesion.measurement.skin
    flat = drawn.cropped(overlays.in_relative_colour(drawn.square.size, lesion, drawn.view, skin))
    filled = len(lesion.histogram.populated(lesion.settings.populated_percent))
    return {
        "Photograph": (drawn.picture(), "A melanoma."),
        "Skin": (drawn.cropped(overlays.with_skin_sample(drawn.square, drawn.view)), "Hatched: the skin's sample."),
        "Relative colour": (flat, "Each pixel's bin, on the mean colour of the skin."),
        "Bins": (overlays.populated_colours(flat.size, lesion, skin), f"The {filled} bins that it fills."),
        "Melanoma colours": (drawn.picture("map"), CAPTIONS["map"]),
    }


def _threshold(cards: Cards, examples: list[Example]) -> dict[str, Any]:
    evaluation = cards.course.findings.evaluation
    example = examples[0]
    points = [evaluation.at(Rule("budget", budget)) for budget in BUDGETS]
    fit = evaluation.fit_for(example.case.lesion)
    score = example.case.margin + fit.threshold(Rule())
    return {
        "first_found": next((point.rule.value for point in points if score > fit.threshold(point.rule)), None),
        "clinics": {
            name: [(point, in_a_clinic(evaluation, point.rule, prevalence)) for point in points]
            for name, prevalence in CLINICS.items()
        },
        "caveats": " ".join([CAVEAT, warning(evaluation), threshold_note(evaluation, points[0])]),
    }


EXERCISES: dict[str, Callable[[Cards, list[Example]], Any]] = {"light": _light, "bins": _bins, "threshold": _threshold}
"""Those that need more than their lesions."""
