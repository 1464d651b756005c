"""Tables as CSV that a spreadsheet opens safely, and as strict JSON."""

import json
import math
from typing import Any

import pandas as pd


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 CSV. A named index becomes a column, and text that a spreadsheet would run gets a leading apostrophe."""
    table = table.reset_index(drop=table.index.name is None)
    text = table.map(_inert).rename(columns=_inert).to_csv(index=False, lineterminator="\n")
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel takes only a marked file for UTF-8


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.reset_index(drop=table.index.name is None).to_dict("records")


def to_json(summary: dict[str, Any]) -> str:
    """Strict JSON: a threshold that flags nothing, or a figure that is undefined, is null."""
    return json.dumps(finite(summary), indent=1, allow_nan=False)


def finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
