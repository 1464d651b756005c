"""A reference to a file on disk or in a zip. Zips are read in place, so no entry is ever written under its own name."""

import hashlib
import shutil
import tempfile
import threading
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from melanalysis.errors import MelanalysisError, NoPhotographsError

_ZIPS = threading.RLock()


@dataclass(frozen=True, slots=True)
class FileRef:
    path: str
    members: tuple[str, ...] = ()
    """The entry within the zip at ``path``; several, for a zip within a zip."""
    sha256: str = ""
    """Empty until the file has been read once."""
    content: bytes | None = field(default=None, repr=False, compare=False)
    """Set for a file that exists only in memory. Nothing made from it is written to the cache."""

    @classmethod
    def holding(cls, content: bytes) -> "FileRef":
        return cls("", sha256=digest(content), content=content)

    @property
    def in_memory(self) -> bool:
        return self.content is not None

    @property
    def is_absent(self) -> bool:
        """Whether it stands for the photograph that a row of a table does not have."""
        return not self.path and self.content is None

    def read(self) -> bytes:
        """The file's content, checked against its hash."""
        if self.content is not None:
            return self.content
        if self.is_absent:
            raise NoPhotographsError
        with _explained():
            if self.members:
                with _ZIPS:
                    archive = FileRef(self.path, self.members[:-1]).as_zip()
                    with archive.open(self.members[-1]) as entry:  # no more than the size that the limits have seen
                        content = entry.read(archive.getinfo(self.members[-1]).file_size + 1)
            else:
                content = Path(self.path).read_bytes()
        if self.sha256 and digest(content) != self.sha256:
            if Path(self.path).name == self.sha256:
                raise MelanalysisError("Its stored copy is damaged. Add the original again, which mends it.")
            raise MelanalysisError("The file has changed since it was loaded. Load it again.")
        return content

    def loaded(self) -> "FileRef":
        """With its content, to send to a worker. If it cannot be read, the worker will find that out, and say why."""
        try:
            return FileRef("", sha256=self.sha256, content=self.read())
        except MelanalysisError:
            return self

    def as_zip(self) -> zipfile.ZipFile:
        """A shared handle: reading the index of a large zip takes far longer than reading one entry."""
        with _explained(), _ZIPS:
            status = Path(self.path).stat()
            return _open_zip(self.path, self.members, status.st_mtime_ns, status.st_size)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def close_zips() -> None:
    """Let go of open zips, which Windows could not otherwise delete."""
    with _ZIPS:
        _open_zip.cache_clear()


@lru_cache(maxsize=8)
def _open_zip(path: str, members: tuple[str, ...], modified: int, size: int) -> zipfile.ZipFile:
    if not members:
        return zipfile.ZipFile(path)
    copy = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the zip, and vanishes even after a kill)
    with _open_zip(path, members[:-1], modified, size).open(members[-1]) as inner:
        shutil.copyfileobj(inner, copy)
    return zipfile.ZipFile(copy)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MelanalysisError(f"The file cannot be read: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError) as error:
        raise MelanalysisError("The zip is damaged or cut short. Copy or download it again.") from error
    except RuntimeError as error:
        raise MelanalysisError("The zip has a password or an unusual compression. Unpack it first.") from error
