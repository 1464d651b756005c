"""Cohorts, maps and models in a sentence, and as a notebook shows them."""

from collections import Counter
from dataclasses import replace
from itertools import compress

import pandas as pd
from markupsafe import Markup

from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.graded_map import GradedMap
from melanalysis.datasets.anonymous import patients_phrase
from melanalysis.datasets.targets import target_named
from melanalysis.display import as_html, as_text
from melanalysis.evaluation.feature_study import FeatureStudy
from melanalysis.evaluation.final_model import Finished
from melanalysis.features.cohort import Cohort, by_diagnosis
from melanalysis.models.trained import TrainedModel
from melanalysis.teaching.course import Course


@as_text.register
def _cohort(cohort: Cohort) -> str:
    cases, others = (list(compress(cohort.lesions, own)) for own in (cohort.positive, ~cohort.positive))
    cancers = f" ({by_diagnosis(cases)})" if len(cohort.target.diagnoses) > 1 and cases else ""
    kinds = "" if {lesion.diagnosis for lesion in others} == {"other"} else f" ({by_diagnosis(others)})"
    aside = f" Set aside: {by_diagnosis(cohort.set_aside)}." if cohort.set_aside else ""
    borders = f" Automatic borders: {cohort.automatic:,}." if cohort.automatic else ""
    return (
        f"{len(cases):,} {cohort.target.many}{cancers} against {len(others):,} {cohort.others} lesions{kinds}"
        f"{patients_phrase(cohort.lesions)}.{aside}{borders}{exclusions_sentence(cohort)}"
    )


def exclusions_sentence(cohort: Cohort) -> str:
    """With a leading space, or nothing."""
    steps = []
    for step in cohort.exclusions:
        unrecorded = f", {step.missing:,} of them unrecorded" if step.missing else ""
        unreadable = f", {step.unreadable:,} as unreadable" if step.unreadable else ""
        steps.append(f"{step} ({step.lesions:,} left out{unrecorded}{unreadable})")
    return f" Only where {', and '.join(steps)}." if steps else ""


@as_text.register
def _study(study: FeatureStudy) -> str:
    mark = "Synthetic data. " if study.cohort.synthetic else ""
    return f"{mark}{len(study.features)} features of {len(study.table):,} lesions. {study.note}".strip()


@as_text.register
def _map(colour_map: ColourMap | GradedMap) -> str:
    (cases, others), mark = colour_map.lesions, " (synthetic)" if colour_map.synthetic else ""
    source = f"from {cases:,} {target_named(colour_map.settings.target).many} and {others:,} other lesions{mark}"
    if isinstance(colour_map, GradedMap):
        return f"Graded colour map {source}"
    return f"Colour map {source}, {colour_map.settings.protocol} protocol"


@as_html.register
def _with_summary(result: ColourMap | GradedMap | FeatureStudy) -> str:
    summary: pd.DataFrame = result.summary()
    table = summary.to_html(index=summary.index.name is not None, float_format="{:.3g}".format, na_rep="")
    return f"{Markup('<p><b>{}</b></p>').format(result)}{table if len(summary) else 'No colour stands out from noise.'}"


@as_text.register
def _model(model: TrainedModel) -> str:
    threshold = "No threshold is set." if model.threshold is None else f"Threshold {model.threshold:.3g}."
    kind = f", for {model.kind} photographs" if model.kind in ("clinical", "dermoscopic") else ""
    kind += f", looking for {target_named(model.target).many}" if model.target != "melanoma" else ""
    return f"{model.scorer.title}{kind}. {model.card} {threshold} {model.threshold_note}".strip()


@as_text.register
def _course(course: Course) -> str:
    counts = Counter(case.diagnosis for case in course.cases)
    asked = ", ".join(f"{counts[x]} {x.name.lower()}" for x in course.choices if counts[x])
    return f"A class with {len(course.cases)} quiz cases: {asked}."


def with_card(finished: Finished) -> TrainedModel:
    """The model, with the words that its file keeps: what it was trained on, and how its threshold was set."""
    model, synthetic = finished.model, "synthetic " if finished.synthetic else ""
    where = (
        f"{finished.unseen:,} {synthetic}lesions that it had not seen" if finished.unseen else "its training lesions"
    )
    note = f"Set for {model.rule}, on {where}."
    if finished.cases:
        note += f" There it misses {finished.missed:,} of {finished.cases:,} {target_named(model.target).many}."
    if finished.trained_on:
        model = replace(model, card=f"{'Synthetic data. ' if synthetic else ''}Trained on {finished.trained_on}")
    return replace(model, threshold_note=note)
