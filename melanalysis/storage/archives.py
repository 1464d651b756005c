"""The container for maps and models: a zip of one JSON header and plain arrays. Nothing in it is ever executed."""

import io
import json
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from melanalysis.errors import MelanalysisError
from melanalysis.storage.workspace import write_output

MAX_UNPACKED_BYTES = 512 * 2**20


def pack(kind: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> bytes:
    """The file's content. Entries carry no date, so the same input gives the same bytes."""
    entries = {"header.json": json.dumps({"format": kind, "version": version, **header}, indent=1).encode()}
    for name, array in arrays.items():
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        entries[f"{name}.npy"] = buffer.getvalue()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, entry in entries.items():
            archive.writestr(zipfile.ZipInfo(name), entry, zipfile.ZIP_DEFLATED)
    return content.getvalue()


@contextmanager
def unpacked(source: str | Path | bytes, kind: str, version: int) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """The header and arrays of a file. Whatever the block finds missing or misshapen is reported as damage."""
    try:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else Path(source).expanduser()) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError("too large")
            header = json.loads(archive.read("header.json"))
            check_format(header, kind, version)
            names = [name for name in archive.namelist() if name.endswith(".npy")]
            arrays = {name[:-4]: np.load(io.BytesIO(archive.read(name)), allow_pickle=False) for name in names}
        yield header, arrays
    except MelanalysisError:
        raise
    except OSError as error:
        raise MelanalysisError(f"{source!s:.200} cannot be read: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, RuntimeError) as error:
        raise MelanalysisError(f"This file is damaged, or is not a {kind}.") from error


def check_format(header: Mapping[str, Any], kind: str, version: int) -> None:
    """Refuse a file of another kind, or from a later release."""
    if header["format"] != kind:
        raise MelanalysisError(f"This file is a {header['format']}, not a {kind}.")
    if header["version"] > version:
        raise MelanalysisError(
            f"This {kind} has format version {header['version']}, and this release reads up to {version}. "
            "Upgrade melanalysis to open it."
        )


class Archived(ABC):
    """A value that is kept in one such file."""

    FORMAT: ClassVar[tuple[str, int]]
    """The kind of file, and the version that is written."""

    @abstractmethod
    def state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The file's header and arrays. No file name or id is part of them."""

    @classmethod
    @abstractmethod
    def from_state(cls, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        """The way back. Raises ``ValueError`` for a state that nothing could have had."""

    def to_bytes(self) -> bytes:
        """The content of its file."""
        return pack(*self.FORMAT, *self.state())

    def save(self, path: str | Path) -> None:
        """Write it to ``path``, which may only replace an earlier map or model."""
        write_output(path, self.to_bytes())

    @classmethod
    def load(cls, source: str | Path | bytes) -> Self:
        """Open one from its file's path, or from that file's content."""
        with unpacked(source, *cls.FORMAT) as (header, arrays):
            return cls.from_state(header, arrays)
