"""From a user's word for a model to a scorer."""

from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import Any, Protocol

from melanalysis.datasets.dataset import BOTH, KINDS
from melanalysis.errors import MelanalysisError
from melanalysis.features.catalogue import FEATURES, NINETEEN, feature_codes
from melanalysis.features.cohort import Cohort
from melanalysis.features.embeddings import EMBEDDINGS
from melanalysis.models.adapted import AdaptedModel
from melanalysis.models.base import Scorer
from melanalysis.models.both_kinds import BothKinds
from melanalysis.models.column import PREFIX, ColumnScorer
from melanalysis.models.kept import kept_model
from melanalysis.models.registry import MODELS
from melanalysis.models.starters import TITLES, starter, starter_of
from melanalysis.models.table_model import EstimatorModel, SingleFeatureModel
from melanalysis.models.trained import FrozenScorer, TrainedModel
from melanalysis.models.tree import TreeModel
from melanalysis.settings import Settings

ADAPTING = "adapted:"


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
        One of ``MODELS``; ``adapted:MODEL``; one feature's code; ``column:NAME``; a starter; a kept model's key; a
        file; a finished model; a ``Scorer``; or a scikit-learn classifier. Names come before files, in any letter case.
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
    if name.startswith(ADAPTING):
        first = scorer_named(str(model).strip()[len(ADAPTING) :], settings)
        if why_not := why_not_adapted(first):
            raise MelanalysisError(why_not)
        adapted = AdaptedModel(first.settings).starting_from(first)
        adapted.title = f"{first.fitted.title}, adapted"
        return adapted
    if name in MODELS:
        return MODELS[name](settings)
    if name in map(str.casefold, FEATURES):
        return SingleFeatureModel(settings, feature_codes(name))
    if name in TITLES:
        return FrozenScorer(starter(name), settings)
    if Path(model).expanduser().is_file():
        return FrozenScorer(TrainedModel.load(model), settings)
    if name.startswith("#"):
        return FrozenScorer(kept_model(name), settings)
    raise MelanalysisError(
        f"There is no model “{model}”. Choose {', '.join([*MODELS, *TITLES])}, one feature such as F1, "
        "column:NAME, or a file."
    )


def why_not_adapted(scorer: Scorer) -> str:
    """Why ``adapted:`` cannot start from it, or nothing."""
    if not isinstance(scorer, FrozenScorer) or scorer.trained.kind == BOTH or scorer.score_range:
        return "Only a finished model that scores one kind of photograph in points can be adapted."
    if scorer.settings.measuring() != Settings().measuring():
        return "This model was trained with other settings for measuring, and cannot be adapted."
    return ""


def applied_to(scorer: Scorer, cohort: Cohort) -> tuple[Scorer, Cohort]:
    """The scorer for these lesions' kind of photograph, and those of them that it can score."""
    return _for_kind(scorer, cohort.kind).for_cohort(cohort)


def _for_kind(scorer: Scorer, kind: str) -> Scorer:
    if isinstance(scorer, FrozenScorer):
        return (
            FrozenScorer(scorer.trained.for_kind(kind), scorer.settings)
            if BOTH in (kind, scorer.trained.kind)
            else scorer
        )
    if kind == BOTH and not (scorer.column or isinstance(scorer, BothKinds)):
        if scorer.origin:
            raise MelanalysisError("A model of your own is adapted to one kind of photograph.")
        return BothKinds.of({one: _for_kind(scorer, one) for one in KINDS})
    if isinstance(scorer, AdaptedModel) and scorer.base is None:
        return scorer.starting_from(FrozenScorer(starter_of(kind, EMBEDDINGS in scorer.feature_sets), scorer.settings))
    return scorer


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
        "clinical", "dermoscopy", "clinical-deep" or "dermoscopy-deep" for a starter, a model file's path, or the key of
        a model kept in the dashboard.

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
    raise MelanalysisError(f"“{source}” has to be trained first. Name its file, or one of: {', '.join(TITLES)}.")
