"""A lesion on the page. One ``Cards`` draws a whole part, and remembers whom it has shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from PIL import Image

from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.drawing import data_url
from melanalysis.progress import Progress, silent
from melanalysis.reporting.lesson.markup import Html, chip, joined, switch, tag
from melanalysis.teaching.course import Course, diagnosis_of
from melanalysis.teaching.plates import CAPTIONS, OVERLAYS, PAINTS, Plate

SMALL, LARGE = 360, 520
PHOTOGRAPH = "Photograph"
_USUAL_LESIONS = {"atlas": 30, "lesson": 10}


@dataclass(frozen=True)
class Cards:
    course: Course
    part: str
    progress: Progress = silent
    shown: list[MeasuredLesion] = field(default_factory=list)
    _numbers: "count[int]" = field(default_factory=count)

    def plate(self, lesion: MeasuredLesion, size: int = LARGE) -> Plate:
        total = _USUAL_LESIONS.get(self.part) or len(self.course.cases)
        self.progress(f"Drawing the {self.part}", min(len(self.shown), total), total)
        self.shown.append(lesion)
        return self.course.plate(lesion, size)

    def switch(self, frames: Mapping[str, str], first: int = 0) -> Html:
        return switch(f"{self.part}-{next(self._numbers)}", frames, first)

    def views(self, plate: Plate, overlays: Sequence[str], first: int = 0) -> Html:
        frames = {OVERLAYS[overlay]: annotated(plate, overlay) for overlay in overlays}
        return self.switch({PHOTOGRAPH: image(plate.picture())} | frames, first)

    def card(
        self, lesion: MeasuredLesion, overlays: Sequence[str], caption: str = "", size: int = LARGE, first: int = 0
    ) -> Html:
        words = tag("figcaption", diagnosis(lesion), " ", caption, note(self.course.pick(lesion).note))
        return tag("figure.card", self.views(self.plate(lesion, size), overlays, first), words)


def image(picture: Image.Image, words: str = "A skin lesion", allowance: float = 0.2) -> Html:
    """At the best quality that takes no more than ``allowance`` letters a pixel, so that a pack's size is bounded."""
    for quality in (86, 78, 68, 56, 44, 30):
        if len(address := data_url(picture, quality)) <= allowance * max(picture.size) ** 2:
            break
    return tag("img", src=address, alt=words, width=picture.width, height=picture.height)


def annotated(plate: Plate, overlay: str) -> Html:
    keys = (tag("span", chip(paint), name) for name, paint in PAINTS.items())
    legend = tag("p.legend", *keys) if overlay == "colours" else tag("p.legend", CAPTIONS[overlay])
    return joined([image(plate.picture(overlay), CAPTIONS[overlay], 0.15), legend])


def diagnosis(lesion: MeasuredLesion) -> Html:
    return tag("b.melanoma" if lesion.lesion.melanoma else "b.other", f"{diagnosis_of(lesion)}.")


def note(words: str) -> str:
    return words and tag("span.note", f"Teacher's note: {words}")
