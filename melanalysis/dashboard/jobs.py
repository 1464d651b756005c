"""Long work runs once, in the background, and is remembered. It survives a page switch, and can be cancelled."""

import threading
import time
from collections import ChainMap
from collections.abc import AsyncIterator, Callable, Hashable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import streamlit as st
from cachetools import LRUCache

from melanalysis.progress import Progress

T = TypeVar("T")

_QUIET_SECONDS = 0.4

_pool = ThreadPoolExecutor(64)
_running: dict[Hashable, "Job"] = {}
# Quick results are many, and must not push out the few that took long.
_slow: LRUCache = LRUCache(48)
_quick: LRUCache = LRUCache(48)
_jobs = ChainMap(_running, _slow, _quick)
_lock = threading.RLock()
_stopping = threading.Event()


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    """For ``st.App``. The pool waits for its work at exit, so that stops too when the server does."""
    try:
        yield
    finally:
        _stopping.set()


class Job:
    def __init__(self, work: Callable[[Progress], Any]) -> None:
        self.cancelled, self.status, self.started = False, ("Working", 0, 0), time.monotonic()
        self.future: Future[Any] = _pool.submit(work, self.report)

    def report(self, task: str, done: int, total: int) -> None:
        if self.cancelled or _stopping.is_set():
            raise CancelledError
        self.status = (task, done, total)

    def cancel(self) -> None:
        """The page moves on at once. The work stops at its next step."""
        self.cancelled = True

    def is_over(self, patience: float) -> bool:
        return self.cancelled or bool(wait([self.future], patience).done)

    def result(self) -> Any:
        if self.cancelled and not self.future.done():
            raise CancelledError
        return self.future.result()

    def show(self, place: Any) -> None:
        task, done, total = self.status
        place.progress(done / max(total, 1), f"{task}: {done:,} of {total:,}" if total else f"{task}…")


def result_of(key: Hashable, work: Callable[[Progress], T]) -> T:
    """What ``work`` returns, with a progress bar if it takes a while. ``work`` must not call Streamlit."""
    job = _job(key, work)
    # Always there, so that what follows keeps its place on the page, and its state, whether or not there was a wait.
    slot = st.empty()
    if not job.is_over(_QUIET_SECONDS):
        with slot.container(horizontal=True, vertical_alignment="bottom"):
            bar = st.progress(0.0)
            st.button("Cancel", on_click=job.cancel, key=f"cancel-{id(job)}", type="tertiary")
        job.show(bar)
        while not job.is_over(0.25):
            job.show(bar)
        slot.empty()
    try:
        return job.result()
    except CancelledError:
        with slot.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown("Cancelled. What was done so far is kept.")
            st.button("Start again", on_click=_start_again, args=(key, work), key=f"again-{id(job)}")
        st.stop()
    except Exception:
        forget(key)
        raise


def finished(key: Hashable) -> Any:
    """Its result if it has one, or None. Nothing is started or waited for."""
    job = _jobs.get(key)
    return job.future.result() if job and job.future.done() and not job.future.exception() else None


def is_started(key: Hashable) -> bool:
    return key in _jobs


def forget(key: Hashable) -> None:
    """Drop a result, or stop the work on it."""
    with _lock:
        if job := _running.pop(key, None):
            job.cancel()
        _slow.pop(key, None)
        _quick.pop(key, None)


def forget_where(outdated: Callable[[Hashable], bool]) -> None:
    with _lock:
        for key in list(filter(outdated, _jobs)):
            forget(key)


def _start_again(key: Hashable, work: Callable[[Progress], Any]) -> None:
    forget(key)
    _job(key, work)


def _job(key: Hashable, work: Callable[[Progress], Any]) -> Job:
    def remember(_: Future[Any]) -> None:
        with _lock:
            if _running.get(key) is job:
                (_slow if time.monotonic() - job.started > 1 else _quick)[key] = _running.pop(key)

    with _lock:
        if key not in _jobs:
            job = _running[key] = Job(work)
            job.future.add_done_callback(remember)
        return _jobs[key]


@st.fragment(run_every=0.5)
def watch(job: Job) -> None:
    """Show its progress, and run the page again when it is over."""
    if job.is_over(0):
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        job.show(st)
        st.button("Cancel", on_click=job.cancel, key=f"cancel-{id(job)}", type="tertiary")
