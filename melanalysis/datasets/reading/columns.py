"""Proposing which columns of a label table give the diagnosis, the patient and the lesion."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from melanalysis.datasets import titles
from melanalysis.datasets.diagnoses import (
    has_morphology_code,
    hints_at_melanoma,
    is_site_code,
    is_unknown,
    meaning_of,
    only_qualifies,
)
from melanalysis.datasets.morphology import with_behaviour
from melanalysis.datasets.table import Columns, Row, Table
from melanalysis.datasets.titles import HISTOLOGY, OPINION, mark_of, marked_by, standing_of
from melanalysis.datasets.vocabulary import words

_T_CATEGORY = re.compile(r"(?i)p?t(?:is|x|[0-4][ab]?)|is|[1-4][ab]")

Cells = Mapping[str, list[str]]
"""By title, the cells that say something."""


def _holds_t_categories(title: str, cells: list[str]) -> bool:
    """The title PT is short for a patient, and also a tumour's stage."""
    return words(title) in ("pt", "p t") and bool(cells) and all(map(_T_CATEGORY.fullmatch, cells))


def choose_columns(images: tuple[str, ...], rows: Sequence[Row]) -> Columns:
    cells = {title: [with_behaviour(title, row) for row in rows if not is_unknown(row[title])] for title in rows[0]}
    others = {title: own for title, own in cells.items() if title not in images}
    # The same "study id" in every row is the study's.
    ids = {title: own for title, own in others.items() if len(set(own)) > 1 or titles.says(title, "patient", "lesion")}
    ids = {title: own for title, own in ids.items() if not _holds_t_categories(title, own)}
    patients = sorted(filter(titles.names_patient, ids), key=lambda title: not titles.says(title, "patient"))
    lesion = next(filter(titles.names_lesion, [*ids, *images]), None)
    diagnosis = _diagnosis_columns({t: own for t, own in others.items() if t not in (*patients, lesion)}, rows)
    further = patients[1:] if patients else [t for t in ids if t not in (*diagnosis, lesion) and _may_group(t, ids[t])]
    remarks = [
        title for title, own in others.items() if title not in (*diagnosis, *patients) and _remarks_on(title, own)
    ]
    return Columns(images, tuple(diagnosis), next(iter(patients), None), lesion, tuple(further), tuple(remarks))


def without_opinions(tables: Mapping[str, Table]) -> dict[str, Table]:
    """Beside anything better in the same files, a clinical opinion is not read, even where the better is missing."""
    if all(standing_of(title) == OPINION for table in tables.values() for title in table.columns.diagnosis):
        return dict(tables)

    def better(columns: Columns) -> Columns:
        return replace(columns, diagnosis=tuple(t for t in columns.diagnosis if standing_of(t) != OPINION))

    return {name: replace(table, columns=better(table.columns)) for name, table in tables.items()}


def _remarks_on(title: str, cells: list[str]) -> bool:
    """Such as a pathologist's comment. A family history, or an opinion, is about something else."""
    if titles.says(
        title, "earlier or in others", "opinion", "id", "name", "surname", "photograph", "institution"
    ) or marked_by(title):
        return False
    said = [cell for cell in set(cells) if (not cell[-1].isdigit() or " " in cell) and hints_at_melanoma(cell)]
    return any(not titles.says(cell, "institution") for cell in said)  # as in "Melanoma Institute"


def _may_group(title: str, cells: list[str]) -> bool:
    """An id of something unknown, which some rows share. Keeping those together can do no harm."""
    if titles.says(title, "staff"):
        return False
    if titles.says(title, "surname") or titles.names_person(title):
        return True
    return (
        titles.says(title, "id")
        and not titles.says(title, "photograph")
        and len(cells) > len(set(cells)) >= len(cells) / 3
    )


def _diagnosis_columns(cells: Cells, rows: Sequence[Row]) -> list[str]:
    # A total or a slip costs its own row, not the whole column.
    binary = [title for title, own in cells.items() if 3 * sum(mark_of(cell) is None for cell in own) < len(own)]
    worded = {title: own for title, own in cells.items() if title not in binary and not _is_for_ticks(title, own)}
    worded = _less_sites(worded)
    texts = [title for title, own in worded.items() if _holds_diagnoses(title, own)]
    if texts:
        texts = [title for title, own in worded.items() if title in texts or _qualifies_a_class(title, own)]
    ticks = [title for title in binary if marked_by(title)]
    # Columns such as "scar" and "freckles" describe the patient, unless the question itself is marked in the same way.
    asked = [meaning for title in ticks if (meaning := meaning_of(marked_by(title)))]
    if not any("melanoma" in meaning.fits or meaning.is_vague for meaning in asked) and (texts or len(ticks) < 2):
        ticks = []
    if chosen := texts + ticks:
        return _less_hidden_opinions(chosen, rows)
    # Nothing is understood, so the words are asked about. A 1 under "histology" or "cancer" does not say melanoma.
    coded = [
        t for t in binary if titles.names_diagnosis(t.casefold().replace("melanoma", "")) and standing_of(t) < HISTOLOGY
    ]
    untitled = [
        title
        for title in cells
        if len(cells) == 1 and words(title).rstrip(" 0123456789") in ("column", "type", "lesion type")
    ]
    return [*filter(titles.names_diagnosis, worded), *coded, *filter(titles.hints_at_diagnosis, worded), *untitled][:1]


def _is_for_ticks(title: str, cells: list[str]) -> bool:
    """A column titled "malignancy" is not, if it says benign or malignant in words."""
    if not marked_by(title):
        return False
    return not any((meaning := meaning_of(cell)) and meaning.is_vague for cell in set(cells))


def _qualifies_a_class(title: str, cells: list[str]) -> bool:
    """A level of a hierarchy may name no diagnosis itself, and hold only "melanocytic" or "in situ"."""
    return titles.names_level(title) and any(map(only_qualifies, set(cells)))


def _less_sites(cells: Cells) -> dict[str, list[str]]:
    """A column of C44 codes gives ICD-O's sites, unless it is titled as a diagnosis and no other has a morphology."""
    coded = {title for title, own in cells.items() if _holds_morphology(title, own)}

    def gives_sites(title: str) -> bool:
        known = [cell for cell in set(cells[title]) if meaning_of(cell)]
        if titles.says(title, "site") and not titles.says(title, "diagnosis"):
            return bool(known) and all("c44" in cell.casefold() for cell in known)
        return bool(known) and all(map(is_site_code, known)) and bool(coded or not titles.hints_at_diagnosis(title))

    return {title: own for title, own in cells.items() if not gives_sites(title)}


def _holds_morphology(title: str, cells: list[str]) -> bool:
    if titles.says(title, "morphology") and any(re.fullmatch(r"[89]\d{3}", cell) for cell in cells):
        return True  # without a behaviour it has to be asked about
    return titles.says(title, "morphology", "histology", "diagnosis") and any(map(has_morphology_code, set(cells)))


def _holds_diagnoses(title: str, cells: list[str]) -> bool:
    if titles.says(title, "something else"):
        return False
    if _holds_morphology(title, cells) or (titles.names_diagnosis(title) and titles.says(title, "histology")):
        return True  # even if it is empty so far, or in words that have to be asked about
    understood = sum(meaning_of(cell) is not None and words(cell) != "other" for cell in cells)
    return understood > (0 if titles.hints_at_diagnosis(title) else len(cells) / 2)


def _less_hidden_opinions(chosen: list[str], rows: Sequence[Row]) -> list[str]:
    """A plain "diagnosis" that histology contradicts about melanoma is an opinion, and fills none of its gaps."""

    def says_melanoma(title: str, row: Row) -> bool | None:
        found = [meaning_of(claim.text) for claim in Columns((), (title,)).claims(row)]
        return found[0].diagnosis == "melanoma" if found and found[0] and found[0].diagnosis else None

    proven = [title for title in chosen if standing_of(title) == HISTOLOGY]
    pairs = ((title, proof) for title in chosen if title not in proven for proof in proven)
    contradicted = any(
        {says_melanoma(a, row), says_melanoma(b, row)} == {True, False} for a, b in pairs for row in rows
    )
    return proven if contradicted else chosen
