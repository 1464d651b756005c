"""From a user's word for a model to a scorer."""

from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import Any, Protocol

from melanalysis.errors import MelanalysisError
from melanalysis.features.catalogue import FEATURES, NINETEEN, feature_codes
from melanalysis.models.base import Scorer
from melanalysis.models.column import PREFIX, ColumnScorer
from melanalysis.models.kept import kept_model
from melanalysis.models.registry import MODELS
from melanalysis.models.starters import STARTERS, starter
from melanalysis.models.table_model import EstimatorModel, SingleFeatureModel
from melanalysis.models.trained import FrozenScorer, TrainedModel
from melanalysis.models.tree import TreeModel
from melanalysis.settings import Settings


class Classifier(Protocol):
    """One of scikit-learn's."""

    def fit(self, X: Any, y: Any) -> Any: ...


Model = str | Path | TrainedModel | Scorer | Classifier
Features = Sequence[str] | str | None


def scorer_named(model: Model, settings: Settings = Settings(), features: Features = None) -> Scorer:
    """The one place where a model's name is read.

    Parameters
    ----------
    model
        One of ``MODELS``; one feature's code; ``column:NAME``; a starter; a kept model's key; a file; a finished
        model; a ``Scorer``; or a scikit-learn classifier. Names come before files, in any letter case.
    settings
        The method's constants. A finished model brings its own way of measuring: see the scorer's ``settings``.
    features
        The tree's, or the classifier's.
    """
    if not isinstance(model, str | Path | TrainedModel):
        return _own_scorer(model, settings, features)
    name = "" if isinstance(model, TrainedModel) else str(model).strip().casefold().replace("color", "colour")
    if features is not None:
        if name != "tree":
            raise MelanalysisError("Features can be chosen for the tree only.")
        return TreeModel(settings, feature_codes(features))
    if isinstance(model, TrainedModel):
        return FrozenScorer(model, settings)
    if name.startswith(PREFIX):
        column = str(model).strip()[len(PREFIX) :].strip()
        return ColumnScorer(settings, column.removeprefix("-"), -1 if column.startswith("-") else 1)
    if name in MODELS:
        return MODELS[name](settings)
    if name in map(str.casefold, FEATURES):
        return SingleFeatureModel(settings, feature_codes(name))
    if name in STARTERS:
        return FrozenScorer(starter(name), settings)
    if Path(model).expanduser().is_file():
        return FrozenScorer(TrainedModel.load(model), settings)
    if name.startswith("#"):
        return FrozenScorer(kept_model(name), settings)
    raise MelanalysisError(
        f"There is no model “{model}”. Choose {', '.join([*MODELS, *STARTERS])}, one feature such as F1, "
        "column:NAME, or a file."
    )


def _own_scorer(model: object, settings: Settings, features: Features) -> Scorer:
    if isinstance(model, Scorer) and features is None:
        scorer = copy(model)
        scorer.settings = settings
        return scorer
    from sklearn.base import BaseEstimator, is_classifier  # slow to import

    from melanalysis.models.classifier import LesionClassifier

    if isinstance(model, LesionClassifier):
        return scorer_named(model.model, settings, model.features)
    if isinstance(model, type):
        raise MelanalysisError(f"Pass an instance as the model: {model.__name__}().")
    if isinstance(model, BaseEstimator) and is_classifier(model):
        return EstimatorModel(model, settings, NINETEEN if features is None else feature_codes(features))
    raise MelanalysisError(
        f"A {type(model).__name__} is not a model. Name one, such as “graded”; or pass what train_model returns, a "
        "Scorer, or a scikit-learn classifier with its features. A colour map is applied with predict."
    )


def load_model(source: Model) -> TrainedModel:
    """A finished model.

    Parameters
    ----------
    source
        "clinical" or "dermoscopy" for a starter, a model file's path, or the key of a model kept in the dashboard.

    Examples
    --------
    >>> ma.load_model("clinical").kind
    'clinical'
    """
    scorer = scorer_named(source)
    if isinstance(scorer, FrozenScorer):
        return scorer.trained
    if isinstance(source, str | Path) and Path(source).is_file():  # a file that is named like a kind of model
        return TrainedModel.load(source)
    raise MelanalysisError(f"“{source}” has to be trained first. Name its file, or one of: {', '.join(STARTERS)}.")
