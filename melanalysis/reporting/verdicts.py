"""What a model makes of new lesions, in words and as a list. A rank is never worded as a risk."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from melanalysis.datasets.targets import TARGETS
from melanalysis.models.predicting import Assessment
from melanalysis.models.thresholds import Rule
from melanalysis.models.trained import TrainedModel

CAUTION = "This is no diagnosis: an unflagged lesion can still be a cancer."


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
        f"Its {TARGETS[model.target].one} score is {_two_figures(score)}, "
        f"{'above' if score > threshold else 'not above'} the threshold of "
        f"{_two_figures(threshold)}. {source if model.threshold is None else model.threshold_note} It outscores "
        f"{cases:.0f} of 100 known {TARGETS[model.target].many}, and {others:.0f} of 100 other lesions. Each lesion "
        f"is checked for "
        "melanoma and for any skin cancer, so more are flagged than one budget allows."
    )


def scores_list(
    model: TrainedModel,
    assessments: Sequence[Assessment],
    rule: Rule,
    own: Sequence[Mapping[str, str]],
    synthetic: bool,
) -> pd.DataFrame:
    """The table of ``predict`` beside the user's ``own`` cells, rounded, with the highest score first.

    Lesions without a score lead, and then those that are flagged, so that none is overlooked. The index gives each
    row's place in ``assessments``.
    """
    table = model.tabulated(assessments, synthetic, rule).round(2)
    table = table.join(pd.DataFrame(list(own)).rename(columns={title: f"{title} (table)" for title in table}))
    scores = np.array([assessment.score for assessment in assessments], float)
    return table.iloc[np.lexsort((-np.nan_to_num(scores, nan=np.inf), table["verdict"].str.startswith("Not flagged")))]


def _two_figures(score: float) -> str:
    return (f"{score:.0f}" if abs(score) >= 9.95 else f"{score:z.2f}").replace("-", "−")
