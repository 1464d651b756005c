"""The lesions that best show each point of the atlas and the lesson."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from melanalysis.colour.names import COLOURS, UNNAMED
from melanalysis.features.catalogue import MEASURED
from melanalysis.teaching.cases import Case
from melanalysis.teaching.evidence import MANY, shown
from melanalysis.teaching.named_colours import PRESENT

_MOST_UNCLEAR = 0.45


@dataclass(frozen=True, eq=False)
class Example:
    case: Case
    shares: np.ndarray
    """(nudges, 8), as ``Naming.shares``."""

    def share(self, colour: str) -> float:
        return float(self.shares[0, COLOURS.index(colour)])

    def surely(self, colour: str) -> float:
        """The least that any of the changed definitions gives."""
        return float(self.shares[:, COLOURS.index(colour)].min())

    @property
    def variety(self) -> float:
        """The entropy of its named colours."""
        named = self.shares[0, :UNNAMED]
        return float(-(named * np.log(named + 1e-9)).sum())

    @property
    def clear(self) -> bool:
        """Whether it is fit to teach from: mostly named, little hidden, in one piece and with skin around it."""
        measured = self.case.lesion.measurement
        return self.shares[0, UNNAMED:].sum() < _MOST_UNCLEAR and measured.parts == 1 and measured.cover < 0.6

    def feature(self, code: str) -> float:
        return float(self.case.lesion.measurement.features[MEASURED.index(code)])


def best(pool: Sequence[Example], melanoma: bool, merit: Callable[[Example], float], count: int = 1) -> list[Example]:
    """The highest in merit of one class, from different groups. Clear photographs come first."""
    own = sorted((x for x in pool if x.case.melanoma == melanoma), key=lambda x: (not x.clear, -merit(x)))
    firsts: dict[str, Example] = {}
    for example in own:
        firsts.setdefault(example.case.group, example)
    return list(firsts.values())[:count]


def showing(pool: Sequence[Example], colour: str, melanoma: bool, count: int) -> list[Example]:
    """Lesions that show the colour under every changed definition, best where it has others beside it."""
    holders = [example for example in pool if example.surely(colour) >= PRESENT]
    return best(holders, melanoma, lambda example: -abs(example.surely(colour) - 0.5), count)


def holding(pool: Sequence[Example], colour: str, melanoma: bool) -> list[Example]:
    """All that the class's bar counts for a colour, or for ``MANY``. Those with most of it come first."""
    place = (*COLOURS, MANY).index(colour)
    holders = [x for x in pool if x.case.melanoma == melanoma and shown(x.shares[0])[place]]
    return sorted(holders, key=lambda x: -(x.variety if colour == MANY else x.share(colour)))


def lacking(pool: Sequence[Example], colour: str) -> list[Example]:
    """A melanoma without the colour, if there is one: the most fully named, so that the colour cannot be hiding."""
    place = COLOURS.index(colour)
    return best([x for x in pool if x.shares[:, place].max() < 0.01], True, lambda x: -x.shares[0, UNNAMED:].sum())


def look_alikes(pool: Sequence[Example], count: int = 3) -> list[tuple[Example, Example]]:
    """Melanomas, each with the other lesion nearest to it in colour: the closest pairs, and no group twice.

    The distance adds the share of the area that is named differently to the gap in mean lightness and colour.
    """
    melanomas, others = ([x for x in pool if x.case.melanoma == side] for side in (True, False))
    melanomas = [example for example in melanomas if example.clear] or melanomas
    if not melanomas or not others:
        return []
    places = np.array([_place(example) for example in others])
    nearest = []
    for melanoma in melanomas:
        distances = np.abs(places - _place(melanoma)).sum(axis=1)
        nearest.append((float(distances.min()), melanoma, others[int(distances.argmin())]))
    pairs, used = [], set[str]()
    for _, melanoma, other in sorted(nearest, key=lambda entry: entry[0]):
        if not used & (groups := {melanoma.case.group, other.case.group}):
            pairs.append((melanoma, other))
            used |= groups
    return pairs[:count]


def _place(example: Example) -> np.ndarray:
    return np.r_[example.shares[0, : UNNAMED + 1] / 2, [example.feature(code) / 50 for code in ("F16", "F17", "F18")]]
