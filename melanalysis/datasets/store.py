"""Stored data sets: a manifest each, replaced atomically, over files copied in under their hashes.

Every change holds one lock and starts from the manifest on disk, so two tabs or programs cannot undo each other.
"""

import secrets
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from urllib.parse import unquote

from melanalysis.datasets import history, stored_files
from melanalysis.datasets.adding import Addition, addition
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.edits import Edit
from melanalysis.datasets.manifest import DamagedManifestError, read_manifest, write_manifest
from melanalysis.datasets.removing import removed
from melanalysis.datasets.stored_files import files_of, lock
from melanalysis.errors import MelanalysisError
from melanalysis.progress import Progress, silent
from melanalysis.storage.files import FileRef
from melanalysis.storage.workspace import as_file_name, read_whole, workspace, write_atomically

LONGEST_NAME = 60
PRACTICE = "practice"


def stored_names() -> list[str]:
    stored_files.recover()
    return sorted(_manifests(), key=str.casefold)


def stored_name(name: str) -> str | None:
    """The name as it is stored, whatever its letter case."""
    return next((stored for stored in stored_names() if stored.casefold() == _tidy(name).casefold()), None)


def with_key(key: str) -> Dataset:
    for name in stored_names():
        if f'"key": "{key}"'.encode() in read_whole(_manifest(name)) and (dataset := open_stored(name)).key == key:
            return dataset
    raise MelanalysisError(f"No data set stored here has the key #{key}. Give its name, or the path of its export.")


def revision(name: str) -> tuple[int, int]:
    """Changes whenever the stored data set does."""
    status = _manifest(name).stat()
    return status.st_mtime_ns, status.st_ino


def open_stored(name: str) -> Dataset:
    name = _existing(name)
    folder = str(workspace("files"))
    try:
        dataset = read_manifest(
            read_whole(_manifest(name)), lambda sha256, _: FileRef(f"{folder}/{sha256}", sha256=sha256)
        )
    except DamagedManifestError as error:
        raise DamagedManifestError(
            f"The record of the data set “{name}” is damaged. Restore {_manifest(name)} from a backup; or delete the "
            "data set, and then import its export or its original files."
        ) from error
    return replace(dataset, name=name)


def store(dataset: Dataset, name: str, progress: Progress = silent) -> Dataset:
    """Copy a data set into the workspace. It appears whole, when its manifest is written, or not at all."""
    with lock():
        if not (dataset.synthetic and name == PRACTICE):
            name = free_name(name)
        _write(replace(dataset, name=name, key=secrets.token_hex(6)), dataset, progress)
    return open_stored(name)


def change(name: str, how: Callable[[Dataset], Dataset]) -> Dataset:
    with lock():
        before = open_stored(name)
        _write(after := how(before), before=before)
    return after


def edit(name: str, *edits: Edit) -> Dataset:
    """Make these edits as one step."""
    step = secrets.token_hex(4)
    return change(name, lambda dataset: dataset.edited(*(replace(edit, step=step) for edit in edits)))


def undo(name: str, expected: Sequence[Edit] | None = None) -> Dataset:
    """Take back the last step, unless it is not the ``expected`` one, because another tab has been at work."""
    return change(name, lambda dataset: _moved(dataset, history.last_step(dataset), expected, history.undone))


def redo(name: str, expected: Sequence[Edit] | None = None) -> Dataset:
    """The same for the step that was last taken back."""
    return change(name, lambda dataset: _moved(dataset, history.next_step(dataset), expected, history.redone))


def _moved(
    dataset: Dataset, step: Sequence[Edit], expected: Sequence[Edit] | None, move: Callable[[Dataset], Dataset]
) -> Dataset:
    if not step:
        raise MelanalysisError(f"There is nothing to {'undo' if move is history.undone else 'redo'}.")
    if expected is not None and step != expected:
        raise MelanalysisError("The data set has since been changed somewhere else.")
    return move(dataset)


def add(name: str, more: Dataset, progress: Progress = silent, answers: Sequence[Edit] = ()) -> Addition:
    """Add files as one step. They also mend any stored copies of themselves that are damaged."""
    with lock():
        added = addition(open_stored(name), more, answers)
        _write(added.after, more, progress, added.before)
    return added


def remove(name: str, *files: str) -> Dataset:
    """Take photographs or tables out for good, by name or lesion id."""
    return change(name, lambda dataset: reduce(removed, files, dataset))


def rename(name: str, new: str) -> str:
    with lock():
        name = _existing(name)
        new = _tidy(new) if _tidy(new).casefold() == name.casefold() != PRACTICE else free_name(new)
        _manifest(name).replace(_new_manifest(new))
    return new


def delete(name: str) -> None:
    """Erase a data set, with the files and measurements that no other one uses; or fail, and say what is left."""
    with lock():
        stored_files.erase(_manifest(_existing(name)))


def free_name(name: str) -> str:
    """The name, tidied, if a new data set can have it."""
    name = _tidy(name)
    if not name or len(name) > LONGEST_NAME or len(as_file_name(name).encode()) > 240 or not name.isprintable():
        raise MelanalysisError(f"Give the data set a short name: 1 to {LONGEST_NAME} letters, digits or signs.")
    if name.casefold() == PRACTICE:
        raise MelanalysisError(f"“{name}” is the name of the practice set. Choose another name.")
    if stored_name(name):
        raise MelanalysisError(f"There is already a data set called “{name}”. Choose another name.")
    return name


def _write(
    dataset: Dataset, source: Dataset | None = None, progress: Progress = silent, before: Dataset | None = None
) -> None:
    """``source`` holds the files that come from outside, and ``before`` is the state that is replaced."""
    files = files_of(dataset)
    with stored_files.changing(dropping=bool(before and files_of(before).keys() - files.keys())):
        if source:
            stored_files.copy_in([file for sha256, file in files_of(source).items() if sha256 in files], progress)
        write_atomically(_manifest(dataset.name), write_manifest(dataset))


def _existing(name: str) -> str:
    if stored := stored_name(name):
        return stored
    raise MelanalysisError(f"There is no stored data set called “{name}”.")


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _manifests() -> dict[str, Path]:
    return {_tidy(unquote(path.stem.removeprefix("set-"))): path for path in stored_files.manifests()}


def _manifest(name: str) -> Path:
    return _manifests().get(name) or _new_manifest(name)


def _new_manifest(name: str) -> Path:
    return workspace("datasets") / f"set-{as_file_name(name)}.json"
