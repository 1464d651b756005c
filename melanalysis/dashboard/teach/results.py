"""The class's codes, and how it did. Any pack of this computer's can be looked at, whichever data set is chosen."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from melanalysis.dashboard import components, writing
from melanalysis.dashboard.choices import kept
from melanalysis.dashboard.frame import answer, download
from melanalysis.dashboard.gallery import paged
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.teach.showing import course_of, mount, photographs
from melanalysis.dashboard.text import counted, plain
from melanalysis.datasets import store
from melanalysis.datasets.dataset import KINDS
from melanalysis.datasets.reading.sheets import as_text
from melanalysis.errors import MelanalysisError
from melanalysis.reporting.figures.class_results import confusion_figure, weeks_figure
from melanalysis.reporting.lesson.pack import draw_part
from melanalysis.teaching.cases import Case
from melanalysis.teaching.class_results import ClassResults
from melanalysis.teaching.course import Course
from melanalysis.teaching.hand_ins import Quiz, quiz_of, recorded_quizzes
from melanalysis.teaching.places import PARTS

_ACROSS, _PAGE = 4, 8


def class_results(study: Study) -> None:
    own = [quiz_of(course)] if (course := _course_if_any(study)) else []
    quizzes = {quiz.key: quiz for quiz in recorded_quizzes() if quiz.hand_ins}
    if not quizzes:
        answer("Nobody has handed in yet. Each resident gets a code under **Hand in**, in the quiz.")
        _form(own)
        _outcome()
        return
    lead, bar = st.container(), st.container(horizontal=True, vertical_alignment="center")
    view = bar.segmented_control(
        "What to see", _VIEWS, required=True, label_visibility="collapsed", **kept("results-view", "Mistakes", _VIEWS)
    )
    with bar.popover("Add codes", icon=":material/add:", key=f"add-codes-{st.session_state.get('codes-turn')}"):
        _form(own)
    key, homes = next(iter(quizzes)), {key: _home_of(quiz, study) for key, quiz in quizzes.items()}
    if len(quizzes) > 1:
        titles = {
            key: f"{home.name} · {quizzes[key].title}" if home else quizzes[key].title for key, home in homes.items()
        }
        shown = kept("results-of", key, titles)
        key = bar.selectbox(
            "Pack", titles, format_func=titles.__getitem__, width=380, label_visibility="collapsed", **shown
        )
    home = homes[key]
    results = ClassResults(quizzes[key].knowing(home.dataset.by_id if home else {}))
    with lead:
        answer(_headline(results))
    _outcome()
    _VIEWS[view or "Mistakes"](_course_if_any(home) if home else None, results)


def _course_if_any(study: Study) -> Course | None:
    """One data set may make no class, though another has."""
    with suppress(MelanalysisError):
        return course_of(study)
    return None


def _home_of(quiz: Quiz, study: Study) -> Study | None:
    """The data set and kind of photograph that hold the quiz's lesions. The chosen ones are tried first."""
    ids = {case.id for case in quiz.cases}
    for name in dict.fromkeys([study.name, *store.stored_names()]):
        for kind in (study.kind, *KINDS):
            other = Study(name, store.revision(name), replace(study.settings, where=(), against=""), kind).of_one_kind
            with suppress(MelanalysisError):  # a damaged data set is reported when it is chosen
                if not ids.isdisjoint(other.dataset.by_id):
                    return other
    return None


def _headline(results: ClassResults) -> str:
    cancers = results.first_answers[results.first_answers["cancer"]]
    handed_in = f"{counted(len(results.quiz.hand_ins), 'resident')} handed in."
    if cancers.empty:
        return handed_in
    missed = f"{cancers['unsafe'].sum():,} of {counted(len(cancers), 'time')}"
    return f"**Shown a cancer for the first time, residents reassured or only monitored it {missed}.** {handed_in}"


def _form(unrecorded: list[Quiz]) -> None:
    def take() -> writing.Write:
        st.session_state["codes-turn"] = st.session_state.get("codes-turn", 0) + 1  # which shuts the form's popover
        files = [as_text(file.getvalue()) or "?" for file in st.session_state["code-files"]]
        return writing.handing_in([st.session_state["codes"], *files], unrecorded)

    with st.form("adding", clear_on_submit=True, border=False):
        st.text_area("Paste the codes, one resident to a line", key="codes")
        st.file_uploader("Or drop their files", ["txt"], True, key="code-files", max_upload_size=1)
        writing.submit("Add them", take, type="primary")


def _outcome() -> None:
    if taken := st.session_state.pop("codes-taken", None):
        added = f"Added {counted(len(taken.quizzes), 'code')}."
        if refused := "".join(f"\n- {plain(problem)}" for problem in taken.problems[:40]):
            st.warning(f"{added} Not added: {len(taken.problems):,}.\n{refused}")
        else:
            st.toast(added)


def _mistakes(course: Course | None, results: ClassResults) -> None:
    answers, name = results.first_answers, f"confused-{results.quiz.key}"

    def choose(point: dict[str, Any]) -> None:
        st.session_state[name] = point["y"], point["x"]

    components.plot(confusion_figure(results, _is_synthetic(course, results)), "confusion", choose)
    if pair := st.session_state.get(name):
        st.markdown(f"**{plain(pair[0])} called {plain(pair[1].lower())}**")
        chosen = (answers["diagnosis"] == pair[0]) & (answers["said"] == pair[1])
        _cases(course, results, chosen, "Called so")
    else:
        st.markdown("**Most missed.** Click a square for its cases.")
        _cases(course, results, ~answers["right"], "Missed")


def _cancers(course: Course | None, results: ClassResults) -> None:
    answers = results.answers
    if not answers["unsafe"].any():
        st.caption("No cancer was reassured or only monitored.")
        return
    st.caption("These counts include repeat attempts.")
    _cases(course, results, answers["unsafe"], "Reassured or only monitored")
    with st.expander("By whom"):
        columns = ["resident", "date", "case", "diagnosis", "said", "sureness", "action"]
        table = answers.loc[answers["unsafe"], columns].assign(date=answers["date"].dt.date)
        st.dataframe(table.rename(columns=str.capitalize), hide_index=True)


def _residents(course: Course | None, results: ClassResults) -> None:
    quiz, synthetic = results.quiz, _is_synthetic(course, results)
    if not results.weeks().empty:
        components.plot(weeks_figure(results, synthetic), "weeks")
        st.caption("Right answers, with cases that came back. ⚠ counts cancers reassured or only monitored.")
    with st.expander("Right at first sight", expanded=results.weeks().empty):
        titles = PARTS | {"unsafe": "Cancers not biopsied"}
        st.dataframe(results.residents().rename(columns=titles).rename_axis("Resident"))
    with st.container(horizontal=True):
        download("Every answer", lambda: results.answers, "class-results", synthetic)
        with st.popover("Remove a hand-in", type="tertiary", icon=":material/person_remove:"):
            names = {resident: own.name for resident, own in quiz.hand_ins.items()}
            if resident := st.selectbox("Whose", names, None, names.__getitem__, key=f"whose-{quiz.key}-{len(names)}"):
                write = writing.removing_hand_ins(quiz.key, {resident: quiz.hand_ins[resident]})
                writing.button("Remove their answers", write, icon=":material/warning:")
        question, write = "Every name and answer goes for good.", writing.removing_hand_ins(quiz.key, quiz.hand_ins)
        options = {"type": "tertiary", "icon": ":material/delete:"}
        writing.asking_first("Erase these results", question, "Erase every name and answer", write, **options)


def _tests(course: Course | None, results: ClassResults) -> None:
    if gain := results.gain():
        before, after = (results.rates(part)["Right"].value for part in results.tests)
        verdict = "a clear gain" if gain.low > 0 else "a clear loss" if gain.high < 0 else "within noise"
        change = f"{100 * gain.value:+.0f} points ({100 * gain.low:+.0f} to {100 * gain.high:+.0f})".replace("-", "−")
        both = counted(results.tests["after"]["resident"].nunique(), "resident")
        st.markdown(f"From {before:.0%} right before to {after:.0%} after: {change}, {verdict}. {both} took both.")
    else:
        st.markdown("Nobody has finished both tests.")
    if results.tests:
        rates = {PARTS[part]: {k: x.percent() for k, x in results.rates(part).items()} for part in results.tests}
        st.table(pd.DataFrame(rates))
        st.caption(
            "With 95% intervals for these residents on these cases. The tests match in diagnoses, not in lesions."
        )


_VIEWS = {"Mistakes": _mistakes, "Cancers missed": _cancers, "Residents": _residents, "Before and after": _tests}


def _is_synthetic(course: Course | None, results: ClassResults) -> bool:
    return bool(course and course.cohort.synthetic and any(x.id in course.cohort.by_id for x in results.quiz.cases))


def _cases(course: Course | None, results: ClassResults, chosen: pd.Series, what: str) -> None:
    """The photographs of the cases that have ``chosen`` answers, with no diagnosis: this may be on a projector."""
    counts, known = results.by_case(chosen), course.cohort.by_id if course else {}
    if counts.empty:
        st.caption("There is no such answer.")
    place = st.container()
    rows = paged(list(counts.itertuples()), _PAGE, f"results-page-{what}")
    for start in range(0, len(rows), _ACROSS):
        for column, (number, answers, times, certain) in zip(place.columns(_ACROSS), rows[start:], strict=False):
            lesion = known.get(results.quiz.cases[number - 1].id)
            with column:
                if course and lesion and lesion.diagnosis and course.allows(lesion):
                    case = course.case(lesion)
                    photographs({f"Case {number}": course.illustration(case, 360).picture()})
                    if st.button(
                        f"Case {number}", key=f"open-{number}", icon=":material/open_in_full:", type="tertiary"
                    ):
                        _projected(course, case)
                else:
                    st.markdown(f"Case {number} has since been vetoed or removed.")
                sure = f", {certain} marked Certain" if certain else ""
                st.caption(f"{what}: {times} of {counted(answers, 'answer')}{sure}.")


@st.dialog("A case to go through", width="large")
def _projected(course: Course, case: Case) -> None:
    mount("teach-case", draw_part(course, "case", case=case))
