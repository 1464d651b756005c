"""Stored data sets: a manifest each, replaced atomically, over files copied in under their hashes.

Every change holds one lock and starts from the manifest on disk, so two tabs or programs cannot undo each other.
A change that says what it replaces does nothing if it has been made already, and is refused if that has changed.
"""

import json
import secrets
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from melanalysis.datasets import history, stored_files
from melanalysis.datasets.adding import Addition, addition
from melanalysis.datasets.commands import Command, require_same
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.edits import Edit
from melanalysis.datasets.manifest import DamagedManifestError, read_manifest, write_manifest
from melanalysis.datasets.photograph import Photograph
from melanalysis.datasets.removing import Removal, removal
from melanalysis.datasets.stored_files import files_of, lock
from melanalysis.errors import MelanalysisError
from melanalysis.progress import Progress, silent
from melanalysis.storage.files import FileRef, digest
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


def with_credit(credit: str) -> str | None:
    """The name of a data set that came with just this credit, as a public collection does."""
    quoted = f'"credit": {json.dumps(credit)}'.encode()
    return next((name for name in stored_names() if quoted in read_whole(_manifest(name))[: len(quoted) + 2000]), None)


def revision(name: str) -> tuple[int, int]:
    """Changes whenever the stored data set does."""
    status = _manifest(name).stat()
    return status.st_mtime_ns, status.st_ino


def open_stored(name: str) -> Dataset:
    name = _existing(name)
    folder, content = str(workspace("files")), read_whole(_manifest(name))
    try:
        dataset = read_manifest(content, lambda sha256, _: FileRef(f"{folder}/{sha256}", sha256=sha256))
    except DamagedManifestError as error:
        raise DamagedManifestError(
            f"The record of the data set “{name}” is damaged. Restore {_manifest(name)} from a backup; or delete the "
            "data set, and then import its export or its original files."
        ) from error
    return replace(dataset, name=name, stamp=digest(content))


def store(dataset: Dataset, name: str, progress: Progress = silent) -> Dataset:
    """Copy a data set into the workspace. It appears whole, when its manifest is written, or not at all."""
    with lock():
        if not (dataset.synthetic and name == PRACTICE):
            name = free_name(name)
        _write(replace(dataset, name=name, key=secrets.token_hex(6)), dataset, progress)
    return open_stored(name)


def edit(name: str, *edits: Edit) -> Dataset:
    """Make these edits as one step, whatever they replace."""
    return _change(name, lambda dataset: _as_step(dataset, edits))


def apply(command: Command) -> Dataset:
    """Make a command's edits as one step, unless they have been made."""

    def carried_out(dataset: Dataset) -> Dataset:
        return _as_step(dataset, command.edits) if command.is_due(dataset) else dataset

    return _change(command.name, carried_out)


def set_kind(seen: Dataset, kind: str) -> Dataset:
    def with_kind(dataset: Dataset) -> Dataset:
        require_same(seen.key, dataset.key)
        return dataset if dataset.kind == kind else replace(dataset, kind=kind)

    return _change(seen.name, with_kind)


def _as_step(dataset: Dataset, edits: Sequence[Edit]) -> Dataset:
    step = secrets.token_hex(4)
    return dataset.edited(*(replace(edit, step=step) for edit in edits))


def _change(name: str, how: Callable[[Dataset], Dataset]) -> Dataset:
    with lock():
        before = open_stored(name)
        return before if (after := how(before)) is before else _write(after, before=before)


def undo(name: str, expected: Sequence[Edit] | None = None) -> Dataset:
    """Take back the last step, unless it is not the ``expected`` one, because another tab has been at work."""
    return _change(name, lambda dataset: _moved(dataset, expected, forward=False))


def redo(name: str, expected: Sequence[Edit] | None = None) -> Dataset:
    """The same for the step that was last taken back."""
    return _change(name, lambda dataset: _moved(dataset, expected, forward=True))


def _moved(dataset: Dataset, expected: Sequence[Edit] | None, forward: bool) -> Dataset:
    last, following = history.last_step(dataset), history.next_step(dataset)
    step, done = (following, last) if forward else (last, following)
    if expected and expected[0].step and done == expected:
        return dataset
    if not step:
        erased = " Steps from before a removal stand." if dataset.sealed and not forward else ""
        raise MelanalysisError(f"There is nothing to {'redo' if forward else 'undo'}.{erased}")
    require_same(step if expected is None else expected, step)
    return history.redone(dataset) if forward else history.undone(dataset)


def add(name: str, more: Dataset, progress: Progress = silent, same_name: str = "keep") -> Addition:
    """Add files as one step. They also mend any stored copies of themselves that are damaged."""
    with lock():
        return _added(addition(open_stored(name), more, (), same_name), progress)


def store_addition(previewed: Addition, progress: Progress = silent) -> Addition:
    """Store the very data set that was previewed, unless the one that it started from has changed."""
    with lock():
        require_same(previewed.before.stamp, digest(read_whole(_manifest(_existing(previewed.before.name)))))
        return _added(previewed, progress)


def _added(added: Addition, progress: Progress) -> Addition:
    _write(added.after, added.more, progress, added.before)
    return added


def remove(name: str, *files: str, patients: Sequence[str] = ()) -> Removal:
    """Take photographs, tables or patients out for good, as ``removal`` describes."""
    return store_removal(removal(open_stored(name), files, patients))


def store_removal(previewed: Removal) -> Removal:
    """Erase just what was previewed, with all that was made from it."""
    with lock():
        manifest = _manifest(_existing(previewed.before.name))
        require_same(previewed.before.stamp, digest(read_whole(manifest)))
        with stored_files.changing(manifest, erasing=True):
            write_atomically(manifest, write_manifest(previewed.after))
    return previewed


def holding(photographs: Sequence[Photograph]) -> list[str]:
    """The names of the data sets that have any of these photographs."""
    hashes = {photograph.file.sha256 for photograph in photographs}
    return [name for name in stored_names() if not hashes.isdisjoint(stored_files.hashes_in([_manifest(name)]))]


def rename(name: str, new: str) -> str:
    with lock():
        name = _existing(name)
        new = _tidy(new) if _tidy(new).casefold() == name.casefold() != PRACTICE else free_name(new)
        _manifest(name).replace(_new_manifest(new))
    return new


def delete(name: str, seen: tuple[int, int] | None = None) -> None:
    """Erase a data set, with the files, measurements, runs and notes that no other uses; or say what is left.

    ``seen`` is the ``revision`` that is meant.
    """
    with lock():
        require_same(seen or revision(_existing(name)), revision(_existing(name)))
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
) -> Dataset:
    """``source`` holds the files that come from outside, and ``before`` is the state that is replaced."""
    files, manifest = files_of(dataset), _manifest(dataset.name)
    with stored_files.changing(manifest if before is not None and files_of(before).keys() - files.keys() else None):
        if source is not None:
            stored_files.copy_in([file for sha256, file in files_of(source).items() if sha256 in files], progress)
        write_atomically(manifest, content := write_manifest(dataset))
    return replace(dataset, stamp=digest(content))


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
