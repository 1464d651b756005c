"""The finished models that ship, and their colour maps of each diagnosis."""

from dataclasses import replace
from functools import cache
from typing import cast

from melanalysis.datasets.dataset import BOTH, KINDS
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.models.both_kinds import BothKinds
from melanalysis.models.differential import Differential, starter_title
from melanalysis.models.trained import TrainedModel
from melanalysis.resources import resource

STARTERS = {"clinical": "clinical", "dermoscopy": "dermoscopic"}
"""Each with the kind of photograph that it expects."""
DEEP = "-deep"
"""The ending of a model's name that adds the image network."""
TITLES = {name + end: starter_title(kind, bool(end)) for end in ("", DEEP) for name, kind in STARTERS.items()}


@cache
def starter(name: str) -> TrainedModel:
    return TrainedModel.load(resource(f"data/{name}.model"))


def starter_for(kind: str) -> str:
    return next((name for name, expected in STARTERS.items() if expected == kind), "clinical")


@cache
def starter_of(kind: str, deep: bool = False, target: str = "melanoma") -> TrainedModel:
    """For a kind of photograph, or for both together."""
    if kind != BOTH:
        return starter(starter_for(kind) + DEEP * deep).for_target(target)
    first, second = (starter_of(one, deep, target) for one in KINDS)
    scorer = BothKinds.of(dict(zip(KINDS, (first.scorer, second.scorer), strict=True)))
    scorer.title, known = starter_title(BOTH, deep), cast(Differential, first.scorer).known_scores(both=True)
    card = "The mean of the clinical and the dermoscopy starter's scores."
    seen = first.trained_on | second.trained_on
    return replace(first, scorer=scorer, kind=BOTH, known_scores=known, trained_on=seen, card=card)


def apparent_kind(lesion: MeasuredLesion) -> str:
    """The kind of the starter whose training lesions it is clearly nearer to, or nothing. It is a hint, no more."""
    clinical, dermoscopic = (starter(name).typicality.distances([lesion])[0] for name in STARTERS)
    return "dermoscopic" if clinical > dermoscopic else "clinical" if clinical < 0.8 * dermoscopic else ""
