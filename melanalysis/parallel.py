"""Work on many photographs at once: on every core, or on a Dask cluster."""

import gc
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from importlib.metadata import version
from multiprocessing import parent_process
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from melanalysis.errors import MelanalysisError
from melanalysis.progress import Progress, tracked

# Work is abandoned on purpose when the user cancels it, or when one piece fails.
warnings.filterwarnings("ignore", r"\d+ tasks (have been successfully executed|which were still)", module="joblib")

T = TypeVar("T")
R = TypeVar("R")

WORTH_PROCESSES = 250
"""From so many items, worker processes repay the seconds that they take to start."""

_LARGE_BLOCK = 16_000_000

_client: ContextVar[Any] = ContextVar("client", default=None)


def in_parallel(work: Callable[[T], R], items: Sequence[T], task: str, progress: Progress) -> Iterator[R]:
    """Results in the order of ``items``, as they come, from threads."""
    return tracked(on_threads(work, items), len(items), task, progress)


def on_threads(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """The same without progress. ``items`` is drawn on only a little ahead of the results."""
    return _on_cores("threading", work, items)


def on_workers(
    work: Callable[[T], R], items: Iterable[T], total: int, task: str, progress: Progress, lightness: int = 1
) -> Iterator[R]:
    """The same for work that needs nothing but its item, and so can run in another process or on another machine.

    ``items`` is drawn on only a little ahead of the results, so each may hold a whole photograph. For work that is
    mostly decoding, threads are nearly as fast, so it takes ``lightness`` times as many items to repay processes.
    """
    if client := _client.get():
        return tracked(_on_cluster(client, work, items), total, task, progress)
    if total < WORTH_PROCESSES * lightness:
        return tracked(on_threads(work, items), total, task, progress)
    return tracked(_on_cores("loky", partial(_in_worker, work), items), total, task, progress)


def _in_worker(work: Callable[[T], R], item: T) -> R:
    if parent_process():  # with one core, joblib starts no worker
        _settle_worker()
    return work(item)


@cache
def _settle_worker() -> None:
    import cv2  # slow to import

    cv2.setNumThreads(1)  # joblib limits BLAS's threads, but not OpenCV's
    gc.freeze()  # what has been imported is no garbage, and searching it would delay the worker's exit
    # Once it has freed so large a block, glibc reuses the memory of smaller arrays rather than mapping each afresh.
    bytes(_LARGE_BLOCK)


def _on_cores(backend: str, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Each core has an item of its own, so BLAS's threads would only wait for each other, at ten times the cost."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        pool = Parallel(n_jobs=-1, backend=backend, return_as="generator", max_nbytes=None)
        yield from pool(delayed(work)(item) for item in items)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Within the block, photographs are sent to a Dask cluster to be measured.

    Parameters
    ----------
    address
        Its scheduler's. None does nothing.

    Examples
    --------
    >>> with ma.cluster("tcp://127.0.0.1:8786"):  # doctest: +SKIP
    ...     lesions = ma.measure("practice")
    """
    if not address:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise MelanalysisError('A cluster needs an optional extra. Install it with: pip install ".[dask]"') from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MelanalysisError(f"No Dask scheduler answers at {address}.") from error
    with client:
        ours, theirs = version("melanalysis"), client.run(version, "melanalysis", on_error="return")
        if not theirs or any(release != ours for release in theirs.values()):
            raise MelanalysisError(f"The cluster needs at least one worker, each with melanalysis {ours} installed.")
        token = _client.set(client)
        try:
            yield
        finally:
            _client.reset(token)


def _on_cluster(client: Any, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Each task carries its own input, so the scheduler can run it again if its worker is lost."""
    running: deque[Any] = deque()
    ahead = 4 * max(1, sum(client.nthreads().values()))
    for item in items:
        running.append(client.submit(work, item, pure=False))
        if len(running) >= ahead:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()
