"""What an import prints: how the files were read, what has changed, and what is still to be settled."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import melanalysis
from melanalysis.commands.terminal import print_json, progress_bars, say, show_skipped, show_table

if TYPE_CHECKING:
    from melanalysis.datasets.adding import Addition
    from melanalysis.datasets.dataset import Dataset

_MOST_WORDS = 20
_BARS, _MOST_BARS = " ▁▂▃▄▅▆▇█", 12


def describe(dataset: "Dataset", as_json: bool, added: "Addition | None" = None, stored: bool = True) -> None:
    from melanalysis.commands.summaries import cohort_summary
    from melanalysis.datasets.preview import BOTH_KEPT
    from melanalysis.datasets.readable import readable
    from melanalysis.evaluation.data_check import check_data, findings_table
    from melanalysis.storage.tables import records

    with progress_bars() as progress:
        cohort = melanalysis.measure(dataset, against="all", progress=progress)
    findings = check_data(dataset, cohort)
    if as_json:
        about = {"name": dataset.name, "kind": dataset.kind, "photographs": len(dataset.photographs)}
        tables = {
            "diagnoses": dataset.counts(),
            "words": dataset.words(),
            "findings": findings_table(findings, dataset),
            "columns": melanalysis.columns(dataset),
        }
        tables |= {"changes": added.changes} if added else {}
        return print_json(cohort_summary(cohort) | about | {key: records(table) for key, table in tables.items()})

    say(f"Stored {dataset!r}" if stored else f"Not stored. This would give {dataset!r}", "bold")
    if added:
        changes = ", ".join(f"{count:,} {change}" for change, count in added.counts().items())
        say(f"{'Photographs' if dataset.has_photographs else 'Lesions'}: {changes}.")
        if len(notable := added.changes[added.changes["change"].isin(["corrected", "in conflict"])]):
            show_table(notable)
        if (notable["detail"] == BOTH_KEPT).any():
            say("If those of the same name are new versions, pass --same-name replace, or --same-name skip.")
    show_table(dataset.counts().rename(index=readable))
    for table, columns in dataset.columns().items():
        parts = {"photograph": columns.images, "diagnosis": columns.diagnosis}
        parts |= {"patient": (columns.patient or "",), "lesion": (columns.lesion or "",)}
        say(f"Columns of {table}: " + ", ".join(f"{role} {' '.join(own) or '(none)'}" for role, own in parts.items()))
    if dataset.tables and not any(lesion.patient for lesion in dataset):
        say("Patients: no column names them. If one does, pass --patient-column.")
    describe_columns(dataset)
    if dataset.has_photographs:
        say(f"Kind: {dataset.kind or 'not stated; pass --kind clinical or dermoscopic, or choose on the Data page'}")
    show_skipped(cohort.skipped, every=True)
    for finding in findings:
        say(f"Data check: {finding.title.lower()} ({len(finding.lesions)}). {finding.advice}")
    return _suggest_meanings(dataset)


def describe_columns(dataset: "Dataset") -> None:
    """Each column's type, with a small chart of its values. Then the questions, with the options that answer them."""

    def chart(counts: list[int]) -> str:
        return "".join(_BARS[math.ceil(count / max(counts) * (len(_BARS) - 1))] for count in counts[:_MOST_BARS])

    if len(table := melanalysis.columns(dataset)):
        unused = ["question"] if table["unreadable"].any() else ["question", "unreadable"]
        show_table(table.assign(counts=table["counts"].map(chart)).drop(columns=unused))
    for question in dataset.questions:
        say(f"Question: {question}")


def show_unreadable(dataset: "Dataset", titles: Iterable[str]) -> None:
    """The cells of these columns that an analysis has had to count as not recorded."""
    from melanalysis.evaluation.data_check import unreadable_cells

    own = {title.removesuffix(" (table)") for title in titles} & dataset.cells.types.keys()
    if cells := unreadable_cells(dataset, sorted(own)):
        listed = [f"{dataset.by_id[key].name}: {cell}" for key, cell in cells.items()]
        more = ["and more, which `melanalysis check` lists"] if len(listed) > _MOST_WORDS else []
        say(
            "\n  ".join([f"Cannot be read, and count as not recorded: {len(listed):,}", *listed[:_MOST_WORDS], *more]),
            error=True,
        )


def _suggest_meanings(dataset: "Dataset") -> None:
    from melanalysis.datasets.diagnoses import likely_diagnoses

    for word, count in dataset.unsettled_words().most_common(_MOST_WORDS):
        likely = " or ".join(f'--diagnosis "{word}={diagnosis}"' for diagnosis in likely_diagnoses(word))
        say(f"Not understood: “{word}” ({count:,}).{f' Perhaps {likely}' if likely else ''}")
