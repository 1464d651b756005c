"""Training, and scoring new photographs."""

from typing import Any

import pandas as pd

from melanalysis.api.arguments import Data, Source, dataset_of, measured_for, rule_of, settings_of
from melanalysis.api.data import measure
from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.graded_map import GradedMap
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.final_model import finish
from melanalysis.features import measuring
from melanalysis.imaging.lesion import Lesion
from melanalysis.models.graded import GradedModel, train_graded_map
from melanalysis.models.percent_colour import PercentColourModel, train_map
from melanalysis.models.predicting import map_predictions
from melanalysis.models.resolving import Features, Model, load_model, scorer_named
from melanalysis.models.starters import starter_for
from melanalysis.models.thresholds import Rule
from melanalysis.models.trained import TrainedModel
from melanalysis.progress import Progress, silent
from melanalysis.reporting.descriptions import with_card
from melanalysis.reporting.figures.heat_maps import HeatMap
from melanalysis.settings import Settings


def train(
    data: Data,
    settings: Settings | None = None,
    *,
    model: Model = "colour",
    progress: Progress = silent,
    **options: Any,
) -> Any:
    """Learn from all the lesions. To find out how well that works, use ``evaluate``.

    Parameters
    ----------
    data, settings, progress
        As for ``measure``.
    model, **options
        As for ``train_model``.

    Returns
    -------
    For "colour", the paper's ``ColourMap``, and for "graded", a ``GradedMap``. For any other model, or if a threshold
    rule is given, a ``TrainedModel``.

    Examples
    --------
    >>> ma.train("practice", model="graded")
    Graded colour map from 48 melanomas and 82 other lesions (synthetic)
    >>> ma.train("practice", model="abcd", budget=0.2).rule
    Rule(kind='budget', value=0.2)
    """
    scorer = scorer_named(model)
    sets_threshold = not options.keys().isdisjoint(("budget", "cautious", "sensitivity", "threshold", "rule"))
    if sets_threshold or not isinstance(scorer, GradedModel | PercentColourModel):
        return train_model(data, model, settings, progress=progress, **options)
    cohort, graded = measure(data, settings, progress=progress, **options), isinstance(scorer, GradedModel)
    if not graded:
        cohort.require_melanoma("The paper's map")
    cohort.require_one_kind("A colour map")
    cohort.require(2 if graded else 1)
    return (train_graded_map if graded else train_map)(cohort.lesions, cohort.positive, cohort.settings)


def train_model(
    data: Data,
    model: Model = "abcd",
    settings: Settings | None = None,
    *,
    features: Features = None,
    budget: float | None = None,
    cautious: bool = False,
    sensitivity: float | None = None,
    threshold: float | None = None,
    rule: Rule | None = None,
    progress: Progress = silent,
    **changes: Any,
) -> TrainedModel:
    """A finished model with its threshold, to ``save`` or to ``predict`` with.

    Parameters
    ----------
    data, settings, progress, **changes
        As for ``measure``.
    model, features
        As for ``evaluate``. A starter or a saved model is not trained again: its threshold is set on these lesions.
    budget, cautious, sensitivity, threshold, rule
        As for ``evaluate``. With none, the equal-rate threshold.

    Returns
    -------
    A ``TrainedModel``.

    Examples
    --------
    >>> ma.train_model("practice", "graded", budget=0.2).rule
    Rule(kind='budget', value=0.2)
    """
    rule = rule_of(rule, budget, threshold, sensitivity, cautious) or Rule()
    scorer = scorer_named(model, settings_of(data, settings, changes), features)
    return with_card(finish(scorer, measured_for(scorer, data, progress), rule, progress))


def predict(
    data: Source, model: Model | GradedMap | ColourMap | None = None, progress: Progress = silent
) -> pd.DataFrame:
    """A row a lesion, with its score and any ``doubt`` about it, or the ``problem`` that leaves it without one.

    Parameters
    ----------
    data, progress
        As for ``measure``. Diagnoses are not needed.
    model
        A finished model, as for ``load_model``; or a colour map, which has no threshold and gives no ranks. By
        default, the starter for the data's kind of photograph.

    Returns
    -------
    A table, in which ``score`` is for melanoma, ``cancer_score`` for any skin cancer, and ``likeliest`` names three
    diagnoses. The last two are the starter's, unless the model has its own. ``verdict`` says in words whether either
    score flags the lesion. A score means little where ``trained_on``
    is true.

    Examples
    --------
    >>> len(ma.predict("practice", "clinical"))
    140
    """
    dataset = dataset_of(data, progress)
    if isinstance(model, GradedMap | ColourMap):
        return map_predictions(model, dataset, progress)
    return load_model(model or starter_for(dataset.kind)).predict(dataset, progress)


def explain(data: Lesion | Source, model: Model | None = None) -> pd.DataFrame:
    """What each feature adds to one lesion's score, or each colour to its graded score, the weightiest first.

    Parameters
    ----------
    data
        One lesion, or a data set or photograph that holds just one.
    model
        A finished model, as for ``predict``.

    Returns
    -------
    A table with a row a part, whose ``points`` add up to the score.

    Examples
    --------
    >>> ma.explain(ma.load("practice")[0], "clinical").columns.tolist()
    ['heading', 'feature', 'rank', 'points']
    """
    finished, lesion = _scored_alone(data, model)
    if (parts := finished.scorer.explain(lesion)) is None:
        raise MelanalysisError("The papers' scores cannot be explained part by part.")
    return parts.sort_values("points", key=abs, ascending=False)


def heat_map(data: Lesion | Source, model: GradedMap | Model | None = None) -> HeatMap:
    """The points that each pixel's colour adds to one lesion's score.

    Parameters
    ----------
    data
        As for ``explain``.
    model
        A graded map; or a finished model, as for ``predict``. A tree gives colours no points, so it shows those of the
        graded map that it carries.

    Returns
    -------
    A ``HeatMap``.

    Examples
    --------
    >>> ma.heat_map(ma.load("practice")[0], "clinical").picture(200).size
    (200, 200)
    """
    if isinstance(model, GradedMap):
        measured, skipped = measuring.measure([_one_lesion(data)[0]], model.settings)
        if skipped:
            raise MelanalysisError(f"There is no score to explain. {skipped[0].reason}")
        return HeatMap.of(model, measured[0], measured[0].view())
    finished, lesion = _scored_alone(data, model)
    if own := HeatMap.of_score(finished.scorer, lesion, lesion.view()):
        return own
    if finished.graded_map is None:
        raise MelanalysisError("This model has no graded colour map. Train one with the model “graded”.")
    return HeatMap.of(finished.graded_map, lesion, lesion.view())


def _one_lesion(data: Lesion | Source) -> tuple[Lesion, str]:
    """With its kind of photograph, if that is known."""
    if isinstance(data, Lesion):
        return data, ""
    dataset = dataset_of(data)
    if len(dataset) != 1:
        raise MelanalysisError(f"One lesion is explained at a time, and there are {len(dataset):,}. Pass data[0].")
    return dataset[0], dataset.kind


def _scored_alone(data: Lesion | Source, model: Model | None) -> tuple[TrainedModel, measuring.MeasuredLesion]:
    lesion, kind = _one_lesion(data)
    finished = load_model(model or starter_for(kind)).for_kind(kind)
    (assessment,) = finished.assess([lesion], kind)
    if assessment.problem or assessment.measured is None:
        raise MelanalysisError(f"There is no score to explain. {assessment.problem}")
    return finished, assessment.measured
