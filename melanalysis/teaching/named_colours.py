"""The six colours that residents learn, found in a lesion's pixels. A pixel that fits none stays unnamed."""

import io
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from propcache import cached_property

from melanalysis.colour.names import COLOURS, PRESENT, UNNAMED, Appearance, namer
from melanalysis.features.feature_set import FeatureSet
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.features.standardised import scaled_to
from melanalysis.imaging.skin import pixels_in
from melanalysis.parallel import on_workers
from melanalysis.progress import Progress, silent
from melanalysis.storage import cache
from melanalysis.teaching import artefacts

if TYPE_CHECKING:
    import pandas as pd

LEFT_OUT, OUTSIDE = UNNAMED + 1, UNNAMED + 2
SHADES = 48
"""A lesion is reduced to so many colours, as those were that the naming was fitted to."""
NAMINGS = 6
"""The networks together, and each of the five."""

_MIMICKED_BY_SHEEN = COLOURS.index("white"), COLOURS.index("blue-grey")


@dataclass(frozen=True, eq=False)
class Naming:
    """One lesion's pixels, on the grid of its view at the standard size."""

    rgb: np.ndarray
    skin: ArrayLike
    inside: np.ndarray
    kept: np.ndarray
    """The lesion, less glare, hair and ink."""
    sheen: np.ndarray

    @classmethod
    def of(cls, view: View, skin: ArrayLike) -> "Naming":
        pixels, inside = scaled_to(view)
        sharp = pixels.astype(np.float32)
        rgb = cv2.GaussianBlur(sharp, (0, 0), 0.6)
        look = Appearance.of(rgb, skin)
        glare = artefacts.glare(sharp, look)
        marks = artefacts.hair(look, inside) | artefacts.ink(look, inside) | artefacts.lamp_light(look, inside)
        return cls(rgb, skin, inside, inside & ~glare & ~marks, artefacts.sheen(glare))

    def shades(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Its ``SHADES`` colours, with each one's share and mean depth."""
        counts = np.bincount(self._shade, minlength=SHADES)
        columns = (*self._pixels.T, relative_depth(self.inside)[self.kept])
        means = np.array([np.bincount(self._shade, column, SHADES) for column in columns]) / np.maximum(counts, 1)
        return means[:3].T, counts / max(1, counts.sum()), means[3]

    def names(self) -> np.ndarray:
        """(h, w): a place in ``COLOURS``, or ``UNNAMED``, ``LEFT_OUT`` or ``OUTSIDE``."""
        names = np.where(self.inside, LEFT_OUT, OUTSIDE).astype(np.uint8)
        names[self.kept] = self._names[0]
        return names

    def shares(self) -> np.ndarray:
        """(NAMINGS, 8): each colour's share of the pixels that count, the unnamed share, and the share left out."""
        counts = np.array([np.bincount(names, minlength=OUTSIDE)[:LEFT_OUT] for names in self._names])
        counted = counts.sum(axis=1, keepdims=True)
        return np.c_[counts / np.maximum(counted, 1), 1 - counted / self.inside.sum()]

    def bleached(self) -> float:
        """The share of it that is named white, and is also paler than the skin and nearly as light."""
        rgb = self._pixels[self._names[0] == COLOURS.index("white")]
        white = Appearance.of(rgb, self.skin)
        paler = (white.chroma < np.hypot(white.skin_a, white.skin_b)) & (white.lightness > 0.88)
        return float(paler.sum() / max(1, self.kept.sum()))

    def sharpness(self) -> float:
        """Its finest detail, as a share of the next finest. Blur lowers it, and contrast does not change it."""
        grey = self.rgb @ np.full(3, 1 / 3, np.float32)
        fine, medium, coarse = (cv2.GaussianBlur(grey, (0, 0), blur)[self.inside] for blur in (0.6, 1.2, 2.4))
        return float(np.abs(grey[self.inside] - fine).mean() / (np.abs(medium - coarse).mean() + 0.01))

    @cached_property
    def _shade(self) -> np.ndarray:
        if not self.kept.any():
            return np.zeros(0, int)
        pixels = Image.fromarray(np.rint(self._pixels[None]).astype(np.uint8))
        return np.asarray(pixels.quantize(SHADES, Image.Quantize.MAXCOVERAGE, kmeans=pixels.width // 20))[0]

    @cached_property
    def _pixels(self) -> np.ndarray:
        return pixels_in(self.rgb, self.kept)

    @cached_property
    def _names(self) -> np.ndarray:
        rgb, shares, depth = self.shades()
        names = namer().names(rgb, self.skin, shares, depth)
        in_sheen = np.where(np.isin(names, _MIMICKED_BY_SHEEN), LEFT_OUT, names)
        return np.hstack([names, in_sheen]).take(self._shade + SHADES * self.sheen[self.kept], axis=1)


def naming_of(lesion: MeasuredLesion) -> Naming:
    return Naming.of(lesion.view(), lesion.measurement.skin)


@lru_cache(maxsize=256)
def named_pixels(lesion: MeasuredLesion) -> np.ndarray:
    """(h, w), as ``Naming.names``. A class asks about each of its lesions several times."""
    for _, content in cache.fetch([_pixels_key(lesion)]):
        return np.load(io.BytesIO(zlib.decompress(content)))
    return naming_of(lesion).names()


def _pixels_key(lesion: MeasuredLesion) -> str:
    return f"{lesion.key} {_NAMED.key} pixels"


def relative_depth(inside: np.ndarray) -> np.ndarray:
    """(h, w): 0 at the border, and 1 furthest in."""
    depth = cv2.distanceTransform(np.pad(inside, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    return depth / depth.max()


def _row(arguments: tuple[View, ArrayLike]) -> tuple[np.ndarray, bytes]:
    """And its ``named_pixels``, for the cache."""
    naming, pixels = Naming.of(*arguments), io.BytesIO()
    np.save(pixels, naming.names())
    return np.append(naming.shares(), [naming.sharpness(), naming.bleached()]), zlib.compress(pixels.getvalue(), 1)


def _rows(lesions: Sequence[MeasuredLesion], views: Iterator[View]) -> Iterator[np.ndarray]:
    items = ((view, lesion.measurement.skin) for lesion, view in zip(lesions, views, strict=True))
    with cache.keeping() as keep:
        for (row, pixels), lesion in zip(on_workers(_row, items, len(lesions), "", silent), lesions, strict=True):
            keep(_pixels_key(lesion), lesion.photograph, pixels)
            yield row


_COLUMNS = [f"{name} {naming}" for naming in range(NAMINGS) for name in (*COLOURS, "unnamed", "left out")]
_NAMED = FeatureSet("named colours", 18, (*_COLUMNS, "sharpness", "bleached"), "Naming colours", _rows)


def colour_shares(lesions: Sequence[MeasuredLesion], progress: Progress = silent) -> np.ndarray:
    """(n, NAMINGS, 8), as ``Naming.shares``. Each lesion is measured once."""
    return _NAMED.of(lesions, progress)[:, :-2].reshape(len(lesions), NAMINGS, OUTSIDE)


def sharpness_and_bleaching(lesions: Sequence[MeasuredLesion]) -> np.ndarray:
    """(n, 2)"""
    return _NAMED.of(lesions)[:, -2:]


def colours_table(lesions: Sequence[MeasuredLesion], progress: Progress = silent) -> "pd.DataFrame":
    """A row a lesion: each colour's share, and whether the lesion shows it."""
    import pandas as pd  # not above, since every worker that names colours imports this module

    shares = colour_shares(lesions, progress)[:, 0].astype(float)
    titles = [colour.replace(" ", "_").replace("-", "_") for colour in COLOURS]
    table = pd.DataFrame(index=range(len(lesions)))
    table[titles] = np.floor(1e4 * shares[:, :UNNAMED]) / 1e4
    table[[f"shows_{title}" for title in titles]] = shares[:, :UNNAMED] >= PRESENT
    table[["unnamed", "left_out"]] = shares[:, UNNAMED:].round(4)
    table["lesion"] = [lesion.number for lesion in lesions]
    table["diagnosis"] = [lesion.diagnosis or "" for lesion in lesions]
    return table.assign(synthetic=True) if any(lesion.synthetic for lesion in lesions) else table
