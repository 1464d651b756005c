"""A lesion's picture for a class: cropped close, drawn afresh so that no metadata survives, and annotated."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageEnhance, ImageFont
from scipy import ndimage

from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.names import COLOURS
from melanalysis.errors import MelanalysisError
from melanalysis.features import feature_pictures, overlays
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.features.shape import Shape
from melanalysis.imaging.drawing import outlined
from melanalysis.teaching.named_colours import OUTSIDE, Naming

PAINTS = dict(
    zip(
        (*COLOURS, "unnamed", "glare, hair or ink"),
        ("#ffffff", "#d9303e", "#d6a05c", "#70401c", "#6b93c4", "#111111", "#b4b4b4", "#19c2a0"),
        strict=True,
    )
)
OVERLAYS = {
    "colours": "Six colours",
    "map": "Melanoma colours",
    "fold": "Asymmetry",
    "ellipse": "Border",
    **{colour: colour.capitalize() for colour in COLOURS},
}
CAPTIONS = {
    "colours": "Each pixel in the colour of its name. Grey is unnamed; green is left out as glare, hair or ink.",
    "map": "Yellow: melanoma colours, by a map that never saw this lesion. A small patch may be chance.",
    "fold": "Yellow: what does not match when it is folded along the line.",
    "ellipse": "The border, against the smooth oval that fits it best.",
    **{colour: f"Ringed: patches of {colour}." for colour in COLOURS},
}

_CROP = 1.45
"""The picture's side, in lengths of the lesion."""


@dataclass(frozen=True, eq=False)
class Illustration:
    lesion: MeasuredLesion
    colour_map: ColourMap | None
    """One that never saw the lesion."""
    size: int

    @cached_property
    def view(self) -> View:
        return self.lesion.view()

    @cached_property
    def square(self) -> Image.Image:
        """The whole view, from the photograph, at the scale at which the crop has ``size``."""
        left, top, right, bottom = self._window
        side = min(self.size / max(right - left, bottom - top), 3 * self.size)
        return overlays.close_up(self.lesion.lesion.read_photograph(), self.view, round(side))

    def picture(self, overlay: str = "") -> Image.Image:
        """The photograph, or one of ``OVERLAYS``."""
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
        spans = ndimage.find_objects(self.view.inside.view(np.uint8))[0][::-1]
        sides = np.minimum(_CROP * max(span.stop - span.start for span in spans), (width, height))
        start = np.clip([(span.start + span.stop) / 2 for span in spans] - sides / 2, 0, (width, height) - sides)
        return tuple((np.r_[start, start + sides] / ((width, height) * 2)).tolist())

    @cached_property
    def _names(self) -> np.ndarray:
        return Naming.of(self.view, self.lesion.measurement.skin).names()

    def _drawn(self, overlay: str) -> Image.Image:
        picture = self.square.copy()
        if overlay == "map" and self.colour_map:
            return overlays.with_melanoma_colour(picture, self.lesion, self.view, self.colour_map)
        if overlay in ("fold", "ellipse"):
            draw = feature_pictures.with_fold if overlay == "fold" else feature_pictures.with_ellipse
            return draw(picture, Shape(self.view.inside))
        if overlay == "colours":
            paints = np.array([*map(ImageColor.getrgb, PAINTS.values()), (0, 0, 0)], np.uint8)
            nearest = ndimage.distance_transform_edt(
                self._names == OUTSIDE, return_distances=False, return_indices=True
            )
            painted = Image.fromarray(paints[self._names[tuple(nearest)]]).resize(
                picture.size, Image.Resampling.BILINEAR
            )
            return overlays.with_border(Image.composite(painted, picture, self._soft(self.view.inside)), self.view)
        if overlay in COLOURS:
            named = self._names == COLOURS.index(overlay)
            # A ring round every speck would hide the colour that it points to.
            patches = self._soft(ndimage.gaussian_filter(named.astype(float), 1.8) > 0.4)
            dimmed = ImageEnhance.Contrast(picture).enhance(0.6)
            return outlined(
                Image.composite(picture, dimmed, self._soft(named)), np.asarray(patches) > 127, overlays.LIT
            )
        raise MelanalysisError(f"There is no overlay “{overlay}”. Choose from: {', '.join(OVERLAYS)}.")

    def _soft(self, region: np.ndarray) -> Image.Image:
        return Image.fromarray(region).convert("L").resize(self.square.size, Image.Resampling.BILINEAR)
