"""Reading a folder, a zip or one photograph as a data set. The user's files are only ever read."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from melanalysis.datasets import names
from melanalysis.datasets.class_folders import folder_labels
from melanalysis.datasets.columns import Columns, Row
from melanalysis.datasets.combining import combined
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.inspection import Picture, PictureInfo, inspect
from melanalysis.datasets.manifest import EXPORTED_MANIFEST, read_manifest
from melanalysis.datasets.photograph import Photograph
from melanalysis.datasets.provenance import kind_of
from melanalysis.datasets.several_masks import pair_every_mask, with_own_rows
from melanalysis.datasets.sheets import TABLE_EXTENSIONS, as_text, read_sheets
from melanalysis.datasets.sources import Skipped, SourceFile, list_source
from melanalysis.datasets.tables import NameIndex, read_label_table
from melanalysis.errors import AmbiguityError, MelanalysisError
from melanalysis.progress import Progress, silent
from melanalysis.storage.files import FileRef

_CREDIT_FILE = re.compile(r"(?:^|/)(?:attribution|licen[cs]e|credits?)(?:\.txt|\.md)?$", re.IGNORECASE)
_LONGEST_CREDIT = 2000


def read_source(
    source: Path,
    labels: Path | None = None,
    image_column: str | None = None,
    progress: Progress = silent,
    adding_to: Dataset | None = None,
) -> Dataset:
    """Find the photographs, masks and diagnoses in ``source``. ``labels`` replaces any table within it.

    If there are masks or tables but no photographs, they are taken to be for those of ``adding_to``.
    """
    if source.name.casefold().endswith(TABLE_EXTENSIONS) and adding_to:
        labels = source
    files, skipped = ([], []) if labels == source else list_source(source)
    if exported := [entry for entry in files if entry.name.rpartition("/")[2] == EXPORTED_MANIFEST]:
        return _read_exported(exported, files, source)
    credits = [entry for entry in files if _CREDIT_FILE.search(entry.name) and entry.size < 10**5]
    tables = [entry for entry in files if entry.name.casefold().endswith(TABLE_EXTENSIONS) and entry not in credits]
    set_apart = {*credits, *tables}
    if labels:
        if not labels.is_file():
            raise MelanalysisError(f"There is no label table at {labels}.")
        tables = [SourceFile(labels.name, FileRef(str(labels)), labels.stat().st_size)]

    pictures, unreadable = inspect([entry for entry in files if entry not in set_apart], progress)
    photographs, left_over = _photographs(pictures, source.stem)
    if not photographs and adding_to and (pictures or tables):
        photographs, left_over = _waiting(adding_to, pictures)
    skipped += unreadable + left_over
    if not photographs:
        raise MelanalysisError(_nothing_found(source, skipped))

    labelled = _read_tables(tables, list(dict.fromkeys(p.image for p in photographs)), image_column)
    if labels and not labelled.columns:
        raise MelanalysisError(f"{labels.name}: {labelled.skipped[0].reason}")
    if any(columns.diagnosis for columns in labelled.columns.values()) and len({p.folder for p in photographs}) == 1:
        # Beside a table of diagnoses, one folder around everything is the name of the study.
        photographs = [replace(photograph, folder="") for photograph in photographs]
    others = labelled.others - set(labelled.rows)
    skipped += [Skipped(image, f"The table names it in another column than {image_column}.", True) for image in others]
    photographs = [
        with_own_rows(replace(p, rows=tuple(labelled.rows[p.image]))) for p in photographs if p.image not in others
    ]
    kinds = {kind_of(photograph, image_column or "") for photograph in photographs} - {""}
    return Dataset(
        source.name if source.is_dir() else source.stem,
        tuple(photographs),
        labelled.columns,
        tuple(sorted(skipped + labelled.skipped, key=lambda skip: (skip.clutter, skip.file))),
        credit="\n\n".join(dict.fromkeys(as_text(entry.file.read()).strip()[:_LONGEST_CREDIT] for entry in credits)),
        kind=kinds.pop() if len(kinds) == 1 else "",
    )


def _photographs(pictures: Sequence[Picture], source_name: str) -> tuple[list[Photograph], list[Skipped]]:
    lesions, left_over = pair_every_mask(pictures)
    folders = folder_labels([pairs[0].photograph.name for pairs in lesions], source_name) if lesions else []
    unusable = {names.subject(skip.file): skip.reason for skip in left_over if not skip.clutter}
    photographs = [
        Photograph(
            (picture := pair.photograph).name,
            picture.file,
            (picture.info.width, picture.info.height),
            pair.mask.file if pair.mask else None,
            pair.mask_turn,
            folder,
            turn=picture.info.turn,
            mask_name=pair.mask.name if pair.mask and len(pairs) > 1 else "",
            mask_automatic=bool(pair.mask and pair.mask.info.automatic),
            fingerprint=picture.info.fingerprint,
            mask_problem="" if pair.mask else unusable.get(names.subject(picture.name), ""),
        )
        for pairs, folder in zip(lesions, folders, strict=True)
        for pair in pairs
    ]
    return photographs, left_over


def _waiting(dataset: Dataset, masks: Sequence[Picture]) -> tuple[list[Photograph], list[Skipped]]:
    """The data set's photographs, with these masks for those that have none."""
    if not masks:
        return [replace(photograph, folder="") for photograph in dataset.photographs], []
    own = [
        Picture(p.image, p.file, PictureInfo(*p.size, p.turn, "colour", "A photograph."))
        for p in dataset.photographs
        if not p.mask_name
    ]
    photographs, left_over = _photographs([*own, *masks], "")
    masked = {photograph.id for photograph in dataset.photographs if photograph.mask}
    left_over += [
        Skipped(p.image, "It has a mask already, which is kept.") for p in photographs if p.mask and p.id in masked
    ]
    return [replace(photograph, folder="") for photograph in photographs], left_over


def _read_exported(manifests: Sequence[SourceFile], files: Sequence[SourceFile], source: Path) -> Dataset:
    by_name = {entry.name: entry.file for entry in files}

    def read(entry: SourceFile) -> Dataset:
        def locate(sha256: str, manifest: dict[str, Any]) -> FileRef:
            name = entry.name.removesuffix(EXPORTED_MANIFEST) + manifest["places"][sha256]
            if name not in by_name:
                raise MelanalysisError(f"This exported data set is incomplete: {name} is missing.")
            return replace(by_name[name], sha256=sha256)

        return read_manifest(entry.file.read(), locate)

    datasets = [read(entry) for entry in manifests]
    return datasets[0] if len(datasets) == 1 else combined(datasets, source.stem)


@dataclass
class _Labelled:
    columns: dict[str, Columns] = field(default_factory=dict)
    rows: dict[str, list[tuple[str, Row]]] = field(default_factory=lambda: defaultdict(list))
    skipped: list[Skipped] = field(default_factory=list)
    others: set[str] = field(default_factory=set)


def _read_tables(files: Sequence[SourceFile], images: Sequence[str], image_column: str | None) -> _Labelled:
    index, labelled, unmatched = NameIndex(images), _Labelled(), {}
    for entry in files:
        notes = entry.name.casefold().endswith(".txt")
        try:
            sheets = [
                read_label_table(grid, index, entry.name, image_column) for grid in read_sheets(entry.file.read())
            ]
        except AmbiguityError:
            raise
        except MelanalysisError as error:
            labelled.skipped.append(Skipped(entry.name, str(error), notes))
            continue
        tables = [table for table in sheets if table]
        if not tables:
            reason = f"None of its columns names a photograph, such as {images[0].rpartition('/')[2]}."
            labelled.skipped.append(Skipped(entry.name, reason, notes))
        for number, table in enumerate(tables, start=1):
            name = entry.name if number == 1 else f"{entry.name}, sheet {number}"
            labelled.columns[name] = table.columns
            labelled.others |= table.others
            unmatched[name] = table.unmatched
            for image, rows in table.rows.items():
                labelled.rows[image] += [(name, row) for row in rows]
            for cell, fitting in table.unclear.items():
                reason = f"Its row for “{cell}” fits {' and '.join(fitting[:3])}. Add the folder to the name."
                labelled.skipped.append(Skipped(name, reason))
    # Rows without a file are usual. They matter only where there are also files without a row.
    for name, cells in unmatched.items():
        if cells and not set(images) <= {*labelled.rows, *labelled.others}:
            reason = f"{len(cells):,} of its rows name no photograph, such as “{'”, “'.join(cells[:3])}”."
            labelled.skipped.append(Skipped(name, reason))
    return labelled


def _nothing_found(source: Path, skipped: Sequence[Skipped]) -> str:
    problems = [skip for skip in skipped if not skip.clutter] or skipped
    if not problems:
        return f"There are no photographs in {source.name}. Choose a folder or zip that holds photographs and masks."
    reason, count = Counter(skip.reason for skip in problems).most_common(1)[0]
    example = next(skip.file for skip in problems if skip.reason == reason)
    others = f" and {count - 1} more" if count > 1 else ""
    return f"There is no usable photograph in {source.name}. {example}{others}: {reason}"
