"""What the report says. It holds counts and our own words: no file name, label, id or data set name."""

import math
import platform
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from melanalysis.colour.graded_map import GradedMap
from melanalysis.colour.standard_skin import seen_on
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.evaluation import feature_paper
from melanalysis.evaluation.comparison import auc_gain
from melanalysis.evaluation.feature_study import study_features
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.selection import select_features
from melanalysis.evaluation.testing import cross_validate
from melanalysis.evaluation.tree_errors import TreeErrors
from melanalysis.evaluation.trials import PAPER_BUDGET, PAPER_NOTE, run_trials
from melanalysis.features import overlays
from melanalysis.features.catalogue import FEATURES
from melanalysis.features.cohort import Cohort
from melanalysis.imaging.drawing import data_url
from melanalysis.models.graded import GradedModel, train_graded_map
from melanalysis.models.percent_colour import PercentColourModel, train_map
from melanalysis.models.tree import OWN_ANSWER, TreeModel
from melanalysis.progress import Progress, silent, tracked
from melanalysis.reporting import colours
from melanalysis.reporting.figures.colour_space import bins_figure
from melanalysis.reporting.figures.correlations import correlation_figure, diagnosis_correlation_figure
from melanalysis.reporting.figures.curves import rates_figure, roc_figure, scores_figure
from melanalysis.reporting.figures.feature_values import histograms_figure
from melanalysis.reporting.figures.graded_space import graded_figure
from melanalysis.reporting.figures.heat_maps import HEAT_LEGEND, HeatMap
from melanalysis.reporting.figures.style import hex_colour
from melanalysis.reporting.figures.trees import tree_figure
from melanalysis.reporting.report.markup import chart, document, heading, paragraph, pictures, swatches, table
from melanalysis.reporting.report.methods import methods
from melanalysis.reporting.results import CAVEAT, design_sentences, summary, warning
from melanalysis.storage.workspace import write_output

_LIBRARIES = ("melanalysis", "numpy", "scipy", "scikit-learn", "scikit-image", "pandas", "pillow")


@dataclass(frozen=True, repr=False)
class Report:
    html: bytes
    evaluation: Evaluation
    """The chosen score at the chosen threshold."""

    def save(self, path: str | Path) -> None:
        write_output(path, self.html)


def build_report(
    dataset: Dataset, cohort: Cohort, evaluation: Evaluation, photographs: bool = False, progress: Progress = silent
) -> Report:
    """``evaluation`` is the chosen score at the chosen threshold."""
    warnings = []
    if dataset.synthetic or evaluation.tested.synthetic:
        warnings.append("Synthetic data: no figure here says anything about real lesions.")
    if cohort.settings.published:
        warnings.append("As published: the papers' own protocol, which flatters the figures.")
    paper = cross_validate(PercentColourModel(cohort.settings), cohort, progress=progress)
    blocks = [
        paragraph("For research and teaching, not diagnosis.", "note"),
        *(paragraph(text, "warning") for text in warnings),
        paragraph(summary(evaluation), "lead"),
        *_graded_map(cohort, paper, photographs, progress),
        *_cohort(dataset, cohort),
        *_threshold(evaluation),
        *_colour_paper(cohort, paper, photographs, progress),
        *_feature_paper(cohort, progress),
        heading("Methods"),
        paragraph("Fill in the blanks, which only you can.", "note"),
        *map(paragraph, methods(cohort, evaluation)),
        heading("Credits and versions"),
        paragraph(dataset.credit or "Data: ________", "note"),
        paragraph(
            f"{', '.join(f'{name} {version(name)}' for name in _LIBRARIES)}, Python {platform.python_version()}.\n"
            f"Seed {cohort.settings.seed}. Fingerprint of the data: {dataset.fingerprint}.",
            "note",
        ),
    ]
    return Report(document("Melanoma colour and shape", blocks), evaluation)


def _graded_map(cohort: Cohort, paper: Evaluation, photographs: bool, progress: Progress) -> Iterator[str]:
    graded = cross_validate(GradedModel(cohort.settings), cohort, progress=progress)
    graded_map = train_graded_map(cohort.lesions, cohort.melanoma, cohort.settings)
    caution = warning(graded) or "Expect less in another clinic."
    yield heading("Which colours mark melanoma")
    yield paragraph(
        f"{colours.colours_sentence(graded_map)} {colours.trust_sentence(graded.auc, cohort.others)} {caution}"
    )
    if graded_map.key_colours:
        items = [
            (
                hex_colour(seen_on(key.colour, graded_map.skin)),
                f"{key.name.capitalize()} {key.where} {'raises' if key.raises else 'lowers'} the score. "
                f"{colours.evidence_sentence(key, graded_map, cohort.others)} "
                f"{colours.contrary_note(key, graded_map)}",
            )
            for key in graded_map.key_colours
        ]
        yield swatches(items, hex_colour(graded_map.skin), "The key colours, on these lesions' mean skin.")
    yield paragraph(colours.NAMING_NOTE, "note")
    yield paragraph(colours.comparison_sentence(graded.auc, paper.auc, auc_gain(graded, paper)))
    if photographs:
        about = "Examples at the quartiles of each class's held-out score, each beside its heat map."
        yield pictures(_examples(graded), about)
        yield HEAT_LEGEND
    for part in ("rim", "core"):
        yield chart(graded_figure(graded_map, part), f"The graded map's {part}: the weight of each colour.")


def _cohort(dataset: Dataset, cohort: Cohort) -> Iterator[str]:
    rows = {}
    for diagnosis, name in (*NAMES.items(), (None, "All")):
        if lesions := [x.lesion for x in cohort.lesions if diagnosis in (None, x.lesion.diagnosis)]:
            kinds = Counter(lesion.border_kind for lesion in lesions)
            rows[name] = {
                "patients (groups)": len({lesion.group for lesion in lesions}),
                "photographs": len({(lesion.image, lesion.photograph.sha256) for lesion in lesions}),
                "lesions outlined": len(lesions),
                "borders drawn": kinds["given"] + kinds["drawn"],
                "automatic, accepted": kinds["accepted"],
                "automatic, unreviewed": kinds["automatic"],
                "the feature paper's lesions": feature_paper.LESIONS.get(diagnosis or "", "")
                if diagnosis
                else sum(feature_paper.LESIONS.values()),
            }
    measured = len(cohort.lesions) + len(cohort.set_aside) + len(cohort.undiagnosed)
    aside = Counter(
        f"Set aside from the comparison: {NAMES[x.lesion.diagnosis or ''].lower()}" for x in cohort.set_aside
    )
    left_out = {
        **aside,
        "Excluded by the user": len(dataset.all_lesions) - len(dataset),
        "No diagnosis, or conflicting ones": len(cohort.undiagnosed),
        "No usable border, or too little lesion or skin to measure": len(dataset) - measured,
        "Files that could not be read or paired": sum(not skip.clutter for skip in dataset.skipped),
    }
    yield heading("The lesions")
    yield table(
        pd.DataFrame.from_dict(rows, orient="index").rename_axis("diagnosis"),
        "Cohort, beside the feature paper's Table 2.",
    )
    yield paragraph(
        "A group is a patient, or a lesion where patients are not recorded. One with several diagnoses counts under "
        "each. The paper's total includes diagnoses that are not listed here.",
        "note",
    )
    yield table(pd.Series(left_out, name="count").rename_axis("reason").to_frame(), "Left out.")


def _threshold(evaluation: Evaluation) -> Iterator[str]:
    point = evaluation.point
    counts = {"flagged": [point.found, point.flagged], "not flagged": [point.missed, point.cleared]}
    index = pd.Index(["Melanoma", evaluation.tested.others.capitalize()], name="held out")
    right = [f"sensitivity {point.sensitivity.percent()}", f"specificity {point.specificity.percent()}"]
    yield heading("The chosen threshold")
    threshold = f": a threshold of {point.threshold:.3g}, on average" if math.isfinite(point.threshold) else ""
    yield paragraph(f"{evaluation.title}, at {evaluation.rule}{threshold}. {design_sentences(evaluation)} {CAVEAT}")
    yield table(pd.DataFrame({**counts, "correct": right}, index), "Outcomes.")
    yield chart(roc_figure(evaluation), "ROC curve: the held-out rates that each budget reaches.")
    yield chart(scores_figure(evaluation), "Held-out scores.")


def _colour_paper(cohort: Cohort, paper: Evaluation, photographs: bool, progress: Progress) -> Iterator[str]:
    trials = run_trials(cohort, progress=progress)
    formats = {"": "{:.1%}", "threshold": "{:.1f}", "auc": "{:.2f}", "auc*": "{:.2f}"}
    yield heading("The colour histogram")
    yield _numbering("Colour histogram analysis for melanoma discrimination in clinical images")
    yield paragraph(f"Over {len(trials.splits)} random trials: {summary(trials)} {PAPER_NOTE}")
    if photographs:
        yield pictures(_examples(paper), "Figure 2: examples, at the quartiles of each class's held-out score.")
    yield chart(
        bins_figure(train_map(cohort.lesions, cohort.melanoma, cohort.settings)), "Figure 3: the labelled bins."
    )
    yield chart(rates_figure(trials), "Figures 4 and 5: rates against the threshold, as means over the trials.")
    for rule in (trials.rule, PAPER_BUDGET):
        rows = trials.trials(rule).rename(columns=lambda name: name.replace("_no_extrapolation", "*"))
        yield table(
            rows if rule == trials.rule else rows.tail(2), f"Table 1, at {rule}. * Without extrapolation.", formats
        )
    yield paragraph("The paper set its budget on its training scores, and overspent it in testing.", "note")


def _numbering(title: str) -> str:
    return paragraph(f"Tables and figures in this section are numbered as in “{title}”.", "note")


def _examples(evaluation: Evaluation) -> list[tuple[str, str]]:
    """Of each class, the lesions at the lower and the upper quartile of the score."""
    items = []
    for melanoma in (True, False):
        ranked = sorted(
            (
                (score, x)
                for score, x in zip(evaluation.scores, evaluation.cohort.lesions, strict=True)
                if x.lesion.melanoma == melanoma
            ),
            key=lambda pair: pair[0],
        )
        for score, lesion in (ranked[len(ranked) // 4], ranked[3 * len(ranked) // 4]):
            view, colour_map = lesion.view(), evaluation.scorer_for(lesion).map_
            plain = overlays.tile(view)
            if isinstance(colour_map, GradedMap):
                marked, caption = HeatMap.of(colour_map, lesion, view).over(plain), f"{score:+.1f} points"
            else:
                marked = overlays.with_melanoma_colour(plain, lesion, view, colour_map)
                caption = f"{score:.0f}% melanoma colour"
            items += [(data_url(plain), NAMES[lesion.lesion.diagnosis or ""]), (data_url(marked), caption)]
    return items


def _feature_paper(cohort: Cohort, progress: Progress) -> Iterator[str]:
    study, selection = study_features(cohort, progress), select_features(cohort, progress)
    yield heading("Features and their selection")
    yield _numbering(
        "A systematic heuristic approach for feature selection for melanoma discrimination using clinical images"
    )
    yield paragraph(f"{selection!r} {feature_paper.NOTE}")
    statistics = study.summary().drop(columns="name").rename(index=lambda code: FEATURES[code].title)
    yield table(
        statistics.map(lambda value: round(value, 0 if abs(value) >= 100 else 3)),
        "Table 3: summary statistics.",
        "{:g}",
    )
    yield paragraph(feature_paper.SUMMARY_NOTE, "note")
    yield chart(
        correlation_figure(study, with_paper=True), "Table 4: correlations, with the paper's above the diagonal."
    )
    yield chart(diagnosis_correlation_figure(study), "Table 4, continued: correlations with diagnoses.")
    yield paragraph("“Class 1” numbers the diagnoses in the paper's arbitrary order, so it means little.", "note")
    yield chart(histograms_figure(study), "Figure 5: percent melanoma colour by diagnosis, those left out too.")
    yield chart(
        tree_figure(TreeModel(cohort.settings).fit(cohort.lesions, cohort.melanoma), depth=4),
        "Figure 6: the tree of all the lesions, to four levels.",
    )
    sets = feature_paper.FEATURE_SETS
    for number, (name, features) in enumerate(
        tracked(sets.items(), len(sets), "The paper's feature sets", progress), start=5
    ):
        errors = TreeErrors(cross_validate(TreeModel(cohort.settings, features=features), cohort, OWN_ANSWER))
        yield table(
            errors.folds(),
            f"Table {number}: the paper's feature set “{name}”. Held-out error {errors.error.percent()}.",
            "{:.1%}",
        )
    yield table(
        selection.steps(), "The elimination's steps. These errors chose the features, and so flatter them.", "{:.1%}"
    )
    yield table(
        selection.selected.folds(), f"Selected features. Held-out error {selection.selected.error.percent()}.", "{:.1%}"
    )
