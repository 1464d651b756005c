"""A data set as JSON. Files are named by hash, so the manifest can move with them."""

import json
import re
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

from melanalysis.datasets import version_1, version_2
from melanalysis.datasets.columns.types import ColumnType
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.edits import Contents, Edit
from melanalysis.datasets.patches import Line, Span, TablePatch
from melanalysis.datasets.photograph import NO_SIZE, Photograph, Skipped
from melanalysis.datasets.table import Columns, Table
from melanalysis.errors import MelanalysisError
from melanalysis.storage.archives import check_format
from melanalysis.storage.files import FileRef

FORMAT = "melanalysis data set"
FORMAT_VERSION = 3
EXPORTED_MANIFEST = "melanalysis-data-set.json"
"""Its name in an exported zip."""
_FIRST_BORDER_METHOD = 2
"""That of data sets which record none."""
_ABOUT = ("name", "synthetic", "credit", "kind", "key")


class DamagedManifestError(MelanalysisError):
    """Nothing of the data set can be read."""


def write_manifest(dataset: Dataset, **extras: Any) -> bytes:
    imported = {"photographs": dataset.photographs, "tables": dataset.tables, "skipped": dataset.skipped}
    manifest = {"format": FORMAT, "version": FORMAT_VERSION, **{name: getattr(dataset, name) for name in _ABOUT}}
    manifest |= {"imported": imported, "edits": dataset.edits, "undone": dataset.undone, "earlier": dataset.earlier}
    manifest |= {"types": dataset.types or dataset.cells.proposed, "sealed": dataset.sealed}
    return json.dumps(manifest | extras, default=_plain).encode()


def _plain(value: Any) -> Any:
    if isinstance(value, FileRef):
        return value.sha256
    saved = {field.name: getattr(value, field.name) for field in fields(value) if field.init}
    if isinstance(value, Table):
        saved |= {"titles": value.titles, "rows": [list(row.values()) for row in value.rows]}
    return saved


def read_manifest(content: bytes, locate: Callable[[str, dict[str, Any]], FileRef]) -> Dataset:
    """``locate`` finds a file by its hash, given the manifest."""

    def file(sha256: str) -> FileRef:
        if not re.fullmatch(r"[0-9a-f]{64}", sha256):
            raise ValueError("not a hash")
        return locate(sha256, manifest)

    def photograph(saved: dict[str, Any]) -> Photograph:
        files: dict[str, Any] = {"size": tuple(saved["size"]), "mask": saved["mask"] and file(saved["mask"])}
        files["file"] = FileRef("", sha256=saved["file"]) if files["size"] == NO_SIZE else file(saved["file"])
        files["border_method"] = saved.get("border_method", _FIRST_BORDER_METHOD)
        return Photograph(**saved | files)

    def contents(saved: dict[str, Any]) -> Contents:
        return Contents(
            {key: own and photograph(own) for key, own in saved["photographs"].items()},
            {name: own and _patch(own) for name, own in saved["tables"].items()},
            None if saved["skipped"] is None else tuple(Skipped(**skip) for skip in saved["skipped"]),
            saved["credit"],
            saved["kind"],
        )

    def edit(saved: dict[str, Any]) -> Edit:
        replaced = contents(saved["replaced"]) if saved.get("replaced") else None
        return replace(Edit(**saved), origins=tuple(saved["origins"]), replaced=replaced)

    try:
        manifest = json.loads(content)
        check_format(manifest, FORMAT, FORMAT_VERSION)
        current = version_1.upgraded(manifest) if manifest["version"] == 1 else manifest
        imported = current["imported"]
        dataset = Dataset(
            photographs=tuple(map(photograph, imported["photographs"])),
            tables={name: _table(table) for name, table in imported["tables"].items()},
            skipped=tuple(Skipped(**skip) for skip in imported["skipped"]),
            edits=tuple(map(edit, current["edits"])),
            undone=tuple(map(edit, current["undone"])),
            earlier=current["earlier"],
            sealed=current.get("sealed", 0),
            types=_types(current.get("types", {})),
            **{name: current[name] for name in _ABOUT},
        )
        if manifest["version"] == 1:
            return version_1.reconciled(dataset, manifest)
        return version_2.with_same_meaning(dataset) if manifest["version"] == 2 else dataset
    except MelanalysisError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise DamagedManifestError("The export's list of contents is damaged. Export the data set again.") from error


def _table(saved: dict[str, Any]) -> Table:
    rows = tuple(dict(zip(saved["titles"], cells, strict=True)) for cells in saved["rows"])
    links = {photograph: tuple(numbers) for photograph, numbers in saved["links"].items()}
    return Table(
        saved["file"],
        rows,
        Columns.from_saved(saved["columns"]),
        links,
        saved["batch"],
        _types(saved.get("declared", {})),
        saved.get("replaces_namesake", True),
    )


def _patch(saved: dict[str, Any]) -> TablePatch:
    if "parts" not in saved:  # version 2 kept a whole table
        return TablePatch.of(_table(saved), {}, saved["links"])
    parts = (Span(*part) if isinstance(part[0], int) else Line(*map(tuple, part)) for part in saved["parts"])
    return TablePatch(_table(saved["empty"]), tuple(saved["titles"]), saved["base"], tuple(parts))


def _types(saved: dict[str, Any]) -> dict[str, ColumnType]:
    return {title: ColumnType.from_saved(own) for title, own in saved.items()}
