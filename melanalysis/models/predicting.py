"""Measuring, checking and scoring photographs. Every score of a new photograph comes from here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd

from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.graded_map import GradedMap
from melanalysis.datasets.dataset import Dataset
from melanalysis.features.clinical import CLINICAL_FEATURES
from melanalysis.features.measuring import MeasuredLesion, measure, with_other_kind
from melanalysis.imaging.lesion import Lesion
from melanalysis.models.base import SavedScorer, Scorer
from melanalysis.models.differential import likeliest
from melanalysis.models.graded import GradedModel
from melanalysis.models.percent_colour import PercentColourModel
from melanalysis.models.screening import Screened, screen
from melanalysis.models.typicality import Typicality
from melanalysis.progress import Progress


@dataclass(frozen=True, eq=False)
class Assessment:
    """One lesion's score, or the reason why it has none."""

    lesion: Lesion
    measured: MeasuredLesion | None
    score: float | None
    problem: str = ""
    doubt: str = ""
    """Why the score may mean little."""
    melanoma_score: float | None = None
    cancer_score: float | None = None
    likeliest: str = ""
    """These three are a starter's."""
    kind: str = ""
    """Of its photograph, if that was known. It says which starter they are from, if the model expects no kind."""


def assessed(
    scorer: Scorer, lesions: Sequence[Lesion], typicality: Typicality | None, progress: Progress, both: bool = False
) -> list[Assessment]:
    """By a fitted scorer, in the lesions' order; from ``both`` kinds of photograph, if so asked."""
    measured, skipped = measure(lesions, scorer.settings, progress)
    if both:
        measured, unpaired = with_other_kind(measured, progress)
        skipped += unpaired
    if typicality:
        CLINICAL_FEATURES.of(measured, progress)
    screened = dict(zip(measured, screen(measured, typicality, progress), strict=True))
    if both:
        others = screen([cast(MeasuredLesion, lesion.other_kind[0]) for lesion in measured], None, progress)
        for lesion, other in zip(measured, others, strict=True):
            said = (
                own or (theirs and f"In its other photograph: {theirs}")
                for own, theirs in zip(screened[lesion], other, strict=True)
            )
            screened[lesion] = Screened(*said)
    scorable = [lesion for lesion in measured if not screened[lesion].problem]
    scorer.prepare(scorable, progress)
    scores = dict(zip(scorable, scorer.decision_function(scorable).tolist(), strict=True)) if scorable else {}
    found = {x.id: Assessment(x, x, scores.get(x), *screened[x]) for x in measured}
    reasons = {skip.file: skip.reason for skip in skipped}
    return [found.get(x.id) or Assessment(x, None, None, reasons[x.name]) for x in lesions]


def with_opinions(
    assessments: Sequence[Assessment], scorer: Scorer, starter: Scorer, progress: Progress
) -> list[Assessment]:
    """With the opinion of the starter that ``scorer`` rests on or, if there is none, of this ``starter``."""
    scored = [x.measured for x in assessments if x.measured and x.score is not None]
    if not scored or (opinion := scorer.opinion(scored)) is None:
        if scorer.settings.measuring() != starter.settings.measuring():
            scored = measure(scored, starter.settings, progress)[0]
            scored = with_other_kind(scored, progress)[0] if starter.parts else scored
        starter.prepare(scored, progress)
        opinion = starter.opinion(scored) if scored else None
    if opinion is None:
        return list(assessments)
    rows = zip(opinion.melanoma.tolist(), opinion.cancer.tolist(), likeliest(opinion.logits), strict=True)
    found = {
        lesion.id: dict(zip(("melanoma_score", "cancer_score", "likeliest"), row, strict=True))
        for lesion, row in zip(scored, rows, strict=True)
    }
    return [replace(x, **cast(dict, found.get(x.lesion.id, {}))) for x in assessments]


def predictions(assessments: Sequence[Assessment], trained_on: Sequence[bool], synthetic: bool) -> pd.DataFrame:
    """The columns of ``predict`` that need no threshold and no known scores."""
    table = pd.DataFrame(
        {
            "image": [x.lesion.image for x in assessments],
            "score": np.array([x.score for x in assessments], float),
            "lesion": [x.lesion.number for x in assessments],
            "border": [x.lesion.border_kind for x in assessments],
            "trained_on": trained_on,
            "problem": [x.problem for x in assessments],
            "doubt": [x.doubt for x in assessments],
        }
    )
    return table.assign(synthetic=True) if synthetic else table


def map_predictions(colour_map: GradedMap | ColourMap, dataset: Dataset, progress: Progress) -> pd.DataFrame:
    """Each lesion's graded colour score, or its percent melanoma colour."""
    scorer: Scorer
    if isinstance(colour_map, GradedMap):
        scorer, saved = GradedModel(colour_map.settings), SavedScorer({}, None, colour_map)
    else:
        scorer, saved = PercentColourModel(colour_map.settings), SavedScorer({}, colour_map, None)
    scorer.restore(saved)
    seen = set(colour_map.photographs)
    trained_on = [lesion.photograph.sha256 in seen for lesion in dataset]
    assessments = assessed(scorer, dataset.lesions, None, progress)
    return predictions(assessments, trained_on, colour_map.synthetic or dataset.synthetic)
