"""Adding files to a data set: what is new, what is here already, what is corrected and what is in conflict."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd
from propcache import cached_property

from melanalysis.datasets import edits, names
from melanalysis.datasets.combining import as_part, joined, with_table_keys
from melanalysis.datasets.dataset import NO_DIAGNOSIS, Dataset
from melanalysis.datasets.diagnoses import covered_by
from melanalysis.datasets.edits import Edit, photograph_id
from melanalysis.datasets.history import way_back
from melanalysis.datasets.photograph import Photograph, Skipped
from melanalysis.datasets.reading.linking import linked
from melanalysis.datasets.removing import BY_LESION, restricted
from melanalysis.datasets.table import Row
from melanalysis.imaging.lesion import Lesion

NEW, PRESENT, CORRECTED, CONFLICT = CHANGES = ("new", "already here", "corrected", "in conflict")


@dataclass(frozen=True, eq=False)
class Addition:
    """What adding ``more`` to a data set would do. Nothing is stored.

    Attributes
    ----------
    twins
        By id in ``more``, the id of the same photograph in the data set.
    answers
        The user's edits to the result, which are undone with it.
    """

    before: Dataset
    more: Dataset
    twins: Mapping[str, str]
    merged: Dataset
    answers: tuple[Edit, ...] = ()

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
        rows = sorted(self._changes(), key=lambda row: (CONFLICT, CORRECTED, NEW, PRESENT).index(row[1]))
        return pd.DataFrame(rows, columns=["photograph", "change", "detail"])

    def counts(self) -> dict[str, int]:
        counts = Counter(self.changes["change"])
        return {change: counts[change] for change in CHANGES}

    def _changes(self) -> Iterator[tuple[str, str, str]]:
        old_lesions, taken = self.before.of_either_kind, {p.image for p in self.before.photographs}
        came = {ours: self.more.of_either_kind[theirs] for theirs, ours in self.twins.items()}
        for key, lesion in self.after.of_either_kind.items():
            if key not in old_lesions:
                if key in self._photographs and self._photographs[key].image in taken:
                    yield lesion.name, CONFLICT, "Another photograph here has this name. Both are kept."
                else:
                    yield lesion.name, NEW, lesion.diagnosis or NO_DIAGNOSIS
            elif conflict := self._conflict(old_lesions[key], lesion, came.get(key)):
                yield lesion.name, CONFLICT, conflict
            elif differences := _differences(old_lesions[key], lesion, self.before.rows[key], self.after.rows[key]):
                yield lesion.name, CORRECTED, "; ".join(differences)
            elif key in came:
                yield lesion.name, PRESENT, ""

    def _conflict(self, old: Lesion, new: Lesion, came: Lesion | None) -> str:
        kept = old.diagnosis or NO_DIAGNOSIS
        if new.disputed and not old.disputed:
            return f"The files now contradict each other: {new.label}."
        if came and came.mask and new.mask and came.mask.sha256 != new.mask.sha256:
            return "It comes with another mask. The one here is kept."
        if (
            came
            and self.more.key
            and (came.diagnosis, came.border, came.excluded) != (old.diagnosis, old.border, old.excluded)
        ):
            other = came.diagnosis or NO_DIAGNOSIS if came.diagnosis != old.diagnosis else "other edits"
            return f"The export has {other}. What is here ({kept}) is kept."
        photograph = None if self.more.key else self._photographs.get(new.id)
        if photograph is None:
            return ""
        labelling = self.after.labellings[photograph.origin]
        said = labelling.said_by(photograph, self._tables) or ([came.label] if came else [])
        for text in said if new.diagnosis else ():
            if (meaning := labelling.meaning(text)) and meaning.fits.isdisjoint(covered_by(new.diagnosis or "")):
                if new.id not in self._by_hand:
                    return f"These files say “{text}”. Histology or a later correction, “{new.label}”, is kept."
                if new.label != old.label:
                    return f"The files now say “{text}”. Your own correction ({kept}) is kept."
        return ""

    @cached_property
    def _by_hand(self) -> Mapping[str, str | None]:
        return self.after.settled("diagnosis")

    @cached_property
    def _photographs(self) -> dict[str, Photograph]:
        return {photograph.id: photograph for photograph in self.after.photographs}

    @cached_property
    def _tables(self) -> set[str]:
        """The keys of those that came, for the first time or again."""
        came = [table.rows for table in self.more.tables.values()]
        return {name for name, table in self.after.tables.items() if table.rows in came}


def addition(dataset: Dataset, more: Dataset, answers: Sequence[Edit] = ()) -> Addition:
    """Add photographs, masks or tables. A later table corrects an earlier one; an export only brings what is new."""
    twins = _twins(dataset, more)
    if more.key:
        fresh = restricted(more, {photograph.id for photograph in more.photographs} - twins.keys())
        merged = joined(dataset, as_part(fresh)) if fresh.photographs else dataset
    else:
        merged = _with_files(dataset, more, twins)
    return Addition(dataset, more, twins, merged, tuple(answers))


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
    arrivals = []
    for new in more.photographs:
        if new.id not in twins:
            arrivals.append(replace(new, batch=batch))
            continue
        twin = old[twins[new.id]]
        if new.folder != twin.folder and not twin.mask_name and more.labellings[new.origin].meaning(new.folder):
            old[twin.id] = replace(twin, folder=new.folder, batch=batch)  # it was moved to another class folder
        arrivals.append(replace(new, image=twin.image, mask_name=twin.mask_name))

    tables, fresh, repeated = dict(dataset.tables), {}, {}
    for name, table in more.tables.items():
        links = {twins.get(photograph, photograph): numbers for photograph, numbers in table.links.items()}
        if same := next((key for key, known in tables.items() if known.rows == table.rows), None):
            repeated[name] = same
            if links.keys() - tables[same].links.keys():
                tables[same] = replace(tables[same], links={**links, **tables[same].links})
        else:
            fresh[name] = replace(table, links=links, batch=batch)

    # The columns that the user chose for a table hold for the next one with the same titles.
    chosen = {tuple(tables[key].titles): dataset.columns()[key] for key in dataset.settled("columns") if key in tables}
    own = [edits.set_columns(n, chosen[tuple(t.titles)]) for n, t in fresh.items() if tuple(t.titles) in chosen]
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


def _differences(old: Lesion, new: Lesion, old_row: Row, new_row: Row) -> list[str]:
    differences = []
    if old.diagnosis != new.diagnosis:
        unread = f"“{new.label}”, not understood" if new.label else NO_DIAGNOSIS
        differences.append(f"{old.diagnosis or NO_DIAGNOSIS} → {new.diagnosis or unread}")
    if (old.mask and old.mask.sha256) != (new.mask and new.mask.sha256):
        differences.append("mask added")
    changed = [
        title
        for title, cell in old_row.items()
        if cell and new_row.get(title, "") != cell and not names.has_picture_extension(cell)
    ]
    differences += [f"{title}: {old_row[title]} → {new_row.get(title) or 'empty'}" for title in changed[:3]]
    if not differences and any(cell and not old_row.get(title) for title, cell in new_row.items()):
        differences.append("columns added")
    return differences
