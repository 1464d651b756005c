"""The starters' colour maps of each diagnosis, and how they did on held-out lesions. ``training/`` makes them."""

import json
from dataclasses import dataclass, replace
from functools import cache

from melanalysis.colour.graded_map import GradedMap
from melanalysis.datasets.targets import target_named
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.intervals import Estimate
from melanalysis.models.starters import STARTERS
from melanalysis.resources import resource
from melanalysis.settings import Settings
from melanalysis.storage import archives

MAPS_FORMAT = ("melanalysis starter maps", 1)


@dataclass(frozen=True)
class StarterRecord:
    collections: str
    """What the maps were trained on."""
    auc: Estimate
    """The graded map's, cross-validated, comparing lesions of the same collection only."""
    paper_auc: Estimate
    gain: Estimate
    elsewhere: str
    """The collection on which a graded map of the other collections does worst."""
    auc_elsewhere: Estimate
    network_gain: Estimate
    """The deep starter's AUC for melanoma, less the plain one's."""


def starter_record(name: str) -> StarterRecord:
    saved = json.loads(resource("data/starter-maps.json").read_bytes())[name]
    estimates = {key: Estimate(**value) for key, value in saved.items() if isinstance(value, dict)}
    return StarterRecord(**(saved | estimates))


@cache
def starter_maps(name: str) -> dict[tuple[str, str], tuple[GradedMap, Estimate]]:
    """By target and what it is compared with, which is empty for benign lesions: the map, and its held-out AUC."""
    maps = {}
    with archives.unpacked(resource(f"data/{name}.maps"), *MAPS_FORMAT) as (header, arrays):
        for number, saved in enumerate(header["maps"]):
            own = GradedMap.from_state(
                saved, {part: arrays[f"{number}/{part}"] for part in ("coefficients", "holders")}
            )
            target, against, auc = (
                target_named(own.settings.target).name,
                own.settings.against,
                Estimate(**saved["auc"]),
            )
            maps[target, against] = own, auc
            if against:
                maps[against, target] = _turned_round(own, replace(own.settings, target=against, against=target)), auc
    return maps


def starter_map(starter: str = "clinical", target: str = "melanoma", against: str = "") -> GradedMap:
    """Which colours mark a diagnosis, in the public photographs that a starter learnt from.

    Parameters
    ----------
    starter
        "clinical" or "dermoscopy".
    target, against
        "cancer" or a diagnosis; and another diagnosis to compare it with, in place of all benign lesions.

    Returns
    -------
    A ``GradedMap``.

    Examples
    --------
    >>> ma.starter_map("dermoscopy", "bcc", against="nevus").settings.against
    'nevus'
    """
    if starter not in STARTERS:
        raise MelanalysisError(f"There is no starter “{starter}” with maps. Choose from: {', '.join(STARTERS)}.")
    maps, pair = starter_maps(starter), (target_named(target).name, target_named(against).name if against else "")
    if pair not in maps:
        known = ", ".join(name for name, other in maps if not other)
        raise MelanalysisError(
            f"The starter has no map of {target} against {against or 'benign lesions'}. It knows: {known}."
        )
    return maps[pair][0]


def _turned_round(own: GradedMap, settings: Settings) -> GradedMap:
    """The same comparison, from the other side."""
    keys = (replace(x, points=-x.points, holders=x.holders[::-1], rates=x.rates[::-1]) for x in own.key_colours)
    return GradedMap(
        settings, -own.coefficients, -own.intercept, own.holders[::-1], own.lesions[::-1], own.skin, tuple(keys)
    )
