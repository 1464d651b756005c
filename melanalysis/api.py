"""The few functions that a notebook needs. The dashboard and the command line show the same numbers."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.graded_map import GradedMap
from melanalysis.datasets import edits
from melanalysis.datasets.combining import combined as combined
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.in_memory import from_arrays as from_arrays
from melanalysis.datasets.in_memory import from_file
from melanalysis.datasets.loading import load
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.clinic import Clinic
from melanalysis.evaluation.clinic import in_a_clinic as in_a_clinic
from melanalysis.evaluation.comparison import compare as compare
from melanalysis.evaluation.cross_validation import cross_validate
from melanalysis.evaluation.data_check import check_data, findings_table
from melanalysis.evaluation.feature_study import FeatureStudy, study_features
from melanalysis.evaluation.finishing import cautious_evaluation, finish, transfer
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.selection import Selection, select_features
from melanalysis.evaluation.subgroups import subgroups as subgroups
from melanalysis.evaluation.tree_errors import TreeErrors
from melanalysis.evaluation.trials import Trials, run_trials
from melanalysis.exports.lesson.pack import Pack, build_pack
from melanalysis.exports.report import Report, build_report
from melanalysis.features import measuring
from melanalysis.features.catalogue import NINETEEN
from melanalysis.features.catalogue import catalogue as catalogue
from melanalysis.features.cohort import Cohort, cohort_of
from melanalysis.features.measuring import graded_histograms
from melanalysis.figures.colour_space import bins_figure, slice_figure
from melanalysis.figures.correlations import correlation_figure, diagnosis_correlation_figure
from melanalysis.figures.curves import budget_figure, rates_figure, roc_figure, scores_figure
from melanalysis.figures.decisions import clinic_figure
from melanalysis.figures.feature_values import histograms_figure, ranking_figure, scatter_figure
from melanalysis.figures.graded_space import graded_figure
from melanalysis.figures.heat_maps import HeatMap
from melanalysis.figures.trees import steps_figure, tree_figure
from melanalysis.imaging.borders import Border as Border
from melanalysis.imaging.borders import checked_border
from melanalysis.imaging.lesion import Lesion
from melanalysis.imaging.outlines import Point
from melanalysis.models.abcd import AbcdModel
from melanalysis.models.base import LesionModel
from melanalysis.models.c45 import C45Classifier as C45Classifier
from melanalysis.models.graded import GradedModel, train_graded_map
from melanalysis.models.percent_colour import percent_melanoma_colour, train_map
from melanalysis.models.registry import MODELS, default_model, model_named
from melanalysis.models.thresholds import Rule
from melanalysis.models.trained import STARTERS, FrozenModel, TrainedModel, load_model, starter_for
from melanalysis.models.tree import OWN_ANSWER, TreeModel
from melanalysis.parallel import cluster as cluster
from melanalysis.progress import Progress, silent
from melanalysis.settings import Settings
from melanalysis.teaching.course import Course, find, require_teachable
from melanalysis.teaching.lesson_text import LessonText, read_text
from melanalysis.teaching.picks import saved_picks

Data = Dataset | Cohort | str | Path

_FIGURES: dict[type, dict[str, Any]] = {
    GradedMap: {"bins": graded_figure},
    ColourMap: {"bins": bins_figure, "slice": slice_figure},
    Evaluation: {"roc": roc_figure, "budget": budget_figure, "rates": rates_figure, "scores": scores_figure},
    FeatureStudy: {
        "correlations": correlation_figure,
        "diagnoses": diagnosis_correlation_figure,
        "histograms": histograms_figure,
        "scatter": scatter_figure,
        "ranking": ranking_figure,
    },
    Clinic: {"clinic": clinic_figure},
    Selection: {"steps": steps_figure},
    TreeModel: {"tree": tree_figure},
}


def measure(data: Data, settings: Settings | None = None, *, progress: Progress = silent, **changes: Any) -> Cohort:
    """The measured lesions that an analysis compares.

    Here and below, a keyword changes one setting (``seed=1``, ``against="all"``), and ``as_published=True`` picks the
    papers' own protocol.
    """
    if isinstance(data, Cohort):
        if settings or changes:
            raise MelanalysisError("These lesions are already measured. Pass the data set to use other settings.")
        return data
    settings = settings or Settings()
    if changes.pop("as_published", False):
        settings = settings.with_protocol(published=True)
    for name in changes:
        Settings.default_of(name)
    settings = replace(settings, **changes)
    dataset = data if isinstance(data, Dataset) else load(data, progress=progress)
    return cohort_of(dataset, settings, progress)


def check(data: Dataset | str | Path) -> pd.DataFrame:
    """Copies, conflicting diagnoses, doubtful masks, and whether source or size gives the diagnosis away."""
    dataset = data if isinstance(data, Dataset) else load(data)
    return findings_table(check_data(dataset, measure(dataset)), dataset)


def train(
    data: Data, settings: Settings | None = None, *, model: str = "colour", progress: Progress = silent, **changes: Any
) -> Any:
    """The colour map of all the lesions: the paper's, or with ``model="graded"`` the graded one.

    To learn how well it works, use ``evaluate``.
    """
    kind = model_named(model).name
    if kind not in ("graded", "colour"):
        raise MelanalysisError(f"A colour map is “graded” or “colour”. For “{model}”, use train_model.")
    cohort = measure(data, settings, progress=progress, **changes)
    if kind == "colour":
        cohort.require(1)
        return train_map(cohort.lesions, cohort.melanoma, cohort.settings)
    cohort.require(2)
    return train_graded_map(cohort.lesions, cohort.melanoma, cohort.settings)


def score(colour_map: GradedMap | ColourMap, data: Dataset | str | Path) -> pd.DataFrame:
    """Each lesion's graded colour score, or percent melanoma colour. It means little where ``trained_on`` is true."""
    dataset = data if isinstance(data, Dataset) else load(data)
    measured, skipped = measuring.measure(dataset, colour_map.settings)
    if isinstance(colour_map, GradedMap):
        values = colour_map.scores(graded_histograms(measured))
    else:
        values = percent_melanoma_colour(colour_map, measured)
    scores = dict(zip((x.lesion.id for x in measured), values, strict=True))
    seen, problems = set(colour_map.photographs), {skip.file: skip.reason for skip in skipped}
    rows = [
        (x.image, x.diagnosis, scores.get(x.id), x.photograph.sha256 in seen, problems.get(x.name, "")) for x in dataset
    ]
    return pd.DataFrame(rows, columns=["image", "diagnosis", "score", "trained_on", "problem"])


def evaluate(
    data: Data,
    settings: Settings | None = None,
    *,
    model: str | Path | TrainedModel | None = None,
    features: Sequence[str] | str | None = None,
    budget: float | None = None,
    cautious: bool = False,
    sensitivity: float | None = None,
    threshold: float | None = None,
    test_on: Data | None = None,
    progress: Progress = silent,
    **changes: Any,
) -> Evaluation:
    """Grouped cross-validation or, with ``test_on``, training on ``data`` and testing on another data set.

    ``model`` is ``"graded"``, ``"colour"``, ``"tree"`` (on ``features``, or all 19), ``"abcd"``, ``"deep"``,
    one feature such as ``"F1"``, or a finished model, which is tested on the lesions that it never saw.
    The threshold gives equal rates,
    unless there is a false-positive ``budget`` (which ``cautious`` keeps with 95% confidence), a target
    ``sensitivity`` or a fixed ``threshold``.
    """
    rule = Rule.of(budget, threshold, sensitivity, cautious)
    if model and (finished := finished_model(model)):
        cohort = finished.unseen(_measure_for(finished, data, settings, progress, changes))
        scorer: LesionModel = FrozenModel(finished, cohort.settings)
        if rule == Rule() and finished.threshold is not None:
            rule, cohort = Rule("threshold", finished.threshold, saved=True), cohort.without(finished.threshold_from)
    else:
        cohort = measure(data, settings, progress=progress, **changes)
        scorer = model_named(str(model or default_model(cohort.settings)), cohort.settings, features)
    if test_on is not None:
        if cautious:
            raise MelanalysisError(
                "A cautious threshold's promise holds only where it was set. Leave out one of the two."
            )
        away = test_on if isinstance(test_on, Cohort) else measure(test_on, cohort.settings, progress=progress)
        return transfer(scorer, cohort, away, rule, progress)
    return (cautious_evaluation if cautious else cross_validate)(scorer, cohort, rule, progress)


def train_model(
    data: Data,
    model: str | Path | TrainedModel = "abcd",
    settings: Settings | None = None,
    *,
    features: Sequence[str] | str | None = None,
    budget: float | None = None,
    cautious: bool = False,
    sensitivity: float | None = None,
    threshold: float | None = None,
    progress: Progress = silent,
    **changes: Any,
) -> TrainedModel:
    """A finished model with its threshold, to ``save`` or to ``predict`` with. The choices are those of ``evaluate``.

    A starter or a saved model is not trained again: its threshold is set on these lesions.
    """
    rule = Rule.of(budget, threshold, sensitivity, cautious)
    if finished := finished_model(model):
        return finished.with_threshold(_measure_for(finished, data, settings, progress, changes), rule, progress)
    cohort = measure(data, settings, progress=progress, **changes)
    scorer = model_named(str(model), cohort.settings, features)
    if not scorer.name:
        raise MelanalysisError(f"A single feature cannot be saved as a model. Choose from: {', '.join(MODELS)}.")
    return finish(scorer, cohort, rule, progress)


def predict(
    data: Dataset | str | Path, model: str | Path | TrainedModel | None = None, progress: Progress = silent
) -> pd.DataFrame:
    """A row a lesion, with its score or the reason for none. By default, the starter model for the data's kind."""
    dataset = data if isinstance(data, Dataset) else load(data, progress=progress)
    return _model_or_starter(model, dataset.kind).predict(dataset, progress)


def _model_or_starter(model: str | Path | TrainedModel | None, kind: str) -> TrainedModel:
    return model if isinstance(model, TrainedModel) else load_model(model or starter_for(kind))


def photograph(path: str | Path, border: Border | Sequence[Point] | None = None) -> Dataset:
    """One photograph, as the dashboard analyses it: held in memory, without its name or any mask beside it.

    ``border`` may be points around the lesion: x and y, as fractions of the photograph.
    """
    try:
        content = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise MelanalysisError(f"The photograph “{path}” cannot be read: {error.strerror}.") from error
    dataset = from_file("photograph", content)
    return dataset if border is None else dataset.edited(edits.set_border(dataset[0], checked_border(border)))


def explain(data: Lesion | Dataset | str | Path, model: str | Path | TrainedModel | None = None) -> pd.DataFrame:
    """What each feature, or each colour, adds to one lesion's score, the weightiest first."""
    finished, lesion = _one_lesion(data, model)
    if not isinstance(finished.scorer, AbcdModel | GradedModel):
        raise MelanalysisError("Only an ABCD score or a graded colour score can be explained part by part.")
    return finished.scorer.explain(lesion).sort_values("points", key=abs, ascending=False)


def heat_map(
    data: Lesion | Dataset | str | Path, model: GradedMap | str | Path | TrainedModel | None = None
) -> HeatMap:
    """The points that a graded colour map, or a finished model's, gives to each pixel of one lesion."""
    if isinstance(model, GradedMap):
        lesion = _measure_one(_lesions(data), model.settings)
        return HeatMap.of(model, lesion, lesion.view())
    finished, lesion = _one_lesion(data, model)
    if finished.graded_map is None:
        raise MelanalysisError("This model has no graded colour map. Train one with the model “graded”.")
    return HeatMap.of(finished.graded_map, lesion, lesion.view())


def _one_lesion(
    data: Lesion | Dataset | str | Path, model: str | Path | TrainedModel | None
) -> tuple[TrainedModel, measuring.MeasuredLesion]:
    lesions = _lesions(data)
    kind = lesions.kind if isinstance(lesions, Dataset) else ""
    finished = _model_or_starter(model, kind)
    lesion = _measure_one(lesions, finished.settings)
    finished.require_kind(kind)
    if problem := finished.typicality.objections([lesion])[0]:
        raise MelanalysisError(f"There is no score to explain. {problem}")
    return finished, lesion


def _lesions(data: Lesion | Dataset | str | Path) -> Sequence[Lesion]:
    return [data] if isinstance(data, Lesion) else data if isinstance(data, Dataset) else load(data)


def _measure_one(lesions: Sequence[Lesion], settings: Settings) -> measuring.MeasuredLesion:
    if len(lesions) != 1:
        raise MelanalysisError(f"One lesion is explained at a time, and there are {len(lesions):,}. Pass data[0].")
    measured, skipped = measuring.measure(lesions, settings)
    if skipped:
        raise MelanalysisError(f"There is no score to explain. {skipped[0].reason}")
    return measured[0]


def finished_model(model: str | Path | TrainedModel) -> TrainedModel | None:
    """The starter or the file that ``model`` names. None for a kind of model that is still to be trained."""
    if isinstance(model, TrainedModel):
        return model
    name = str(model).casefold()
    return (
        load_model(model) if name in STARTERS or (name not in MODELS and Path(model).expanduser().is_file()) else None
    )


def _measure_for(
    model: TrainedModel, data: Data, settings: Settings | None, progress: Progress, changes: dict[str, Any]
) -> Cohort:
    """Lesions measured as the model's own were."""
    if isinstance(data, Cohort):
        if data.settings.measuring() != model.settings.measuring():
            raise MelanalysisError(
                "These lesions were measured with other settings than the model's. Pass the data set."
            )
        return data
    own = {"region": model.settings.region, **model.settings.measuring()}
    return measure(data, settings, progress=progress, **(changes | own))


def trials(
    data: Data,
    settings: Settings | None = None,
    *,
    budget: float | None = None,
    progress: Progress = silent,
    **changes: Any,
) -> Trials:
    """The first paper's 18 trials."""
    rule = Rule.of(budget)
    return run_trials(measure(data, settings, progress=progress, **changes), rule, progress)


def study(data: Data, settings: Settings | None = None, *, progress: Progress = silent, **changes: Any) -> FeatureStudy:
    """Every lesion's features, in ``.table``, with their summary, correlations and ranking."""
    return study_features(measure(data, settings, progress=progress, **changes), progress)


def tree_errors(
    data: Data, features: Sequence[str] | str = NINETEEN, settings: Settings | None = None, **changes: Any
) -> TreeErrors:
    """The second paper's error rates for a C4.5 tree on these features."""
    cohort = _measure_for_trees(data, settings, silent, changes)
    return TreeErrors(cross_validate(model_named("tree", cohort.settings, features), cohort, OWN_ANSWER))


def tree(
    data: Data, features: Sequence[str] | str = NINETEEN, settings: Settings | None = None, **changes: Any
) -> TreeModel:
    """The C4.5 tree of all the lesions, to draw or to read as ``.rules()``."""
    cohort = _measure_for_trees(data, settings, silent, changes)
    cohort.require(2)
    return TreeModel(cohort.settings, features=features).fit(cohort.lesions)


def select(data: Data, settings: Settings | None = None, *, progress: Progress = silent, **changes: Any) -> Selection:
    """The second paper's backward elimination."""
    return select_features(_measure_for_trees(data, settings, progress, changes), progress)


def _measure_for_trees(data: Data, settings: Settings | None, progress: Progress, changes: dict[str, Any]) -> Cohort:
    """The second paper compares melanoma with all other lesions, cancers too."""
    published: dict[str, Any] = {"against": "all"} if changes.get("as_published") and not settings else {}
    return measure(data, settings, progress=progress, **(published | changes))


def report(
    data: Dataset | str | Path,
    settings: Settings | None = None,
    *,
    photographs: bool = False,
    progress: Progress = silent,
    **options: Any,
) -> Report:
    """Both papers' analyses as one page, to ``save``. ``options`` are those of ``evaluate``."""
    dataset = data if isinstance(data, Dataset) else load(data, progress=progress)
    evaluation = evaluate(dataset, settings, progress=progress, **options)
    return build_report(dataset, measure(dataset, evaluation.cohort.settings), evaluation, photographs, progress)


def teach(
    data: Data,
    settings: Settings | None = None,
    *,
    cases: int = Course.count,
    difficulty: str = Course.difficulty,
    credit: str = "",
    text: LessonText | None = None,
    progress: Progress = silent,
    **changes: Any,
) -> Course:
    """A class: the atlas's ``findings`` and the quiz's ``cases``. It heeds the saved vetoes, notes and text."""
    data = load(data, progress=progress) if isinstance(data, str | Path) else data
    cohort = measure(data, settings, progress=progress, **changes)
    require_teachable(cohort)
    findings = find(evaluate(cohort, model="abcd", progress=progress), progress)
    credit = credit or (data.credit if isinstance(data, Dataset) else "")
    return Course(findings, credit, cases, difficulty, saved_picks(), text or read_text())


def lesson(course: Course | Data, progress: Progress = silent) -> Pack:
    """The class as one offline file, to ``save``: what ``teach`` returned, or else a data set's default class."""
    return build_pack(course if isinstance(course, Course) else teach(course, progress=progress), progress)


def plot(result: object, kind: str | None = None, **options: Any) -> go.Figure:
    """A figure of a map, an evaluation, a study, a selection or a tree. An unknown ``kind`` lists those there are."""
    figures = next((figures for known, figures in _FIGURES.items() if isinstance(result, known)), None)
    if figures is None:
        raise MelanalysisError(
            f"There is no figure for a {type(result).__name__}. Plot what train or evaluate returns."
        )
    if kind is not None and kind not in figures:
        raise MelanalysisError(f"There is no figure “{kind}” for this result. Choose from: {', '.join(figures)}.")
    return figures[kind or next(iter(figures))](result, **options)
