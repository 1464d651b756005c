"""The workspace's copies of photographs and masks, each under its hash: bringing them in, and erasing them."""

import json
import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from melanalysis.datasets import belongings
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.edits import photograph_id
from melanalysis.datasets.photograph import id_from
from melanalysis.errors import MelanalysisError
from melanalysis.parallel import in_parallel
from melanalysis.progress import Progress, silent
from melanalysis.storage import cache
from melanalysis.storage.files import FileRef
from melanalysis.storage.workspace import clear_abandoned, read_whole, workspace, write_atomically


def lock(timeout: float = -1) -> FileLock:
    return FileLock(workspace() / "lock", timeout)


def manifests() -> list[Path]:
    return list(workspace("datasets").glob("set-*.json"))


def files_of(dataset: Dataset) -> dict[str, FileRef]:
    """By hash, with those that Undo or Redo would bring back."""
    steps = (edit.replaced for edit in (*dataset.edits, *dataset.undone) if edit.replaced)
    photographs = [*(p for contents in steps for p in contents.photographs.values() if p), *dataset.photographs]
    return {file.sha256: file for p in photographs for file in (p.file, p.mask) if file and not file.is_absent}


def copy_in(files: Sequence[FileRef], progress: Progress) -> None:
    """Those that are missing, or whose copy is damaged."""
    folder = workspace("files")

    def copy(file: FileRef) -> None:
        if problem_with(FileRef(str(folder / file.sha256), sha256=file.sha256)):
            write_atomically(folder / file.sha256, file.read())

    for _ in in_parallel(copy, [file for file in files if Path(file.path).parent != folder], "Storing", progress):
        pass


def problem_with(file: FileRef) -> str:
    """Why it cannot be read as it was, or nothing."""
    try:
        file.read()
    except MelanalysisError as error:
        return str(error)
    return ""


def damaged_lesions(dataset: Dataset, progress: Progress = silent) -> dict[str, str]:
    """By id, those whose photograph or mask is damaged or gone, with the cause. Every file is read."""
    if not dataset.has_photographs:
        return {}
    files = list({file for lesion in dataset.all_lesions for file in (lesion.photograph, lesion.mask) if file})
    problems = dict(zip(files, in_parallel(problem_with, files, "Checking files", progress), strict=True))
    own = {x.id: problems[x.photograph] or (problems[x.mask] if x.mask else "") for x in dataset.all_lesions}
    return {lesion_id: problem for lesion_id, problem in own.items() if problem}


@contextmanager
def changing(dropping: Path | None = None, erasing: bool = False) -> Iterator[None]:
    """Leave a mark while files and manifests disagree, so that whoever comes after a kill clears up.

    ``dropping`` is a manifest that is about to lose lesions. A copy of it stays until all that was theirs is gone.
    ``erasing`` says that the user has asked for that.
    """
    mark = workspace() / "unfinished"
    to_sweep = dropping or mark.exists()
    mark.touch()
    try:
        if dropping:
            write_atomically(_journal("erasing" if erasing else "dropping"), read_whole(dropping))
        yield
    except BaseException:
        with suppress(MelanalysisError):
            _sweep()
        raise
    if to_sweep:
        _sweep()
    mark.unlink(missing_ok=True)


def erase(manifest: Path) -> None:
    """A manifest stays, under another name, until all that it lists is gone. None of this needs room on the disk."""
    manifest.replace(_journal("erasing"))
    _sweep()


def clear_previews() -> None:
    """Erase the previews and measurements of photographs that are in no stored data set."""
    with lock():
        cache.keep_only(hashes_in(manifests()))


def recover() -> None:
    """Finish what a killed or failed run has left."""
    clear_abandoned()
    if (workspace() / "unfinished").exists() or _journals():
        # If it is locked, the work is still going on.
        with suppress(Timeout, RuntimeError, MelanalysisError), lock(timeout=0):
            _sweep()


def _sweep() -> None:
    """Erase the files that no data set uses, and all that was measured in them or made from their lesions."""
    erasing, folder = _journals(), workspace("files")
    used = hashes_in(manifests())
    unused, unlisted = hashes_in(erasing) - used, {path.name for path in folder.iterdir()} - used
    # A damaged manifest may have lost the names of files that it uses, and that a backup of it would need.
    damaged = [path for path in manifests() if not _is_whole(path)]
    unused |= set() if damaged else unlisted
    left = []
    try:
        cache.forget(unused)
    except OSError as error:
        left.append(f"the previews in {workspace('cache')} ({error.strerror})")
    for path in (*(folder / name for name in unused), *_abandoned_parts(bool(erasing))):
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            left.append(f"{path} ({error.strerror})")
    try:
        _erase_belongings(erasing)
    except (MelanalysisError, OSError) as error:
        left.append(f"runs or teaching notes ({error})")
    if damaged and unlisted - unused and not all(map(_is_whole, erasing)):
        left.append(f"{len(unlisted - unused):,} files in {folder}, which may belong to the damaged {damaged[0].name}")
    if left:
        more = f" and {len(left) - 3:,} more" if len(left) > 3 else ""
        raise MelanalysisError(
            f"Not everything could be erased. Left: {', '.join(left[:3])}{more}. "
            "Put that right, and the rest is erased when melanalysis next runs."
        )
    for path in (*erasing, workspace() / "unfinished"):
        path.unlink(missing_ok=True)


def _journal(why: str) -> Path:
    return workspace("datasets") / f"{why}-{secrets.token_hex(4)}.json"


def _journals() -> list[Path]:
    """Earlier manifests, whose lesions may have gone."""
    return [path for why in ("erasing", "dropping") for path in workspace("datasets").glob(f"{why}-*.json")]


def _abandoned_parts(everywhere: bool) -> list[Path]:
    """What a killed write has left."""
    own = list(workspace("datasets").glob(".*.partial"))
    folders = (workspace(), workspace("runs"), workspace("teaching"), workspace("teaching", "quizzes"))
    return [*own, *(path for folder in folders if everywhere for path in folder.glob(".*.partial"))]


def _erase_belongings(journals: Sequence[Path]) -> None:
    if any(path.name.startswith("erasing") for path in journals):
        belongings.erase_filters()
    if not (journals and belongings.exist()):
        return
    had, have = ([_ids_in(path) for path in paths] for paths in (journals, manifests()))
    if None in had and None in have:
        raise MelanalysisError("they may belong to another data set, which is damaged too")
    known, kept = (set().union(*filter(None, ids)) for ids in (had, have))
    # Which lesions a damaged manifest had is unknown, so then all go that no other has.
    belongings.erase(lambda key: photograph_id(key) not in kept and (None in had or photograph_id(key) in known))


def _ids_in(manifest: Path) -> set[str] | None:
    """Of its photographs, with those that Undo or Redo would bring back; or None, if it is damaged."""
    ids = set()

    def note(saved: dict[str, Any]) -> None:
        if {"image", "file", "mask_name"} <= saved.keys() and isinstance(saved["file"], str):
            ids.add(saved.get("kept_id") or id_from(saved["image"], saved["file"], saved["mask_name"]))

    try:
        json.loads(read_whole(manifest), object_hook=note)
    except ValueError:
        return None
    return ids


def hashes_in(paths: Iterable[Path]) -> set[str]:
    """Found as text, so that a damaged manifest, or one from a later release, still names its files."""
    return {found.decode() for path in paths for found in re.findall(rb'"([0-9a-f]{64})"', read_whole(path))}


def _is_whole(manifest: Path) -> bool:
    try:
        json.loads(read_whole(manifest))
    except ValueError:
        return False
    return True
