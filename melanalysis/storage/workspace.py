"""The folder in which melanalysis keeps data sets and measurements, and how files are written there."""

import codecs
import os
import re
import secrets
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

from filelock import FileLock
from platformdirs import user_data_path

from melanalysis.errors import MelanalysisError

_REPLACING = threading.Lock()
"""Windows does not replace a file while it is being read."""


def workspace(*parts: str) -> Path:
    """A folder in the workspace, made on first use and readable by its owner alone."""
    home = Path(os.environ.get("MELANALYSIS_HOME") or user_data_path("melanalysis", appauthor=False)).expanduser()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = home.resolve().joinpath(*parts)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def is_reserved(name: str) -> bool:
    """Whether Windows takes a file of this name, such as ``con.jpg``, for a device."""
    return bool(re.fullmatch(r"(?:con|prn|aux|nul|(?:com|lpt)[\d¹²³]) *(?:\..*)?", name, re.IGNORECASE))


def as_file_name(title: str) -> str:
    """A name that every system allows, and that ``unquote`` turns back. Letters of any script stay as they are."""
    name = "".join(
        letter if not letter.isascii() and letter.isprintable() else quote(letter, safe=" ", errors="replace")
        for letter in title
    )
    return f"%{ord(name[0]):X}{name[1:]}" if is_reserved(name) else name


def read_whole(path: Path) -> bytes:
    """The content of a file that another thread may be about to replace."""
    with _REPLACING:
        return path.read_bytes()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder for patients' files in passing. If the program is killed, ``clear_abandoned`` removes it."""
    folder = workspace("scratch") / secrets.token_hex(8)
    try:
        with FileLock(folder.with_suffix(".lock"), thread_local=False):  # a later page run may end the block
            folder.mkdir()
            yield folder
    finally:
        clear_abandoned()


def clear_abandoned() -> None:
    for folder in filter(Path.is_dir, workspace("scratch").iterdir()):
        with suppress(OSError, RuntimeError):  # it is in use
            with FileLock(folder.with_suffix(".lock"), timeout=0):
                shutil.rmtree(folder)
            folder.with_suffix(".lock").unlink()


def write_atomically(path: Path, content: bytes | Callable[[IO[bytes]], None], mode: int = 0o600) -> None:
    """Replace ``path`` in one step: a kill or a full disk leaves the old file whole."""
    temporary = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if isinstance(content, bytes):
                file.write(content)
            else:
                content(file)
            file.flush()
            os.fsync(file.fileno())
        with _REPLACING:
            temporary.replace(path)
    except OSError as error:
        in_use = isinstance(error, PermissionError) and temporary.exists()
        cause = "It may be open in another program. Close it there" if in_use else error.strerror or error
        raise OSError(error.errno, f"{path} could not be written. {cause}.") from error
    finally:
        temporary.unlink(missing_ok=True)


def write_output(path: str | Path, content: bytes | Callable[[IO[bytes]], None], private: bool = False) -> None:
    """Write a file that the user asked for. It replaces only an earlier one of its kind.

    A large one is given as a function that writes it, and replaces nothing. Only its owner can read one that is
    ``private``.
    """
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise MelanalysisError(f"{path} is not an ordinary file. Give the name of a file to write.")
    if target.is_file() and target.stat().st_size:
        with target.open("rb") as existing:
            if callable(content) or _kind(existing.read(256)) != _kind(content[:256]):
                raise MelanalysisError(f"{target} exists already, and is not replaced. Choose another name.")
    target.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(target, content, mode=0o600 if private else 0o666)


def _kind(start: bytes) -> bytes:
    """How our outputs begin: a zip's first entry, a PNG's first chunk after its header, a text's first three fields."""
    if start[30:41] == b"[Content_Ty":  # an Office file may since have been edited, so none is of the same kind
        return secrets.token_bytes()
    if start.startswith((b"PK", b"\x89PNG")):
        return start[30:41] if start.startswith(b"PK") else start[37:60]
    return b",".join(start.removeprefix(codecs.BOM_UTF8).partition(b"\n")[0].split(b",")[:3])
