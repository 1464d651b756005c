"""From a sheet to a label table: its header, and the columns that name photographs."""

import re
from collections import defaultdict

from melanalysis.datasets import names, titles
from melanalysis.datasets.columns.numbers import number_in
from melanalysis.datasets.diagnoses import diagnosis_of
from melanalysis.datasets.reading.columns import choose_columns
from melanalysis.datasets.reading.dictionary import NO_DICTIONARY, Dictionary
from melanalysis.datasets.reading.name_index import NameIndex
from melanalysis.datasets.reading.sheets import Grid
from melanalysis.datasets.table import Row, Table
from melanalysis.datasets.vocabulary import words
from melanalysis.errors import AmbiguityError, MelanalysisError

Found = dict[str, frozenset[str]]
"""For each cell of a column, the photographs that it may name."""


def read_table(
    grid: Grid, index: NameIndex, name: str, image_column: str | None = None, dictionary: Dictionary = NO_DICTIONARY
) -> Table | None:
    """None if it has no rows. They are not linked to photographs yet."""
    beside = name[: name.rfind("/") + 1]

    def photographs_in(cell: str) -> frozenset[str]:
        listed = names.has_picture_extension(cell.rstrip("]' ")) or ";" in cell
        return frozenset().union(*(index.find_each(cell, beside) if listed else [index.find(cell, beside)]))

    # A column of measurements is not searched: there may be hundreds of thousands of them.
    found: list[Found] = [
        {
            cell: frozenset() if re.fullmatch(r"-?\d+\.\d{3,}(e.*)?", cell) else photographs_in(cell)
            for cell in set(column)
        }
        for column in zip(*grid, strict=True)
    ]
    first = next((n for n, row in enumerate(grid) if any(found[c][cell] for c, cell in enumerate(row))), None)
    header, body = _split_header(grid, first)
    if not body:
        return None
    header = _aligned(header, body, found)
    declared = {title: dictionary.types[title] for title in header if title in dictionary.types}
    body = [list(map(dictionary.decoded, header, cells)) for cells in body] if dictionary.choices else body
    found = [
        defaultdict(frozenset, {} if title in dictionary.choices else own)
        for title, own in zip(header, found, strict=True)
    ]
    header = list(map(dictionary.title_of, header))
    rows: list[Row] = [dict(zip(header, cells, strict=True)) for cells in body]
    images = _image_columns(rows, dict(zip(header, found, strict=True)), name, image_column)
    columns = choose_columns(images, rows)
    return Table(name, tuple(_with_their_records(rows, columns.images, columns.diagnosis)), columns, declared=declared)


def named_only_by_others(table: Table, index: NameIndex) -> set[str]:
    """The photographs that it names in other columns than those chosen. An age may equal a file's name by chance."""
    named = {
        title: {
            image
            for cell in {row[title] for row in table.rows}
            if title in table.columns.images or re.search(r"[^\d.,]", cell) or titles.says(title, "photograph")
            for image in index.find(cell)
        }
        for title in table.titles
        if title in table.columns.images or not (titles.names_patient(title) or titles.names_lesion(title))
    }
    return set().union(*named.values()).difference(*(named[title] for title in table.columns.images))


def _split_header(grid: Grid, first_match: int | None) -> tuple[list[str], Grid]:
    """The header is the row above the first photograph that most looks like one: titles and legends come before it."""

    def likeness(number: int) -> tuple[bool, int, int]:
        filled, known = sum(map(bool, grid[number])), sum(map(titles.is_title, grid[number]))
        return known > 0, filled, known

    def is_data(row: list[str]) -> bool:
        if first_match is None:
            return _is_like_the_rest(row, grid)
        pairs = list(zip(row, grid[first_match], strict=True))
        alike = any(re.search(r"\d", a) and re.sub(r"\d+", "0", a) == re.sub(r"\d+", "0", b) for a, b in pairs)
        named = [diagnosis_of(b) for a, b in pairs if diagnosis_of(a)]
        return alike or (len(row) == 2 and not any(map(titles.is_title, row)) and bool(named) and all(named))

    candidates = range(min(len(grid), 10) if first_match is None else min(first_match, 100))
    above = [n for n in candidates if sum(map(bool, grid[n])) > 1 and not is_data(grid[n])]
    number = max(above if first_match is None else above[::-1], key=likeness, default=-1)
    header: list[str] = []
    for place, cell in enumerate(grid[number] if above else [""] * len(grid[0]), start=1):
        header.append(cell if cell and cell not in header else f"{cell or 'column'} {place}")
    return header, [row for row in grid[number + 1 :] if row != grid[number] or not above]


def _is_like_the_rest(row: list[str], grid: Grid) -> bool:
    """Whether its cells recur in their columns, or differ only in their digits, as titles do not."""

    def shape(cell: str) -> str:
        return "file" if names.has_picture_extension(cell) else re.sub(r"[\d.,]+", "0", cell)

    others = [other for other in grid[:100] if other != row]
    usual = [any(shape(other[place]) == shape(cell) for other in others) for place, cell in enumerate(row) if cell]
    return 2 * sum(usual) > len(usual) if any(map(titles.is_title, row)) else any(usual) or len(others) < 5


def _aligned(header: list[str], body: Grid, found: list[Found]) -> list[str]:
    """A header that is one cell short lacks its last title or, where R has written row names, its first."""
    *given, last = header
    firsts = [row[0] for row in body]
    if last != f"column {len(header)}" or header[0] == "column 1" or len(body) < 2:
        return header
    if len(set(firsts)) < len(firsts) or not all(firsts) or not all(row[-1] for row in body):
        return header
    holdings = [
        {
            "photograph": any(own.values()),
            "diagnosis": any(map(diagnosis_of, set(cells))),
            "age": sum(0 <= number_in(cell) <= 120 for cell in cells) > len(cells) / 2,
            "sex": len(set(cells)) <= 3,
        }
        for own, cells in zip(found, zip(*body, strict=True), strict=True)
    ]

    def fit(candidate: list[str]) -> int:
        pairs = zip(candidate, holdings, strict=True)
        return sum(holds for title, own in pairs for means, holds in own.items() if titles.says(title, means))

    shifted = ["column 1", *given]
    if fit(shifted) == fit(header):
        raise MelanalysisError(
            "Its header is one cell short. Is it the first column that has no title, as where R writes row names, or "
            "the last? Give that column a title."
        )
    return max(header, shifted, key=fit)


def _image_columns(rows: list[Row], found: dict[str, Found], name: str, wanted: str | None) -> tuple[str, ...]:
    if chosen := [title for title in found if wanted and words(title) == words(wanted)]:
        return (chosen[0],)
    named = {title: [found[title][row[title]] for row in rows] for title in found}
    sets = {title: frozenset().union(*column) for title, column in named.items()}
    sets |= {title: frozenset() for title in sets if titles.says(title, "something else")}  # an age is no file's name
    titled = [title for title in found if titles.says(title, "photograph")]
    most = max(map(len, sets.values()))
    rivals = [title for title in found if 2 * len(sets[title]) > most]
    rivals = [title for title in rivals if title in titled] or rivals
    best = max(rivals, key=lambda title: len(sets[title]), default=None)
    if best is None:
        files = [title for title in found if any(names.has_picture_extension(row[title]) for row in rows)]
        return tuple(files or [title for title in titled if len({row[title] for row in rows}) == len(rows)][:1])

    def bare(title: str) -> str:
        return re.sub(r"\d", "", " ".join(names.setting(f"{names.without_kind(title)}/x"))).strip()

    # "image 1" and "image 2", or "clinic" and "derm", are further photographs of a row's lesion.
    further = [
        title for title in found if sets[title] and sets[title].isdisjoint(sets[best]) and bare(title) == bare(best)
    ]
    differing = [
        title
        for title in rivals
        if title not in further and any(a and b and a != b for a, b in zip(named[best], named[title], strict=True))
    ]
    if differing:
        choices = [title for title in found if title in (best, *differing)]
        raise AmbiguityError(f"Several columns of {name} name photographs. Which is meant?", "image_column", choices)
    return tuple(title for title in found if title in (best, *further))


def _with_their_records(rows: list[Row], images: tuple[str, ...], diagnosis: tuple[str, ...]) -> list[Row]:
    """REDCap gives what is known of a patient once, in a row of its own beside those of the lesions."""
    record, *others = rows[0]
    if not any(re.search(r"repeat (instrument|instance)|event name", words(title)) for title in others):
        return rows
    known: dict[str, dict[str, str]] = {}
    for row in rows:
        if not any(row[title] for title in images):
            known.setdefault(row[record], {}).update(
                {t: cell for t, cell in row.items() if cell and t not in diagnosis}
            )
    return [{title: cell or known.get(row[record], {}).get(title, "") for title, cell in row.items()} for row in rows]
