"""How each column is read, as a table for the data set's owner."""

from collections import Counter

import numpy as np
import pandas as pd

from melanalysis.datasets.columns.converting import Value
from melanalysis.datasets.columns.types import MOST_LEVELS, ColumnType, in_order
from melanalysis.datasets.dataset import Dataset

_MOST_LISTED = 6


def columns_table(dataset: Dataset) -> pd.DataFrame:
    """A row a column: its type, its range or levels, the counts for a small chart, and what is missing or open."""
    cells, ids = dataset.cells, {lesion.id for lesion in dataset}
    asked = {question.title: question.text for question in reversed(dataset.questions)}
    rows = {}
    for title, found in cells.types.items():
        values = [value for x, value in zip(cells.lesions, cells.values(title), strict=True) if x.id in ids]
        known = [value for value in values if value.text]
        variable = cells.variables.get(f"{title} (table)") or cells.variables[title]
        reader = [f"the rows of {cells.apart[title][1]}"] if title in cells.apart else []
        described, counts = _described(known, found) if known else ("", [])
        unreadable = [cell for key, cell in cells.unreadable(title).items() if key in ids]
        rows[title] = (
            *(
                found.kind,
                "; ".join(filter(None, (described, variable.scale, *variable.notes, *reader))),
                counts,
                len(values) - len(known),
            ),
            *(_listed([f"“{cell}”" for cell in dict.fromkeys(unreadable)]), asked.get(title, "")),
        )
    names = ["type", "values", "counts", "missing", "unreadable", "question"]
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="column"), names)


def _described(known: list[Value], found: ColumnType) -> tuple[str, list[int]]:
    counts = Counter(value.text for value in known)
    if found.kind == "category":
        levels = in_order(counts, [*found.order, *found.codes.values()])
        return _listed(levels), [counts[level] for level in levels]
    if found.kind not in ("number", "date"):
        return f"{len(counts):,} different", []
    numbers = np.array([value.number for value in known]) / (10_000 if found.kind == "date" else 1)
    bars = np.histogram(numbers, min(MOST_LEVELS, len(counts)))[0].tolist()
    if found.kind == "date":
        return f"{int(numbers.min())} to {int(numbers.max())}", bars
    return f"{numbers.min():.6g} to {numbers.max():.6g}{'' if found.unit == '%' else ' '}{found.unit}".strip(), bars


def _listed(items: list[str]) -> str:
    more = f" and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(items[:_MOST_LISTED]) + more
