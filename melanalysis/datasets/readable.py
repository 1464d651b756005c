"""Diagnoses, columns' titles and levels in words. They are for showing: filters, keys and files keep the codes."""

import re
from collections.abc import Iterable

from melanalysis.datasets.diagnoses import NAMES

_SPELT_OUT = {
    "upper extremity": "upper limb",
    "upper extremities": "upper limbs",
    "lower extremity": "lower limb",
    "lower extremities": "lower limbs",
    "anatom": "anatomical",
    "site general": "site",
    "tone class": "tone",
    "type class": "type",
    "clin": "clinical",
    "diam": "diameter",
    "dx": "diagnosis",
    "hx": "history",
    "breslow": "Breslow",
    "fitzpatrick": "Fitzpatrick",
}
_ABBREVIATION = re.compile(rf"(?<!\S)(?:{'|'.join(_SPELT_OUT)})(?!\S)", re.IGNORECASE | re.ASCII)
_NEIGHBOURS = (
    {"head", "neck", "face", "scalp"},
    {"palm", "palms", "sole", "soles"},
    {"hand", "hands", "foot", "feet"},
    {"chest", "abdomen"},
    {"oral", "genital", "anal"},
)
"""Sites that are often recorded as one. Other words side by side are no list: ``back_hand`` is one place."""
_ORDINARY = set(
    re.findall(
        r"\w+",
        """upper lower left right anterior posterior lateral medial dorsal ventral extremity extremities limb limbs
        forehead temple eyelid cheek nose ear lip chin trunk torso back breast flank axilla groin buttock shoulder arm
        elbow forearm wrist finger nail hip thigh knee leg shin calf ankle heel toe acral mucosal
        age sex gender site region skin tone type male female yes no true false unknown other""",
    )
).union(*_NEIGHBOURS)
"""Words that are no acronym, even in capitals."""


def readable(code: str, among: Iterable[str] = (), capital: bool = True) -> str:
    """Such as "Upper limb" for ``upper_extremity``, "Age" for ``age_approx``. What no rule knows keeps its spelling.

    Parameters
    ----------
    among
        The titles or levels that stand beside it. If one of them would read the same, it is left as it is.
    capital
        False within a sentence.
    """
    words = _in_words(code)
    if any(other != code and _in_words(other).casefold() == words.casefold() for other in among):
        return code
    starts_with_a_word = re.match(r"[^\W\d]+(?![\w+-]*\d)", words)
    if capital and starts_with_a_word and starts_with_a_word[0].islower():
        return words[0].upper() + words[1:]
    return words


def _in_words(code: str) -> str:
    if name := NAMES.get(code.casefold().replace("_", "-")):
        return name.lower()
    spaced = re.sub(r"(?<=[^\W\d_])_+(?=[^\W_])|(?<=\d)_+(?=[^\W\d_])", " ", code)
    parts = re.split(r"[ /]+", spaced.lower())
    if len(parts) > 1 and any(sites.issuperset(parts) for sites in _NEIGHBOURS):
        return f"{', '.join(parts[:-1])} and {parts[-1]}"
    if spaced.isupper() and _ORDINARY.issuperset(parts):
        spaced = spaced.lower()
    spaced = re.sub(r"(?i) approx$", "", spaced)
    return _ABBREVIATION.sub(lambda found: _SPELT_OUT[found[0].lower()], spaced)
