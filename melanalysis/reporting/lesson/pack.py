"""Atlas, lesson and quiz, from ``templates/lesson/``, as one file that works offline and asks for nothing."""

import base64
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markupsafe import Markup

from melanalysis.colour.names import COLOURS, PRESENT
from melanalysis.errors import MelanalysisError
from melanalysis.parallel import in_parallel
from melanalysis.progress import Progress, silent
from melanalysis.reporting.lesson.bundle import right_actions
from melanalysis.reporting.lesson.cards import Cards
from melanalysis.reporting.lesson.exercises import EXERCISES
from melanalysis.reporting.templating import render
from melanalysis.storage.workspace import write_output
from melanalysis.teaching import places
from melanalysis.teaching.course import Course
from melanalysis.teaching.evidence import MANY, VERDICTS
from melanalysis.teaching.feedback import listed, outline
from melanalysis.teaching.findings import Findings
from melanalysis.teaching.hand_ins import record_quiz
from melanalysis.teaching.illustrations import CAPTIONS, OVERLAYS, PAINTS, RING

PARTS = ("atlas", "lesson", "quiz")
NO_CREDIT = "No credit or licence came with these photographs. Ask their owner before passing them on."
SYNTHETIC = "These pictures are synthetic: drawn by a program, and no guide to how real lesions look."
STARTER_CREDIT = "measured in MILK10k (MILK study team, doi:10.34970/648456, CC BY-NC 4.0)."


@dataclass(frozen=True, repr=False)
class Pack:
    course: Course
    parts: Mapping[str, Markup]

    def to_bytes(self) -> bytes:
        return render(
            "lesson/pack.html",
            course=self.course,
            parts=self.parts,
            credit=credit_of(self.course),
            style=asset("teach.css"),
            script=f"{teach_script()}\nstartPack(document.body);\n",
            digest=lambda source: base64.b64encode(hashlib.sha256(source.encode()).digest()).decode(),
            **_SHARED,
        ).encode()

    def save(self, path: str | Path) -> None:
        """The web page; or the deck, if the name ends in ``.pptx``."""
        if (ending := Path(path).suffix.casefold()) in (".pdf", ".ppt", ".doc", ".docx"):
            raise MelanalysisError(f"A class is saved as .html or .pptx, not {ending}. For paper, print the web page.")
        if ending == ".pptx":
            from melanalysis.reporting.lesson.deck import deck  # python-pptx is slow to import

            write_output(path, deck(self.course))
        else:
            write_output(path, self.to_bytes())
        record_quiz(self.course)

    def __repr__(self) -> str:
        return repr(self.course)


def draw_part(course: Course, name: str, progress: Progress = silent, **more: Any) -> Markup:
    """One of ``PARTS``; "bar", for the ``holders`` of a ``colour``; or "case", for one ``case``."""
    cards = Cards(course, name, progress)
    return render(f"lesson/{name}.html", course=course, cards=cards, image=cards.image, **_SHARED, **more)


def build_pack(course: Course, progress: Progress = silent) -> Pack:
    """The parts are drawn side by side, and report as one task."""
    steps: dict[str, tuple[int, int]] = {}

    def draw(name: str) -> Markup:
        def report(_: str, done: int, total: int) -> None:
            steps[name] = done, total
            progress("Drawing the class", *map(sum, zip(*list(steps.values()), strict=True)))

        return draw_part(course, name, report)

    if any(step.exercise == "threshold" for step in course.text.taught):
        course.findings.evaluate(progress)
    longest_first = sorted(PARTS, key=lambda name: name != "quiz")
    parts = dict(zip(longest_first, in_parallel(draw, longest_first, "", silent), strict=True))
    return Pack(course, {name: parts[name] for name in PARTS})


def _source_of(findings: Findings) -> str:
    """Where the rates of colours that the class teaches were measured."""
    if findings.rates.source:
        return f"the starter's public photographs ({findings.rates.source})"
    return "these synthetic pictures" if findings.cohort.synthetic else "these photographs"


def headline(findings: Findings) -> str:
    claims, rates, where = [], findings.rates, f"In {_source_of(findings)}"
    for kind in ("commoner", "rarer"):
        if names := [colour for colour in COLOURS if rates.evidence[colour].verdict == kind]:
            claims.append(f"{listed(names)} {'is' if len(names) == 1 else 'are'} {kind}")
    if not claims:
        return f"{where}, none of the six colours clearly sets melanomas apart from {rates.others} lesions."
    return f"{where}, {claims[0]} in melanomas than in {rates.others} lesions{''.join(f'; {c}' for c in claims[1:])}."


def opening_colour(course: Course) -> str:
    """Of the colours that are shown in most diagnoses and photographs, the one that most sets melanomas apart."""

    def merit(colour: str) -> tuple[int, int, float]:
        shown = course.sections.get(colour, [])[: places.SIDE_BY_SIDE]
        return len({x.diagnosis for x in shown}), len(shown), course.findings.rates.evidence[colour].difference.low

    return max(COLOURS, key=merit)


def credit_of(course: Course) -> str:
    return course.credit.strip() or ("Synthetic pictures." if course.cohort.synthetic else NO_CREDIT)


def footer(course: Course) -> Markup:
    return render("lesson/footer.html", course=course, credit=credit_of(course), handed_out=False, **_SHARED)


def asset(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def teach_script() -> str:
    """The one module that both the pack and the dashboard run."""
    return "\n".join(
        asset(f"{name}.js") for name in ("codes", "page", "schedule", "results", "handing", "quiz", "teach")
    )


_SHARED: dict[str, Any] = {
    **{helper.__name__: helper for helper in (headline, opening_colour, outline, right_actions)},
    **{"CAPTIONS": CAPTIONS, "COLOURS": COLOURS, "EXERCISES": EXERCISES, "RING": RING},
    **{"MANY": MANY, "OVERLAYS": OVERLAYS, "PAINTS": PAINTS, "PRESENT": PRESENT, "VERDICTS": VERDICTS},
    **{"PARTS": places.PARTS, "SIDE_BY_SIDE": places.SIDE_BY_SIDE},
    **{"STARTER_CREDIT": STARTER_CREDIT, "SYNTHETIC": SYNTHETIC},
    "overlay_titles": lambda overlays: ["Photograph", *(OVERLAYS[overlay] for overlay in overlays)],
}
