"""A methods paragraph, written from the settings in force."""

from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.intervals import RESAMPLES
from melanalysis.features.cohort import Cohort
from melanalysis.models.trained import FrozenScorer
from melanalysis.reporting.report.markup import BLANK
from melanalysis.reporting.results import design_sentences
from melanalysis.settings import Settings

_ABCD = (
    "a ridge logistic model on shape, colour and texture features (standardised, and clipped at three standard "
    "deviations), tuned within training folds, with a small fixed weight added for the commonly taught signs"
)
_GRADED = (
    "For the graded colour map, each lesion was scaled to 10,000 pixels and divided by its skin colour. Four CIELAB "
    "histograms (colour, and colour about the lesion's mean, each for the outer 40% and for the core) were blurred and "
    "raised to the power 0.25, and ridge logistic regression was fitted to their principal components, with its "
    "penalty chosen within training folds. A colour was named if its share differed between the classes in a test "
    "stratified by source and clustered by patient, at a family-wise error of 1% (Bonferroni), and the map agreed."
)
_SCORES = {
    "graded": "that of the graded colour map",
    "colour": "percent melanoma colour",
    "tree": "the Laplace-smoothed share of melanomas in the leaf of a C4.5 tree",
    "abcd": _ABCD,
    "deep": f"the mean of a ridge logistic model on DINOv2 embeddings and {_ABCD}",
}


def methods(cohort: Cohort, evaluation: Evaluation) -> list[str]:
    """``cohort`` is the report's own data set. The evaluation may have left lesions out, or tested others."""
    parts = (_data(cohort), _measuring(cohort.settings), [_GRADED], _testing(evaluation))
    return [" ".join(filter(None, sentences)) for sentences in parts]


def _data(cohort: Cohort) -> list[str]:
    drawn = len(cohort.lesions) - cohort.automatic
    return [
        f"{cohort.kind.capitalize() or BLANK} photographs were taken at {BLANK} from {BLANK} to {BLANK}, with {BLANK}.",
        f"Diagnoses were established by {BLANK}. Ethical approval and consent: {BLANK}.",
        f"We compared {cohort.describe()}",
        f"{drawn:,} borders were drawn by {BLANK}." if drawn else "",
        f"{cohort.automatic:,} were found by melanalysis's segmentation network." if cohort.automatic else "",
    ]


def _measuring(settings: Settings) -> list[str]:
    robust = " (or a robust estimate, where that rule rejected most of them)" if settings.robust_skin else ""
    parts = {"outer": f"the outer {settings.outer_percent}%", "core": f"the inner {100 - settings.outer_percent}%"}
    return [
        f"Lesions over {settings.working_area:,} pixels were shrunk to that area." if settings.working_area else "",
        f"Skin colour was the mean of the pixels with R > {settings.skin_min_red}, R > G and R > B in a circle about "
        f"the lesion{robust}. "
        f"For the paper's map it was subtracted from {parts.get(settings.region, 'the whole')} of each lesion.",
        f"Differences were binned by {settings.bin_width} levels a channel, and a lesion populated a bin that held "
        f"more than {settings.populated_percent:g}% of its pixels.",
        "Bins were labelled by the class with the larger share of populating lesions. Labels were extrapolated for "
        f"{settings.unpopulated_passes} passes to unpopulated bins (margins {settings.melanoma_margin} and "
        f"{settings.benign_margin}), and for {settings.uncertain_passes} to tied ones.",
        f"C4.5 was pruned at a confidence of {settings.tree_confidence:g}, with at least {settings.tree_min_leaf} "
        f"lesions a leaf. Features with |r| of {settings.correlation_cutoff:g} or more were thinned by backward",
        "elimination inside each training fold." if settings.nested_selection else "elimination on the test folds.",
    ]


def _testing(evaluation: Evaluation) -> list[str]:
    settings, rule = evaluation.cohort.settings, evaluation.rule
    scorer = evaluation.splits[0].scorer
    name = scorer.trained.scorer.name if isinstance(scorer, FrozenScorer) else scorer.name
    classes = "the smaller class and as many of the other" if settings.balanced_trials else "each class"
    source = "training lesions' cross-fitted scores" if settings.cross_fit else "training lesions' own scores"
    if rule.kind == "cautious" or not scorer.learns:
        source = "scores of lesions that were neither trained on nor tested"
    return [
        f"The score was {_SCORES.get(name, evaluation.title)}.",
        design_sentences(evaluation),
        f"Lesions were flagged at {rule}{'' if rule.is_fixed else f', set from the {source}'}.",
        f"The colour maps and the trees were tested by {settings.folds}-fold cross-validation within this data set.",
        f"Percent melanoma colour was also tested in {settings.trials} random trials that trained on "
        f"{settings.training_share:.0%} of {classes}.",
        f"AUC is the mean over splits. 95% intervals are from {RESAMPLES:,} resamples of patients, widened to the "
        "Clopper–Pearson interval for a rate and to Newcombe's for an AUC; paired differences are by Zou's method. "
        f"The seed was {settings.seed}.",
    ]
