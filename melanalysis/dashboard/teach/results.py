"""The class's codes, and how it did."""

from collections import Counter

import pandas as pd
import streamlit as st

from melanalysis.colour.names import COLOURS
from melanalysis.dashboard import writing
from melanalysis.dashboard.frame import answer, download
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.teach.showing import course_of, photographs
from melanalysis.dashboard.text import counted, plain
from melanalysis.datasets.reading.sheets import as_text
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.teaching.class_results import ClassResults
from melanalysis.teaching.course import Course
from melanalysis.teaching.feedback import description
from melanalysis.teaching.hand_ins import Quiz, quiz_of, recorded_quizzes
from melanalysis.teaching.illustrations import CAPTIONS

_MOST_MISSED = 8


def class_results(study: Study) -> None:
    course, known = course_of(study), study.whole.by_id
    quizzes = {quiz.key: quiz for quiz in recorded_quizzes() if any(key in known for key, _, _ in quiz.cases)}
    quizzes.setdefault(course.key, quiz_of(course))
    lead = st.container()
    keys = sorted(quizzes, key=lambda key: (not quizzes[key].hand_ins, key != course.key))
    key = (
        st.selectbox("Pack", keys, format_func=lambda key: quizzes[key].title, width=420, key="results-of")
        if keys[1:]
        else keys[0]
    )
    results = ClassResults(quizzes[key])
    with lead:
        answer(_headline(results))
    _taking(course, results.quiz)
    if results.answers.empty:
        return
    if results.tests:
        rates = {f"Test {part}": {k: x.percent() for k, x in results.rates(part).items()} for part in results.tests}
        st.table(pd.DataFrame(rates))
        st.caption(
            "With 95% intervals for these residents on these cases. The two tests have different cases, matched "
            "only by how hard the model found them."
        )
    _missed(course, results, {n: known[case[0]] for n, case in enumerate(results.quiz.cases, 1) if case[0] in known})
    with st.expander("Each resident"):
        st.dataframe(results.residents().rename(columns=str.capitalize).rename_axis("Resident"))
    with st.container(horizontal=True):
        download("Every answer", lambda: results.answers, "class-results", study.dataset.synthetic)
        question, write = "Every name and answer goes for good.", writing.erasing_results(results.quiz)
        options = {"type": "tertiary", "icon": ":material/delete:"}
        writing.asking_first("Erase these results", question, "Erase every name and answer", write, **options)


def _headline(results: ClassResults) -> str:
    handed_in = f"{counted(len(results.quiz.hand_ins), 'resident')} handed in."
    if not (gain := results.gain()):
        return (
            f"{handed_in} Nobody has finished both tests."
            if results.quiz.hand_ins
            else "Nobody has handed in yet. Each resident gets a code at the end of the quiz."
        )
    before, after = (results.rates(part)["Right"].value for part in results.tests)
    verdict = "a clear gain" if gain.low > 0 else "a clear loss" if gain.high < 0 else "within noise"
    change = f"{100 * gain.value:+.0f} points ({100 * gain.low:+.0f} to {100 * gain.high:+.0f})".replace("-", "−")
    both = results.tests["after"]["resident"].nunique()
    return (
        f"**From {before:.0%} right before to {after:.0%} after:** {change}, {verdict}. {handed_in} Both tests: {both}."
    )


def _taking(course: Course, quiz: Quiz) -> None:
    def take() -> writing.Write:
        files = [as_text(file.getvalue()) or "?" for file in st.session_state["code-files"]]
        return writing.handing_in(course, quiz.key, [st.session_state["codes"], *files])

    with st.expander("Add codes", expanded=not quiz.hand_ins), st.form("adding", clear_on_submit=True, border=False):
        left, right = st.columns(2)
        left.text_area("Paste the codes, one resident to a line", key="codes")
        right.file_uploader("Or drop their files", ["txt"], True, key="code-files", max_upload_size=1)
        writing.submit("Add them", take, type="primary")
    if outcome := st.session_state.pop("codes-taken", None):
        taken, problems = outcome
        refused = "".join(f"\n- {plain(problem)}" for problem in problems[:40])
        if problems:
            st.warning(f"Added {counted(taken, 'code')}. Not added: {len(problems):,}.\n{refused}")


def _missed(course: Course, results: ClassResults, lesions: dict[int, MeasuredLesion]) -> None:
    missed = results.missed()
    missed = missed[[number in lesions and course.allows(lesions[number]) for number in missed.index]]
    if missed.empty:
        return
    st.subheader("Most missed", anchor=False)
    for start in range(0, min(_MOST_MISSED, len(missed)), 4):
        for column, (number, row) in zip(st.columns(4), missed[start:].iterrows(), strict=False):
            lesion = lesions[number]
            with column:
                photographs({f"Case {number}": course.illustration(lesion, 360).picture()})
            column.caption(f"Missed by {row['wrong']} of {row['answered']}; {row['certain']} certain and wrong.")
            if column.button("Open", key=f"open-{number}", icon=":material/open_in_full:"):
                _projected(course, lesion)
    st.subheader("The colours behind the errors", anchor=False)
    st.table(_errors_by_colour(course, results, lesions))


def _errors_by_colour(course: Course, results: ClassResults, lesions: dict[int, MeasuredLesion]) -> pd.DataFrame:
    counts = Counter[tuple[str, bool, str]]()
    for number, own in results.answers[results.answers["case"].isin(lesions)].groupby("case"):
        wrong, melanoma = own[~own["right"]], bool(own["melanoma"].iloc[0])
        for colour in course.example(lesions[number]).colours:
            counts[colour, melanoma, "answers"] += len(own)
            counts[colour, melanoma, "wrong"] += len(wrong)
            counts[colour, melanoma, "certain"] += int((wrong["sureness"] == "certain").sum())

    def cell(colour: str, melanoma: bool) -> str:
        answers, wrong, certain = (counts[colour, melanoma, name] for name in ("answers", "wrong", "certain"))
        return f"{wrong} of {answers} answers, {certain} of them certain" if answers else "–"

    rows = {colour.capitalize(): (cell(colour, True), cell(colour, False)) for colour in COLOURS}
    return pd.DataFrame.from_dict(
        rows, "index", columns=["Melanomas with it, missed", "Others with it, called melanoma"]
    )


@st.dialog("A case to go through", width="large")
def _projected(course: Course, lesion: MeasuredLesion) -> None:
    """With no file name, and the answer held back."""
    example, illustration = course.example(lesion), course.illustration(lesion, 800)
    st.markdown(plain(course.history(lesion)))
    left, right = st.columns(2)
    with left:
        photographs({"The lesion, unmarked": illustration.picture()})
    with right:
        if st.toggle("Show the answer"):
            photographs({CAPTIONS["colours"]: illustration.picture("colours")})
            st.markdown(f"**{plain(course.diagnosis(lesion))}.** {description(example)} {plain(example.pick.note)}")
