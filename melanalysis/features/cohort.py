"""The measured lesions that an analysis compares: those that are looked for, against the chosen diagnoses."""

from collections import Counter
from collections.abc import Container, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
from propcache import cached_property

from melanalysis.datasets.anonymous import NOT_MELANOMA
from melanalysis.datasets.columns.conditions import Exclusion, applied
from melanalysis.datasets.columns.questions import Question
from melanalysis.datasets.columns.variables import Variable, Variables
from melanalysis.datasets.copies import PhotographHashes
from melanalysis.datasets.dataset import BOTH, Dataset
from melanalysis.datasets.diagnoses import BENIGN, NAMES, compared_with, says_only_malignant
from melanalysis.datasets.edits import pair_key, word_key
from melanalysis.datasets.groups import join
from melanalysis.datasets.photograph import Skipped
from melanalysis.datasets.targets import CANCER, MELANOMA, Target, target_named
from melanalysis.display import Displayed
from melanalysis.errors import MelanalysisError, NoPhotographsError
from melanalysis.features.measuring import MeasuredLesion, measure, with_other_kind
from melanalysis.features.second_photographs import Match, second_photographs
from melanalysis.imaging.lesion import Lesion
from melanalysis.progress import Progress, silent
from melanalysis.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class Cohort(Displayed):
    """The measured lesions that an analysis compares. ``measure`` makes one.

    Attributes
    ----------
    lesions, positive, melanoma, groups
        The compared lesions; and for each, whether it is what is looked for, whether it is a melanoma, and its patient.
    target
        What is looked for.
    set_aside
        Diagnosed lesions outside the comparison, such as other cancers. They are scored, and reported apart.
    undiagnosed, skipped
        Lesions that wait for a diagnosis; and everything that takes no part, each with its reason.

    Examples
    --------
    >>> len(ma.measure("practice").set_aside)
    10
    """

    settings: Settings
    lesions: Sequence[MeasuredLesion]
    set_aside: Sequence[MeasuredLesion] = ()
    undiagnosed: Sequence[MeasuredLesion] = ()
    skipped: Sequence[Skipped] = ()
    kind: str = ""
    matches: Sequence[Match] = ()
    """Photographs that look like one lesion. They share a group, until the user says that they are two."""
    exclusions: Sequence[Exclusion] = ()
    """What each condition left out, and then each column that an analysis needed."""
    group_of: Mapping[str, str] = field(default_factory=dict)
    """By id, the group of every lesion in the data set: left out or not, and in either kind of photograph."""
    typed_columns: Mapping[str, Variable] = field(default_factory=dict)
    """The whole data set's. Analyses take them from ``variables``."""
    questions: Sequence[Question] = ()
    """What has to be answered before the lesions can be split by patient."""

    has_photographs: bool = True
    dispute: str = ""
    """Why no analysis can start, if the files disagree about so many lesions that the rest would be the easy ones."""

    @cached_property
    def target(self) -> Target:
        return target_named(self.settings.target)

    @cached_property
    def positive(self) -> np.ndarray:
        return np.array([lesion.diagnosis in self.target.diagnoses for lesion in self.lesions], bool)

    @cached_property
    def variables(self) -> Variables:
        """The columns of the compared lesions."""
        return Variables(self.lesions, self.typed_columns)

    @cached_property
    def all_variables(self) -> Variables:
        """Those of every lesion, in the order of ``by_id``."""
        return Variables(list(self.by_id.values()), self.typed_columns)

    def where(self, conditions: Sequence[str]) -> "Cohort":
        """Only the lesions that meet these conditions too, such as ``["age>=60"]``. Nothing is measured again."""
        if not conditions:
            return self
        kept, exclusions = applied(conditions, self.all_variables)
        chosen = self.only(set(compress(self.by_id, kept)), exclusions)
        return replace(chosen, settings=replace(self.settings, where=(*self.settings.where, *conditions)))

    def only(self, ids: Container[str], exclusions: Sequence[Exclusion]) -> "Cohort":
        compared, aside, undiagnosed = (
            [x for x in part if x.id in ids] for part in (self.lesions, self.set_aside, self.undiagnosed)
        )
        exclusions = (*self.exclusions, *exclusions)
        return replace(self, lesions=compared, set_aside=aside, undiagnosed=undiagnosed, exclusions=exclusions)

    @cached_property
    def melanoma(self) -> np.ndarray:
        return np.array([lesion.melanoma for lesion in self.lesions], bool)

    @cached_property
    def groups(self) -> list[str]:
        return split_units(self.lesions, self.settings)

    @property
    def diagnoses(self) -> list[str]:
        return [lesion.diagnosis or "" for lesion in self.lesions]

    @cached_property
    def synthetic(self) -> bool:
        return any(lesion.synthetic for lesion in self.lesions)

    @property
    def automatic(self) -> int:
        """How many of the compared lesions have an automatic border."""
        return sum(lesion.automatic for lesion in self.lesions)

    @cached_property
    def others(self) -> str:
        """What the target is compared with: ``benign`` only if all of them are known to be."""
        others = compress(self.lesions, ~self.positive)
        if all(lesion.diagnosis in BENIGN and lesion.label != NOT_MELANOMA for lesion in others):
            return "benign"
        return "non-melanoma" if self.target == MELANOMA else "other"

    @cached_property
    def by_id(self) -> dict[str, MeasuredLesion]:
        """Every lesion that could be measured."""
        return {x.id: x for x in (*self.lesions, *self.set_aside, *self.undiagnosed)}

    def group(self, lesion_id: str) -> str | None:
        """Of any lesion in the data set, measured or not. None for an id that it does not have."""
        return self.by_id[lesion_id].group if lesion_id in self.by_id else self.group_of.get(lesion_id)

    def without(self, photographs: PhotographHashes) -> "Cohort":
        """Less every group that holds one of these photographs, or a copy of one."""
        lesions = list(self.by_id.values())
        pictures = [*lesions, *(x.other_kind[0] for x in lesions if self.kind == BOTH)]
        seen = {x.group for x in compress(pictures, photographs.among(pictures))}
        gone = [
            Skipped(x.name, "The model has seen it, or another photograph of its patient.")
            for x in lesions
            if x.group in seen
        ]
        compared, aside = ([x for x in part if x.group not in seen] for part in (self.lesions, self.set_aside))
        return replace(self, lesions=compared, set_aside=aside, skipped=[*gone, *self.skipped])

    def group_counts(self) -> tuple[int, int]:
        """How many units of splitting hold a lesion that is looked for, and how many hold another lesion."""
        return self._group_counts

    @cached_property
    def _group_counts(self) -> tuple[int, int]:
        pairs = Counter(positive for positive, _ in set(zip(self.positive.tolist(), self.groups, strict=True)))
        return pairs[True], pairs[False]

    def require(self, least: int) -> None:
        """Stop, saying what is missing, unless each class has at least this many groups."""
        if self.dispute:
            raise MelanalysisError(self.dispute)
        if self.questions and self.settings.split_by_group:
            raise MelanalysisError(str(self.questions[0]))
        (cases, others), many = self.group_counts(), self.target.many
        if min(cases, others) >= least:
            return
        if cases and others:
            unit = "patients or lesions" if self.settings.split_by_group else "photographs"
            problem = (
                f"Too few lesions: this needs {many} from at least {least} different {unit}, and as many others. "
                f"There are {many} from {cases}, and others from {others}."
            )
        elif cases or others:
            has = f"{'only' if cases else 'no'} {many}"
            problem = f"One class only: there are {has}, and the method learns by comparing {many} with other lesions."
        else:
            problem = f"No lesion has {'both a border and ' if self.has_photographs else ''}a diagnosis to learn from."
        notes = []
        if self.target != MELANOMA and (unsure := sum(x.label == NOT_MELANOMA for x in self.set_aside)):
            notes.append(
                f"{unsure:,} are known only to be no melanoma, and may be other cancers. If they are benign, say so "
                "in the dashboard or with --diagnosis, such as 0=benign; and 1=cancer, unless all those are melanomas."
            )
        elif self.set_aside:
            notes.append(f"Set aside: {by_diagnosis(self.set_aside)}; compare with “all” to use them.")
        notes += [f"{x.lesions:,} are left out unless {x}." for x in self.exclusions if x.lesions]
        for reason, count in Counter(skip.reason for skip in self.skipped if not skip.clutter).most_common(2):
            notes.append(f"{count} skipped: {reason}")
        raise MelanalysisError(" ".join([problem, *notes]))

    def require_one_kind(self, analysis: str) -> None:
        """For what is about the colours in one kind of photograph."""
        if not self.has_photographs:
            raise NoPhotographsError
        if self.kind == BOTH:
            raise MelanalysisError(f"{analysis} takes one kind of photograph. Choose clinical or dermoscopic.")

    def require_melanoma(self, analysis: str) -> None:
        """The same, for what knows no other target."""
        self.require_one_kind(analysis)
        if self.target != MELANOMA:
            raise MelanalysisError(f"{analysis} looks for melanoma alone. Leave the target out.")


def cohort_of(dataset: Dataset, settings: Settings, progress: Progress = silent) -> Cohort:
    """Measure a data set, and sort its lesions into those compared, those set aside and those skipped."""
    target = target_named(settings.target)
    compared = {*target.diagnoses, *compared_with(settings.against, target.diagnoses)}

    words, by_hand = dataset.settled("word"), dataset.settled("diagnosis")

    def is_compared(lesion: Lesion) -> bool:
        """What is known only to be no melanoma may be another cancer, unless the user has said what it is."""
        if target != MELANOMA and lesion.label == NOT_MELANOMA and lesion.id not in by_hand:
            return lesion.diagnosis in compared and word_key(dataset.by_id[lesion.id].label) in words
        return lesion.diagnosis in compared

    def as_needed(lesion: Lesion) -> Lesion:
        """The word "malignant" is diagnosis enough where any cancer is looked for."""
        if lesion.diagnosis or target != CANCER or lesion.id in by_hand:
            return lesion
        label = dataset.by_id[lesion.id].label
        is_enough = says_only_malignant(label) and word_key(label) not in words
        return (
            replace(lesion, diagnosis="unstated-cancer")
            if is_enough and not dataset.by_id[lesion.id].disputed
            else lesion
        )

    lesions = list(map(as_needed, dataset.anonymous))
    if dataset.has_photographs:
        measured, unmeasured = measure(lesions, settings, progress, dataset.synthetic)
    else:
        measured, unmeasured = [MeasuredLesion.of(x, None, settings, x.id) for x in lesions], []
    parted = {pair for pair, same in dataset.settled("pair").items() if not same}
    found = second_photographs(measured, progress) if dataset.has_photographs and not dataset.synthetic else []
    matches = [match for match in found if pair_key(match.first, match.second) not in parted]
    measured = _regrouped(measured, matches)
    if dataset.kind == BOTH:
        measured, unpaired = with_other_kind(measured, progress)
        unmeasured += unpaired
    undiagnosed = [lesion for lesion in measured if lesion.diagnosis is None]
    waiting = [Skipped(lesion.name, _why_undiagnosed(dataset.by_id[lesion.id])) for lesion in undiagnosed]
    excluded = [Skipped(lesion.name, "It was excluded by hand.") for lesion in dataset.all_lesions if lesion.excluded]
    joined = {dataset.by_id[lesion.id].group: lesion.group for lesion in measured}
    whole = Cohort(
        replace(settings, where=()),
        list(filter(is_compared, measured)),
        [lesion for lesion in measured if lesion.diagnosis and not is_compared(lesion)],
        undiagnosed,
        [*unmeasured, *waiting, *excluded, *dataset.skipped],
        dataset.kind,
        matches,
        group_of={key: joined.get(lesion.group, lesion.group) for key, lesion in dataset.of_either_kind.items()},
        typed_columns=dataset.cells.variables,
        questions=dataset.questions_on_patients,
        has_photographs=dataset.has_photographs,
        dispute=_dispute(dataset),
    )
    return whole.where(settings.where)


def _regrouped(lesions: list[MeasuredLesion], matches: Sequence[Match]) -> list[MeasuredLesion]:
    if not matches:
        return lesions
    ties: dict[str, list[Hashable]] = {x.id: [x.group] for x in lesions}
    for match in matches:
        ties[match.first].append(match)
        ties[match.second].append(match)
    groups = (lesions[first].group for first in join(list(ties.values())))
    return [x if x.group == group else replace(x, group=group) for x, group in zip(lesions, groups, strict=True)]


def split_units(lesions: Sequence[MeasuredLesion], settings: Settings) -> list[str]:
    """What a split keeps whole: the group or, as published, just the photograph."""
    return [lesion.group if settings.split_by_group else lesion.id for lesion in lesions]


def _dispute(dataset: Dataset) -> str:
    disputed = [lesion for lesion in dataset if len(lesion.disputed) > 1]
    if len(disputed) < max(5, len(dataset) / 10):
        return ""
    return (
        f"{len(disputed):,} lesions cannot be left out without flattering the result. {_why_undiagnosed(disputed[0])}"
    )


def _why_undiagnosed(lesion: Lesion) -> str:
    if len(lesion.disputed) > 1:
        return (
            f"The files contradict each other: {' against '.join(lesion.disputed)}. "
            "Say which to believe, in the dashboard or with --diagnosis-column."
        )
    if lesion.disputed:
        return f"Its rows contradict each other: {lesion.label}. Correct the table, or set its diagnosis by hand."
    if not lesion.label:
        return "It has no diagnosis: put it in a class folder, such as melanoma or nevus, or list it in a label table."
    advice = "Say what it means, in the dashboard or with --diagnosis WORD=DIAGNOSIS."
    advice += " Or look for any skin cancer: --target cancer." if says_only_malignant(lesion.label) else ""
    return f"Its label, “{lesion.label}”, does not name one known diagnosis. {advice}"


def by_diagnosis(lesions: Sequence[MeasuredLesion]) -> str:
    counts = Counter(lesion.diagnosis for lesion in lesions)
    return ", ".join(f"{counts[diagnosis]:,} {name.lower()}" for diagnosis, name in NAMES.items() if counts[diagnosis])
