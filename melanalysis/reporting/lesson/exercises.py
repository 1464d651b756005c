"""The material for each of the lesson's exercises, from a lesion of the data set that suits it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image

from melanalysis.colour.bins import bin_coordinates, on_skin, relative_colour
from melanalysis.evaluation.clinic import in_a_clinic
from melanalysis.models.thresholds import Rule
from melanalysis.reporting.lesson.cards import Cards
from melanalysis.reporting.results import CAVEAT, threshold_note, warning
from melanalysis.teaching.cases import Case

LIGHTS = {"As taken": (1, 1, 1), "Dim": (0.7, 0.7, 0.7), "Warm lamp": (1, 0.88, 0.68), "Cool shade": (0.78, 0.9, 1)}
"""Gains of red, green and blue. None is above 1, so nothing is clipped."""
CLINICS = {"1 in 100": 0.01, "1 in 20": 0.05, "1 in 5": 0.2}
BUDGETS = (0.1, 0.2, 0.4)


def _light(cards: Cards, cases: list[Case]) -> dict[str, Any]:
    lesion = cases[0].lesion
    drawn, skin, width = cards.illustration(cases[0]), np.array(lesion.measurement.skin), lesion.settings.bin_width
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


def _threshold(cards: Cards, cases: list[Case]) -> dict[str, Any]:
    """Nothing if the score cannot be tested."""
    if not (evaluation := cards.course.findings.evaluate(cards.progress)):
        return {}
    points, lesion = [evaluation.at(Rule("budget", budget)) for budget in BUDGETS], cases[0].lesion
    fit = evaluation.fit_for(lesion)
    (score,) = fit.scorer.decision_function([lesion])
    return {
        "first_found": next((point.rule.value for point in points if score > fit.threshold(point.rule)), None),
        "clinics": {
            name: [(point, in_a_clinic(evaluation, point.rule, prevalence)) for point in points]
            for name, prevalence in CLINICS.items()
        },
        "caveats": " ".join([CAVEAT, warning(evaluation), threshold_note(evaluation, points[0])]),
    }


EXERCISES: dict[str, Callable[[Cards, list[Case]], Any]] = {"light": _light, "threshold": _threshold}
"""Those that need more than their lesions."""
