"""Fetching over HTTP. tenacity tries again after a passing fault, and a file is resumed where it broke off."""

import hashlib
import re
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
import tenacity

from melanalysis.datasets.reading.sources import MAX_FILE_BYTES
from melanalysis.errors import MelanalysisError

T = TypeVar("T")

RETRIES = 5
LONGEST_WAIT_SECONDS = 120
TIMEOUT_SECONDS = (5.0, 30.0)
"""To connect, and between two pieces of an answer."""

_BUSY = (429, 500, 502, 503, 504)


class TransferError(MelanalysisError):
    """The network or the server let us down."""


class RefusedError(TransferError):
    """The server answered, and asking again would not change its answer."""

    def __init__(self, response: requests.Response) -> None:
        super().__init__(f"The server answered {response.status_code} for {response.url}.")
        self.status = response.status_code
        self.explanation = " ".join(next(response.iter_content(300), b"").decode(errors="replace").split())


class _PassingError(TransferError):
    """Asking again may help: after ``wait`` seconds, if the server named any.

    ``reason`` is said meanwhile, and ``message`` once asking has not helped.
    """

    def __init__(self, reason: str, message: str = "", wait: int = 0) -> None:
        super().__init__(message or f"{reason}.")
        self.reason, self.wait = reason, wait


class Downloader:
    """One session's requests.

    Parameters
    ----------
    pulse
        Called before every request, and at every second of a wait. It may raise, to cancel.
    on_retry
        Told that something is asked for again, and why.
    """

    def __init__(
        self, session: requests.Session, pulse: Callable[[], None], on_retry: Callable[[str], None] = lambda _: None
    ) -> None:
        self.session, self.pulse, self.on_retry = session, pulse, on_retry

    def json(self, address: str) -> Any:
        def ask() -> Any:
            with self._answer(address, {"Accept": "application/json"}) as response:
                return response.json()

        return self._patiently(ask)

    def file(
        self, address: str, target: Path, sha256: str = "", on_bytes: Callable[[int, int], None] = lambda *_: None
    ) -> None:
        """Fetch what is still missing of a file. ``target`` appears only once it is whole and matches ``sha256``.

        ``on_bytes`` is given how many bytes have arrived and how many there are, or 0 if the server does not say.
        """
        if target.exists() and _is_whole(target, target.suffix, sha256):
            return
        partial = target.with_name(f".{target.name}.partial")
        resumed = _size(partial) > 0
        # A poor connection may break any number of times, so long as the file keeps growing.
        while not self._patiently(lambda: self._append(address, partial, on_bytes)):
            pass
        if _is_whole(partial, target.suffix, sha256):
            partial.replace(target)
            return
        partial.unlink()
        if not resumed:
            raise TransferError(
                f"{target.name} does not match its checksum, so it was discarded: "
                "it was damaged on the way, or the publisher has changed it."
            )
        self.file(address, target, sha256, on_bytes)  # what an earlier run left may have been at fault

    def _append(self, address: str, partial: Path, on_bytes: Callable[[int, int], None]) -> bool:
        """Whether the file is now whole. Raises if it got no further."""
        start = done = _size(partial)
        # Offsets into a compressed answer would not be offsets into the file.
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={done}-"} if done else {})
        try:
            with self._answer(address, headers) as response:
                if response.status_code == 200:
                    done = 0
                elif not response.headers.get("Content-Range", "").startswith(f"bytes {done}-"):
                    partial.unlink(missing_ok=True)
                    raise _PassingError(f"{urlsplit(address).hostname} does not send the part that is asked for")
                total = done + int(length) if (length := response.headers.get("Content-Length")) else 0
                with partial.open("ab" if done else "wb") as file:
                    for chunk in response.iter_content(2**14):
                        if max(done := done + len(chunk), total) > MAX_FILE_BYTES:
                            raise TransferError(f"{address} is past the limit of {MAX_FILE_BYTES // 10**6} MB a file.")
                        file.write(chunk)
                        on_bytes(done, total)
        except _PassingError as error:
            if _size(partial) <= start:
                raise
            self.on_retry(f"{error.reason}. Resuming")
            return False
        return True

    @contextmanager
    def _answer(self, address: str, headers: Mapping[str, str]) -> Iterator[requests.Response]:
        """A response that holds data, with every failure of it or of reading it put in words."""
        host, response = urlsplit(address).hostname, None
        self.pulse()
        try:
            with self.session.get(address, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
                _check(response)
                yield response
        except (requests.exceptions.InvalidSchema, requests.exceptions.MissingSchema) as error:
            raise TransferError("The server leads on to something that is not an http or https address.") from error
        except requests.exceptions.SSLError as error:
            raise TransferError(
                f"No secure connection to {host} can be made. Check the clock and any proxy."
            ) from error
        except requests.JSONDecodeError as error:
            raise TransferError(f"{host} sent something that is not the data that was asked for.") from error
        except requests.ReadTimeout as error:
            raise _PassingError(f"{host} takes too long to answer") from error
        except requests.RequestException as error:
            if response is not None:
                transfer = f"The transfer from {host}"
                raise _PassingError(f"{transfer} broke off", f"{transfer} keeps breaking off.") from error
            raise TransferError(f"{host} cannot be reached: there is no network, or the server is down.") from error

    def _patiently(self, attempt: Callable[[], T]) -> T:
        def wait(state: Any) -> float:
            return state.outcome.exception().wait or 2 ** (state.attempt_number - 1)

        def announce(state: Any) -> None:
            reason, seconds = state.outcome.exception().reason, state.next_action.sleep
            self.on_retry(f"{reason}. Retrying after {seconds:g} s ({state.attempt_number} of {RETRIES})")

        def sleep(seconds: float) -> None:
            for _ in range(int(seconds)):
                self.pulse()
                time.sleep(1)

        retry, stop = tenacity.retry_if_exception_type(_PassingError), tenacity.stop_after_attempt(RETRIES + 1)
        return tenacity.Retrying(sleep, stop, wait, retry, before_sleep=announce, reraise=True)(attempt)


def is_web_address(address: str) -> bool:
    return bool(re.match(r"https?://[^/?#\s]", address, re.IGNORECASE))


def _check(response: requests.Response) -> None:
    status, host = response.status_code, urlsplit(response.url).hostname
    if status in _BUSY:
        wait = int(asked) if (asked := response.headers.get("Retry-After", "")).isdecimal() else 0
        if wait > LONGEST_WAIT_SECONDS:
            raise TransferError(f"The server is busy, and asks for a wait of {wait / 60:.0f} minutes.")
        busy = f"{host} is busy or out of order"
        raise _PassingError(f"{busy} ({status})", f"{busy}: it still answered {status} after {RETRIES} retries.", wait)
    if status not in (200, 206, 416):
        raise RefusedError(response)
    if status != 416 and response.headers.get("Content-Type", "").startswith("text/html"):
        raise TransferError(f"{host} sent a web page instead of data. The network may want you to sign in.")


def _is_whole(path: Path, suffix: str, sha256: str) -> bool:
    """Where no checksum is published, a zip still has its own."""
    if suffix == ".zip" and not sha256:
        try:
            with zipfile.ZipFile(path) as archive:
                return archive.testzip() is None
        except (zipfile.BadZipFile, zlib.error, EOFError):
            return False
    with path.open("rb") as file:
        return not sha256 or hashlib.file_digest(file, "sha256").hexdigest() == sha256


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
