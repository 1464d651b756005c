"""Which lesion stands where in the atlas and the lesson. None stands in two places."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from melanalysis.colour.names import COLOURS
from melanalysis.teaching.examples import Example, Pool
from melanalysis.teaching.lesson_text import Step

_LOOK_ALIKES = 3

_WANTED: dict[str, list[tuple[bool, Callable[[Example], float]]]] = {
    "light": [(False, lambda x: x.share("light brown"))],
    "bins": [(True, lambda x: len(x.case.lesion.histogram.populated(x.case.lesion.settings.populated_percent)))],
    "variegation": [(True, lambda x: x.variety), (False, lambda x: -x.variety - len(x.doubtful) - x.unclear)],
    "shape": [(True, lambda x: x.feature("F2")), (False, lambda x: -x.feature("F2"))],
    "failures": [(False, lambda x: x.case.margin), (True, lambda x: -x.case.margin)],
    "unseen": [(False, lambda x: -abs(x.case.margin))],
    "threshold": [(True, lambda x: -abs(x.case.margin))],
    "": [],
}
"""For each exercise, its lesions: whether a melanoma, and what makes one best."""


@dataclass(frozen=True)
class Selection:
    showing: dict[str, list[Example]]
    """By colour: up to two melanomas, and one other lesion."""
    lacking: dict[str, list[Example]]
    look_alikes: list[list[Example]]
    steps: list[list[Example]]
    """For each step of the lesson. Empty where too few are left."""

    @classmethod
    def of(cls, examples: Sequence[Example], steps: Sequence[Step]) -> "Selection":
        """In order of need, since a small data set runs out: a melanoma for each colour, the lesson, then the rest."""
        pool = Pool(examples)
        rarest_first = sorted(COLOURS, key=lambda colour: sum(x.surely_shows(colour) for x in pool.left))
        showing = {colour: pool.showing(colour, True) for colour in rarest_first}
        for_steps = []
        for wanted in (_WANTED[step.exercise] for step in steps):
            taken = [x for side, merit in wanted for x in pool.take(side, merit, lambda x: x.pick.use != "example")]
            for_steps.append(taken if len(taken) == len(wanted) else [])
        for melanoma in (True, False):
            for colour in rarest_first:
                showing[colour] += pool.showing(colour, melanoma)
        for example in [x for x in pool.left if x.pick.use == "example" and x.colours]:
            showing[example.colours[0]] += pool.take(example.case.melanoma, lambda x: 0, partial(operator.is_, example))
        lacking = {colour: pool.lacking(colour) for colour in COLOURS}
        pairs = [pair for _ in range(_LOOK_ALIKES) if (pair := pool.look_alikes())]
        return cls(showing, lacking, pairs, for_steps)

    def examples(self) -> list[Example]:
        return list(chain(*self.showing.values(), *self.lacking.values(), *self.look_alikes, *self.steps))
