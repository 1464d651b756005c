"""The words of the atlas and the lesson: data/lesson.toml, or a teacher's edited copy of it."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from melanalysis.colour.names import COLOURS
from melanalysis.errors import MelanalysisError
from melanalysis.resources import resource
from melanalysis.storage.workspace import workspace

EXERCISES = ("light", "bins", "variegation", "shape", "failures", "unseen", "threshold", "")


@dataclass(frozen=True)
class Step:
    title: str
    text: str
    task: str = ""
    answer: str = ""
    exercise: str = ""


@dataclass(frozen=True)
class ColourText:
    tissue: str
    taught: str


@dataclass(frozen=True)
class LessonText:
    title: str
    introduction: str
    colours: tuple[ColourText, ...]
    """In the order of ``COLOURS``."""
    steps: tuple[Step, ...]
    sources: tuple[str, ...]


def own_copy() -> Path:
    """Where an edited copy takes the place of the shipped text."""
    return workspace("teaching") / "lesson.toml"


def text_file() -> Path:
    return own_copy() if own_copy().exists() else resource("data/lesson.toml")


def read_text(source: str | Path | bytes | None = None) -> LessonText:
    content = source if isinstance(source, bytes) else Path(source or text_file()).expanduser().read_bytes()
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
        text = LessonText(
            **_words({name: table[name] for name in ("title", "introduction")}),
            colours=tuple(ColourText(**_words(table["colours"][colour])) for colour in COLOURS),
            steps=tuple(Step(**_words(step)) for step in table["steps"]),
            sources=tuple(map(str, table.get("sources", ()))),
        )
    except KeyError as error:
        raise MelanalysisError(f"The lesson's text lacks {error}.") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise MelanalysisError(f"The lesson's text cannot be read as UTF-8 TOML of our layout: {error}") from error
    if unknown := [step.exercise for step in text.steps if step.exercise not in EXERCISES]:
        raise MelanalysisError(f"There is no exercise “{unknown[0]}”. Choose from: {', '.join(EXERCISES[:-1])}.")
    if not text.steps:
        raise MelanalysisError("The lesson's text needs at least one step.")
    return text


def _words(table: dict[str, Any]) -> dict[str, Any]:
    if others := [name for name, value in table.items() if not isinstance(value, str)]:
        raise TypeError(f"{others[0]} must be text in quotation marks")
    return table
