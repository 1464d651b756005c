"""What an addition changes: the difference between the data set now and the one that would be stored."""

from collections.abc import Iterator, Mapping

from melanalysis.datasets import names
from melanalysis.datasets.dataset import NO_DIAGNOSIS, Dataset
from melanalysis.datasets.diagnoses import covered_by
from melanalysis.datasets.labelling import FOLDER
from melanalysis.datasets.photograph import Photograph
from melanalysis.datasets.titles import HISTOLOGY
from melanalysis.imaging.lesion import Lesion

NEW, PRESENT, CORRECTED, CONFLICT = CHANGES = ("new", "already here", "corrected", "in conflict")
BOTH_KEPT = "Another photograph here has this name. Both are kept."
_MOST_DETAILS = 4


def changes(
    before: Dataset,
    after: Dataset,
    more: Dataset,
    came: Mapping[str, str],
    namesakes: Mapping[str, str],
    stale: Mapping[str, str],
) -> Iterator[tuple[str, str, str]]:
    """Each lesion that came or changes, with one of ``CHANGES`` and the details.

    Parameters
    ----------
    before, after, more
        The data set now; as it would be; and the files that are added.
    came, namesakes
        By id in ``more``, the ids of the photographs here that are the same, and of those that only share its name.
    stale
        As in ``Addition``.
    """
    old, photographs = before.ungrouped, {photograph.id: photograph for photograph in after.photographs}
    again = {ours: more.of_either_kind[theirs] for theirs, ours in came.items()}
    versions = {photograph.file.sha256 for photograph in more.photographs if photograph.id in namesakes}
    unlisted = {
        title
        for columns in after.columns().values()
        for title in (*columns.images, *columns.diagnosis, columns.patient or "")
    }
    last = max((table.batch for table in after.tables.values()), default=0)
    latest = {key for key, table in after.tables.items() if table.batch == last and more.tables}
    by_hand = after.settled("diagnosis")
    for key, lesion in after.of_either_kind.items():
        if key not in old:
            if lesion.photograph.sha256 in versions:
                yield lesion.name, CONFLICT, BOTH_KEPT
            else:
                yield lesion.name, NEW, lesion.diagnosis or NO_DIAGNOSIS
            continue
        differences = differences_of(old[key], lesion) + _cells(before.rows[key], after.rows[key], unlisted)
        if len(differences) > _MOST_DETAILS:
            differences[_MOST_DETAILS:] = [f"and {len(differences) - _MOST_DETAILS} more"]
        conflict = _conflict(old[key], lesion, again.get(key), bool(more.key))
        if not conflict and key in stale:
            conflict = f"Its row still says “{stale[key]}”, as before it was corrected to “{lesion.label}”. "
            conflict += "To go back, add a sheet of that row alone."
        seen_before = key in by_hand and lesion.label == old[key].label
        if not (conflict or seen_before or more.key) and key in photographs:
            conflict = _overruled(after, photographs[key], lesion, latest, again.get(key), key in by_hand)
        if conflict:
            yield lesion.name, CONFLICT, " ".join([conflict, "; ".join(differences)]).strip()
        elif differences:
            yield lesion.name, CORRECTED, "; ".join(differences)
        elif key in again:
            yield lesion.name, PRESENT, ""
    for key in old.keys() - after.of_either_kind.keys():
        yield old[key].name, CORRECTED, "taken out, with the photograph that it was drawn on"


def differences_of(old: Lesion, new: Lesion) -> list[str]:
    """In its diagnosis, its files and its patient."""
    found = []
    if (old.diagnosis, old.stage) != (new.diagnosis, new.stage):
        unread = f"“{new.label}”, not understood" if new.label else NO_DIAGNOSIS
        then, now = (f"{x.diagnosis} {x.stage}".strip() if x.diagnosis else "" for x in (old, new))
        found.append(f"{then or NO_DIAGNOSIS} → {now or unread}")
    if old.photograph.sha256 != new.photograph.sha256:
        found.append("photograph replaced" + (", and its mask dropped" if old.mask and not new.mask else ""))
    elif (old.mask and old.mask.sha256) != (new.mask and new.mask.sha256):
        found.append("mask added")
    if old.patient != new.patient:
        found.append(f"patient: {old.patient or 'none'} → {new.patient or 'none'}")
    return found


def _cells(old: Mapping[str, str], new: Mapping[str, str], unlisted: set[str]) -> list[str]:
    """A cell that gives the diagnosis is not listed: what matters is whether the diagnosis follows it."""
    if old == new:
        return []
    changed = [title for title in {**old, **new} if old.get(title, "") != new.get(title, "") and title not in unlisted]
    return [
        f"{title}: {old.get(title) or 'empty'} → {new.get(title) or 'empty'}"
        for title in changed
        if not names.has_picture_extension(old.get(title, ""))
    ]


def _conflict(old: Lesion, new: Lesion, came: Lesion | None, from_export: bool) -> str:
    if new.disputed and not old.disputed:
        return f"The files now contradict each other: {new.label}."
    if came and came.mask and new.mask and came.mask.sha256 != new.mask.sha256:
        return "It comes with another mask. The one here is kept."
    if (
        came
        and from_export
        and (came.diagnosis, came.border, came.excluded) != (old.diagnosis, old.border, old.excluded)
    ):
        other = came.diagnosis or NO_DIAGNOSIS if came.diagnosis != old.diagnosis else "other edits"
        return f"The export has {other}. What is here ({old.diagnosis or NO_DIAGNOSIS}) is kept."
    return ""


def _overruled(
    after: Dataset, photograph: Photograph, lesion: Lesion, tables: set[str], came: Lesion | None, by_hand: bool
) -> str:
    """What the new files say of its diagnosis to no effect, and what stands in the way."""
    labelling = after.labellings[photograph.origin]
    said = labelling.said_by(photograph, tables) or ([came.label] if came and came.label else [])
    for text in said if lesion.diagnosis else ():
        meaning = labelling.meaning(text)
        if meaning and not meaning.fits.isdisjoint(covered_by(lesion.diagnosis or "")):
            continue
        if by_hand:
            return f"These files say “{text}”. Your own correction ({lesion.diagnosis}) stands."
        winner = labelling.verdicts[photograph.id].claim
        if winner and (meaning or text not in labelling.said_beside(photograph, winner)):
            whose = (
                "Its folder"
                if winner.source == FOLDER
                else "Histology"
                if winner.standing == HISTOLOGY
                else f"“{winner.source}”"
            )
            return f"These files say “{text}”. {whose} says “{winner.text}”, which stands."
    return ""
