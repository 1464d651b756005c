"""From a public collection to a stored data set. What a failed run fetched is kept for the next."""

import math
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import requests
from filelock import FileLock, Timeout

from melanalysis.datasets import store
from melanalysis.datasets.dataset import KINDS, Dataset
from melanalysis.datasets.downloads import isic, transfer
from melanalysis.datasets.downloads.catalogue import COLLECTIONS, Collection
from melanalysis.datasets.downloads.isic import IsicSearch
from melanalysis.datasets.downloads.transfer import Downloader, TransferError
from melanalysis.datasets.provenance import table_credit
from melanalysis.datasets.reading.importing import read_source
from melanalysis.errors import MelanalysisError
from melanalysis.progress import Progress, silent
from melanalysis.storage.files import close_zips, digest
from melanalysis.storage.workspace import workspace


class DownloadError(MelanalysisError):
    """The network or the server failed. The collection can still be fetched by hand, from ``address``."""

    def __init__(self, cause: Exception, address: str) -> None:
        self.advice, self.address = f"{cause} Try again later, which resumes the download, or fetch it by hand", address
        super().__init__(f"{self.advice} from {address}")


def download(
    collection: str, name: str, search: IsicSearch | None = None, progress: Progress = silent, kind: str = ""
) -> Dataset:
    """Fetch a collection and store it as ``name``. ``progress`` may raise to cancel; the same call then resumes.

    ``kind`` chooses within a collection that holds both kinds of photograph. It can be changed afterwards.
    """
    entry = _downloadable(collection)
    if collection == "isic":
        search = search or IsicSearch()
    elif search:
        raise MelanalysisError(f"{entry.title} comes whole. Only the ISIC Archive can be searched.")
    kind = search.kind if search else kind.casefold() or entry.kind or KINDS[0]
    if kind not in ([entry.kind] if entry.kind else KINDS):
        raise MelanalysisError(f"{entry.title} has no {kind} photographs.")
    name = store.free_name(name)
    key = f"isic-{digest(repr(search).encode())[:16]}" if search else collection
    base = (os.environ.get(f"MELANALYSIS_{collection.upper()}_URL") or entry.base).rstrip("/")
    status: list[Any] = ["Connecting", 0, 0]

    def report(*step: Any) -> None:
        status[:] = step or status
        progress(*status)

    with _explained(entry), _claimed(key, report) as folder, requests.Session() as session:
        session.headers["User-Agent"] = "melanalysis"
        downloader = Downloader(session, pulse=report, on_retry=lambda notice: report(notice, 0, 0))
        missing = isic.fetch(downloader, base, folder, search, report) if search else []
        _fetch_files(downloader, base, folder, entry, report)
        dataset = read_source(folder, progress=progress)
        contributors = table_credit(dataset.rows[lesion.id] for lesion in dataset) if search else ""
        credit = f"{entry.notice}\n\n{contributors}".strip()
        dataset = replace(dataset, credit=credit, kind=kind, skipped=(*missing, *dataset.skipped))
        stored = store.store(dataset, name, progress)
        close_zips()
        shutil.rmtree(folder, ignore_errors=True)
    return stored


def _downloadable(collection: str) -> Collection:
    if collection not in COLLECTIONS:
        choices = ", ".join(key for key, entry in COLLECTIONS.items() if entry.base)
        raise MelanalysisError(f"There is no collection called “{collection}”. Choose from: {choices}.")
    entry = COLLECTIONS[collection]
    if not entry.base:
        raise MelanalysisError(f"{entry.title} has to be fetched by hand, from {entry.address} and then imported.")
    return entry


def _fetch_files(downloader: Downloader, base: str, folder: Path, entry: Collection, progress: Progress) -> None:
    """Zips are read where they lie, without being unpacked."""

    def in_percent(task: str, done: int, total: int) -> None:
        progress(task, 100 * done // total if total else 0, 100)

    for number, (name, sha256) in enumerate(entry.files.items(), start=1):
        task = f"Downloading part {number} of {len(entry.files)}"
        progress(task, 0, 100)
        downloader.file(f"{base}/{name}", folder / name, sha256, partial(in_percent, task))


@contextmanager
def _claimed(key: str, progress: Progress) -> Iterator[Path]:
    """The download's folder, for one run at a time: two would append to the same partial files.

    A cancelled run holds it until a silent server's time is up, so that long is waited for.
    """
    lock = FileLock(workspace("locks") / f"download-{key}.lock")
    for _ in range(math.ceil(sum(transfer.TIMEOUT_SECONDS))):
        with suppress(Timeout):
            lock.acquire(timeout=1)
            break
        progress("Waiting for an earlier download to stop", 0, 0)
    else:
        raise MelanalysisError("This download is already running in another tab or terminal.")
    try:
        progress("Connecting", 0, 0)
        yield workspace("downloads", key)
    finally:
        lock.release()


@contextmanager
def _explained(entry: Collection) -> Iterator[None]:
    try:
        yield
    except TransferError as error:
        raise DownloadError(error, entry.address) from error
    except OSError as error:
        raise MelanalysisError(
            f"The download cannot be saved: {error.strerror or error}. Put that right and try again, which resumes it."
        ) from error
