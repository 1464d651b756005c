"""The quiz on paper, with its key. teach.js takes the pictures from here, and the rest from the bundle."""

import base64
import json

from melanalysis.reporting.lesson.cards import Cards, annotated, diagnosis, image, note
from melanalysis.reporting.lesson.markup import Html, joined, tag
from melanalysis.teaching.plates import OVERLAYS

_ROUNDS = {"Test before": ("before",), "Practice": ("practice", "spare"), "Test after": ("after",)}


def quiz(cards: Cards) -> Html:
    course, sheet, key = cards.course, [], []
    for title, parts in _ROUNDS.items():
        questions, answers = [], []
        places = [place for place, case in enumerate(course.cases) if case.part in parts]
        for number, place in enumerate(places, start=1):
            lesion, told = course.cases[place].lesion, course.bundle[place]
            plate, blanks = cards.plate(lesion), tag("figcaption", f"{number}.  ☐ Melanoma  ☐ Not")
            questions.append(tag("figure", image(plate.picture()), blanks, data_case=place))
            chosen = [name for name in course.pick(lesion).overlays if name in OVERLAYS]
            frames = (tag("div", annotated(plate, name), data_label=OVERLAYS[name]) for name in chosen)
            words = (diagnosis(lesion), " ", " ".join(told["sentences"]), note(told["note"]))
            answers.append(tag("li", *words, tag("div", *frames, hidden="", data_overlays=place)))
        if places:
            sheet.append(tag("section", tag("h3", title), tag("div.four", *questions)))
            key += [tag("h4", title), tag("ol", *answers)]
    paper = tag("div.paper", *sheet, tag("details.key", tag("summary", "Answers"), *key))
    # Encoded so that a glance at the page's source spoils nothing. It is no secret: the file must mark offline.
    bundle = base64.b64encode(json.dumps(course.bundle).encode()).decode()
    return joined([tag("div.quiz", data_bundle=bundle, tabindex=-1), paper])
