"""An evaluation from its three parts: a scorer, a design and a threshold rule."""

from dataclasses import replace

from melanalysis.datasets.dataset import BOTH
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.designs import CrossValidation, Design, ExternalTest, Partition
from melanalysis.evaluation.held_out import Evaluation, ScoredSplit
from melanalysis.features.cohort import Cohort
from melanalysis.models.base import Scorer, pick
from melanalysis.models.fitting import as_scores, fit_scorer
from melanalysis.models.resolving import applied_to
from melanalysis.models.thresholds import Rule
from melanalysis.models.trained import FrozenScorer
from melanalysis.parallel import in_parallel
from melanalysis.progress import Progress, silent


def evaluate_scorer(
    scorer: Scorer, cohort: Cohort, design: Design, rule: Rule | None = None, progress: Progress = silent
) -> Evaluation:
    """Fit a scorer on each of a design's training sets, and score the lesions that it did not see.

    Parameters
    ----------
    scorer, cohort, design
        What is tested, on which lesions, and how they are split. A finished model's own photographs are left out.
    rule
        How each split chooses its threshold. None means a finished model's saved one, or else equal rates.
    progress
        Called after each split.
    """
    scorer, cohort = applied_to(scorer, cohort)
    rule, given = rule_for(scorer, rule), cohort
    if isinstance(design, ExternalTest):
        if rule.kind == "cautious":
            raise MelanalysisError(
                "A cautious threshold's promise holds only where it was set. Leave out one of the two."
            )
        if (cohort.kind == BOTH) != (design.test.kind == BOTH):
            raise MelanalysisError("To test both kinds of photograph together, each data set needs the kind “both”.")
        tested, given = scorer.for_cohort(design.test)
        if tested.title != scorer.title:
            raise MelanalysisError(f"The two data sets have different columns: {scorer.title}, and {tested.title}.")
        design = ExternalTest(unseen_by(scorer, given, rule)).apart_from(cohort)
    cohort, partitions = design.partitions(unseen_by(scorer, cohort, rule))
    if isinstance(design, ExternalTest):
        scorer = scorer.for_cohort(cohort)[0]  # now that it holds the lesions of both
    scorer.prepare([*cohort.lesions, *cohort.set_aside], progress)

    def scored(partition: Partition) -> ScoredSplit:
        train, test, aside = partition
        fit = fit_scorer(scorer, cohort.lesions, cohort.positive, train, rule)
        scores = as_scores(fit.scorer.decision_function(pick(cohort.lesions, test) + pick(cohort.set_aside, aside)))
        return ScoredSplit(fit, test, scores[: len(test)], aside, scores[len(test) :])

    splits = list(in_parallel(scored, partitions, "Training and testing", progress))
    evaluation = Evaluation(cohort, splits, rule, design)
    return replace(evaluation, already_seen=len(given.lesions) - len(evaluation.tested.lesions))


def cross_validate(scorer: Scorer, cohort: Cohort, rule: Rule | None = None, progress: Progress = silent) -> Evaluation:
    """Score every lesion once, with a scorer that never saw its group."""
    return evaluate_scorer(scorer, cohort, CrossValidation(), rule, progress)


def rule_for(scorer: Scorer, rule: Rule | None) -> Rule:
    """The rule in force, with a saved threshold filled in."""
    saved = scorer.saved_threshold
    if rule is not None and rule.kind != "saved":
        return rule
    if saved is not None:
        return Rule("saved", saved)
    if rule is not None:
        raise MelanalysisError("This score has no saved threshold. Give a budget, a sensitivity or a threshold.")
    return Rule()


def unseen_by(scorer: Scorer, cohort: Cohort, rule: Rule) -> Cohort:
    """The one place that keeps out what a model has seen before: in training, or for a saved threshold in use."""
    if not scorer.seen.hashes and not isinstance(scorer, FrozenScorer):
        return cohort
    unseen = cohort.without(scorer.seen)
    if cohort.lesions and not unseen.lesions:
        raise MelanalysisError(
            "The model was trained on all these photographs, so they can neither test it nor set its threshold. "
            "Use photographs of your own."
        )
    counts = zip(cohort.group_counts(), unseen.group_counts(), strict=True)
    if any(left < cohort.settings.folds <= before for before, left in counts):
        raise MelanalysisError(
            f"The model was trained on {len(cohort.lesions) - len(unseen.lesions):,} of these {len(cohort.lesions):,} "
            "lesions, and too few are left to test it or to set its threshold. Use another data set."
        )
    if rule.kind != "saved" or not isinstance(scorer, FrozenScorer):
        return unseen
    untouched = unseen.without(scorer.trained.threshold_from)
    if unseen.lesions and not untouched.lesions:
        raise MelanalysisError(
            "The model was trained on these photographs, or its threshold was set on them, so they cannot test that "
            "threshold. Use another data set, or give a budget."
        )
    return untouched
