"""Quizzes that were handed out, and the answers that residents have handed in to each."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from filelock import BaseFileLock, FileLock

from melanalysis.errors import MelanalysisError, StaleError
from melanalysis.imaging.lesion import Lesion
from melanalysis.storage.workspace import read_whole, workspace, write_atomically
from melanalysis.teaching.codes import CHOICES_OF_0_2, Answer, Code, answers_in_letters, lines_of, read_code
from melanalysis.teaching.course import Course
from melanalysis.teaching.differential import marks_of

_VERSION = 2


class Question(NamedTuple):
    id: str
    """The lesion's; or nothing, if it has been erased since."""
    part: str
    diagnosis: str
    marks: tuple[str, ...]
    """As ``differential.marks_of``."""


@dataclass(frozen=True)
class HandIn:
    name: str
    answers: tuple[Answer, ...]
    """By day. A case is asked at most once a day."""

    def with_more(self, answers: Iterable[Answer]) -> "HandIn":
        """An answer that is here already stands."""
        merged: dict[tuple[int, int], Answer] = {}
        for answer in (*self.answers, *answers):
            merged.setdefault((answer.day, answer.place), answer)
        return replace(self, answers=tuple(sorted(merged.values(), key=lambda answer: answer.day)))


@dataclass
class Quiz:
    key: str
    made: str
    choices: list[str]
    cases: list[Question]
    hand_ins: dict[str, HandIn] = field(default_factory=dict)
    """By ``Code.resident``."""

    @property
    def title(self) -> str:
        return f"Quiz {self.key}: {len(self.cases)} cases, made on {self.made}"

    def knowing(self, lesions: Mapping[str, Lesion]) -> "Quiz":
        """Where the pack knew a lesion only as no melanoma, its action is marked by what is known now."""
        cases = [
            case._replace(marks=marks_of(lesion))
            if "unmarked" in case.marks and (lesion := lesions.get(case.id)) and lesion.diagnosis
            else case
            for case in self.cases
        ]
        return replace(self, cases=cases)


class Taken(NamedTuple):
    quizzes: list[str]
    """For each code that was taken, its quiz's key."""
    problems: list[str]
    """Why each other line was not."""


def quiz_of(course: Course) -> Quiz:
    """With nothing handed in."""
    cases = [Question(x.id, x.part, x.diagnosis.code, marks_of(x.lesion)) for x in course.cases]
    return Quiz(course.key, date.today().isoformat(), [diagnosis.code for diagnosis in course.choices], cases)


def record_quiz(course: Course) -> None:
    """Remember its cases, so that its codes can be read after the teacher has changed the class."""
    with _locked():
        if not _path(course.key).exists():
            _write(quiz_of(course))


def recorded_quizzes() -> list[Quiz]:
    """The one that was last changed comes first."""
    paths = sorted(workspace("teaching", "quizzes").glob("*.json"), key=lambda path: -path.stat().st_mtime_ns)
    return [_read(path) for path in paths]


def hand_in(text: str, unrecorded: Iterable[Quiz] = ()) -> Taken:
    """Take a code from each line, into the quiz that it is from: any recorded one, or one of ``unrecorded``."""
    taken = Taken([], [])
    with _locked():
        quizzes = {quiz.key: quiz for quiz in (*unrecorded, *recorded_quizzes())}
        for line in lines_of(text):
            try:
                code = read_code(line)
                _take(code, quizzes.get(code.quiz))
                taken.quizzes.append(code.quiz)
            except MelanalysisError as error:
                taken.problems.append(f"“{line[:24]}{'…' if line[24:] else ''}”: {error}")
        for key in dict.fromkeys(taken.quizzes):
            _write(quizzes[key])
    return taken


def remove_hand_ins(key: str, seen: Mapping[str, HandIn]) -> None:
    """Those that were ``seen``, unless one of them has changed since."""
    with _locked():
        quiz = _read(_path(key))
        if any(quiz.hand_ins.get(resident, own) != own for resident, own in seen.items()):
            raise StaleError
        _write(replace(quiz, hand_ins={resident: x for resident, x in quiz.hand_ins.items() if resident not in seen}))


def _take(code: Code, quiz: Quiz | None) -> None:
    answers = code.answers(quiz.choices) if quiz else []
    if not quiz or any(x.place >= len(quiz.cases) or x.said not in quiz.choices for x in answers):
        raise MelanalysisError(f"its code is from quiz {code.quiz}, which was not made on this computer.")
    earlier = quiz.hand_ins.get(code.resident) or HandIn(f"Resident {code.resident}", ())
    new = replace(earlier.with_more(answers), name=code.name or earlier.name)
    if new.answers == earlier.answers:
        raise MelanalysisError(f"it has been given already, by {earlier.name}." if answers else "it holds no answers.")
    if any(x.name.casefold() == new.name.casefold() for mark, x in quiz.hand_ins.items() if mark != code.resident):
        raise MelanalysisError(
            "that name has handed in from another browser. Remove that hand-in, or change this line's name."
        )
    quiz.hand_ins[code.resident] = new


def _locked() -> BaseFileLock:
    return FileLock(workspace("teaching") / "quizzes.lock")


def _write(quiz: Quiz) -> None:
    write_atomically(_path(quiz.key), json.dumps({"version": _VERSION, **asdict(quiz)}).encode())


def _read(path: Path) -> Quiz:
    try:
        saved = json.loads(read_whole(path))
        if saved["version"] > _VERSION:
            raise MelanalysisError(f"{path} is from a later release of melanalysis. Upgrade to open it.")
        saved = _from_version_1(saved) if saved["version"] == 1 else saved
        cases = [Question(key, part, diagnosis, tuple(marks)) for key, part, diagnosis, marks in saved["cases"]]
        hand_ins = {
            resident: HandIn(own["name"], tuple(map(Answer._make, own["answers"])))
            for resident, own in saved["hand_ins"].items()
        }
        return Quiz(saved["key"], saved["made"], saved["choices"], cases, hand_ins)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise MelanalysisError(f"The class's results in {path} cannot be read. Delete it to start again.") from error


def _from_version_1(saved: dict[str, Any]) -> dict[str, Any]:
    """It asked only whether a lesion is a melanoma, and kept spare cases for after a miss."""
    truths = {True: ("melanoma", ("unsafe", "unsafe", "right")), False: ("not-melanoma", ("unmarked",) * 3)}
    cases = [(key, part.replace("spare", "practice"), *truths[melanoma]) for key, part, melanoma in saved["cases"]]
    hand_ins = {mark: x | {"answers": answers_in_letters(x["letters"])} for mark, x in saved["hand_ins"].items()}
    return saved | {"choices": list(CHOICES_OF_0_2[::-1]), "cases": cases, "hand_ins": hand_ins}


def _path(key: str) -> Path:
    return workspace("teaching", "quizzes") / f"{key}.json"
