"""All that one class is taught from: what was found in the data, and which lesions go where."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from melanalysis.datasets.diagnoses import NAMES, says_only_not_melanoma
from melanalysis.datasets.variables import skin_type
from melanalysis.display import Displayed
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.features.cohort import Cohort
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.models.percent_colour import train_map
from melanalysis.progress import Progress, silent
from melanalysis.teaching.cases import Case, draw_cases, graded, lot
from melanalysis.teaching.evidence import Evidence, weigh_colours
from melanalysis.teaching.examples import Example
from melanalysis.teaching.feedback import colours_sentence, listed, model_sentence
from melanalysis.teaching.illustrations import Illustration
from melanalysis.teaching.lesson_text import LessonText, read_text
from melanalysis.teaching.named_colours import colour_shares
from melanalysis.teaching.palette import Palette, learned_palette
from melanalysis.teaching.picks import Pick

MOST_GROUPS = 1000
"""Of each class. Beyond that, colours are named and tested on a sample."""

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
        rows = {
            x.colour: {
                f"{name}{end}": 100 * value
                for name, rate in (("melanomas", x.in_melanomas), ("others", x.in_others), ("difference", x.difference))
                for end, value in (("", rate.value), (" low", rate.low), (" high", rate.high))
            }
            | {"verdict": x.verdict}
            for x in self.evidence.values()
        }
        return pd.DataFrame.from_dict(rows, orient="index")


def require_teachable(cohort: Cohort) -> None:
    if not cohort.settings.split_by_group:
        raise MelanalysisError(
            "The quiz needs a model that never saw the patient, and the papers' protocol splits by photograph. "
            "Switch off “As published” to teach."
        )
    cohort.require(cohort.settings.folds)


def find(evaluation: Evaluation, progress: Progress = silent) -> Findings:
    """From the cross-validated ABCD score."""
    cohort, cases = evaluation.cohort, graded(evaluation)
    require_teachable(cohort)
    kept: set[str] = set()
    for side in (True, False):
        groups = {case.group for case in cases if case.melanoma == side}
        kept.update(sorted(groups, key=lambda group: lot(cohort.settings.seed, "sample", group))[:MOST_GROUPS])
    sampled = [case for case in cases if case.group in kept]
    sample = replace(cohort, lesions=[case.lesion for case in sampled])
    shares = colour_shares(sample.lesions, progress)
    progress("Testing the palette", 0, 1)
    palette = learned_palette(sample, train_map(cohort.lesions, cohort.melanoma, cohort.settings))
    examples = [Example(case, own) for case, own in zip(sampled, shares, strict=True)]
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

    @property
    def cohort(self) -> Cohort:
        return self.findings.evaluation.cohort

    @cached_property
    def cases(self) -> list[Case]:
        allowed = [case for case in self.findings.cases if self.allows(case.lesion)]
        return draw_cases(allowed, self.count, self.difficulty, self.picks, self.cohort.settings.seed)

    @cached_property
    def pool(self) -> list[Example]:
        """What atlas and lesson may show: no patient who is in the quiz."""
        asked = {case.group for case in self.cases}
        return [x for x in self.findings.examples if x.case.group not in asked and self.allows(x.case.lesion)]

    def pick(self, lesion: MeasuredLesion) -> Pick:
        return self.picks.get(lesion.lesion.id, Pick())

    def illustration(self, lesion: MeasuredLesion, size: int) -> Illustration:
        return Illustration(lesion, self.findings.evaluation.scorer_for(lesion).colour_map, size)

    def sentences(self, case: Case) -> list[str]:
        return [colours_sentence(colour_shares([case.lesion])[0]), model_sentence(case, self.findings.evaluation)]

    @cached_property
    def bundle(self) -> list[dict[str, Any]]:
        """What teach.js runs the quiz from: no pictures, names or ids, and in the order of ``cases``."""
        return [
            {
                "part": case.part,
                "melanoma": case.melanoma,
                "kind": diagnosis_of(case.lesion),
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
        lesions = [lesion.lesion for lesion in self.cohort.lesions]
        counts = Counter(kind for lesion in lesions if (kind := skin_type(lesion)))
        if not counts:
            return "Skin type is not recorded for these photographs, so assume nothing about types that you do not see."
        with_melanoma = Counter(skin_type(lesion) for lesion in lesions if lesion.melanoma)
        gaps = {
            "There is no lesion on type {}.": [kind for kind in _SKIN_TYPES if not counts[kind]],
            "There is no melanoma on type {}.": [k for k in _SKIN_TYPES if counts[k] and not with_melanoma[k]],
            "There are under ten melanomas on type {}.": [k for k in _SKIN_TYPES if 0 < with_melanoma[k] < 10],
        }
        told = [sentence.format(listed(kinds, "or")) for sentence, kinds in gaps.items() if kinds]
        return " ".join([f"Fitzpatrick type is recorded for {counts.total():,} of {len(lesions):,} lesions.", *told])

    def allows(self, lesion: MeasuredLesion) -> bool:
        return lesion.lesion.group not in self._vetoed

    @cached_property
    def _vetoed(self) -> set[str]:
        """Groups, so that no copy, second photograph or neighbouring lesion brings a vetoed patient back."""
        return {x.lesion.group for x in self.cohort.by_id.values() if self.pick(x).use == "never"}


def diagnosis_of(lesion: MeasuredLesion) -> str:
    """In our words, since the user's own may name somebody."""
    own = lesion.lesion
    if own.diagnosis == "other":
        return "Not melanoma" if says_only_not_melanoma(own.label) else "Other, not melanoma"
    return NAMES.get(own.diagnosis or "", "No diagnosis")
