"""How often each named colour is seen in melanomas and in the other lesions, and whether that can be claimed."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd

from melanalysis.colour.names import COLOURS, PRESENT
from melanalysis.evaluation.intervals import Estimate, estimate, limits, rate_limits, ratio, resampled
from melanalysis.features.cohort import Cohort
from melanalysis.resources import resource

MANY = "three or more colours"
LEAST_GROUPS = 8
"""With fewer in a class, resampling understates the doubt, so nothing is claimed."""

_OTHER_CUTS = (0.03, 0.08)
_ENOUGH_GROUPS, _AMPLE_GROUPS = 30, 100

Verdict = Literal["commoner", "rarer", "fragile", "unclear", "too few"]
VERDICTS = {
    "commoner": "Commoner in melanomas",
    "rarer": "Rarer in melanomas",
    "fragile": "Depends on the definition",
    "unclear": "No clear difference",
    "too few": "Too few lesions to say",
}


@dataclass(frozen=True)
class Evidence:
    colour: str
    in_melanomas: Estimate
    in_others: Estimate
    difference: Estimate
    verdict: Verdict
    """``commoner`` or ``rarer`` in melanomas only if the interval leaves out 0 under every naming and cut-off."""


@dataclass(frozen=True)
class ColourRates:
    evidence: dict[str, Evidence]
    others: str
    """What the lesions that melanomas are compared with are called."""
    groups: tuple[int, int]
    """How many patients have a melanoma, and how many one of those others."""
    source: str = ""
    """The public collection that they are from, if they are the starter's."""

    @property
    def are_too_few(self) -> bool:
        """Whether finding no difference would say more about the number of lesions than about the colours."""
        is_clear = any(self.evidence[colour].verdict in ("commoner", "rarer") for colour in COLOURS)
        return min(self.groups) < (_ENOUGH_GROUPS if is_clear else _AMPLE_GROUPS)


@cache
def starter_rates(kind: str) -> ColourRates:
    """Those of public photographs of this kind. ``training/colour_rates.py`` measures them."""
    saved = json.loads(resource("data/colour-rates.json").read_bytes(), object_hook=_restored)
    return ColourRates(**saved[kind or "clinical"])


def _restored(saved: dict) -> object:
    return Estimate(**saved) if "low" in saved else Evidence(**saved) if "verdict" in saved else saved


def shown(shares: np.ndarray, cut: float = PRESENT) -> np.ndarray:
    """(..., 7) from (..., 8) shares: whether each colour is there, and whether three or more are."""
    present = shares[..., : len(COLOURS)] >= cut
    return np.concatenate([present, present.sum(axis=-1, keepdims=True) >= 3], axis=-1)


def weigh_colours(cohort: Cohort, shares: np.ndarray) -> dict[str, Evidence]:
    """For each of ``COLOURS``, and ``MANY``. ``shares`` is the cohort's ``colour_shares``."""
    if not min(cohort.group_counts()):
        unknown = Estimate(np.nan, np.nan, np.nan)
        return {colour: Evidence(colour, unknown, unknown, unknown, "too few") for colour in (*COLOURS, MANY)}
    variants = np.concatenate([shown(shares), *(shown(shares[:, :1], cut) for cut in _OTHER_CUTS)], axis=1)
    table, classes = variants.reshape(len(variants), -1).astype(float), (cohort.melanoma, ~cohort.melanoma)

    def rates_under(weights: np.ndarray) -> np.ndarray:
        rates = [ratio(weights[:, own] @ table[own], weights[:, own].sum(axis=1, keepdims=True)) for own in classes]
        return np.stack(rates, axis=1).reshape(len(weights), 2, *variants.shape[1:])

    rates, groups = resampled(rates_under, cohort.groups, cohort.settings.seed), cohort.group_counts()
    found = {}
    for place, colour in enumerate((*COLOURS, MANY)):
        own = rates[..., place]
        melanomas, others = (
            Estimate(float(own[0, side, 0]), *map(float, rate_limits(own[:, side, 0], groups[side]))) for side in (0, 1)
        )
        gaps = own[:, 0] - own[:, 1]
        verdict = _verdict(*limits(gaps)) if min(groups) >= LEAST_GROUPS else "too few"
        found[colour] = Evidence(colour, melanomas, others, estimate(gaps[:, 0]), verdict)
    return found


def _verdict(low: np.ndarray, high: np.ndarray) -> Verdict:
    if (low > 0).all():
        return "commoner"
    if (high < 0).all():
        return "rarer"
    return "fragile" if low[0] > 0 or high[0] < 0 else "unclear"


def evidence_table(evidence: dict[str, Evidence]) -> pd.DataFrame:
    """A row a colour, in percent."""
    rows = {
        x.colour: {
            f"{name}{end}": 100 * value
            for name, rate in (("melanomas", x.in_melanomas), ("others", x.in_others), ("difference", x.difference))
            for end, value in (("", rate.value), (" low", rate.low), (" high", rate.high))
        }
        | {"verdict": x.verdict}
        for x in evidence.values()
    }
    return pd.DataFrame.from_dict(rows, orient="index")


def evidence_in_words(evidence: dict[str, Evidence], others: str) -> pd.DataFrame:
    """The table as it is printed. ``others`` is what the other lesions are called."""
    rows = [
        (x.colour.capitalize(), x.in_melanomas.percent(), x.in_others.percent(), VERDICTS[x.verdict])
        for x in evidence.values()
    ]
    return pd.DataFrame(rows, columns=["Colour", "Melanomas", f"{others.capitalize()} lesions", "Finding"])
