"""The words of the atlas and the lesson: data/lesson.toml, or a teacher's edited copy of it."""

import tomllib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import tomli_w

from melanalysis.colour.names import COLOURS
from melanalysis.errors import MelanalysisError, StaleError
from melanalysis.resources import resource
from melanalysis.storage.workspace import workspace, write_atomically
from melanalysis.teaching.differential import DIFFERENTIAL

EXERCISES = ("light", "variegation", "shape", "failures", "unseen", "threshold", "")
_RETIRED = "bins"
"""An exercise of release 0.2. A teacher's step on it stays in their file, and is not taught."""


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
    typical: tuple[tuple[str, str], ...] = ()
    """By a diagnosis's code, the teacher's words for what is typical of it."""

    @property
    def taught(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.exercise != _RETIRED)

    def to_bytes(self) -> bytes:
        """The TOML that ``read_text`` reads."""
        table = asdict(self)
        table["colours"] = dict(zip(COLOURS, table["colours"], strict=True))
        table["typical"] = dict(self.typical)
        return tomli_w.dumps(table, multiline_strings=True).encode()


def own_copy(kind: str = "") -> Path:
    """Where the teacher's words for one kind of photograph are kept; or with no kind, for either."""
    return workspace("teaching") / (f"lesson-{kind}.toml" if kind else "lesson.toml")


def own_copies(kind: str) -> list[Path]:
    """Those that exist. The first is the one in use."""
    return [path for path in (own_copy(kind or "clinical"), own_copy()) if path.exists()]


def text_for(kind: str) -> LessonText:
    """The teacher's words, or else ours, for ``clinical`` or ``dermoscopic`` photographs."""
    if own := own_copies(kind):
        return read_text(own[0])
    table = tomllib.loads(resource("data/lesson.toml").read_text("utf-8"))
    if kind == "dermoscopic":
        table |= tomllib.loads(resource("data/lesson-dermoscopic.toml").read_text("utf-8"))
    return read_text(tomli_w.dumps(table).encode())


def own_words(kind: str) -> bytes:
    """The content of the teacher's copy that is in use, or nothing."""
    return own[0].read_bytes() if (own := own_copies(kind)) else b""


def change_text(text: LessonText | None, kind: str, seen: bytes) -> None:
    """Keep the teacher's words, or with None discard them; unless ``own_words`` is no longer what was ``seen``."""
    if (now := own_words(kind)) == (text.to_bytes() if text else b""):
        return
    if now != seen:
        raise StaleError
    if text:
        write_atomically(own_copy(kind or "clinical"), text.to_bytes())
    else:
        own_copies(kind)[0].unlink()


def read_text(source: str | Path | bytes | None = None) -> LessonText:
    """From a TOML file or its content. By default, the words for clinical photographs."""
    if source is None:
        return text_for("clinical")
    content = source if isinstance(source, bytes) else Path(source).expanduser().read_bytes()
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
        text = LessonText(
            **_words({name: table[name] for name in ("title", "introduction")}),
            colours=tuple(ColourText(**_words(table["colours"][colour])) for colour in COLOURS),
            steps=tuple(Step(**_words(step)) for step in table["steps"]),
            sources=tuple(map(str, table.get("sources", ()))),
            typical=tuple(_words(table.get("typical", {})).items()),
        )
    except KeyError as error:
        raise MelanalysisError(f"The lesson's text lacks {error}.") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise MelanalysisError(f"The lesson's text cannot be read as UTF-8 TOML of our layout: {error}") from error
    if unknown := [step.exercise for step in text.steps if step.exercise not in (*EXERCISES, _RETIRED)]:
        raise MelanalysisError(f"There is no exercise “{unknown[0]}”. Choose from: {', '.join(EXERCISES[:-1])}.")
    if unknown := [code for code, _ in text.typical if code not in DIFFERENTIAL]:
        raise MelanalysisError(f"There is no diagnosis “{unknown[0]}”. Choose from: {', '.join(DIFFERENTIAL)}.")
    if not text.taught:
        raise MelanalysisError("The lesson's text needs at least one step.")
    return text


def _words(table: dict[str, Any]) -> dict[str, Any]:
    if others := [name for name, value in table.items() if not isinstance(value, str)]:
        raise TypeError(f"{others[0]} must be text in quotation marks")
    return table
