"""Finishing a model: training it on all the lesions, and setting its threshold."""

from dataclasses import dataclass, replace

import numpy as np

from melanalysis.colour.graded_map import GradedMap
from melanalysis.datasets.copies import PhotographHashes
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.cross_validation import unseen_by
from melanalysis.features.clinical import CLINICAL_FEATURES
from melanalysis.features.cohort import Cohort
from melanalysis.models.base import Scorer, pick
from melanalysis.models.fitting import Fit, fit_scorer
from melanalysis.models.graded import GradedModel, train_graded_map, with_key_colours
from melanalysis.models.percent_colour import PercentColourModel
from melanalysis.models.registry import MODELS
from melanalysis.models.thresholds import Rule, require_enough
from melanalysis.models.trained import FrozenScorer, TrainedModel
from melanalysis.models.typicality import Typicality
from melanalysis.progress import Progress, silent


@dataclass(frozen=True)
class Finished:
    """A model, with the facts for its card and for the note on its threshold."""

    model: TrainedModel
    trained_on: Cohort | None
    """None if it had been trained before."""
    unseen: int
    """How many lesions set the threshold, unless its training lesions did."""
    synthetic: bool
    missed: int
    cases: int


def finish(scorer: Scorer, cohort: Cohort, rule: Rule, progress: Progress = silent) -> Finished:
    """A model with its threshold. One that is finished already keeps its score, and only gets a threshold."""
    if not (type(scorer) in MODELS.values() or isinstance(scorer, FrozenScorer)):
        raise MelanalysisError(
            "A single feature, a column or a scorer of your own cannot be saved as a model. "
            f"Choose from: {', '.join(MODELS)}."
        )
    if rule.kind == "saved":
        raise MelanalysisError("Give a budget, a sensitivity or a threshold to set, or use the model as it is.")
    cohort = unseen_by(*scorer.for_cohort(cohort), rule)
    if scorer.learns:
        cohort.require(3)
    if rule.kind != "cautious":
        require_enough(rule, int(cohort.positive.sum()), int((~cohort.positive).sum()), cohort.target.many)
    scorer.prepare(cohort.lesions, progress)
    fit = fit_scorer(scorer, cohort.lesions, cohort.positive, np.arange(len(cohort.lesions)), rule)
    threshold = fit.threshold(rule.on(scorer.identity))
    used = replace(cohort, lesions=pick(cohort.lesions, fit.train), set_aside=())
    # The threshold comes from the scores of other fits, which may reach further than this one's: a tree has few.
    own = fit.scorer.decision_function(cohort.lesions) if cohort.lesions else np.empty(0)
    reached = np.concatenate([own, *scorer.trained.known_scores]) if isinstance(scorer, FrozenScorer) else own
    low, high = reached.min(), reached.max()
    if not low <= threshold < high:
        raise MelanalysisError(
            f"Under {rule} this model flags {'no' if threshold >= high else 'every'} lesion, so there is no threshold "
            "to save. Choose another threshold, or another model."
        )
    if isinstance(scorer, FrozenScorer):
        here = np.sort(own[cohort.positive]), np.sort(own[~cohort.positive])
        cases, others = (new if len(new) else old for new, old in zip(here, scorer.trained.known_scores, strict=True))
        model, case_scores = replace(scorer.trained, known_scores=(cases, others)), here[0]
    else:
        model = _trained(fit, used, rule, progress)
        case_scores = model.known_scores[0]
    apart = [] if scorer.learns and rule.kind != "cautious" else pick(cohort.lesions, fit.calibration)
    model = replace(
        model,
        threshold=threshold,
        rule=rule,
        target=cohort.target.name,
        threshold_from=PhotographHashes.of(apart),
    )
    missed = int(np.sum(case_scores <= threshold))
    return Finished(model, used if scorer.learns else None, len(apart), cohort.synthetic, missed, len(case_scores))


def _trained(fit: Fit, used: Cohort, rule: Rule, progress: Progress) -> TrainedModel:
    """The model without its threshold."""
    CLINICAL_FEATURES.of(used.lesions, progress)
    cross_fitted = used.settings.cross_fit and rule.kind != "cautious"
    scores = fit.scores if cross_fitted else fit.scorer.cross_fitted_scores(used.lesions, used.positive)
    return TrainedModel(
        fit.scorer,
        Typicality.of(used.lesions),
        (np.sort(scores[used.positive]), np.sort(scores[~used.positive])),
        PhotographHashes.of(used.lesions),
        used.kind,
        used.synthetic,
        graded_map=_graded_map(fit.scorer, used),
    )


def _graded_map(scorer: Scorer, cohort: Cohort) -> GradedMap | None:
    """For its heat maps. The paper's colour score is shown by its own map."""
    if isinstance(scorer, PercentColourModel):
        return None
    if isinstance(scorer, GradedModel):
        return with_key_colours(scorer.map_, cohort.lesions, cohort.positive)
    return train_graded_map(cohort.lesions, cohort.positive, cohort.settings)
