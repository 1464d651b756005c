"""The teacher's side: checking, swapping and annotating cases."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from melanalysis.colour.names import COLOURS
from melanalysis.dashboard import components, writing
from melanalysis.dashboard.choices import kept
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.teach.showing import course_of, part_of, photographs, quiz_choices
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
    "never": "Vetoed",
}
_PARTS = {"before": "Test before", "practice": "Practice", "spare": "After a miss", "after": "Test after"}
_PAGE = 12
_LISTS = ("Quiz", "Atlas and lesson", "Your choices", "All lesions")


def cases(study: Study) -> None:
    course = course_of(study)
    with st.container(horizontal=True, vertical_alignment="center"):
        options = {"required": True, "label_visibility": "collapsed", **kept("cases-among", "Quiz", _LISTS)}
        among = st.segmented_control("Lesions to check", _LISTS, **options) or "Quiz"
        st.caption("Shows the answers.")
        with st.popover("Quiz settings", icon=":material/tune:"):
            _quiz_settings(study, course)
    if not (captions := _captions(study, course, among)):
        st.caption("You have not picked, vetoed or annotated any lesion yet.")
        return
    opened = study.cohort.by_id.get(st.session_state.get("case-opened", "")) or next(iter(captions))
    left, right = st.container(key="ma-stacks").columns(2, gap="medium")
    with left:
        _tiles(captions, among)
    with right:
        _editor(study, course, opened)


def _quiz_settings(study: Study, course: Course) -> None:
    count, difficulty = quiz_choices()
    st.number_input("Quiz cases", FEWEST_CASES, MOST_CASES, step=4, **kept("case-count", count))
    st.selectbox(
        "Difficulty",
        DIFFICULTIES,
        format_func=str.capitalize,
        help="By how far the model was on the right side, in thirds of each class.",
        **kept("case-difficulty", difficulty),
    )
    if available := course.findings.histories.available():
        st.markdown("Cases also show:")
        for name in available:
            st.checkbox(DETAILS[name], **kept(f"show-{name}-{study.dataset.key}", False))


def _captions(study: Study, course: Course, among: str) -> dict[MeasuredLesion, str]:
    if among == "Quiz":
        return {x.lesion: words for part, words in _PARTS.items() for x in course.cases if x.part == part}
    if among == "Atlas and lesson":
        return {x: name.title() for name in ("atlas", "lesson") for x in part_of(study, course, name).lesions}
    own = [case for case in course.findings.cases if among == "All lesions" or case.id in course.picks]
    return {case.lesion: _USES[course.pick(case.lesion).use] for case in own}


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
    name, example = course.diagnosis(lesion), course.example(lesion)
    photographs({name: illustration.picture(), f"{name}. {CAPTIONS[overlay]}": illustration.picture(overlay)})
    st.markdown(f"**{plain(name)}.** {description(example)}")
    level = example.case.level and f"{example.case.level.capitalize()}."
    st.caption(plain(f"{level} {course.history(lesion)} {lesion.name}".strip()))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        about = "A veto also hides the other photographs of its patient or lesion."
        place = list(_USES).index(pick.use)
        st.selectbox("Use or veto", _USES, place, _USES.__getitem__, help=about, **editing("use", pick.use))
        if pick.use != "swapped":
            swap = writing.picking(study.name, key, "use", pick.use, "swapped", partial(_open_replacement, course))
            writing.button("Swap for another", swap, icon=":material/swap_horiz:")
        with st.popover("Slide", icon=":material/download:"):
            _slide(course, lesion, overlay)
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
    st.multiselect(
        "Overlays with the answer", OVERLAYS, overlays, OVERLAYS.__getitem__, **editing("overlays", overlays)
    )
    about = "Shown with the answer, and handed out: name no patient."
    st.text_area("Your note", pick.note, 68, help=about, **editing("note", pick.note))


def _open(key: str) -> None:
    st.session_state["case-opened"] = key


def _open_replacement(course: Course) -> None:
    """The lesion that has taken the place of one that was swapped."""
    before, after = _in_use(course), _in_use(replace(course, picks=saved_picks()))
    st.session_state["case-opened"] = next((key for key in after if key not in before), "")


def _in_use(course: Course) -> list[str]:
    return [case.id for case in course.cases] + [example.case.id for example in course.selection.examples()]


def _slide(course: Course, lesion: MeasuredLesion, overlay: str) -> None:
    overlay = st.selectbox("Beside the photograph", OVERLAYS, list(OVERLAYS).index(overlay), OVERLAYS.__getitem__)
    draw = partial(slide, course, lesion, overlay)
    st.download_button("Download as a slide", draw, "slide.png", "image/png", on_click="ignore", type="primary")
