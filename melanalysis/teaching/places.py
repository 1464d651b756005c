"""The places for lesions in the atlas, the lesson and the quiz, and what makes a lesion best for each."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice

from melanalysis.colour.names import COLOURS
from melanalysis.errors import MelanalysisError
from melanalysis.teaching.cases import LEVELS, Case, colour_distances, seeded_draw
from melanalysis.teaching.differential import Diagnosis
from melanalysis.teaching.lesson_text import Step

PARTS = {"before": "Test before", "practice": "Practice", "after": "Test after"}
DIFFICULTIES = ("mixed", *LEVELS)
FEWEST_CASES, MOST_CASES = 8, 300
ROUND = 10
SIDE_BY_SIDE = 3
"""So many of a colour's photographs are seen at once. Any more are each of another diagnosis."""

_MOST_OF_A_COLOUR = 6
_USUAL = 0.05
_FEWEST_PAIRS, _MOST_PAIRS = 3, 6

Merit = Callable[[Case, Sequence[Case]], tuple[float, ...] | None]
"""Of a case, beside the others of its section: the higher the better, or None if it does not suit."""


@dataclass(frozen=True)
class Place:
    section: str
    """One of ``PARTS`` or of ``COLOURS``, or such as "pair 0" or "step 0"."""
    merit: Merit
    diagnosis: Diagnosis | None = None
    """The one that is tried first."""


def require_choices(count: int, difficulty: str) -> None:
    if difficulty not in DIFFICULTIES:
        raise MelanalysisError(f"There is no difficulty “{difficulty}”. Choose from: {', '.join(DIFFICULTIES)}.")
    if not FEWEST_CASES <= count <= MOST_CASES:
        raise MelanalysisError(f"A quiz has from {FEWEST_CASES} to {MOST_CASES} cases, not {count}.")


def quiz_places(supply: Mapping[Diagnosis, int], count: int, difficulty: str, seed: int) -> list[Place]:
    """In the order in which they are asked. The two tests are alike in diagnoses and levels.

    Parameters
    ----------
    supply
        How many patients each diagnosis has left. There are at least ``count`` in all.
    """
    # A diagnosis that is tested must be left for practice too.
    tested = _apportioned({x: max(0, (n - 1) // 2) for x, n in supply.items()}, min(ROUND, count // 4), seed)
    tested = tested if len(tested) >= 4 and len(set(tested)) > 1 else []
    practised = _apportioned(Counter(supply) - Counter(2 * tested), count - 2 * len(tested), seed, each=True)
    places = []
    for part, diagnoses in zip(PARTS, (tested, practised, tested), strict=True):
        levels = cycle(("medium", "easy", "hard") if difficulty == "mixed" else (difficulty,))
        own = [
            Place(part, partial(_as_question, level, difficulty, seeded_draw(seed, part, str(number))), diagnosis)
            for number, (diagnosis, level) in enumerate(zip(diagnoses, levels, strict=False))
        ]
        places += [own[n] for n in sorted(range(len(own)), key=lambda n: seeded_draw(seed, "order", part, str(n)))]
    return places


def _apportioned(supply: Mapping[Diagnosis, int], count: int, seed: int, each: bool = False) -> list[Diagnosis]:
    """By Sainte-Laguë's method; after one of ``each``, if so asked.

    No share is exact, or the last answers could be had by counting.
    """
    sides = {side: sum(x.share for x in supply if x.needs_biopsy == side) for side in (True, False)}
    weights = {x: x.share / sides[x.needs_biopsy] * (0.8 + 0.4 * seeded_draw(seed, "share", x.code)) for x in supply}
    seats = [
        (weights[x] / (2 * taken + 1) + 2 * (each and not taken), x)
        for x in supply
        for taken in range(min(count, supply[x]))
    ]
    return [diagnosis for _, diagnosis in sorted(seats, key=lambda seat: -seat[0])[:count]]


def _as_question(level: str, difficulty: str, turn: float, case: Case, _: Sequence[Case]) -> tuple[float, ...]:
    """Unless it is to be hard, one with a colour to point at comes first."""
    nearness, lot = -abs(LEVELS.index(case.level) - LEVELS.index(level)), (case.lot + turn) % 1
    teaches = level != "hard" and bool(case.colours)
    return (case.clear, nearness, teaches, lot) if difficulty == "mixed" else (nearness, case.clear, teaches, lot)


def atlas_places(cases: Sequence[Case], choices: Sequence[Diagnosis], steps: Sequence[Step]) -> list[Place]:
    """Those of the atlas and the lesson, in order of need, since a small data set runs out."""
    rarest_first = sorted(COLOURS, key=lambda colour: sum(colour in case.colours for case in cases))
    ranks = {colour: _ranked(colour, cases) for colour in COLOURS}

    def plates(numbers: range) -> list[Place]:
        return [Place(x, partial(_as_plate, x, ranks[x], n < SIDE_BY_SIDE)) for n in numbers for x in rarest_first]

    lesson = [
        (step.exercise, Place(f"step {number}", partial(_in_step, choices[0], leads, merit)))
        for number, step in enumerate(steps)
        for leads, merit in WANTED[step.exercise]
    ]
    pairs = _pair_places([case for case in cases if case.whole], choices)
    return [
        *(place for exercise, place in lesson if exercise == "variegation"),  # few lesions show many colours plainly
        *plates(range(2)),
        *pairs[:2],
        *(place for exercise, place in lesson if exercise != "variegation"),
        *plates(range(2, 3)),
        *pairs[2:],
        *plates(range(3, _MOST_OF_A_COLOUR)),
    ]


def _ranked(colour: str, cases: Sequence[Case]) -> list[Diagnosis]:
    """The diagnoses in which a colour is worth showing. Where it is rare and means nothing, it is likelier a mistake.

    Melanoma comes first; then those that it is a clue to, cancers first; then those that show it most often.
    """
    totals, showing = Counter(x.diagnosis for x in cases), Counter(x.diagnosis for x in cases if colour in x.colours)
    ranks = {
        x: (x.code == "melanoma", colour in x.colours, colour in x.colours and x.cancer, showing[x] / total)
        for x, total in totals.items()
    }
    usual = [
        x for x, (*is_clue, rate) in ranks.items() if any(is_clue) or rate >= _USUAL or len(totals) <= SIDE_BY_SIDE
    ]
    return sorted(usual, key=ranks.__getitem__, reverse=True)


def _as_plate(
    colour: str, ranked: Sequence[Diagnosis], is_needed: bool, case: Case, beside: Sequence[Case]
) -> tuple[float, ...] | None:
    """The first diagnosis that is not there yet; then a broad, unobscured patch.

    A plate that ``is_needed`` to fill the first row may repeat a diagnosis, or be blurred.
    """
    is_new = all(other.diagnosis is not case.diagnosis for other in beside)
    if not (
        case.diagnosis in ranked and case.points_at(colour) and (case.whole if is_needed else case.clear and is_new)
    ):
        return None
    patch = case.colouring.patches.get(colour)
    plainness = min(patch.share, 0.4) - case.hidden - (colour == "blue-grey") * patch.warmth / 50 if patch else 0
    return case.clear, is_new, -ranked.index(case.diagnosis), plainness


WANTED: dict[str, list[tuple[bool, Callable[[Case], float]]]] = {
    "light": [(False, lambda x: x.share("light brown") + ("light brown" in x.colours))],
    "variegation": [
        (True, lambda x: len(x.colours) + x.colour_count),
        (False, lambda x: bool(x.colours) - len(x.possible_colours)),
    ],
    "shape": [(True, lambda x: x.feature("F2")), (False, lambda x: -x.feature("F2"))],
    "failures": [(False, lambda x: -x.margin), (True, lambda x: -x.margin)],
    "unseen": [(False, lambda x: -abs(x.margin))],
    "threshold": [(True, lambda x: -abs(x.margin))],
    "": [],
}
"""For each exercise, its lesions: whether one has the leading diagnosis, which is melanoma if there is any, and what
makes it best."""


def _in_step(
    leading: Diagnosis, leads: bool, merit: Callable[[Case], float], case: Case, _: Sequence[Case]
) -> tuple[float, ...] | None:
    if not case.whole or (case.diagnosis is leading) != leads:
        return None
    return case.clear, not case.diagnosis.needs_biopsy, merit(case), case.lot


def _pair_places(cases: Sequence[Case], choices: Sequence[Diagnosis]) -> list[Place]:
    """Each mimic beside what it is mistaken for, the commonest first."""
    by_code = {x.code: x for x in choices}
    mimics = sorted((x for x in choices[1:] if x.like or len(choices) == 2), key=lambda x: -x.share)
    kinds = [(by_code.get(mimic.like, choices[0]), mimic) for mimic in mimics]
    places = []
    for number, pair in enumerate(islice(cycle(kinds), min(max(len(kinds), _FEWEST_PAIRS), _MOST_PAIRS))):
        sides = [[case for case in cases if case.diagnosis is diagnosis] for diagnosis in pair]
        sides = [[case for case in side if case.clear] or side for side in sides]
        if all(sides):
            distances = colour_distances(*sides)
            nearest = [*distances.min(axis=1), *distances.min(axis=0)]
            gaps = {case.id: gap for case, gap in zip((*sides[0], *sides[1]), nearest, strict=True)}
            places += [Place(f"pair {number}", partial(_in_pair, diagnosis, gaps), diagnosis) for diagnosis in pair]
    return places


def _in_pair(
    diagnosis: Diagnosis, gaps: Mapping[str, float], case: Case, beside: Sequence[Case]
) -> tuple[float, ...] | None:
    if case.diagnosis is not diagnosis or case.id not in gaps:
        return None
    gap = abs(case.colour_place - beside[0].colour_place).sum() if beside else gaps[case.id]
    # So that the pair also shows what tells them apart, a benign lesion is the better for being symmetrical.
    return bool(beside or case.colours), -gap - (not diagnosis.needs_biopsy) * case.feature("F2") / 100
