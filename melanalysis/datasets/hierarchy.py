"""Columns that are the levels of one classification, such as ``main class`` and ``subclass``."""

import re
from collections.abc import Mapping

from melanalysis.datasets.diagnoses import BENIGN, agreed, meaning_of, names_only_a_tissue, only_qualifies
from melanalysis.datasets.titles import names_level, standing_of


def is_hierarchy(cells: Mapping[str, str]) -> bool:
    """Whether a row's cells of diagnoses, by title, narrow each other down and are no separate opinions.

    A title says so; or the columns are numbered, and the first says only benign or malignant.
    """
    if len(cells) < 2 or len(set(map(standing_of, cells))) > 1:
        return False
    numbered = [cell for title, cell in cells.items() if re.search(r"\d$", title)]
    first = meaning_of(numbered[0]) if numbered[1:] else None
    return any(map(names_level, cells)) or bool(first and first.is_vague)


def read_together(levels: Mapping[str, str]) -> dict[str, str]:
    """The same, with levels such as "compound" or "in situ" joined to the diagnosis that they qualify."""
    meanings = {title: meaning for title, cell in levels.items() if (meaning := meaning_of(cell))}
    if any(meaning.is_vague and meaning.fits.isdisjoint(BENIGN) for meaning in meanings.values()):
        levels = {title: cell for title, cell in levels.items() if not names_only_a_tissue(cell)}
        meanings = {title: meaning for title, meaning in meanings.items() if title in levels}
    qualifiers = {title: cell for title, cell in levels.items() if only_qualifies(cell)}
    fullest = agreed(meanings.values())
    if not (qualifiers and fullest):
        return dict(levels)
    head = [title for title, meaning in meanings.items() if meaning == fullest][-1]
    phrase = ", ".join(dict.fromkeys([levels[head], *qualifiers.values()]))
    named = {title: cell for title, cell in levels.items() if title not in qualifiers}
    return named if meaning_of(phrase) == fullest else named | {list(qualifiers)[-1]: phrase}
