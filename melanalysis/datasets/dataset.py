"""A data set: photographs as they were imported, the user's edits, and the lesions that follow from both."""

from __future__ import annotations

import html
import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from melanalysis.datasets import groups
from melanalysis.datasets.columns import Columns
from melanalysis.datasets.copies import near_copies
from melanalysis.datasets.diagnoses import NAMES, stage_of
from melanalysis.datasets.edits import Edit
from melanalysis.datasets.photograph import Photograph
from melanalysis.datasets.provenance import sources_of
from melanalysis.datasets.reading import Reading
from melanalysis.datasets.sources import Skipped
from melanalysis.errors import MelanalysisError
from melanalysis.imaging.lesion import Lesion
from melanalysis.storage.files import digest

NO_DIAGNOSIS = "no diagnosis"
KINDS = ("clinical", "dermoscopic")


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A sequence of lesions. Those that the user has excluded are not among them. ``load`` makes one.

    Attributes
    ----------
    skipped
        The files that could not be used, each with its reason.
    kind
        "clinical" or "dermoscopic"; or empty, while nobody has said.
    key
        Finds a stored data set, as ``#key``, whatever it is called and without naming it.

    Examples
    --------
    >>> int(ma.load("practice").counts().loc["melanoma", "lesions"])
    48
    """

    name: str
    photographs: tuple[Photograph, ...]
    tables: Mapping[str, Columns] = field(default_factory=dict)
    skipped: tuple[Skipped, ...] = ()
    synthetic: bool = False
    credit: str = ""
    kind: str = ""
    edits: tuple[Edit, ...] = ()
    key: str = ""

    def __post_init__(self) -> None:
        if self.kind and self.kind not in KINDS:
            raise MelanalysisError(f"A data set is {' or '.join(KINDS)}, not “{self.kind}”.")

    def edited(self, *edits: Edit) -> Dataset:
        return replace(self, edits=(*self.edits, *edits))

    @cached_property
    def readings(self) -> dict[str, Reading]:
        """By origin."""
        members = defaultdict(list)
        for photograph in self.photographs:
            members[photograph.origin].append(photograph)
        return {
            origin: Reading(own, self.tables, [e for e in self.edits if origin in e.origins or not e.origins])
            for origin, own in members.items()
        }

    @cached_property
    def all_lesions(self) -> tuple[Lesion, ...]:
        """The excluded ones too."""
        ids = [photograph.id for photograph in self.photographs]
        namesakes = Counter(image for image, _ in {(p.image, p.file.sha256) for p in self.photographs})
        by_picture: dict[tuple[str, str], list[Lesion]] = defaultdict(list)
        for photograph, first, source in zip(
            self.photographs, self._groups(), sources_of(self.photographs), strict=True
        ):
            image = photograph.image
            if namesakes[image] > 1:
                image = f"{photograph.origin or photograph.file.sha256[:8]}/{image}"
            lesions = self.readings[photograph.origin].lesions(photograph, image, ids[first], source)
            by_picture[image, photograph.file.sha256] += lesions
        return tuple(lesion for together in by_picture.values() for lesion in _as_neighbours(together))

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
        """Changes with any photograph, border, diagnosis or group, but with no name."""
        numbers: dict[str, int] = {}
        facts = [
            (
                x.photograph.sha256,
                x.mask and x.mask.sha256,
                x.border.outline,
                x.border.skin,
                x.diagnosis,
                numbers.setdefault(x.group, len(numbers)),
            )
            for x in self
        ]
        return digest(json.dumps(facts).encode())[:16]

    def __len__(self) -> int:
        return len(self.lesions)

    def __getitem__(self, index: int) -> Lesion:
        return self.lesions[index]

    def __iter__(self) -> Iterator[Lesion]:
        return iter(self.lesions)

    def table(self) -> pd.DataFrame:
        """A row a lesion. ``stage`` tells in situ from invasive melanoma, where the label does."""
        rows = [
            (
                x.id,
                x.image,
                x.diagnosis,
                x.label,
                (stage_of(x.label) if x.melanoma else ""),
                x.group,
                x.source,
                x.border_kind,
            )
            for x in self
        ]
        return pd.DataFrame(rows, columns=["id", "image", "diagnosis", "label", "stage", "group", "source", "border"])

    def counts(self) -> pd.DataFrame:
        """A row a diagnosis: lesions, groups, automatic borders, and the words that the files used."""
        table = self.table().fillna({"diagnosis": NO_DIAGNOSIS}).groupby("diagnosis")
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
            (label, reading.meaning(label))
            for reading in self.readings.values()
            for photograph in reading.photographs
            for label in set(reading.labels(photograph)) - {""}
        )
        rows = sorted(((*word, count) for word, count in counts.items()), key=lambda r: (bool(r[1]), -r[2], r[0]))
        return pd.DataFrame(rows, columns=["label", "diagnosis", "photographs"])

    def columns(self) -> dict[str, Columns]:
        """For each label table, the columns that are read."""
        readings = self.readings.values()
        return {
            table: r.tables[table] for r in readings for photograph in r.photographs for table, _ in photograph.rows
        }

    def __repr__(self) -> str:
        return (
            f"{self.name}{' (synthetic)' if self.synthetic else ''}: {len(self)} lesions"
            f"{patients_phrase(self.lesions)}; {sum(lesion.melanoma for lesion in self)} melanomas"
        )

    def _repr_html_(self) -> str:
        return f"<p><b>{html.escape(repr(self))}</b></p>{self.counts().to_html()}"

    def _groups(self) -> list[int]:
        by_origin = {origin: iter(reading.ties()) for origin, reading in self.readings.items()}
        ties = zip(self.photographs, self.copy_ties, strict=True)
        return groups.join([[*next(by_origin[photograph.origin]), *copies] for photograph, copies in ties])


def _as_neighbours(lesions: list[Lesion]) -> list[Lesion]:
    if len(lesions) == 1:
        return lesions
    return [
        replace(lesion, number=number, neighbours=tuple(other for other in lesions if other is not lesion))
        for number, lesion in enumerate(lesions, start=1)
    ]


def patients_phrase(lesions: Sequence[Lesion]) -> str:
    """Such as ", from 80 patients". Where the files name none, only photographs that belong together are counted."""
    count = len({lesion.group for lesion in lesions})
    if lesions and all(lesion.patient for lesion in lesions):
        return f", from {count:,} patient{'' if count == 1 else 's'}"
    return f", from at most {count:,} patient{'' if count == 1 else 's'}" if count < len(lesions) else ""
