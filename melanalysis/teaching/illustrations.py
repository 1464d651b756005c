"""A lesion's picture for a class: cropped close, drawn afresh so that no metadata survives, and annotated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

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
from melanalysis.teaching.labels import Label
from melanalysis.teaching.named_colours import naming_of

PAINTS = dict(zip(COLOURS, ("#ffffff", "#d9303e", "#d6a05c", "#70401c", "#6b93c4", "#111111"), strict=True))
OVERLAYS = {
    "colours": "Labels",
    "map": "Melanoma colours",
    "fold": "Asymmetry",
    "ellipse": "Border",
    **{colour: colour.capitalize() for colour in COLOURS},
}
CAPTIONS = {
    "colours": "Colours, pointed out where each is plain to see.",
    "map": "Ringed: melanoma colours, by a map that never saw this lesion. A small patch may be chance.",
    "fold": "The outline in white, and in yellow its mirror image across the long axis.",
    "ellipse": "The border, against the smooth oval that fits it best.",
    **{colour: f"Ringed: what was measured as {colour}." for colour in COLOURS},
}

_CROP = 1.45
"""The picture's side, in lengths of the lesion."""
RING = 0.022
"""A label's radius, as a fraction of the picture's width."""


class Pointer(NamedTuple):
    """A label as it is drawn. Places are across and down, as fractions of the picture."""

    word: str
    at: tuple[float, float]
    """The middle of the word."""
    tip: tuple[float, float]
    """Where the line from it meets the ring."""
    point: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Illustration:
    lesion: MeasuredLesion
    view: View
    size: int
    labels: Sequence[Label] = ()
    colour_map: Callable[[], ColourMap | None] = lambda: None
    """Gives a paper's map that never saw the lesion, if there can be one. Few pictures need it."""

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

    def pointers(self) -> list[Pointer]:
        """Each label's word along the top or the bottom, whichever is nearer to its patch without covering it."""
        left, top, right, bottom = self._window
        placed = ((label.word, label.point) for label in self.labels if label.point)
        points = {word: ((x - left) / (right - left), (y - top) / (bottom - top)) for word, (x, y) in placed}
        inside = {word: y for word, (x, y) in points.items() if 0 <= x <= 1 and 0 <= y <= 1}
        heights = {word: y if 0.15 < y < 0.82 else 1 - y for word, y in inside.items()}
        downwards = sorted(heights, key=heights.__getitem__)
        upper = min(max(sum(height < 0.5 for height in heights.values()), len(downwards) - 3), 3)
        return [
            self._pointer(word, ((place + 0.5) / len(row), height), points[word])
            for row, height in ((downwards[:upper], 0.06), (downwards[upper:], 0.91))
            for place, word in enumerate(sorted(row, key=points.__getitem__))
        ]

    def _pointer(self, word: str, at: tuple[float, float], point: tuple[float, float]) -> Pointer:
        across, down = np.subtract(at, point)
        part = RING / max(RING, np.hypot(across, down * self.shape))
        return Pointer(word, at, (point[0] + part * across, point[1] + part * down), point)

    @property
    def shape(self) -> float:
        """The picture's height, in widths."""
        left, top, right, bottom = self._window
        return (bottom - top) / (right - left) * np.divide(*self.view.inside.shape)

    def in_photograph(self, across: float, down: float) -> tuple[float, float]:
        """A place in the picture, as fractions of the whole photograph."""
        point = np.array([across, down])
        for box in (self._window, self.view.box):
            point = box[:2] + point * np.subtract(box[2:], box[:2])
        return round(float(point[0]), 5), round(float(point[1]), 5)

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
        if overlay == "map":
            colour_map = self.colour_map()
            return self._ringed(overlays.melanoma_pixels(self.lesion, self.view, colour_map)) if colour_map else picture
        if overlay == "fold":
            return outlined(outlined(picture, shape.mirrored(shape.inside) >= 0.5, overlays.LIT), shape.inside)
        if overlay == "ellipse":
            return feature_pictures.with_ellipse(picture, shape)
        if overlay in COLOURS:
            return self._ringed(naming_of(self.lesion).names() == COLOURS.index(overlay))
        raise MelanalysisError(f"There is no overlay “{overlay}”. Choose from: {', '.join(OVERLAYS)}.")

    def _ringed(self, region: np.ndarray) -> Image.Image:
        """A ring round every speck would hide the colour that it points to."""
        soft = Image.fromarray(region).convert("L").resize(self.square.size, Image.Resampling.BILINEAR)
        patches = np.asarray(soft.filter(ImageFilter.GaussianBlur(self.size / 60))) > 100
        return outlined(self.square, patches, overlays.LIT)

    def _pointed_out(self) -> Image.Image:
        """For slides. A page draws the same ``pointers`` over the photograph."""
        picture = self.picture()
        draw, unit = ImageDraw.Draw(picture), picture.width / 100
        font = ImageFont.load_default(5.2 * unit)
        for word, *places in self.pointers():
            label, tip, point = np.multiply(places, picture.size)
            for ink, width in (("black", round(0.8 * unit)), ("white", round(0.4 * unit))):
                draw.line([*label, *tip], ink, width)
                draw.circle(tuple(point), RING * picture.width + width / 2, outline=ink, width=width)
            box = np.add(draw.textbbox(tuple(label), word, font, "mm"), np.multiply(unit, (-1, -1, 1, 1)))
            draw.rounded_rectangle(box.tolist(), unit, "white")
            draw.text(tuple(label), word, "#1d2329", font, "mm")
        return picture
