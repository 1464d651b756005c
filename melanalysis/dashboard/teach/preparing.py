"""The teacher's side: checking, swapping and annotating cases."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from melanalysis.colour.names import COLOURS
from melanalysis.dashboard import components, writing
from melanalysis.dashboard.choices import bound, kept, remember
from melanalysis.dashboard.gallery import paged
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.teach.showing import course_of, photographs, quiz_choices, signs_for
from melanalysis.dashboard.text import plain
from melanalysis.datasets.readable import readable
from melanalysis.features.measuring import MeasuredLesion, views
from melanalysis.features.overlays import tile
from melanalysis.imaging.drawing import data_url
from melanalysis.reporting.lesson.slides import slide
from melanalysis.teaching.cases import Case
from melanalysis.teaching.course import Course
from melanalysis.teaching.differential import diagnosis_of
from melanalysis.teaching.histories import DETAILS
from melanalysis.teaching.illustrations import OVERLAYS
from melanalysis.teaching.places import DIFFICULTIES, FEWEST_CASES, MOST_CASES, PARTS

_USES = {
    "auto": "If drawn",
    "always": "Always practise",
    "example": "In the atlas",
    "swapped": "Swapped out",
    "never": "Vetoed",
}
_PAGE = 12
_LISTS = ("Quiz", "Atlas and lesson", "Your choices", "All lesions")


class _Tile(NamedTuple):
    photograph: MeasuredLesion
    lesion: MeasuredLesion
    """The case that it opens."""
    caption: str


def cases(study: Study) -> None:
    course = course_of(study)
    with st.container(horizontal=True, vertical_alignment="center"):
        options = {"required": True, "label_visibility": "collapsed", **kept("cases-among", "Quiz", _LISTS)}
        among = st.segmented_control("Lesions to check", _LISTS, **options) or "Quiz"
        st.caption("Shows the answers.")
        with st.popover("Quiz settings", icon=":material/tune:"):
            _quiz_settings(study, course)
    if not (tiles := _tiles_of(course, among)):
        st.caption("You have not picked, vetoed or annotated any lesion yet.")
        return
    opened = study.cohort.by_id.get(st.session_state.get("case-opened", ""))
    left, right = st.container(key="ma-stacks").columns(2, gap="medium")
    with left:
        _gallery(tiles, among)
    with right:
        _editor(study, course, course.case(opened if opened and opened.diagnosis else tiles[0].lesion))


def _quiz_settings(study: Study, course: Course) -> None:
    count, difficulty = quiz_choices()
    st.number_input("Quiz cases", FEWEST_CASES, MOST_CASES, step=10, **kept("case-count", count))
    st.selectbox(
        "Difficulty",
        DIFFICULTIES,
        format_func=str.capitalize,
        help="Hard cases are the third of each diagnosis whose colours are most like another's.",
        **kept("case-difficulty", difficulty),
    )
    if available := course.findings.histories.available():
        st.markdown("Cases also show:")
        for name in available:
            st.checkbox(DETAILS[name], **kept(f"show-{name}-{study.dataset.key}", False))
    if columns := course.findings.signs.available():
        about = "Such as network, veil or vessels. Their titles and values are handed out."
        ticked = bound("signs", signs_for(study, course.findings), partial(remember, f"signs-{study.dataset.key}"))
        in_words = partial(readable, among=columns)
        st.multiselect("Findings told with the answer", columns, format_func=in_words, help=about, **ticked)


def _tiles_of(course: Course, among: str) -> list[_Tile]:
    """The first two lists together are every photograph that is handed out."""
    if among == "Quiz":
        return [
            _Tile(photograph, case.lesion, str(number))
            for number, case in enumerate(course.cases, start=1)
            for photograph in (case.lesion, course.other_photographs.get(case.id))
            if photograph
        ]
    if among == "Atlas and lesson":
        titles = {"pair": "Look-alikes", "step": "Lesson"}
        sections = ((name, cases) for name, cases in course.sections.items() if name not in PARTS)
        return [
            _Tile(x.lesion, x.lesion, titles.get(name[:4], name.capitalize()))
            for name, cases in sections
            for x in cases
        ]
    own = [x for x in course.cohort.by_id.values() if x.diagnosis and (among == "All lesions" or x.id in course.picks)]
    return [_Tile(x, x, course.why_left_out(x) or _USES[course.pick(x).use]) for x in own]


def _gallery(tiles: list[_Tile], among: str) -> None:
    place = st.container()
    shown = paged(tiles, _PAGE, f"case-page-{among}")
    cards = [
        {
            "id": x.lesion.id,
            "picture": data_url(tile(view)),
            "title": diagnosis_of(x.lesion).name,
            "kind": "melanoma" if diagnosis_of(x.lesion).cancer else "other",
            "caption": x.caption,
            "name": x.photograph.name,
        }
        for x, view in zip(shown, views([x.photograph for x in shown]), strict=True)
    ]
    with place:
        data = {"cards": cards, "synthetic": shown[0].lesion.synthetic}
        components.mount("gallery", "cases", data, opened=partial(st.session_state.__setitem__, "case-opened"))


def _editor(study: Study, course: Course, case: Case) -> None:
    pick, key = case.pick, case.id

    def changing(name: str, new: Any) -> writing.Write:
        value = tuple(new) if isinstance(new, list) else new
        return writing.picking(study.name, key, pick, {name: value}, partial(_open, key))

    def editing(name: str, shown: Any) -> dict[str, Any]:
        return writing.control((name, key), shown, partial(changing, name))

    _pictures(study, course, case)
    st.markdown(f"**{plain(course.diagnosis(case))}.** {course.description(case)}")
    st.caption(plain(f"Click to place a label. {course.history(case)} {case.lesion.name}"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        about = "A veto also hides the other photographs of its patient or lesion."
        uses = _uses(course, case)
        shown = editing("use", pick.use)
        st.selectbox("Use or veto", uses, list(uses).index(pick.use), uses.__getitem__, help=about, **shown)
        if key in _in_use(course):  # which no vetoed lesion is
            swap = writing.picking(study.name, key, pick, {"use": "swapped"}, partial(_open_replacement, study, course))
            writing.button("Swap for another", swap, icon=":material/swap_horiz:")
        with st.popover("Slide", icon=":material/download:"):
            _slide(course, case, next(iter(pick.overlays), "colours"))
    colours, overlays = list(case.colours), list(pick.overlays)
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
        back = writing.picking(study.name, key, pick, {"colours": None, "labels": ()}, partial(_open, key))
        writing.button("Go back to the colours found", back, type="tertiary")
    about = "Shown with the answer, and handed out: name no patient."
    st.text_area("Your note", pick.note, 68, help=about, **editing("note", pick.note))
    with st.expander("Overlays"):
        st.multiselect("With the answer", OVERLAYS, overlays, OVERLAYS.__getitem__, **editing("overlays", overlays))


def _uses(course: Course, case: Case) -> dict[str, str]:
    """A lesion that is left out because of another says so, and cannot be put in."""
    own = case.pick.use
    if own != "never" and (reason := course.why_left_out(case.lesion)):
        return {own: reason, "never": _USES["never"]}
    return {use: words for use, words in _USES.items() if use != "swapped" or use == own}


def _pictures(study: Study, course: Course, case: Case) -> None:
    """The one with the labels can be clicked. Beside it stands the other kind of photograph, or else the bare one."""
    drawn = course.illustration(case, 480)

    def labelling(sent: dict[str, Any]) -> writing.Write:
        colour, point = sent["colour"], drawn.in_photograph(*sent["point"])
        labels = (*(label for label in case.pick.labels if label[0] != colour), (colour, *point))
        changes = {"colours": tuple(dict.fromkeys([*case.colours, colour])), "labels": labels}
        return writing.picking(study.name, case.id, case.pick, changes, partial(_open, case.id))

    left, right = st.columns(2, gap="xsmall")
    with left:
        title, bare = min(course.photographs(case, 480).items(), key=lambda item: item[1].lesion is case.lesion)
        photographs({f"{title}, unmarked": bare.picture()})
    with right:
        words = f"Labelled. {course.description(case)} Click, or use the arrow keys, to place a label."
        data = {"picture": data_url(drawn.picture("colours")), "words": words, "colours": COLOURS}
        writing.placing("labelling", (case.id, case.pick.colours, case.pick.labels), data, labelling)


def _open(key: str) -> None:
    st.session_state["case-opened"] = key


def _open_replacement(study: Study, course: Course) -> None:
    """The lesion that has taken the place of one that was swapped."""
    before, after = _in_use(course), _in_use(replace(course, picks=study.picks()))
    st.session_state["case-opened"] = next((key for key in after if key not in before), "")


def _in_use(course: Course) -> list[str]:
    return [case.id for cases in course.sections.values() for case in cases]


def _slide(course: Course, case: Case, overlay: str) -> None:
    overlay = st.selectbox("Beside the photograph", OVERLAYS, list(OVERLAYS).index(overlay), OVERLAYS.__getitem__)
    draw = partial(slide, course, case, overlay)
    st.download_button("Download as a slide", draw, "slide.png", "image/png", on_click="ignore", type="primary")
