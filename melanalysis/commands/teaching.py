"""The commands that name colours, and make a class to hand out."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Option

import melanalysis
from melanalysis.commands.options import Analysis, Json, Out
from melanalysis.commands.terminal import print_json, progress_bars, say


def colours(analysis: Analysis, out: Out, as_json: Json = False) -> None:
    """Write the six colours of each lesion as CSV: their shares of it, and whether it shows them."""
    from melanalysis.commands.summaries import cohort_summary
    from melanalysis.storage.tables import csv_bytes
    from melanalysis.storage.workspace import write_output

    cohort = analysis.cohort(undiagnosed_count=True)
    if not cohort.by_id:
        raise melanalysis.MelanalysisError("No lesion could be measured, so there are no colours to name.")
    with progress_bars() as progress:
        table = melanalysis.colours(cohort, progress=progress)
    write_output(out, csv_bytes(table))
    if as_json:
        return print_json(cohort_summary(cohort) | {"lesions": len(table)})
    return say(f"Named the colours of {len(table):,} {'synthetic ' if cohort.synthetic else ''}lesions. Saved as {out}")


def lesson(
    analysis: Analysis,
    out: Out,
    cases: Annotated[int, Option(min=8, max=300, help="Quiz cases, over the practice and both tests.")] = 40,
    difficulty: Annotated[str, Option(help="mixed, easy, medium or hard.")] = "mixed",
    text: Annotated[Path | None, Option(help="Your edited copy of the lesson's text.", dir_okay=False)] = None,
    credit: Annotated[str | None, Option(help="Whom to credit for the photographs.")] = None,
    show: Annotated[
        str, Option(help="What cases also show: any of age,sex,site,thickness,both-kinds, and columns of findings.")
    ] = "",
    as_json: Json = False,
) -> None:
    """Write an atlas, a lesson and a quiz as one HTML file that works offline, or as a .pptx deck."""
    from melanalysis.commands.summaries import cohort_summary, evaluation_summary
    from melanalysis.reporting.lesson.pack import SYNTHETIC, credit_of, headline
    from melanalysis.teaching.lesson_text import read_text
    from melanalysis.teaching.places import require_choices

    require_choices(cases, difficulty)
    words, dataset = read_text(text) if text else None, analysis.load()
    cohort, credit = analysis.cohort(dataset), credit or dataset.stated_credit
    with progress_bars() as progress:
        course = melanalysis.teach(
            cohort, cases=cases, difficulty=difficulty, credit=credit, text=words, show=show, progress=progress
        )
        melanalysis.lesson(course, progress).save(out)
    findings = course.findings
    size = out.expanduser().stat().st_size
    if as_json:
        colours = {name: evidence.verdict for name, evidence in findings.own_rates.evidence.items()}
        diagnoses = Counter(case.diagnosis.code for case in course.cases)
        own = {"cases": len(course.cases), "diagnoses": diagnoses, "bytes": size, "colours": colours}
        evaluation = findings.evaluation
        return print_json((evaluation_summary(evaluation) if evaluation else cohort_summary(cohort)) | own)
    say(headline(findings), "bold")
    say(f"{course!r}\nSaved as {out} ({size / 1e6:.1f} MB). Look through its pictures before you hand it out.")
    return say(f"{SYNTHETIC} For real ones: melanalysis download waterloo" if cohort.synthetic else credit_of(course))
