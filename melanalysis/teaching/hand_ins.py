"""Quizzes that were handed out, and the codes that residents hand in. reporting/lesson/scoring.js writes the codes.

A line is a name, a colon and ``MEL-quiz-resident-answers-check``. Each case has one letter of ``LETTERS``.
"""

import json
import re
import zlib
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path
from typing import NamedTuple

from filelock import BaseFileLock, FileLock

from melanalysis.errors import MelanalysisError, StaleError
from melanalysis.storage.workspace import read_whole, workspace, write_atomically
from melanalysis.teaching.course import Course

LETTERS = "ACDEFGHJKMNPQRTUVW"
"""By 9 x melanoma + 3 x sureness + action."""
UNANSWERED = "X"
SURENESS = ("guessing", "fairly sure", "certain")
ACTIONS = ("reassure", "monitor", "biopsy")

_CODE = re.compile(r"(.*?)\W*\bMEL-(\w{5})-(\w{4})-([A-Z-]+)-(\w{5})\W*", re.IGNORECASE)
_LONGEST_LINE = 400
_VERSION = 1


class Answer(NamedTuple):
    melanoma: bool
    sureness: str
    action: str


@dataclass
class HandIn:
    name: str
    letters: str

    @property
    def answers(self) -> dict[int, Answer]:
        """By the case's place in the quiz."""
        numbers = {place: LETTERS.index(letter) for place, letter in enumerate(self.letters) if letter != UNANSWERED}
        return {place: Answer(n >= 9, SURENESS[n // 3 % 3], ACTIONS[n % 3]) for place, n in numbers.items()}

    def continues(self, earlier: "HandIn") -> bool:
        return earlier.answers.items() < self.answers.items()


@dataclass
class Quiz:
    key: str
    made: str
    cases: list[tuple[str, str, bool]]
    """Each one's lesion id, part, and whether it is a melanoma."""
    hand_ins: dict[str, HandIn] = field(default_factory=dict)
    """By the random mark that each resident's browser chose."""

    @property
    def title(self) -> str:
        return f"Quiz {self.key}: {len(self.cases)} cases, made on {self.made}"


def quiz_of(course: Course) -> Quiz:
    """With nothing handed in."""
    return Quiz(course.key, date.today().isoformat(), [(case.id, case.part, case.melanoma) for case in course.cases])


def record_quiz(course: Course) -> None:
    """Remember its cases, so that its codes can be read after the teacher has changed the class."""
    with _locked():
        if not _path(course.key).exists():
            _write(quiz_of(course))


def recorded_quizzes() -> list[Quiz]:
    """The one that was last changed comes first."""
    paths = sorted(workspace("teaching", "quizzes").glob("*.json"), key=lambda path: -path.stat().st_mtime_ns)
    return [_read(path) for path in paths]


def hand_in(key: str, text: str) -> tuple[int, list[str]]:
    """Take a code from each line. Returns how many were taken, and why each other line was not."""
    taken, problems = 0, []
    with _locked():
        quiz = _read(_path(key))
        for line in filter(None, map(str.strip, text.splitlines())):
            try:
                _take(quiz, line)
                taken += 1
            except MelanalysisError as error:
                problems.append(f"“{line[:24]}{'…' if line[24:] else ''}”: {error}")
        _write(quiz)
    return taken, problems


def erase_results(seen: Quiz) -> None:
    """Unless more has been handed in since."""
    with _locked():
        if (quiz := _read(_path(seen.key))).hand_ins and quiz.hand_ins != seen.hand_ins:
            raise StaleError
        _write(Quiz(quiz.key, quiz.made, quiz.cases))


def check_of(key: str, resident: str, letters: str) -> str:
    return f"{zlib.crc32((key + resident + letters).encode()) % 16**5:05X}"


def _take(quiz: Quiz, line: str) -> None:
    if len(line) > _LONGEST_LINE or not (found := _CODE.fullmatch(re.sub("[\u2010-\u2015]", "-", line))):
        raise MelanalysisError("it holds no whole code. Give each resident's name and code on one line.")
    key, resident, letters, check = (part.upper().replace("-", "") for part in found.groups()[1:])
    if check != check_of(key, resident, letters):
        raise MelanalysisError("its code is mistyped or cut short. Ask for it again.")
    if key != quiz.key or len(letters) != len(quiz.cases) or not set(letters) <= {*LETTERS, UNANSWERED}:
        raise MelanalysisError(f"its code is from another pack, quiz {key}.")
    new, earlier = HandIn(" ".join(found[1].split()) or f"Resident {resident}", letters), quiz.hand_ins.get(resident)
    if earlier and not new.continues(earlier):
        raise MelanalysisError(f"it has been given already, by {earlier.name}.")
    if any(x.name.casefold() == new.name.casefold() for mark, x in quiz.hand_ins.items() if mark != resident):
        raise MelanalysisError("that name has handed in other answers. If these are two people, change one name.")
    quiz.hand_ins[resident] = new


def _locked() -> BaseFileLock:
    return FileLock(workspace("teaching") / "quizzes.lock")


def _write(quiz: Quiz) -> None:
    write_atomically(_path(quiz.key), json.dumps({"version": _VERSION, **asdict(quiz)}).encode())


def _read(path: Path) -> Quiz:
    try:
        saved = json.loads(read_whole(path))
        if saved["version"] > _VERSION:
            raise MelanalysisError(f"{path} is from a later release of melanalysis. Upgrade to open it.")
        hand_ins = {resident: HandIn(**own) for resident, own in saved["hand_ins"].items()}
        return Quiz(saved["key"], saved["made"], [tuple(case) for case in saved["cases"]], hand_ins)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise MelanalysisError(f"The class's results in {path} cannot be read. Delete it to start again.") from error


def _path(key: str) -> Path:
    return workspace("teaching", "quizzes") / f"{key}.json"
