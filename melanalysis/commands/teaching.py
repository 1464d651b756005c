"""The command that makes a class to hand out."""

from pathlib import Path
from typing import Annotated

from typer import Option

import melanalysis
from melanalysis.commands.options import Analysis, Json, Out
from melanalysis.commands.terminal import print_json, progress_bars, say


def lesson(
    analysis: Analysis,
    out: Out,
    cases: Annotated[int, Option(min=8, max=120, help="Quiz cases, over the practice round and both tests.")] = 40,
    difficulty: Annotated[str, Option(help="mixed, easy, medium or hard.")] = "mixed",
    text: Annotated[Path | None, Option(help="Your edited copy of the lesson's text.", dir_okay=False)] = None,
    credit: Annotated[str | None, Option(help="Whom to credit for the photographs.")] = None,
    as_json: Json = False,
) -> None:
    """Write an atlas, a lesson and a quiz as one HTML file that works offline."""
    from melanalysis.reporting.lesson.pack import SYNTHETIC, credit_of, headline
    from melanalysis.reporting.summaries import evaluation_summary
    from melanalysis.teaching.cases import require_choices
    from melanalysis.teaching.lesson_text import read_text

    require_choices(cases, difficulty)
    words, dataset = read_text(text), analysis.load()
    cohort = analysis.cohort(dataset)
    with progress_bars() as progress:
        course = melanalysis.teach(
            cohort, cases=cases, difficulty=difficulty, credit=credit or dataset.credit, text=words, progress=progress
        )
        melanalysis.lesson(course, progress).save(out)
    findings = course.findings
    size = out.expanduser().stat().st_size
    if as_json:
        colours = {name: evidence.verdict for name, evidence in findings.evidence.items()}
        own = {"cases": len(course.cases), "bytes": size, "colours": colours, "palette": len(findings.palette.swatches)}
        return print_json(evaluation_summary(findings.evaluation) | own)
    say(headline(findings), "bold")
    say(f"{course!r}\nSaved as {out} ({size / 1e6:.1f} MB). Look through its pictures before you hand it out.")
    return say(f"{SYNTHETIC} For real ones: melanalysis download waterloo" if cohort.synthetic else credit_of(course))
