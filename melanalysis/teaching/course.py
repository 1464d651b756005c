"""All that one class is taught from: what was found in the data, and what the teacher has chosen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from propcache import cached_property

from melanalysis.colour.colour_map import ColourMap
from melanalysis.display import Displayed
from melanalysis.errors import MelanalysisError
from melanalysis.features.cohort import Cohort
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.models.percent_colour import train_map
from melanalysis.storage.files import digest
from melanalysis.teaching.cases import Case, cases_of
from melanalysis.teaching.differential import DIFFERENTIAL, Diagnosis, marks_of
from melanalysis.teaching.feedback import colour_reason, description, listed
from melanalysis.teaching.findings import Findings
from melanalysis.teaching.histories import DETAILS
from melanalysis.teaching.illustrations import Illustration
from melanalysis.teaching.labels import labels_of
from melanalysis.teaching.lesson_text import LessonText, Step, read_text
from melanalysis.teaching.picks import Pick
from melanalysis.teaching.places import PARTS, WANTED, require_choices
from melanalysis.teaching.selection import Selection

_SKIN_TYPES = ("I", "II", "III", "IV", "V", "VI")


@dataclass(frozen=True, eq=False, repr=False)
class Course(Displayed):
    """A class. ``teach`` makes one, and ``lesson`` writes it out.

    Attributes
    ----------
    findings
        What was found in the data: ``.table()`` gives the six colours.
    cases
        The quiz's lesions, in order.
    choices
        The diagnoses that a resident chooses among, each with its ``name``.

    Examples
    --------
    >>> len(ma.teach("practice", cases=20).cases)
    20
    """

    findings: Findings
    credit: str = ""
    count: int = 40
    difficulty: str = "mixed"
    picks: Mapping[str, Pick] = field(default_factory=dict)
    """In the order in which they were made."""
    text: LessonText = field(default_factory=read_text)
    details: tuple[str, ...] = ()
    """What the cases also show: any of ``histories.DETAILS``, and the titles of columns of findings."""

    def __post_init__(self) -> None:
        require_choices(self.count, self.difficulty)

    @property
    def cohort(self) -> Cohort:
        return self.findings.cohort

    @cached_property
    def cases(self) -> list[Case]:
        """A case's number, on the phone, on paper and in the deck, is its place here, from 1."""
        cases = [replace(case, part=part) for part in PARTS for case in self.sections.get(part, ())]
        if len({case.diagnosis for case in cases}) < 2:
            raise MelanalysisError("Too few lesions are left for a quiz: it needs two diagnoses. Veto fewer.")
        return cases

    @cached_property
    def choices(self) -> list[Diagnosis]:
        """Also that of any lesion that the teacher has put in the quiz."""
        asked = {*self.findings.choices, *(case.diagnosis for case in self.cases)}
        return [diagnosis for diagnosis in DIFFERENTIAL.values() if diagnosis in asked]

    @cached_property
    def sections(self) -> dict[str, list[Case]]:
        """Every lesion that the class shows, by ``Place.section``. Pack, deck and the teacher's check all read this.

        A pair or a step that lacks one of its lesions has none.
        """
        findings, seed = self.findings, self.cohort.settings.seed
        usable = [x for x in findings.cases if x.fit and x.diagnosis in findings.choices and x.id not in self._disputed]
        complete = findings.other_photograph if "both-kinds" in self.details else bool
        selection = Selection(usable, findings.choices, self.text.taught, self.count, self.difficulty, seed, complete)
        for key, pick in self.picks.items():
            self._carry_out(selection, key, pick)
        needed = {f"step {number}": len(WANTED[step.exercise]) for number, step in enumerate(self.text.taught)}
        return {
            name: [replace(case, pick=self.pick(case.lesion)) for case in cases]
            for name, cases in selection.sections().items()
            if len(cases) >= needed.get(name, 2 if name.startswith("pair") else 1)
        }

    def _carry_out(self, selection: Selection, key: str, pick: Pick) -> None:
        if pick.is_out:
            return selection.withdraw(self.cohort.group(key) or "")
        if not ((lesion := self.cohort.by_id.get(key)) and lesion.diagnosis and self.allows(lesion)):
            return None
        selection.correct(case := self.case(lesion))
        if pick.use == "always":
            return selection.practise(case)
        return selection.show(case) if pick.use == "example" else None

    @property
    def look_alikes(self) -> list[list[Case]]:
        return [cases for name, cases in self.sections.items() if name.startswith("pair")]

    @property
    def steps(self) -> list[tuple[Step, list[Case]]]:
        return [(step, self.sections.get(f"step {number}", [])) for number, step in enumerate(self.text.taught)]

    @cached_property
    def pool(self) -> list[Case]:
        """What may be shown beside the atlas: no patient who is in the quiz, or whom the teacher has taken out."""
        out = {self.cohort.group(key) for key, pick in self.picks.items() if pick.use == "swapped"}
        out |= {case.group for case in self.cases}
        return [case for case in self.findings.cases if case.group not in out and self.allows(case.lesion)]

    @cached_property
    def key(self) -> str:
        """Tells this quiz from any with other cases, choices or answers."""
        cases = [(case.id, case.part, case.diagnosis.code, marks_of(case.lesion)) for case in self.cases]
        return digest(repr((cases, [x.code for x in self.choices])).encode())[:5].upper()

    def pick(self, lesion: MeasuredLesion) -> Pick:
        return self.picks.get(lesion.id, Pick())

    def case(self, lesion: MeasuredLesion) -> Case:
        """Of any diagnosed lesion, in the class or not."""
        case = self._sample.get(lesion.id) or cases_of([lesion], self.cohort.kind, self.cohort.settings.seed)[0]
        return replace(case, pick=self.pick(lesion))

    def illustration(self, case: Case, size: int, colour: str = "") -> Illustration:
        """With the label of one ``colour``, or else of all."""
        view = case.lesion.view()
        labels = [label for label in labels_of(case, view) if colour in ("", label.colour)]
        return Illustration(case.lesion, view, size, labels, partial(self._map_without, case.group))

    def photographs(self, case: Case, size: int) -> dict[str, Illustration]:
        """By title, as the clinic meets them: the clinical one, then dermoscopy."""
        own = self.illustration(case, size)
        if not (other := self.other_photographs.get(case.id)):
            return {"Photograph": own}
        pair = own, Illustration(other, other.view(), size)
        return dict(
            zip(("Clinical", "Dermoscopy"), pair if self.cohort.kind == "clinical" else pair[::-1], strict=True)
        )

    @cached_property
    def other_photographs(self) -> dict[str, MeasuredLesion]:
        """By the id of a quiz case, if both kinds are shown."""
        others = {x.id: self.findings.other_photograph(x) for x in self.cases if "both-kinds" in self.details}
        return {key: other for key, other in others.items() if other}

    def history(self, case: Case) -> str:
        return self.findings.histories.history(case.lesion, self.details)

    def diagnosis(self, case: Case) -> str:
        return self.findings.histories.diagnosis(case.lesion, self.details)

    def signs(self, case: Case) -> list[str]:
        """Sentences on the findings in the teacher's table."""
        return self.findings.signs.sentences(case.lesion, [name for name in self.details if name not in DETAILS])

    def description(self, case: Case) -> str:
        return description(case, labels_of(case, case.lesion.view()))

    def sentences(self, case: Case) -> list[str]:
        """Why it has its diagnosis, as far as the table and its colours say."""
        colours = f"{self.description(case)} {colour_reason(case)}".strip()
        if case.id in self.other_photographs:
            colours = f"{'Clinical photograph' if self.cohort.kind == 'clinical' else 'Dermoscopy'} – {colours}"
        return [*self.signs(case), colours]

    def typical(self, diagnosis: Diagnosis) -> str:
        """What to look for in that diagnosis, in the kinds of photograph on show: the teacher's words, or ours."""
        words = dict(self.text.typical).get(diagnosis.code) or diagnosis.typical(self.cohort.kind)
        if self.other_photographs and diagnosis.code not in dict(self.text.typical):
            words = f"{diagnosis.clinical}. On dermoscopy: {diagnosis.dermoscopic}"
        return f"Typical of {diagnosis.many}: {words.rstrip('. ')}."

    def apart(self, pair: Sequence[Case]) -> str:
        """What tells two look-alikes' diagnoses apart. Where the teacher has words for either, those count."""
        first, mimic = (case.diagnosis for case in pair)
        words = mimic.apart.get(self.cohort.kind or "clinical") if mimic.like == first.code else None
        if not words or {first.code, mimic.code} & dict(self.text.typical).keys():
            return f"{self.typical(first)} {self.typical(mimic)}"
        return words

    def skin_types(self) -> str:
        """Which Fitzpatrick types the data lacks, as recorded: never guessed from a photograph."""
        if self.cohort.synthetic:
            return "These pictures are synthetic, so they show nobody's skin type."
        types = self.cohort.variables.for_filter("skin type")  # our own six words, so that a rare type is counted too
        counts = Counter(types.levels[~types.missing])
        if not counts:
            return "Fitzpatrick type is not recorded here, so assume nothing about skin that you do not see."
        with_melanoma = Counter(types.levels[self.cohort.melanoma])
        gaps = {
            "There is no lesion on type {}.": [kind for kind in _SKIN_TYPES if not counts[kind]],
            "There is no melanoma on type {}.": [k for k in _SKIN_TYPES if counts[k] and not with_melanoma[k]],
            "There are under ten melanomas on type {}.": [k for k in _SKIN_TYPES if 0 < with_melanoma[k] < 10],
        }
        told = [sentence.format(listed(kinds, "or")) for sentence, kinds in gaps.items() if kinds]
        return " ".join(
            [f"Fitzpatrick type is recorded for {counts.total():,} of {len(types.levels):,} lesions.", *told]
        )

    def allows(self, lesion: MeasuredLesion) -> bool:
        return not self.why_left_out(lesion)

    def why_left_out(self, lesion: MeasuredLesion) -> str:
        """In a few words; or nothing, if the class may show it."""
        if lesion.group in self._vetoed:
            return "Vetoed" if self.pick(lesion).use == "never" else "Its patient is vetoed"
        return "A copy has another diagnosis" if lesion.id in self._disputed else ""

    @cached_property
    def _vetoed(self) -> set[str | None]:
        """Groups, so that no copy, second photograph or neighbouring lesion brings a vetoed patient back."""
        return {self.cohort.group(key) for key, pick in self.picks.items() if pick.use == "never"}

    @cached_property
    def _disputed(self) -> set[str]:
        """Photographs that look like one lesion, and have two diagnoses."""
        known = self.cohort.by_id
        pairs = [match[:2] for match in self.cohort.matches if match.first in known and match.second in known]
        return {key for pair in pairs if len({known[key].diagnosis for key in pair}) > 1 for key in pair}

    @cached_property
    def _sample(self) -> dict[str, Case]:
        return {case.id: case for case in self.findings.cases}

    def _map_without(self, group: str) -> ColourMap | None:
        """The paper's map, from the other patients. None if they are of one class."""
        others = [case.lesion for case in self.findings.compared if case.group != group]
        melanoma = np.array([lesion.melanoma for lesion in others])
        return train_map(others, melanoma, self.cohort.settings) if 0 < melanoma.sum() < len(others) else None
