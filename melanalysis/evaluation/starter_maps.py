"""How the starters' colour maps did on held-out lesions. ``training/starters.py`` measures it."""

import json
from dataclasses import dataclass

from melanalysis.evaluation.intervals import Estimate
from melanalysis.resources import resource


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


def starter_record(name: str) -> StarterRecord:
    saved = json.loads(resource("data/starter-maps.json").read_bytes())[name]
    estimates = {key: Estimate(**value) for key, value in saved.items() if isinstance(value, dict)}
    return StarterRecord(**(saved | estimates))
