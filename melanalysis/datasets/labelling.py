"""What tables, folders and names say about each photograph: our own reading, overruled by the user's edits."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from propcache import cached_property

from melanalysis.datasets import groups, names
from melanalysis.datasets.diagnoses import (
    BENIGN,
    Meaning,
    agreed,
    casts_doubt,
    covered_by,
    hints_at_melanoma,
    is_ambiguous,
    is_unknown,
    meaning_of,
)
from melanalysis.datasets.edits import Edit, Subject, word_key
from melanalysis.datasets.photograph import Photograph
from melanalysis.datasets.table import Claim, Columns, Row, Table
from melanalysis.datasets.titles import HISTOLOGY, OPINION, PLAIN, mark_of, says, standing_of

FOLDER = "its folder"


class Verdict(NamedTuple):
    """The files' diagnosis of one photograph."""

    label: str = ""
    """In their own words."""
    diagnosis: str | None = None
    stage: str = ""
    disputed: tuple[str, ...] = ()
    """The columns, or the folder, that contradict each other."""
    claim: Claim | None = None
    """The one that the diagnosis rests on."""


class _Entry(NamedTuple):
    table: str
    number: int
    row: Row
    batch: int
    """Which addition brought it."""


@dataclass(frozen=True, eq=False)
class Labelling:
    """For the photographs of one origin."""

    photographs: Sequence[Photograph]
    tables: Mapping[str, Table]
    edits: Sequence[Edit]

    def edited(self, subject: Subject) -> dict[str, Any]:
        """The values in force."""
        return self._edited[subject]

    @cached_property
    def _edited(self) -> dict[str, dict[str, Any]]:
        values: dict[str, dict[str, Any]] = defaultdict(dict)
        for edit in self.edits:
            values[edit.subject].update(edit.values)
        return values

    @cached_property
    def columns(self) -> dict[str, Columns]:
        """By table."""
        chosen = self.edited("columns")
        return {n: Columns.from_saved(chosen[n]) if n in chosen else table.columns for n, table in self.tables.items()}

    @property
    def patient_rule(self) -> str:
        return self.edited("patients").get("rule", "automatic")

    @cached_property
    def _entries(self) -> dict[str, list[_Entry]]:
        """By photograph id, its rows, the oldest first."""
        entries: dict[str, list[_Entry]] = {photograph.id: [] for photograph in self.photographs}
        for name, table in sorted(self.tables.items(), key=lambda item: item[1].batch):
            for photograph in table.links.keys() & entries.keys():
                if table.replaces_namesake and table.batch:
                    entries[photograph] = [x for x in entries[photograph] if self.tables[x.table].file != table.file]
                entries[photograph] += [_Entry(name, n, table.rows[n], table.batch) for n in table.links[photograph]]
        return entries

    def said_by(self, photograph: Photograph, tables: Container[str]) -> list[str]:
        """The diagnoses, in their own words, that these tables give it; or else their words for having none."""
        entries = [entry for entry in self._own_entries(photograph, only=True) if entry.table in tables]
        claims = [claim.text for entry in entries for claim in self.columns[entry.table].claims(entry.row)]
        return claims or [text for entry in entries for text in self.columns[entry.table].withdrawn(entry.row).values()]

    def said_beside(self, photograph: Photograph, claim: Claim) -> list[str]:
        """What came with one of its claims: the rare word, say, that a class beside it has settled."""
        batches = {batch for batch, own in self._claims[photograph.id] if own == claim}
        return [own.text for batch, own in self._claims[photograph.id] if batch in batches]

    def row_of(self, photograph: Photograph) -> dict[str, str]:
        """All its columns. Where tables share one, the latest cell that is filled in."""
        cells = [cell for entry in self._own_entries(photograph) for cell in entry.row.items()]
        return dict(cells) | {title: cell for title, cell in cells if cell}

    def patients_cells(self, photograph: Photograph) -> dict[str, str]:
        """Those of its cells that are about the patient, and so hold for any other lesion in it."""
        roles = [self.columns[entry.table] for entry in self._entries[photograph.id]]
        ids = {title for own in roles for title in (own.patient, *own.further_ids)}
        row = self.row_of(photograph)
        return {title: row[title] for title in row if title in ids or says(title, "age", "sex", "birth", "surname")}

    def repeated_rows(self, photograph: Photograph) -> list[Row]:
        """Its rows in the latest table that has several for it, less the columns that a later table fills in."""
        entries = self._own_entries(photograph)
        tables = [entry.table for entry in entries]
        if (table := next((name for name in reversed(tables) if tables.count(name) > 1), None)) is None:
            return []
        later = {
            title
            for entry in entries[tables.index(table) :]
            if entry.table != table
            for title in entry.row
            if entry.row[title]
        }
        return [{t: cell for t, cell in e.row.items() if t not in later} for e in entries if e.table == table]

    def id_of(self, photograph: Photograph, role: str) -> str:
        """Its "patient" or its "lesion", as the latest table that says gives it."""
        for entry in reversed(self._entries[photograph.id]):
            if (cell := entry.row.get(getattr(self.columns[entry.table], role), "")) and not is_unknown(cell):
                return cell
        return ""

    def patient_of(self, photograph: Photograph) -> str:
        return self.id_of(photograph, "patient") or groups.patient_in_name(photograph.image, self.patient_rule)

    def lesion_key(self, photograph: Photograph) -> Hashable:
        """The same for all photographs of one lesion, as far as an id, a shared row or their names say."""
        if lesion := self.id_of(photograph, "lesion"):
            return groups.identity(self.patient_of(photograph)), groups.identity(lesion)
        for entry in self._entries[photograph.id][::-1]:
            if self.columns[entry.table].images and self._sharers[entry[:2]] > 1:
                return entry[:2]
        path = "/".join((*names.setting(photograph.image), names.subject(photograph.image)))
        return photograph.origin, names.without_kind(path) if photograph.kind else (
            photograph.image,
            photograph.file.sha256,
        )

    def ties(self) -> list[list[Hashable]]:
        """For each photograph, everything that says whose it is or which lesion it shows. Any shared one joins two."""
        by_name = groups.lesions_in_names([photograph.image for photograph in self.photographs])
        owners = defaultdict(set)
        for photograph in self.photographs:
            owners[groups.identity(self.id_of(photograph, "lesion"))].add(groups.identity(self.patient_of(photograph)))
        ties = []
        for photograph, named_lesion in zip(self.photographs, by_name, strict=True):
            entries = self._entries[photograph.id]
            latest = max((self.tables[e.table].batch for e in entries if self.columns[e.table].patient), default=0)
            ids = [("patient", self.id_of(photograph, "patient"))]
            ids.append(("patient", groups.patient_in_name(photograph.image, self.patient_rule)))
            for table, _, row, _ in (entry for entry in entries if self.tables[entry.table].batch >= latest):
                ids.append(("patient", row.get(self.columns[table].patient or "", "")))
                ids += [(title, row[title]) for title in self.columns[table].further_ids]
            # Lesion numbers may start again for each patient, and then say nothing alone.
            if len(owners[groups.identity(lesion := self.id_of(photograph, "lesion"))] - {""}) < 2 or not ids[0][1]:
                ids.append(("lesion", lesion))
            own: list[Hashable] = [(role, groups.identity(cell)) for role, cell in ids if not is_unknown(cell)]
            if not own and self.patient_rule != "none":
                own.append(("name", photograph.origin, named_lesion))
            ties.append([*own, ("same lesion", self.lesion_key(photograph))])
        return ties

    def meaning(self, label: str) -> Meaning | None:
        """What a word in the files stands for: as the user has settled it, or else as it is understood."""
        if word_key(label) in self.edited("word"):
            settled, vague = self.edited("word")[word_key(label)], meaning_of(label)
            fits, stage = (vague.fits, vague.stage) if vague else ((), "")
            return settled and Meaning.of(settled, *covered_by(settled), *fits, stage=stage)
        if (positive := mark_of(label)) is not None and self._labels_are_binary:
            return meaning_of("melanoma" if positive else "not melanoma")
        return None if is_ambiguous(label) and len(self._labels) <= 2 else meaning_of(label)

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """By photograph id."""
        known: dict[Hashable, Verdict] = {}
        remarked = any(columns.remarks for columns in self.columns.values())
        verdicts = {}
        for photograph in self.photographs:
            said = photograph.id if remarked else (photograph.folder, photograph.batch, *self._claims[photograph.id])
            verdicts[photograph.id] = known.get(said) or known.setdefault(said, self._verdict(photograph))
        return verdicts

    def _verdict(self, photograph: Photograph) -> Verdict:
        """Histology comes first, then the latest addition. Among equals, all must agree."""
        claims = list(self._claims[photograph.id])
        if photograph.folder and (not claims or self.meaning(photograph.folder)):
            claims.append((photograph.batch, Claim(PLAIN, photograph.folder, FOLDER)))
        if not claims:
            return Verdict()
        rank = max((claim.standing, batch) for batch, claim in claims)
        top = list(dict.fromkeys(claim for batch, claim in claims if (claim.standing, batch) == rank))
        top = self._trusted(top) or top
        known = {claim: meaning for claim in top if (meaning := self.meaning(claim.text))}
        meaning = agreed(known.values())
        if known and meaning is None:
            label = " / ".join(dict.fromkeys(claim.text for claim in known))
            return Verdict(label, disputed=tuple(dict.fromkeys(claim.source for claim in known)))
        open_words = [claim for claim in top if claim not in known]
        if meaning and _settles_rare_words(known):
            open_words = [claim for claim in open_words if casts_doubt(claim.text, meaning.diagnosis)]
        if meaning is None or open_words:
            return Verdict(open_words[0].text)
        if "melanoma" not in meaning.fits or meaning.is_vague:
            for remark in self._remarks(photograph, rank[0]):
                if (believed := self._last_trusted([remark, *known])) == [remark]:
                    own = self.meaning(remark.text)
                    return Verdict(remark.text, own.diagnosis if own else None, own.stage if own else "")
                if not believed:
                    return Verdict(f"{top[0].text} / {remark.text}", disputed=(top[0].source, remark.source))
        meaning = next((own for claim, own in known.items() if self._overrules(claim, meaning)), meaning)
        fullest = sorted((claim for claim in known if known[claim] == meaning), key=lambda claim: -len(claim.text))
        stage = meaning.stage if meaning.diagnosis == "melanoma" else ""
        return Verdict(fullest[0].text, meaning.diagnosis, stage, claim=fullest[0])

    def _overrules(self, claim: Claim, meaning: Meaning) -> bool:
        """Whether the user has answered with a class that covers this one. A word for several is still narrowed."""
        settled, read = self.edited("word").get(word_key(claim.text)), meaning_of(claim.text)
        if settled in (None, meaning.diagnosis) or (read and len(read.fits) > 1):
            return False
        return meaning.diagnosis in covered_by(settled)

    def _trusted(self, claims: list[Claim]) -> list[Claim]:
        """If they contradict each other, those of the source that the user has last said to believe."""
        if not self.edited("trust") or agreed(filter(None, (self.meaning(claim.text) for claim in claims))):
            return []
        return self._last_trusted(claims)

    def _remarks(self, photograph: Photograph, standing: int) -> list[Claim]:
        """Cells of other columns that speak of melanoma, unless the diagnosis is better founded than they are."""
        return [
            Claim(standing_of(title), cell, title)
            for entry in self._own_entries(photograph, only=True)
            for title in self.columns[entry.table].remarks
            if standing_of(title) >= standing and title not in self.columns[entry.table].diagnosis
            if hints_at_melanoma(cell := entry.row.get(title, ""))
        ]

    def _last_trusted(self, claims: list[Claim]) -> list[Claim]:
        believed = (source for edit in self.edits[::-1] if edit.subject == "trust" for source in edit.values)
        return next(filter(None, ([claim for claim in claims if claim.source == one] for one in believed)), [])

    @cached_property
    def _claims(self) -> dict[str, list[tuple[int, Claim]]]:
        """By photograph id, what its rows say, each with its table's batch."""
        lesions = defaultdict(set)
        for photograph in self.photographs:
            for entry in self._entries[photograph.id]:
                if not (self.columns[entry.table].images or self.columns[entry.table].lesion):
                    lesions[entry[:2]].add(self.lesion_key(photograph))

        def of(entry: _Entry) -> list[Claim]:
            claims = self.columns[entry.table].claims(entry.row)
            if len(lesions[entry[:2]]) > 1:  # a patient's diagnosis does not say which of their lesions had it
                return [claim._replace(text=f"{claim.text}, in one of the patient's lesions") for claim in claims]
            return claims

        claims = {}
        for photograph in self.photographs:
            entries = self._own_entries(photograph, only=True)
            # Where histology has a row, however empty, an opinion does not stand in for it.
            proven = any(standing_of(title) == HISTOLOGY for e in entries for title in self.columns[e.table].diagnosis)
            own = [(entry.batch, claim) for entry in entries for claim in of(entry)]
            for entry in entries[1:]:
                withdrawn = self.columns[entry.table].withdrawn(entry.row)
                own = [
                    (batch, claim) for batch, claim in own if batch >= entry.batch or claim.standing not in withdrawn
                ]
            claims[photograph.id] = [(batch, claim) for batch, claim in own if claim.standing > OPINION or not proven]
        return claims

    def _own_entries(self, photograph: Photograph, only: bool = False) -> list[_Entry]:
        """Of a photograph with several masks, the rows that name this one. Without any: all, or if ``only`` none."""
        entries = self._entries[photograph.id]
        if not photograph.mask_name:
            return entries
        own = [entry for entry in entries if names.stem(photograph.mask_name) in map(names.stem, entry.row.values())]
        return own if own or only else entries

    @cached_property
    def _sharers(self) -> Counter[tuple[Any, ...]]:
        return Counter(entry[:2] for entries in self._entries.values() for entry in entries)

    @cached_property
    def _labels(self) -> set[str]:
        typed = {claim.text for claims in self._claims.values() for _, claim in claims}
        return {word_key(label) for label in typed or {photograph.folder for photograph in self.photographs}} - {""}

    @cached_property
    def _labels_are_binary(self) -> bool:
        """Among codes 0, 1 and 2, or folders named by number, nothing says that 1 is melanoma."""
        return any(self._claims.values()) and all(mark_of(x) is not None or meaning_of(x) for x in self._labels)


def _settles_rare_words(known: Mapping[Claim, Meaning]) -> bool:
    """A column that sorts all lesions into classes settles a rare word beside it. A second phrase does not.

    Of the levels of a hierarchy only a cancer does: below "vascular" there may be a sarcoma.
    """
    return any(
        claim.is_tick or meaning.is_vague or (claim.is_level and meaning.diagnosis not in BENIGN)
        for claim, meaning in known.items()
        if meaning.diagnosis and claim.source != FOLDER
    )
