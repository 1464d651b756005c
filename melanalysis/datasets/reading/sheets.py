"""Spreadsheets as rows of text."""

import csv
import io
import math
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable
from typing import IO
from xml.etree import ElementTree

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

from melanalysis.errors import MelanalysisError

MAX_TABLE_BYTES = 100 * 10**6
MAX_WORKBOOK_BYTES = 500 * 10**6
"""Unpacked."""
MAX_CELLS = 25_000_000
TABLE_EXTENSIONS = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")

Grid = list[list[str]]

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DELIMITERS = "\t;,|"
"""Of two that fit alike, the first is taken: beside semicolons, commas are decimal marks."""
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


def read_sheets(content: bytes) -> list[Grid]:
    """Each sheet's rows, equally long, with cells trimmed and empty rows dropped."""
    if len(content) > MAX_TABLE_BYTES:
        raise MelanalysisError(f"The table is past the limit of {MAX_TABLE_BYTES // 10**6} MB.")
    try:
        sheets = _workbook(content) if content.startswith(_WORKBOOK_SIGNATURES) else [_delimited(content)]
    except MelanalysisError:
        raise
    except (
        CalamineError,
        ElementTree.ParseError,
        ValueError,
        csv.Error,
        zipfile.BadZipFile,
        zlib.error,
        RuntimeError,
    ) as error:
        raise MelanalysisError("The table is damaged or has a password. Save it again as CSV or Excel.") from error
    grids = []
    for sheet in sheets:
        rows = [row for row in ([" ".join(cell.split()) for cell in row] for row in sheet) if any(row)]
        width = max(map(len, rows), default=0)
        _check_cells(len(rows), width)
        grids.append([row + [""] * (width - len(row)) for row in rows])
    return grids


def as_text(content: bytes) -> str:
    """What is valid UTF-8 is taken as that, however likely it would look as Windows-1252."""
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0)
    return str(next((x for x in matches if x.encoding == "utf_8" and b"\0" not in content), matches.best()) or "")


def _delimited(content: bytes) -> Grid:
    if "\0" in (text := as_text(content)):
        raise csv.Error("not text")

    def rows(lines: Iterable[str], delimiter: str) -> Grid:
        return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))

    def regular_rows(delimiter: str) -> int:
        """Of the last rows, which follow any title or legend: those that have the commonest number of cells."""
        widths = Counter(len(row) for row in rows(last, delimiter) if len(row) > 1)
        return max(widths.values(), default=0)

    last = re.sub(r'"[^"]*"', "quoted", text).splitlines()[-200:]
    return rows(io.StringIO(text, newline=""), max(_DELIMITERS, key=regular_rows))


def _check_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise MelanalysisError(
            f"The table spans {rows:,} rows and {columns:,} columns, past the limit of {MAX_CELLS:,} cells. "
            "Delete any stray cells far from the rest."
        )


def _check_packed(content: bytes) -> None:
    """calamine lays out a sheet's whole rectangle, and ends the process if that does not fit in memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        if sum(part.file_size for part in parts) > MAX_WORKBOOK_BYTES:
            raise MelanalysisError(f"The workbook is past the limit of {MAX_WORKBOOK_BYTES // 10**6} MB unpacked.")
        for part in parts:
            rows = columns = 0
            with archive.open(part) as xml:
                if part.filename == "content.xml":
                    _check_open_document(xml)
                    continue
                for cell in re.finditer(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>', xml.read(part.file_size)):
                    column = sum((letter - 64) * 26**place for place, letter in enumerate(cell[1][::-1]))
                    rows, columns = max(rows, int(cell[2])), max(columns, column)
            _check_cells(rows, columns)


def _check_open_document(xml: IO[bytes]) -> None:
    """An .ods gives a run of equal rows or cells once, with its length. Empty runs at the ends take no room."""
    row = column = rows = columns = 0
    for event, element in ElementTree.iterparse(xml, ("start", "end")):
        tag = element.tag.rpartition("}")[2]
        counts = {name.rpartition("}")[2]: value for name, value in element.items()}
        if event == "start" and tag == "table":
            row = rows = columns = 0
        elif event == "start" and tag == "table-row":
            row, column = row + int(counts.get("number-rows-repeated", 1)), 0
        elif event == "end" and tag.endswith("table-cell"):
            column += int(counts.get("number-columns-repeated", 1))
            if len(element) or "value-type" in counts:
                rows, columns = row, max(columns, column)
                _check_cells(rows, columns)
        elif event == "end" and tag == "table-row":
            element.clear()


def _workbook(content: bytes) -> list[Grid]:
    if content.startswith(b"PK"):
        _check_packed(content)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return [_sheet(workbook, name) for name in workbook.sheet_names]


def _sheet(workbook: CalamineWorkbook, name: str) -> Grid:
    """A cell merged down several rows, as a patient's often is, counts in each of them."""
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    grid = [[_cell(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            row[left : left + 1] = grid[top][left : left + 1]
    return grid


def _cell(value: object) -> str:
    whole = isinstance(value, float) and math.isfinite(value) and value.is_integer()
    return f"{value:.0f}" if whole else str(value)
