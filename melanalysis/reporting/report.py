"""The report, from ``templates/report/``. It holds no name, id or free text."""

import math
import platform
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import compress, count
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from melanalysis.colour.graded_map import GradedMap
from melanalysis.colour.standard_skin import seen_on
from melanalysis.datasets.anonymous import Facts
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.targets import MELANOMA
from melanalysis.evaluation import feature_paper
from melanalysis.evaluation.clinic import in_a_clinic
from melanalysis.evaluation.comparison import auc_gain
from melanalysis.evaluation.cross_validation import cross_validate
from melanalysis.evaluation.designs import CrossValidation, ExternalTest
from melanalysis.evaluation.feature_study import study_features
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.intervals import resamples_for
from melanalysis.evaluation.plan import Analyses
from melanalysis.evaluation.selection import select_features
from melanalysis.evaluation.tree_errors import TreeErrors
from melanalysis.evaluation.trials import PAPER_BUDGET, PAPER_NOTE, run_trials
from melanalysis.features import overlays
from melanalysis.features.catalogue import FEATURES
from melanalysis.features.cohort import Cohort
from melanalysis.imaging.drawing import data_url
from melanalysis.models.base import Scorer
from melanalysis.models.graded import GradedModel, train_graded_map
from melanalysis.models.percent_colour import PercentColourModel, train_map
from melanalysis.models.tree import OWN_ANSWER, TreeModel
from melanalysis.progress import Progress, silent, tracked
from melanalysis.reporting import colours, results, study_results
from melanalysis.reporting.figures.heat_maps import HEAT_LEGEND, HeatMap
from melanalysis.reporting.figures.plain_text import alt_text
from melanalysis.reporting.figures.plotting import plot
from melanalysis.reporting.figures.style import SAVING_SCRIPT
from melanalysis.reporting.participants import column_notes, flow, participants_table
from melanalysis.reporting.templating import render
from melanalysis.storage.workspace import write_output
from melanalysis.teaching.evidence import evidence_in_words, weigh_colours
from melanalysis.teaching.named_colours import colour_shares

_LIBRARIES = ("melanalysis", "numpy", "scipy", "scikit-learn", "scikit-image", "pandas", "pillow")


@dataclass(frozen=True, repr=False)
class Report:
    html: bytes
    evaluation: Evaluation
    """The chosen score at the chosen threshold."""
    figures: Sequence[go.Figure] = ()
    """Its charts, in order."""

    def word(self) -> bytes:
        """The content of its Word file."""
        from melanalysis.reporting.word import word_file  # Matplotlib is slow to import

        return word_file(self.html, self.figures)

    def save(self, path: str | Path) -> None:
        write_output(path, self.word() if str(path).casefold().endswith(".docx") else self.html)


def build_report(
    dataset: Facts,
    cohort: Cohort,
    analyses: Analyses,
    photographs: bool = False,
    appendix: bool = True,
    progress: Progress = silent,
) -> Report:
    """``cohort`` is the data set's own: the evaluation may have tested another, or left some of it out.

    What it left out is left out of the whole report.
    """
    evaluation, figures = analyses.evaluation, list[go.Figure]()
    measured = len(cohort.by_id) + sum(step.lesions for step in cohort.exclusions)
    cohort = cohort if isinstance(evaluation.design, ExternalTest) else evaluation.cohort
    of_one_kind = cohort.has_photographs and cohort.kind != "both"
    of_melanomas = of_one_kind and cohort.target == MELANOMA
    graded = graded_map = six_colours = None
    if of_one_kind:
        graded = _cross_validated(GradedModel, cohort, evaluation, progress)
        graded_map = train_graded_map(cohort.lesions, cohort.positive, cohort.settings)
    if of_melanomas:
        six_colours = evidence_in_words(weigh_colours(cohort, colour_shares(cohort.lesions, progress)), cohort.others)
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    html = render(
        "report/report.html",
        dataset=dataset,
        cohort=cohort,
        analyses=analyses,
        evaluation=evaluation,
        subgroups=list(analyses.subgroups),
        clinic=analyses.risk and in_a_clinic(evaluation, evaluation.rule, analyses.risk.prevalence),
        participants=participants_table(evaluation.tested, analyses.compared_by),
        column_notes=column_notes(evaluation.tested, analyses.columns),
        flow=flow(dataset, measured, cohort),
        graded=graded,
        six_colours=six_colours,
        graded_map=graded_map,
        papers=_papers(cohort, graded, evaluation, progress) if graded and appendix and of_melanomas else None,
        photographs=photographs,
        number=lambda kind: f"{kind} {next(numbers[kind])}",
        figures=figures,
        resamples=resamples_for(len(evaluation.tested.lesions)),
        versions=f"{libraries}, Python {platform.python_version()}",
        plotly_js=get_plotlyjs(),
        **_SHARED,
    )
    return Report(html.encode(errors="replace"), evaluation, figures)


def _papers(cohort: Cohort, graded: Evaluation, chosen: Evaluation, progress: Progress) -> dict[str, Any]:
    """What the appendix shows."""
    settings, lesions, melanoma = cohort.settings, cohort.lesions, cohort.melanoma
    paper = _cross_validated(PercentColourModel, cohort, chosen, progress)
    study, sets = study_features(cohort, progress), feature_paper.FEATURE_SETS
    statistics = study.summary().drop(columns="name").rename(index=lambda code: FEATURES[code].title)
    return {
        "paper": paper,
        "gain": auc_gain(graded, paper),
        "cohort_table": _cohort_table(cohort),
        "colour_map": train_map(lesions, melanoma, settings),
        "trials": run_trials(cohort, progress=progress),
        "study": study,
        "statistics": statistics.map(lambda value: round(value, 0 if abs(value) >= 100 else 3)),
        "selection": select_features(cohort, progress),
        "tree": TreeModel(settings).fit(lesions, melanoma),
        "feature_sets": {
            name: TreeErrors(cross_validate(TreeModel(settings, features), cohort, OWN_ANSWER))
            for name, features in tracked(sets.items(), len(sets), "The paper's feature sets", progress)
        },
    }


def _cross_validated(kind: type[Scorer], cohort: Cohort, chosen: Evaluation, progress: Progress) -> Evaluation:
    same = type(chosen.scorer) is kind and chosen.design == CrossValidation()
    if same and chosen.rule.kind != "cautious":
        return chosen
    return cross_validate(kind(cohort.settings), cohort, progress=progress)


def _cohort_table(cohort: Cohort) -> pd.DataFrame:
    rows = {}
    for diagnosis, name in (*NAMES.items(), (None, "All")):
        if lesions := [x for x in cohort.lesions if diagnosis in (None, x.diagnosis)]:
            kinds = Counter(lesion.border_kind for lesion in lesions)
            rows[name] = {
                "patients": len({lesion.group for lesion in lesions}),
                "photographs": len({lesion.photograph.sha256 for lesion in lesions}),
                "lesions outlined": len(lesions),
                "borders drawn": kinds["given"] + kinds["drawn"],
                "automatic, accepted": kinds["accepted"],
                "automatic, unreviewed": kinds["automatic"],
                "the feature paper's lesions": feature_paper.LESIONS.get(diagnosis or "", "")
                if diagnosis
                else sum(feature_paper.LESIONS.values()),
            }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("diagnosis")


def _examples(evaluation: Evaluation) -> list[tuple[str, str, str]]:
    """Of each class, the lesions at the lower and the upper quartile of the score: picture, caption and alt text."""
    items = []
    for own in (evaluation.cohort.positive, ~evaluation.cohort.positive):
        scored = compress(zip(evaluation.scores, evaluation.cohort.lesions, strict=True), own)
        ranked = sorted(scored, key=lambda pair: pair[0])
        for score, lesion in (ranked[len(ranked) // 4], ranked[3 * len(ranked) // 4]):
            view, colour_map = lesion.view(), evaluation.scorer_for(lesion).map_
            plain = overlays.tile(view)
            if isinstance(colour_map, GradedMap):
                marked, caption = HeatMap.of(colour_map, lesion, view).over(plain), f"{score:+.1f} points"
                marks = "heat map"
            else:
                marked = overlays.with_melanoma_colour(plain, lesion, view, colour_map)
                caption, marks = f"{score:.0f}% melanoma colour", "melanoma colours marked"
            name = NAMES[lesion.diagnosis or ""]
            items.append((data_url(plain), name, f"Photograph of a lesion: {name.lower()}."))
            items.append((data_url(marked), caption, f"The same lesion with its {marks}: {caption}."))
    return items


def _formatted(frame: pd.DataFrame, formats: Mapping[str, str] | str) -> pd.DataFrame:
    """``formats`` is for the columns of fractions and measurements, all at once or by name."""
    frame = frame.reset_index(drop=frame.index.name is None)
    for name in frame.select_dtypes("float"):
        form = formats if isinstance(formats, str) else formats.get(name, formats[""])
        frame[name] = frame[name].map(form.format, na_action="ignore").fillna("")
    titles = frame.columns.str.replace("_no_extrapolation", "*").str.replace("_", " ")
    return frame.set_axis((titles.str[:1].str.upper() + titles.str[1:]).str.replace("Auc", "AUC"), axis=1)


_SHARED: dict[str, Any] = {
    **{"colours": colours, "results": results, "feature_paper": feature_paper},
    **{"examples": _examples, "formatted": _formatted, "isfinite": math.isfinite, "plot": plot, "seen_on": seen_on},
    **{"HEAT_LEGEND": HEAT_LEGEND, "PAPER_BUDGET": PAPER_BUDGET, "PAPER_NOTE": PAPER_NOTE},
    **{"words": study_results, "SAVING_SCRIPT": SAVING_SCRIPT, "alt_text": alt_text},
}
