"""A file past each limit is refused before it can use up memory or time."""

import io
import json
import os
import struct
import subprocess
import sys
import zipfile
import zlib

import openpyxl
import pytest

import melanalysis as ma
from melanalysis.datasets.reading import sheets, sources
from tests.imaging.forms import PIXELS, saved
from tests.samples import write_lesions

CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
import melanalysis as ma
for source in sys.argv[1:]:
    try:
        print(json.dumps(" ".join(skip.reason for skip in ma.load(source).skipped)), flush=True)
    except ma.MelanalysisError as error:
        print(json.dumps(str(error)), flush=True)
"""


def zipped(entries, claimed=None):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
            if claimed:
                archive.getinfo(name).file_size = claimed
    return buffer.getvalue()


def claiming_png(side):
    header = b"IHDR" + struct.pack(">2I5B", side, side, 8, 2, 0, 0, 0)
    return saved(PIXELS)[:12] + header + struct.pack(">I", zlib.crc32(header)) + saved(PIXELS)[33:]


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else {"a.png": saved(PIXELS)})


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)


def stray_cell(path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1048576"] = "image"
    workbook.save(path)


def repeated_cells(path):
    cell = '<table-cell value-type="float" value="1" number-columns-repeated="9000"/>'
    path.write_bytes(
        zipped({"content.xml": f'<table><table-row number-rows-repeated="9000">{cell}</table-row></table>'})
    )


def past_the_unpacked_size(path):
    archive = zipped({"a.png": b""}, sources.MAX_FILE_BYTES)
    for number in range(sources.MAX_UNPACKED_BYTES // sources.MAX_FILE_BYTES + 1):
        path.with_stem(str(number)).write_bytes(archive)


def holding(make):
    return lambda path: path.write_bytes(make())


CASES = {
    "pixels.png": (holding(lambda: claiming_png(11_000)), "120 megapixels"),
    "far more pixels.png": (holding(lambda: claiming_png(100_000)), "120 megapixels"),
    "large.tif": (lambda path: sparse(path, 2 * 10**9), "500 MB a file"),
    "files.zip": (holding(lambda: zipped(dict.fromkeys(map(str, range(250_001)), b""))), "250,000 files"),
    "unpacked.zip": (past_the_unpacked_size, "250 GB unpacked"),
    "ratio.zip": (holding(lambda: zipped({"a.png": b""}, 10**9)), "200 times its size"),
    "nested ratio.zip": (
        holding(lambda: zipped(dict.fromkeys(("a.zip", "b.zip"), zipped({"a.png": b""}, 4 * 10**8)))),
        "200 times its size",
    ),
    "folders.zip": (holding(lambda: zipped({"a/" * 33 + "a.png": b""})), "32 nested folders"),
    "zips.zip": (holding(lambda: nested(4)), "3 nested zips"),
    "large.csv": (lambda path: sparse(path, sheets.MAX_TABLE_BYTES + 1), "100 MB"),
    "ragged.csv": (holding(lambda: b"," * 20_000 + b"x\n" + b"a,b\n" * 20_000), "25,000,000 cells"),
    "stray cell.xlsx": (stray_cell, "25,000,000 cells"),
    "repeated.ods": (repeated_cells, "25,000,000 cells"),
    "packed.xlsx": (holding(lambda: zipped({"xl/sharedStrings.xml": b""}, 10**9)), "500 MB unpacked"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_a_file_past_each_limit_is_refused_under_a_cap(tmp_path):
    folders = [write_lesions(tmp_path / str(number), "good") for number in range(len(CASES))]
    for folder, (name, (write, _)) in zip(folders, CASES.items(), strict=True):
        write(folder / name)
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", CAPPED, *folders]
    run = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=300)
    assert run.returncode == 0, run.stdout + run.stderr
    for (name, (_, limit)), line in zip(CASES.items(), run.stdout.splitlines(), strict=True):
        assert limit in json.loads(line), name


def test_as_many_nested_zips_as_the_limit_allows(tmp_path):
    (tmp_path / "outer.zip").write_bytes(nested(3))
    assert [lesion.image for lesion in ma.load(tmp_path / "outer.zip")] == ["inner.zip/inner.zip/a.png"]


def test_zip_entries_keep_within_the_source(tmp_path):
    entries = ["../../a.png", "/b.png", "..\\..\\c.png", "C:\\d.png", "x/../../e.png"]
    (tmp_path / "set.zip").write_bytes(zipped(dict.fromkeys(entries, saved(PIXELS))))
    assert [x.image for x in ma.load(tmp_path / "set.zip")] == ["a.png", "b.png", "c.png", "d.png", "x/e.png"]
    assert [path.name for path in tmp_path.iterdir()] == ["set.zip"]
