"""The one way to an analysis. Notebooks, the command line and the dashboard all come through here.

Wherever a function takes ``**changes``, each keyword changes one of the ``Settings`` (``seed=1``, ``against="all"``),
and ``as_published=True`` picks the papers' own protocol.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.graded_map import GradedMap
from melanalysis.datasets import edits
from melanalysis.datasets.columns.overview import columns_table
from melanalysis.datasets.combining import combined as combined
from melanalysis.datasets.dataset import KINDS, Dataset
from melanalysis.datasets.in_memory import from_arrays as from_arrays
from melanalysis.datasets.in_memory import from_file
from melanalysis.datasets.loading import load
from melanalysis.datasets.stored_files import damaged_lesions
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.added_value import AddedValue as AddedValue
from melanalysis.evaluation.added_value import added_value
from melanalysis.evaluation.analyses import Analyses
from melanalysis.evaluation.bin_evidence import bin_at as bin_at
from melanalysis.evaluation.bin_evidence import bin_colour as bin_colour
from melanalysis.evaluation.bin_evidence import examples_of as examples_of
from melanalysis.evaluation.bin_evidence import leading_bins as leading_bins
from melanalysis.evaluation.bin_evidence import lesions_in_bin as lesions_in_bin
from melanalysis.evaluation.bin_evidence import lesions_showing as lesions_showing
from melanalysis.evaluation.clinic import Clinic as Clinic
from melanalysis.evaluation.clinic import in_a_clinic as in_a_clinic
from melanalysis.evaluation.comparison import are_paired as are_paired
from melanalysis.evaluation.comparison import auc_gain as auc_gain
from melanalysis.evaluation.comparison import compare as compare
from melanalysis.evaluation.covariates import refusal as refusal
from melanalysis.evaluation.data_check import REREAD as REREAD
from melanalysis.evaluation.data_check import Finding as Finding
from melanalysis.evaluation.data_check import check_data as check_data
from melanalysis.evaluation.data_check import findings_table as findings_table
from melanalysis.evaluation.data_check import unreadable_cells as unreadable_cells
from melanalysis.evaluation.designs import CrossValidation, Design, ExternalTest
from melanalysis.evaluation.feature_study import FeatureStudy, study_features
from melanalysis.evaluation.finishing import finish
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.intervals import Estimate as Estimate
from melanalysis.evaluation.likeness import most_similar as most_similar
from melanalysis.evaluation.readers import Reader as Reader
from melanalysis.evaluation.readers import compare_reader
from melanalysis.evaluation.risk import Risk as Risk
from melanalysis.evaluation.risk import risk
from melanalysis.evaluation.runs import compare_two, runs_on, runs_table
from melanalysis.evaluation.runs import keep_run as keep_run
from melanalysis.evaluation.score_table import Paired, paired
from melanalysis.evaluation.selection import Selection, select_features
from melanalysis.evaluation.starter_maps import starter_record as starter_record
from melanalysis.evaluation.subgroups import Subgroups as Subgroups
from melanalysis.evaluation.subgroups import by_subgroup as by_subgroup
from melanalysis.evaluation.subgroups import scores_by_part as scores_by_part
from melanalysis.evaluation.testing import cross_validate, evaluate_scorer
from melanalysis.evaluation.tree_errors import TreeErrors
from melanalysis.evaluation.trials import Trials, run_trials
from melanalysis.features import measuring
from melanalysis.features.catalogue import NINETEEN
from melanalysis.features.catalogue import catalogue as catalogue
from melanalysis.features.cohort import Cohort, cohort_of
from melanalysis.imaging.borders import Border, checked_border
from melanalysis.imaging.lesion import Lesion
from melanalysis.imaging.outlines import Point
from melanalysis.models.base import Scorer
from melanalysis.models.graded import GradedModel, train_graded_map
from melanalysis.models.percent_colour import PercentColourModel, train_map
from melanalysis.models.predicting import map_predictions
from melanalysis.models.registry import default_model as default_model
from melanalysis.models.resolving import Features, Model
from melanalysis.models.resolving import load_model as load_model
from melanalysis.models.resolving import scorer_named as scorer_named
from melanalysis.models.starters import STARTERS, starter_for
from melanalysis.models.thresholds import Rule
from melanalysis.models.trained import TrainedModel
from melanalysis.models.tree import OWN_ANSWER, TreeModel
from melanalysis.parallel import cluster as cluster
from melanalysis.progress import Progress, silent
from melanalysis.reporting import results, study_results  # noqa: F401  (it gives results their words)
from melanalysis.reporting.descriptions import with_card
from melanalysis.reporting.figures.heat_maps import HeatMap
from melanalysis.reporting.figures.plotting import plot as plot
from melanalysis.reporting.lesson.pack import Pack, build_pack
from melanalysis.reporting.report import Report, build_report
from melanalysis.settings import Settings
from melanalysis.teaching.course import Course, find, require_teachable
from melanalysis.teaching.lesson_text import LessonText, text_for
from melanalysis.teaching.named_colours import colours_table
from melanalysis.teaching.picks import saved_picks

Source = Dataset | str | Path
Data = Source | Cohort


def measure(data: Data, settings: Settings | None = None, *, progress: Progress = silent, **changes: Any) -> Cohort:
    """The measured lesions that an analysis compares. They serve as ``data`` in every other function.

    Parameters
    ----------
    data
        A data set; or a folder, a zip, a photograph or a stored data set's name.
    settings, **changes
        The method's constants, and changes to single ones, such as ``against="all"`` or ``where="age>=60"``.
    progress
        Called with a task's name, its steps done and its steps in all.

    Examples
    --------
    >>> int(ma.measure("practice").melanoma.sum())
    48
    """
    if isinstance(data, Cohort) and not settings and changes.keys() == {"where"}:
        return data.where(Settings(**changes).where)
    settings = _settings(data, settings, changes)
    return data if isinstance(data, Cohort) else cohort_of(_dataset(data, progress), settings, progress)


def check(data: Source) -> pd.DataFrame:
    """Damaged files, copies, conflicts, doubtful masks, and whether source or size gives the diagnosis away.

    Parameters
    ----------
    data
        As for ``measure``.

    Examples
    --------
    >>> findings = ma.check("practice")
    """
    dataset = _dataset(data)
    return findings_table(check_data(dataset, measure(dataset), damaged_lesions(dataset)), dataset)


def columns(data: Source) -> pd.DataFrame:
    """How each column of the label tables is read.

    Parameters
    ----------
    data
        As for ``measure``. ``load`` takes the answers to its questions.

    Returns
    -------
    A row a column: its ``type``, its range or levels, their ``counts``, how many lesions lack it, the cells that are
    ``unreadable``, and any open ``question``.

    Examples
    --------
    >>> ma.columns(ma.load("clinic", type={"site": "category"}, missing={"age": 999}))  # doctest: +SKIP
    """
    return columns_table(_dataset(data))


def train(
    data: Data, settings: Settings | None = None, *, model: str = "colour", progress: Progress = silent, **changes: Any
) -> Any:
    """The colour map of all the lesions. To learn how well it works, use ``evaluate``.

    Parameters
    ----------
    data, settings, progress, **changes
        As for ``measure``.
    model
        "colour" for the paper's ``ColourMap``, or "graded" for a ``GradedMap``.

    Examples
    --------
    >>> ma.train("practice", model="graded")
    Graded colour map from 48 melanomas and 82 other lesions (synthetic)
    """
    scorer = scorer_named(model)
    if not isinstance(scorer, GradedModel | PercentColourModel):
        raise MelanalysisError(f"A colour map is “graded” or “colour”. For “{model}”, use train_model.")
    cohort, graded = measure(data, settings, progress=progress, **changes), isinstance(scorer, GradedModel)
    cohort.require(2 if graded else 1)
    return (train_graded_map if graded else train_map)(cohort.lesions, cohort.melanoma, cohort.settings)


def evaluate(
    data: Data,
    settings: Settings | None = None,
    *,
    model: Model | None = None,
    features: Features = None,
    budget: float | None = None,
    cautious: bool = False,
    sensitivity: float | None = None,
    threshold: float | None = None,
    rule: Rule | None = None,
    test_on: Data | None = None,
    with_: str | Sequence[str] | None = None,
    progress: Progress = silent,
    **changes: Any,
) -> Evaluation:
    """Test a score on lesions that it never saw: by grouped cross-validation, or on another data set.

    Parameters
    ----------
    data, settings, progress, **changes
        As for ``measure``.
    model
        "graded", "colour", "tree", "abcd" or "deep"; one feature, such as "F1"; or a finished model, as for
        ``load_model``, whose own photographs are left out. The default is "graded", or "colour" as published or if a
        constant of the paper's map is given. "column:NAME" is a column of the label table in which higher values, or
        yes, mean melanoma; "column:-NAME" is one in which lower values do.
    features
        The tree's. By default, the paper's 19.
    budget, cautious
        A false-positive rate to keep on average or, if ``cautious``, with 95% confidence.
    sensitivity, threshold
        A target sensitivity, or a threshold picked by hand, in place of a budget.
    rule
        Any of those as a ``Rule``. With none, a finished model uses its saved threshold, and others equal rates.
    test_on
        Another data set to test on, after training and setting the threshold on all of ``data``.
    with_
        Columns, such as "age,sex,site", to combine with the score. The result is then as from ``added_value``.

    Examples
    --------
    >>> result = ma.evaluate("practice", model="abcd", budget=0.2)
    >>> result.table()["outcome"].nunique()
    5
    """
    if isinstance(data, Cohort) and "where" in changes:
        data = measure(data, where=changes.pop("where"))
    rule, settings = _rule(rule, budget, threshold, sensitivity, cautious), _settings(data, settings, changes)
    scorer = scorer_named(model or default_model(settings, changes), settings, features)
    cohort = _measured_for(scorer, data, progress)
    design: Design = CrossValidation() if test_on is None else ExternalTest(_measured_for(scorer, test_on, progress))
    evaluation = evaluate_scorer(scorer, cohort, design, rule, progress)
    return added_value(evaluation, with_) if with_ else evaluation


def compare_kinds(
    data: Source,
    settings: Settings | None = None,
    *,
    model: Model | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Paired:
    """The AUC in clinical and in dermoscopic photographs of the same lesions, compared in pairs.

    Parameters
    ----------
    data, settings, progress
        As for ``measure``. The data set must hold both kinds.
    model, **options
        As for ``evaluate``. It is trained on each kind apart. Of the starters, each kind gets its own.

    Examples
    --------
    >>> ma.compare_kinds("milk10k", model="abcd")  # doctest: +SKIP
    """
    dataset = data if isinstance(data, Dataset) else load(data, kind=KINDS[0], progress=progress)
    if not dataset.has_both_kinds:
        raise MelanalysisError("This data set holds one kind of photograph, and comparing them takes both.")
    scores = []
    for kind in KINDS:
        own = starter_for(kind) if isinstance(model, str) and model.casefold() in STARTERS else model
        scores.append(
            evaluate(replace(dataset, kind=kind), settings, model=own, progress=progress, **options).by_lesion
        )
    titles = [f"{kind.capitalize()} photographs" for kind in KINDS]
    return paired(scores, titles, dataset.synthetic)


def runs(data: Data) -> pd.DataFrame:
    """The runs that are kept on these lesions, with their choices and figures. The best of many is flattered.

    Parameters
    ----------
    data
        As for ``measure``.

    Examples
    --------
    >>> ma.keep_run(ma.evaluate("practice"), "colour alone")
    >>> "colour alone" in ma.runs("practice")["name"].tolist()
    True
    """
    return runs_table(runs_on(_lesion_ids(data)))


def compare_runs(data: Data, first: str | int, second: str | int) -> Paired:
    """Two kept runs, on the lesions that they share, with a paired interval.

    Parameters
    ----------
    data
        As for ``measure``.
    first, second
        Their names, or their numbers in ``runs``.

    Examples
    --------
    >>> for model in ("colour", "graded"):
    ...     ma.keep_run(ma.evaluate("practice", model=model), model)
    >>> ma.compare_runs("practice", "colour", "graded").lesions
    130
    """
    return compare_two(runs_on(_lesion_ids(data)), first, second)


def analyses(
    evaluation: Evaluation,
    with_: str | Sequence[str] | None = None,
    by: str | Sequence[str] = (),
    reader: str | None = None,
    prevalence: float | None = None,
    kinds: Paired | None = None,
) -> Analyses:
    """Those that are asked for, of one result. The parameters are as for ``report``."""
    return Analyses(
        evaluation,
        added_value(evaluation, with_) if with_ else None,
        tuple(by_subgroup(evaluation, column) for column in ([by] if isinstance(by, str) else by)),
        kinds,
        compare_reader(evaluation, reader) if reader else None,
        None if prevalence is None else risk(evaluation, prevalence),
        len(runs_on(set(evaluation.by_lesion.ids.tolist()))),
    )


def train_model(
    data: Data,
    model: Model = "abcd",
    settings: Settings | None = None,
    *,
    features: Features = None,
    budget: float | None = None,
    cautious: bool = False,
    sensitivity: float | None = None,
    threshold: float | None = None,
    rule: Rule | None = None,
    progress: Progress = silent,
    **changes: Any,
) -> TrainedModel:
    """A finished model with its threshold, to ``save`` or to ``predict`` with.

    Parameters
    ----------
    data, settings, progress, **changes
        As for ``measure``.
    model, features
        As for ``evaluate``. A starter or a saved model is not trained again: its threshold is set on these lesions.
    budget, cautious, sensitivity, threshold, rule
        As for ``evaluate``. With none, the equal-rate threshold.

    Examples
    --------
    >>> ma.train_model("practice", "graded", budget=0.2).rule
    Rule(kind='budget', value=0.2)
    """
    rule = _rule(rule, budget, threshold, sensitivity, cautious) or Rule()
    scorer = scorer_named(model, _settings(data, settings, changes), features)
    return with_card(finish(scorer, _measured_for(scorer, data, progress), rule, progress))


def predict(
    data: Source, model: Model | GradedMap | ColourMap | None = None, progress: Progress = silent
) -> pd.DataFrame:
    """A row a lesion, with its score and any ``doubt`` about it, or the ``problem`` that leaves it without one.

    Parameters
    ----------
    data, progress
        As for ``measure``. Diagnoses are not needed.
    model
        A finished model, as for ``load_model``; or a colour map, which has no threshold and gives no ranks. By
        default, the starter for the data's kind of photograph.

    Returns
    -------
    A table. A ``score`` means little where ``trained_on`` is true.

    Examples
    --------
    >>> len(ma.predict("practice", "clinical"))
    140
    """
    dataset = _dataset(data, progress)
    if isinstance(model, GradedMap | ColourMap):
        return map_predictions(model, dataset, progress)
    return load_model(model or starter_for(dataset.kind)).predict(dataset, progress)


def photograph(path: str | Path, border: Border | Sequence[Point] | None = None) -> Dataset:
    """One photograph, as the dashboard analyses it: held in memory, without its name or any mask beside it.

    Parameters
    ----------
    path
        The photograph's file.
    border
        Points around the lesion: x and y, as fractions of the photograph. By default, its border is found.

    Examples
    --------
    >>> ma.predict(ma.photograph("mole.jpg"))  # doctest: +SKIP
    """
    try:
        content = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise MelanalysisError(f"The photograph “{path}” cannot be read: {error.strerror}.") from error
    dataset = from_file("photograph", content)
    return dataset if border is None else dataset.edited(edits.set_border(dataset[0], checked_border(border)))


def explain(data: Lesion | Source, model: Model | None = None) -> pd.DataFrame:
    """What each feature adds to one lesion's ABCD score, or each colour to its graded score, the weightiest first.

    Parameters
    ----------
    data
        One lesion, or a data set or photograph that holds just one.
    model
        As for ``predict``.

    Examples
    --------
    >>> ma.explain(ma.load("practice")[0], "clinical").columns.tolist()
    ['heading', 'feature', 'rank', 'points']
    """
    finished, lesion = _scored_alone(data, model)
    if (parts := finished.scorer.explain(lesion)) is None:
        raise MelanalysisError("Only an ABCD score or a graded colour score can be explained part by part.")
    return parts.sort_values("points", key=abs, ascending=False)


def heat_map(data: Lesion | Source, model: GradedMap | Model | None = None) -> HeatMap:
    """The points that a graded colour map gives to each pixel of one lesion.

    Parameters
    ----------
    data
        As for ``explain``.
    model
        A graded map; or a finished model that carries one, as for ``predict``.

    Examples
    --------
    >>> ma.heat_map(ma.load("practice")[0], "clinical").picture(200).size
    (200, 200)
    """
    if isinstance(model, GradedMap):
        measured, skipped = measuring.measure([_one_lesion(data)[0]], model.settings)
        if skipped:
            raise MelanalysisError(f"There is no score to explain. {skipped[0].reason}")
        return HeatMap.of(model, measured[0], measured[0].view())
    finished, lesion = _scored_alone(data, model)
    if finished.graded_map is None:
        raise MelanalysisError("This model has no graded colour map. Train one with the model “graded”.")
    return HeatMap.of(finished.graded_map, lesion, lesion.view())


def trials(
    data: Data,
    settings: Settings | None = None,
    *,
    budget: float | None = None,
    progress: Progress = silent,
    **changes: Any,
) -> Trials:
    """The first paper's 18 trials of percent melanoma colour.

    Parameters
    ----------
    data, settings, progress, **changes
        As for ``measure``.
    budget
        A false-positive rate to keep. Without one, the equal-rate threshold.

    Examples
    --------
    >>> ma.trials("practice", trials=2).trials().index.tolist()
    ['1', '2', 'Average', 'The paper']
    """
    rule = Rule.of(budget)
    return run_trials(measure(data, settings, progress=progress, **changes), rule, progress)


def study(data: Data, settings: Settings | None = None, *, progress: Progress = silent, **changes: Any) -> FeatureStudy:
    """Every lesion's features, in ``.table``, with their summary, correlations and ranking.

    Parameters
    ----------
    data, settings, progress, **changes
        As for ``measure``.

    Examples
    --------
    >>> ma.study("practice").correlations().shape
    (19, 19)
    """
    return study_features(measure(data, settings, progress=progress, **changes), progress)


def tree_errors(
    data: Data, features: Sequence[str] | str = NINETEEN, settings: Settings | None = None, **changes: Any
) -> TreeErrors:
    """The second paper's held-out error rates for a C4.5 tree.

    Parameters
    ----------
    data, settings, **changes
        As for ``select``.
    features
        The tree's. If they were picked on these lesions, the error is flattered: ``select`` gives an honest one.

    Examples
    --------
    >>> ma.tree_errors("practice", "F1,F2").error.value < 0.5
    True
    """
    cohort = measure_for_trees(data, settings, **changes)
    return TreeErrors(cross_validate(scorer_named("tree", cohort.settings, features), cohort, OWN_ANSWER))


def tree(
    data: Data, features: Sequence[str] | str = NINETEEN, settings: Settings | None = None, **changes: Any
) -> TreeModel:
    """The C4.5 tree of all the lesions, to ``plot`` or to read as ``.rules()``.

    Parameters
    ----------
    data, features, settings, **changes
        As for ``tree_errors``.

    Examples
    --------
    >>> ma.tree("practice", "F1,F2").rules().columns.tolist()
    ['if', 'then', 'melanomas', 'others']
    """
    cohort = measure_for_trees(data, settings, **changes)
    cohort.require(2)
    return TreeModel(cohort.settings, features).fit(cohort.lesions, cohort.melanoma)


def select(data: Data, settings: Settings | None = None, *, progress: Progress = silent, **changes: Any) -> Selection:
    """The second paper's backward elimination, with an error that the selection had no part in.

    Parameters
    ----------
    data, settings, progress, **changes
        As for ``measure``. As published, melanoma is compared with all other lesions unless ``against`` is given.

    Examples
    --------
    >>> ma.select("practice").kept  # doctest: +SKIP
    """
    return select_features(measure_for_trees(data, settings, progress=progress, **changes), progress)


def measure_for_trees(
    data: Data, settings: Settings | None = None, *, progress: Progress = silent, **changes: Any
) -> Cohort:
    """As ``measure``, but the second paper's protocol compares melanoma with all other lesions, cancers too."""
    settings = _settings(data, settings, changes)
    if settings.published and not settings.against:
        settings = replace(settings, against="all")
    return data if isinstance(data, Cohort) else measure(data, settings, progress=progress)


def report(
    data: Source,
    settings: Settings | None = None,
    *,
    with_: str | Sequence[str] | None = None,
    by: str | Sequence[str] = (),
    reader: str | None = None,
    prevalence: float | None = None,
    both_kinds: bool = False,
    appendix: bool = True,
    photographs: bool = False,
    progress: Progress = silent,
    **options: Any,
) -> Report:
    """A report of this study, to ``save`` as a web page or, under a name that ends in .docx, for Word.

    Parameters
    ----------
    data, settings, progress
        As for ``measure``.
    with_, by, reader, prevalence
        What to add: the columns for ``added_value`` and for ``by_subgroup``, the one for ``compare_reader``, and the
        prevalence for ``risk``.
    both_kinds
        Whether to add ``compare_kinds``.
    appendix
        Whether to repeat the two papers' tables on these lesions, which takes longest.
    photographs
        Whether to include a few example photographs.
    **options
        Those of ``evaluate``, such as ``model`` and ``budget``.

    Examples
    --------
    >>> ma.report("practice", model="abcd", budget=0.2).save("report.html")  # doctest: +SKIP
    """
    dataset = _dataset(data, progress)
    evaluation = evaluate(dataset, settings, progress=progress, **options)
    kinds = compare_kinds(dataset, settings, progress=progress, **options) if both_kinds else None
    found = analyses(evaluation, with_, by, reader, prevalence, kinds)
    return build_report(
        dataset.facts, measure(dataset, evaluation.cohort.settings), found, photographs, appendix, progress
    )


def teach(
    data: Data,
    settings: Settings | None = None,
    *,
    cases: int = Course.count,
    difficulty: str = Course.difficulty,
    credit: str = "",
    text: LessonText | None = None,
    show: Sequence[str] | str = (),
    progress: Progress = silent,
    **changes: Any,
) -> Course:
    """A class: the atlas's ``findings`` and the quiz's ``cases``. It heeds the saved vetoes, notes and text.

    Parameters
    ----------
    data, settings, progress, **changes
        As for ``measure``.
    cases, difficulty
        How many cases the quiz has, and how hard they are.
    credit
        Whose photographs they are. By default, the data set's own credit.
    text
        The lesson's words, in place of the saved ones.
    show
        What each case also shows: any of "age", "sex", "site", "thickness" and "both-kinds".

    Examples
    --------
    >>> course = ma.teach("practice", cases=20)
    >>> "blue-grey" in course.findings.table().index
    True
    """
    data = data if isinstance(data, Cohort) else _dataset(data, progress)
    cohort = measure(data, settings, progress=progress, **changes)
    require_teachable(cohort)
    findings = find(evaluate(cohort, model="abcd", progress=progress), progress)
    credit = credit or (data.stated_credit if isinstance(data, Dataset) else "")
    details = tuple(filter(None, show.casefold().replace(",", " ").split())) if isinstance(show, str) else tuple(show)
    return Course(findings, credit, cases, difficulty, saved_picks(), text or text_for(cohort.kind), details)


def colours(
    data: Data, settings: Settings | None = None, *, progress: Progress = silent, **changes: Any
) -> pd.DataFrame:
    """The six colours in each lesion, diagnosed or not: their shares of it, and whether it shows them.

    Parameters
    ----------
    data, settings, progress, **changes
        As for ``measure``.

    Examples
    --------
    >>> ma.colours("practice").columns[:3].tolist()
    ['image', 'white', 'red']
    """
    lesions = list(measure(data, settings, progress=progress, **changes).by_id.values())
    return pd.DataFrame({"image": [x.lesion.image for x in lesions]}).join(colours_table(lesions, progress))


def lesson(course: Course | Data, progress: Progress = silent) -> Pack:
    """The class as one offline file, to ``save``; or under a name that ends in ``.pptx``, as a PowerPoint deck.

    Parameters
    ----------
    course
        What ``teach`` returned; or a data set, for its default class.
    progress
        As for ``measure``.

    Examples
    --------
    >>> ma.lesson("practice").save("class.html")  # doctest: +SKIP
    """
    return build_pack(course if isinstance(course, Course) else teach(course, progress=progress), progress)


def _dataset(data: Source, progress: Progress = silent) -> Dataset:
    return data if isinstance(data, Dataset) else load(data, progress=progress)


def _lesion_ids(data: Data) -> set[str]:
    return set(data.by_id if isinstance(data, Cohort) else _dataset(data).of_either_kind)


def _settings(data: Data, settings: Settings | None, changes: dict[str, Any]) -> Settings:
    if isinstance(data, Cohort):
        if settings or changes:
            raise MelanalysisError("These lesions are already measured. Pass the data set to use other settings.")
        return data.settings
    settings, changes = settings or Settings(), dict(changes)
    if changes.pop("as_published", False):
        settings = settings.with_protocol(published=True)
    for name in changes:
        Settings.default_of(name)
    return replace(settings, **changes)


def _rule(
    rule: Rule | None, budget: float | None, threshold: float | None, sensitivity: float | None, cautious: bool
) -> Rule | None:
    """None if none is asked for."""
    asked = Rule.of(budget, threshold, sensitivity, cautious)
    if asked == Rule():
        return rule
    if rule is not None:
        raise MelanalysisError("Give a rule, or else a budget, a sensitivity or a threshold, not both.")
    return asked


def _measured_for(scorer: Scorer, data: Data, progress: Progress) -> Cohort:
    if not isinstance(data, Cohort):
        return cohort_of(_dataset(data, progress), scorer.settings, progress)
    if data.settings.measuring() != scorer.settings.measuring():
        raise MelanalysisError("These lesions were measured with other settings than the model's. Pass the data set.")
    return data


def _one_lesion(data: Lesion | Source) -> tuple[Lesion, str]:
    """With its kind of photograph, if that is known."""
    if isinstance(data, Lesion):
        return data, ""
    dataset = _dataset(data)
    if len(dataset) != 1:
        raise MelanalysisError(f"One lesion is explained at a time, and there are {len(dataset):,}. Pass data[0].")
    return dataset[0], dataset.kind


def _scored_alone(data: Lesion | Source, model: Model | None) -> tuple[TrainedModel, measuring.MeasuredLesion]:
    lesion, kind = _one_lesion(data)
    finished = load_model(model or starter_for(kind))
    (assessment,) = finished.assess([lesion], kind)
    if assessment.problem or assessment.measured is None:
        raise MelanalysisError(f"There is no score to explain. {assessment.problem}")
    return finished, assessment.measured
