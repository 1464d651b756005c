"""Whether a lesion is flagged, and by which score."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from melanalysis.datasets.targets import TARGETS
from melanalysis.models.differential import CLASSES
from melanalysis.models.predicting import Assessment
from melanalysis.models.thresholds import Rule

if TYPE_CHECKING:
    from melanalysis.models.trained import TrainedModel


class Verdict(NamedTuple):
    words: str
    model: TrainedModel
    """The one whose score speaks against the lesion or, if none does, the one that was asked."""
    score: float | None
    rule: Rule
    """It sets a threshold among the model's known lesions, if the model has none."""


def verdicts(model: TrainedModel, assessments: Sequence[Assessment], rule: Rule) -> list[Verdict]:
    """Flagged or not, and for what. A starter checks each lesion again, so that no search clears what another finds."""
    one, for_melanoma = TARGETS[model.target].one, model.target == "cancer"
    kind = assessments[0].kind if assessments else ""
    second = model.beside(kind).for_target("melanoma" if for_melanoma else "cancer")
    second_rule = model.rule.for_another_score() if model.rule else rule
    threshold, second_threshold = model.threshold_under(rule), second.threshold_under(second_rule)

    def verdict(assessment: Assessment) -> Verdict:
        again = assessment.melanoma_score if for_melanoma else assessment.cancer_score
        if assessment.score is None:
            words = "No score"
        elif assessment.score > threshold:
            words = f"Flagged for {one}"
        elif again is not None and again > second_threshold:
            return Verdict(f"Flagged for {TARGETS[second.target].one}", second, again, second_rule)
        elif assessment.likeliest.startswith(CLASSES[:3]):
            words = "Below the threshold, but most like a cancer"
            if assessment.likeliest.startswith("melanoma") == for_melanoma:
                return Verdict(words, second, again, second_rule)
        else:
            words = f"Not flagged for {one}"
        return Verdict(words, model, assessment.score, rule)

    return list(map(verdict, assessments))
