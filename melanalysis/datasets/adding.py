"""Adding files to a data set. ``preview`` tells what that changes."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd
from propcache import cached_property

from melanalysis.datasets import edits, names
from melanalysis.datasets.combining import as_part, joined, with_table_keys
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.edits import Edit, photograph_id
from melanalysis.datasets.history import way_back
from melanalysis.datasets.photograph import Photograph, Skipped, id_from
from melanalysis.datasets.preview import CHANGES, CONFLICT, CORRECTED, NEW, PRESENT, changes
from melanalysis.datasets.reading.linking import linked
from melanalysis.datasets.removing import BY_LESION, restricted, without_names
from melanalysis.datasets.superseding import superseded, without_stale_rows
from melanalysis.datasets.table import Columns, Table
from melanalysis.errors import MelanalysisError

SAME_NAME = ("keep", "replace", "skip")
"""What can be done with a photograph that has the name of another here."""


@dataclass(frozen=True, eq=False)
class Addition:
    """What adding ``more`` to a data set would do. Nothing is stored.

    Attributes
    ----------
    twins, namesakes
        By id in ``more``, the id of the same photograph in the data set; and of another one of the same name.
    answers
        The user's edits to the result, which are undone with it.
    stale
        By photograph id, a diagnosis that a sheet repeats although it has been corrected since.
    """

    before: Dataset
    more: Dataset
    twins: Mapping[str, str]
    namesakes: Mapping[str, str]
    merged: Dataset
    answers: tuple[Edit, ...] = ()
    stale: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def after(self) -> Dataset:
        """The data set with the addition as its last step; or as it was, if there is nothing to add."""
        back = way_back(self.merged, self.before)
        own = (*self.merged.edits[len(self.before.edits) :], *self.answers)
        if not (back.photographs or back.tables or own):
            return replace(self.before, skipped=self.merged.skipped)
        count = len(self.merged.photographs) - len(self.before.photographs)
        what = f"{count:,} photograph{'' if count == 1 else 's'}" if count else "Table" if back.tables else "Files"
        first, step = Edit("files", {}, f"{what} added", replaced=back), secrets.token_hex(4)
        return replace(self.merged, edits=self.before.edits).edited(*(replace(e, step=step) for e in (first, *own)))

    @cached_property
    def changes(self) -> pd.DataFrame:
        """A row for each photograph that came or is affected: its ``change`` and a ``detail``. Conflicts lead."""
        found = changes(self.before, self.after, self.more, self.twins, self.namesakes, self.stale)
        rows = sorted(
            found, key=lambda row: ((CONFLICT, CORRECTED, NEW, PRESENT).index(row[1]), "melanoma" not in row[2])
        )
        return pd.DataFrame(rows, columns=["photograph", "change", "detail"])

    def counts(self) -> dict[str, int]:
        counts = Counter(self.changes["change"])
        return {change: counts[change] for change in CHANGES}


def addition(dataset: Dataset, more: Dataset, answers: Sequence[Edit] = (), same_name: str = "keep") -> Addition:
    """Add photographs, masks or tables. A later table corrects an earlier one; an export only brings what is new.

    ``same_name`` is one of ``SAME_NAME``. A photograph that replaces another keeps its diagnosis, rows and notes.
    """
    if same_name not in SAME_NAME:
        raise MelanalysisError(f"“{same_name}” is not one of {', '.join(SAME_NAME)}.")
    twins = _twins(dataset, more)
    if more.key:
        fresh = restricted(more, {photograph.id for photograph in more.photographs} - twins.keys())
        return Addition(
            dataset, more, twins, {}, joined(dataset, as_part(fresh)) if fresh.photographs else dataset, tuple(answers)
        )
    namesakes = _namesakes(dataset, more, twins)
    more = _without(more, namesakes) if same_name == "skip" else more
    start = _with_versions(dataset, more, namesakes) if same_name == "replace" else dataset
    merged = _with_files(start, more, twins | namesakes if same_name == "replace" else twins)
    merged, stale = without_stale_rows(dataset, merged)
    merged = superseded(merged, dataset.tables.keys(), len(merged.edits) - len(start.edits))
    return Addition(dataset, more, twins, namesakes, merged, tuple(answers), stale)


def _namesakes(dataset: Dataset, more: Dataset, twins: Mapping[str, str]) -> dict[str, str]:
    """Where one path ends in the other, and only one photograph here fits."""
    by_name, taken = defaultdict(list), set(twins.values())
    arrivals = [
        photograph for photograph in more.photographs if photograph.id not in twins and not photograph.mask_name
    ]
    for old in dataset.photographs if arrivals else ():
        by_name[names.stem(old.image)].append(old)
    found: dict[str, str] = {}
    for new in arrivals:
        paths = {
            old.id: sorted((f"/{names.plain(old.image)}", f"/{names.plain(new.image)}"), key=len)
            for old in by_name[names.stem(new.image)]
            if not old.mask_name
        }
        fitting = [key for key, (short, long) in paths.items() if long.endswith(short)]
        if len(fitting) == 1 and fitting[0] not in taken:
            found[new.id] = fitting[0]
            taken.add(fitting[0])
    return found


def _without(more: Dataset, ids: Collection[str]) -> Dataset:
    """Their rows go with them, and so do their names in others: those would find the photographs that are here."""
    kept = tuple(photograph for photograph in more.photographs if photograph.id not in ids)
    subjects = {names.subject(photograph.image) for photograph in more.photographs if photograph.id in ids}
    tables = {}
    for name, whole in more.tables.items():
        if table := whole.for_photographs({photograph.id for photograph in kept}, waiting=True):
            rows = tuple(without_names(row, table.columns.images, subjects) for row in table.rows)
            tables[name] = replace(table, rows=rows)
    return replace(more, photographs=kept, tables=tables)


def _with_versions(dataset: Dataset, more: Dataset, namesakes: Mapping[str, str]) -> Dataset:
    """With the new versions in the place of the old ones, under their ids. What was drawn on those is void."""
    versions = {namesakes[new.id]: new for new in more.photographs if new.id in namesakes}
    photographs = tuple(
        replace(
            new, image=old.image, folder=old.folder, batch=old.batch, kind=old.kind, origin=old.origin, kept_id=old.id
        )
        if (new := versions.get(old.id))
        else old
        for old in dataset.photographs
    )
    drawn = {
        key: None for key, border in dataset.settled("border").items() if border and photograph_id(key) in versions
    }
    void = [Edit("border", drawn, "Borders reset")] if drawn else []
    return replace(dataset, photographs=photographs, edits=(*dataset.edits, *void))


def _twins(dataset: Dataset, more: Dataset) -> dict[str, str]:
    """The same file is the same photograph, under whatever name or folder it comes again."""
    by_content = defaultdict(list)
    for old in dataset.photographs:
        by_content[old.file.sha256].append(old)

    def likeness(new: Photograph, old: Photograph) -> tuple[bool, ...]:
        same_mask = bool(old.mask and new.mask and old.mask.sha256 == new.mask.sha256)
        return old.id == new.id, names.stem(old.image) == names.stem(new.image), same_mask

    twins = {}
    for new in more.photographs:
        same = by_content[new.file.sha256]
        if new.mask_name:  # one of several lesions is known by its mask
            same = [old for old in same if old.id == new.id or likeness(new, old)[2]]
        if same:
            twins[new.id] = max(same, key=lambda old: likeness(new, old)).id
    return twins


def _with_files(dataset: Dataset, more: Dataset, twins: Mapping[str, str]) -> Dataset:
    batch = 1 + max(*(p.batch for p in dataset.photographs), *(table.batch for table in dataset.tables.values()), 0)
    old = {photograph.id: photograph for photograph in dataset.photographs}
    arrivals, ids = [], dict(twins)
    for new in more.photographs:
        if new.id not in twins:
            # Its id may have passed to a version that replaced it.
            arrivals.append(replace(new, batch=batch, kept_id=id_from(new.id, str(batch), "") if new.id in old else ""))
            ids[new.id] = arrivals[-1].id
            continue
        twin = old[twins[new.id]]
        if new.folder != twin.folder and not twin.mask_name and more.labellings[new.origin].meaning(new.folder):
            old[twin.id] = replace(twin, folder=new.folder, batch=batch)  # it was moved to another class folder
        arrivals.append(replace(new, image=twin.image, mask_name=twin.mask_name, kept_id=twin.id))

    tables, fresh, repeated = dict(dataset.tables), {}, {}
    latest = max((table.batch for table in tables.values()), default=0)
    for name, table in more.tables.items():
        links = {ids.get(photograph, photograph): numbers for photograph, numbers in table.links.items()}
        if same := next((key for key, x in tables.items() if x.batch == latest and x.rows == table.rows), None):
            repeated[name] = same
            if links.keys() - tables[same].links.keys():
                tables[same] = replace(tables[same], links={**links, **tables[same].links})
        else:
            fresh[name] = replace(table, links=links, batch=batch)

    chosen = {name: _chosen_before(dataset, table) for name, table in fresh.items()}
    own = [edits.set_columns(name, columns) for name, columns in chosen.items() if columns != fresh[name].columns]
    for edit in with_table_keys(more, repeated).edits:
        said = dataset.settled(edit.subject)
        values = {key: value for key, value in edit.values.items() if key not in said or said[key] != value}
        if edit.subject in BY_LESION:
            values = {key: value for key, value in values.items() if photograph_id(key) not in twins}
        own += [replace(edit, values=values)] if values else []

    merged = joined(
        replace(dataset, photographs=tuple(old.values()), tables=tables),
        replace(more, photographs=tuple(arrivals), tables=fresh, edits=tuple(own), skipped=()),
    )
    return _relinked(dataset, merged, more)


def _chosen_before(dataset: Dataset, table: Table) -> Columns:
    """Its columns' parts, with each that the user chose for an earlier table, if this one has those columns too."""
    columns = table.columns
    for key, chosen in dataset.settled("columns").items():
        if key in dataset.tables:
            earlier, own = dataset.tables[key], Columns.from_saved(chosen)
            for role in ("patient", "lesion", "diagnosis"):
                proposed, picked = getattr(earlier.columns, role), getattr(own, role)
                needed = picked or proposed or ()
                if picked != proposed and {*([needed] if isinstance(needed, str) else needed)} <= {*table.titles}:
                    columns = replace(columns, **{role: picked})
    return columns


def _relinked(before: Dataset, merged: Dataset, more: Dataset) -> Dataset:
    """New tables find old photographs, and rows that were waiting find new ones."""
    tables, problems = linked(merged.tables, merged.photographs)
    new = {p.id for p in merged.photographs}.difference(p.id for p in before.photographs)
    touched = new.union(*(table.links for name, table in tables.items() if name not in before.tables))
    # Lesion numbers may start again in each delivery. A diagnosis then belongs to the photographs that came with it.
    diagnosed: set[str] = set()
    for name in (name for name in tables.keys() - before.tables.keys() if tables[name].columns.diagnosis):
        came, links = merged.tables[name].links, tables[name].links
        if not tables[name].columns.images:
            taken = set().union(*came.values())
            links = {key: own for key, own in links.items() if key in came or key in new or taken.isdisjoint(own)}
        tables[name] = replace(tables[name], links=links)
        diagnosed |= links.keys()
    for name, table in before.tables.items():
        # In a combined data set, one part's spare rows are not about another part's photographs.
        allowed = (new if table.columns.images else touched) | merged.tables[name].links.keys()
        allowed -= diagnosed & new if table.columns.diagnosis and not table.columns.images else set()
        links = {photograph: numbers for photograph, numbers in tables[name].links.items() if photograph in allowed}
        tables[name] = table if links == table.links else replace(table, links=links)
    own = [skip for skip in more.skipped if skip.file not in more.tables]
    skipped = (*_still_skipped(before, merged, more), *own, *problems)
    return replace(merged, tables=tables, skipped=tuple(dict.fromkeys(skipped)))


def _still_skipped(before: Dataset, merged: Dataset, more: Dataset) -> Iterator[Skipped]:
    """Less the files that have come again, and the masks of photographs that now have one."""
    came = [*(p.image for p in more.photographs), *more.tables, *(skip.file for skip in more.skipped)]
    again = {names.plain(name).rpartition("/")[2] for name in came}
    had_masks = {p.id for p in before.photographs if p.mask}
    masked = {names.subject(p.image) for p in merged.photographs if p.mask and p.id not in had_masks}
    for skip in before.skipped:
        mended = names.plain(skip.file).rpartition("/")[2] in again or names.subject(skip.file) in masked
        if not mended and skip.file not in before.tables:
            yield skip
