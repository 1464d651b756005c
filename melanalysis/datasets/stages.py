"""Whether a phrase that names a melanoma says that it is in situ or invasive."""

import re
from collections.abc import Iterator

from melanalysis.datasets.terms import NUMBER, Terms

_THICKEST_UNSTATED = 4
"""In millimetres. A bare measure with decimals, up to this, is a thickness; any other may be a diameter."""
_DEPTHS = ("word: thickness", "word: invasive")
_WIDTHS = ("word: width", "word: excision")


def stage_in(terms: Terms, implied: set[str]) -> str:
    """The stage, or nothing. ``implied`` holds the stages of the terms that name the melanoma.

    What is said outright comes before what a measure, a code or a subtype implies. No number makes a melanoma in situ
    invasive: with a stated thickness it contradicts itself, and has no stage.
    """
    kinds = {means for _, means in terms}
    depths = list(_stated_depths(terms))
    if {"word: invasive", "word: in situ"} <= kinds and "or" in dict(terms):
        return ""
    if "word: invasive" in kinds:
        return "in situ" if "word: in situ" in kinds and depths and not any(depths) else "invasive"
    # "Melanoma, lentigo maligna type" names a subtype.
    if implied == {"", "in situ"} and not any(term.startswith(("d03", "8", "mis", "mmis")) for term, _ in terms):
        implied = {""}
    if "word: in situ" in kinds or implied - {""} == {"in situ"}:
        return "" if any(depths) else "in situ"
    if any(depths) or (not depths and _has_bare_thickness(terms)):
        return "invasive"
    return "invasive" if implied - {""} == {"invasive"} else ""


def _stated_depths(terms: Terms) -> Iterator[float]:
    """The numbers that a word calls a thickness: the last such word before each, or else the word after it."""
    before, taken = "", -1
    for place, (term, means) in enumerate(terms):
        if means in (*_DEPTHS, *_WIDTHS) and place != taken:
            before = means
        elif means == "number":
            after = terms[place + 1][1] if place + 1 < len(terms) else ""
            if not before and after in ("word: thickness", *_WIDTHS):
                before, taken = after, place + 1
            if before in _DEPTHS:
                yield _size(term)
            before = ""


def _has_bare_thickness(terms: Terms) -> bool:
    """As in "melanoma (0.76 to 1.5 mm)". Beside any word of a margin or a width, the measure may be that."""
    kinds = {means for _, means in terms}
    numbers = [term for term, means in terms if means == "number"]
    exact = "word: a limit" in kinds or any(re.search(r"[.,].*mm", number) for number in numbers)
    return exact and kinds.isdisjoint(_WIDTHS) and 0 < max(map(_size, numbers), default=0) <= _THICKEST_UNSTATED


def _size(number: str) -> float:
    return max(float(size.replace(",", ".")) for size in re.findall(NUMBER, number))
