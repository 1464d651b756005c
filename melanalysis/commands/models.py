"""Commands that test, train and apply models."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import melanalysis
from melanalysis.commands.options import Analysis, Budget, Json, Out, Source
from melanalysis.commands.terminal import print_json, progress_bars, say, show_skipped, show_table

if TYPE_CHECKING:
    from melanalysis.evaluation.held_out import Evaluation
    from melanalysis.features.cohort import Cohort

Features = Annotated[str | None, Option(help="The tree's features, such as F1,F2,F4. Default: all 19.")]
Cautious = Annotated[bool, Option("--cautious", help="Keep the budget with 95% confidence, not just on average.")]
Sensitivity = Annotated[float | None, Option(help="A target sensitivity, such as 0.9, in place of a budget.")]
Threshold = Annotated[float | None, Option(help="A threshold picked by hand, in place of a budget.")]

DEFAULT_MODEL = "Default: graded, or colour with --as-published or a setting of the paper's map."
_MODELS = "graded, colour, tree, abcd or deep; or a finished model: clinical, dermoscopy or a file."


def evaluate(
    analysis: Analysis,
    model: Annotated[str | None, Option(help=f"One feature such as F1; {_MODELS} {DEFAULT_MODEL}")] = None,
    features: Features = None,
    budget: Budget = None,
    cautious: Cautious = False,
    sensitivity: Sensitivity = None,
    threshold: Threshold = None,
    test_on: Annotated[str | None, Option(help="Train on SOURCE, and test on this data set.")] = None,
    by: Annotated[str | None, Option(help="Also give results by diagnosis, source, 'skin type' or a column.")] = None,
    as_json: Json = False,
) -> None:
    """Test a model on lesions that it never saw: by grouped cross-validation, or on another data set."""
    from melanalysis.evaluation.tree_errors import TreeErrors
    from melanalysis.reporting.summaries import evaluation_summary, records, tree_summary

    rule: dict[str, Any] = {"budget": budget, "cautious": cautious, "sensitivity": sensitivity, "threshold": threshold}
    model = model or analysis.default_model()
    cohort = _cohort_for(analysis, model, features, rule)
    with progress_bars() as progress:
        result = melanalysis.evaluate(
            cohort, model=model, features=features, test_on=test_on, progress=progress, **rule
        )
    own_answers = TreeErrors(result) if result.splits[0].scorer.name == "tree" and not (test_on or cautious) else None
    parts = melanalysis.subgroups(result, by) if by else None
    if as_json:
        more = {
            "own_answers": own_answers and tree_summary(own_answers),
            "by": None if parts is None else records(parts),
        }
        return print_json(evaluation_summary(result) | {name: value for name, value in more.items() if value})
    shown = set(cohort.skipped)
    show_skipped([skip for skip in result.tested.skipped if skip not in shown])
    show_evaluation(result)
    if own_answers:
        say(f"\nBy its own answers, with no threshold: {own_answers!r}")
        show_table(own_answers.folds(), digits=3)
    return None if parts is None else show_table(parts)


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
    from melanalysis.reporting.summaries import cohort_summary

    rule: dict[str, Any] = {"budget": budget, "cautious": cautious, "sensitivity": sensitivity, "threshold": threshold}
    cohort = _cohort_for(analysis, model, features, rule)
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
        str | None, Option(help="clinical, dermoscopy or a model file. Default: by the data's kind.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Score every photograph, as CSV. A score is no diagnosis."""
    import pandas as pd

    from melanalysis.datasets import names
    from melanalysis.datasets.photograph import Skipped
    from melanalysis.models.starters import starter_for
    from melanalysis.reporting.spreadsheets import csv_bytes
    from melanalysis.storage.workspace import write_output

    trained = melanalysis.load_model(model) if model else None
    dataset = source.load()
    trained = trained or melanalysis.load_model(starter_for(dataset.kind))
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
    if as_json:
        counts = {
            "lesions": len(scored),
            "melanomas": sum(x.melanoma for x in scored),
            "groups": len({x.group for x in scored}),
        }
        about = {"skipped": len(skipped), "trained_on": int(table["trained_on"].sum()), "threshold": trained.threshold}
        return print_json(
            {**counts, **about, "expects": trained.kind, "synthetic": trained.synthetic or dataset.synthetic}
        )
    say(f"Scored {len(scored):,} of {len(table) + len(unread):,}. Saved as {out}", "bold")
    say(repr(trained))
    if seen := int(table["trained_on"].sum()):
        say(f"It was trained on {seen:,} of these photographs, marked trained_on, whose scores say little.")
    if trained.threshold is None:
        say("Set one on your own diagnosed lesions: melanalysis train DIAGNOSED --model MODEL --budget 0.2 --out FILE")
    return None


def show_evaluation(evaluation: "Evaluation") -> None:
    from melanalysis.reporting.results import CAVEAT, design_sentences

    say(str(evaluation), "bold")
    say(f"{design_sentences(evaluation)} Protocol: {evaluation.cohort.settings.protocol}.")
    for diagnosis, lesions, flagged in evaluation.set_aside().itertuples():
        say(f"Set aside, {diagnosis}: {flagged:.0%} of {lesions} are flagged.")
    say(CAVEAT, "dim")


def _cohort_for(analysis: Analysis, model: str, features: str | None, rule: dict[str, Any]) -> "Cohort":
    """Slips in the options are caught before anything is measured, and the lesions are measured as the model needs."""
    from melanalysis.api import scorer_named

    melanalysis.Rule.of(**rule)
    return analysis.cohort(settings=scorer_named(model, analysis.settings(), features).settings)
