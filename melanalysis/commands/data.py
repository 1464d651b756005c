"""Commands that bring data sets in and look after them."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import melanalysis
from melanalysis.commands.describing import describe, describe_columns
from melanalysis.commands.options import Analysis, Json, Out, Source, Stored
from melanalysis.commands.terminal import print_json, progress_bars, say, show_skipped, show_table
from melanalysis.errors import MelanalysisError

Name = Annotated[str, typer.Option(help="What to call the stored data set.")]


def import_(
    source: Source,
    name: Name,
    add: Annotated[bool, typer.Option("--add", help="Add photographs, masks or a table to the data set NAME.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show how the files are read, and store nothing.")] = False,
    same_name: Annotated[
        str, typer.Option(help="With --add, for a photograph that has another's name: keep, replace or skip.")
    ] = "keep",
    as_json: Json = False,
) -> None:
    """Store a data set, and report on every file."""
    from melanalysis.datasets import store
    from melanalysis.datasets.adding import addition

    if not add:
        store.free_name(name)
    if Path(source.source).exists():
        source = replace(source, source=str(Path(source.source).resolve()))
    before = store.open_stored(name) if add else None
    dataset, added = source.load(before), None
    with progress_bars() as progress:
        if before is not None:
            added = addition(before, dataset, same_name=same_name)
            dataset = added.after if dry_run else store.open_stored(store.store_addition(added, progress).after.name)
        else:
            dataset = replace(dataset, name=name) if dry_run else store.store(dataset, name, progress)
    describe(dataset, as_json, added, stored=not dry_run)


def download(
    collection: Annotated[
        str, typer.Argument(help="waterloo, milk10k or isic. Without one, list the collections.")
    ] = "",
    name: Name = "",
    diagnosis: Annotated[list[str] | None, typer.Option(help="For isic: a diagnosis to search for.")] = None,
    kind: Annotated[str | None, typer.Option(help="For milk10k and isic: clinical or dermoscopic.")] = None,
    count: Annotated[int | None, typer.Option(help="For isic: how many photographs in all.")] = None,
    as_json: Json = False,
) -> None:
    """Fetch a public collection, and store it."""
    from melanalysis.datasets import downloads
    from melanalysis.datasets.diagnoses import checked

    if not collection:
        for key, known in downloads.COLLECTIONS.items():
            say(f"{key}{'' if known.base else ' (fetch by hand, then import)'}", "bold")
            say(f"{known.holds}\n{known.notice}\n")
        return
    collection = collection.casefold()
    if collection in downloads.COLLECTIONS:
        say(downloads.COLLECTIONS[collection].notice, error=True)
    wishes = {"diagnoses": tuple(map(checked, diagnosis)) if diagnosis else None, "kind": kind, "count": count}
    given: dict = {key: wish for key, wish in wishes.items() if wish is not None}
    with progress_bars() as progress:
        searching = collection == "isic" or given.keys() - {"kind"}
        search = downloads.IsicSearch(**given) if given and searching else None
        stored = downloads.download(collection, name or collection, search, progress, kind or "")
    describe(stored, as_json)


def check(analysis: Analysis, as_json: Json = False) -> None:
    """List damaged files, copies, conflicting diagnoses, doubtful masks, and whatever else could spoil the figures."""
    from melanalysis.commands.summaries import cohort_summary
    from melanalysis.datasets.stored_files import damaged_lesions
    from melanalysis.evaluation.data_check import check_data, findings_table
    from melanalysis.storage.tables import records

    dataset = analysis.load()
    cohort = analysis.cohort(dataset)
    with progress_bars() as progress:
        findings = check_data(dataset, cohort, damaged_lesions(dataset, progress))
    if as_json:
        return print_json(cohort_summary(cohort) | {"findings": records(findings_table(findings, dataset))})
    for finding in findings:
        say(f"{finding.title}: {len(finding.lesions)}", "bold")
        say(finding.advice)
        if not finding.is_about_all:
            show_table(findings_table([finding], dataset).drop(columns="finding"))
    return None if findings else say("The data check found nothing.")


def columns(
    source: Source,
    save: Annotated[bool, typer.Option("--save", help="Keep the options' answers with the stored data set.")] = False,
    as_json: Json = False,
) -> None:
    """Show how each column is read, and what is still a question."""
    from melanalysis.datasets import store
    from melanalysis.storage.tables import records

    dataset = source.load()
    if save and (answers := dataset.edits[len(store.open_stored(source.source).edits) :]):
        dataset = store.edit(source.source, *answers)
    if as_json:
        return print_json({"columns": records(melanalysis.columns(dataset))})
    return describe_columns(dataset) if dataset.cells.types else say("It has no label table.")


def segment(
    source: Source,
    out: Annotated[Path, typer.Option(help="The folder for the masks.", file_okay=False)],
    as_json: Json = False,
) -> None:
    """Write an automatic border for every photograph, as <stem>_mask.png. Borders that were edited are kept."""
    from melanalysis.datasets.mask_files import mask_file, mask_names
    from melanalysis.imaging.borders import automatic_borders
    from melanalysis.parallel import in_parallel
    from melanalysis.storage.workspace import write_output

    dataset = source.load()
    show_skipped(dataset.skipped)
    lesions = [x if x.neighbours else replace(x, mask=None, mask_problem="") for x in dataset]
    names = list(mask_names(lesions))
    with progress_bars() as progress:
        found = automatic_borders([lesion.border_request for lesion in lesions], progress)
        for content, name in zip(in_parallel(mask_file, lesions, "Writing masks", progress), names, strict=True):
            write_output(out / name, content)
    rows = [
        {
            "image": x.image,
            "mask": name,
            "border": x.border_kind,
            "certainty": border.certainty if x.needs_border else None,
        }
        for x, name, border in zip(lesions, names, found, strict=True)
    ]
    if as_json:
        counts = {"lesions": len(lesions), "melanomas": sum(x.melanoma for x in lesions)}
        counts |= {
            "groups": len({x.group for x in lesions}),
            "skipped": sum(not skip.clutter for skip in dataset.skipped),
        }
        return print_json({**counts, "masks": rows})
    return say(f"Wrote {len(rows):,} masks to {out}. To review them, import the photographs and open the Borders page.")


def datasets() -> None:
    """List the stored data sets."""
    from melanalysis.datasets import store

    for name in store.stored_names():
        try:
            say(repr(store.open_stored(name)))
        except MelanalysisError as error:
            say(f"{name}: {error}")
    if not store.stored_names():
        say("No data set is stored yet. Try: melanalysis import FOLDER --name NAME")


def combine(sources: Annotated[list[str], typer.Argument(help="Two or more data sets.")], name: Name) -> None:
    """Store several data sets as one."""
    from melanalysis.datasets import store
    from melanalysis.datasets.combining import combined

    store.free_name(name)
    with progress_bars() as progress:
        stored = store.store(
            combined([melanalysis.load(part, progress=progress) for part in sources], name), name, progress
        )
    describe(stored, as_json=False)


def export(source: Source, out: Out) -> None:
    """Write a data set, with its edits and masks, as a zip that imports again unchanged."""
    from melanalysis.datasets.exporting import write_dataset_zip
    from melanalysis.storage.workspace import write_output

    dataset = source.load()
    with progress_bars() as progress:
        write_output(out, lambda file: write_dataset_zip(dataset, file, progress), private=True)
    say(f"Saved as {out}. It holds the original {'photographs' if dataset.has_photographs else 'rows'}: patient data.")


def rename(name: Stored, new_name: Annotated[str, typer.Argument()]) -> None:
    """Rename a stored data set."""
    from melanalysis.datasets import store

    say(f"It is now called {store.rename(name, new_name)}.")


def delete(name: Stored, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """Delete a stored data set, with its edits, copies, measurements, runs and notes. The originals stay."""
    from melanalysis.datasets import store

    if store.stored_name(name) and not yes:
        typer.confirm(f"Delete {store.stored_name(name)} and its edits for good?", abort=True)
    store.delete(name)
    say("Deleted.")


def undo(name: Stored) -> None:
    """Take back the last edit or addition."""
    from melanalysis.datasets import history, store

    say(f"Undone: {history.next_step(store.undo(name))[0].description}.")


def redo(name: Stored) -> None:
    """Make again what was last taken back."""
    from melanalysis.datasets import history, store

    say(f"Redone: {history.last_step(store.redo(name))[0].description}.")


def remove(
    name: Stored,
    files: Annotated[list[str] | None, typer.Argument(help="The names of photographs or tables in it.")] = None,
    patient: Annotated[list[str] | None, typer.Option(help="A patient's id: everything of theirs goes.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Erase photographs, patients or tables from a stored data set, with their rows and notes. The originals stay."""
    from melanalysis.datasets import store
    from melanalysis.datasets.removing import removal

    previewed = removal(store.open_stored(name), files or (), patient or ())
    say(str(previewed))
    if not yes:
        typer.confirm("Remove them for good? No earlier step can be undone afterwards.", abort=True)
    say(f"Removed. {store.store_removal(previewed).after!r}")
    if others := store.holding(previewed.photographs):
        say(f"These data sets still have one of the photographs: {', '.join(others)}.")


def clear_previews() -> None:
    """Erase the previews and measurements of folders that were only read. Stored data sets keep theirs."""
    from melanalysis.datasets import stored_files

    stored_files.clear_previews()
    say("Cleared.")
