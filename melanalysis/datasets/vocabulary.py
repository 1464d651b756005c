"""The tables of terms in ``data/``, and the form in which words are compared with them."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from melanalysis.resources import resource


@lru_cache(maxsize=2**16)
def folded(text: str) -> str:
    """In lower case and without accents. ``CamelCase`` becomes two words."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKD", text))
    return "".join(letter for letter in spaced.casefold().replace("æ", "ae") if not unicodedata.combining(letter))


@lru_cache(maxsize=2**16)
def words(text: str) -> str:
    """Folded, and parted by single spaces."""
    return " ".join(re.findall(r"[^\W_]+|\?", folded(text)))


def terms_in(table: str) -> Iterator[tuple[str, str]]:
    """Each term of a table in ``data/``, with what it means. German ones also come with ä, ö and ü spelt out."""
    for row in csv.DictReader(resource(f"data/{table}").read_text("utf-8-sig").splitlines()):
        for term in filter(None, map(str.strip, row["terms"].split(";"))):
            yield term, row["means"]
            if row["language"] == "de":
                yield term.translate(str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})), row["means"]
