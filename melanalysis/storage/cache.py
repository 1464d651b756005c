"""What has been worked out from pixels, kept so that it is worked out once. It can be deleted at any time.

Each value carries a checksum. One that is damaged counts as missing, and is worked out again.
"""

import json
import sqlite3
import zlib
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from melanalysis.errors import MelanalysisError
from melanalysis.storage.files import FileRef, digest
from melanalysis.storage.workspace import workspace

_BATCH, _BATCH_BYTES = 128, 4_000_000


def cache_key(*ingredients: Any) -> str:
    return digest(json.dumps(ingredients, sort_keys=True).encode())[:32]


def fetch(keys: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """The keys that are cached, with their values."""
    if not _path().exists():
        return
    with suppress(sqlite3.Error), closing(_connect()) as database:
        for key in keys:
            row = database.execute("SELECT CAST(value AS BLOB) FROM cache WHERE key = ?", (key,)).fetchone()
            if row and row[0] and row[0][:4] == _checksum(key, value := row[0][4:]):
                yield key, value


@contextmanager
def keeping() -> Iterator[Callable[[str, FileRef, bytes], None]]:
    """Gives a function that caches a value under a key, with the file that it came from.

    Values are written in batches, and at the end however the block ends, so interrupted work resumes where it stopped.
    Nothing is written for a file that exists only in memory.
    """
    batch: list[tuple[str, str, bytes]] = []

    def write() -> None:
        rows = batch[:]
        batch.clear()
        _store(rows)

    def keep(key: str, file: FileRef, value: bytes) -> None:
        if not file.in_memory:
            batch.append((key, file.sha256, _checksum(key, value) + value))
        if len(batch) >= _BATCH or sum(len(row[2]) for row in batch) > _BATCH_BYTES:
            write()

    try:
        yield keep
    finally:
        if batch:
            write()


def forget(file_hashes: Iterable[str]) -> None:
    """Erase everything that was worked out from these files. If that cannot be made sure of, the whole cache goes."""
    rows = [(file,) for file in file_hashes]
    if not rows or not _path().exists():
        return
    with suppress(sqlite3.Error), closing(_connect()) as database:
        if database.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",):
            with database:
                database.execute("PRAGMA secure_delete = ON")
                database.executemany("DELETE FROM cache WHERE file = ?", rows)
            return
    _remove()


def keep_only(file_hashes: Container[str]) -> None:
    """Erase what was worked out from any other file."""
    try:
        with closing(_connect()) as database:
            others = [
                file for (file,) in database.execute("SELECT DISTINCT file FROM cache") if file not in file_hashes
            ]
    except sqlite3.Error:
        _remove()
    else:
        forget(others or [""])


def _store(rows: list[tuple[str, str, bytes]]) -> None:
    """A damaged cache is begun again. Any other failure is the disk's."""
    try:
        try:
            _insert(rows)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_CANTOPEN")):
                raise
            _remove()
            _insert(rows)
    except sqlite3.DatabaseError as error:
        raise MelanalysisError(f"The measurement cache {_path()} could not be written: {error}.") from error


def _insert(rows: list[tuple[str, str, bytes]]) -> None:
    with closing(_connect()) as database, database:
        if not database.execute("PRAGMA page_count").fetchone()[0]:
            database.execute("PRAGMA auto_vacuum = FULL")
        database.execute("CREATE TABLE IF NOT EXISTS cache (key TEXT PRIMARY KEY, file TEXT, value BLOB)")
        database.execute("CREATE INDEX IF NOT EXISTS by_file ON cache (file)")
        database.executemany("INSERT OR REPLACE INTO cache VALUES (?, ?, ?)", rows)


def _checksum(key: str, value: bytes) -> bytes:
    return zlib.crc32(value, zlib.crc32(key.encode())).to_bytes(4)


def _connect() -> sqlite3.Connection:
    return sqlite3.connect(_path(), timeout=60)


def _remove() -> None:
    for path in _path().parent.glob("cache.sqlite*"):
        path.unlink(missing_ok=True)


def _path() -> Path:
    return workspace("cache") / "cache.sqlite"
