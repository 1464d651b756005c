"""Photographs that have several rows in one table, such as a row for each reader."""

from collections.abc import Mapping, Sequence

from melanalysis.datasets import titles
from melanalysis.datasets.columns.converting import says_something
from melanalysis.datasets.columns.types import FEWEST_PATIENTS, in_order, level_key
from melanalysis.datasets.table import Row

_MOST_READERS = 50


def differing(rows: Sequence[Row]) -> dict[str, list[str]]:
    """By title, the cells of one photograph's rows, where they do not all say the same."""
    found = {}
    for title in rows[0]:
        said = says_something({row[title] for row in rows})
        if len(set(map(level_key, said))) > 1:
            found[title] = [row[title] for row in rows if row[title] in said]
    return found


def side_by_side(
    repeated: Mapping[str, Sequence[Row]], varying: Sequence[str]
) -> dict[tuple[str, str], dict[str, str]]:
    """A column for each reader, if one column tells every photograph's rows apart.

    Parameters
    ----------
    repeated
        By lesion id, its rows.
    varying
        The titles under which they differ.

    Returns
    -------
    By title and reader, the cells by lesion id.
    """

    def readers_under(title: str) -> set[str]:
        own = [[row.get(title, "") for row in rows] for rows in repeated.values()]
        return set().union(*own) if all(all(cells) and len(set(cells)) == len(cells) for cells in own) else set()

    keys = {title: readers for title in varying if 0 < len(readers := readers_under(title)) <= _MOST_READERS}
    if not keys or len(repeated) < FEWEST_PATIENTS:
        return {}
    key = min(keys, key=lambda title: (not titles.says(title, "opinion"), len(keys[title])))
    return {
        (title, reader): {
            own: row.get(title, "") for own, rows in repeated.items() for row in rows if row[key] == reader
        }
        for title in varying
        if title != key
        for reader in in_order(keys[key])
    }
