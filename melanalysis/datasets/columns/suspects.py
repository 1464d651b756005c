"""Numbers in a column that may be no measurements at all: codes for "not recorded", and slips."""

import re
from collections.abc import Mapping

import numpy as np

MISSING_CODE = re.compile(r"-[1-9]|-?(?:9+[6-9]?|88+|77+)(?:\.9+)?")
"""Numbers that are customary for "not recorded"."""

_OLDEST = 115
_WILD_GAP, _WILD_SHARE, _FEWEST_OTHERS = 10, 0.15, 8
"""A few values are wild if they lie this many times the others' range away from them."""


def suspects(times: Mapping[float, int], is_age: bool) -> list[float]:
    """Customary codes far from the other values, impossible ages, and values wildly far from all the rest.

    Parameters
    ----------
    times
        How often each value occurs.
    is_age
        Whether they are ages in years.
    """
    values = np.sort(np.repeat(list(times), list(times.values())))
    impossible = {x for x in times if x < 0 or x > _OLDEST} if is_age and 2 < np.median(values) <= _OLDEST else set()
    codes = {x for x in times if MISSING_CODE.fullmatch(f"{x:.15g}") or (is_age and x == 0)} - impossible
    others = values[~np.isin(values, [*codes, *impossible])]
    if not len(others):
        return []
    wild = _wild(others)
    least, lower, upper, most = np.quantile(others[~np.isin(others, list(wild))], [0, 0.25, 0.75, 1])

    def is_far(code: float) -> bool:
        gap = max(least - code, code - most)
        often = times[code] >= 3 and gap > max((upper - lower) / 2, 2)
        return code < 0 <= least or gap > max(most - least, 2) or often

    return sorted({*impossible, *wild, *filter(is_far, codes)})


def _wild(values: np.ndarray) -> set[float]:
    """Of sorted values. Probabilities may lie anywhere from 0 to 1."""
    found: set[float] = set()
    for side in (values, -values[::-1]) if values[0] < 0 or values[-1] > 1 else ():
        for cut in range(max(_FEWEST_OTHERS, int(len(side) * (1 - _WILD_SHARE))), len(side)):
            spread = side[cut - 1] - side[len(side) // 50]
            if side[cut] - side[cut - 1] > _WILD_GAP * spread and len(np.unique(side[:cut])) >= _FEWEST_OTHERS:
                found |= set((side[cut:] if side is values else -side[cut:]).tolist())
                break
    return found
