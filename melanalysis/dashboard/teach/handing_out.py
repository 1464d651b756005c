"""The files to hand out, their credit, and the teacher's own words."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from melanalysis.colour.names import COLOURS
from melanalysis.dashboard import writing
from melanalysis.dashboard.frame import answer
from melanalysis.dashboard.reporting import notebook_button
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.teach.showing import course_of, pack_of
from melanalysis.dashboard.text import plain
from melanalysis.datasets import edits
from melanalysis.datasets.dataset import Dataset
from melanalysis.errors import MelanalysisError
from melanalysis.reporting.lesson.pack import NO_CREDIT, build_pack
from melanalysis.reporting.notebooks import teaching_cells
from melanalysis.teaching.course import Course
from melanalysis.teaching.differential import Diagnosis
from melanalysis.teaching.lesson_text import ColourText, LessonText, own_words, read_text, text_for


def hand_out(study: Study) -> None:
    """The controls come first, and can be used while the file is drawn."""
    top = st.container()
    left, right = st.columns(2, border=True)
    with right:  # before the course, so that a damaged text can be discarded
        _own_text(study)
    with top:
        course, content = course_of(study), b""

    def file(now: Course) -> bytes:
        return content if content and now is course else build_pack(now).to_bytes()

    with top:
        answer("One file holds the atlas, the lesson and the quiz. It works offline, on a projector and on a phone.")
        download = partial(st.download_button, on_click="ignore", icon=":material/download:")
        with st.container(horizontal=True, vertical_alignment="center"):
            download("Download the class", writing.handed_out(study, course, file), "lesson.html", type="primary")
            download("For PowerPoint", writing.handed_out(study, course, _deck), "lesson.pptx")
            notebook_button(study, "Teach", teaching_cells(course.count, course.difficulty, course.details))
    with left:
        st.markdown("**Credit**")
        if course.credit.strip():
            st.caption(plain(course.credit))
        elif not study.dataset.synthetic:
            st.warning(NO_CREDIT, icon=":material/info:")
        if st.button("Change the credit", icon=":material/edit:"):
            _change_credit(study.dataset, course.credit)
    with top:
        content = pack_of(study, course)
        st.caption(
            f"Quiz {course.key}: {len(content) / 1e6:.1f} MB, {len(course.cases)} cases. It holds no file names, "
            "patient ids or camera metadata. Look for faces and tattoos under Choose cases."
        )


def _deck(course: Course) -> bytes:
    from melanalysis.reporting.lesson.deck import deck  # python-pptx is slow to import

    return deck(course)


@st.dialog("Credit for the photographs")
def _change_credit(seen: Dataset, credit: str) -> None:
    """In a dialog, since a download that is pressed while words are being typed would go without them."""
    with st.form("credit", border=False):
        typed = st.text_area("Whose they are, and their licence", credit)
        if st.form_submit_button("Use this credit", type="primary"):
            writing.attempt(writing.editing(seen, edits.set_credit(typed)).carry_out)
            st.rerun()


def _own_text(study: Study) -> None:
    kind = study.cohort.kind
    st.markdown("**Your own words**")
    if seen := own_words(kind):  # first, so that a damaged copy can be discarded
        question, write = "They go for good, unless you have downloaded the text.", writing.rewording(kind, seen, None)
        writing.asking_first("Discard my words, and use the original…", question, "Discard for good", write)
    text = text_for(kind)
    if st.button("Edit the words", icon=":material/edit:"):
        _edit_words(text, kind, seen, course_of(study).choices)
    with st.expander("As a file, to share or to reorder the steps"):
        st.download_button("Download the text", text.to_bytes(), "lesson.toml", on_click="ignore")
        if upload := st.file_uploader("Edited text", ["toml", "txt"], key=f"text-{hash(seen)}", max_upload_size=1):
            try:
                write = writing.rewording(kind, seen, read_text(upload.getvalue()))
            except MelanalysisError as error:
                st.error(plain(error))
            else:
                writing.button("Replace my words with these" if seen else "Use this text", write, type="primary")


@st.dialog("The words of the class", width="large")
def _edit_words(text: LessonText, kind: str, seen: bytes, choices: Sequence[Diagnosis]) -> None:
    with st.form("words", border=False):
        opening, atlas, diagnoses, lesson = st.tabs(["Opening", "Colours", "Diagnoses", "Lesson"])
        title, introduction = (
            opening.text_input("Title", text.title),
            opening.text_area("Introduction", text.introduction),
        )
        colours, steps = [], []
        for colour, own in zip(COLOURS, text.colours, strict=True):
            left, right = atlas.columns(2)
            tissue = left.text_area(f"{colour.capitalize()}: in tissue", own.tissue)
            colours.append(ColourText(tissue, right.text_area(f"{colour.capitalize()}: usually taught", own.taught)))
        typical = dict(text.typical)
        for diagnosis in choices:
            ours = diagnosis.typical(kind)
            typed = diagnoses.text_input(f"Typical of {diagnosis.many}", typical.pop(diagnosis.code, ours)).strip()
            typical |= {diagnosis.code: typed} if typed not in ("", ours) else {}
        for number, step in enumerate(text.taught, start=1):
            box = lesson.expander(plain(f"{number}. {step.title}"))
            words = {
                name: box.text_area(f"Step {number}: {name}", getattr(step, name), "content")
                for name in ("title", "text", "task", "answer")
            }
            steps.append(replace(step, **words))
        if st.form_submit_button("Use these words", type="primary"):
            steps += [step for step in text.steps if step not in text.taught]
            edited = LessonText(
                title.strip() or text.title,
                introduction,
                tuple(colours),
                tuple(steps),
                text.sources,
                tuple(typical.items()),
            )
            writing.attempt(writing.rewording(kind, seen, edited).carry_out)
            st.rerun()
