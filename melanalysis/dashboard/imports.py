"""Imports and downloads under way. They belong to the server, so they outlive a page switch or a reload."""

import uuid
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

import streamlit as st

from melanalysis.dashboard.choices import choose
from melanalysis.dashboard.jobs import when_ready
from melanalysis.dashboard.text import plain
from melanalysis.datasets import store
from melanalysis.errors import AmbiguityError, MelanalysisError
from melanalysis.progress import Progress

Work = Callable[[Mapping[str, str], Progress], str]
"""Given the user's answers to any questions, stores a data set and returns its name."""


@dataclass(frozen=True)
class _Import:
    work: Work
    answers: Mapping[str, str] = field(default_factory=dict)
    key: str = field(default_factory=lambda: uuid.uuid4().hex)


_under_way: list[_Import] = []


def start(work: Work) -> None:
    _under_way.append(_Import(work))
    st.rerun()


def attend() -> None:
    """Show the first one's progress, question or failure; or, if it is done, move to its data set."""
    if not _under_way:
        return
    pending = _under_way[0]
    try:
        name = when_ready(pending.key, lambda progress: pending.work(pending.answers, progress), cancellable=True)
        if name is None:
            return
        choose(data=name)
        st.session_state["arrived"] = st.session_state.get("arrived", 0) + 1
        st.toast(f"“{plain(name)}” is ready.")
    except AmbiguityError as error:
        st.info(plain(error.question))
        with st.container(horizontal=True):
            for choice in error.choices:
                st.button(plain(choice), on_click=_answer, args=(pending, {error.option: choice}))
            st.button("Cancel", on_click=_finish, args=(pending,), type="tertiary")
        return
    except CancelledError:
        st.toast("Cancelled. Nothing was stored.")
    except (MelanalysisError, OSError) as error:
        st.error(plain(error))
    except Exception:
        _finish(pending)
        raise
    _finish(pending)


def unused_name(name: str) -> str:
    name = "".join(filter(str.isprintable, name))[:24].strip() or "photographs"
    names = (f"{name} {number}" if number > 1 else name for number in count(1))
    return next(free for free in names if not store.stored_name(free) and free.casefold() != store.PRACTICE)


def _answer(pending: _Import, answer: dict[str, str]) -> None:
    _finish(pending)
    _under_way.insert(0, replace(pending, answers={**pending.answers, **answer}, key=uuid.uuid4().hex))


def _finish(pending: _Import) -> None:
    with suppress(ValueError):  # another tab was first
        _under_way.remove(pending)
