"""What the files leave open, as questions. They are the same before a data set is stored and after."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import streamlit as st

from melanalysis.dashboard import writing
from melanalysis.dashboard.text import counted, plain
from melanalysis.dashboard.writing import Write
from melanalysis.datasets import edits
from melanalysis.datasets.columns.questions import Question
from melanalysis.datasets.dataset import KINDS, Dataset
from melanalysis.datasets.diagnoses import NAMES, likely_diagnoses
from melanalysis.datasets.edits import Edit

_MOST_ASKED = 6
_MOST_ON_COLUMNS = 8
_MEANINGS = {**NAMES, "": "No diagnosis"}


@dataclass(frozen=True)
class Editable:
    """A stored or a proposed data set, and how to change it."""

    dataset: Dataset
    name: str
    """Tells it from any other that the same controls may have shown."""
    editing: Callable[[Edit], Write]
    setting_kind: Callable[[str], Write]


def questions(target: Editable) -> None:
    dataset = target.dataset
    words, disputes = (
        dataset.unsettled_words(),
        {sources: n for sources, n in dataset.disputes().items() if sources[1:]},
    )
    lacks_kind = dataset.has_photographs and not dataset.kind
    if not (words or disputes or dataset.questions or lacks_kind):
        return
    with st.container(border=True, key="questions"):
        if lacks_kind:
            both = "The files hold both kinds of photograph. Which is to be analysed? Each lesion keeps the other."
            kind_control(
                target, f"**{both if dataset.has_both_kinds else 'Which kind of photograph are these?'}**", "ask-kind"
            )
        for sources, count in disputes.items():
            _dispute(target, sources, count)
        for question in dataset.questions[:_MOST_ON_COLUMNS]:
            _on_column(target, question)
        if (more := len(dataset.questions) - _MOST_ON_COLUMNS) > 0:
            st.caption(f"{more:,} more follow. An open question blocks only an analysis that uses its column.")
        if words:
            st.markdown("**What do these words mean?** Until you say, their lesions are left out.")
            for word, count in words.most_common(_MOST_ASKED):
                _word(target, word, count)
        if len(words) > 1:
            settle_many(
                target,
                [word for word, _ in words.most_common()],
                f"Or settle several of the {len(words):,} at once",
                "open",
            )


def kind_control(target: Editable, label: str, key: str) -> None:
    about = "Clinical photographs are taken with an ordinary camera; dermoscopic ones, through a dermatoscope."
    arguments = writing.control((key, target.name), shown := target.dataset.kind or None, target.setting_kind)
    st.segmented_control(
        label, KINDS, default=shown, format_func=str.capitalize, required=True, help=about, **arguments
    )


def settle_many(target: Editable, words: Sequence[str], label: str, key: str) -> None:
    def settle() -> Write | None:
        chosen, meaning = st.session_state[f"{key}-words"], st.session_state[f"{key}-meaning"]
        return target.editing(edits.set_meaning(chosen, meaning)) if chosen and meaning is not None else None

    key = f"{key}-{target.name}-{target.dataset.fingerprint}"
    with st.form(key, clear_on_submit=True, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(label, words, key=f"{key}-words", placeholder="Choose words")
        st.selectbox(
            "They mean", _MEANINGS, None, _MEANINGS.__getitem__, f"{key}-meaning", placeholder="Choose", width=220
        )
        writing.submit("Settle", settle)


def _on_column(target: Editable, question: Question) -> None:
    asked, _, why = question.text.rpartition("? ")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(asked)}?** {plain(why)}" if asked else f"**{plain(why)}**", width="stretch")
        for answer in question.answers:
            edit = edits.set_type(question.title, answer.change)
            writing.button(answer.label, target.editing(edit))


def _word(target: Editable, word: str, count: int) -> None:
    def settle(diagnosis: str) -> Write:
        return target.editing(edits.set_meaning(word, diagnosis))

    with st.container(horizontal=True, vertical_alignment="center"):
        label = f"“{plain(word)}” ({counted(count, 'lesion')})"
        st.markdown(label, width="stretch")
        for diagnosis in likely_diagnoses(word):
            writing.button(f"{NAMES[diagnosis]}?", settle(diagnosis))
        st.selectbox(
            label,
            _MEANINGS,
            None,
            _MEANINGS.__getitem__,
            placeholder="Choose",
            label_visibility="collapsed",
            width=220,
            **writing.control(("meaning", target.name, word), None, settle),
        )


def _dispute(target: Editable, sources: tuple[str, ...], count: int) -> None:
    example = next(lesion for lesion in target.dataset if lesion.disputed == sources)
    st.markdown(
        f"**Which is right where {' and '.join(f'“{plain(source)}”' for source in sources)} disagree?** "
        f"They do for {counted(count, 'lesion')}, such as {plain(example.name)}: {plain(example.label)}."
    )
    with st.container(horizontal=True):
        for source in sources:
            writing.button(
                f"Believe “{plain(source)}”", target.editing(edits.believe_source(source)), beside=repr(sources)
            )
