"""Models by the names that users give them."""

from collections.abc import Sequence

from melanalysis.errors import MelanalysisError
from melanalysis.features.catalogue import FEATURES, feature_codes
from melanalysis.models.abcd import AbcdModel, DeepModel
from melanalysis.models.base import LesionModel
from melanalysis.models.graded import GradedModel
from melanalysis.models.percent_colour import PercentColourModel
from melanalysis.models.table_model import SingleFeatureModel
from melanalysis.models.tree import TreeModel
from melanalysis.settings import Settings

MODELS: dict[str, type[LesionModel]] = {
    "graded": GradedModel,
    "colour": PercentColourModel,
    "tree": TreeModel,
    "abcd": AbcdModel,
    "deep": DeepModel,
}


_PAPER_MAP_SETTINGS = {
    "bin_width",
    "populated_percent",
    "unpopulated_passes",
    "uncertain_passes",
    "melanoma_margin",
    "benign_margin",
    "region",
    "outer_percent",
    "threshold_step",
}


def default_model(settings: Settings) -> str:
    """The graded map, unless the settings ask for the paper's: by its protocol, or by changing one of its constants."""
    return "colour" if settings.published or _PAPER_MAP_SETTINGS & set(settings.changed()) else "graded"


def model_named(name: str, settings: Settings = Settings(), features: Sequence[str] | str | None = None) -> LesionModel:
    """One of ``MODELS``, or a single feature by its code. ``features`` are the tree's."""
    name = name.strip().casefold().replace("color", "colour")
    if features is not None and name != "tree":
        raise MelanalysisError("Features can be chosen for the tree only.")
    if features is not None:
        return TreeModel(settings, features=feature_codes(features))
    if name in MODELS:
        return MODELS[name](settings)
    if name in map(str.casefold, FEATURES):
        return SingleFeatureModel(settings, features=feature_codes(name))
    raise MelanalysisError(f"There is no model “{name}”. Choose {', '.join(MODELS)}, or one feature, such as F1.")


def title_of(name: str) -> str:
    return MODELS[name].title if name in MODELS else FEATURES[name].title
