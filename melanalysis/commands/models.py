"""Commands that test, train and apply models."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import melanalysis
from melanalysis.commands.describing import show_unreadable
from melanalysis.commands.options import Analysis, BothKinds, Budget, By, Json, Out, Prevalence, Reader, Source, With
from melanalysis.commands.terminal import print_json, progress_bars, say, show_skipped, show_table

if TYPE_CHECKING:
    from melanalysis.datasets.dataset import Dataset
    from melanalysis.evaluation.held_out import Evaluation
    from melanalysis.evaluation.plan import Analyses
    from melanalysis.features.cohort import Cohort

Features = Annotated[str | None, Option(help="The tree's features, such as F1,F2,F4. Default: all 19.")]
Cautious = Annotated[bool, Option("--cautious", help="Keep the budget with 95% confidence, not just on average.")]
Sensitivity = Annotated[float | None, Option(help="A target sensitivity, such as 0.9, in place of a budget.")]
Threshold = Annotated[float | None, Option(help="A threshold picked by hand, in place of a budget.")]

DEFAULT_MODEL = "Default: graded, or colour with --as-published or a setting of the paper's map."
_MODELS = (
    "graded, colour, tree, abcd, deep, adapted or adapted-deep; or a finished model: clinical, dermoscopy, "
    "clinical-deep, dermoscopy-deep or a file. A deep one fetches its network (88 MB) once."
)


def evaluate(
    analysis: Analysis,
    model: Annotated[str | None, Option(help=f"One feature such as F1; column:NAME; {_MODELS} {DEFAULT_MODEL}")] = None,
    features: Features = None,
    budget: Budget = None,
    cautious: Cautious = False,
    sensitivity: Sensitivity = None,
    threshold: Threshold = None,
    test_on: Annotated[str | None, Option(help="Train on SOURCE, and test on this data set.")] = None,
    with_: With = None,
    by: By = None,
    reader: Reader = None,
    prevalence: Prevalence = None,
    both_kinds: BothKinds = False,
    run: Annotated[str, Option(help="A name for this run, under which `runs` lists it.")] = "",
    as_json: Json = False,
) -> None:
    """Test a model on lesions that it never saw: by grouped cross-validation, or on another data set."""
    from melanalysis.api.studies import analyses, plan_for
    from melanalysis.commands.summaries import analyses_summary, tree_summary
    from melanalysis.evaluation.tree_errors import TreeErrors

    rule: dict[str, Any] = {"budget": budget, "cautious": cautious, "sensitivity": sensitivity, "threshold": threshold}
    dataset, cohort = _measured(analysis, model or "graded", features, rule)
    model = model or analysis.default_model(cohort)
    with progress_bars() as progress:
        kinds = None
        if both_kinds:
            kinds = melanalysis.compare_kinds(
                dataset, analysis.settings(), model=model, features=features, progress=progress
            )
        result = melanalysis.evaluate(
            cohort, model=model, features=features, test_on=test_on, progress=progress, **rule
        )
    own_answers = (
        TreeErrors(result)
        if result.scorer.name == "tree" and cohort.target.name == "melanoma" and not (test_on or cautious)
        else None
    )
    found = analyses(result, plan_for(result.cohort, with_, by or (), ",".join(reader or ()), prevalence), kinds)
    show_unreadable(dataset, found.columns)
    if found.added:
        melanalysis.keep_run(result)
    melanalysis.keep_run(found.added or result, run)
    found = replace(found, tried=len(melanalysis.runs(result.tested)))
    if as_json:
        return print_json(analyses_summary(found) | ({"own_answers": tree_summary(own_answers)} if own_answers else {}))
    shown = set(cohort.skipped)
    show_skipped([skip for skip in result.tested.skipped if skip not in shown])
    show_evaluation(result)
    if own_answers:
        say(f"\nBy its own answers, with no threshold: {own_answers!r}")
        show_table(own_answers.folds(), digits=3)
    return _show_analyses(found)


def runs(
    source: Source,
    compare: Annotated[tuple[str, str] | None, Option(help="Two runs, by name or number, to compare in pairs.")] = None,
    as_json: Json = False,
) -> None:
    """List what evaluate and the dashboard have tried on these lesions."""
    from melanalysis.commands.summaries import paired_summary
    from melanalysis.reporting.study_results import tried_sentence
    from melanalysis.storage.tables import records

    dataset = source.load()
    table, paired = melanalysis.runs(dataset), melanalysis.compare_runs(dataset, *compare) if compare else None
    if as_json:
        return print_json({"runs": records(table)} | (paired_summary(paired) if paired else {}))
    if table.empty:
        return say("Nothing has been tried on these lesions yet.")
    table["name"] = (table["name"] + table["out_of_date"].map({True: " (out of date)", False: ""})).str.strip()
    show_table(table[["name", "score", "choices", "rule", "lesions", "auc", "auc_low", "auc_high"]])
    return say(" ".join(filter(None, (repr(paired) if paired else "", tried_sentence(len(table))))))


def train(
    analysis: Analysis,
    out: Out,
    model: Annotated[str, Option(help=_MODELS)] = "abcd",
    features: Features = None,
    budget: Budget = None,
    cautious: Cautious = False,
    sensitivity: Sensitivity = None,
    threshold: Threshold = None,
    as_json: Json = False,
) -> None:
    """Save a model with its threshold. A finished model is not trained again: its threshold is set on SOURCE."""
    from melanalysis.commands.summaries import cohort_summary

    rule: dict[str, Any] = {"budget": budget, "cautious": cautious, "sensitivity": sensitivity, "threshold": threshold}
    _, cohort = _measured(analysis, model, features, rule)
    with progress_bars() as progress:
        trained = melanalysis.train_model(cohort, model, features=features, progress=progress, **rule)
    trained.save(out)
    if as_json:
        return print_json(cohort_summary(cohort) | {"model": trained.scorer.name, "threshold": trained.threshold})
    return say(f"{trained!r}\nSaved as {out}")


def predict(
    source: Source,
    out: Out,
    model: Annotated[
        str | None, Option(help="clinical, dermoscopy, either with -deep, or a file. Default: by the data's kind.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Score every photograph, as CSV. A score is no diagnosis."""
    import pandas as pd

    from melanalysis.datasets import names
    from melanalysis.datasets.photograph import Skipped
    from melanalysis.models.starters import starter_for
    from melanalysis.storage.tables import csv_bytes
    from melanalysis.storage.workspace import write_output

    trained = melanalysis.load_model(model) if model else None
    dataset = source.load()
    trained = (trained or melanalysis.load_model(starter_for(dataset.kind))).for_kind(dataset.kind)
    with progress_bars() as progress:
        table = trained.predict(dataset, progress)
    unread = [
        skip
        for skip in dataset.skipped
        if names.has_picture_extension(skip.file)
        and not (skip.clutter or names.named_as_mask(skip.file) or names.hints_at_mask(skip.file))
    ]
    rows = pd.DataFrame([(skip.file, skip.reason) for skip in unread], columns=["image", "problem"])
    write_output(out, csv_bytes(pd.concat([table.astype({"lesion": object}), rows]) if unread else table))
    skipped = [Skipped(row.image, row.problem) for row in table.itertuples() if row.problem]
    skipped += [skip for skip in dataset.skipped if not skip.clutter]
    show_skipped(skipped)
    scored = [lesion for lesion, problem in zip(dataset, table["problem"], strict=True) if not problem]
    doubtful = int((table["doubt"] != "").sum())
    if as_json:
        counts = {
            "lesions": len(scored),
            "melanomas": sum(x.melanoma for x in scored),
            "groups": len({x.group for x in scored}),
        }
        about = {"skipped": len(skipped), "trained_on": int(table["trained_on"].sum()), "threshold": trained.threshold}
        about["doubtful"] = doubtful
        return print_json(
            {**counts, **about, "expects": trained.kind, "synthetic": trained.synthetic or dataset.synthetic}
        )
    say(f"Scored {len(scored):,} of {len(table) + len(unread):,}. Saved as {out}", "bold")
    if doubtful:
        say(f"Doubtful: {doubtful:,}. The doubt column says why. Look at their borders before you use their scores.")
    say(repr(trained))
    if seen := int(table["trained_on"].sum()):
        say(f"It was trained on {seen:,} of these photographs, marked trained_on, whose scores say little.")
    if trained.threshold is None:
        say("Until one is, each verdict goes by a 20% false-positive budget among other clinics' lesions.")
        say("Set one on your own diagnosed lesions: melanalysis train DIAGNOSED --model MODEL --budget 0.2 --out FILE")
    return None


def show_evaluation(evaluation: "Evaluation") -> None:
    from melanalysis.datasets.readable import readable
    from melanalysis.reporting.results import CAVEAT, design_sentences

    say(str(evaluation), "bold")
    say(f"{design_sentences(evaluation)} Protocol: {evaluation.cohort.settings.protocol}.")
    for diagnosis, lesions, flagged in evaluation.set_aside().itertuples():
        if diagnosis not in evaluation.sensitivity_by_diagnosis:
            say(f"Set aside, {readable(diagnosis, capital=False)}: {flagged:.0%} of {lesions} are flagged.")
    say(CAVEAT, "dim")


def _show_analyses(found: "Analyses") -> None:
    from melanalysis.api import in_a_clinic
    from melanalysis.reporting import study_results as words

    if holding := found.holding:
        say(f"\n{holding!r}", "bold")
        show_table(words.holding_table(holding))
        if holding.holds is False:
            say("To adapt it: melanalysis train SOURCE --model adapted:MODEL --budget 0.2 --out FILE")
    if found.added:
        say(f"\n{found.added!r}", "bold")
        show_table(words.odds_ratio_table(found.added))
        if found.subgroups or found.kinds or found.reader or found.risk:
            say(f"\nThe rest is about the score alone: {found.evaluation.title}.")
    for subgroups in found.subgroups:
        say(f"\n{subgroups!r}", "bold")
        show_table(words.subgroups_table(subgroups))
    for result in filter(None, (found.kinds, found.reader, found.risk)):
        say(f"\n{result!r}", "bold")
        if found.reader is not None and result is found.reader:
            show_table(words.readers_table(found.reader))
            show_table(words.caught_table(found.reader))
    if found.risk:
        for name, value in words.clinic_lines(
            in_a_clinic(found.evaluation, found.evaluation.rule, found.risk.prevalence)
        ):
            say(f"{name}: {value}")
    if tried := words.tried_sentence(found.tried):
        say(tried, "dim")


def _measured(analysis: Analysis, model: str, features: str | None, rule: dict[str, Any]) -> tuple["Dataset", "Cohort"]:
    """Slips in the options are caught before anything is measured, and the lesions are measured as the model needs."""
    from melanalysis.models.resolving import scorer_named

    melanalysis.Rule.of(**rule)
    settings = scorer_named(model, analysis.settings(), features).settings
    return (dataset := analysis.load()), analysis.cohort(dataset, settings=settings)
