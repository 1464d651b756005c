"""What could make a data set's figures wrong or flattering."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from melanalysis.datasets import groups
from melanalysis.datasets.dataset import NO_DIAGNOSIS, Dataset
from melanalysis.datasets.diagnoses import covered_by
from melanalysis.datasets.provenance import kind_of
from melanalysis.features.catalogue import MEASURED
from melanalysis.features.cohort import Cohort
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.features.second_photographs import Match
from melanalysis.imaging.lesion import Lesion
from melanalysis.imaging.skin import skin_area

REREAD = "Diagnoses now read otherwise"

_SMALLEST_AREA = 200
_LARGEST_COVER = 0.85
_LEAST_CONTRAST = 2.0
_LEAST_ASSOCIATION = 0.2
"""Cramér's V, from which a source or size that also passes a test at 1% is reported."""


@dataclass(frozen=True)
class Finding:
    title: str
    advice: str
    lesions: dict[str, str]
    """The ids concerned, each with a remark."""
    surplus: tuple[str, ...] = ()
    """The ids whose exclusion would settle it, where that is plain."""
    pairs: tuple[Match, ...] = ()
    """For second photographs: the pairs, each of which the user can confirm or part."""
    is_about_all: bool = False
    """Whether it is about the data set as a whole, so that its lesions are not worth listing."""


def check_data(dataset: Dataset, cohort: Cohort, damaged: Mapping[str, str] | None = None) -> list[Finding]:
    """``damaged`` is what ``stored_files.damaged_lesions`` found, if the files were read through."""
    measured = list(cohort.by_id.values()) if cohort.has_photographs else []
    compared = [replace(x, source=dataset.by_id[x.id].source) for x in cohort.lesions]
    copies = _copies(dataset)
    findings = [
        Finding("Damaged files", "Add the originals to the data set again, which mends them.", dict(damaged or {})),
        Finding(
            REREAD,
            "The release that stored this data set read their labels differently.",
            {
                key: f"“{x.label}”: {old or NO_DIAGNOSIS} then, {x.diagnosis or NO_DIAGNOSIS} now"
                for key, old in dataset.reread().items()
                if (x := dataset.by_id[key])
            },
        ),
        Finding(
            "Conflicting diagnoses",
            "One lesion has two diagnoses. Correct one, or exclude the lesion.",
            _conflicts(dataset, copies, cohort.matches),
        ),
        Finding(
            "Cells that cannot be read",
            "They count as not recorded. Correct the table and add it again, or change the column's type.",
            unreadable_cells(dataset, dataset.cells.types),
        ),
        *_second_photographs(dataset, cohort.matches),
        Finding(
            "Copies and near-copies",
            "They stay on one side of every split, so they cannot leak, but each counts twice unless one is excluded.",
            {
                x.id: f"{'Copy' if _same_file(own) else 'Near-copy'}, set {n}"
                for n, own in enumerate(copies, 1)
                for x in own
            },
            tuple(x.id for own in copies if len({x.diagnosis for x in own}) == 1 for x in own[1:]),
        ),
        Finding(
            "Doubtful masks",
            "Every measurement rests on the border. Look at each, and correct or exclude it.",
            {x.id: doubt for x in measured if (doubt := _mask_doubt(x))}
            | {x.id: "Its mask could not be used" for x in dataset if x.border_kind == "unusable"},
        ),
        Finding(
            "Too little skin",
            "Less than half of the skin that the method asks for shows, so their relative colours are less sure.",
            {x.id: f"{_skin_found(x):.0%} of the skin wanted" for x in measured if _skin_found(x) < 0.5},
        ),
        *_giveaways(compared),
        *_mixed_kinds(dataset),
    ]
    return [finding for finding in findings if finding.lesions]


def findings_table(findings: Sequence[Finding], dataset: Dataset) -> pd.DataFrame:
    rows = [(f.title, dataset.by_id[lesion].image, remark) for f in findings for lesion, remark in f.lesions.items()]
    return pd.DataFrame(rows, columns=["finding", "image", "remark"])


def unreadable_cells(dataset: Dataset, titles: Iterable[str]) -> dict[str, str]:
    """By lesion id, its cells under these titles that do not fit their column's type."""
    found = defaultdict(list)
    for title in titles:
        for key, cell in dataset.cells.unreadable(title).items():
            found[key].append(f"“{cell}” under {title}")
    return {lesion.id: "; ".join(found[lesion.id]) for lesion in dataset if lesion.id in found}


def _sets(lesions: Iterable[Lesion], key: Callable[[Lesion], Hashable]) -> list[list[Lesion]]:
    """The lesions that share a key with another."""
    sharing = defaultdict(list)
    for lesion in lesions:
        sharing[key(lesion)].append(lesion)
    return [members for shared, members in sharing.items() if shared is not None and len(members) > 1]


def _same_file(lesions: Sequence[Lesion]) -> bool:
    return len({lesion.photograph.sha256 for lesion in lesions}) == 1


def _copies(dataset: Dataset) -> list[list[Lesion]]:
    firsts = dict(zip((p.id for p in dataset.photographs), groups.join(dataset.copy_ties), strict=True))
    return _sets(dataset, lambda lesion: firsts.get(lesion.id) if lesion.number == 1 else None)


def _conflicts(dataset: Dataset, copies: list[list[Lesion]], matches: Sequence[Match]) -> dict[str, str]:
    keys = {p.id: (origin, own.lesion_key(p)) for origin, own in dataset.labellings.items() for p in own.photographs}

    def named_lesion(lesion: Lesion) -> Hashable:
        return keys.get(lesion.id) if not lesion.neighbours else None

    conflicts = {lesion.id: lesion.label for lesion in dataset if lesion.disputed}
    confirmed = [pair.split() for pair, same in dataset.settled("pair").items() if same]
    pairs = [*confirmed, *(match[:2] for match in matches if match.certain)]
    same = [[x for key in pair if (x := dataset.by_id.get(key)) and not x.excluded] for pair in pairs]
    for members in (*copies, *same, *_sets(dataset, named_lesion)):
        diagnoses = {lesion.diagnosis or "" for lesion in members} - {""}
        if diagnoses and not any(diagnoses <= set(covered_by(one)) for one in diagnoses):
            conflicts |= {lesion.id: " or ".join(sorted(diagnoses)) for lesion in members}
    return conflicts


def _second_photographs(dataset: Dataset, matches: Sequence[Match]) -> Iterator[Finding]:
    for certain, title, advice in (
        (True, "Second photographs of one lesion", "Their fine marks agree, so they stay on one side of every split."),
        (
            False,
            "Possible second photographs",
            "They look alike, so they are kept together until you say otherwise in the dashboard.",
        ),
    ):
        pairs = tuple(match for match in matches if match.certain == certain)
        remarks = {
            own: f"With {dataset.by_id[other].image}"
            for match in pairs
            for own, other in ((match.first, match.second), (match.second, match.first))
        }
        yield Finding(title, advice, remarks, pairs=pairs)


def _mask_doubt(lesion: MeasuredLesion) -> str:
    measurement = lesion.measurement
    doubts = {
        f"Only {lesion.histogram.area} pixels": lesion.histogram.area < _SMALLEST_AREA,
        "Fills the photograph": measurement.cover > _LARGEST_COVER,
        f"In {measurement.parts} parts": measurement.parts > 1,
        "Same colour as the skin": measurement.features[MEASURED.index("F18")] < _LEAST_CONTRAST,
    }
    return "; ".join(doubt for doubt, applies in doubts.items() if applies)


def _skin_found(lesion: MeasuredLesion) -> float:
    # The robust estimate sets part of its ring aside on purpose.
    wanted = skin_area(lesion.histogram.area, lesion.settings) / (2 if lesion.measurement.robust_skin else 1)
    return lesion.measurement.skin_pixels / wanted


def _giveaways(lesions: Sequence[Lesion]) -> Iterator[Finding]:
    """A model can learn a camera or a clinic in place of the disease. One lesion a group counts in the test."""
    if not lesions:
        return
    common = {size for size, count in Counter(x.size for x in lesions).most_common(6) if count >= len(lesions) / 20}
    middle = np.median([np.prod(lesion.size) for lesion in lesions])

    def size_of(lesion: Lesion) -> str:
        other = "other, larger sizes" if np.prod(lesion.size) > middle else "other, smaller sizes"
        return f"{lesion.size[0]} × {lesion.size[1]}" if lesion.size in common else other

    for what, describe in (("source", lambda lesion: lesion.source or "unnamed"), ("image size", size_of)):
        table = pd.DataFrame(
            [(describe(x), x.melanoma, x.group) for x in lesions], columns=["set", "melanoma", "group"]
        )
        once = table.drop_duplicates("group")
        counts = pd.crosstab(once["set"], once["melanoma"])
        if min(counts.shape) < 2:
            continue
        from scipy.stats import chi2_contingency  # slow to import

        test = chi2_contingency(counts)
        if test.pvalue < 0.01 and np.sqrt(test.statistic / len(once)) >= _LEAST_ASSOCIATION:
            shares = table.groupby("set")["melanoma"].agg(["mean", "size"]).sort_values("mean", ascending=False)
            listed = "; ".join(f"{name}: {share:.0%} of {size:,}" for name, share, size in shares.itertuples())
            advice = f"Melanomas by {what}: {listed}. A model may learn the {what} in place of the disease."
            yield Finding(
                f"The {what} predicts the diagnosis", advice, {x.id: describe(x) for x in lesions}, is_about_all=True
            )


def _mixed_kinds(dataset: Dataset) -> Iterator[Finding]:
    lesions = [(p, lesion) for p in dataset.photographs if (lesion := dataset.by_id.get(p.id)) and not lesion.excluded]
    if dataset.has_both_kinds:
        unstated = {lesion.id: "Kind not stated" for p, lesion in lesions if not p.kind}
        advice = f"The files hold both kinds, and do not say which these are. Exclude any that is not {dataset.kind}."
        yield Finding("Kind of photograph not stated", advice, unstated, tuple(unstated))
        return
    kinds = {lesion.id: kind for p, lesion in lesions if (kind := kind_of(p.image, dataset.rows[lesion.id]))}
    if len(counts := Counter(kinds.values())) > 1:
        usual = dataset.kind or counts.most_common(1)[0][0]
        advice = f"These are not {usual}, and the two kinds differ in colour. Exclude them."
        odd = {lesion_id: kind for lesion_id, kind in kinds.items() if kind != usual}
        yield Finding("Clinical and dermoscopic mixed", advice, odd, tuple(odd))
