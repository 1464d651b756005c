"""What a class finds in the data, whatever the teacher chooses."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from propcache import cached_property

from melanalysis.colour.names import COLOURS
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.cross_validation import cross_validate
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.features.cohort import Cohort
from melanalysis.features.measuring import MeasuredLesion, measure, with_uncertain_border
from melanalysis.models.abcd import AbcdModel
from melanalysis.progress import Progress, silent
from melanalysis.teaching.cases import Case, cases_of, graded, off_centre, seeded_draw
from melanalysis.teaching.differential import Diagnosis, diagnosis_of, offered
from melanalysis.teaching.evidence import MANY, ColourRates, evidence_table, shown, starter_rates, weigh_colours
from melanalysis.teaching.histories import Histories
from melanalysis.teaching.places import FEWEST_CASES
from melanalysis.teaching.signs import Signs

MOST_GROUPS = 1000
"""Of melanomas, and of the lesions that they are compared with. Beyond that, colours are named in a sample."""
MOST_OF_A_DIAGNOSIS = 300
"""The sample is then topped up, so that no rare diagnosis is lost."""


@dataclass(frozen=True, eq=False)
class Findings:
    cohort: Cohort
    choices: list[Diagnosis]
    """The diagnoses that the class asks about."""
    cases: list[Case]
    """The sample, in the cohort's order."""
    compared: list[Case]
    """Those of them on which melanomas are compared with other lesions."""
    own_rates: ColourRates

    def table(self) -> pd.DataFrame:
        """A row a colour: the percent of each class that show it, and their difference, each with its interval."""
        return evidence_table(self.own_rates.evidence)

    @property
    def rates(self) -> ColourRates:
        """What the atlas teaches: the starter's, where there are too few lesions here to learn from."""
        return starter_rates(self.cohort.kind) if self.own_rates.are_too_few else self.own_rates

    def behind_bar(self, colour: str, melanoma: bool) -> tuple[list[Case], list[Case]]:
        """One class's cases, and those that its bar counts for a colour or for ``MANY``, with most of it first."""
        own = [case for case in self.compared if case.melanoma == melanoma]
        counted = [case for case in own if shown(case.colouring.shares[0])[(*COLOURS, MANY).index(colour)]]
        return own, sorted(counted, key=lambda case: -(len(case.colours) if colour == MANY else case.share(colour)))

    def evaluate(self, progress: Progress) -> Evaluation | None:
        """``evaluation``, with word of how far its features are measured."""
        AbcdModel(self.cohort.settings).prepare([*self.cohort.lesions, *self.cohort.set_aside], progress)
        return self.evaluation

    @cached_property
    def evaluation(self) -> Evaluation | None:
        """The cross-validated ``abcd`` score, for the lesson's step on thresholds. None with too few lesions."""
        if min(self.cohort.group_counts()) < self.cohort.settings.folds:
            return None
        return cross_validate(AbcdModel(self.cohort.settings), self.cohort)

    def other_photograph(self, case: Case) -> MeasuredLesion | None:
        """Its photograph of the other kind, if that can be cropped surely: a whole one may show a face."""
        if case.id not in self._other_photographs:
            others = [other for other in case.lesion.other_kind[:1] if not other.excluded]
            measured, _ = measure(others, self.cohort.settings, synthetic=self.cohort.synthetic)
            is_sure = measured and not (with_uncertain_border(measured) or off_centre(measured))
            self._other_photographs[case.id] = measured[0] if is_sure else None
        return self._other_photographs[case.id]

    @cached_property
    def _other_photographs(self) -> dict[str, MeasuredLesion | None]:
        return {}

    @cached_property
    def histories(self) -> Histories:
        return Histories(self.cohort.all_variables)

    @cached_property
    def signs(self) -> Signs:
        return Signs(self.cohort.all_variables)


def find(cohort: Cohort, progress: Progress = silent) -> Findings:
    """Every diagnosed lesion takes part, unless the settings say what melanoma is compared with."""
    cohort.require_melanoma("A class")
    if not cohort.settings.split_by_group:
        raise MelanalysisError(
            "A class shows only figures that keep each patient together, and the papers' protocol splits by "
            "photograph. Switch off “As published” to teach."
        )
    cohort.require(0)
    seed, lesions = cohort.settings.seed, [*cohort.lesions, *(() if cohort.settings.against else cohort.set_aside)]
    choices = offered(lesions)
    patients = len({lesion.group for lesion in lesions if diagnosis_of(lesion) in choices})
    if len(choices) < 2 or patients < FEWEST_CASES:
        raise MelanalysisError(
            f"Too few lesions: a class needs two diagnoses, from at least {FEWEST_CASES} patients or lesions. "
            f"Here are {', '.join(x.many for x in choices) or 'none with a diagnosis'}, from {patients}."
        )
    compared = _sample(cohort.lesions, lambda x: x.melanoma, MOST_GROUPS, seed)
    kept = compared | _sample(lesions, diagnosis_of, MOST_OF_A_DIAGNOSIS, seed)
    cases = graded(cases_of([lesion for lesion in lesions if lesion in kept], cohort.kind, seed, progress))
    sample = [case for case in cases if case.lesion in compared]
    shares = np.array([case.colouring.shares for case in sample])
    sampled = replace(cohort, lesions=[case.lesion for case in sample])
    rates = ColourRates(weigh_colours(sampled, shares), cohort.others, sampled.group_counts())
    return Findings(cohort, choices, cases, sample, rates)


def _sample(
    lesions: Sequence[MeasuredLesion], stratum: Callable[[MeasuredLesion], object], most: int, seed: int
) -> set[MeasuredLesion]:
    """From each stratum, the lesions of so many patients."""
    strata = defaultdict(set)
    for lesion in lesions:
        strata[stratum(lesion)].add(lesion.group)

    def drawn(groups: Iterable[str]) -> set[str]:
        return set(sorted(groups, key=lambda group: seeded_draw(seed, "sample", group))[:most])

    kept = {name: drawn(groups) for name, groups in strata.items()}
    return {lesion for lesion in lesions if lesion.group in kept[stratum(lesion)]}
