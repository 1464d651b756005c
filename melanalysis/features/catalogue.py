"""Every feature's name and meaning, from ``data/features.csv``. Docs and dashboard take them from here."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from melanalysis.errors import MelanalysisError
from melanalysis.resources import resource

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Feature:
    feature_set: str
    code: str
    name: str
    heading: str
    """Under which an ``abcd`` score is broken down. F1 and F2 have none, and no part in that score: they follow every
    wobble of the hand that drew the border, so the same measures of a smoothed outline stand in for them."""
    taught: str
    """Whether "more" or "less" of it is taught to point to melanoma, if either is."""
    formula: str
    range: str
    meaning: str

    @property
    def title(self) -> str:
        return f"{self.name} ({self.code})" if self.code in NINETEEN else self.name


_ALL = [Feature(**row) for row in csv.DictReader(resource("data/features.csv").read_text("utf-8").splitlines())]

FEATURES = {feature.code: feature for feature in _ALL if feature.feature_set == "paper"}
CLINICAL = {feature.code: feature for feature in _ALL if feature.feature_set == "clinical"}
BROAD = tuple(code for code, feature in CLINICAL.items() if feature.heading != "Dots, lines and blotches")
"""The clinical features that show at a glance, and in a photograph of any sharpness."""
NINETEEN = tuple(f"F{number}" for number in range(1, 20))
FROM_MAP = ("F4", "F5", "F6")
"""These depend on a trained colour map, so they are worked out again inside every fold."""
MEASURED = tuple(code for code in FEATURES if code not in FROM_MAP)
"""The order of a measurement's values."""


def feature_codes(names: Iterable[str] | str) -> tuple[str, ...]:
    """Codes in the catalogue's order, from codes or names in any letter case."""
    known = {text.casefold(): feature.code for feature in FEATURES.values() for text in (feature.code, feature.name)}
    wanted = [name.strip() for name in (names.split(",") if isinstance(names, str) else names)]
    if unknown := [name for name in wanted if name.casefold() not in known]:
        raise MelanalysisError(f"There is no feature “{unknown[0]}”. Choose from: {', '.join(FEATURES)}.")
    if not wanted:
        raise MelanalysisError("Choose at least one feature.")
    chosen = {known[name.casefold()] for name in wanted}
    return tuple(code for code in FEATURES if code in chosen)


def catalogue() -> "pd.DataFrame":
    """The second paper's features, and the three variegations.

    Returns
    -------
    A row a feature, by its code: name, formula, range and meaning.

    Examples
    --------
    >>> ma.catalogue().loc["F2", "name"]
    'Asymmetry'
    """
    import pandas as pd  # not above, since every worker that measures lesions imports this module

    return pd.DataFrame(FEATURES.values()).set_index("code")[["name", "formula", "range", "meaning"]]
