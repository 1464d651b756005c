"""Long work runs once, in the background, and is remembered. It survives a page switch, and can be cancelled."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from melanalysis.progress import Progress

T = TypeVar("T")

_REMEMBERED = 48
_QUIET_SECONDS = 0.4

_jobs: OrderedDict[Hashable, "_Job"] = OrderedDict()
_lock = threading.Lock()


class CancelledError(Exception):
    """The user pressed Cancel."""


@dataclass
class _Job:
    finished: threading.Event = field(default_factory=threading.Event)
    cancelled: threading.Event = field(default_factory=threading.Event)
    status: tuple[str, int, int] = ("Working", 0, 0)
    result: Any = None
    slow: bool = False
    error: Exception | None = None

    def report(self, task: str, done: int, total: int) -> None:
        if self.cancelled.is_set():
            raise CancelledError
        self.status = (task, done, total)

    def show(self, place: Any) -> None:
        task, done, total = self.status
        place.progress(done / max(total, 1), f"{task}: {done:,} of {total:,}" if total else f"{task}…")

    def run(self, work: Callable[[Progress], Any]) -> None:
        start = time.monotonic()
        try:
            self.result = work(self.report)
        except Exception as error:  # raised again in the page that waits for it
            self.error = error
        self.slow = time.monotonic() - start > 1
        self.finished.set()


def result_of(key: Hashable, work: Callable[[Progress], T]) -> T:
    """What ``work`` returns, with a progress bar if it takes a while. ``work`` must not call Streamlit."""
    job = _job(key, work)
    # Always there, so that what follows keeps its place on the page, and its state, whether or not there was a wait.
    slot = st.empty()
    if not job.finished.wait(_QUIET_SECONDS):
        _wait(job, slot)
    if isinstance(job.error, CancelledError):
        with slot.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown("Cancelled. What was measured so far is kept.")
            st.button("Start again", on_click=_start_again, args=(key, work), key=f"again-{id(job)}")
        st.stop()
    if job.error:
        forget(key)
        raise job.error
    return job.result


def when_ready(key: Hashable, work: Callable[[Progress], T], cancellable: bool = False) -> T | None:
    """Like ``result_of``, but the page stays in use meanwhile: None now, and another run when the work is done."""
    job = _job(key, work)
    if not job.finished.wait(0.05):
        _watch(job, cancellable)
        return None
    if job.error:
        raise job.error
    return job.result


def is_started(key: Hashable) -> bool:
    return key in _jobs


def forget(key: Hashable) -> None:
    with _lock:
        _jobs.pop(key, None)


def forget_where(outdated: Callable[[Hashable], bool]) -> None:
    """Drop these results, and stop the work on any that are not done."""
    with _lock:
        for key in list(filter(outdated, _jobs)):
            _jobs.pop(key).cancelled.set()


def _start_again(key: Hashable, work: Callable[[Progress], Any]) -> None:
    forget(key)
    _job(key, work)


def _job(key: Hashable, work: Callable[[Progress], Any]) -> _Job:
    with _lock:
        if key not in _jobs:
            _jobs[key] = _Job()
            threading.Thread(target=_jobs[key].run, args=(work,), daemon=True).start()
        _jobs.move_to_end(key)
        job = _jobs[key]
        # Quick results are many, and must not push out the few that took long.
        for slow in (True, False):
            for old in [old for old, other in _jobs.items() if other.finished.is_set() and other.slow == slow][
                :-_REMEMBERED
            ]:
                del _jobs[old]
    return job


@st.fragment(run_every=0.5)
def _watch(job: _Job, cancellable: bool) -> None:
    if job.finished.is_set():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        job.show(st)
        if cancellable:
            st.button("Cancel", on_click=job.cancelled.set, key=f"cancel-{id(job)}", type="tertiary")


def _wait(job: _Job, slot: Any) -> None:
    with slot.container(horizontal=True, vertical_alignment="bottom"):
        bar = st.progress(0.0)
        st.button("Cancel", on_click=job.cancelled.set, key=f"cancel-{id(job)}", type="tertiary")
    while not job.finished.is_set():
        job.show(bar)
        job.finished.wait(0.25)
    slot.empty()
