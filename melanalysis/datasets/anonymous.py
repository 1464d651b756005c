"""What analyses are given of a data set: its lesions without the files' own words, and a few facts about the whole."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from melanalysis.datasets.diagnoses import NAMES, meaning_of, says_only_not_melanoma
from melanalysis.imaging.lesion import Lesion

NOT_MELANOMA = "Not melanoma"
"""The label of a lesion of which no more is known. It is compared with melanoma, but may not be called benign."""

_SPELT_OUT = {
    "df": "Dermatofibroma",
    "lplk": "Lichen planus-like keratosis",
    "bkl": "Benign keratosis",
    "inf": "Inflammatory or infectious lesion",
    "ka": "Keratoacanthoma",
}
_BROAD = NAMES | {"other": "Benign lesion", "vascular": "Vascular lesion"}


@dataclass(frozen=True)
class Facts:
    """What a report or a notebook may say of a data set. Its name may be private, so it goes by its key."""

    key: str
    fingerprint: str
    credit: str
    synthetic: bool
    has_both_kinds: bool
    lesions: int
    excluded: int
    """How many of those the user has excluded."""
    unread_files: int


def anonymous(lesions: Sequence[Lesion]) -> tuple[Lesion, ...]:
    """Each patient goes by their group, each source by a number, and each label is in words of the table of terms."""
    sources = {source: f"source {n:03}" for n, source in enumerate(sorted({x.source for x in lesions})) if source}

    def bare(lesion: Lesion) -> Lesion:
        return replace(
            lesion,
            label=exact_diagnosis(lesion.label, lesion.diagnosis, lesion.stage),
            patient=lesion.patient and lesion.group,
            source=sources.get(lesion.source, ""),
            disputed=(),
            neighbours=tuple(map(bare, lesion.neighbours)),
            other_kind=tuple(map(bare, lesion.other_kind)),
        )

    return tuple(map(bare, lesions))


def broad_diagnosis(lesion: Lesion) -> str:
    """The name of its class."""
    return _class_name(lesion.label, lesion.diagnosis)


def _class_name(label: str, diagnosis: str | None) -> str:
    """A 0 in a column of 0 and 1 says only that it is no melanoma."""
    if diagnosis == "other" and (says_only_not_melanoma(label) or not any(map(str.isalpha, label or "a"))):
        return NOT_MELANOMA
    return _BROAD.get(diagnosis or "", "No diagnosis")


@lru_cache(maxsize=4096)
def exact_diagnosis(label: str, diagnosis: str | None, stage: str) -> str:
    """The files' own words, if all are in the table of terms, less any number or code. Then the stage."""
    meaning, name = meaning_of(label), _class_name(label, diagnosis)
    if meaning and meaning.diagnosis == diagnosis and not meaning.is_vague:
        own = re.split(r"[(\d<>]", label.replace("_", " ").replace(", NOS", ""))[0].strip(" ,;:-.")
        if own.casefold() in _SPELT_OUT:
            name = _SPELT_OUT[own.casefold()]
        elif len(own) > len("nevus") and meaning_of(own) == meaning and own.casefold() != diagnosis:
            name = own.capitalize() if own.isupper() or own.islower() else own
    name = re.sub(",? Invasive", ", invasive", name)
    name = re.sub(r"(?<=, )(?!Spitz|Reed|Clark|Bowen)[A-Z](?=[a-z])", lambda capital: capital[0].lower(), name)
    return name if stage in name.casefold() else f"{name}, {stage}"


def patients_phrase(lesions: Sequence[Lesion]) -> str:
    """Such as ", from 80 patients". Where the files name none, only photographs that belong together are counted."""
    count = len({lesion.group for lesion in lesions})
    if lesions and all(lesion.patient for lesion in lesions):
        return f", from {count:,} patient{'' if count == 1 else 's'}"
    return f", from at most {count:,} patient{'' if count == 1 else 's'}" if count < len(lesions) else ""
