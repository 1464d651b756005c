"""A kill or a full disk, at any write, leaves the workspace as it was before or as it should be after."""

import errno
import itertools
import os
import subprocess
import sys

import pytest

import melanalysis as ma
from melanalysis.datasets import edits, store
from tests.samples import write_class_folders, write_lesions

DYING = """
import itertools, os, sys
from types import SimpleNamespace
from melanalysis.datasets import edits, store
from melanalysis.datasets.reading import uploads
from melanalysis.datasets.loading import load

action, call, nth, source = sys.argv[1:]
real, calls = getattr(os, call), itertools.count(1)
setattr(os, call, lambda *args: os._exit(9) if next(calls) == int(nth) else real(*args))
if action == "import":
    with uploads.uploaded([SimpleNamespace(name="a.txt", getvalue=bytes)]):
        store.store(load(source), "new")
elif action == "add":
    store.add("old", load(source))
else:
    store.edit("old", edits.exclude(load("old")[0].id))
"""


@pytest.fixture
def source(tmp_path, fresh_home):
    store.store(ma.load(write_lesions(tmp_path / "old" / "nevus", "kept", "too")), "old")
    return write_class_folders(tmp_path / "new", 3, 3)


def contents(home):
    store.stored_names()
    return {
        path: path.read_bytes() for folder in ("files", "datasets", "scratch") for path in (home / folder).rglob("*")
    }


# Six photographs are written, then the manifest: the mask that they share is stored already.
@pytest.mark.parametrize(
    ("action", "call", "nth"),
    [
        ("import", "fsync", 1),
        ("import", "replace", 4),
        ("import", "replace", 7),
        ("add", "fsync", 7),
        ("edit", "replace", 1),
    ],
)
def test_a_kill_leaves_nothing_half_stored(source, fresh_home, action, call, nth):
    before = contents(fresh_home)
    assert subprocess.run([sys.executable, "-c", DYING, action, call, str(nth), source], check=False).returncode == 9
    assert contents(fresh_home) == before
    assert len(store.store(ma.load(source), "new")) == 6


@pytest.mark.parametrize("nth", [1, 4, 7])
def test_a_full_disk_leaves_nothing_half_stored(source, fresh_home, monkeypatch, nth):
    before, dataset, calls = contents(fresh_home), ma.load(source), itertools.count(1)

    def fsync(_):
        if next(calls) >= nth:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        store.store(dataset, "new")
    with pytest.raises(OSError, match="No space"):
        store.edit("old", edits.exclude(ma.load("old")[0].id))
    assert contents(fresh_home) == before


def test_a_deletion_erases_its_own_files_alone_while_another_manifest_is_unreadable(source, fresh_home):
    files = set((fresh_home / "files").iterdir())
    new = store.store(ma.load(source), "new")
    (fresh_home / "datasets/set-old.json").write_text("{")
    store.delete("new")
    assert set((fresh_home / "files").iterdir()) == files - {fresh_home / "files" / new[0].mask.sha256}
