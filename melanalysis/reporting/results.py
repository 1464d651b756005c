"""Held-out results in words: the field's term first, and a plain gloss beside it."""

import html
import math

from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.targets import TARGETS
from melanalysis.display import as_comparison, as_html, as_text
from melanalysis.evaluation.designs import ExternalTest, RandomTrials
from melanalysis.evaluation.held_out import FEW_GROUPS, Evaluation, Gallery, OperatingPoint
from melanalysis.evaluation.selection import Selection
from melanalysis.evaluation.tree_errors import TreeErrors
from melanalysis.evaluation.trials import PAPER_NOTE, Trials
from melanalysis.features.cohort import Cohort
from melanalysis.imaging.drawing import data_url
from melanalysis.models.thresholds import lesions_needed

CAVEAT = (
    "95% intervals come from resampling patients or lesions, choosing the threshold again each time, and are widened "
    "where there are few. Other training lesions would give another model."
)
_MOST_TILES = 48


@as_text.register
def summary(evaluation: Evaluation) -> str:
    point = evaluation.point
    sentences = [
        synthetic_mark(evaluation.cohort, evaluation.tested),
        f"{evaluation.title}, held out, at {evaluation.rule}: {rates_phrase(point, evaluation.tested)}.",
        cancers_sentence(point),
        f"AUC {evaluation.auc}.",
        warning(evaluation),
        threshold_note(evaluation, point),
    ]
    return " ".join(filter(None, sentences))


def rates_phrase(point: OperatingPoint, cohort: Cohort) -> str:
    missed, flagged = (100 - math.floor(100 * rate.value + 0.5) for rate in (point.sensitivity, point.specificity))
    return (
        f"sensitivity {point.sensitivity.percent()}, or {missed} of 100 {cohort.target.many} missed; "
        f"specificity {point.specificity.percent()}, or {flagged} of 100 {cohort.others} lesions flagged"
    )


def cancers_sentence(point: OperatingPoint) -> str:
    """It stands beside every headline: one figure can hide that most cancers of some kind go unflagged."""
    rates, sentences = point.sensitivity_by_diagnosis, []
    if point.other_cancers:
        sentences.append(f"Other cancers not flagged: {point.other_cancers_missed:,} of {point.other_cancers:,}.")
    if len(rates) > 1:
        listed = "; ".join(f"{TARGETS[name].one} {rate.percent()}" for name, rate in rates.items())
        sentences.append(f"Sensitivity by kind: {listed}.")
    return " ".join(sentences)


def synthetic_mark(*cohorts: Cohort) -> str:
    return "Synthetic data." if any(cohort.synthetic for cohort in cohorts) else ""


def warning(evaluation: Evaluation) -> str:
    """What a reader should know before trusting the rates."""
    fewest, auc, warnings = min(evaluation.tested.group_counts()), evaluation.auc, []
    if auc.high < 0.5:
        warnings.append(
            f"On these lesions this score is worse than chance: {evaluation.cohort.target.many} score lower."
        )
    elif auc.low <= 0.5:
        warnings.append("On these lesions this score cannot be told from chance.")
    if fewest < FEW_GROUPS:
        few = "one patient or lesion" if fewest == 1 else f"{fewest} patients or lesions"
        warnings.append(f"One class has only {few}, so go by the intervals.")
    return " ".join(warnings)


def threshold_note(evaluation: Evaluation, point: OperatingPoint) -> str:
    """That a budget did not hold, or why a rule flags nothing or everything; or else nothing."""
    rule, specificity = point.rule, point.specificity
    budget = evaluation.budget_of(rule)
    if budget is not None and 1 - specificity.high > budget:
        return (
            f"The {100 * budget:g}% false-positive budget did not hold: {1 - specificity.value:.0%} of these "
            f"{evaluation.tested.others} lesions are flagged. Set the threshold again on lesions like these."
        )
    by_cases = rule.kind == "sensitivity"
    fewest = min(int((split.fit.positive == by_cases).sum()) for split in evaluation.splits)
    needed = lesions_needed(rule)[0 if by_cases else 1]
    if fewest >= needed:
        return ""
    result, mistake = ("everything", "miss") if by_cases else ("nothing", "false positive")
    if math.isinf(needed):
        return f"No threshold can rule out every {mistake}, so {result} is flagged."
    what = f"training {evaluation.cohort.target.many}" if by_cases else f"{evaluation.cohort.others} training lesions"
    return (
        f"Keeping {rule} takes at least {needed} {what}. A split with fewer (the smallest has {fewest}) flags {result}."
    )


def design_sentences(evaluation: Evaluation) -> str:
    """How the lesions were split, and which were tested."""
    settings, learns = evaluation.cohort.settings, evaluation.scorer.learns
    unit = "patient, or else lesion" if settings.split_by_group else "photograph"
    if isinstance(evaluation.design, ExternalTest):
        fit = evaluation.splits[0].fit
        many = evaluation.cohort.target.many
        source = f"{fit.positive.sum():,} {many} and {(~fit.positive).sum():,} other lesions of one data set"
        how = f"Trained on {source}, and tested on another" if learns else "Tested on another data set"
        how += "" if learns or evaluation.rule.is_fixed else f", with the threshold set on {source}"
    elif isinstance(evaluation.design, RandomTrials):
        how = f"Tested in {len(evaluation.splits)} random trials, split by {unit}"
    else:
        how = f"Tested by {len(evaluation.splits)}-fold cross-validation, stratified by diagnosis and split by {unit}"
    frozen = "" if learns else " The score is fixed: nothing of it was learned here."
    seen = f" Left out, as seen before: {evaluation.already_seen:,}." if evaluation.already_seen else ""
    return f"{how}: {evaluation.tested}{frozen}{seen}"


@as_html.register
def _evaluation_html(evaluation: Evaluation) -> str:
    small = f"{design_sentences(evaluation)} Protocol: {evaluation.cohort.settings.protocol}. {CAVEAT}"
    return f"<p><b>{html.escape(summary(evaluation))}</b></p><p><small>{html.escape(small)}</small></p>"


@as_text.register
def _gallery_text(gallery: Gallery) -> str:
    mark = "Synthetic data. " if any(lesion.synthetic for lesion in gallery.lesions) else ""
    return f"{mark}Lesions {gallery.outcome}: {len(gallery.lesions):,}."


@as_html.register
def _gallery_html(gallery: Gallery) -> str:
    tiles = (
        f'<figure style="margin:4px"><img src="{data_url(x.picture(160))}" alt="">'
        f"<figcaption><small>{NAMES[x.diagnosis or '']}, {score:.3g}</small></figcaption></figure>"
        for x, score in zip(gallery.lesions[:_MOST_TILES], gallery.scores, strict=False)
    )
    more = f" The first {_MOST_TILES} are shown." if len(gallery.lesions) > _MOST_TILES else ""
    return f'<p>{gallery}{more}</p><div style="display:flex;flex-wrap:wrap">{"".join(tiles)}</div>'


@as_html.register
def _trials_html(trials: Trials) -> str:
    table = trials.trials().to_html(float_format="{:.3f}".format, na_rep="")
    return f"{_evaluation_html(trials)}{table}<p><small>{PAPER_NOTE}</small></p>"


@as_text.register
def _errors_text(errors: TreeErrors) -> str:
    return (
        f"{synthetic_mark(errors.evaluation.cohort)} The tree errs on {errors.error.percent()} of held-out lesions; "
        f"always answering the larger class, on {errors.larger_class_error:.1%}. "
        f"Sensitivity {errors.point.sensitivity.percent()}, specificity {errors.point.specificity.percent()}."
    ).strip()


@as_comparison.register(TreeErrors)
def error_change(errors: TreeErrors, other: TreeErrors, name: str, exploratory: bool = False) -> str:
    """The paired comparison with ``other``. Features that were picked on these lesions are never called better."""
    if errors.gives_same_answers(other):
        return f"It gives the same answers as {name}."
    change = errors.minus(other)
    points = f"{100 * change.value:+.1f} points ({100 * change.low:+.1f} to {100 * change.high:+.1f})"
    verdict = "within noise" if change.low <= 0 <= change.high else "more than noise"
    if exploratory and change.high < 0:
        verdict = "flattered, as these features were picked on the same lesions"
    return f"Against {name}, the error changes by {points}, which is {verdict}."


def selection_caveat(selection: Selection) -> str:
    if selection.cohort.settings.nested_selection:
        return "Each fold selected its own features, so the lesions that it was tested on took no part."
    return "As published, the features were chosen on these same test errors, which flatters them."


@as_text.register
def _selection_text(selection: Selection) -> str:
    exploratory = not selection.cohort.settings.nested_selection
    change = error_change(selection.selected, selection.all_features, "all 19 features", exploratory)
    return (
        f"{len(selection.kept)} of {len(selection.elimination.start)} features are kept: {', '.join(selection.kept)}. "
        f"{selection.selected!r} {change} {selection_caveat(selection)}"
    )


@as_html.register
def _selection_html(selection: Selection) -> str:
    return f"<p>{html.escape(repr(selection))}</p>{selection.steps().to_html(float_format='{:.3f}'.format)}"
