"""Opening data sets of format version 2, in which a later table did not always overrule an earlier one.

A row that repeated an older one corrected nothing, and "pending" under another file name withdrew nothing. Such
cells are emptied, so that today's rule gives the same lesions.
"""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from melanalysis.datasets import names
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.diagnoses import is_unknown
from melanalysis.datasets.edits import word_key
from melanalysis.datasets.table import Row


class _Said(NamedTuple):
    file: str
    row: Row
    claims: frozenset[tuple[int, str]]
    since: int
    """The addition that first made its claims."""


def with_same_meaning(dataset: Dataset) -> Dataset:
    tables, roles = dict(dataset.tables), dataset.columns()
    if not any(table.batch for table in tables.values()):
        return dataset
    history: dict[str, list[_Said]] = defaultdict(list)
    for key, table in sorted(tables.items(), key=lambda item: item[1].batch):
        rows = list(table.rows)
        for photograph, numbers in table.links.items():
            earlier = history[photograph][:]
            for number in numbers:
                row = table.rows[number]
                claims = frozenset((claim.standing, word_key(claim.text)) for claim in roles[key].claims(row))
                own = [said for said in earlier if names.stem(said.file) == names.stem(table.file)]
                since = max((said.since for said in own[-1:] or earlier if said.claims == claims), default=table.batch)
                history[photograph].append(_Said(table.file, row, claims, since))
                if earlier and table.batch:
                    rows[number] = _rewritten(history[photograph][-1], earlier, roles[key].diagnosis)
        tables[key] = replace(table, rows=tuple(rows))
    return replace(dataset, tables=tables)


def _rewritten(said: _Said, earlier: list[_Said], diagnosis: tuple[str, ...]) -> Row:
    in_force = {one.file: one for one in earlier if one.file != said.file}
    rivals = [one for one in in_force.values() if one.claims]
    void = [
        title for title in diagnosis for one in rivals if is_unknown(said.row.get(title, "")) or one.since > said.since
    ]
    return {title: "" if title in void else cell for title, cell in said.row.items()}
