"""All that one class is taught from: what was found in the data, and which lesions go where."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from propcache import cached_property

from melanalysis.colour.colour_map import ColourMap
from melanalysis.datasets.anonymous import broad_diagnosis
from melanalysis.display import Displayed
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.features.cohort import Cohort
from melanalysis.features.measuring import MeasuredLesion, measure
from melanalysis.models.base import pick
from melanalysis.models.fitting import Fit
from melanalysis.models.percent_colour import train_map
from melanalysis.progress import Progress, silent
from melanalysis.storage.files import digest
from melanalysis.teaching.cases import Case, draw_cases, graded, seeded_draw
from melanalysis.teaching.evidence import Evidence, evidence_table, weigh_colours
from melanalysis.teaching.examples import Example
from melanalysis.teaching.feedback import description, listed, model_sentence
from melanalysis.teaching.histories import Histories, require_details
from melanalysis.teaching.illustrations import Illustration
from melanalysis.teaching.lesson_text import LessonText, read_text
from melanalysis.teaching.named_colours import colour_shares, sharpness_and_bleaching
from melanalysis.teaching.palette import Palette, learned_palette
from melanalysis.teaching.picks import Pick
from melanalysis.teaching.selection import Selection

MOST_GROUPS = 1000
"""Of each class. Beyond that, colours are named and tested on a sample."""

_MOST_UNCLEAR = 0.5
_SKIN_TYPES = ("I", "II", "III", "IV", "V", "VI")


@dataclass(frozen=True, eq=False)
class Findings:
    """What does not depend on the teacher's choices."""

    evaluation: Evaluation
    sample: Cohort
    cases: list[Case]
    """Every compared lesion, sampled or not."""
    examples: list[Example]
    evidence: dict[str, Evidence]
    palette: Palette

    def table(self) -> pd.DataFrame:
        """A row a colour: the percent of each class that show it, and their difference, each with its interval."""
        return evidence_table(self.evidence)

    def held_out_map(self, lesion: MeasuredLesion) -> ColourMap:
        """The paper's map of a fold that never saw the lesion."""
        fit, cohort = self.evaluation.fit_for(lesion), self.evaluation.cohort
        if fit not in self._maps:
            self._maps[fit] = train_map(pick(cohort.lesions, fit.train), cohort.melanoma[fit.train], cohort.settings)
        return self._maps[fit]

    @cached_property
    def _maps(self) -> dict[Fit, ColourMap]:
        return {}

    @cached_property
    def histories(self) -> Histories:
        return Histories(self.evaluation.cohort.all_variables)


def require_teachable(cohort: Cohort) -> None:
    if not cohort.settings.split_by_group:
        raise MelanalysisError(
            "The quiz needs a model that never saw the patient, and the papers' protocol splits by photograph. "
            "Switch off “As published” to teach."
        )
    cohort.require(cohort.settings.folds)


def find(evaluation: Evaluation, progress: Progress = silent) -> Findings:
    """From the cross-validated ``abcd`` score."""
    cohort, cases = evaluation.cohort, graded(evaluation)
    require_teachable(cohort)
    kept: set[str] = set()
    for side in (True, False):
        groups = {case.group for case in cases if case.melanoma == side}
        kept.update(sorted(groups, key=lambda group: seeded_draw(cohort.settings.seed, "sample", group))[:MOST_GROUPS])
    sampled = [case for case in cases if case.group in kept]
    sample = replace(cohort, lesions=[case.lesion for case in sampled])
    shares = colour_shares(sample.lesions, progress)
    progress("Testing the palette", 0, 1)
    palette = learned_palette(sample, train_map(cohort.lesions, cohort.melanoma, cohort.settings))
    examples = list(map(Example, sampled, shares, *sharpness_and_bleaching(sample.lesions).T))
    return Findings(evaluation, sample, cases, examples, weigh_colours(sample, shares), palette)


@dataclass(frozen=True, eq=False, repr=False)
class Course(Displayed):
    """A class. ``teach`` makes one, and ``lesson`` writes it out.

    Attributes
    ----------
    findings
        What was found in the data: ``.table()`` for the six colours, and ``.palette.table()``.
    cases
        The quiz's lesions, in order.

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
    text: LessonText = field(default_factory=read_text)
    details: tuple[str, ...] = ()
    """Which of ``histories.DETAILS`` the cases show."""

    def __post_init__(self) -> None:
        require_details(self.details)

    @property
    def cohort(self) -> Cohort:
        return self.findings.evaluation.cohort

    @cached_property
    def cases(self) -> list[Case]:
        """Never one whose colours are mostly unnamed or hidden, or whose border is uncertain, unless asked for."""
        fit = [
            x.case
            for x in self._examples.values()
            if (x.unclear < _MOST_UNCLEAR and not x.has_uncertain_border) or x.pick.use == "always"
        ]
        # By the measured colours alone, so that overruling one does not draw the quiz again.
        clear = {x.case.id for x in self.findings.examples if x.clear}
        for_atlas = {x.case.id for x in Selection.of(self.findings.examples, self.text.steps).examples()}
        return draw_cases(fit, clear - for_atlas, self.count, self.difficulty, self.picks, self.cohort.settings.seed)

    @cached_property
    def pool(self) -> list[Example]:
        """What atlas and lesson may show: no patient who is in the quiz."""
        asked = {case.group for case in self.cases}
        return [x for x in self._examples.values() if x.case.group not in asked and x.pick.use != "swapped"]

    @cached_property
    def selection(self) -> Selection:
        return Selection.of(self.pool, self.text.steps)

    @cached_property
    def key(self) -> str:
        """Tells this quiz from any with other cases, or in another order."""
        return digest(repr([(case.id, case.part, case.melanoma) for case in self.cases]).encode())[:5].upper()

    def pick(self, lesion: MeasuredLesion) -> Pick:
        return self.picks.get(lesion.id, Pick())

    def example(self, lesion: MeasuredLesion) -> Example:
        """Of any measured lesion, compared or not."""
        case = self._cases.get(lesion.id) or Case(lesion, np.nan, "")
        sharpness, bleached = sharpness_and_bleaching([lesion])[0]
        return Example(case, colour_shares([lesion])[0], sharpness, bleached, self.pick(lesion))

    def illustration(self, lesion: MeasuredLesion, size: int) -> Illustration:
        return Illustration(
            lesion, partial(self.findings.held_out_map, lesion), size, tuple(self.example(lesion).colours)
        )

    def photographs(self, case: Case, size: int) -> dict[str, Illustration]:
        """By title, as the clinic meets them: the clinical one, then dermoscopy."""
        found = {self.cohort.kind: self.illustration(case.lesion, size)}
        if other := self._other_photographs.get(case.id):
            found["dermoscopic" if self.cohort.kind == "clinical" else "clinical"] = Illustration(other, None, size)
        titles = {"clinical": "Clinical", "dermoscopic": "Dermoscopy"} if other else {}
        return {titles.get(kind, "Photograph"): found[kind] for kind in sorted(found)}

    def history(self, lesion: MeasuredLesion) -> str:
        return self.findings.histories.history(lesion, self.details)

    def diagnosis(self, lesion: MeasuredLesion) -> str:
        return self.findings.histories.diagnosis(lesion, self.details)

    def sentences(self, case: Case) -> list[str]:
        where = {"clinical": "In the clinical photograph: ", "dermoscopic": "On dermoscopy: "}.get(self.cohort.kind)
        seen = description(self.example(case.lesion))
        both = where and case.id in self._other_photographs
        return [f"{where}{seen[0].lower()}{seen[1:]}" if both else seen, model_sentence(case)]

    @cached_property
    def bundle(self) -> list[dict[str, Any]]:
        """What teach.js runs the quiz from: no pictures, names or ids, and in the order of ``cases``."""
        return [
            {
                "part": case.part,
                "melanoma": case.melanoma,
                "kind": broad_diagnosis(case.lesion),
                "diagnosis": self.diagnosis(case.lesion),
                "history": self.history(case.lesion),
                "level": case.level,
                "margin": float(np.float32(case.margin)),
                "sentences": self.sentences(case),
                "note": self.pick(case.lesion).note,
            }
            for case in self.cases
        ]

    def skin_types(self) -> str:
        """Which Fitzpatrick types the data lacks, as recorded: never guessed from a photograph."""
        if self.cohort.synthetic:
            return "These pictures are synthetic, so they show nobody's skin type."
        types = self.cohort.variables.for_filter("skin type")  # our own six words, so that a rare type is counted too
        counts = Counter(types.levels[~types.missing])
        if not counts:
            return "Skin type is not recorded for these photographs, so assume nothing about types that you do not see."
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
        return lesion.group not in self._vetoed and lesion.id not in self._disputed

    @cached_property
    def _vetoed(self) -> set[str]:
        """Groups, so that no copy, second photograph or neighbouring lesion brings a vetoed patient back."""
        vetoed = [key for key, pick in self.picks.items() if pick.use == "never"]
        groups = {**self.cohort.group_of, **{key: x.group for key, x in self.cohort.by_id.items()}}
        return {groups[key] for key in vetoed if key in groups}

    @cached_property
    def _disputed(self) -> set[str]:
        """Photographs that look like one lesion, and have two diagnoses."""
        known = self.cohort.by_id
        pairs = [match[:2] for match in self.cohort.matches if match.first in known and match.second in known]
        return {key for pair in pairs if len({known[key].diagnosis for key in pair}) > 1 for key in pair}

    @cached_property
    def _cases(self) -> dict[str, Case]:
        return {case.id: case for case in self.findings.cases}

    @cached_property
    def _examples(self) -> dict[str, Example]:
        """The sample's, and the teacher's own choices from beyond it."""
        examples = {x.case.id: x for x in self.findings.examples}
        examples |= {key: self.example(self._cases[key].lesion) for key in self.picks if key in self._cases}
        return {key: example for key, example in examples.items() if self.allows(example.case.lesion)}

    @cached_property
    def _other_photographs(self) -> dict[str, MeasuredLesion]:
        """By case id. They are measured so that they can be cropped: a whole photograph may show a face."""
        paired = [case for case in self.cases if case.lesion.other_kind and "both-kinds" in self.details]
        cases = {case.lesion.other_kind[0].id: case for case in paired}
        others = [x for case in paired if not (x := case.lesion.other_kind[0]).excluded]
        measured, _ = measure(others, self.cohort.settings, synthetic=self.cohort.synthetic)
        return {cases[lesion.id].id: lesion for lesion in measured}
