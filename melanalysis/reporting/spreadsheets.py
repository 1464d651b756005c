"""Tables as CSV that a spreadsheet opens safely."""

import pandas as pd


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 CSV. A named index becomes a column, and text that a spreadsheet would run gets a leading apostrophe."""
    table = table.reset_index(drop=table.index.name is None)
    return table.map(_inert).rename(columns=_inert).to_csv(index=False, lineterminator="\n").encode()


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
