"""What a model makes of new lesions, in words and as a list. A rank is never worded as a risk."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from melanalysis.datasets.targets import TARGETS
from melanalysis.models.predicting import Assessment
from melanalysis.models.thresholds import Rule
from melanalysis.models.trained import TrainedModel

CAUTION = "A lesion that is not flagged can still be a cancer, and this is no diagnosis."


def verdicts(model: TrainedModel, assessments: Sequence[Assessment], rule: Rule) -> list[str]:
    """Flagged or not, and for what. A lesion that passes a search for melanoma may be flagged as another cancer.

    ``rule`` sets a threshold among the known lesions, where a model has none.
    """
    one, threshold = TARGETS[model.target].one, model.threshold_under(rule)
    for_cancer = (
        model.beside().for_target("cancer").threshold_under(model.rule.for_another_score() if model.rule else rule)
    )

    def verdict(assessment: Assessment) -> str:
        if assessment.score is None:
            return "No score"
        if assessment.score > threshold:
            return f"Flagged for {one}"
        if model.target != "cancer" and assessment.cancer_score is not None and assessment.cancer_score > for_cancer:
            return f"Flagged for skin cancer, though not for {one}"
        return f"Not flagged for {one}"

    return list(map(verdict, assessments))


def likeliest_sentence(model: TrainedModel, assessment: Assessment) -> str:
    if not assessment.likeliest:
        return ""
    first, second, third = assessment.likeliest.split(", ")
    whose = "" if model.weighs_diagnoses else ", by the starter"
    return f"Likeliest{whose}: **{first}**, then {second} and {third}."


def threshold_sentence(model: TrainedModel, score: float, rule: Rule) -> str:
    ranks = model.ranks(np.array([score]))[0]
    cases, others = np.where(ranks < 1, ranks.clip(0, 0.99), 1) * 100  # 99.6 is not all of them
    threshold = model.threshold_under(rule)
    source = f"That is {rule} among other clinics' lesions, and may not hold in yours."
    return (
        f"Its score is {_two_figures(score)}, {'above' if score > threshold else 'not above'} the threshold of "
        f"{_two_figures(threshold)}. {source if model.threshold is None else model.threshold_note} It outscores "
        f"{cases:.0f} of 100 known {TARGETS[model.target].many}, and {others:.0f} of 100 other lesions."
    )


def scores_list(
    model: TrainedModel,
    assessments: Sequence[Assessment],
    rule: Rule,
    own: Sequence[Mapping[str, str]],
    synthetic: bool,
) -> pd.DataFrame:
    """The table of ``predict`` beside the user's ``own`` cells, rounded, with the highest score first.

    Lesions without a score lead, so that none is overlooked. The index gives each row's place in ``assessments``.
    """
    table = model.tabulated(assessments, synthetic).round(2)
    table.insert(1, "verdict", verdicts(model, assessments, rule))
    table = table.join(pd.DataFrame(list(own)).rename(columns={title: f"{title} (table)" for title in table}))
    scores = np.array([assessment.score for assessment in assessments], float)
    return table.iloc[np.argsort(-np.nan_to_num(scores, nan=np.inf), kind="stable")]


def _two_figures(score: float) -> str:
    return (f"{score:.0f}" if abs(score) >= 9.95 else f"{score:z.2f}").replace("-", "−")
