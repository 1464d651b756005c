"""The pictures on a page. One ``Cards`` serves a whole part of the class."""

import base64
import json
from dataclasses import dataclass, field
from itertools import count

from markupsafe import Markup
from PIL import Image
from propcache import cached_property

from melanalysis.imaging.drawing import data_url
from melanalysis.progress import Progress, silent
from melanalysis.reporting.lesson.bundle import bundle_of
from melanalysis.teaching.cases import Case
from melanalysis.teaching.course import Course
from melanalysis.teaching.illustrations import Illustration

_USUAL_LESIONS = {"atlas": 36, "lesson": 9}
_SIDE, _SMALL_SIDE = 520, 400
_LETTERS_A_PIXEL = 0.2
_QUIZ_LETTERS = 11_000_000
"""For all of a quiz's pictures, so that a pack of any length can be mailed."""


@dataclass(frozen=True)
class Cards:
    course: Course
    part: str
    progress: Progress = silent
    _drawn: "count[int]" = field(default_factory=count)
    _names: "count[int]" = field(default_factory=count)

    def illustration(self, case: Case, small: bool = False, colour: str = "") -> Illustration:
        self._report()
        return self.course.illustration(case, _SMALL_SIDE if small else _SIDE, colour)

    def photographs(self, case: Case) -> dict[str, Illustration]:
        self._report()
        is_crowded = self._letters < 0.1 * _SIDE**2
        return self.course.photographs(case, _SMALL_SIDE if is_crowded else _SIDE)

    def _report(self) -> None:
        total = _USUAL_LESIONS.get(self.part) or len(self.course.cases)
        self.progress(f"Drawing the {self.part}", min(next(self._drawn), total), total)

    def image(self, picture: Image.Image, words: str = "A skin lesion") -> Markup:
        """The quiz's are decoded when they are shown, so that a long one opens at once."""
        letters = min(self._letters, _LETTERS_A_PIXEL * max(picture.size) ** 2)
        return image(picture, words, letters, "lazy" if self.part == "quiz" else "eager")

    @cached_property
    def _letters(self) -> float:
        """The most that one picture may take. Labels take none: they are drawn over the photograph."""
        course = self.course
        if self.part != "quiz":
            return float("inf")
        overlays = sum(overlay != "colours" for case in course.cases for overlay in case.pick.overlays)
        return _QUIZ_LETTERS / (len(course.cases) + len(course.other_photographs) + overlays)

    def unique_name(self) -> str:
        return f"{self.part}-{next(self._names)}"

    @cached_property
    def bundle(self) -> dict:
        return bundle_of(self.course)

    def encoded_bundle(self) -> str:
        """So that a glance at the page's source spoils nothing. It is no secret: the file must mark offline."""
        return base64.b64encode(json.dumps(self.bundle).encode()).decode()


def image(
    picture: Image.Image, words: str = "A skin lesion", letters: float = float("inf"), loading: str = "eager"
) -> Markup:
    """At the best quality that takes no more than so many letters."""
    for quality in (86, 78, 68, 56, 44, 30, 18):
        if len(address := data_url(picture, quality)) <= letters:
            break
    return Markup('<img loading="{}" src="{}" alt="{}" width="{}" height="{}">').format(
        loading, address, words, *picture.size
    )
