"""Finishing a model: training it on all the lesions, and setting its threshold."""

from dataclasses import dataclass, replace

import numpy as np

from melanalysis.colour.graded_map import GradedMap
from melanalysis.datasets.copies import PhotographHashes
from melanalysis.datasets.targets import CANCER
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.cross_validation import unseen_by
from melanalysis.features.clinical import CLINICAL_FEATURES
from melanalysis.features.cohort import Cohort
from melanalysis.models.base import Scorer, pick
from melanalysis.models.fitting import fit_scorer
from melanalysis.models.graded import GradedModel, train_graded_map, with_key_colours
from melanalysis.models.percent_colour import PercentColourModel
from melanalysis.models.registry import MODELS
from melanalysis.models.resolving import applied_to
from melanalysis.models.thresholds import Rule, require_enough
from melanalysis.models.trained import OTHERS, FrozenScorer, TrainedModel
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
    scorer, cohort = applied_to(scorer, cohort)
    cohort = unseen_by(scorer, cohort, rule)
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
        model, held_out = replace(scorer.trained, known_scores=(cases, others)), own
    else:
        cross_fitted = used.settings.cross_fit and rule.kind != "cautious"
        held_out = fit.scores if cross_fitted else fit.scorer.cross_fitted_scores(used.lesions, used.positive)
        model = _trained(fit.scorer, used, held_out, progress)
    apart = [] if scorer.learns and rule.kind != "cautious" else pick(cohort.lesions, fit.calibration)
    model = replace(
        model,
        threshold=threshold,
        rule=rule,
        target=cohort.target.name,
        promised=_promise(fit.scorer, replace(used, set_aside=cohort.set_aside), held_out, threshold, progress),
        threshold_from=PhotographHashes.of(apart),
    )
    case_scores = held_out[used.positive]
    missed = int(np.sum(case_scores <= threshold))
    return Finished(model, used if scorer.learns else None, len(apart), cohort.synthetic, missed, len(case_scores))


def _promise(
    scorer: Scorer, cohort: Cohort, held_out: np.ndarray, threshold: float, progress: Progress
) -> dict[str, tuple[int, int]]:
    """As ``TrainedModel.promise``. A cancer that was set aside counts unless its patient was trained on."""
    trained_on = {lesion.group for lesion in cohort.lesions if scorer.learns}
    aside = [x for x in cohort.set_aside if x.diagnosis in CANCER.diagnoses and x.group not in trained_on]
    scorer.prepare(aside, progress)
    flagged = np.r_[held_out, scorer.decision_function(aside) if aside else []] > threshold
    diagnoses = np.array([*cohort.diagnoses, *(lesion.diagnosis for lesion in aside)], str)
    masks = {name: diagnoses == name for name in CANCER.diagnoses} | {
        OTHERS: np.r_[~cohort.positive, [False] * len(aside)].astype(bool)
    }
    return {name: (int(flagged[own].sum()), int(own.sum())) for name, own in masks.items() if own.any()}


def _trained(scorer: Scorer, used: Cohort, held_out: np.ndarray, progress: Progress) -> TrainedModel:
    """The model without its threshold."""
    CLINICAL_FEATURES.of(used.lesions, progress)
    return TrainedModel(
        scorer,
        Typicality.of(used.lesions),
        (np.sort(held_out[used.positive]), np.sort(held_out[~used.positive])),
        PhotographHashes.of(used.lesions) | scorer.seen,
        used.kind,
        used.synthetic,
        graded_map=_graded_map(scorer, used),
    )


def _graded_map(scorer: Scorer, cohort: Cohort) -> GradedMap | None:
    """To show which colours mark its lesions. The paper's colour score is shown by its own map."""
    if isinstance(scorer, PercentColourModel):
        return None
    if isinstance(scorer, GradedModel):
        return with_key_colours(scorer.map_, cohort.lesions, cohort.positive)
    return train_graded_map(cohort.lesions, cohort.positive, cohort.settings)
