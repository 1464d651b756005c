"""The kinds of score that can be trained."""

from collections.abc import Iterable

from melanalysis.features.catalogue import FEATURES
from melanalysis.models.abcd import AbcdModel, DeepModel
from melanalysis.models.base import Scorer
from melanalysis.models.graded import GradedModel
from melanalysis.models.percent_colour import PercentColourModel
from melanalysis.models.tree import TreeModel
from melanalysis.settings import SECTIONS, Settings

MODELS: dict[str, type[Scorer]] = {
    "graded": GradedModel,
    "colour": PercentColourModel,
    "tree": TreeModel,
    "abcd": AbcdModel,
    "deep": DeepModel,
}


def default_model(settings: Settings, named: Iterable[str] = ()) -> str:
    """The graded map, unless the settings ask for the paper's: by its protocol, or by one of its constants.

    A constant that the user has ``named`` counts even at its default, so that a sweep over it keeps to one model.
    """
    asked = {*settings.changed(), *named}.intersection(SECTIONS["The paper's map"])
    return "colour" if settings.published or asked else "graded"


def title_of(name: str) -> str:
    return MODELS[name].title if name in MODELS else FEATURES[name].title
