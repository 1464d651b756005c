"""What an import prints: how the files were read, what has changed, and what is still to be settled."""

from typing import TYPE_CHECKING

import melanalysis
from melanalysis.commands.terminal import print_json, progress_bars, say, show_skipped, show_table

if TYPE_CHECKING:
    from melanalysis.datasets.adding import Addition
    from melanalysis.datasets.dataset import Dataset

_MOST_WORDS = 20


def describe(dataset: "Dataset", as_json: bool, added: "Addition | None" = None, stored: bool = True) -> None:
    from melanalysis.api import check_data, findings_table
    from melanalysis.reporting.summaries import cohort_summary, records

    with progress_bars() as progress:
        cohort = melanalysis.measure(dataset, against="all", progress=progress)
    findings = check_data(dataset, cohort)
    if as_json:
        about = {"name": dataset.name, "kind": dataset.kind, "photographs": len(dataset.photographs)}
        tables = {
            "diagnoses": dataset.counts(),
            "words": dataset.words(),
            "findings": findings_table(findings, dataset),
        }
        tables |= {"changes": added.changes} if added else {}
        return print_json(cohort_summary(cohort) | about | {key: records(table) for key, table in tables.items()})

    say(f"Stored {dataset!r}" if stored else f"Not stored. This would give {dataset!r}", "bold")
    if added:
        say("Photographs: " + ", ".join(f"{count:,} {change}" for change, count in added.counts().items()) + ".")
        if len(notable := added.changes[added.changes["change"].isin(["corrected", "in conflict"])]):
            show_table(notable)
    show_table(dataset.counts())
    for table, columns in dataset.columns().items():
        parts = {"photograph": columns.images, "diagnosis": columns.diagnosis}
        parts |= {"patient": (columns.patient or "",), "lesion": (columns.lesion or "",)}
        say(f"Columns of {table}: " + ", ".join(f"{role} {' '.join(own) or '(none)'}" for role, own in parts.items()))
    if dataset.tables and not any(lesion.patient for lesion in dataset):
        say("Patients: no column names them. If one does, pass --patient-column.")
    say(f"Kind: {dataset.kind or 'not stated; pass --kind clinical or --kind dermoscopic, or choose on the Data page'}")
    show_skipped(cohort.skipped, every=True)
    for finding in findings:
        say(f"Data check: {finding.title.lower()} ({len(finding.lesions)}). {finding.advice}")
    return _suggest_meanings(dataset)


def _suggest_meanings(dataset: "Dataset") -> None:
    from melanalysis.datasets.diagnoses import likely_diagnoses

    for word, count in dataset.unsettled_words().most_common(_MOST_WORDS):
        likely = " or ".join(f'--diagnosis "{word}={diagnosis}"' for diagnosis in likely_diagnoses(word))
        say(f"Not understood: “{word}” ({count:,}).{f' Perhaps {likely}' if likely else ''}")
