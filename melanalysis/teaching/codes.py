"""The line that a resident hands in: a name, a colon and a code. reporting/lesson/codes.js writes it.

A code is ``MEL2-quiz-resident-answers-check``. The answers come in runs, each of a day and up to ten answers. All are
numbers in three digits of base 36: the day is counted from 1970, and an answer is
``9 x (choices x place + diagnosis) + 3 x sureness + action``.

Packs of release 0.2 wrote ``MEL-quiz-resident-letters-check``, with a letter for each case and no day.
"""

import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from melanalysis.errors import MelanalysisError
from melanalysis.teaching.differential import ACTIONS, SURENESS

CHOICES_OF_0_2 = ("not-melanoma", "melanoma")
_LETTERS_OF_0_2 = "ACDEFGHJKMNPQRTUVW"
"""By 9 x melanoma + 3 x sureness + action. X is no answer."""
_START = re.compile(r"\bMEL2?-(?=[A-F\d]{5}-|[A-F\d]{0,5}$|\s)", re.IGNORECASE)
_LONGEST_LINE = 20_000
_LONGEST_NAME = 60


class Answer(NamedTuple):
    day: int
    """The resident's own date, in days from 1970; or 0 if it is not known."""
    place: int
    """The case's, in the quiz."""
    said: str
    """A diagnosis's code."""
    sureness: str
    action: str


class Code(NamedTuple):
    name: str
    quiz: str
    resident: str
    """The random mark that their browser chose."""
    runs: list[str]
    is_of_0_2: bool

    def answers(self, choices: Sequence[str]) -> list[Answer]:
        """Given the codes of its quiz's diagnoses."""
        if self.is_of_0_2:
            return answers_in_letters("".join(self.runs))
        answers = []
        for run in self.runs:
            day, *numbers = (int(run[start : start + 3], 36) for start in range(0, len(run), 3))
            for number in numbers:
                place, said = divmod(number // 9, len(choices))
                answers.append(_answer(day, place, choices[said], number))
        return answers


def answers_in_letters(letters: str) -> list[Answer]:
    numbers = enumerate(map(_LETTERS_OF_0_2.find, letters))
    return [_answer(0, place, CHOICES_OF_0_2[number // 9], number) for place, number in numbers if number >= 0]


def _answer(day: int, place: int, said: str, number: int) -> Answer:
    return Answer(day, place, said, SURENESS[number // 3 % 3], ACTIONS[number % 3])


def lines_of(text: str) -> list[str]:
    """Those that are not empty. A line that a mail program has broken, after the name or within the code, is joined."""
    lines: list[str] = []
    for line in re.sub("[\u2010-\u2015]", "-", text).splitlines():
        if not (line := line.strip("> \t")):
            continue
        if lines and _goes_on(lines[-1], line):
            lines[-1] += line
        else:
            lines.append(line)
    return lines


def _goes_on(earlier: str, line: str) -> bool:
    if _START.match(line):
        return earlier.endswith(":")
    if len(earlier) > _LONGEST_LINE or not (_START.search(earlier) and re.fullmatch(r"[A-Za-z\d-]+\W*", line)):
        return False
    try:
        read_code(earlier)
    except MelanalysisError:
        return True
    return False


def read_code(line: str) -> Code:
    """The code ends at its check. Spaces within it, and whatever follows it, are ignored."""
    starts = list(_START.finditer(line))
    if len(line) > _LONGEST_LINE or len(starts) != 1:
        raise MelanalysisError("it holds no whole code. Give each resident's name and code a line of their own.")
    name = " ".join(line[: starts[0].start()].strip("\t :;,->").split())[:_LONGEST_NAME]
    kind, *parts = re.sub(r"[\s>]", "", line[starts[0].start() :]).upper().split("-")
    for end in range(3, len(parts)):
        (quiz, resident, *runs), check = parts[:end], parts[end]
        if check.startswith(check_of(quiz, resident, "".join(runs))) and all(x.isalnum() and x.isascii() for x in runs):
            return Code(name, quiz, resident, runs, kind == "MEL")
    raise MelanalysisError("its code is mistyped or cut short. Ask for it again.")


def check_of(quiz: str, resident: str, answers: str) -> str:
    return f"{zlib.crc32((quiz + resident + answers).encode()) % 16**5:05X}"
