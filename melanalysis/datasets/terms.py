"""Cutting a phrase into the terms of ``data/diagnoses.csv``."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

from melanalysis.datasets.vocabulary import folded, terms_in

Terms = tuple[tuple[str, str], ...]
"""Each term, with what it means: a cell of the table's first column, "number", or nothing if it is not known."""

NUMBER = r"\d+(?:[.,]\d+)?"
_TOKEN = re.compile(
    rf"\b(?:m ?-?)?(?P<code>\d{{4}}/\d)\b|\b[a-z]\d[\da](?:\.\d+)?\b|{NUMBER}(?: ?(?:-|to) ?{NUMBER})? ?mm\b|"
    r"\d+[.,]\d+|[^\W_]+|[?%+~¿]|[-−–](?=\W*$)"
)


def tokens_of(text: str) -> tuple[str, ...]:
    """Words, codes, measures, and the signs that hedge or deny."""
    return tuple(match["code"] or match[0] for match in _TOKEN.finditer(folded(text.replace("≠", "?"))))


TERMS = {tokens_of(term): means for term, means in terms_in("diagnoses.csv") if not term.endswith("*")}
_CODES = {folded(term).replace(".", ""): means for term, means in terms_in("diagnoses.csv") if term.endswith("*")}
"""Patterns of ICD-10 codes, in which ``?`` is any digit. The longest that fits counts."""
_LONGEST = max(map(len, TERMS))


@lru_cache(maxsize=2**14)
def terms_of(text: str) -> Terms:
    """The phrase cut into the longest terms that are known."""
    tokens, start, terms = tokens_of(text), 0, []
    while start < len(tokens):
        length = next((n for n in range(_LONGEST, 1, -1) if tokens[start : start + n] in TERMS), 1)
        term = tokens[start : start + length]
        terms.append((" ".join(term), TERMS.get(term) or _code_or_number(tokens[start])))
        start += len(term)
    return tuple(terms)


def _code_or_number(token: str) -> str:
    if re.fullmatch(r"[a-z]\d[\da](\.\d+|\d)?|c44\d{2,4}", token):
        fitting = [code for code in _CODES if fnmatchcase(token.replace(".", ""), code)]
        return _CODES[max(fitting, key=len)] if fitting else ""
    return "number" if re.fullmatch(r"[\d.,]+|\d.*mm", token) else ""
