"""Measuring one lesion, and the two parts in which the result is cached.

The ``Measurement`` is small and stays in memory. The ``View`` holds pictures, and is loaded when it is needed.
"""

from __future__ import annotations

import io
import json
import zlib
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from PIL import Image
from propcache import cached_property

from melanalysis.colour.bins import Histogram, bin_indices
from melanalysis.features.binned_pixels import BinnedPixels
from melanalysis.features.catalogue import MEASURED
from melanalysis.features.colour import colour_features
from melanalysis.features.shape import Shape
from melanalysis.imaging.lesion import Lesion
from melanalysis.imaging.morphology import labelled
from melanalysis.imaging.photographs import encode
from melanalysis.imaging.region import Region, counted_part
from melanalysis.settings import Settings

VERSION = 9
"""Raise this whenever a change would give another measurement for the same pixels."""

_PREVIEW = 320
_SKIN, _FIRST_BIN = 1, 2


@dataclass(frozen=True, eq=False, slots=True)
class Measurement:
    histogram: Histogram
    skin: tuple[float, float, float]
    skin_pixels: int
    robust_skin: bool
    features: np.ndarray = field(default_factory=lambda: np.zeros(len(MEASURED)))
    """In the order of ``catalogue.MEASURED``."""
    cover: float = 0
    """The share of the photograph that the lesion fills."""
    parts: int = 1
    """How many separate pieces, specks aside, the mask has."""
    graded: Histogram = field(default_factory=lambda: Histogram(np.zeros(1, np.uint16), np.ones(1, np.uint16)))
    """Its pixel counts in the graded map's bins."""

    def to_bytes(self) -> bytes:
        header: dict[str, Any] = {"skin": self.skin, "skin_pixels": self.skin_pixels, "robust_skin": self.robust_skin}
        header |= {"features": self.features.tolist(), "cover": self.cover, "parts": self.parts}
        counts = np.stack([self.histogram.bins, self.histogram.counts]).astype("<i4").tobytes()
        return _join(header, counts, np.stack([self.graded.bins, self.graded.counts]).astype("<u2").tobytes())

    @classmethod
    def from_bytes(cls, content: bytes) -> Measurement:
        header, (counts, graded) = _part(content)
        red, green, blue = header.pop("skin")
        header["features"] = np.array(header["features"])
        header["graded"] = Histogram(*np.frombuffer(graded, "<u2").reshape(2, -1))
        return cls(Histogram(*np.frombuffer(counts, "<i4").reshape(2, -1)), (red, green, blue), **header)


@dataclass(frozen=True, eq=False)
class View:
    """The square about a lesion, as it was measured."""

    preview: bytes
    """A small JPEG of it."""
    layers: np.ndarray
    """(h, w): 1 for the skin sample, 2 and up for the lesion's pixels by their place in the histogram, else 0."""
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, as fractions of the photograph."""
    binned: BinnedPixels
    """Its pixels as the graded map reads them."""

    @cached_property
    def inside(self) -> np.ndarray:
        return self.layers >= _FIRST_BIN

    @property
    def places(self) -> np.ndarray:
        """(h, w): 0 outside the lesion, and within it 1 more than the pixel's place in the histogram."""
        return np.maximum(self.layers, _SKIN) - _SKIN

    @property
    def sample(self) -> np.ndarray:
        return self.layers == _SKIN

    def pixels_in(self, chosen: np.ndarray) -> np.ndarray:
        """(h, w): for each of the lesion's pixels, the entry of ``chosen``, which runs alongside the histogram."""
        return np.concatenate([np.zeros(_FIRST_BIN, chosen.dtype), chosen]).take(self.layers)

    def picture(self) -> Image.Image:
        return self._decoded.copy()

    @cached_property
    def _decoded(self) -> Image.Image:
        return Image.open(io.BytesIO(self.preview))

    def to_bytes(self) -> bytes:
        """Only the masks are compressed: the lesion's own pixels are too like noise to repay it."""
        header = {"box": self.box, "shape": self.layers.shape, "type": self.layers.dtype.str}
        header |= {"binned_box": self.binned.box, "binned_shape": self.binned.inside.shape}
        masks = map(_packed, (self.inside, self.sample, self.binned.inside))
        pixels = self.layers[self.inside].tobytes(), self.binned.bins.astype("<u2").tobytes()
        return _join(header, self.preview, *masks, *pixels)

    @classmethod
    def from_bytes(cls, content: bytes) -> View:
        header, (preview, inside, sample, binned_inside, places, bins) = _part(content)
        binned = BinnedPixels(
            _unpacked(binned_inside, header["binned_shape"]),
            np.frombuffer(bins, "<u2").reshape(2, -1),
            tuple(header["binned_box"]),
        )
        layers = _unpacked(sample, header["shape"]).astype(header["type"])
        layers[_unpacked(inside, header["shape"])] = np.frombuffer(places, header["type"])
        return cls(preview, layers, tuple(header["box"]), binned)


def measure_lesion(lesion: Lesion, settings: Settings) -> tuple[Measurement, View]:
    return measure_region(lesion.region(settings), settings)


def measure_region(region: Region, settings: Settings) -> tuple[Measurement, View]:
    pixels = region.lesion_pixels
    indices = bin_indices(pixels, region.skin.colour, settings.bin_width)
    bins, counts = np.unique(indices, return_counts=True)
    place_of = np.empty(bins[-1] + 1, np.int32)  # far faster than asking np.unique for the inverse
    place_of[bins] = np.arange(len(bins))
    places = place_of.take(indices)
    if settings.region != "whole":
        counts = np.bincount(places[counted_part(region.inside, settings)[region.inside]], minlength=len(bins))
    layers = region.sample.astype(np.min_scalar_type(len(bins) + _FIRST_BIN))
    layers[region.inside] = places + _FIRST_BIN
    preview = Image.fromarray(region.pixels)
    preview.thumbnail((_PREVIEW, _PREVIEW))
    histogram = Histogram(bins, counts.astype(np.int32))
    shape = Shape(region.inside)
    parts = int(
        np.count_nonzero(np.bincount(labelled(region.inside, diagonals=True)[region.inside]) > len(pixels) / 50)
    )
    values = {"F1": shape.irregularity(), "F2": shape.asymmetry(), "F3": shape.pigment_asymmetry(pixels)}
    values |= colour_features(pixels, region.skin.colour)
    features, skin = np.array([values[code] for code in MEASURED]), region.skin
    binned, skin_pixels = BinnedPixels.of(region), int(np.count_nonzero(region.sample))
    measurement = Measurement(
        histogram, skin.colour, skin_pixels, skin.robust, features, region.cover, parts, binned.histogram()
    )
    return measurement, View(encode(preview, quality=92, subsampling=0), layers, region.box, binned)


def _packed(mask: np.ndarray) -> bytes:
    return zlib.compress(np.packbits(mask).tobytes(), 1)


def _unpacked(content: bytes, shape: list[int]) -> np.ndarray:
    bits = np.unpackbits(np.frombuffer(zlib.decompress(content), np.uint8), count=shape[0] * shape[1])
    return bits.reshape(shape).view(bool)


def _join(header: dict[str, Any], *bodies: bytes) -> bytes:
    return b"".join([json.dumps(header | {"sizes": list(map(len, bodies))}).encode(), b"\n", *bodies])


def _part(content: bytes) -> tuple[dict[str, Any], list[bytes]]:
    line, _, body = content.partition(b"\n")
    header = json.loads(line)
    return header, [body[start:stop] for start, stop in pairwise(accumulate(header.pop("sizes"), initial=0))]
