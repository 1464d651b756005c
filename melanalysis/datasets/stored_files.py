"""The workspace's copies of photographs and masks, each under its hash: bringing them in, and erasing them."""

import json
import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from melanalysis.datasets.dataset import Dataset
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
    return {file.sha256: file for p in photographs for file in (p.file, p.mask) if file}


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
    files = list({file for lesion in dataset.all_lesions for file in (lesion.photograph, lesion.mask) if file})
    problems = dict(zip(files, in_parallel(problem_with, files, "Checking files", progress), strict=True))
    own = {x.id: problems[x.photograph] or (problems[x.mask] if x.mask else "") for x in dataset.all_lesions}
    return {lesion_id: problem for lesion_id, problem in own.items() if problem}


@contextmanager
def changing(dropping: bool) -> Iterator[None]:
    """Leave a mark while files and manifests disagree, so that whoever comes after a kill clears up."""
    mark = workspace() / "unfinished"
    dropping = dropping or mark.exists()
    mark.touch()
    try:
        yield
    except BaseException:
        with suppress(MelanalysisError):
            _sweep()
        raise
    if dropping:
        _sweep()
    mark.unlink(missing_ok=True)


def erase(manifest: Path) -> None:
    """A manifest stays, under another name, until all that it lists is gone. None of this needs room on the disk."""
    manifest.replace(manifest.with_name(f"erasing-{secrets.token_hex(4)}.json"))
    _sweep()


def clear_previews() -> None:
    """Erase the previews and measurements of photographs that are in no stored data set."""
    with lock():
        cache.keep_only(_hashes_in(manifests()))


def recover() -> None:
    """Finish what a killed or failed run has left."""
    clear_abandoned()
    if (workspace() / "unfinished").exists() or any(workspace("datasets").glob("erasing-*.json")):
        # If it is locked, the work is still going on.
        with suppress(Timeout, RuntimeError, MelanalysisError), lock(timeout=0):
            _sweep()


def _sweep() -> None:
    """Erase the files that no data set uses, and all that was measured in them."""
    erasing, folder = list(workspace("datasets").glob("erasing-*.json")), workspace("files")
    used = _hashes_in(manifests())
    unused, unlisted = _hashes_in(erasing) - used, {path.name for path in folder.iterdir()} - used
    # A damaged manifest may have lost the names of files that it uses, and that a backup of it would need.
    damaged = [path for path in manifests() if not _is_whole(path)]
    unused |= set() if damaged else unlisted
    left = []
    try:
        cache.forget(unused)
    except OSError as error:
        left.append(f"the previews in {workspace('cache')} ({error.strerror})")
    for path in (*(folder / name for name in unused), *workspace("datasets").glob(".*.partial")):
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            left.append(f"{path} ({error.strerror})")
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


def _hashes_in(paths: Iterable[Path]) -> set[str]:
    """Found as text, so that a damaged manifest, or one from a later release, still names its files."""
    return {found.decode() for path in paths for found in re.findall(rb'"([0-9a-f]{64})"', read_whole(path))}


def _is_whole(manifest: Path) -> bool:
    try:
        json.loads(read_whole(manifest))
    except ValueError:
        return False
    return True
