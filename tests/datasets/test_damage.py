"""Damage is found and mended, and what is deleted is erased."""

import os
import sqlite3
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import melanalysis as ma
from melanalysis.datasets import store, stored_files
from melanalysis.datasets.names import safe_path
from melanalysis.storage import cache
from melanalysis.storage.workspace import write_atomically
from melanalysis.teaching.picks import Pick, save_pick, saved_picks
from tests.samples import write_class_folders, write_lesions


@pytest.fixture
def stored(tmp_path, fresh_home):
    return store.store(ma.load(write_class_folders(tmp_path / "set", 2, 2)), "set")


def measured(dataset):
    return [(x.measurement.to_bytes(), x.view().preview) for x in ma.measure(dataset).lesions]


def test_zeroed_bytes_anywhere_in_the_cache_change_nothing(stored, fresh_home):
    expected, path = measured(stored), fresh_home / "cache/cache.sqlite"
    whole = path.read_bytes()
    for start in (0, *np.random.default_rng(0).integers(0, len(whole) - 512, 25)):
        path.write_bytes(whole[:start] + bytes(512) + whole[start + 512 :])
        assert measured(stored) == expected


def test_reading_the_cache_does_not_write_to_it(stored, fresh_home):
    measured(stored)
    before = (fresh_home / "cache/cache.sqlite").read_bytes()
    measured(stored)
    assert (fresh_home / "cache/cache.sqlite").read_bytes() == before


@pytest.mark.parametrize("trouble", ["cache", "disk", "own manifest", "other manifest"])
def test_deleting_erases_whatever_else_is_wrong(stored, tmp_path, fresh_home, monkeypatch, trouble):
    other = store.store(ma.load(write_lesions(tmp_path / "other", "x")), "other")
    preview, path = measured(stored)[0][1][-100:], fresh_home / "cache/cache.sqlite"
    save_pick(stored[0].id, Pick(note="Mrs Smith"))
    if trouble == "cache":
        path.write_bytes(bytes(512) + path.read_bytes()[512:])
    elif trouble == "disk":

        def full():
            raise sqlite3.OperationalError("database or disk is full")

        monkeypatch.setattr(cache, "_connect", full)
    else:
        manifest = fresh_home / f"datasets/set-{'set' if trouble == 'own manifest' else 'other'}.json"
        manifest.write_bytes(manifest.read_bytes()[:-9])
    store.delete("set")
    assert {file.name for file in (fresh_home / "files").iterdir()} == set(stored_files.files_of(other))
    assert not path.exists() or preview not in path.read_bytes()
    assert saved_picks() == {}


def test_a_deletion_that_fails_says_what_is_left_and_is_finished_later(stored, fresh_home, monkeypatch):
    held, unlink = stored[0].photograph.sha256, Path.unlink

    def in_use(path, **options):
        if path.name == held:
            raise PermissionError(13, "In use")
        unlink(path, **options)

    with monkeypatch.context() as patch, pytest.raises(ma.MelanalysisError, match=f"Left: .*{held}"):
        patch.setattr(Path, "unlink", in_use)
        store.delete("set")
    assert (store.stored_names(), list((fresh_home / "files").iterdir())) == ([], [])


def test_previews_of_folders_that_were_only_read_can_be_cleared(stored, tmp_path, fresh_home):
    own, other = measured(stored)[0][1], measured(write_lesions(tmp_path / "nevus", "x"))[0][1]
    stored_files.clear_previews()
    content = (fresh_home / "cache/cache.sqlite").read_bytes()
    assert own[-60:] in content and other[-60:] not in content


def test_a_damaged_photograph_is_found_and_mended(stored, tmp_path):
    measured(stored)
    Path(stored[0].photograph.path).write_bytes(b"rot")
    assert ma.check("set").query("finding == 'Damaged files'")["image"].tolist() == [stored[0].image]
    store.add("set", ma.load(tmp_path / "set"))
    assert "Damaged files" not in set(ma.check("set")["finding"])


def test_a_file_that_is_open_elsewhere_is_named(tmp_path, monkeypatch):
    def in_use(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "replace", in_use)
    with pytest.raises(OSError, match=r"table\.csv could not be written\. It may be open in another program"):
        write_atomically(tmp_path / "table.csv", b"x")


def test_names_that_windows_would_refuse(stored):
    assert safe_path("con.jpg") == "_con.jpg" and safe_path("../aux/a?.png ") == "_aux/a_.png"
    name = store.rename("set", "皮膚" * 30)
    assert ma.load(name).name == "皮膚" * 30


def test_an_export_is_private_and_any_name_can_be_printed(stored, tmp_path):
    command = [sys.executable, "-m", "melanalysis", "export", "set", "--out", tmp_path / "皮膚.zip"]
    run = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert b"\\u76ae" in run.stdout
    assert sys.platform == "win32" or stat.S_IMODE((tmp_path / "皮膚.zip").stat().st_mode) == 0o600
