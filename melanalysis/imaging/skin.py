"""The colour of the skin around a lesion, from which every relative colour is measured."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from melanalysis.errors import MelanalysisError
from melanalysis.imaging.vignette import vignette
from melanalysis.resources import resource
from melanalysis.settings import Settings

MIN_SKIN_PIXELS = 30
SKIN_TONES: dict[str, list[int]] = json.loads(resource("data/skin-tones.json").read_bytes())
"""Illustrative sRGB skin colours, from light to dark. They are not Fitzpatrick types."""
ASSUMED_SKIN = (200.0, 160.0, 140.0)
"""Stands in where none shows. It is the standard skin, so the lesion's colours are then read as they are."""
_MUCH, _LITTLE = 0.4, 1 / 3
"""Skin is scarce if the lesion covers this share of the photograph, and skin has under this share of its area."""
_LIGHTER = 1.2
"""Scarce skin is told from the lesion by being this many times as light."""

Window = tuple[slice, slice]
Circle = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Skin:
    colour: tuple[float, float, float]
    """The mean red, green and blue of the sample, unrounded; ``ASSUMED_SKIN`` if the sample is empty."""
    window: Window
    sample: np.ndarray
    """(h, w) bool: the pixels of ``window`` that were averaged."""
    robust: bool
    """Whether the papers' rule rejected most of the ring, or skin was scarce, so that the robust estimate stood in."""


def skin_area(lesion_area: int, settings: Settings) -> int:
    """A_S: how many pixels of skin the first paper wants around a lesion of this area."""
    if lesion_area < settings.small_lesion:
        return settings.small_skin_factor * lesion_area
    if lesion_area < settings.large_lesion:
        return settings.medium_skin_factor * lesion_area
    return settings.large_skin_area


def is_little_skin(skin_pixels: int, lesion_area: int, cover: float) -> bool:
    """``cover`` is the share of the photograph that the lesion fills."""
    return cover > _MUCH and skin_pixels < _LITTLE * lesion_area


def pixels_in(pixels: np.ndarray, region: np.ndarray) -> np.ndarray:
    """(n, 3): the same as ``pixels[region]``, several times faster."""
    return pixels.reshape(-1, 3).compress(region.ravel(), axis=0)


def looks_like_skin(pixels: np.ndarray, min_red: int) -> np.ndarray:
    """The papers' rule on (..., 3) pixels: R > 80, R > G and R > B."""
    red, green, blue = _planes(pixels)
    return (red > min_red) & (red > green) & (red > blue)


def surrounding_skin(
    pixels: np.ndarray,
    lesion: np.ndarray,
    settings: Settings,
    barred: np.ndarray | None = None,
    circle: Circle | None = None,
) -> Skin:
    """Average the skin in a circle of area A_L + A_S about the lesion's centroid.

    ``pixels`` is (h, w, 3) uint8 and ``lesion`` is (h, w) bool. The circle grows by a quarter of A_S at a time until
    it holds half of A_S in skin, or the photograph ends. ``barred`` marks other lesions. ``circle`` (x, y and radius)
    takes its place, and does not grow. Of a lesion that fills the frame, the robust estimate takes what skin is left.
    """
    rows, columns = (lesion.view(np.uint8).sum(axis, np.int32) for axis in (1, 0))
    area = int(rows.sum())
    centre = (rows @ np.arange(len(rows)) / area, columns @ np.arange(len(columns)) / area)
    wanted, taken = skin_area(area, settings), lesion if barred is None else lesion | barred
    if settings.robust_skin and circle is None and (cover := area / lesion.size) > _MUCH:
        beside = ~taken & ~vignette(pixels) & _exposed(pixels)
        if is_little_skin(int(np.count_nonzero(beside)), area, cover):
            return _scarce_skin(pixels, lesion, beside)

    def grow(accept: Callable[[np.ndarray], np.ndarray]) -> tuple[Window, np.ndarray]:
        if circle is None:
            return _grow(lambda window: accept(pixels[window]) & ~taken[window], lesion.shape, centre, area, wanted)
        down, across = np.ogrid[: len(lesion), : lesion.shape[1]]
        within = np.hypot(across + 0.5 - circle[0], down + 0.5 - circle[1]) <= circle[2]
        return (slice(0, len(lesion)), slice(0, lesion.shape[1])), within & accept(pixels) & ~taken

    robust = False
    if settings.robust_skin:
        window, sample = grow(_exposed)
        ring = pixels_in(pixels[window], sample)
        robust = 2 * int(looks_like_skin(ring, settings.skin_min_red).sum()) < len(ring)
    if robust:
        sample[sample] = _typical(ring)
    else:
        window, sample = grow(lambda patch: looks_like_skin(patch, settings.skin_min_red))

    if np.count_nonzero(sample) < (MIN_SKIN_PIXELS if settings.robust_skin else 1):
        if settings.robust_skin:
            raise MelanalysisError("Too little skin shows around the lesion, or in its sample, to take a colour from.")
        raise MelanalysisError(
            f"No pixel around the lesion passes the papers' skin rule (R > {settings.skin_min_red}, R > G, R > B). "
            "The default protocol also handles dark skin and colour casts."
        )
    chosen = pixels_in(pixels[window], sample)
    red, green, blue = (np.einsum("nc->c", chosen, dtype=np.int64) / len(chosen)).tolist()
    return Skin((red, green, blue), window, sample, robust)


def _scarce_skin(pixels: np.ndarray, lesion: np.ndarray, beside: np.ndarray) -> Skin:
    """Much of what lies beside such a border is still lesion, so only its lightest part is taken for skin."""
    window, sample = (slice(0, len(lesion)), slice(0, lesion.shape[1])), np.zeros_like(lesion)
    left = pixels_in(pixels, beside).astype(float)
    if len(left) >= MIN_SKIN_PIXELS:
        lightest = left[np.argsort(left.sum(axis=1), kind="stable")[-max(MIN_SKIN_PIXELS, len(left) // 10) :]]
        skin, typical = np.median(lightest, axis=0), np.median(pixels_in(pixels, lesion), axis=0)
        near = np.linalg.norm(left - skin, axis=1) <= np.linalg.norm(skin - typical) / 4
        # Beside a pale lesion, less of a step will do: the assumed skin would be further off.
        if skin.sum() > min(_LIGHTER * typical.sum(), max(typical.sum(), sum(ASSUMED_SKIN))) and near.any():
            sample[beside] = near
            red, green, blue = left[near].mean(axis=0).tolist()
            return Skin((red, green, blue), window, sample, True)
    return Skin(ASSUMED_SKIN, window, sample, True)


def _grow(
    usable: Callable[[Window], np.ndarray], shape: tuple[int, ...], centre: tuple[float, float], area: int, wanted: int
) -> tuple[Window, np.ndarray]:
    """The usable pixels of the smallest circle that holds enough of them. Steps are tried in doubling batches."""
    last = 0
    while True:
        radius = math.sqrt((area + wanted * (1 + last / 4)) / math.pi)
        down, across = (
            slice(max(0, math.ceil(middle - radius)), min(length, math.floor(middle + radius) + 1))
            for middle, length in zip(centre, shape, strict=True)
        )
        window = (down, across)
        squared = np.add.outer(
            *((np.arange(span.start, span.stop) - middle) ** 2 for span, middle in zip(window, centre, strict=True))
        )
        candidates = usable(window)
        if last == 0 and 2 * np.count_nonzero(first := candidates & (squared <= (area + wanted) / math.pi)) >= wanted:
            return window, first
        steps = np.ceil((math.pi * squared[candidates] - area - wanted) / (wanted / 4)).clip(0).astype(int)
        enough = np.flatnonzero(2 * np.cumsum(np.bincount(steps)) >= wanted)
        whole = squared.shape == shape
        if len(enough) and (whole or enough[0] <= last):
            candidates[candidates] = steps <= enough[0]
            return window, candidates
        if whole:
            return window, candidates
        last = 2 * last + 2


def _planes(pixels: np.ndarray) -> list[np.ndarray]:
    """Copies, on which arithmetic is many times faster than on every third byte."""
    return [np.ascontiguousarray(pixels[..., channel]) for channel in range(3)]


def _exposed(pixels: np.ndarray) -> np.ndarray:
    """Neither the black of a vignette nor the white of glare or a margin."""
    red, green, blue = _planes(pixels)
    return (np.maximum(np.maximum(red, green), blue) > 20) & (np.minimum(np.minimum(red, green), blue) < 253)


def _typical(ring: np.ndarray) -> np.ndarray:
    """Which of the (n, 3) pixels lie near the ring's median colour.

    If a fair part of the ring is warm in hue, at any brightness, that part is the skin and the rest is cloth or ink.
    """
    warm = looks_like_skin(ring, 0)
    seeds = warm if 4 * np.count_nonzero(warm) >= len(ring) else np.ones(len(ring), bool)
    distance = np.linalg.norm(ring - np.median(ring[seeds], axis=0), axis=1)
    return distance <= 2.5 * np.median(distance[seeds])
