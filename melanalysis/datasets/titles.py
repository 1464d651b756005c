"""What the title of a table's column says, by the words in ``data/column-titles.csv``."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache

from melanalysis.datasets.diagnoses import meaning_of
from melanalysis.datasets.vocabulary import terms_in, words

OPINION, PLAIN, HISTOLOGY = range(3)
"""How far a column of diagnoses is to be believed."""

_MEANS: dict[str, set[str]] = defaultdict(set)
for _term, _means in terms_in("column-titles.csv"):
    _MEANS[words(_term)].add(_means)
_DIAGNOSIS = {"diagnosis", "histology", "class"}


@lru_cache(maxsize=4096)
def _parts(title: str) -> list[set[str]]:
    """What each word can mean, numbers aside. ``patientid`` is two words."""
    parts = []
    for word in re.findall(r"[^\W\d]+", words(title)):
        halves = ((word[:cut], word[cut:]) for cut in range(2, len(word) - 1))
        both = next((pair for pair in halves if pair[0] in _MEANS and pair[1] in _MEANS), (word,))
        parts += [_MEANS.get(part, set()) for part in ((word,) if word in _MEANS else both)]
    return parts


@lru_cache(maxsize=2**14)
def says(title: str, *means: str) -> bool:
    """Whether any of its words means one of these."""
    return any(not part.isdisjoint(means) for part in _parts(title))


def _says_only(title: str, *means: str) -> bool:
    return all(not part.isdisjoint((*means, "filler")) for part in _parts(title))


def _is_id_of(title: str, thing: str) -> bool:
    return says(title, thing) and (says(title, "id") or _says_only(title, thing, "name"))


def names_patient(title: str) -> bool:
    is_t_category = re.match(r"pT(?![a-z])", title)
    is_staff = says(title, "staff") and not (says(title, "patient") and says(title, "id"))
    if is_t_category or is_staff or says(title, "lesion", "photograph", "something else", *_DIAGNOSIS):
        return False
    return _is_id_of(title, "patient") or (says(title, "patient, with an id word") and says(title, "id"))


def names_person(title: str) -> bool:
    """Whether it says just "name", or "last name" or the like."""
    return bool(re.fullmatch(r"(?:(?:last|family|full) )?name|nom|nombre|nome|naam|namn", words(title)))


def names_lesion(title: str) -> bool:
    return _is_id_of(title, "lesion") and not says(title, "photograph", "something else", *_DIAGNOSIS)


def names_diagnosis(title: str) -> bool:
    """Whether it says so and nothing else, as "final diagnosis" does."""
    return says(title, *_DIAGNOSIS) and _says_only(title, *_DIAGNOSIS, "proof", "opinion", "lesion", "name")


def hints_at_diagnosis(title: str) -> bool:
    ending = not _DIAGNOSIS.isdisjoint([set(), *_parts(title)][-1])
    return (ending or says(title, "diagnosis")) and not says(title, "something else", "id")


def names_level(title: str) -> bool:
    """Whether it is one level of a classification, as "subclass" and "main category" are."""
    return says(title, "level") and says(title, "class") and not says(title, "something else", "id")


def standing_of(title: str) -> int:
    """One of ``OPINION``, ``PLAIN`` and ``HISTOLOGY``."""
    return OPINION if says(title, "opinion") else HISTOLOGY if says(title, "histology", "proof") else PLAIN


def is_title(cell: str) -> bool:
    """Whether a cell reads like the title of a column that is looked for."""
    known = says(cell, "photograph") or (_says_only(cell, "id", "name") and says(cell, "id", "name"))
    known = known or hints_at_diagnosis(cell) or names_patient(cell) or names_lesion(cell)
    return known and not re.search(r"\d\d|\.\w{3,4}$", cell)


@lru_cache(maxsize=4096)
def marked_by(title: str) -> str:
    """The diagnosis that a tick in this column stands for, as in ``MEL`` or ``Diagnosis (choice=Nevus)``."""
    choice = re.search(r"\(choice=(.*)\)$|___(.+)$", title)
    bare = re.sub(r"(?i)^(?:is|has|dx|diagnosis|label|class)[\s_:-]+|\s*\?$|\s*\(.*\)$", "", title)
    term = (choice[1] or choice[2]) if choice else bare
    return term if meaning_of(term) and not says(title, "something else") and "type" not in words(title) else ""


@lru_cache(maxsize=4096)
def mark_of(cell: str) -> bool | None:
    """True for a 1 or a tick, False for a 0 or a no, and None for anything else."""
    with suppress(ValueError):
        return {1.0: True, 0.0: False}.get(float(cell.replace(",", ".")))
    means = _MEANS.get(words(cell), set())
    return True if "yes" in means else False if "no" in means else None
