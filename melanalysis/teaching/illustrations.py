"""A lesion's picture for a class: cropped close, drawn afresh so that no metadata survives, and annotated."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from propcache import cached_property

from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.names import COLOURS
from melanalysis.errors import MelanalysisError
from melanalysis.features import feature_pictures, overlays
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.features.shape import Shape
from melanalysis.imaging.drawing import outlined
from melanalysis.imaging.morphology import bounds
from melanalysis.teaching.feedback import Patch
from melanalysis.teaching.named_colours import named_pixels

PAINTS = dict(zip(COLOURS, ("#ffffff", "#d9303e", "#d6a05c", "#70401c", "#6b93c4", "#111111"), strict=True))
OVERLAYS = {
    "colours": "Six colours",
    "map": "Melanoma colours",
    "fold": "Asymmetry",
    "ellipse": "Border",
    **{colour: colour.capitalize() for colour in COLOURS},
}
CAPTIONS = {
    "colours": "Each colour that it shows, pointed out where it is broadest.",
    "map": "Ringed: melanoma colours, by a map that never saw this lesion. A small patch may be chance.",
    "fold": "The outline in white, and in yellow its mirror image across the long axis.",
    "ellipse": "The border, against the smooth oval that fits it best.",
    **{colour: f"Ringed: patches of {colour}." for colour in COLOURS},
}

_CROP = 1.45
"""The picture's side, in lengths of the lesion."""


@dataclass(frozen=True, eq=False)
class Illustration:
    lesion: MeasuredLesion
    colour_map: Callable[[], ColourMap] | None
    """Gives a paper's map that never saw the lesion. Few pictures need one."""
    size: int
    colours: tuple[str, ...] = ()
    """Those to point out."""

    @cached_property
    def view(self) -> View:
        return self.lesion.view()

    @cached_property
    def square(self) -> Image.Image:
        """The whole view, from the photograph, at the scale at which the crop has ``size``."""
        left, top, right, bottom = self._window
        side = min(self.size / max(right - left, bottom - top), 3 * self.size)
        return overlays.close_up(self.lesion.read_photograph(), self.view, round(side))

    def picture(self, overlay: str = "") -> Image.Image:
        """The photograph, or one of ``OVERLAYS``."""
        if overlay == "colours":
            return self._pointed_out()
        return self.cropped(self._drawn(overlay) if overlay else self.square)

    def cropped(self, square: Image.Image) -> Image.Image:
        left, top, right, bottom = np.rint(np.multiply(self._window, square.size * 2)).tolist()
        picture = Image.fromarray(np.asarray(square.crop((left, top, right, bottom))))
        if self.lesion.synthetic:
            font = ImageFont.load_default(max(10, picture.width // 24))
            corner = (picture.width - 6, picture.height - 5)
            ImageDraw.Draw(picture).text(corner, "synthetic", "white", font, "rd", stroke_width=2, stroke_fill="#444")
        return picture

    @cached_property
    def _window(self) -> tuple[float, ...]:
        """Left, top, right and bottom, as fractions of the view."""
        height, width = self.view.inside.shape
        spans = bounds(self.view.inside)[::-1]
        sides = np.minimum(_CROP * max(span.stop - span.start for span in spans), (width, height))
        start = np.clip([(span.start + span.stop) / 2 for span in spans] - sides / 2, 0, (width, height) - sides)
        return tuple((np.r_[start, start + sides] / ((width, height) * 2)).tolist())

    def _drawn(self, overlay: str) -> Image.Image:
        """Lines only, so that the lesion stays to be seen."""
        picture, shape = self.square.copy(), Shape(self.view.inside)
        if overlay == "map" and self.colour_map:
            return self._ringed(overlays.melanoma_pixels(self.lesion, self.view, self.colour_map()))
        if overlay == "fold":
            return outlined(outlined(picture, shape.mirrored(shape.inside) >= 0.5, overlays.LIT), shape.inside)
        if overlay == "ellipse":
            return feature_pictures.with_ellipse(picture, shape)
        if overlay in COLOURS:
            return self._ringed(named_pixels(self.lesion) == COLOURS.index(overlay))
        raise MelanalysisError(f"There is no overlay “{overlay}”. Choose from: {', '.join(OVERLAYS)}.")

    def _ringed(self, region: np.ndarray) -> Image.Image:
        """A ring round every speck would hide the colour that it points to."""
        soft = Image.fromarray(region).convert("L").resize(self.square.size, Image.Resampling.BILINEAR)
        patches = np.asarray(soft.filter(ImageFilter.GaussianBlur(self.size / 60))) > 100
        return outlined(self.square, patches, overlays.LIT)

    def _pointed_out(self) -> Image.Image:
        """Each colour's name along the top or the bottom, with a line to its patch."""
        picture, (left, top, right, bottom) = self.picture(), self._window
        patches = {colour: Patch.of(named_pixels(self.lesion), colour) for colour in self.colours}
        points = {
            colour: np.subtract(patch.point, (left, top)) / (right - left, bottom - top) * picture.size
            for colour, patch in patches.items()
            if patch
        }
        draw, unit = ImageDraw.Draw(picture), picture.width / 100
        font, downwards = ImageFont.load_default(5.2 * unit), sorted(points, key=lambda colour: points[colour][1])
        upper = (len(points) + 1) // 2
        for row, height in ((downwards[:upper], 6 * unit), (downwards[upper:], picture.height - 9 * unit)):
            for place, colour in enumerate(sorted(row, key=lambda colour: points[colour][0])):
                label, point = np.array([picture.width * (place + 0.5) / len(row), height]), points[colour]
                tip = point + 2 * unit * (label - point) / max(1, np.linalg.norm(label - point))
                for ink, width in (("black", round(0.8 * unit)), ("white", round(0.4 * unit))):
                    draw.line([*label, *tip], ink, width)
                    draw.circle(tuple(point), 2 * unit + width / 2, outline=ink, width=width)
                box = np.add(draw.textbbox(tuple(label), colour, font, "mm"), np.multiply(unit, (-1, -1, 1, 1)))
                draw.rounded_rectangle(box.tolist(), unit, "white")
                draw.text(tuple(label), colour, "#1d2329", font, "mm")
        return picture
