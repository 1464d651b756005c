"""One annotated lesion as a 1920 x 1080 picture, with its credit."""

import textwrap
import unicodedata

from PIL import Image, ImageDraw, ImageFont, ImageOps

from melanalysis.imaging.photographs import encode
from melanalysis.reporting.lesson.pack import credit_of
from melanalysis.teaching.cases import Case
from melanalysis.teaching.course import Course
from melanalysis.teaching.illustrations import CAPTIONS

SIZE = (1920, 1080)
_SIDE, _TOP, _LEFT = 800, 110, 140


def slide(course: Course, case: Case, overlay: str = "colours") -> bytes:
    """A PNG of the photograph beside one of ``illustrations.OVERLAYS``."""
    illustration, page = course.illustration(case, _SIDE), Image.new("RGB", SIZE, "white")
    for left, picture in ((_LEFT, illustration.picture()), (SIZE[0] - _LEFT - _SIDE, illustration.picture(overlay))):
        page.paste(ImageOps.pad(picture, (_SIDE, _SIDE), color="white"), (left, _TOP))
    draw, below = ImageDraw.Draw(page), _TOP + _SIDE + 18

    def write(left: float, top: int, words: str, size: int, colour: str = "#1d2329") -> None:
        # Pillow's own font has no accents.
        letters = "".join(x for x in unicodedata.normalize("NFKD", words) if not unicodedata.combining(x))
        draw.text((left, top), letters, colour, ImageFont.load_default(size))

    write(_LEFT, 30, course.diagnosis(case) + (" (synthetic)" if case.lesion.synthetic else ""), 52)
    write(_LEFT, below, CAPTIONS[overlay], 28)
    write(_LEFT, below + 56, textwrap.fill(" ".join(credit_of(course).split()), 180, max_lines=4), 18, "#5a636c")
    return encode(page, "PNG")
