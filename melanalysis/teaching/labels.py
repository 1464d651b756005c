"""The colours that are pointed out on a lesion: where its patches are plain, or where the teacher has clicked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from melanalysis.features.measurement import View
from melanalysis.imaging.morphology import bounds
from melanalysis.teaching.cases import Case
from melanalysis.teaching.patches import Patch


class Label(NamedTuple):
    colour: str
    word: str
    """The colour's name, or the shade of it that is seen here."""
    point: tuple[float, float] | None
    """Across and down, as fractions of the view. None if there is nowhere to point."""
    where: str = ""
    """In words, if it is small enough to have one place, or covers most of the lesion."""

    @property
    def phrase(self) -> str:
        return f"{self.word} {self.where}".strip()


def labels_of(case: Case, view: View) -> list[Label]:
    """One for each of the case's colours."""
    placed, labels = {colour: point for colour, *point in case.pick.labels}, []
    for colour in case.colours:
        if colour in placed:
            left, top, right, bottom = view.box
            point = (placed[colour][0] - left) / (right - left), (placed[colour][1] - top) / (bottom - top)
            labels.append(Label(colour, colour, point, _side(point, view)))
        elif patch := case.colouring.patches.get(colour):
            labels.append(Label(colour, _shade(colour, patch), patch.point, _where(patch, case.share(colour), view)))
        else:
            labels.append(Label(colour, colour, None))
    return labels


def _where(patch: Patch, named_share: float, view: View) -> str:
    if not patch.point:
        return ""
    if max(patch.share, named_share) < 0.2:
        return _side(patch.point, view)
    return "over most of it" if patch.share > 0.6 else ""


def _shade(colour: str, patch: Patch) -> str:
    if colour == "red" and (patch.lightness >= 46 or patch.warmth < 20):
        return "pink" if patch.lightness >= 55 else "pink-red"
    return "slate grey" if colour == "blue-grey" and patch.warmth > -3 else colour


def _side(point: Sequence[float], view: View) -> str:
    """Nothing where it is neither near the centre nor clearly away from it."""
    spans = np.array([(span.start, span.stop) for span in bounds(view.inside)[::-1]])
    offset = (np.multiply(point, view.inside.shape[::-1]) - spans.mean(axis=1)) / (np.ptp(spans, axis=1) / 2)
    distance = np.hypot(*offset)
    return "centrally" if distance < 0.2 else "off centre" if distance > 0.45 else ""
