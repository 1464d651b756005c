"""A lesion as a class uses it: its diagnosis, its colours, and how easily those would mislead."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
from propcache import cached_property
from scipy.spatial.distance import cdist

from melanalysis.colour.names import COLOURS, PRESENT, UNNAMED
from melanalysis.features.catalogue import MEASURED
from melanalysis.features.measuring import MeasuredLesion, with_uncertain_border
from melanalysis.imaging import outlines
from melanalysis.imaging.borders import automatic_borders
from melanalysis.progress import Progress, silent
from melanalysis.teaching.differential import Diagnosis, diagnosis_of
from melanalysis.teaching.named_colours import Colouring, colourings
from melanalysis.teaching.picks import Pick

LEVELS = ("easy", "medium", "hard")

_NEIGHBOURS = 3
_COUNTED = 0.08
_LEAST_SHARPNESS = 0.27
_LEAST_WIDTH = 100
"""Of the lesion, in the photograph's own pixels."""


@dataclass(frozen=True, eq=False)
class Case:
    lesion: MeasuredLesion
    colouring: Colouring
    has_doubtful_border: bool
    lot: float
    """From 0 to 1, by the seed. It decides between cases that are equally good."""
    margin: float = 0
    """How much nearer it is in colour to lesions of its own diagnosis than to others."""
    level: str = "medium"
    """Its third of its diagnosis, by ``margin``."""
    pick: Pick = field(default_factory=Pick)
    part: str = ""
    """In the quiz: ``before``, ``practice`` or ``after``."""

    @property
    def id(self) -> str:
        return self.lesion.id

    @property
    def group(self) -> str:
        return self.lesion.group

    @property
    def melanoma(self) -> bool:
        return self.lesion.melanoma

    @cached_property
    def diagnosis(self) -> Diagnosis:
        return diagnosis_of(self.lesion)

    def share(self, colour: str) -> float:
        """As the naming measures it."""
        return float(self.colouring.shares[0, COLOURS.index(colour)])

    @cached_property
    def colours(self) -> list[str]:
        """Those that the teacher sees in it, or else those that are plain. The widest comes first."""
        found = [colour for colour in self.colouring.patches if colour not in self.diagnosis.unlabelled]
        return sorted(found if self.pick.colours is None else self.pick.colours, key=self.share, reverse=True)

    def points_at(self, colour: str) -> bool:
        """Whether it has a label of this colour."""
        patch, placed = self.colouring.patches.get(colour), [label[0] for label in self.pick.labels]
        return colour in self.colours and (colour in placed or bool(patch and patch.point))

    @property
    def possible_colours(self) -> set[str]:
        """With those that the naming finds, though they are not plain."""
        found = (colour for colour in COLOURS if self.share(colour) >= PRESENT and self.pick.colours is None)
        return {*self.colours, *found}

    @property
    def colour_count(self) -> int:
        """Its ``colours``, and any that every naming finds but white, which may be a gap of skin.

        To count them is safer than to name them.
        """
        least = zip(COLOURS, self.colouring.shares.min(axis=0), strict=False)
        agreed = (colour for colour, share in least if share >= _COUNTED and colour != "white")
        return len({*self.colours, *(agreed if self.pick.colours is None else ())})

    @property
    def hidden(self) -> float:
        """The share of it that is under glare, hair or ink."""
        return float(self.colouring.shares[0, -1])

    @cached_property
    def fit(self) -> bool:
        """Whether it can be asked about: it is not mostly hidden, and the crop surely holds it."""
        return self.hidden < 0.5 and not self.has_doubtful_border

    @cached_property
    def whole(self) -> bool:
        """Whether it can also be taught from: it is in one piece, with skin around it and little on it."""
        measured = self.lesion.measurement
        astray = self.lesion.border_kind == "automatic" and self.share("white") > 0.5  # as round an ear or a fingertip
        return self.fit and measured.parts == 1 and measured.cover < 0.75 and self.hidden < 0.35 and not astray

    @cached_property
    def clear(self) -> bool:
        """Whether it is large and sharp as well. Such a one is always preferred."""
        width = math.sqrt(4 / math.pi * self.lesion.measurement.cover * math.prod(self.lesion.size))
        crisp = self.lesion.synthetic or (width >= _LEAST_WIDTH and self.colouring.sharpness >= _LEAST_SHARPNESS)
        return self.whole and crisp

    def feature(self, code: str) -> float:
        return float(self.lesion.measurement.features[MEASURED.index(code)])

    @cached_property
    def colour_place(self) -> np.ndarray:
        """Its named colours' shares, its plain patches, and its mean colour against the skin."""
        patches = [0.1 * (colour in self.colouring.patches) for colour in COLOURS]
        mean = [self.feature(code) / 50 for code in ("F16", "F17", "F18")]
        return np.r_[self.colouring.shares[0, : UNNAMED + 1] / 2, patches, mean]


def seeded_draw(seed: int, *words: str) -> float:
    """From 0 to 1, and the same whatever else is drawn."""
    return int.from_bytes(hashlib.sha256(repr((seed, words)).encode()).digest()[:6]) / 256**6


def off_centre(lesions: Sequence[MeasuredLesion]) -> set[MeasuredLesion]:
    """Those whose unreviewed border misses the middle of the photograph. It may be round a neighbour."""
    waiting = [lesion for lesion in lesions if lesion.needs_border]
    found = (outlines.unpacked(x.outline) for x in automatic_borders([lesion.border_request for lesion in waiting]))
    return {
        x for x, own in zip(waiting, found, strict=True) if max(own.min(axis=0)) > 0.5 or min(own.max(axis=0)) < 0.5
    }


def cases_of(lesions: Sequence[MeasuredLesion], kind: str, seed: int, progress: Progress = silent) -> list[Case]:
    """Not yet ``graded``."""
    doubtful, aside = with_uncertain_border(lesions), off_centre(lesions)
    if len(aside) < 0.3 * sum(lesion.needs_border for lesion in lesions):  # or else this photographer does not centre
        doubtful |= aside
    found = zip(lesions, colourings(lesions, kind, progress), strict=True)
    return [Case(x, colouring, x in doubtful, seeded_draw(seed, "lot", x.id)) for x, colouring in found]


def colour_distances(first: Sequence[Case], second: Sequence[Case]) -> np.ndarray:
    """(first, second), and infinite within one patient."""
    distances = cdist(*([case.colour_place for case in side] for side in (first, second)), "cityblock")
    groups = np.unique([case.group for case in (*first, *second)], return_inverse=True)[1]
    distances[np.equal.outer(groups[: len(first)], groups[len(first) :])] = np.inf
    return distances


def graded(cases: Sequence[Case]) -> list[Case]:
    """The same cases, each with its margin and level."""
    codes, margins, thirds = np.array([x.diagnosis.code for x in cases]), np.zeros(len(cases)), np.ones(len(cases), int)
    for code in np.unique(codes):
        own = codes == code
        distances = colour_distances(list(compress(cases, own)), cases)
        margins[own] = _nearness(distances[:, ~own]) - _nearness(distances[:, own])
        thirds[own] = 3 * np.argsort(np.argsort(-margins[own], kind="stable")) // own.sum()
    grades = zip(cases, margins.tolist(), thirds, strict=True)
    return [replace(case, margin=margin, level=LEVELS[third]) for case, margin, third in grades]


def _nearness(distances: np.ndarray) -> np.ndarray:
    """Each row's mean distance to its nearest few. Where there are too few, the rest count as far."""
    padded = np.c_[np.minimum(distances, 2), np.full((len(distances), _NEIGHBOURS), 2)]
    return np.partition(padded, _NEIGHBOURS - 1)[:, :_NEIGHBOURS].mean(axis=1)
