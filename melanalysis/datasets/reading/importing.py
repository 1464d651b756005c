"""Reading a folder, a zip, one photograph or a table as a data set. The user's files are only ever read."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from melanalysis.datasets import names
from melanalysis.datasets.combining import combined
from melanalysis.datasets.dataset import KINDS, Dataset
from melanalysis.datasets.manifest import EXPORTED_MANIFEST, read_manifest
from melanalysis.datasets.photograph import Photograph, Skipped
from melanalysis.datasets.provenance import kind_of
from melanalysis.datasets.reading.class_folders import folder_labels
from melanalysis.datasets.reading.columns import without_opinions
from melanalysis.datasets.reading.dictionary import dictionaries_beside, is_dictionary, read_dictionary
from melanalysis.datasets.reading.inspection import Picture, PictureInfo, inspect
from melanalysis.datasets.reading.linking import linked
from melanalysis.datasets.reading.name_index import NameIndex
from melanalysis.datasets.reading.named_masks import NamedMask, named_masks
from melanalysis.datasets.reading.outline_files import find_outline_files, read_outlines
from melanalysis.datasets.reading.rows import lesions_in_rows
from melanalysis.datasets.reading.several_masks import pair_every_mask
from melanalysis.datasets.reading.sheets import TABLE_EXTENSIONS, as_text, read_sheets
from melanalysis.datasets.reading.sources import SourceFile, Uploads, file_at, list_source
from melanalysis.datasets.reading.tables import named_only_by_others, read_table
from melanalysis.datasets.table import Table
from melanalysis.datasets.vocabulary import words
from melanalysis.errors import AmbiguityError, MelanalysisError
from melanalysis.progress import Progress, silent
from melanalysis.storage.files import FileRef

_CREDIT_FILE = re.compile(r"(?:^|/)(?:attribution|licen[cs]e|credits?)(?:\.txt|\.md)?$", re.IGNORECASE)
_LONGEST_CREDIT = 2000


def read_source(
    source: Path | Uploads,
    labels: Path | None = None,
    image_column: str | None = None,
    progress: Progress = silent,
    adding_to: Dataset | None = None,
) -> Dataset:
    """Find the photographs, masks and diagnoses in ``source``. ``labels`` replaces any table within it.

    Its masks and tables may also be about the photographs of ``adding_to``.
    """
    name = source.stem if isinstance(source, Path) and not source.is_dir() else source.name
    files, skipped = list_source(source)
    if exported := [entry for entry in files if entry.name.rpartition("/")[2] == EXPORTED_MANIFEST]:
        return _read_exported(exported, files, name)
    credits = [entry for entry in files if _CREDIT_FILE.search(entry.name) and entry.size < 10**5]
    outlines = find_outline_files(files)
    set_apart = {*credits, *outlines}
    sheets = [entry for entry in files if entry.name.casefold().endswith(TABLE_EXTENSIONS) and entry not in set_apart]
    set_apart.update(sheets)
    if labels and not labels.is_file():
        raise MelanalysisError(f"There is no label table at {labels}.")

    pictures, unreadable = inspect([entry for entry in files if entry not in set_apart], progress)
    known = () if adding_to is None else adding_to.photographs
    may_have_masks = outlines or any(
        picture.info.tones != "colour" or names.named_as_mask(picture.name) or names.hints_at_mask(picture.name)
        for picture in pictures
    )
    waiting = _awaiting_masks(known, pictures) if may_have_masks else []
    masks, outline_labels, passed_over = read_outlines(outlines, [*pictures, *waiting])
    pictures += masks
    photographs, left_over = _photographs(pictures, waiting, name, {})
    skipped += unreadable + passed_over
    only_tables = not (labels or any(names.has_picture_extension(entry.name) for entry in files) or pictures)
    if only_tables and (not adding_to.has_photographs if adding_to is not None else sheets):
        return _table_alone(name, sheets, known, image_column, skipped, _credit(credits))
    if not photographs and not (known and (sheets or labels)):
        raise MelanalysisError(_nothing_found(source.name, skipped + left_over))

    sheets = list(map(file_at, [labels, *dictionaries_beside(labels)])) if labels else sheets
    index = NameIndex([photograph.image for photograph in (*photographs, *known)])
    tables, unread = _read_tables(sheets, index, image_column)
    named, not_found = named_masks(tables.values(), [*pictures, *waiting], photographs)
    if named:
        photographs, left_over = _photographs(pictures, waiting, name, named)
        # A mask in colour may have passed for a photograph, and its column for one of photographs.
        if any(one.mask.info.tones != "grey" for own in named.values() for one in own):
            index = NameIndex([photograph.image for photograph in (*photographs, *known)])
            tables, unread = _read_tables(sheets, index, image_column)
    skipped += left_over + not_found
    if not tables and (labels or not photographs):
        problem = min(unread, key=lambda skip: skip.clutter)
        raise MelanalysisError(f"{problem.file}: {problem.reason}")
    if image_column:
        others = _named_in_other_columns(tables, index, image_column)
        skipped += [
            Skipped(image, f"The table names it in another column than {image_column}.", True) for image in others
        ]
        photographs = [photograph for photograph in photographs if photograph.image not in others]
    tables, problems = linked(tables | ({outline_labels.file: outline_labels} if outline_labels else {}), photographs)
    if labels and not known and not any(table.links for table in tables.values()):
        raise MelanalysisError(f"{labels.name}: {problems[0].reason if problems else 'It names no photograph.'}")

    diagnosed = any(
        table.columns.diagnosis and table.links
        for table in (*tables.values(), *(adding_to.tables.values() if adding_to is not None and tables else ()))
    )
    if diagnosed and len({photograph.folder for photograph in photographs}) == 1:
        # Beside a table of diagnoses, one folder around everything is the name of the study.
        photographs = [replace(photograph, folder="") for photograph in photographs]
    dataset = Dataset(
        name,
        tuple(photographs),
        tables,
        tuple(sorted(skipped + unread + problems, key=lambda skip: (skip.clutter, skip.file))),
        credit=_credit(credits),
    )
    return _with_kinds(dataset)


def _credit(files: Sequence[SourceFile]) -> str:
    return "\n\n".join(dict.fromkeys(as_text(entry.file.read()).strip()[:_LONGEST_CREDIT] for entry in files))


def _table_alone(
    name: str,
    sheets: Sequence[SourceFile],
    known: Sequence[Photograph],
    image_column: str | None,
    skipped: Sequence[Skipped],
    credit: str,
) -> Dataset:
    tables, unread = _read_tables(sheets, NameIndex([]), image_column, alone=True)
    if not tables:
        raise MelanalysisError(_nothing_found(name, [*skipped, *unread]))
    lesions, tables = lesions_in_rows(tables, known)
    unread += [
        Skipped(key, "None of its columns names these lesions or their patients.")
        for key, table in tables.items()
        if not (table.links or known)
    ]
    return Dataset(name, tuple(lesions), tables, (*skipped, *unread), credit=credit)


def _awaiting_masks(known: Sequence[Photograph], pictures: Sequence[Picture]) -> list[Picture]:
    """The photographs of a data set that have not come again, and for which a mask may have."""
    came = {names.subject(p.name) for p in pictures if p.info.tones == "colour" and not names.named_as_mask(p.name)}
    return [
        Picture(p.image, p.file, PictureInfo(*p.size, p.turn, "colour", "A photograph."))
        for p in known
        if not p.mask_name and names.subject(p.image) not in came
    ]


def _photographs(
    pictures: Sequence[Picture], waiting: Sequence[Picture], source_name: str, named: Mapping[str, Sequence[NamedMask]]
) -> tuple[list[Photograph], list[Skipped]]:
    """Those among the pictures, and those of ``waiting`` that get a mask."""
    lesions, left_over = pair_every_mask([*pictures, *waiting], named)
    known = set(waiting)
    lesions = [pairs for pairs in lesions if pairs[0].photograph not in known or pairs[0].mask]
    images = [pairs[0].photograph.name for pairs in lesions if pairs[0].photograph not in known]
    folders = dict(zip(images, folder_labels(images, source_name), strict=True)) if images else {}
    unusable = {names.subject(skip.file): skip.reason for skip in left_over if not skip.clutter}
    photographs = [
        Photograph(
            (picture := pair.photograph).name,
            picture.file,
            (picture.info.width, picture.info.height),
            pair.mask.file if pair.mask else None,
            pair.mask_turn,
            folders.get(picture.name, "") if len(pairs) == 1 else "",  # it does not say which of several is meant
            turn=picture.info.turn,
            mask_name=pair.mask.name if pair.mask and len(pairs) > 1 else "",
            mask_automatic=bool(pair.mask and pair.mask.info.automatic),
            fingerprint=picture.info.fingerprint,
            mask_problem="" if pair.mask else pair.problem or unusable.get(names.subject(picture.name), ""),
        )
        for pairs in lesions
        for pair in pairs
    ]
    return photographs, left_over


def _read_exported(manifests: Sequence[SourceFile], files: Sequence[SourceFile], name: str) -> Dataset:
    by_name = {entry.name: entry.file for entry in files}

    def read(entry: SourceFile) -> Dataset:
        def locate(sha256: str, manifest: dict[str, Any]) -> FileRef:
            place = entry.name.removesuffix(EXPORTED_MANIFEST) + manifest["places"][sha256]
            if place not in by_name:
                raise MelanalysisError(f"This exported data set is incomplete: {place} is missing.")
            return replace(by_name[place], sha256=sha256)

        dataset = read_manifest(entry.file.read(), locate)
        return replace(dataset, key=dataset.key or "exported")

    datasets = [read(entry) for entry in manifests]
    return datasets[0] if len(datasets) == 1 else replace(combined(datasets, name), key=datasets[0].key)


def _read_tables(
    files: Sequence[SourceFile], index: NameIndex, image_column: str | None, alone: bool = False
) -> tuple[dict[str, Table], list[Skipped]]:
    """A table must name photographs, lesions or patients. One that comes ``alone`` need only give diagnoses."""

    def is_of_use(table: Table, notes: bool) -> bool:
        columns = table.columns
        listing = alone and len(table.titles) > 1 and (columns.diagnosis or not notes)
        return bool(columns.images or columns.patient or columns.lesion or listing)

    tables, skipped, grids = {}, [], {}
    for entry in files:
        try:
            grids[entry] = [grid for grid in read_sheets(entry.file.read()) if grid]
        except MelanalysisError as error:
            skipped.append(Skipped(entry.name, str(error), entry.name.casefold().endswith(".txt")))
    dictionary = read_dictionary(grid for own in grids.values() for grid in own)
    for entry, own in grids.items():
        notes = entry.name.casefold().endswith(".txt")
        if own and all(map(is_dictionary, own)) and len(files) > 1:
            skipped.append(Skipped(entry.name, "It is read as a REDCap data dictionary.", True))
            continue
        try:
            sheets = [
                read_table(grid, index, entry.name, image_column, dictionary) for grid in own if not is_dictionary(grid)
            ]
        except AmbiguityError:
            raise
        except MelanalysisError as error:
            skipped.append(Skipped(entry.name, str(error), notes))
            continue
        useful = [table for table in sheets if table and is_of_use(table, notes)]
        for number, table in enumerate(useful, start=1):
            name = entry.name if number == 1 else f"{entry.name}, sheet {number}"
            tables[name] = replace(table, file=name)
        if not useful:
            skipped.append(Skipped(entry.name, "None of its columns names a photograph, a lesion or a patient.", notes))
    return without_opinions(tables), skipped


def _named_in_other_columns(tables: Mapping[str, Table], index: NameIndex, image_column: str) -> set[str]:
    chosen = [table for table in tables.values() if list(map(words, table.columns.images)) == [words(image_column)]]
    if not chosen:
        titles = ", ".join(dict.fromkeys(title for table in tables.values() for title in table.titles))
        raise MelanalysisError(f"No label table has a column “{image_column}”. Their columns are: {titles or 'none'}.")
    return set.intersection(*(named_only_by_others(table, index) for table in chosen))


def _with_kinds(dataset: Dataset) -> Dataset:
    """With its kind of photograph, if the files name one for all; or with each photograph's, if they name both."""
    image_columns = [title for table in dataset.tables.values() for title in table.columns.images]
    kinds = {p.id: kind_of(p.image, dataset.labellings[""].row_of(p), image_columns) for p in dataset.photographs}
    if len(named := set(kinds.values()) - {""}) == 1:
        # Beside "12_dermoscopy.jpg", "12.jpg" is the other kind.
        marked = {names.without_kind(names.subject(p.image)) for p in dataset.photographs if kinds[p.id]}
        (other,) = set(KINDS) - named
        kinds |= {
            p.id: other for p in dataset.photographs if not kinds[p.id] and words(names.subject(p.image)) in marked
        }
    if set(KINDS) <= set(kinds.values()):
        return replace(dataset, photographs=tuple(replace(p, kind=kinds[p.id]) for p in dataset.photographs))
    return replace(dataset, kind=named.pop() if named and all(kinds.values()) else "")


def _nothing_found(source: str, skipped: Sequence[Skipped]) -> str:
    problems = [skip for skip in skipped if not skip.clutter] or skipped
    if not problems:
        return f"There are no photographs in {source}. Choose a folder or zip that holds photographs and masks."
    reason, count = Counter(skip.reason for skip in problems).most_common(1)[0]
    example = next(skip.file for skip in problems if skip.reason == reason)
    others = f" and {count - 1} more" if count > 1 else ""
    return f"There is no usable photograph in {source}. {example}{others}: {reason}"
