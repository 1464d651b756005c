"""Tables without photographs: each lesion is a row, or the rows that its readers have filled in."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from melanalysis.datasets import titles
from melanalysis.datasets.diagnoses import is_unknown
from melanalysis.datasets.groups import identity
from melanalysis.datasets.photograph import NO_SIZE, Photograph
from melanalysis.datasets.reading.linking import linked
from melanalysis.datasets.table import Row, Table
from melanalysis.errors import MelanalysisError
from melanalysis.storage.files import FileRef, digest


def lesions_in_rows(
    tables: Mapping[str, Table], known: Sequence[Photograph] = ()
) -> tuple[list[Photograph], dict[str, Table]]:
    """A record without a file for each lesion that is not ``known``, and the tables, linked to all of them.

    The tables that give a diagnosis list the lesions. The others are joined to those by their ids.
    """
    tables = {name: _with_names(table) for name, table in tables.items()}
    listing = [name for name, table in tables.items() if table.columns.diagnosis]
    if not (listing or known):
        listing = [max(tables, key=lambda name: len(tables[name].rows))]
    ids, new = {identity(record.image): record.id for record in known}, []
    for name in listing:
        table, links = tables[name], defaultdict(list)
        if known and not (table.columns.images or table.columns.lesion):
            raise MelanalysisError(
                f"{name} has no column of lesion ids, so its rows cannot be matched with those here. "
                "Import it as a new data set."
            )
        sheet = digest(json.dumps(table.rows).encode())
        for number, row in enumerate(table.rows):
            unnamed = f"{f'{name}, ' if len(listing) > 1 or known else ''}row {number + 1}"
            if (key := identity(image := _name_of(table, row) or unnamed)) not in ids:
                # Ids sort as the rows do, so that resamples do not depend on how the sheet is spelt.
                ids[key], file = f"{sheet[:8]}{number:07}", FileRef("", sha256=digest(f"{sheet}{number}".encode()))
                new.append(Photograph(image, file, NO_SIZE, kept_id=ids[key]))
            links[ids[key]].append(number)
        tables[name] = replace(table, links={key: tuple(numbers) for key, numbers in links.items()})
    return new, linked(tables, new)[0] if tables.keys() - listing else tables


def _name_of(table: Table, row: Row) -> str:
    """Lesion numbers may start again for each patient."""
    columns = table.columns
    naming = columns.images[:1] or ((columns.patient, columns.lesion) if columns.lesion else ())
    if not naming or is_unknown(row[naming[-1] or ""]):
        return ""
    return ", ".join(row[title] for title in naming if title and row[title])


def _with_names(table: Table) -> Table:
    """Failing a column of files or lesions: one of ids that no two rows share, or none of one reader's do."""
    columns, rows = table.columns, table.rows
    if columns.images or columns.lesion:
        return table
    readers = [title for title in table.titles if titles.says(title, "staff") and title not in columns.diagnosis]
    for title in table.titles:
        if title != columns.patient and (not titles.says(title, "id") or titles.says(title, "staff", "a quantity")):
            continue
        count = len({identity(row[title]) for row in rows})
        read_again = (
            3 * count <= 2 * len(rows)
            and len({(identity(row[title]), *(row[x] for x in columns.diagnosis)) for row in rows}) == count
            and any(len({(identity(row[title]), row[reader]) for row in rows}) == len(rows) for reader in readers)
        )
        if read_again or (count == len(rows) and title != columns.patient):
            return replace(table, columns=replace(columns, lesion=title))
    if reader := next((title for title in readers if _read_the_same_lesions(table, title)), None):
        raise MelanalysisError(
            f"{table.file} seems to list each lesion once for every “{reader}”, and would count it as several. "
            "Add a column “lesion” with its id."
        )
    return table


def _read_the_same_lesions(table: Table, reader: str) -> bool:
    """Whether all readers have the same mixed diagnoses in the same order, which chance would not give."""
    listed = defaultdict(list)
    for row in table.rows:
        listed[row[reader]].append(tuple(row[title] for title in table.columns.diagnosis))
    first, *others = listed.values()
    return len(first) >= 10 and len(set(first)) > 1 and bool(others) and all(own == first for own in others)
