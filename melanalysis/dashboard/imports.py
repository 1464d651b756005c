"""Imports and downloads under way. They belong to the server, so they outlive a page switch or a reload.

Each one reads, may wait as a proposal, and then stores. It owns its job, so that no run of a page can start it again.
"""

import threading
import uuid
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import CancelledError
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import count

import streamlit as st

from melanalysis.dashboard.choices import choose_data
from melanalysis.dashboard.jobs import Job, watch
from melanalysis.dashboard.text import plain
from melanalysis.dashboard.writing import Write, button
from melanalysis.datasets import store
from melanalysis.datasets.downloads import DownloadError
from melanalysis.datasets.proposal import Proposal
from melanalysis.errors import AmbiguityError, MelanalysisError, StaleError
from melanalysis.progress import Progress

Work = Callable[[Mapping[str, str], Progress], str | Proposal]
"""Given the user's answers to any questions: stores a data set and returns its name, or proposes one."""

_lock = threading.RLock()
_under_way: dict[Hashable, "Import"] = {}
_finished = [0]


class Import:
    """It has a ``job``, a ``proposal`` or a ``failure``, and never two of them."""

    def __init__(self, about: Hashable, work: Work, title: str, uploads: ExitStack) -> None:
        self.about, self.work, self.title, self.uploads = about, work, title, uploads
        self.answers: Mapping[str, str] = {}
        self.proposal: Proposal | None = None
        self.failure: Exception | None = None
        self._begin(partial(work, self.answers))

    def _begin(self, step: Callable[[Progress], str | Proposal]) -> None:
        self.step, self.proposal, self.failure = step, None, None
        self.job: Job | None = Job(step)
        self.turn = uuid.uuid4().hex

    def _at_this_turn(self, about: object, change: Callable[[], None]) -> Write:
        """It is carried out only while the import still waits where the user saw it."""
        turn = self.turn

        def carry_out() -> None:
            with _lock:
                if self.turn == turn and not self.job:
                    change()

        return Write((turn, about), carry_out)

    def reading_again(self, option: str, choice: str) -> Write:
        def change() -> None:
            self.answers = {**self.answers, option: choice}
            self._begin(partial(self.work, self.answers))

        return self._at_this_turn((option, choice), change)

    def changing(self, about: object, how: Callable[[Proposal], Proposal]) -> Write:
        return self._at_this_turn(about, lambda: setattr(self, "proposal", self.proposal and how(self.proposal)))

    def storing(self) -> Write:
        def change() -> None:
            if self.proposal:
                self._begin(partial(_stored, self.proposal))

        return self._at_this_turn("store", change)

    def retrying(self) -> Write:
        return self._at_this_turn("retry", lambda: self._begin(self.step))

    def discarding(self) -> Write:
        return self._at_this_turn("discard", self._finish)

    def advance(self) -> str:
        """Take the outcome of a job that is over. Returns what there is to tell, to the one page that gets it."""
        with _lock:
            if not (job := self.job) or not job.is_over(0):
                return ""
            self.job = None
            try:
                outcome = job.result()
            except CancelledError:
                self._finish()
                return "Cancelled. Nothing was stored."
            except (MelanalysisError, OSError) as error:
                self.failure = error
                return ""
            except Exception:
                self._finish()
                raise
            if isinstance(outcome, Proposal):
                self.proposal = outcome
                return ""
            self._finish()
        choose_data(outcome)
        return f"“{plain(outcome)}” is ready."

    def _finish(self) -> None:
        self.turn, self.proposal, self.failure = "", None, None
        self.uploads.close()
        del _under_way[self.about]
        _finished[0] += 1


def round_number() -> int:
    """How many imports are over. A form that is keyed by it is empty again after each."""
    return _finished[0]


def starting(about: Hashable, title: str, prepare: Callable[[ExitStack], Work]) -> Write:
    """``prepare`` gives the work, and may put uploaded files on the stack. Asked for twice, an import starts once."""
    seen = round_number()

    def carry_out() -> None:
        with _lock, ExitStack() as uploads:
            if about not in _under_way:
                work = prepare(uploads)
                _under_way[about] = Import(about, work, title, uploads.pop_all())

    return Write((about, seen), carry_out)


def proposed() -> Import | None:
    """The first that waits for the user to confirm it."""
    return next((pending for pending in list(_under_way.values()) if pending.proposal), None)


def attend() -> None:
    """Show each one's progress, question or failure, in a corner that is always in view; or move to its data set."""
    with st.container(key="imports"):
        for pending in list(_under_way.values()):
            if (job := pending.job) and job.is_over(0.05) and (news := pending.advance()):
                st.session_state["notice"] = news
            if job := pending.job:
                watch(job)
            elif pending.failure:
                _show_failure(pending, pending.failure)
            elif pending.proposal and st.session_state.get("page") != "Data":
                st.page_link("pages/data.py", label=f"Confirm “{plain(pending.title)}”", icon=":material/rule:")


def unused_name(name: str) -> str:
    name = "".join(filter(str.isprintable, name))[:24].strip() or "photographs"
    names = (f"{name} {number}" if number > 1 else name for number in count(1))
    return next(free for free in names if not store.stored_name(free) and free.casefold() != store.PRACTICE)


def _stored(proposal: Proposal, progress: Progress) -> str | Proposal:
    """If the data set has changed under the preview, the user sees a new one."""
    try:
        return proposal.store(progress)
    except StaleError:
        return replace(proposal, adding_to=store.open_stored(proposal.name), was_stale=True)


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
                button(plain(choice), pending.reading_again(error.option, choice))
        else:
            button("Try again", pending.retrying())
        button("Close", pending.discarding(), type="tertiary")
