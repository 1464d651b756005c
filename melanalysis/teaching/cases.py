"""Which lesions the quiz asks about. No patient comes twice, and the two tests are alike in difficulty."""

import hashlib
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import cycle, islice

import numpy as np

from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.models.thresholds import Rule
from melanalysis.teaching.picks import Pick

LEVELS = ("easy", "medium", "hard")
DIFFICULTIES = ("mixed", *LEVELS)
FEWEST_CASES, MOST_CASES = 8, 120


@dataclass(frozen=True, eq=False)
class Case:
    lesion: MeasuredLesion
    margin: float
    """Its held-out score, less its fold's threshold: above 0 the model calls it melanoma."""
    level: str
    """Its third of its class, by how far the model was on the right side."""
    part: str = ""
    """``before``, ``practice``, ``after``, or ``spare``: held back until a case of its kind is missed."""

    @property
    def melanoma(self) -> bool:
        return self.lesion.melanoma

    @property
    def group(self) -> str:
        return self.lesion.group

    @property
    def id(self) -> str:
        return self.lesion.id


def graded(evaluation: Evaluation) -> list[Case]:
    """Every compared lesion, in the cohort's order."""
    cohort, margins = evaluation.cohort, evaluation.scores.copy()
    for split in evaluation.splits:
        margins[split.test] -= split.fit.threshold(Rule())
    thirds = np.empty(len(margins), int)
    for own, sign in ((cohort.melanoma, -1), (~cohort.melanoma, 1)):
        thirds[own] = 3 * np.argsort(np.argsort(sign * margins[own], kind="stable")) // own.sum()
    return [Case(x, m, LEVELS[third]) for x, m, third in zip(cohort.lesions, margins.tolist(), thirds, strict=True)]


def seeded_draw(seed: int, *words: str) -> float:
    """From 0 to 1, and the same whatever else is drawn, so that a veto disturbs few other cases."""
    return int.from_bytes(hashlib.sha256(repr((seed, words)).encode()).digest()[:6]) / 256**6


def require_choices(count: int, difficulty: str) -> None:
    if difficulty not in DIFFICULTIES:
        raise MelanalysisError(f"There is no difficulty “{difficulty}”. Choose from: {', '.join(DIFFICULTIES)}.")
    if not FEWEST_CASES <= count <= MOST_CASES:
        raise MelanalysisError(f"A quiz has from {FEWEST_CASES} to {MOST_CASES} cases, not {count}.")


def draw_cases(
    cases: list[Case], clear: Container[str], count: int, difficulty: str, picks: Mapping[str, Pick], seed: int
) -> list[Case]:
    """Up to ``count`` of them, with their parts, shuffled. A third of each class's groups is left for the atlas.

    Within a level, those whose ids are in ``clear`` come first. A swap changes no other case.
    """
    require_choices(count, difficulty)
    drawn = [replace(case, part="practice") for case in cases if picks.get(case.id, Pick()).use == "always"]
    used, order = {case.group for case in drawn}, sorted(cases, key=lambda case: seeded_draw(seed, "draw", case.id))

    def nearest(candidates: Iterable[Case], level: str) -> Case | None:
        free = (case for case in candidates if case.group not in used)
        place = LEVELS.index(level)
        return min(free, key=lambda x: (abs(LEVELS.index(x.level) - place), x.id not in clear), default=None)

    # Never a fixed half, or the last answers could be had by counting.
    melanomas = round(count * (0.4 + 0.2 * seeded_draw(seed, "share")))
    for melanoma, wanted in ((True, melanomas), (False, count - melanomas)):
        own = [case for case in order if case.melanoma == melanoma]
        picked = sum(case.melanoma == melanoma for case in drawn)
        room = min(wanted - picked, 2 * len({case.group for case in own} - used) // 3)
        for part, level in _places(max(room, 0), difficulty):
            if case := nearest(own, level):
                used.add(case.group)
                drawn.append(replace(case, part=part))
    drawn.sort(key=lambda case: seeded_draw(seed, "order", case.id))
    swapped = {key for key, pick in picks.items() if pick.use in ("swapped", "example")}
    for place, old in enumerate(drawn):
        if old.id in swapped:
            alike = (case for case in order if case.melanoma == old.melanoma and case.id not in swapped)
            if case := nearest(alike, old.level):
                used.add(case.group)
                drawn[place] = replace(case, part=old.part)
    drawn = [case for case in drawn if case.id not in swapped]
    if len({case.melanoma for case in drawn if case.part == "before"}) < 2:
        drawn = [replace(case, part="practice") for case in drawn]
    if len({case.melanoma for case in drawn}) < 2:
        raise MelanalysisError("Too few lesions are left for a quiz: it needs melanomas and others. Veto fewer.")
    return drawn


def _places(count: int, difficulty: str) -> list[tuple[str, str]]:
    """The part and level of each of one class's cases. The tests are drawn in matched pairs."""
    levels = cycle(("medium", "easy", "hard") if difficulty == "mixed" else (difficulty,))
    pairs, spares = (count + 1) // 4, count // 8
    tests = [(part, level) for level in islice(levels, pairs) for part in ("before", "after")]
    return tests + list(zip(["practice"] * (count - 2 * pairs - spares) + ["spare"] * spares, levels, strict=False))
