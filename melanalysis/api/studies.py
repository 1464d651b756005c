"""Held-out results, and what follows from them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from melanalysis.api.arguments import Data, Source, dataset_of, measured_for, rule_of, settings_of
from melanalysis.api.data import measure
from melanalysis.datasets.dataset import KINDS, Dataset
from melanalysis.datasets.loading import load, propose
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.added_value import added_value
from melanalysis.evaluation.cross_validation import evaluate_scorer
from melanalysis.evaluation.designs import CrossValidation, Design, ExternalTest
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.plan import Analyses, Plan
from melanalysis.evaluation.readers import compare_reader
from melanalysis.evaluation.risk import risk
from melanalysis.evaluation.runs import compare_two, runs_on, runs_table
from melanalysis.evaluation.score_table import Paired, paired
from melanalysis.evaluation.subgroups import by_subgroup
from melanalysis.features.cohort import Cohort
from melanalysis.models.registry import default_model
from melanalysis.models.resolving import Features, Model, scorer_named
from melanalysis.models.starters import DEEP, TITLES, starter_for
from melanalysis.models.thresholds import Rule
from melanalysis.progress import Progress, silent
from melanalysis.reporting.report import Report, build_report
from melanalysis.settings import Settings

Columns = str | Sequence[str]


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
    with_: Columns | None = None,
    progress: Progress = silent,
    **changes: Any,
) -> Evaluation:
    """Test a score on lesions that it never saw: by grouped cross-validation, or on another data set.

    Parameters
    ----------
    data, settings, progress, **changes
        As for ``measure``.
    model
        "graded", "colour", "tree", "abcd" or "deep"; "adapted" or "adapted-deep", which start from the starter, or
        "adapted:FILE", from your own model; one feature, such as "F1"; or a finished model, as for
        ``load_model``, whose own photographs are left out. The default is "graded", or "colour" as published or if a
        constant of the paper's map is given; for a table alone, its one column of scores. "column:NAME" is a column in
        which higher values, or yes, are more suspicious; "column:-NAME" is one in which lower values are. Your own
        model is a ``Scorer``, or a scikit-learn classifier, which is fitted to the lesions' features inside each fold.
    features
        The tree's, or the classifier's. By default, the paper's 19.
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

    Returns
    -------
    An ``Evaluation``.

    Examples
    --------
    >>> result = ma.evaluate("practice", model="abcd", budget=0.2)
    >>> result.table()["outcome"].nunique()
    5
    """
    if isinstance(data, Cohort) and "where" in changes:
        data = measure(data, where=changes.pop("where"))
    rule, settings = rule_of(rule, budget, threshold, sensitivity, cautious), settings_of(data, settings, changes)
    if model in (None, ""):
        data = data if isinstance(data, Cohort) else measure(data, settings, progress=progress)
        model = default_model(data, changes)
    scorer = scorer_named(model, settings, features)
    cohort = measured_for(scorer, data, progress)
    design: Design = (
        CrossValidation()
        if test_on is None
        else ExternalTest(measured_for(scorer, _of_kind(test_on, cohort.kind), progress))
    )
    evaluation = evaluate_scorer(scorer, cohort, design, rule, progress)
    return added_value(evaluation, with_) if with_ else evaluation


def _of_kind(data: Data, kind: str) -> Data:
    """Of files that hold both kinds of photograph, the kind that was trained on."""
    if isinstance(data, Cohort | Dataset):
        return data
    dataset = propose(data)
    return (
        replace(dataset, kind=kind)
        if dataset.has_both_kinds and kind
        else load(data)
        if dataset.has_both_kinds
        else dataset
    )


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

    Returns
    -------
    A ``Paired`` result: dermoscopic less clinical.

    Examples
    --------
    >>> ma.compare_kinds("milk10k", model="abcd")  # doctest: +SKIP
    """
    dataset = data if isinstance(data, Dataset) else load(data, kind=KINDS[0], progress=progress)
    if not dataset.has_both_kinds:
        raise MelanalysisError("This data set holds one kind of photograph, and comparing them takes both.")
    scores = []
    for kind in KINDS:
        is_starter = isinstance(model, str) and model.casefold() in TITLES
        own = starter_for(kind) + DEEP * str(model).casefold().endswith(DEEP) if is_starter else model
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

    Returns
    -------
    A table with a row a run.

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

    Returns
    -------
    A ``Paired`` result: the second less the first.

    Examples
    --------
    >>> for model in ("colour", "graded"):
    ...     ma.keep_run(ma.evaluate("practice", model=model), model)
    >>> ma.compare_runs("practice", "colour", "graded").lesions
    130
    """
    return compare_two(runs_on(_lesion_ids(data)), first, second)


def analyses(evaluation: Evaluation, plan: Plan = Plan(), kinds: Paired | None = None) -> Analyses:
    """The added value, subgroups, readers and risk that a plan asks for, worked out from its evaluation."""
    return Analyses(
        evaluation,
        added_value(evaluation, plan.with_) if plan.with_ else None,
        tuple(by_subgroup(evaluation, column) for column in plan.by or ()),
        kinds,
        compare_reader(evaluation, plan.readers) if plan.readers else None,
        None if plan.prevalence is None else risk(evaluation, plan.prevalence),
        len(runs_on(set(evaluation.by_lesion.ids.tolist()))),
    )


def plan_for(
    cohort: Cohort, with_: Columns | None, by: Columns, reader: Columns | None, prevalence: float | None
) -> Plan:
    """From the keywords of ``report``."""
    covariates, readers = (cohort.variables.listed(names or ()) for names in (with_, reader))
    by = (by,) if isinstance(by, str) else tuple(by)
    return Plan(cohort.settings, with_=covariates, by=by, readers=readers, prevalence=prevalence)


def report(
    data: Source,
    settings: Settings | None = None,
    *,
    with_: Columns | None = None,
    by: Columns = (),
    reader: Columns | None = None,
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
        What to add: the columns for ``added_value``, ``by_subgroup`` and ``compare_reader``, and the prevalence for
        ``risk``.
    both_kinds
        Whether to add ``compare_kinds``.
    appendix
        Whether to repeat the two papers' tables on these lesions, which takes longest. They need photographs, and
        melanoma as the target.
    photographs
        Whether to include a few example photographs.
    **options
        Those of ``evaluate``, such as ``model`` and ``budget``.

    Returns
    -------
    The report. Nothing is written until it is saved.

    Examples
    --------
    >>> ma.report("practice", model="abcd", budget=0.2).save("report.html")  # doctest: +SKIP
    """
    dataset = dataset_of(data, progress)
    evaluation = evaluate(dataset, settings, progress=progress, **options)
    kinds = compare_kinds(dataset, settings, progress=progress, **options) if both_kinds else None
    found = analyses(evaluation, plan_for(evaluation.cohort, with_, by, reader, prevalence), kinds)
    return build_report(
        dataset.facts, measure(dataset, evaluation.cohort.settings), found, photographs, appendix, progress
    )


def _lesion_ids(data: Data) -> set[str]:
    return set(data.by_id if isinstance(data, Cohort) else dataset_of(data).of_either_kind)
