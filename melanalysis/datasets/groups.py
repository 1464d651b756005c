"""Which photographs show the same patient or lesion, and so must stay on one side of every split."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

from scipy.cluster.hierarchy import DisjointSet

from melanalysis.datasets import names
from melanalysis.datasets.vocabulary import words

_REPEAT = re.compile(r"(.+?)(?:[_ -]\d|\s?\(\d\)|(?<=\d)[_ -]?[a-e]|(?: - |[_ -])copy(?: \d)?)")
_MOST_VIEWS = 6
_ROBOFLOW = re.compile(
    r"(.+?)(?:[_.-](?:jpe?g|jfif|png|tiff?|bmp|webp|avif|hei[cf]|gif|dcm))*[._-]rf[._-][0-9a-z]{16}.*"
)

PATIENT_RULES = {
    "automatic": r"(?<![a-z])(?:patiente?|paciente|paziente|pat|pt|subject|mrn|nhs|nhc|ipp)[\s_-]*(\d+)",
    "none": "(?!)",
    "first-part": r"(?:^|/)([^/_ .-]+)[^/]*$",
    "first-two-parts": r"(?:^|/)([^/_ .-]+[_ .-]+[^/_ .-]+)[^/]*$",
    "folder": r"^(.*)/",
}
"""Where a photograph's path names its patient. ``automatic`` finds a number in ``PAT_12`` or ``patient 12``."""


@lru_cache(maxsize=2**16)
def identity(cell: str) -> str:
    """An id without what spreadsheets and typists vary: ``007``, ``7.0`` and ``7`` are one, as are ``P-7`` and ``p7``.

    Taking two ids for one only makes a group larger, whereas taking one for two would leak.
    """
    if re.fullmatch(r"\d{3,}(?:[ .-]\d{3,}){2,}", cell):  # a long number, typed in blocks
        cell = re.sub(r"\D", "", cell)
    whole = re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", re.sub(r"(?<=\d)[,.'’ ](?=\d{3}\b)", "", cell))
    return " ".join(part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\d ]+", words(whole)))


@lru_cache(maxsize=2**16)
def patient_in_name(image: str, rule: str = "automatic") -> str:
    """What one of ``PATIENT_RULES``, or a regular expression, finds in the path: its first bracket, or nothing."""
    found = re.search(PATIENT_RULES.get(rule, rule), names.plain(image), re.IGNORECASE)
    return identity(found[min(1, found.re.groups)] or "") if found else ""


def originals_of(images: Sequence[str]) -> list[str]:
    """For each of Roboflow's copies, and for its original, the name that they share. For other photographs, nothing."""
    stems = [names.stem(image) for image in images]
    originals = {stem: copy[1] for stem in stems if (copy := _ROBOFLOW.fullmatch(stem))}
    originals |= {original: original for original in originals.values()}
    return [originals.get(stem, "") for stem in stems]


def lesions_in_names(images: Sequence[str]) -> list[str]:
    """``D16`` and ``D16_2`` in one folder are one lesion. A long run, such as ``scan_1`` to ``scan_9``, is not.

    Roboflow's copies, such as ``D16_jpg.rf.<hash>``, are one lesion with their original, in whatever folders.
    """
    originals = originals_of(images)
    own = [
        original or "/".join((*names.folders(image), names.subject(image)))
        for image, original in zip(images, originals, strict=True)
    ]
    families: dict[str, list[int]] = defaultdict(list)
    for number, name in enumerate(own):
        if repeat := _REPEAT.fullmatch(name):
            families[repeat[1]].append(number)
    present, lesions = set(own), list(own)
    for family, members in families.items():
        numbered = bool(re.search(r"\d$", family.rpartition("/")[2]))
        if (family in present or numbered) and len({own[number] for number in members}) < _MOST_VIEWS:
            for number in members:
                lesions[number] = family
    return lesions


def join(ties: Sequence[Iterable[Hashable]]) -> list[int]:
    """For each photograph, the first of those that share a tie with it, directly or through others."""
    sets = DisjointSet(range(len(ties)))
    holders: dict[Hashable, int] = {}
    for number, own in enumerate(ties):
        for tie in own:
            sets.merge(number, holders.setdefault(tie, number))
    firsts: dict[int, int] = {}
    return [firsts.setdefault(sets[number], number) for number in range(len(ties))]
