"""Uploaded files as a source. None is written under its own name, which this system might not allow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Protocol

from melanalysis.datasets.reading.sources import SourceFile, Uploads
from melanalysis.errors import MelanalysisError
from melanalysis.storage.files import FileRef, close_zips
from melanalysis.storage.workspace import scratch_folder


class Upload(Protocol):
    name: str

    def getvalue(self) -> bytes: ...


@contextmanager
def uploaded(files: Sequence[Upload]) -> Iterator[Uploads]:
    """A source that holds ``files`` for the length of the block. It is named for their folder, or for a lone file."""
    contents: dict[PurePosixPath, bytes] = {}
    for file in files:
        if contents.setdefault(PurePosixPath(file.name.replace("\\", "/")), file.getvalue()) != file.getvalue():
            raise MelanalysisError(f"Two different files are called {file.name}. Upload their folder, or a zip.")
    tops = {path.parts[:-1][:1] for path in contents}
    top = tops.pop() if len(tops) == 1 else ()
    name = top[0] if top else next(iter(contents)).stem if len(contents) == 1 else "photographs"
    with scratch_folder() as scratch:
        entries = []
        for number, (path, content) in enumerate(contents.items()):
            (scratch / str(number)).write_bytes(content)
            entries.append(
                SourceFile("/".join(path.parts[len(top) :]), FileRef(str(scratch / str(number))), len(content))
            )
        try:
            yield Uploads(name, tuple(entries))
        finally:
            close_zips()
