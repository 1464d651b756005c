"""The finished models that ship."""

from functools import cache

from melanalysis.features.measuring import MeasuredLesion
from melanalysis.models.trained import TrainedModel
from melanalysis.resources import resource

STARTERS = {"clinical": "clinical", "dermoscopy": "dermoscopic"}
"""Each with the kind of photograph that it expects."""


@cache
def starter(name: str) -> TrainedModel:
    return TrainedModel.load(resource(f"data/{name}.model"))


def starter_for(kind: str) -> str:
    return next((name for name, expected in STARTERS.items() if expected == kind), "clinical")


def apparent_kind(lesion: MeasuredLesion) -> str:
    """The kind of the starter whose training lesions it is clearly nearer to, or nothing. It is a hint, no more."""
    clinical, dermoscopic = (starter(name).typicality.distances([lesion])[0] for name in STARTERS)
    return "dermoscopic" if clinical > dermoscopic else "clinical" if clinical < 0.8 * dermoscopic else ""
