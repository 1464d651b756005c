"""How often each named colour is seen in melanomas and in the other lesions, and whether that can be claimed."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from melanalysis.colour.names import COLOURS, PRESENT
from melanalysis.evaluation.intervals import Estimate, estimate, limits, rate_limits, ratio, resampled
from melanalysis.features.cohort import Cohort

MANY = "three or more colours"
LEAST_GROUPS = 8
"""With fewer in a class, resampling understates the doubt, so nothing is claimed."""

_OTHER_CUTS = (0.03, 0.08)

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


def shown(shares: np.ndarray, cut: float = PRESENT) -> np.ndarray:
    """(..., 7) from (..., 8) shares: whether each colour is there, and whether three or more are."""
    present = shares[..., : len(COLOURS)] >= cut
    return np.concatenate([present, present.sum(axis=-1, keepdims=True) >= 3], axis=-1)


def weigh_colours(cohort: Cohort, shares: np.ndarray) -> dict[str, Evidence]:
    """For each of ``COLOURS``, and ``MANY``. ``shares`` is the cohort's ``colour_shares``."""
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
