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
    reason: str


MARKS = {
    "right": Mark(True, ""),
    "unsafe": Mark(False, "A cancer needs a biopsy."),
    "untreated": Mark(False, "It needs treatment or a biopsy."),
    "needless": Mark(False, "Safe, but more than this benign lesion needs."),
    "unmarked": Mark(True, "Not marked: it is not recorded whether this is benign."),
}
"""What an action can be given. An answer is right if it names the diagnosis, and its action passes."""

_OFTEN_EXCISED = re.compile(r"dysplastic-nevus|spitz|reed|combined|recurrent")
_ALWAYS_EXCISED = re.compile(r"p[iy]og[eéê]n|botriomycome")
"""A pyogenic granuloma cannot be told from an amelanotic melanoma without histology."""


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
    even: bool = False
    colours: Mapping[str, str] = field(default_factory=dict)

    @property
    def cancer(self) -> bool:
        return not set(self.diagnoses).isdisjoint(CANCER.diagnoses)

    @property
    def needs_biopsy(self) -> bool:
        """Or treatment."""
        return self.cancer or list(self.right) == ["biopsy"]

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
    if diagnosis.needs_biopsy or _ALWAYS_EXCISED.search(words):
        return "untreated", "untreated", "right"
    if not diagnosis.right:
        return ("unmarked",) * len(ACTIONS)
    right = ACTIONS if _OFTEN_EXCISED.search(words) else diagnosis.right
    return tuple("right" if action in right else "needless" for action in ACTIONS)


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
