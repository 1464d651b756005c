"""Held-out results for parts of a data set, with counts, so that thin evidence shows."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from melanalysis.datasets.diagnoses import NAMES, is_unknown
from melanalysis.datasets.vocabulary import words
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.intervals import binomial_limits, independent_units
from melanalysis.imaging.lesion import BORDER_KINDS, Lesion
from melanalysis.models.thresholds import Rule

NOT_RECORDED = "not recorded"
_BUILT_IN = ("diagnosis", "source", "skin type", "border")
_MOST_PARTS = 12


def ways_to_part(lesions: Sequence[Lesion]) -> list[str]:
    return list(dict.fromkeys([*_BUILT_IN, *(name for lesion in lesions for name in lesion.columns)]))


def skin_type(lesion: Lesion) -> str:
    """Fitzpatrick's I to VI, as a column records it. It is never guessed from the photograph."""
    recorded = (
        cell for name, cell in lesion.columns.items() if re.search(r"fit[zs]patrick|skin ?type|phototype", words(name))
    )
    found = re.search(r"\b(?:([1-6])|(vi|iv|v|i{1,3}))\b", words(next(recorded, "")))
    return "" if not found else found[2].upper() if found[2] else ("I", "II", "III", "IV", "V", "VI")[int(found[1]) - 1]


def parts_of(lesions: Sequence[Lesion], by: str) -> list[str]:
    """Each lesion's part. Many different numbers become quarters; rare words are pooled."""
    if by not in ways_to_part(lesions):
        raise MelanalysisError(f"There is no column “{by}”. Choose from: {', '.join(ways_to_part(lesions))}.")
    built_in = {
        "diagnosis": lambda x: f"{NAMES.get(x.diagnosis, '')} {x.stage}".strip(),
        "source": lambda x: x.source,
        "skin type": skin_type,
        "border": lambda x: BORDER_KINDS[x.border_kind],
    }
    cells = pd.Series([built_in[by](x) if by in built_in else x.columns.get(by, "") for x in lesions], dtype=object)
    known = cells[~cells.map(is_unknown).astype(bool)]
    if known.nunique() > _MOST_PARTS:
        numbers = pd.to_numeric(known.str.replace(",", "."), errors="coerce")
        if numbers.notna().all():
            quarters = numbers.groupby(pd.qcut(numbers, 4, labels=False, duplicates="drop"))
            known = quarters.transform("min").map("{:g} to ".format) + quarters.transform("max").map("{:g}".format)
        else:
            known = known.where(known.isin(known.value_counts().index[: _MOST_PARTS - 1]), "all others")
    return known.reindex(cells.index, fill_value=NOT_RECORDED).tolist()


def scores_by_part(evaluation: Evaluation, by: str, rule: Rule | None = None) -> pd.DataFrame:
    """``Evaluation.table``, with each lesion's part and group. Those set aside count only under their diagnosis."""
    table = evaluation.table(rule)
    table = table if by == "diagnosis" else table[table["outcome"] != "set aside"]
    known = {x.lesion.id: x.lesion for x in (*evaluation.cohort.lesions, *evaluation.cohort.set_aside)}
    lesions = [known[lesion_id] for lesion_id in table["id"]]
    return table.assign(part=parts_of(lesions, by), group=[lesion.group for lesion in lesions])


def subgroups(evaluation: Evaluation, by: str, rule: Rule | None = None) -> pd.DataFrame:
    """Held-out counts for parts of a data set.

    Parameters
    ----------
    evaluation
        A result of ``evaluate``.
    by
        "diagnosis", "source", "skin type", "border", or a column of the label table.
    rule
        The threshold rule. By default, the evaluation's own.

    Returns
    -------
    A row a part. Intervals are exact binomial ones on the number of patients, with the thresholds held fixed.

    Examples
    --------
    >>> int(ma.subgroups(ma.evaluate("practice"), "diagnosis").loc["Melanoma", "melanomas"])
    48
    """
    rows = {}
    for part, table in scores_by_part(evaluation, by, rule).groupby("part"):
        row: dict[str, float] = {}
        for name, flagged, members in (("melanomas", "found", True), ("others", "flagged", False)):
            own = table[(table["diagnosis"] == "melanoma") == members]
            share = own["above_threshold"].mean() if len(own) else np.nan
            low, high = map(float, binomial_limits(share, independent_units(own["group"].tolist())))
            row |= {
                name: len(own),
                flagged: own["above_threshold"].sum(),
                f"{flagged}_low": low,
                f"{flagged}_high": high,
            }
        rows[part] = row
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(by)
