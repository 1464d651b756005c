"""The lesions that best show each point of the atlas and the lesson."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from propcache import cached_property
from scipy.spatial.distance import cdist

from melanalysis.colour.names import COLOURS, PRESENT, UNNAMED
from melanalysis.features.catalogue import MEASURED
from melanalysis.features.measuring import with_uncertain_border
from melanalysis.teaching.cases import Case
from melanalysis.teaching.evidence import MANY, shown
from melanalysis.teaching.picks import Pick

_MOST_UNCLEAR = 0.35
_LEAST_SHARPNESS = 0.27
_LEAST_WIDTH = 100
"""Of the lesion, in the photograph's own pixels."""
_MISTAKEN_FOR = {"white": ("red", "light brown"), "red": ("dark brown", "light brown"), "black": ("dark brown",)}
_TRACE = 0.005
_MOST_GLARE = 0.1


@dataclass(frozen=True, eq=False)
class Example:
    case: Case
    shares: np.ndarray
    """As ``Naming.shares``: by all the networks together, then by each."""
    sharpness: float
    bleached: float
    pick: Pick = field(default_factory=Pick)

    def share(self, colour: str) -> float:
        return float(self.shares[0, COLOURS.index(colour)])

    def surely_shows(self, colour: str) -> bool:
        """By the teacher's word, or else by every network's."""
        if self.pick.colours is not None:
            return colour in self.pick.colours
        if colour == "white" and (self.bleached < PRESENT or self._may_be_sheen):
            return False
        return bool(self.shares[:, COLOURS.index(colour)].min() >= PRESENT)

    def surely_lacks(self, colour: str) -> bool:
        if self.pick.colours is not None:
            found = replace(self, pick=Pick())
            return colour not in self.pick.colours and (found.surely_shows(colour) or found.surely_lacks(colour))
        return bool(self.shares[:, COLOURS.index(colour)].max() < _TRACE and self.unclear < 0.2)

    @property
    def _may_be_sheen(self) -> bool:
        """White is certain where it is most of a lesion, or where there is little glare and dark pigment beside it."""
        beside = self.share("dark brown") + self.share("blue-grey") + self.share("black")
        return self.share("white") < 0.5 and (self.shares[0, -1] > _MOST_GLARE or beside < max(0.25, self.share("red")))

    @property
    def colours(self) -> list[str]:
        """Those that it surely shows, the widest first."""
        return sorted(filter(self.surely_shows, COLOURS), key=self.share, reverse=True)

    @property
    def doubtful(self) -> list[str]:
        """Those that cover enough of it, though not by every network."""
        found = (colour for colour in COLOURS if self.share(colour) >= PRESENT and self.pick.colours is None)
        return [colour for colour in found if not self.surely_shows(colour)]

    @property
    def variety(self) -> float:
        """The entropy of the colours that it surely shows."""
        shares = np.maximum([self.share(colour) for colour in self.colours], PRESENT)
        return float(-(shares / shares.sum()) @ np.log(shares / shares.sum()))

    @cached_property
    def has_uncertain_border(self) -> bool:
        return bool(with_uncertain_border([self.case.lesion]))

    @property
    def unclear(self) -> float:
        """The share of it that has no name, or is hidden."""
        unnamed, hidden = self.shares[0, UNNAMED:]
        return float(hidden + unnamed * (1 - hidden))

    @property
    def clear(self) -> bool:
        """Whether it is fit to teach from: large, sharp, mostly named, in one piece and with skin around it."""
        lesion, measured = self.case.lesion, self.case.lesion.measurement
        width = math.sqrt(4 / math.pi * measured.cover * math.prod(lesion.size))
        crisp = self.case.lesion.synthetic or (width >= _LEAST_WIDTH and self.sharpness >= _LEAST_SHARPNESS)
        named = self.unclear < _MOST_UNCLEAR and bool(self.colours)
        fit = crisp and named and measured.parts == 1 and measured.cover < 0.6
        pale = lesion.border_kind == "automatic" and self.share("white") > 0.5  # as round an ear or a fingertip
        astray = pale or self.has_uncertain_border
        return (fit and not astray) or self.pick.use == "example"

    def feature(self, code: str) -> float:
        return float(self.case.lesion.measurement.features[MEASURED.index(code)])


class Pool:
    """Hands out clear examples, and no patient twice."""

    def __init__(self, examples: Iterable[Example]) -> None:
        self.left = [example for example in examples if example.clear]

    def take(
        self,
        melanoma: bool,
        merit: Callable[[Example], float],
        suits: Callable[[Example], bool] = lambda example: True,
    ) -> list[Example]:
        """The best of a class that suits, or nothing."""
        own = [example for example in self.left if example.case.melanoma == melanoma and suits(example)]
        chosen = [max(own, key=merit)] if own else []
        self._remove(chosen)
        return chosen

    def showing(self, colour: str, melanoma: bool) -> list[Example]:
        """The teacher's choice first; then where the networks agree, it is broad, and nothing could mimic it."""

        def merit(example: Example) -> float:
            shares, hidden = example.shares[:, COLOURS.index(colour)], example.shares[0, -1]
            agreement = shares.min() / max(shares.max(), PRESENT)
            doubt = 3 * hidden + 3 * sum(map(example.share, _MISTAKEN_FOR.get(colour, ())))
            return 20 * (example.pick.use == "example") + agreement + min(shares.min(), 0.5) - doubt

        def suits(example: Example) -> bool:
            ruddy_brown = colour == "red" and example.share("dark brown") > 0.25 and example.pick.use != "example"
            return example.surely_shows(colour) and not ruddy_brown

        return self.take(melanoma, merit, suits)

    def lacking(self, colour: str) -> list[Example]:
        """A melanoma without the colour: the most fully named, so that the colour cannot be hiding."""
        return self.take(True, lambda example: -example.unclear, lambda example: example.surely_lacks(colour))

    def look_alikes(self) -> list[Example]:
        """The melanoma and the other lesion that are nearest in their named colours, lightness and mean colour."""
        sides = [[example for example in self.left if example.case.melanoma == side] for side in (True, False)]
        if not all(sides):
            return []
        distances = cdist(*([_place(example) for example in side] for side in sides), "cityblock")
        distances[np.equal.outer(*([example.case.group for example in side] for side in sides))] = np.inf
        first, second = np.unravel_index(distances.argmin(), distances.shape)
        pair = [sides[0][first], sides[1][second]] if np.isfinite(distances.min()) else []
        self._remove(pair)
        return pair

    def _remove(self, chosen: Sequence[Example]) -> None:
        groups = {example.case.group for example in chosen}
        self.left = [example for example in self.left if example.case.group not in groups]


def holding(pool: Sequence[Example], colour: str, melanoma: bool) -> list[Example]:
    """All that the class's bar counts for a colour, or for ``MANY``. Those with most of it come first."""
    place = (*COLOURS, MANY).index(colour)
    holders = [x for x in pool if x.case.melanoma == melanoma and shown(x.shares[0])[place]]
    return sorted(holders, key=lambda x: -(x.variety if colour == MANY else x.share(colour)))


def _place(example: Example) -> np.ndarray:
    return np.r_[example.shares[0, : UNNAMED + 1] / 2, [example.feature(code) / 50 for code in ("F16", "F17", "F18")]]
