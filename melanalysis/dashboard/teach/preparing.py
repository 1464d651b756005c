"""The teacher's side: choosing cases, and slides."""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import streamlit as st

from melanalysis.colour.names import COLOURS
from melanalysis.dashboard import components, writing
from melanalysis.dashboard.choices import kept
from melanalysis.dashboard.frame import answer
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.teach.showing import course_of, part_of, quiz_choices
from melanalysis.dashboard.text import plain
from melanalysis.datasets.anonymous import broad_diagnosis
from melanalysis.features.measuring import MeasuredLesion, views
from melanalysis.features.overlays import tile
from melanalysis.imaging.drawing import data_url
from melanalysis.reporting.lesson.slides import slide
from melanalysis.teaching.cases import DIFFICULTIES, FEWEST_CASES, MOST_CASES
from melanalysis.teaching.course import Course
from melanalysis.teaching.feedback import description
from melanalysis.teaching.histories import DETAILS
from melanalysis.teaching.illustrations import CAPTIONS, OVERLAYS
from melanalysis.teaching.picks import saved_picks

_USES = {
    "auto": "If drawn",
    "always": "Always practise",
    "example": "In the atlas",
    "swapped": "Swapped out",
    "never": "Never show",
}
_PARTS = {"before": "Test before", "practice": "Practice", "spare": "After a miss", "after": "Test after"}
_PAGE = 12
_MOST_OFFERED = 200


def cases(study: Study) -> None:
    course, (count, difficulty) = course_of(study), quiz_choices()
    answer("For the teacher: this shows the answers. Click a lesion to swap, veto or annotate it.")

    with st.container(horizontal=True):
        among = st.selectbox("Show", ("Quiz", "Atlas and lesson", "Your choices", "All lesions"), width=200)
        st.number_input("Quiz cases", FEWEST_CASES, MOST_CASES, step=4, width=160, **kept("case-count", count))
        st.selectbox(
            "Difficulty",
            DIFFICULTIES,
            format_func=str.capitalize,
            help="By how far the model was on the right side, in thirds of each class.",
            width=160,
            **kept("case-difficulty", difficulty),
        )
    if available := course.findings.histories.available():
        with st.container(horizontal=True):
            st.markdown("Cases also show:", width="content")
            for name in available:
                st.checkbox(DETAILS[name], **kept(f"show-{name}-{study.dataset.key}", False))
    if not (captions := _captions(study, course, among)):
        st.caption("You have not picked, vetoed or annotated any lesion yet.")
        return
    opened = study.cohort.by_id.get(st.session_state.get("case-opened", "")) or next(iter(captions))
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _tiles(captions, among)
    with right:
        _editor(study, course, opened)


def side_by_side(study: Study) -> None:
    course = course_of(study)
    names = study.analysis(("side by side", course), lambda _: _on_offer(study, course))
    answer("Any two lesions, annotated alike. Each downloads as a slide.")
    options = kept("side-overlay", "colours", OVERLAYS)
    overlay = st.pills("Overlay", OVERLAYS, required=True, format_func=OVERLAYS.__getitem__, **options)
    for start, (column, label) in enumerate(zip(st.columns(2), ("First lesion", "Second lesion"), strict=True)):
        with column:
            lesion = study.cohort.by_id[st.selectbox(label, names, start, format_func=names.__getitem__)]
            illustration = course.illustration(lesion, 480)
            for half, name in zip(st.columns(2, gap="xsmall"), ("", overlay), strict=True):
                half.image(illustration.picture(name), width="stretch")
            st.markdown(description(course.example(lesion)))
            _slide_button(course, lesion, overlay, f"slide-{start}")
    limits = f" The lists hold up to {_MOST_OFFERED} of each diagnosis, and none that is vetoed."
    st.caption(CAPTIONS[overlay] + (limits if len(names) < len(study.cohort.by_id) else ""))


def _opening(course: Course, melanoma: bool) -> MeasuredLesion:
    clearest = [x.case.lesion for x in sorted(course.pool, key=lambda x: (not x.clear, -x.variety))]
    return next(x for x in chain(clearest, (case.lesion for case in course.cases)) if x.melanoma == melanoma)


def _on_offer(study: Study, course: Course) -> dict[str, str]:
    """A melanoma and another lesion to open with, then those outside the quiz. By number, as it may be projected."""
    first = [_opening(course, melanoma) for melanoma in (True, False)]
    asked, taught = {case.lesion for case in course.cases}, (example.case.lesion for example in course.pool)
    names, counts = {}, Counter[str]()
    for lesion in filter(course.allows, dict.fromkeys(chain(first, taught, study.cohort.by_id.values()))):
        counts[diagnosis := broad_diagnosis(lesion)] += 1
        if counts[diagnosis] <= _MOST_OFFERED:
            names[lesion.id] = f"{diagnosis} {counts[diagnosis]}{(' (in the quiz)' if lesion in asked else '')}"
    return names


def _captions(study: Study, course: Course, among: str) -> dict[MeasuredLesion, str]:
    if among == "Quiz":
        return {
            x.lesion: f"{words}, {x.level}" for part, words in _PARTS.items() for x in course.cases if x.part == part
        }
    if among == "Atlas and lesson":
        return {x: name.title() for name in ("atlas", "lesson") for x in part_of(study, course, name).lesions}
    own = [case for case in course.findings.cases if among == "All lesions" or case.id in course.picks]
    return {case.lesion: f"{_USES[course.pick(case.lesion).use]}, {case.level}" for case in own}


def _tiles(captions: dict[MeasuredLesion, str], among: str) -> None:
    place, pages = st.container(), -(-len(captions) // _PAGE)
    number = st.pagination(pages, key=f"case-page-{among}-{pages}") if pages > 1 else 1
    shown = list(captions)[(number - 1) * _PAGE : number * _PAGE]
    cards = [
        {
            "id": x.id,
            "picture": data_url(tile(view)),
            "title": broad_diagnosis(x),
            "kind": "melanoma" if x.melanoma else "other",
            "caption": captions[x],
            "name": x.name,
        }
        for x, view in zip(shown, views(shown), strict=True)
    ]
    with place:
        st.html(Path(__file__).with_name("cases.css"))
        data = {"cards": cards, "synthetic": shown[0].synthetic}
        components.mount("gallery", "cases", data, opened=partial(st.session_state.__setitem__, "case-opened"))


def _editor(study: Study, course: Course, lesion: MeasuredLesion) -> None:
    pick, key = course.pick(lesion), lesion.id

    def changing(name: str, new: Any) -> writing.Write:
        value = tuple(new) if isinstance(new, list) else new
        return writing.picking(study.name, key, name, getattr(pick, name), value, lambda: _open(key))

    def editing(name: str, shown: Any) -> dict[str, Any]:
        return writing.control((name, key), shown, partial(changing, name))

    illustration, overlay = course.illustration(lesion, 480), next(iter(pick.overlays), "colours")
    for half, name in zip(st.columns(2, gap="xsmall"), ("", overlay), strict=True):
        half.image(illustration.picture(name), width="stretch")
    example = course.example(lesion)
    st.markdown(f"**{plain(course.diagnosis(lesion))}.** {description(example)}")
    st.caption(plain(f"{course.history(lesion)} {lesion.name}"))
    if pick.use != "swapped":
        swap = writing.picking(study.name, key, "use", pick.use, "swapped", partial(_open_replacement, course))
        writing.button("Swap for another", swap, icon=":material/swap_horiz:")
    colours, overlays = list(example.colours), list(pick.overlays)
    st.pills(
        "Colours that it shows",
        COLOURS,
        selection_mode="multi",
        default=colours,
        wrap=True,
        help="Click one to overrule it.",
        **editing("colours", colours),
    )
    if pick.colours is not None:
        writing.button("Go back to the colours found", changing("colours", None), type="tertiary")
    st.radio(
        "Use this lesion",
        _USES,
        list(_USES).index(pick.use),
        _USES.__getitem__,
        horizontal=True,
        help="A veto also hides the other photographs of its patient or lesion.",
        **editing("use", pick.use),
    )
    st.multiselect(
        "Overlays with the answer", OVERLAYS, overlays, OVERLAYS.__getitem__, **editing("overlays", overlays)
    )
    about = "Shown with the answer, and handed out: name no patient."
    st.text_area("Your note", pick.note, help=about, **editing("note", pick.note))
    _slide_button(course, lesion, overlay, "slide")


def _open(key: str) -> None:
    st.session_state["case-opened"] = key


def _open_replacement(course: Course) -> None:
    """The lesion that has taken the place of one that was swapped."""
    before, after = _in_use(course), _in_use(replace(course, picks=saved_picks()))
    st.session_state["case-opened"] = next((key for key in after if key not in before), "")


def _in_use(course: Course) -> list[str]:
    return [case.id for case in course.cases] + [example.case.id for example in course.selection.examples()]


def _slide_button(course: Course, lesion: MeasuredLesion, overlay: str, key: str) -> None:
    draw, icon = partial(slide, course, lesion, overlay), ":material/download:"
    st.download_button("Download as a slide", draw, "slide.png", "image/png", key=key, on_click="ignore", icon=icon)
