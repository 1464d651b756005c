"""Commands that repeat the two papers."""

from typing import Annotated

from typer import Option

import melanalysis
from melanalysis.commands.models import DEFAULT_MODEL, show_evaluation
from melanalysis.commands.options import Analysis, BothKinds, Budget, By, Json, Out, Prevalence, Reader, With
from melanalysis.commands.terminal import print_json, progress_bars, say, show_skipped, show_table


def trials(analysis: Analysis, budget: Budget = None, as_json: Json = False) -> None:
    """Run the first paper's 18 trials."""
    from melanalysis.commands.summaries import trials_summary
    from melanalysis.evaluation.trials import PAPER_NOTE

    melanalysis.Rule.of(budget)
    cohort = analysis.cohort()
    with progress_bars() as progress:
        result = melanalysis.trials(cohort, budget=budget, progress=progress)
    if as_json:
        return print_json(trials_summary(result))
    show_evaluation(result)
    say()
    show_table(result.trials().rename(columns=lambda name: name.replace("_no_extrapolation", "*")), digits=3)
    return say(f"* without extrapolation. {PAPER_NOTE}")


def features(analysis: Analysis, out: Out, as_json: Json = False) -> None:
    """Write F1 to F19, and the further features, as CSV: a row a lesion."""
    from melanalysis.commands.summaries import cohort_summary
    from melanalysis.storage.tables import csv_bytes
    from melanalysis.storage.workspace import write_output

    cohort = analysis.cohort(undiagnosed_count=True)
    with progress_bars() as progress:
        study = melanalysis.study(cohort, progress=progress)
    write_output(out, csv_bytes(study.table.reset_index(drop=True)))
    if as_json:
        counts = {"lesions": len(study.table), "groups": study.table["group"].nunique(), "note": study.note}
        return print_json(cohort_summary(cohort) | counts)
    return say(f"{study!r} Saved as {out}")


def select(analysis: Analysis, as_json: Json = False) -> None:
    """Run the second paper's feature selection. As published, melanoma is compared with all other lesions."""
    from melanalysis.api.papers import measure_for_trees
    from melanalysis.commands.summaries import selection_summary
    from melanalysis.evaluation import feature_paper

    settings, dataset = analysis.settings(), analysis.load()
    with progress_bars() as progress:
        cohort = measure_for_trees(dataset, settings, progress=progress)
        show_skipped(cohort.skipped)
        selection = melanalysis.select(cohort, progress=progress)
    if as_json:
        return print_json(selection_summary(selection))
    say(repr(selection), "bold")
    say(f"{cohort}\n\nThe steps, on all the lesions. These errors chose the features, and so flatter them.")
    show_table(selection.steps(), digits=3)
    for title, errors in (("All 19 features", selection.all_features), ("Selected features", selection.selected)):
        say(f"\n{title}")
        show_table(errors.folds(), digits=3)
    return say(feature_paper.NOTE, "dim")


def report(
    analysis: Analysis,
    out: Out,
    model: Annotated[
        str | None,
        Option(help=f"The score whose threshold is reported, as for evaluate. {DEFAULT_MODEL}"),
    ] = None,
    budget: Budget = None,
    with_: With = None,
    by: By = None,
    reader: Reader = None,
    prevalence: Prevalence = None,
    both_kinds: BothKinds = False,
    appendix: Annotated[bool, Option(help="Repeat the two papers' tables on these lesions.")] = True,
    photographs: Annotated[bool, Option("--photographs", help="Include a few example photographs.")] = False,
    as_json: Json = False,
) -> None:
    """Write a report of this study: a web page that works offline, or FILE.docx for Word. It names no patient."""
    from melanalysis.commands.summaries import evaluation_summary
    from melanalysis.models.resolving import scorer_named

    melanalysis.Rule.of(budget)
    settings = analysis.settings()
    scorer_named(model or "graded")
    dataset = analysis.load()
    with progress_bars() as progress:
        model = model or analysis.default_model(melanalysis.measure(dataset, settings, progress=progress))
        written = melanalysis.report(
            dataset,
            settings,
            model=model,
            budget=budget,
            with_=with_,
            by=by or (),
            reader=",".join(reader or ()),
            prevalence=prevalence,
            both_kinds=both_kinds,
            appendix=appendix,
            photographs=photographs,
            progress=progress,
        )
    written.save(out)
    show_skipped(written.evaluation.cohort.skipped)
    if as_json:
        return print_json(evaluation_summary(written.evaluation))
    return say(f"{written.evaluation}\nSaved as {out}")
