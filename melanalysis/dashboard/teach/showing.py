"""The chosen data set's class, and its parts on the page."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from markupsafe import Markup
from PIL import Image

from melanalysis import api
from melanalysis.dashboard.choices import kept, remembered
from melanalysis.dashboard.data.public import offers
from melanalysis.dashboard.gallery import paged
from melanalysis.dashboard.jobs import finished
from melanalysis.dashboard.meanwhile import first_photographs
from melanalysis.dashboard.study import Study
from melanalysis.imaging.lesion import Lesion
from melanalysis.reporting.lesson import pack
from melanalysis.reporting.lesson.cards import image
from melanalysis.teaching.course import Course
from melanalysis.teaching.findings import Findings
from melanalysis.teaching.histories import DETAILS
from melanalysis.teaching.lesson_text import text_for
from melanalysis.teaching.places import DIFFICULTIES, FEWEST_CASES, MOST_CASES

_PAGE = 8
_FIRST_PHOTOGRAPHS, _FIRST_SIDE = 3, 400


def install() -> None:
    st.html(Path(__file__).with_name("page.css"))


def photographs(pictures: Mapping[str, Image.Image]) -> None:
    """In a row. Each key is its picture's alt text."""
    images = "".join(image(picture, words) for words, picture in pictures.items())
    st.html(f'<div class="ma-photographs">{images}</div>')


def quiz_choices() -> tuple[int, str]:
    """The number of cases, and their difficulty."""
    count = remembered("case-count", Course.count, range(FEWEST_CASES, MOST_CASES + 1))
    return count, remembered("case-difficulty", Course.difficulty, DIFFICULTIES)


def credit_for(study: Study) -> str:
    """Release 0.2 kept the teacher's credit among the dashboard's choices."""
    dataset = study.dataset
    return (
        dataset.stated_credit
        if dataset.settled("credit")
        else remembered(f"credit-{dataset.key}", dataset.given_credit)
    )


def signs_for(study: Study, findings: Findings) -> list[str]:
    """The columns of findings that the teacher has ticked."""
    ticked = remembered(f"signs-{study.dataset.key}", [])
    return [title for title in findings.signs.available() if title in ticked] if ticked else []


def course_of(study: Study) -> Course:
    cohort = study.cohort
    findings = study.analysis("teaching", lambda report: api.teach(cohort, progress=report).findings)
    details = [name for name in DETAILS if remembered(f"show-{name}-{study.dataset.key}", False)]
    details += signs_for(study, findings)
    course = Course(findings, credit_for(study), *quiz_choices(), study.picks(), text_for(cohort.kind), tuple(details))
    return study.analysis(
        (_key("course", course), course.credit), lambda _: course
    )  # the same one again has its cases drawn already


def part_of(study: Study, course: Course, name: str) -> Markup:
    return study.analysis(_key(name, course), lambda report: pack.draw_part(course, name, report))


def pack_of(study: Study, course: Course) -> bytes:
    """The file to hand out."""
    parts = {name: part_of(study, course, name) for name in pack.PARTS}
    return study.analysis((_key("pack", course), course.credit), lambda _: pack.Pack(course, parts).to_bytes())


def _key(name: str, course: Course) -> Hashable:
    return name, course.count, course.difficulty, tuple(course.picks.items()), course.text, course.details


def the_class(study: Study) -> None:
    """As the residents will see it."""
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        options = {"required": True, "label_visibility": "collapsed", **kept("part-of-class", "atlas", pack.PARTS)}
        name = st.segmented_control("Part of the class", pack.PARTS, format_func=str.title, **options) or "atlas"
        if study.dataset.synthetic:
            with st.popover("Teach from real photographs", icon=":material/download:"):
                offers()
    meanwhile = st.empty()
    if finished((study, "teaching")) is None:
        pictures = _first_photographs(study)
        with meanwhile.container(key="first-photographs"):
            photographs(pictures)
    try:
        with st.container(gap=None):
            course = course_of(study)
            html = part_of(study, course, name) + pack.footer(course)
    finally:
        meanwhile.empty()
    if bar := mount(f"teach-{name}", html):
        _behind_bar(course, bar["colour"], bar["melanoma"])


def _first_photographs(study: Study) -> dict[str, Image.Image]:
    """To look at while the class is worked out. They have no diagnosis, since any may turn out to be in the quiz."""
    vetoed = [key for key, pick in study.picks().items() if pick.is_out]
    lesions: Iterable[Lesion] = study.dataset
    if vetoed or study.settings.where:  # only the measured cohort knows whose photograph is whose
        cohort = study.cohort
        hidden = set(map(cohort.group, vetoed))
        lesions = (x for x in cohort.lesions if x.group not in hidden)
    return first_photographs(lesions, _FIRST_PHOTOGRAPHS, _FIRST_SIDE)


@st.dialog("The lesions behind this bar", width="large")
def _behind_bar(course: Course, colour: str, melanoma: bool) -> None:
    """The atlas may be on a projector, so this shows no file name, and nobody who is in the quiz or vetoed."""
    (own, counted), free = course.findings.behind_bar(colour, melanoma), set(course.pool)
    kind = "melanomas" if melanoma else f"{course.cohort.others} lesions"
    holders = [case for case in counted if case in free]
    words = f"**{colour.capitalize()}: {len(counted):,} of {len(own):,} {kind}.**"
    if hidden := len(counted) - len(holders):
        words += f" Kept back for the quiz, or vetoed: {hidden:,}."
    st.markdown(words)
    shown = paged(holders, _PAGE, f"bar-page-{colour}-{melanoma}")
    mount("teach-bar", pack.draw_part(course, "bar", colour=colour, holders=[course.case(x.lesion) for x in shown]))


def mount(key: str, html: str) -> dict[str, Any] | None:
    """Returns the bar that was just clicked."""
    return _component()(key=key, data={"html": html}, on_opened_change=lambda: None).opened


@cache
def _component() -> Any:
    script = pack.teach_script() + (Path(__file__).parent / "mount.js").read_text(encoding="utf-8")
    return st.components.v2.component("melanalysis_teach", js=script, css=pack.asset("teach.css"))
