"""Finding each photograph's rows: by its name, or else through a patient or lesion that another table gives it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from melanalysis.datasets import names
from melanalysis.datasets.diagnoses import is_unknown
from melanalysis.datasets.groups import identity, patient_in_name
from melanalysis.datasets.photograph import Photograph, Skipped
from melanalysis.datasets.reading.name_index import NameIndex
from melanalysis.datasets.table import Table
from melanalysis.datasets.vocabulary import words


def linked(tables: Mapping[str, Table], photographs: Sequence[Photograph]) -> tuple[dict[str, Table], list[Skipped]]:
    """The tables with every link that can be added, and what is left over. A link that is there is never changed."""
    ids, tables, problems = defaultdict(list), dict(tables), []
    for photograph in photographs:
        ids[photograph.image, photograph.file.sha256].append(photograph.id)
    by_name = defaultdict(list)
    for (image, _), own in ids.items():
        by_name[image].append(own)
    index, waiting = NameIndex(list(by_name)), {}
    for name, table in tables.items():
        namesakes = table.columns.patient and len(by_name) < len(ids)
        patients = _ids_of(photographs, list(tables.values()), "patient", "", from_names=False) if namesakes else {}
        tables[name], waiting[name], unclear = _by_name(table, index, by_name, patients)
        for cell, fitting in unclear.items():
            problems.append(
                Skipped(
                    name, f"Its row for “{cell}” fits {' and '.join(fitting[:3])}. Give its folder, or its patient."
                )
            )
    joining = [name for name, table in tables.items() if not table.columns.images]
    for name in joining * 2:  # a table of patients may hang on a table of lesions
        tables[name] = _by_ids(tables[name], [table for other, table in tables.items() if other != name], photographs)
    # Rows without a file are usual. They matter only where there are also files without a row.
    unnamed = {p.id for p in photographs}.difference(*(table.links for table in tables.values()))
    for name, cells in waiting.items():
        if not tables[name].links and photographs and all(problem.file != name for problem in problems):
            reason = f"None of its columns names a photograph, such as {photographs[0].image.rpartition('/')[2]}."
            problems.append(Skipped(name, f"{reason} Its rows are kept for photographs that come later."))
        elif cells and unnamed:
            problems.append(
                Skipped(name, f"{len(cells):,} of its rows name no photograph, such as “{'”, “'.join(cells[:3])}”.")
            )
    return tables, problems


def _by_name(
    table: Table, index: NameIndex, ids: Mapping[str, list[list[str]]], patients: Mapping[str, str]
) -> tuple[Table, list[str], dict[str, list[str]]]:
    """Also the cells that name no photograph, and those that fit several."""
    beside = table.file[: table.file.rfind("/") + 1]
    links = {photograph: list(numbers) for photograph, numbers in table.links.items()}
    taken = Counter(number for numbers in table.links.values() for number in numbers)
    waiting, unclear = [], {}
    for number, row in enumerate(table.rows):
        cells = [row[title] for title in table.columns.images if row[title]]
        if taken[number] >= sum(len(names.split_names(cell)) for cell in cells):
            continue
        for cell in cells:
            each = index.find_each(cell, beside)
            waiting += [] if each or taken[number] else [cell]
            for images in each:
                fitting = [own for image in images for own in ids[image]]
                if len(fitting) > 1 and (patient := identity(row.get(table.columns.patient or "", ""))):
                    fitting = [own for own in fitting if patients.get(own[0]) == patient] or fitting
                if len(fitting) > 1 and not taken[number]:
                    unclear[cell] = images * (2 if len(images) == 1 else 1)
                for photograph in fitting[0] if len(fitting) == 1 else ():
                    if photograph not in table.links and number not in links.setdefault(photograph, []):
                        links[photograph].append(number)
    return _with_links(table, links), waiting, unclear


def _by_ids(table: Table, others: Sequence[Table], photographs: Sequence[Photograph]) -> Table:
    roles = {role: title for role in ("patient", "lesion") if (title := getattr(table.columns, role))}
    known = {role: _ids_of(photographs, others, role, title) for role, title in roles.items()}
    typed = {role: {identity(row[title]) for row in table.rows} - {""} for role, title in roles.items()}
    shared = [role for role in roles if not typed[role].isdisjoint(known[role].values())]
    rows = defaultdict(list)
    for number, row in enumerate(table.rows):
        if not any(is_unknown(row[roles[role]]) for role in shared):
            rows[tuple(identity(row[roles[role]]) for role in shared)].append(number)
    if shared == ["lesion"]:  # lesion numbers may start again for each patient, and then say nothing alone
        owners = defaultdict(set)
        for photograph, patient in _ids_of(photographs, others, "patient", "", from_names=False).items():
            owners[known["lesion"].get(photograph)].add(patient)
        rows = defaultdict(list, {key: own for key, own in rows.items() if len(owners[key[0]]) < 2})
    keys = {p.id: tuple(known[role].get(p.id, "") for role in shared) for p in photographs if shared}
    return _with_links(table, {photograph: rows[key] for photograph, key in keys.items()} | dict(table.links))


def _ids_of(
    photographs: Sequence[Photograph], tables: Sequence[Table], role: str, title: str, from_names: bool = True
) -> dict[str, str]:
    """Each photograph's patient or lesion: from a column of this title or this role, or else from its folder's name."""
    ids = {}
    for table in tables:
        column = next((own for own in table.titles if words(own) == words(title)), getattr(table.columns, role))
        for photograph, numbers in table.links.items() if column else ():
            if not is_unknown(cell := table.rows[numbers[0]][column]):
                ids[photograph] = identity(cell)
    if ids or not from_names:
        return ids
    in_name = {p.id: patient_in_name(p.image) if role == "patient" else "" for p in photographs}
    return {p.id: in_name[p.id] or identity(("", *names.folders(p.image))[-1]) for p in photographs}


def _with_links(table: Table, links: Mapping[str, Sequence[int]]) -> Table:
    found = {photograph: tuple(numbers) for photograph, numbers in links.items() if numbers}
    return table if found == table.links else replace(table, links=found)
