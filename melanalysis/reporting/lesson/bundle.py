"""What the quiz runs from in the browser: no pictures, names or ids. It marks by what it finds here."""

from typing import Any

import numpy as np

from melanalysis.teaching.cases import Case, colour_distances
from melanalysis.teaching.course import Course
from melanalysis.teaching.differential import ACTIONS, MARKS, SURENESS, marks_of
from melanalysis.teaching.feedback import listed
from melanalysis.teaching.places import PARTS, ROUND

_MOST_ALIKE = 8


def bundle_of(course: Course) -> dict[str, Any]:
    cases = [
        {
            "part": case.part,
            "truth": course.choices.index(case.diagnosis),
            "marks": marks_of(case.lesion),
            "diagnosis": course.diagnosis(case),
            "history": course.history(case),
            "sentences": course.sentences(case),
            "note": case.pick.note,
            "alike": alike,
        }
        for case, alike in zip(course.cases, _look_alikes(course), strict=True)
    ]
    return {
        "key": course.key,
        "parts": PARTS,
        "round": ROUND,
        "choices": [
            {"name": x.name, "key": x.key, "cancer": x.cancer, "typical": course.typical(x)} for x in course.choices
        ],
        "sureness": [words.capitalize() for words in SURENESS],
        "actions": [action.capitalize() for action in ACTIONS],
        "marks": {name: mark._asdict() for name, mark in MARKS.items()},
        "cases": cases,
    }


def right_actions(case: Case) -> str:
    """Such as "Reassure or monitor." Empty if none is known to be right."""
    right = [words for words, mark in zip(ACTIONS, marks_of(case.lesion), strict=True) if mark == "right"]
    return f"{listed(right, 'or').capitalize()}." if right else ""


def _look_alikes(course: Course) -> list[list[list[int]]]:
    """For each case and each other diagnosis, the places of its practice cases, the nearest in colour first."""
    distances = colour_distances(course.cases, course.cases)
    columns: list[list[list[int]]] = []
    for diagnosis in course.choices:
        own = np.array([case.diagnosis is diagnosis for case in course.cases])
        places = np.flatnonzero(own & [case.part == "practice" for case in course.cases])
        nearest = places[distances[:, places].argsort(axis=1)[:, :_MOST_ALIKE]].tolist()
        columns.append([[] if is_own else some for is_own, some in zip(own, nearest, strict=True)])
    return list(map(list, zip(*columns, strict=True)))
