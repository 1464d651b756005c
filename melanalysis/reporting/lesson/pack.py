"""Atlas, lesson and quiz, from ``templates/lesson/``, as one file that works offline and asks for nothing."""

import base64
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markupsafe import Markup

from melanalysis.colour.bins import on_skin
from melanalysis.colour.names import COLOURS, PRESENT
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.skin import SKIN_TONES
from melanalysis.parallel import in_parallel
from melanalysis.progress import Progress, silent
from melanalysis.reporting.lesson.cards import Cards
from melanalysis.reporting.lesson.exercises import EXERCISES
from melanalysis.reporting.templating import render
from melanalysis.storage.workspace import write_output
from melanalysis.teaching.course import Course, Findings
from melanalysis.teaching.evidence import MANY, VERDICTS
from melanalysis.teaching.feedback import description, listed, placed
from melanalysis.teaching.hand_ins import LETTERS, UNANSWERED, record_quiz
from melanalysis.teaching.illustrations import CAPTIONS, OVERLAYS, PAINTS
from melanalysis.teaching.palette import HOLDS

PARTS = ("atlas", "lesson", "quiz")
NO_CREDIT = "No credit or licence came with these photographs. Ask their owner before passing them on."
SYNTHETIC = "These pictures are synthetic: drawn by a program, and no guide to how real lesions look."


@dataclass(frozen=True)
class Part:
    html: Markup
    lesions: tuple[MeasuredLesion, ...]
    """Those whose pictures it holds."""


@dataclass(frozen=True, repr=False)
class Pack:
    course: Course
    parts: Mapping[str, Part]

    def to_bytes(self) -> bytes:
        return render(
            "lesson/pack.html",
            course=self.course,
            parts=self.parts,
            credit=credit_of(self.course),
            style=asset("teach.css"),
            script=f"{teach_script()}\nstartPack(document.body);\n",
            digest=lambda source: base64.b64encode(hashlib.sha256(source.encode()).digest()).decode(),
            SYNTHETIC=SYNTHETIC,
        ).encode()

    def save(self, path: str | Path) -> None:
        """The web page; or the deck, if the name ends in ``.pptx``."""
        if str(path).casefold().endswith(".pptx"):
            from melanalysis.reporting.lesson.deck import deck  # python-pptx is slow to import

            write_output(path, deck(self.course))
        else:
            write_output(path, self.to_bytes())
            record_quiz(self.course)

    def __repr__(self) -> str:
        return repr(self.course)


def draw_part(course: Course, name: str, progress: Progress = silent, **more: Any) -> Part:
    """One of ``PARTS``; or "bar", for the ``holders`` of a ``colour``."""
    cards = Cards(course, name, progress)
    html = render(
        f"lesson/{name}.html",
        course=course,
        others=course.cohort.others,
        cards=cards,
        image=cards.image,
        **_SHARED,
        **more,
    )
    return Part(html, tuple(dict.fromkeys(cards.shown)))


def build_pack(course: Course, progress: Progress = silent) -> Pack:
    """The parts are drawn side by side, and report as one task."""
    steps: dict[str, tuple[int, int]] = {}

    def draw(name: str) -> Part:
        def report(_: str, done: int, total: int) -> None:
            steps[name] = done, total
            progress("Drawing the class", *map(sum, zip(*list(steps.values()), strict=True)))

        return draw_part(course, name, report)

    longest_first = sorted(PARTS, key=lambda name: name != "quiz")
    parts = dict(zip(longest_first, in_parallel(draw, longest_first, "", silent), strict=True))
    return Pack(course, {name: parts[name] for name in PARTS})


def headline(findings: Findings) -> str:
    claims = []
    for kind in ("commoner", "rarer"):
        if names := [colour for colour in COLOURS if findings.evidence[colour].verdict == kind]:
            claims.append(f"{listed(names)} {'is' if len(names) == 1 else 'are'} {kind}")
    where = f"In these {'synthetic pictures' if findings.sample.synthetic else 'photographs'}"
    others = findings.sample.others
    if findings.evidence[COLOURS[0]].verdict == "too few":
        return f"{where} there are too few lesions to say which colours mark melanoma."
    if not claims:
        return f"{where}, none of the six colours clearly sets melanomas apart from {others} lesions."
    return f"{where}, {claims[0]} in melanomas than in {others} lesions{''.join(f'; {c}' for c in claims[1:])}."


def opening_colour(course: Course) -> str:
    """Of the colours with most photographs to show, the one that most sets melanomas apart."""

    def merit(colour: str) -> tuple[int, float]:
        return min(len(course.selection.showing[colour]), 2), course.findings.evidence[colour].difference.low

    return max(COLOURS, key=merit)


def credit_of(course: Course) -> str:
    return course.credit.strip() or ("Synthetic pictures." if course.cohort.synthetic else NO_CREDIT)


def footer(course: Course) -> Markup:
    return render("lesson/footer.html", course=course, credit=credit_of(course), handed_out=False)


def asset(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def teach_script() -> str:
    """The one module that both the pack and the dashboard run."""
    letters = f'const [LETTERS, UNANSWERED] = ["{LETTERS}", "{UNANSWERED}"];'
    return "\n".join([letters, *(asset(f"{name}.js") for name in ("scoring", "results", "quiz", "teach"))])


_SHARED: dict[str, Any] = {
    **{helper.__name__: helper for helper in (description, placed, headline, opening_colour, on_skin)},
    **{"CAPTIONS": CAPTIONS, "COLOURS": COLOURS, "EXERCISES": EXERCISES, "HOLDS": HOLDS},
    **{"MANY": MANY, "OVERLAYS": OVERLAYS, "PAINTS": PAINTS, "PRESENT": PRESENT, "VERDICTS": VERDICTS},
    "TONES": {"As photographed": None} | {f"{name} skin": tone for name, tone in SKIN_TONES.items()},
    "overlay_titles": lambda overlays: ["Photograph", *(OVERLAYS[overlay] for overlay in overlays)],
}
