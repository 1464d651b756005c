"""A sheet that has most of an earlier one's rows takes its place, so that a growing sheet is kept once."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import replace

from melanalysis.datasets import edits
from melanalysis.datasets.combining import with_table_keys
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.diagnoses import BENIGN, CANCERS, diagnosis_of
from melanalysis.datasets.labelling import Labelling
from melanalysis.datasets.table import Columns, Row, Table


def without_stale_rows(before: Dataset, merged: Dataset) -> tuple[Dataset, dict[str, str]]:
    """A row that only repeats what a much shorter sheet has corrected since undoes nothing, unless it is graver.

    Returns the data set with those cells emptied and, by photograph id, what they said.
    """
    tables, roles, stale = dict(merged.tables), merged.columns(), dict[str, str]()
    origins = {photograph.id: photograph.origin for photograph in before.photographs}
    sheets_of = defaultdict(list)
    for key, table in sorted(before.tables.items(), key=lambda item: item[1].batch):
        for photograph in table.links if roles[key].diagnosis else ():
            sheets_of[photograph].append(key)
    for new in [key for key in tables if key not in before.tables]:
        rows, links = list(tables[new].rows), tables[new].links
        shorter = {key for key, table in before.tables.items() if 2 * len(table.links.keys() & links) <= len(links)}
        for photograph in (key for key in links if len(sheets_of.get(key, ())) > 1):
            labelling, words = before.labellings[origins[photograph]], _said_of(tables[new], roles[new], photograph)
            said, verdict = _meant(words, labelling), labelling.verdicts[photograph]
            earlier = {
                key: _meant(_said_of(before.tables[key], roles[key], photograph), labelling)
                for key in sheets_of[photograph]
            }
            *corrected, latest = [key for key, meant in earlier.items() if meant] or [""]
            if latest not in shorter or said == earlier[latest] or said not in map(earlier.get, corrected):
                continue
            now = verdict.diagnosis, verdict.stage
            if verdict.diagnosis and now not in said and all(_gravity(*one) <= _gravity(*now) for one in said):
                stale[photograph], number = words[0], links[photograph][0]
                rows[number] = {**rows[number], **dict.fromkeys(roles[new].diagnosis, "")}
        tables[new] = replace(tables[new], rows=tuple(rows)) if stale else tables[new]
    return (replace(merged, tables=tables) if stale else merged), stale


def superseded(merged: Dataset, earlier: Collection[str], own_edits: int) -> Dataset:
    """Less the rows of the ``earlier`` tables that a new one overrules in every cell. No lesion changes by it.

    A new table then has the name of any that it has wholly replaced. The last ``own_edits`` edits came with it.
    """
    tables, roles = dict(merged.tables), merged.columns()
    for new in [key for key in tables if key not in earlier]:
        later = _rows_by_subject(tables[new], roles[new])
        for old in [
            key for key in earlier if tables.get(key) is merged.tables[key] and _is_version_of(merged, roles, key, new)
        ]:
            kept = {*_still_saying(tables[old], roles[old], later), *_upgraded(merged, roles, old, new)}
            # Rows that stay may have lost the row that their ids were filled down from.
            tables[old] = merged.answered_tables[old].only_rows(kept)
            if not kept:
                del tables[old]

    freed = {key: table.file for key, table in tables.items() if key not in earlier and table.file not in tables}
    freed = {key: name for key, name in freed.items() if key != name}
    kept_edits, own = merged.edits[: len(merged.edits) - own_edits], merged.edits[len(merged.edits) - own_edits :]
    renamed = with_table_keys(replace(merged, tables=tables, edits=own), freed)
    # What was chosen for the table that had the name does not pass to this one unseen.
    chosen = {key for edit in kept_edits if edit.subject == "columns" for key in edit.values}
    again = [edits.set_columns(name, roles[key]) for key, name in freed.items() if name in chosen]
    return replace(renamed, edits=(*kept_edits, *renamed.edits, *again))


def _said_of(table: Table, columns: Columns, photograph: str) -> list[str]:
    """Its row's words for a diagnosis, or for having none."""
    row = table.rows[table.links[photograph][0]]
    return [*(claim.text for claim in columns.claims(row)), *columns.withdrawn(row).values()]


def _meant(words: list[str], labelling: Labelling) -> set[tuple[str | None, str]]:
    """Each diagnosis with its stage, however it is spelt."""
    meanings = map(labelling.meaning, words)
    return {(meaning.diagnosis, meaning.stage) if meaning else (None, "") for meaning in meanings}


def _upgraded(merged: Dataset, roles: Mapping[str, Columns], old: str, new: str) -> Iterator[int]:
    """The old rows that a short sheet corrects, other than to a benign diagnosis. They give a stale row away."""
    earlier, later = merged.tables[old], merged.tables[new]
    if 2 * len(later.links) <= len(merged.photographs):
        for photograph in earlier.links.keys() & later.links.keys():
            then, now = _said_of(earlier, roles[old], photograph), _said_of(later, roles[new], photograph)
            if then and then != now and any(diagnosis_of(text) not in BENIGN for text in now):
                yield earlier.links[photograph][0]


def _gravity(diagnosis: str | None, stage: str) -> int:
    if diagnosis == "melanoma":
        return 3 if stage == "invasive" else 2
    return 1 if diagnosis in CANCERS else 0


def _is_version_of(dataset: Dataset, roles: Mapping[str, Columns], old: str, new: str) -> bool:
    """Whether the new table has a row for most of what the old one is about."""
    if not _plays_same_parts(roles[old], roles[new]):
        return False
    earlier, later = (set(_subjects(dataset.tables[key], roles[key])) for key in (old, new))
    return 2 * len(earlier & later) > len(earlier)


def _plays_same_parts(old: Columns, new: Columns) -> bool:
    return (
        (old.images, old.lesion) == (new.images, new.lesion)
        and old.patient in (None, new.patient)
        and set(old.diagnosis) <= set(new.diagnosis)
        and set(old.further_ids) <= set(new.further_ids)
    )


def _subjects(table: Table, columns: Columns) -> list[Hashable]:
    """What each row is about: its photographs or, while it has none, the cells that would name them."""
    naming = columns.images or tuple(filter(None, (columns.patient, columns.lesion)))
    return [
        own or ("", *(row[title] for title in naming))
        for row, own in zip(table.rows, table.photographs_by_row(), strict=True)
    ]


def _rows_by_subject(table: Table, columns: Columns) -> dict[Hashable, list[Row]]:
    rows = defaultdict(list)
    for subject, row in zip(_subjects(table, columns), table.rows, strict=True):
        rows[subject].append(row)
    return rows


def _still_saying(table: Table, columns: Columns, later: dict[Hashable, list[Row]]) -> list[int]:
    """The numbers of the rows that the later ones leave something to."""
    own = _rows_by_subject(table, columns)

    def is_overruled(row: Row, subject: Hashable) -> bool:
        filled, rivals = [(title, cell) for title, cell in row.items() if cell], later.get(subject, [])
        if len(own[subject]) == len(rivals) == 1:
            return all(rivals[0].get(title) for title, _ in filled)
        return any(all(rival.get(title) == cell for title, cell in filled) for rival in rivals)

    rows = zip(table.rows, _subjects(table, columns), strict=True)
    return [number for number, (row, subject) in enumerate(rows) if not is_overruled(row, subject)]
