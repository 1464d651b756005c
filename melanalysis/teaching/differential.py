"""The diagnoses that a resident chooses among, from ``data/differential.toml``, and how what they do is marked."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from melanalysis.datasets.targets import CANCER
from melanalysis.imaging.lesion import Lesion
from melanalysis.resources import resource

ACTIONS = ("reassure", "monitor", "biopsy")
SURENESS = ("guessing", "fairly sure", "certain")


class Mark(NamedTuple):
    passes: bool
    sign: str
    reason: str


MARKS = {
    "right": Mark(True, "✓", ""),
    "unsafe": Mark(False, "✗", "A cancer needs a biopsy."),
    "lax": Mark(False, "✗", "It is no cancer, but it needs more than that."),
    "needless": Mark(True, "△", "That is safe, but more than this benign lesion needs."),
    "unmarked": Mark(True, "–", "Not marked: it is not recorded whether this is benign."),
}
"""What an action can be given. An answer is right if it names the diagnosis, and its action passes. A needless
biopsy is counted, but is no miss: a class must not teach residents to leave what they doubt."""

_EXCEPTIONS = {
    r"p[iy]og[eéê]n|botriomycome": ("biopsy",),
    r"spitz|reed": ("monitor", "biopsy"),
    r"dysplastic-nevus|combined|recurrent": ACTIONS,
}
"""By a pattern in their labels, the right actions for benign lesions that a melanoma can pass for."""


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """One table of ``data/differential.toml``, which says what its fields mean."""

    code: str
    name: str
    many: str
    key: str
    diagnoses: Sequence[str]
    share: float
    clinical: str
    dermoscopic: str
    label: str = ""
    covers: Sequence[str] = ()
    right: Sequence[str] = ()
    like: str = ""
    unlabelled: Sequence[str] = ()
    apart: Mapping[str, str] = field(default_factory=dict)
    even: bool = False
    colours: Mapping[str, str] = field(default_factory=dict)

    @property
    def cancer(self) -> bool:
        return not set(self.diagnoses).isdisjoint(CANCER.diagnoses)

    @property
    def needs_biopsy(self) -> bool:
        """Or, as a precancer, treatment and review."""
        return self.cancer or "biopsy" in self.right

    def typical(self, kind: str) -> str:
        """What it usually shows in this kind of photograph."""
        return self.dermoscopic if kind == "dermoscopic" else self.clinical


DIFFERENTIAL = {
    code: Diagnosis(code, **table)
    for code, table in tomllib.loads(resource("data/differential.toml").read_text("utf-8")).items()
}


def diagnosis_of(lesion: Lesion) -> Diagnosis:
    """Of a lesion that has one."""
    return _named(lesion.diagnosis, lesion.label.casefold())


@cache
def _named(diagnosis: str, label: str) -> Diagnosis:
    fitting = [x for x in DIFFERENTIAL.values() if diagnosis in x.diagnoses and re.search(x.label, label)]
    return max(fitting, key=lambda x: bool(x.label))


def marks_of(lesion: Lesion) -> tuple[str, ...]:
    """For each of ``ACTIONS``, a key of ``MARKS``. A cancer's come from the data's diagnosis, and from no table."""
    if lesion.diagnosis in CANCER.diagnoses:
        return "unsafe", "unsafe", "right"
    diagnosis, words = diagnosis_of(lesion), f"{lesion.diagnosis} {lesion.label}".casefold()
    right = next((own for pattern, own in _EXCEPTIONS.items() if re.search(pattern, words)), diagnosis.right)
    if not right:
        return ("unmarked",) * len(ACTIONS)
    least = ACTIONS.index(right[0])
    return tuple(
        "right" if action in right else "lax" if place < least else "needless" for place, action in enumerate(ACTIONS)
    )


def offered(lesions: Iterable[Lesion]) -> list[Diagnosis]:
    """The diagnoses that a class on these lesions asks about, in order. No lesion has two of them.

    A vague one, such as "not melanoma", stays only if it has more lesions than all that it covers. Those then go.
    """
    counts = Counter(diagnosis_of(lesion).code for lesion in lesions)
    for vague in DIFFERENTIAL.values():
        wins = counts[vague.code] > sum(counts[code] for code in vague.covers)
        for code in vague.covers if wins else [vague.code]:
            counts.pop(code, None)
    return [x for x in DIFFERENTIAL.values() if counts[x.code] and x.share]
