"""Imports and downloads under way. They belong to the server, so they outlive a page switch or a reload."""

import uuid
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from itertools import count

import streamlit as st

from melanalysis.dashboard.choices import choose
from melanalysis.dashboard.jobs import forget, when_ready
from melanalysis.dashboard.text import plain
from melanalysis.datasets import store
from melanalysis.datasets.downloads import DownloadError
from melanalysis.datasets.proposal import Proposal
from melanalysis.errors import AmbiguityError, MelanalysisError
from melanalysis.progress import Progress

Work = Callable[[Mapping[str, str], Progress], str | Proposal]
"""Given the user's answers to any questions: stores a data set and returns its name, or proposes one."""


@dataclass(eq=False)
class Import:
    work: Work
    title: str
    uploads: ExitStack
    """Holds uploaded files until the import is over."""
    answers: Mapping[str, str] = field(default_factory=dict)
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    proposal: Proposal | None = None
    storing: Proposal | None = None
    """The proposal, once the user has confirmed it."""
    failure: Exception | None = None

    def run(self, progress: Progress) -> str | Proposal:
        return self.storing.store(progress) if self.storing else self.work(self.answers, progress)

    def answer(self, option: str, choice: str) -> None:
        """Read the files again."""
        self.answers = {**self.answers, option: choice}
        self.restart()

    def confirm(self) -> None:
        if self.proposal:
            self.storing = self.proposal
            self.restart()

    def restart(self) -> None:
        forget(self.key)
        self.key, self.proposal, self.failure = uuid.uuid4().hex, None, None

    def finish(self) -> None:
        forget(self.key)
        self.uploads.close()
        with suppress(ValueError):  # another tab was first
            _under_way.remove(self)


_under_way: list[Import] = []


def start(work: Work, title: str, uploads: ExitStack | None = None) -> None:
    _under_way.append(Import(work, title, uploads or ExitStack()))
    st.rerun()


def proposed() -> Import | None:
    """The first that waits for the user to confirm it."""
    return next((pending for pending in _under_way if pending.proposal), None)


def attend() -> None:
    """Show each one's progress, question or failure, in a corner that is always in view; or move to its data set."""
    with st.container(key="imports"):
        for pending in list(_under_way):
            if not (pending.proposal or pending.failure):
                _advance(pending)
            if pending.failure:
                _show_failure(pending, pending.failure)
            elif pending.proposal and st.session_state.get("page") != "Data":
                st.page_link("pages/data.py", label=f"Confirm “{plain(pending.title)}”", icon=":material/rule:")


def unused_name(name: str) -> str:
    name = "".join(filter(str.isprintable, name))[:24].strip() or "photographs"
    names = (f"{name} {number}" if number > 1 else name for number in count(1))
    return next(free for free in names if not store.stored_name(free) and free.casefold() != store.PRACTICE)


def _advance(pending: Import) -> None:
    try:
        outcome = when_ready(pending.key, pending.run, cancellable=True)
    except CancelledError:
        st.toast("Cancelled. Nothing was stored.")
        pending.finish()
    except (MelanalysisError, OSError) as error:
        pending.failure = error
    except Exception:
        pending.finish()
        raise
    else:
        if isinstance(outcome, Proposal):
            pending.proposal = replace(outcome, name=outcome.name or unused_name(outcome.read.name))
        elif outcome is not None:
            choose(data=outcome)
            st.session_state["arrived"] = st.session_state.get("arrived", 0) + 1
            st.toast(f"“{plain(outcome)}” is ready.")
            pending.finish()


def _show_failure(pending: Import, error: Exception) -> None:
    if isinstance(error, AmbiguityError):
        st.info(plain(error.question))
    elif isinstance(error, DownloadError):
        st.error(f"**{plain(pending.title)}.** {plain(error.advice)} from <{error.address}>.")
    else:
        st.error(f"**{plain(pending.title)}.** {plain(error)}")
    with st.container(horizontal=True):
        if isinstance(error, AmbiguityError):
            for choice in error.choices:
                st.button(
                    plain(choice), f"{pending.key}-{choice}", on_click=pending.answer, args=(error.option, choice)
                )
        else:
            st.button("Try again", f"{pending.key}-again", on_click=pending.restart)
        st.button("Close", f"{pending.key}-close", on_click=pending.finish, type="tertiary")
