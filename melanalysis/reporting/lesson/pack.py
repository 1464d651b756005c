"""Atlas, lesson and quiz as one file that works offline and asks for nothing."""

import base64
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from melanalysis.features.measuring import MeasuredLesion
from melanalysis.progress import Progress, silent
from melanalysis.reporting.lesson.atlas import atlas
from melanalysis.reporting.lesson.cards import Cards
from melanalysis.reporting.lesson.markup import Html, joined, paragraphs, tag
from melanalysis.reporting.lesson.quiz import quiz
from melanalysis.reporting.lesson.steps import lesson
from melanalysis.storage.workspace import write_output
from melanalysis.teaching.course import Course

PARTS = {"atlas": atlas, "lesson": lesson, "quiz": quiz}
NO_CREDIT = "No credit or licence came with these photographs. Ask their owner before passing them on."
SYNTHETIC = "These pictures are synthetic: drawn by a program, and no guide to how real lesions look."


@dataclass(frozen=True)
class Part:
    html: Html
    lesions: tuple[MeasuredLesion, ...]
    """Those whose pictures it holds."""


@dataclass(frozen=True, repr=False)
class Pack:
    course: Course
    parts: Mapping[str, Part]

    def to_bytes(self) -> bytes:
        course, style, script = self.course, asset("teach.css"), f"{teach_script()}\nstartPack(document.body);\n"
        policy = (
            f"default-src 'none'; img-src data:; style-src {_allowed(style)}; script-src {_allowed(script)}; "
            "base-uri 'none'; form-action 'none'"
        )
        head = tag(
            "head",
            tag("meta", charset="utf-8"),
            tag("meta", http_equiv="Content-Security-Policy", content=policy),
            tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
            tag("title", course.text.title),
            tag("style", Html(style)),
        )
        tested = any(case.part == "before" for case in course.cases)
        first = tag("p.task", "To see what you learn, first take the ", tag("a", "test before", href="#quiz"), ".")
        opening = {"atlas": first} if tested else {}
        body = tag(
            "body.teach",
            tag(
                "header", tag("h1", course.text.title), tag("nav", *(tag("a", n.title(), href=f"#{n}") for n in PARTS))
            ),
            tag("p.warning", SYNTHETIC) if course.cohort.synthetic else "",
            *(
                tag("article", tag("h2", name.title()), opening.get(name, ""), part.html, id=name)
                for name, part in self.parts.items()
            ),
            footer(course),
            tag("script", Html(script)),
        )
        return f"<!doctype html><!-- melanalysis lesson -->\n{tag('html', head, body, lang='en-GB')}\n".encode()

    def save(self, path: str | Path) -> None:
        write_output(path, self.to_bytes())

    def __repr__(self) -> str:
        return repr(self.course)


def draw_part(course: Course, name: str, progress: Progress = silent) -> Part:
    cards = Cards(course, name, progress)
    return Part(PARTS[name](cards), tuple(dict.fromkeys(cards.shown)))


def build_pack(course: Course, progress: Progress = silent) -> Pack:
    return Pack(course, {name: draw_part(course, name, progress) for name in PARTS})


def credit_of(course: Course) -> str:
    return course.credit.strip() or ("Synthetic pictures." if course.cohort.synthetic else NO_CREDIT)


def footer(course: Course) -> Html:
    sources = tag(
        "details", tag("summary", "Sources of the text"), tag("ul", *(tag("li", x) for x in course.text.sources))
    )
    credit = joined([tag("h4", "Pictures, cropped and annotated"), paragraphs(credit_of(course))])
    return tag("footer.small", credit, sources, tag("p", "Made with melanalysis. For teaching, not diagnosis."))


def asset(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def teach_script() -> str:
    """The one module that both the pack and the dashboard run."""
    return "\n".join(asset(f"{name}.js") for name in ("scoring", "results", "quiz", "teach"))


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
