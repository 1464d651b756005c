"""The pixels that are measured: a lesion and its skin, at the working scale."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PIL import Image
from propcache import cached_property

from melanalysis.errors import MelanalysisError
from melanalysis.imaging.morphology import depth_in, dilated
from melanalysis.imaging.skin import Circle, Skin, pixels_in, skin_area, surrounding_skin
from melanalysis.settings import Settings

MIN_LESION_PIXELS = 20


@dataclass(frozen=True, eq=False)
class Region:
    """A square about the lesion and its skin sample, at the working scale."""

    pixels: np.ndarray
    """(h, w, 3) uint8, sRGB."""
    inside: np.ndarray
    """(h, w) bool: the lesion."""
    sample: np.ndarray
    """(h, w) bool: the skin that was averaged."""
    skin: Skin
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, as fractions of the photograph."""
    cover: float = 0
    """The share of the photograph that the lesion fills."""

    @cached_property
    def lesion_pixels(self) -> np.ndarray:
        """(n, 3)"""
        return pixels_in(self.pixels, self.inside)


def working_scale(area: float, settings: Settings) -> float:
    return min(1.0, math.sqrt(settings.working_area / max(area, 1))) if settings.working_area else 1.0


def lesion_region(
    photograph: Image.Image,
    mask: Image.Image,
    settings: Settings,
    others: Sequence[Image.Image] = (),
    sample: Circle | None = None,
) -> Region:
    """Bring a lesion to the working scale and find its surrounding skin.

    ``others`` are masks of lesions that are no skin. ``sample`` is a place for the skin sample, as in ``Border``.
    """
    bounds = mask.getbbox() or (0, 0, 1, 1)
    area = (
        int(np.count_nonzero(np.asarray(mask.crop(bounds))))
        * (photograph.width * photograph.height)
        / (mask.width * mask.height)
    )
    scale = working_scale(area, settings)
    size = np.maximum(1, np.rint(np.multiply(photograph.size, scale))).astype(int)

    # Only the part about the lesion is resized, unless the search for skin runs into that part's edge.
    corners = np.reshape(bounds, (2, 2)) * size / mask.size
    working = round(area * scale**2)
    radius = math.sqrt((working + 1.6 * skin_area(working, settings)) / math.pi)
    reach = max(radius, 0.55 * np.ptp(corners, axis=0).max()) + 0.12 * np.ptp(corners, axis=0).max() + 4
    near = np.clip(corners.mean(axis=0) + np.array([[-reach], [reach]]), 0, size).round().astype(int)
    if sample is None and (near[0].any() or (near[1] < size).any()):
        with suppress(MelanalysisError):
            region = _region(photograph, mask, others, size, near, settings, None)
            down, across = region.skin.window
            margins = np.array([[across.start, down.start], near[1] - near[0] - (across.stop, down.stop)])
            if ((margins > 0) | (near == [[0, 0], size])).all():
                return region
    circle = sample and (sample[0] * size[0], sample[1] * size[1], sample[2] * size[0])
    return _region(photograph, mask, others, size, np.array([[0, 0], size]), settings, circle)


def _region(
    photograph: Image.Image,
    mask: Image.Image,
    others: Sequence[Image.Image],
    size: np.ndarray,
    part: np.ndarray,
    settings: Settings,
    circle: Circle | None,
) -> Region:
    """``part`` holds two corners, as x and y, within the photograph when it is resized to ``size``."""

    def resized(picture: Image.Image) -> np.ndarray:
        left, top, right, bottom = (part * picture.size / size).ravel().tolist()
        shape = (part[1] - part[0]).tolist()
        return np.asarray(picture.resize(shape, Image.Resampling.BILINEAR, (left, top, right, bottom)))

    pixels, inside = resized(photograph), resized(mask) > 127
    if (count := np.count_nonzero(inside)) < MIN_LESION_PIXELS:
        raise MelanalysisError(f"The border holds under {MIN_LESION_PIXELS} pixels, too few to measure.")
    barred = np.any([dilated(resized(other) > 0, 2) for other in others], axis=0) if others else None
    skin = surrounding_skin(pixels, inside, settings, barred, circle)
    sample = np.zeros_like(inside)
    sample[skin.window] = skin.sample
    down, across = window = _frame(inside, sample)
    left, top, right, bottom = (
        ((part[0] + [[across.start, down.start], [across.stop, down.stop]]) / size).ravel().tolist()
    )
    return Region(
        pixels[window], inside[window], sample[window], skin, (left, top, right, bottom), float(count / size.prod())
    )


def _frame(inside: np.ndarray, sample: np.ndarray) -> tuple[slice, slice]:
    """A square, where the photograph allows, that holds the lesion and its skin sample with a margin."""
    shown = inside | sample
    spans = [np.flatnonzero(shown.any(axis=axis))[[0, -1]] for axis in (1, 0)]
    side = int(1.08 * max(last - first for first, last in spans)) + 4
    starts = [
        int(np.clip((first + last + 1 - side) // 2, 0, max(0, length - side)))
        for (first, last), length in zip(spans, shown.shape, strict=True)
    ]
    down, across = (slice(start, min(start + side, length)) for start, length in zip(starts, shown.shape, strict=True))
    return down, across


def counted_part(inside: np.ndarray, settings: Settings) -> np.ndarray:
    """(h, w): the pixels of a lesion whose colours are counted. A lesion too thin to have a core is all core."""
    if settings.region == "whole":
        return inside
    depth = depth_in(inside)
    outer = inside & (depth <= np.percentile(depth[inside], settings.outer_percent))
    return outer if settings.region == "outer" or not (inside & ~outer).any() else inside & ~outer
