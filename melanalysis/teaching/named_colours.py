"""The six colours that residents learn, found in a lesion's pixels. A pixel that fits none stays unnamed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
from melanalysis.imaging.morphology import bounds, rough_depth_in
from melanalysis.imaging.skin import pixels_in
from melanalysis.parallel import on_workers
from melanalysis.progress import Progress, silent
from melanalysis.teaching import artefacts
from melanalysis.teaching.patches import Patch, plain_patches

if TYPE_CHECKING:
    import pandas as pd

LEFT_OUT, OUTSIDE = UNNAMED + 1, UNNAMED + 2
SHADES = 48
"""A lesion is reduced to so many colours, as those were that the naming was fitted to."""
NETWORKS = 5
NAMINGS = NETWORKS + 2
"""The networks together; each of them; and together again, but with all that is tan counted as light brown. Beside
darker colours they find only half of the light brown that dermatologists mark."""

_LIGHT_BROWN, _DARK_BROWN = COLOURS.index("light brown"), COLOURS.index("dark brown")
_MIMICKED_BY_SHEEN = COLOURS.index("white"), COLOURS.index("blue-grey")


@dataclass(frozen=True, eq=False)
class Naming:
    """One lesion's pixels, on the grid of its view at the standard size."""

    rgb: np.ndarray
    skin: ArrayLike
    inside: np.ndarray
    kept: np.ndarray
    """The lesion, less glare, hair and ink."""
    glare: np.ndarray

    @classmethod
    def of(cls, view: View, skin: ArrayLike) -> "Naming":
        pixels, inside = scaled_to(view)
        sharp = pixels.astype(np.float32)
        rgb = cv2.GaussianBlur(sharp, (0, 0), 0.6)
        look = Appearance.of(rgb, skin)
        glare = artefacts.glare(sharp, look)
        marks = artefacts.hair(look, inside) | artefacts.ink(look, inside) | artefacts.lamp_light(look, inside)
        return cls(rgb, skin, inside, inside & ~glare & ~marks, glare)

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

    def patches(self) -> dict[str, Patch]:
        """Where nearly every network names a colour, and it is plain to see. Either brown may be named the other."""
        window, named = bounds(self.inside, margin=4), np.zeros((len(COLOURS), *self.inside.shape), bool)
        for place in range(len(COLOURS)):
            alike = (_LIGHT_BROWN, _DARK_BROWN) if place in (_LIGHT_BROWN, _DARK_BROWN) else (place,)
            named[place][self.kept] = np.isin(self._names[1:-1], alike).sum(axis=0) >= NETWORKS - 1
        if np.mean(named[_DARK_BROWN:, self.inside].any(axis=0)) > 0.3:  # on a pink lesion, what is tan is the skin
            named[_LIGHT_BROWN][self.kept] |= self._names[-1] == _LIGHT_BROWN
        found = plain_patches(self.rgb[window], self.skin, named[:, *window], self.inside[window], self.glare[window])
        (rows, columns), (height, width) = window, self.inside.shape
        tall, wide = self.inside[window].shape
        return {
            colour: x._replace(
                across=(columns.start + x.across * wide) / width, down=(rows.start + x.down * tall) / height
            )
            for colour, x in found.items()
        }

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
        look = Appearance.of(rgb, self.skin)
        tan = (abs(look.lightness - 0.77) < 0.11) & (look.hue > 45) & (look.hue < 90) & (look.chroma > 18)
        names = np.vstack([names, np.where(tan & np.isin(names[0], (_DARK_BROWN, UNNAMED)), _LIGHT_BROWN, names[0])])
        in_sheen = np.where(np.isin(names, _MIMICKED_BY_SHEEN), LEFT_OUT, names)
        return np.hstack([names, in_sheen]).take(self._shade + SHADES * artefacts.sheen(self.glare)[self.kept], axis=1)


def naming_of(lesion: MeasuredLesion) -> Naming:
    return Naming.of(lesion.view(), lesion.measurement.skin)


def relative_depth(inside: np.ndarray) -> np.ndarray:
    """(h, w): 0 at the border, and 1 furthest in."""
    depth = rough_depth_in(inside)
    return depth / depth.max()


def _row(arguments: tuple[View, ArrayLike]) -> np.ndarray:
    naming = Naming.of(*arguments)
    patches = naming.patches()
    points = [patches.get(colour, Patch._make([0] * len(Patch._fields))) for colour in COLOURS]
    return np.r_[naming.shares().ravel(), naming.sharpness(), np.ravel(points)]


def _rows(lesions: Sequence[MeasuredLesion], views: Iterator[View]) -> Iterator[np.ndarray]:
    items = ((view, lesion.measurement.skin) for lesion, view in zip(lesions, views, strict=True))
    return on_workers(_row, items, len(lesions), "", silent)


_SHARES = [f"{name} {naming}" for naming in range(NAMINGS) for name in (*COLOURS, "unnamed", "left out")]
_PATCHES = [f"{colour} patch {part}" for colour in COLOURS for part in Patch._fields]
_NAMED = FeatureSet("named colours", 27, (*_SHARES, "sharpness", *_PATCHES), "Naming colours", _rows)


@dataclass(frozen=True, eq=False)
class Colouring:
    """What is kept of a lesion's ``Naming``."""

    shares: np.ndarray
    sharpness: float
    patches: dict[str, Patch]


def colourings(lesions: Sequence[MeasuredLesion], kind: str, progress: Progress = silent) -> list[Colouring]:
    """For photographs of this kind. Each lesion is measured once."""
    found = []
    for row in _NAMED.of(lesions, progress):
        shares, (sharpness,), points = np.split(row, [len(_SHARES), len(_SHARES) + 1])
        patches = zip(COLOURS, map(Patch._make, points.reshape(len(COLOURS), -1).tolist()), strict=True)
        kept = {
            colour: patch
            for colour, patch in patches
            if patch.share and (kind == "dermoscopic" or not patch.may_be_sheen)
        }
        found.append(Colouring(shares.reshape(NAMINGS, OUTSIDE), float(sharpness), kept))
    return found


def colour_shares(lesions: Sequence[MeasuredLesion], progress: Progress = silent) -> np.ndarray:
    """(n, NAMINGS, 8), as ``Naming.shares``."""
    return _NAMED.of(lesions, progress)[:, : len(_SHARES)].reshape(len(lesions), NAMINGS, OUTSIDE)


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
