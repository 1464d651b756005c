"""Listing the files in a folder or zip, within stated limits."""

import os
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from melanalysis.datasets.photograph import Skipped
from melanalysis.datasets.reading.sheets import TABLE_EXTENSIONS
from melanalysis.errors import MelanalysisError
from melanalysis.storage.files import FileRef

MAX_FILES = 250_000
MAX_FILE_BYTES = 500 * 10**6
MAX_UNPACKED_BYTES = 250 * 10**9
MAX_ZIP_RATIO = 200
"""A zip may unpack to this many times its size, or to ``MAX_FILE_BYTES`` if that is more."""
MAX_FOLDER_DEPTH = 32
MAX_ZIP_DEPTH = 3

_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")


class LimitError(MelanalysisError):
    """The source as a whole is past a stated limit."""


@dataclass(frozen=True, slots=True)
class SourceFile:
    name: str
    """The path within the source, with forward slashes."""
    file: FileRef
    size: int


@dataclass(frozen=True)
class Uploads:
    """Files that came through the browser, under the names that they had."""

    name: str
    files: tuple[SourceFile, ...]


def list_source(source: Path | Uploads) -> tuple[list[SourceFile], list[Skipped]]:
    """Every file in a folder, a zip or the zips within them, sorted by name. Nothing is decoded yet."""
    files: list[SourceFile] = []
    skipped: list[Skipped] = []
    unpacked = 0
    room: dict[str, int] = {}

    def unzip(archive: SourceFile, prefix: str, depth: int) -> None:
        """The zips within a zip share its allowance, so that nesting cannot multiply it."""
        _check_limits(0, 0, 0, depth)
        entries, path = list(_zip_entries(archive, prefix)), archive.file.path
        allowed = room.get(path, max(MAX_FILE_BYTES, MAX_ZIP_RATIO * archive.size))
        room[path] = allowed - sum(entry.size for entry in entries)
        if room[path] < 0:
            raise LimitError(
                f"{archive.name.partition('.zip/')[0]} is past the limit of unpacking to {MAX_ZIP_RATIO} times its "
                "size. Unpack it first."
            )
        add(iter(entries), depth)

    def add(entries: Iterator[SourceFile], depth: int) -> None:
        nonlocal unpacked
        for entry in entries:
            parts = PurePosixPath(entry.name).parts
            unpacked += entry.size if entry.file.members else 0
            _check_limits(len(files) + len(skipped) + 1, unpacked, len(parts) - 1, depth)
            if any(part.startswith((".", "~$")) or part.casefold() in _SYSTEM_FILES for part in parts):
                skipped.append(Skipped(entry.name, "A system or hidden file.", clutter=True))
            elif entry.name.casefold().endswith(".zip"):
                try:
                    unzip(entry, entry.name + "/", depth + 1)
                except LimitError:
                    raise
                except MelanalysisError as error:
                    skipped.append(Skipped(entry.name, str(error)))
            elif entry.size > MAX_FILE_BYTES:
                skipped.append(Skipped(entry.name, f"It is past the limit of {MAX_FILE_BYTES // 10**6} MB a file."))
            else:
                files.append(entry)

    if isinstance(source, Path) and source.is_dir():
        add(_folder_entries(source, skipped), 0)
    elif isinstance(source, Uploads) and len(source.files) > 1:
        add(iter(source.files), 0)
    else:
        (one,) = source.files if isinstance(source, Uploads) else [file_at(source)]
        packed = zipfile.is_zipfile(one.file.path) and not one.name.casefold().endswith(TABLE_EXTENSIONS)
        if packed or one.name.casefold().endswith(".zip"):
            unzip(one, "", 1)
        else:
            add(iter([one]), 0)
    return sorted(files, key=lambda entry: entry.name), skipped


def file_at(path: Path) -> SourceFile:
    return SourceFile(path.name, FileRef(str(path)), path.stat().st_size)


def _check_limits(files: int, unpacked: int, folders: int, zips: int) -> None:
    for count, limit, what in (
        (files, MAX_FILES, f"{MAX_FILES:,} files. Import it in parts"),
        (unpacked, MAX_UNPACKED_BYTES, f"{MAX_UNPACKED_BYTES // 10**9} GB unpacked. Import it in parts"),
        (folders, MAX_FOLDER_DEPTH, f"{MAX_FOLDER_DEPTH} nested folders. Choose a folder further in"),
        (zips, MAX_ZIP_DEPTH, f"{MAX_ZIP_DEPTH} nested zips. Unpack the outer ones first"),
    ):
        if count > limit:
            raise LimitError(f"The source is past the limit of {what}.")


def _folder_entries(root: Path, skipped: list[Skipped]) -> Iterator[SourceFile]:
    def name_of(path: Path) -> str:
        return os.fsencode(path.relative_to(root).as_posix()).decode(errors="replace")

    def unreadable(error: OSError) -> None:
        skipped.append(Skipped(name_of(Path(error.filename)), f"The folder cannot be read: {error.strerror}."))

    for folder, subfolders, names in os.walk(root, onerror=unreadable, followlinks=True):
        here = Path(folder)
        above = {path.resolve() for path in (here, *here.parents)}
        subfolders[:] = [name for name in subfolders if name[0] != "." and (here / name).resolve() not in above]
        for path in (here / name for name in names):
            if path.is_file():
                yield SourceFile(name_of(path), FileRef(str(path)), path.stat().st_size)
            else:
                skipped.append(Skipped(name_of(path), "It is a broken link, or not an ordinary file."))


def _zip_entries(archive: SourceFile, prefix: str) -> Iterator[SourceFile]:
    entries = {entry.filename: entry for entry in archive.file.as_zip().infolist() if not entry.is_dir()}
    for member, entry in entries.items():
        if parts := [part for part in re.split(r"^[A-Za-z]:|[\\/]", member) if part not in ("", ".", "..")]:
            file = FileRef(archive.file.path, (*archive.file.members, member))
            yield SourceFile(prefix + "/".join(parts), file, entry.file_size)
