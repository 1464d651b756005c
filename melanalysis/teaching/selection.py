"""Which lesion stands in which place. No patient stands in two.

The places are first filled as if the teacher had said nothing. The teacher's choices are then carried out one by one,
in the order in which they were made, and each touches only the places that it is about.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from melanalysis.colour.names import COLOURS
from melanalysis.teaching.cases import Case
from melanalysis.teaching.differential import Diagnosis
from melanalysis.teaching.lesson_text import Step
from melanalysis.teaching.places import FEWEST_CASES, MOST_CASES, PARTS, Place, atlas_places, quiz_places

_ATLAS_SHARE = 1 / 3
"""Of each diagnosis's patients, the atlas and the lesson may take so many before the quiz is drawn."""
_MOST_IN_RESERVE = 4
"""Where lesions run short, a tenth of them, or so many, are kept to replace those that the teacher takes out."""


class Selection:
    """The lesions of one class.

    Parameters
    ----------
    cases
        Those that may be drawn.
    choices, steps, count, difficulty, seed
        The diagnoses on offer, the lesson's steps, and what the quiz is to be like.
    is_complete
        Whether a case has all that the quiz shows. It is slow, so only a case that is about to be drawn is asked.
    """

    def __init__(
        self,
        cases: Sequence[Case],
        choices: Sequence[Diagnosis],
        steps: Sequence[Step],
        count: int,
        difficulty: str,
        seed: int,
        is_complete: Callable[[Case], object],
    ) -> None:
        self._is_complete = is_complete
        self._places = atlas_places(cases, choices, steps)
        self._held: dict[int, Case] = {}
        self._withdrawn: set[str] = set()
        self._cases: dict[Diagnosis, dict[str, Case]] = defaultdict(dict)
        for case in cases:
            self._cases[case.diagnosis][case.id] = case

        allowance = Counter({x: int(_ATLAS_SHARE * count) for x, count in self._supply().items()})
        for number in (atlas := range(len(self._places))):
            if taken := self._fill(number, [x for x in self._cases if allowance[x] > 0]):
                allowance[taken.diagnosis] -= 1
        left = len({case.group for case in cases} - self._taken())
        left -= min((left + len(self._held)) // 10, _MOST_IN_RESERVE, max(0, left - FEWEST_CASES))
        self._places += quiz_places(self._supply(), min(count, left), difficulty, seed)
        for number in (*range(len(atlas), len(self._places)), *atlas):
            if left and number not in self._held:
                left -= bool(self._fill(number, self._cases))

    def section(self, name: str) -> list[Case]:
        return [case for number, case in sorted(self._held.items()) if self._places[number].section == name]

    def sections(self) -> dict[str, list[Case]]:
        return {name: self.section(name) for name in dict.fromkeys(place.section for place in self._places)}

    def withdraw(self, group: str) -> None:
        """The patient leaves the class, and another takes their place if there is one.

        If there is none, a test takes a case from the practice, so that the two tests stay alike.
        """
        self._withdrawn.add(group)
        for number in self._vacate(group):
            place = self._places[number]
            is_empty = not self._fill(number, self._cases)
            if is_empty and place.section in ("before", "after") and (last := self._last_drawn(place.diagnosis)):
                self._held[number] = self._held.pop(last)

    def correct(self, case: Case) -> None:
        """Take the teacher's word on its colours. If it stood for a colour that it lacks, another takes its place."""
        if case.id in self._cases.get(case.diagnosis, ()):
            self._cases[case.diagnosis][case.id] = case
        for number in [number for number, held in self._held.items() if held.id == case.id]:
            self._held[number] = case
            if (section := self._places[number].section) in COLOURS and section not in case.colours:
                del self._held[number]
                self._fill(number, self._cases)

    def practise(self, case: Case) -> None:
        """In place of a case that was drawn; or if there is none, at the end."""
        if case.id in {x.id for x in self.section("practice")}:
            return
        self.withdraw(case.group)
        if last := self._last_drawn(case.diagnosis):
            self._held[last] = case
        elif sum(len(self.section(part)) for part in PARTS) < MOST_CASES:
            self._add("practice", case)

    def show(self, case: Case) -> None:
        """In the atlas: under its widest colour, unless it is there already."""
        if case.id not in {x.id for colour in COLOURS for x in self.section(colour)}:
            self.withdraw(case.group)
            self._add(next(iter(case.colours), max(COLOURS, key=case.share)), case)

    def _last_drawn(self, diagnosis: Diagnosis | None) -> int | None:
        """The place of the last practice case that the teacher did not choose: of this diagnosis, or else of any."""
        drawn = [n for n, x in self._held.items() if self._places[n].section == "practice" and x.pick.use != "always"]
        return max(drawn, key=lambda number: (self._held[number].diagnosis is diagnosis, number), default=None)

    def _add(self, section: str, case: Case) -> None:
        self._held[len(self._places)] = case
        self._places.append(Place(section, lambda *_: None))

    def _vacate(self, group: str) -> list[int]:
        numbers = [number for number, case in self._held.items() if case.group == group]
        for number in numbers:
            del self._held[number]
        return numbers

    def _taken(self) -> set[str]:
        return self._withdrawn | {case.group for case in self._held.values()}

    def _supply(self) -> dict[Diagnosis, int]:
        taken = self._taken()
        return {x: len({case.group for case in own.values()} - taken) for x, own in self._cases.items()}

    def _fill(self, number: int, diagnoses: Iterable[Diagnosis]) -> Case | None:
        """With the best that is free among these diagnoses, and of the place's own if there is one."""
        place, taken, diagnoses = self._places[number], self._taken(), list(diagnoses)
        beside = [] if place.section in PARTS else self.section(place.section)
        for among in ([x for x in diagnoses if x is place.diagnosis], diagnoses):
            free = (case for x in among for case in self._cases[x].values() if case.group not in taken)
            if merits := {case: merit for case in free if (merit := place.merit(case, beside))}:
                ranked = sorted(merits, key=merits.__getitem__, reverse=True)
                # If only some lacked a photograph, the lack would hint at the diagnosis.
                complete = filter(self._is_complete, ranked if place.section in PARTS else ())
                self._held[number] = next(complete, ranked[0])
                return self._held[number]
        return None
