"""The lesions on a page. One ``Cards`` serves a whole part of the class, and remembers whom it has shown."""

import base64
import json
from dataclasses import dataclass, field
from itertools import count

from markupsafe import Markup
from PIL import Image
from propcache import cached_property

from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.drawing import data_url
from melanalysis.progress import Progress, silent
from melanalysis.teaching.cases import Case
from melanalysis.teaching.course import Course
from melanalysis.teaching.illustrations import Illustration

_USUAL_LESIONS = {"atlas": 30, "lesson": 10}
_SIDE = 520
_QUIZ_PICTURES = 110
"""So many fit in the pack at their full allowance."""


@dataclass(frozen=True)
class Cards:
    course: Course
    part: str
    progress: Progress = silent
    shown: list[MeasuredLesion] = field(default_factory=list)
    _numbers: "count[int]" = field(default_factory=count)

    def illustration(self, lesion: MeasuredLesion, small: bool = False) -> Illustration:
        self._note(lesion)
        return self.course.illustration(lesion, 360 if small else _SIDE)

    def photographs(self, case: Case) -> dict[str, Illustration]:
        self._note(case.lesion)
        return self.course.photographs(case, _SIDE)

    def _note(self, lesion: MeasuredLesion) -> None:
        total = _USUAL_LESIONS.get(self.part) or len(self.course.cases)
        self.progress(f"Drawing the {self.part}", min(len(self.shown), total), total)
        self.shown.append(lesion)

    def image(self, picture: Image.Image, words: str = "A skin lesion", allowance: float = 0.2) -> Markup:
        """A long quiz has less room for each picture."""
        if self.part == "quiz":
            allowance *= min(1, _QUIZ_PICTURES / self._quiz_pictures)
        return image(picture, words, allowance)

    @cached_property
    def _quiz_pictures(self) -> int:
        course = self.course
        return sum(1 + ("both-kinds" in course.details) + len(course.pick(x.lesion).overlays) for x in course.cases)

    def unique_name(self) -> str:
        return f"{self.part}-{next(self._numbers)}"

    def encoded_bundle(self) -> str:
        """So that a glance at the page's source spoils nothing. It is no secret: the file must mark offline."""
        return base64.b64encode(json.dumps(self.course.bundle).encode()).decode()


def image(picture: Image.Image, words: str = "A skin lesion", allowance: float = 0.2) -> Markup:
    """At the best quality that takes no more than ``allowance`` letters a pixel, so that a pack's size is bounded."""
    for quality in (86, 78, 68, 56, 44, 30, 18):
        if len(address := data_url(picture, quality)) <= allowance * max(picture.size) ** 2:
            break
    return Markup('<img src="{}" alt="{}" width="{}" height="{}">').format(address, words, *picture.size)
