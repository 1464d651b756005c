"""The teacher's side: choosing cases, slides, and the file to hand out."""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import streamlit as st

from melanalysis.dashboard import components
from melanalysis.dashboard.choices import bound, kept
from melanalysis.dashboard.frame import answer
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.teach.showing import course_of, part_of, quiz_choices
from melanalysis.dashboard.text import plain
from melanalysis.errors import MelanalysisError
from melanalysis.features.measuring import MeasuredLesion, views
from melanalysis.features.overlays import tile
from melanalysis.imaging.drawing import data_url
from melanalysis.reporting.lesson.pack import NO_CREDIT, PARTS, Pack
from melanalysis.reporting.lesson.slides import slide
from melanalysis.storage.workspace import write_atomically
from melanalysis.teaching.cases import DIFFICULTIES, FEWEST_CASES, MOST_CASES
from melanalysis.teaching.course import Course, diagnosis_of
from melanalysis.teaching.examples import best
from melanalysis.teaching.feedback import colours_sentence
from melanalysis.teaching.illustrations import CAPTIONS, OVERLAYS
from melanalysis.teaching.lesson_text import own_copy, read_text, text_file
from melanalysis.teaching.named_colours import colour_shares
from melanalysis.teaching.picks import Pick, save_pick, saved_picks

_USES = {"auto": "If drawn", "always": "Always practise", "never": "Never show"}
_PARTS = {"before": "Test before", "practice": "Practice", "spare": "After a miss", "after": "Test after"}
_PAGE = 12
_MOST_OFFERED = 200


def cases(study: Study) -> None:
    course, (count, difficulty) = course_of(study), quiz_choices()
    answer("For the teacher: this shows the answers. Click a lesion to pick, veto or annotate it.")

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
    if not (captions := _captions(study, course, among)):
        st.caption("You have not picked, vetoed or annotated any lesion yet.")
        return
    opened = study.cohort.by_id.get(st.session_state.get("case-opened", "")) or next(iter(captions))
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _tiles(captions, among)
    with right:
        _editor(course, opened)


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
            st.markdown(colours_sentence(colour_shares([lesion])[0]))
            _slide_button(course, lesion, overlay, f"slide-{start}")
    limits = f" The lists hold up to {_MOST_OFFERED} of each diagnosis, and none that is vetoed."
    st.caption(CAPTIONS[overlay] + (limits if len(names) < len(study.cohort.by_id) else ""))


def _opening(course: Course, melanoma: bool) -> MeasuredLesion:
    clearest = [example.case.lesion for example in best(course.pool, melanoma, lambda example: example.variety)]
    return next(x for x in chain(clearest, (case.lesion for case in course.cases)) if x.lesion.melanoma == melanoma)


def _on_offer(study: Study, course: Course) -> dict[str, str]:
    """A melanoma and another lesion to open with, then those outside the quiz. By number, as it may be projected."""
    first = [_opening(course, melanoma) for melanoma in (True, False)]
    asked, taught = {case.lesion for case in course.cases}, (example.case.lesion for example in course.pool)
    names, counts = {}, Counter[str]()
    for lesion in filter(course.allows, dict.fromkeys(chain(first, taught, study.cohort.by_id.values()))):
        counts[diagnosis := diagnosis_of(lesion)] += 1
        if counts[diagnosis] <= _MOST_OFFERED:
            names[lesion.lesion.id] = f"{diagnosis} {counts[diagnosis]}{(' (in the quiz)' if lesion in asked else '')}"
    return names


def hand_out(study: Study) -> None:
    answer("One file holds the atlas, the lesson and the quiz. It works offline, on a projector and on a phone.")
    left, right = st.columns(2, gap="large")
    with right:
        _own_text()
    with left:
        course = course_of(study)
        credit = st.session_state.get(f"credit-{study.name}", course.credit)
        if credit.strip():
            st.markdown(f"**Credit:** {plain(credit)}")
        elif not study.dataset.synthetic:
            st.warning(NO_CREDIT, icon=":material/info:")
        if st.button("Change the credit", icon=":material/edit:"):
            _change_credit(f"credit-{study.name}", credit)
        pack = Pack(replace(course, credit=credit), {name: part_of(study, course, name) for name in PARTS})
        content, shown = pack.to_bytes(), {lesion for part in pack.parts.values() for lesion in part.lesions}
        icon = ":material/download:"
        st.download_button("Download the class", content, "lesson.html", on_click="ignore", type="primary", icon=icon)
        st.caption(
            f"{len(content) / 1e6:.1f} MB, with {len(course.cases)} quiz cases and cropped pictures of {len(shown)} "
            "lesions. It holds no file names, patient ids or metadata, but a picture can still show a face or a "
            "tattoo: look through them under Choose cases."
        )


@st.dialog("Credit for the photographs")
def _change_credit(key: str, credit: str) -> None:
    """In a dialog, since a download that is pressed while words are being typed would go without them."""
    with st.form("credit", border=False):
        typed = st.text_area("Whose they are, and their licence", credit)
        if st.form_submit_button("Use this credit", type="primary"):
            st.session_state[key] = typed
            st.rerun()


def _own_text() -> None:
    st.markdown("**Use your own words.** Download the text, edit it in Notepad, and give it back here.")
    st.download_button("Download the text", text_file().read_bytes(), "lesson.toml", on_click="ignore")
    turn = st.session_state.setdefault("text-uploads", 0)
    if upload := st.file_uploader("Edited text", ["toml", "txt"], key=f"text-upload-{turn}", max_upload_size=1):
        try:
            read_text(upload.getvalue())
        except MelanalysisError as error:
            st.error(plain(error))
        else:
            write_atomically(own_copy(), upload.getvalue())
            st.session_state["text-uploads"] += 1
            st.rerun()
    if own_copy().exists():
        st.button("Discard my text, and use the original", on_click=partial(own_copy().unlink, missing_ok=True))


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
            "id": x.lesion.id,
            "picture": data_url(tile(view)),
            "title": diagnosis_of(x),
            "kind": "melanoma" if x.lesion.melanoma else "other",
            "caption": captions[x],
            "name": x.lesion.name,
        }
        for x, view in zip(shown, views(shown), strict=True)
    ]
    with place:
        st.html(Path(__file__).with_name("cases.css"))
        data = {"cards": cards, "synthetic": shown[0].synthetic}
        components.mount("gallery", "cases", data, opened=partial(st.session_state.__setitem__, "case-opened"))


def _editor(course: Course, lesion: MeasuredLesion) -> None:
    pick, key = course.pick(lesion), lesion.lesion.id

    def editing(name: str, kind: type = str) -> dict:
        value = list(pick.overlays) if kind is tuple else getattr(pick, name)
        return bound(f"{name}-{key}", value, lambda new: _change(key, name, kind(new)))

    illustration, overlay = course.illustration(lesion, 480), next(iter(pick.overlays), "colours")
    for half, name in zip(st.columns(2, gap="xsmall"), ("", overlay), strict=True):
        half.image(illustration.picture(name), width="stretch")
    st.caption(f"{diagnosis_of(lesion)}: {plain(lesion.lesion.name)}")
    st.radio(
        "Use this lesion",
        _USES,
        format_func=_USES.__getitem__,
        horizontal=True,
        help="A veto also hides the other photographs of its patient or lesion.",
        **editing("use"),
    )
    st.multiselect("Overlays with the answer", OVERLAYS, format_func=OVERLAYS.__getitem__, **editing("overlays", tuple))
    st.text_area("Your note", help="Shown with the answer, and handed out: name no patient.", **editing("note"))
    _slide_button(course, lesion, overlay, "slide")


def _change(key: str, name: str, value: Any) -> None:
    save_pick(key, replace(saved_picks().get(key, Pick()), **{name: value}))
    st.session_state["case-opened"] = key


def _slide_button(course: Course, lesion: MeasuredLesion, overlay: str, key: str) -> None:
    draw, icon = partial(slide, course, lesion, overlay), ":material/download:"
    st.download_button("Download as a slide", draw, "slide.png", "image/png", key=key, on_click="ignore", icon=icon)
