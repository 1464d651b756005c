"""A data set: photographs as they were imported, the user's edits, and the lesions that follow from both."""

from __future__ import annotations

import html
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
from propcache import cached_property

from melanalysis.datasets import groups
from melanalysis.datasets.anonymous import Facts, anonymous, patients_phrase
from melanalysis.datasets.columns.cells import Cells
from melanalysis.datasets.columns.converting import Merge
from melanalysis.datasets.columns.patients import as_answered, questions_on_ids
from melanalysis.datasets.columns.questions import Question
from melanalysis.datasets.columns.types import ColumnType, level_key
from melanalysis.datasets.columns.variables import OF_THE_LESION
from melanalysis.datasets.copies import near_copies
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.edits import Edit, border_from, merge_levels, photograph_id, word_key
from melanalysis.datasets.labelling import Labelling
from melanalysis.datasets.photograph import Photograph, Skipped
from melanalysis.datasets.provenance import names_licence, sources_of, table_credit
from melanalysis.datasets.readable import readable
from melanalysis.datasets.table import Columns, Row, Table
from melanalysis.errors import MelanalysisError
from melanalysis.imaging.lesion import Lesion
from melanalysis.storage.files import FileRef, digest

NO_DIAGNOSIS = "no diagnosis"
KINDS = ("clinical", "dermoscopic")
BOTH = "both"
"""In place of a kind: each lesion is scored from its two photographs together."""


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A sequence of lesions. Those that the user has excluded are not among them. ``load`` makes one.

    Attributes
    ----------
    skipped
        The files that could not be used, each with its reason.
    kind
        "clinical" or "dermoscopic"; or empty, while nobody has said. Where the files hold both, the lesions are those
        of this kind, and each has its other photographs as ``other_kind``. With "both", they are scored together.
    key
        Finds a stored data set, as ``#key``, whatever it is called and without naming it.

    Examples
    --------
    >>> int(ma.load("practice").counts().loc["melanoma", "lesions"])
    48
    """

    name: str
    photographs: tuple[Photograph, ...]
    tables: Mapping[str, Table] = field(default_factory=dict)
    skipped: tuple[Skipped, ...] = ()
    synthetic: bool = False
    credit: str = ""
    kind: str = ""
    edits: tuple[Edit, ...] = ()
    key: str = ""
    undone: tuple[Edit, ...] = ()
    """Edits that were taken back and can be made again, in order."""
    earlier: Mapping[str, str | None] = field(default_factory=dict)
    """In a data set that release 0.1 stored, the diagnoses that it read otherwise."""
    types: Mapping[str, ColumnType] = field(default_factory=dict)
    """By title, as they were worked out when it was stored. They are worked out again only when its files change."""
    sealed: int = 0
    """How many of the edits came before something was erased. They stand, and cannot be undone."""
    stamp: str = ""
    """Of a stored data set: tells the state in which it was opened from any other."""

    def __post_init__(self) -> None:
        if self.kind not in ("", *KINDS, BOTH):
            raise MelanalysisError(f"Photographs are {', '.join(KINDS)} or {BOTH}, not “{self.kind}”.")

    def edited(self, *edits: Edit) -> Dataset:
        return replace(self, edits=(*self.edits, *edits), undone=())

    @cached_property
    def labellings(self) -> dict[str, Labelling]:
        """By origin."""
        members = defaultdict(list)
        for photograph in self.photographs:
            members[photograph.origin].append(photograph)
        return {
            origin: Labelling(
                own, self.answered_tables, [e for e in self.edits if origin in e.origins or not e.origins]
            )
            for origin, own in members.items()
        }

    @cached_property
    def answered_tables(self) -> dict[str, Table]:
        """With ids filled down, and emptied where they mean "not recorded", as the user has said."""
        return {name: as_answered(self.tables[name], own, self._answers) for name, own in self.columns().items()}

    @cached_property
    def rows(self) -> dict[str, Row]:
        """By lesion id, its cells as they were recorded, and a column for each tag. A tag holds for both kinds."""
        rows: dict[str, Row] = {}
        patients = {p.id: self.labellings[p.origin].patients_cells(p) for p in self.photographs if p.id in self._added}
        for key in (*self._recorded, *(key for photograph in patients for key in self._added[photograph])):
            own = {key, *self._other_kind.get(key, ())}
            tagged = {f"tag: {tag}": "no" if own.isdisjoint(ids) else "yes" for tag, ids in self.tags.items()}
            rows[key] = (self._recorded[key] if key in self._recorded else patients[photograph_id(key)]) | tagged
        return rows

    @cached_property
    def cells(self) -> Cells:
        """Its columns, each with its type."""
        roles, answers, merges = self.columns().values(), defaultdict(list), defaultdict(list)
        for title, change in self._said("type"):
            answers[title].append(change)
        for title, merge in self._said("levels"):
            merges[title].append(Merge(**merge))
        return Cells(
            list(self.of_either_kind.values()),
            self.rows,
            {p.id: rows for p in self.photographs if (rows := self.labellings[p.origin].repeated_rows(p))},
            {title for own in roles for title in (*own.images, own.patient, own.lesion) if title},
            {title for own in roles for title in own.diagnosis},
            {title: own for table in self.tables.values() for title, own in table.declared.items()},
            self.types,
            dict(answers),
            dict(merges),
        )

    @cached_property
    def questions_on_patients(self) -> list[Question]:
        """Those that decide which lesions are one patient's."""
        tables = self.answered_tables
        asked = (x for name, own in self.columns().items() for x in questions_on_ids(tables[name], own, self._answers))
        return list({(question.title, question.answers[0].option): question for question in asked}.values())

    @property
    def questions(self) -> list[Question]:
        """What is still uncertain about its columns."""
        return [*self.questions_on_patients, *self.cells.questions]

    @cached_property
    def anonymous(self) -> tuple[Lesion, ...]:
        """Its lesions as analyses get them."""
        return anonymous(self.lesions)

    @property
    def facts(self) -> Facts:
        counts = len(self.all_lesions), len(self.all_lesions) - len(self), sum(not x.clutter for x in self.skipped)
        return Facts(self.key, self.fingerprint, self.stated_credit, self.synthetic, self.has_both_kinds, *counts)

    def with_merged_levels(self, column: str, levels: Sequence[object], name: str) -> Dataset:
        """With several levels of a column, such as skin tones 1 and 2, called by one name."""
        return self.edited(self.merging(column, levels, name))

    def merging(self, column: str, levels: Sequence[object], name: str) -> Edit:
        """The edit that ``with_merged_levels`` makes."""
        if column.casefold() in OF_THE_LESION:
            raise MelanalysisError(f"Only a table's own columns have levels to merge, and “{column}” is not one.")
        title, typed = self.cells.title_for(column), [str(level) for level in levels]
        if title not in self.cells.types or self.cells.types[title].kind in ("identifier", "date"):
            raise MelanalysisError(f"“{title}” is not a category, so it has no levels to merge.")
        present = {*self.cells.column(title), *(value.text for value in self.cells.values(title))}
        if set(map(level_key, typed)).isdisjoint(map(level_key, present)):
            raise MelanalysisError(f"No lesion has {' or '.join(typed)} under “{title}”.")
        return merge_levels(title, typed, name)

    def settled(self, subject: str) -> dict[str, Any]:
        """The values in force, of edits that do not depend on a photograph's origin."""
        return dict(self._said(subject))

    @property
    def stated_credit(self) -> str:
        """The user's own, or else the one that came with the files."""
        return self.settled("credit").get("text", self.given_credit)

    @cached_property
    def given_credit(self) -> str:
        """That of a licence file or a public collection, and then that of its tables."""
        licensed = any(names_licence(title) for table in self.tables.values() for title in table.titles)
        rows = (self.rows[key] for key in self.ungrouped) if licensed else ()
        return "\n\n".join(filter(None, [self.credit, table_credit(rows, self.credit)]))

    @property
    def has_photographs(self) -> bool:
        """False for a table alone. A data set has them for all its lesions, or for none."""
        return not any(photograph.file.is_absent for photograph in self.photographs[:1])

    @property
    def has_both_kinds(self) -> bool:
        return any(photograph.kind for photograph in self.photographs)

    @cached_property
    def of_either_kind(self) -> dict[str, Lesion]:
        """By id, the lesions of every photograph."""
        return self._lesions(self._groups())

    @property
    def ungrouped(self) -> dict[str, Lesion]:
        """The same, each in a group of its own, for when it does not matter whose they are. It is much quicker."""
        return self._lesions(range(len(self.photographs)))

    def _lesions(self, firsts: Sequence[int]) -> dict[str, Lesion]:
        """``firsts`` gives, for each photograph, the place of the first in its group."""
        ids = [photograph.id for photograph in self.photographs]
        namesakes = Counter(image for image, _ in {(p.image, p.file.sha256) for p in self.photographs})
        rows = [self._recorded[key] for key in ids]
        by_picture: dict[tuple[str, str], list[Lesion]] = defaultdict(list)
        about = zip(self.photographs, firsts, sources_of(self.photographs, rows), strict=True)
        for photograph, first, source in about:
            image = photograph.image
            if namesakes[image] > 1:
                image = f"{photograph.origin or photograph.file.sha256[:8]}/{image}"
            by_picture[image, photograph.file.sha256] += self._lesions_in(photograph, image, ids[first], source)
        return {lesion.id: lesion for together in by_picture.values() for lesion in _as_neighbours(together)}

    @cached_property
    def all_lesions(self) -> tuple[Lesion, ...]:
        """The excluded ones too."""
        lesions = self.of_either_kind
        if self.kind == BOTH:  # one that lacks its clinical photograph stays in sight
            beside = {p.id for p in self.photographs if p.kind == KINDS[1] and self._other_kind.get(p.id)}
        else:
            beside = {p.id for p in self.photographs if p.kind and self.kind and p.kind != self.kind}
        return tuple(
            replace(x, other_kind=tuple(lesions[key] for key in self._other_kind[x.id]))
            if x.id in self._other_kind
            else x
            for x in lesions.values()
            if photograph_id(x.id) not in beside
        )

    @cached_property
    def lesions(self) -> tuple[Lesion, ...]:
        return tuple(lesion for lesion in self.all_lesions if not lesion.excluded)

    @cached_property
    def by_id(self) -> dict[str, Lesion]:
        return {lesion.id: lesion for lesion in self.all_lesions}

    @cached_property
    def copy_ties(self) -> list[list[Hashable]]:
        """For each photograph, marks that it shares with its copies and near-copies."""
        ties: list[list[Hashable]] = [[photograph.file.sha256] for photograph in self.photographs]
        for pair in near_copies([photograph.fingerprint for photograph in self.photographs]):
            for place in pair:
                ties[place].append(pair)
        return ties

    @cached_property
    def fingerprint(self) -> str:
        """Changes with any photograph, border, diagnosis, group, merge or answer on a column, but with no name."""
        numbers: dict[str, int] = {}
        facts: list[object] = [
            (
                x.photograph.sha256,
                x.mask and x.mask.sha256,
                x.border.outline or (x.border_method if x.needs_border and x.border_method > 2 else ""),
                x.border.skin,
                x.diagnosis,
                numbers.setdefault(x.group, len(numbers)),
            )
            for x in self
        ]
        facts += [*self._said("levels"), *self._said("type")]
        return digest(json.dumps(facts).encode())[:16]

    def __len__(self) -> int:
        return len(self.lesions)

    def __getitem__(self, index: int) -> Lesion:
        return self.lesions[index]

    def __iter__(self) -> Iterator[Lesion]:
        return iter(self.lesions)

    def table(self) -> pd.DataFrame:
        """A row a lesion, with every column of its label tables. ``stage`` tells in situ from invasive melanoma."""
        ours = ["id", "image", "diagnosis", "label", "stage", "group", "source", "border", "patient"]
        rows = [
            (x.id, x.image, x.diagnosis, x.label, x.stage, x.group, x.source, x.border_kind, x.patient) for x in self
        ]
        theirs = self.cells.table.loc[[lesion.id for lesion in self]].reset_index(drop=True).infer_objects()
        return pd.DataFrame(rows, columns=ours).join(theirs.rename(columns={x: f"{x} (table)" for x in ours}))

    def counts(self, without: Collection[str] = ()) -> pd.DataFrame:
        """A row a diagnosis: lesions, groups, automatic borders, and the words that the files used.

        ``without`` gives the ids of lesions to leave out.
        """
        table = self.table()
        table = table[~table["id"].isin(without)].fillna({"diagnosis": NO_DIAGNOSIS}).groupby("diagnosis")
        counts = table.agg(
            lesions=("id", "size"),
            groups=("group", "nunique"),
            automatic_borders=("border", lambda kinds: kinds.isin(["automatic", "accepted"]).sum()),
            labels=("label", lambda labels: ", ".join(labels[labels != ""].value_counts().index[:6])),
        )
        return counts.loc[[diagnosis for diagnosis in (*NAMES, NO_DIAGNOSIS) if diagnosis in counts.index]]

    def words(self) -> pd.DataFrame:
        """Each word that the files use for a diagnosis, and what it is read as. The unsettled come first."""
        counts = Counter(
            (verdict.label, verdict.diagnosis)
            for labelling in self.labellings.values()
            for key, verdict in labelling.verdicts.items()
            if verdict.label and not verdict.disputed and key in self.by_id
        )
        rows = sorted(((*word, count) for word, count in counts.items()), key=lambda r: (bool(r[1]), -r[2], r[0]))
        return pd.DataFrame(rows, columns=["label", "diagnosis", "photographs"])

    def columns(self) -> dict[str, Columns]:
        """For each label table, the columns that are read."""
        chosen = self.settled("columns")
        return {n: Columns.from_saved(chosen[n]) if n in chosen else table.columns for n, table in self.tables.items()}

    def unsettled_words(self) -> Counter[str]:
        """Those that leave lesions without a diagnosis, and that the user has not answered for."""
        by_hand, answered = self.settled("diagnosis"), self.settled("word")
        waiting = (x for x in self if x.label and not (x.diagnosis or x.disputed or x.id in by_hand))
        return Counter(lesion.label for lesion in waiting if word_key(lesion.label) not in answered)

    def disputes(self) -> Counter[tuple[str, ...]]:
        """The sets of columns, or folders, that contradict each other, each with the lesions that it leaves open."""
        return Counter(lesion.disputed for lesion in self if lesion.disputed)

    def reread(self) -> dict[str, str | None]:
        """By lesion id, the diagnosis that release 0.1 read, where it is now another and the user has not seen that."""
        if not self.earlier or self.settled("noted"):
            return {}
        open_ids = self.by_id.keys() - self.settled("diagnosis").keys()
        return {key: old for key, old in self.earlier.items() if key in open_ids and self.by_id[key].diagnosis != old}

    def __repr__(self) -> str:
        return (
            f"{self.name}{' (synthetic)' if self.synthetic else ''}: {len(self)} lesions"
            f"{patients_phrase(self.lesions)}; {sum(lesion.melanoma for lesion in self)} melanomas"
        )

    def _repr_html_(self) -> str:
        return f"<p><b>{html.escape(repr(self))}</b></p>{self.counts().rename(index=readable).to_html()}"

    def _groups(self) -> list[int]:
        by_origin = {origin: iter(labelling.ties()) for origin, labelling in self.labellings.items()}
        ties = {
            p.id: [*next(by_origin[p.origin]), *own] for p, own in zip(self.photographs, self.copy_ties, strict=True)
        }
        for photograph, original in zip(
            self.photographs, groups.originals_of([p.image for p in self.photographs]), strict=True
        ):
            ties[photograph.id] += [("original", photograph.origin, original)] if original else []
        for pair, same in self.settled("pair").items():
            for key in ties.keys() & map(photograph_id, pair.split()) if same else ():
                ties[key].append(pair)
        return groups.join([ties[photograph.id] for photograph in self.photographs])

    @cached_property
    def _other_kind(self) -> dict[str, list[str]]:
        """By photograph id, those of the same lesion in the other kind."""
        together = defaultdict(list)
        for photograph in (p for p in self.photographs if p.kind and not p.mask_name):
            together[self.labellings[photograph.origin].lesion_key(photograph)].append(photograph)
        return {p.id: [other.id for other in own if other.kind != p.kind] for own in together.values() for p in own}

    def _lesions_in(self, p: Photograph, image: str, group: str, source: str) -> list[Lesion]:
        """The lesion that the files describe, then those that the user added, of which they give only the patient."""
        labelling = self.labellings[p.origin]
        by_hand, verdict = labelling.edited("diagnosis"), labelling.verdicts[p.id]

        def lesion(key: str, mask: FileRef | None, diagnosis: str | None, **more: Any) -> Lesion:
            return Lesion(
                key,
                image,
                p.file,
                mask,
                group,
                diagnosis,
                source=source,
                size=p.size,
                fingerprint=p.fingerprint,
                patient=labelling.patient_of(p),
                excluded=labelling.edited("excluded").get(key, False),
                border=border_from(labelling.edited("border").get(key)),
                border_method=max(p.border_method, labelling.edited("border method").get("version", 0)),
                **more,
            )

        # A diagnosis is the lesion's, in whichever photograph it was set.
        corrected = [by_hand[key] for key in (p.id, *self._other_kind.get(p.id, ())) if key in by_hand]
        diagnosis = corrected[0] if corrected else verdict.diagnosis
        first = lesion(
            p.id,
            p.mask,
            diagnosis,
            label=verdict.label,
            stage=verdict.stage if diagnosis == "melanoma" else "",
            disputed=() if corrected else verdict.disputed,
            mask_turn=p.mask_turn,
            mask_problem=p.mask_problem,
            mask_automatic=p.mask_automatic,
        )
        return [first, *(lesion(key, None, by_hand.get(key), added=True) for key in self._added.get(p.id, ()))]

    def _said(self, subject: str) -> list[tuple[str, Any]]:
        """Every value that has been set, the oldest first."""
        return [item for edit in self.edits if edit.subject == subject for item in edit.values.items()]

    @cached_property
    def _recorded(self) -> dict[str, dict[str, str]]:
        return {p.id: self.labellings[p.origin].row_of(p) for p in self.photographs}

    @cached_property
    def _answers(self) -> dict[str, ColumnType]:
        """By title, all that the user has said of a column, as it bears on ids."""
        answers: dict[str, ColumnType] = {}
        for title, change in self._said("type"):
            answers[title] = answers.get(title, ColumnType("identifier")).changed(change)
        return answers

    @cached_property
    def tags(self) -> dict[str, set[str]]:
        """The ids of the lesions that have each."""
        tags = defaultdict(set)
        for lesion_id, own in self.settled("tags").items():
            for tag in own:
                tags[tag].add(lesion_id)
        return dict(tags)

    @cached_property
    def _added(self) -> dict[str, list[str]]:
        added = defaultdict(list)
        for key, border in self.settled("border").items():
            if border and key != photograph_id(key):
                added[photograph_id(key)].append(key)
        return added


def _as_neighbours(lesions: list[Lesion]) -> list[Lesion]:
    if len(lesions) == 1:
        return lesions
    return [
        replace(lesion, number=number, neighbours=tuple(other for other in lesions if other is not lesion))
        for number, lesion in enumerate(lesions, start=1)
    ]
