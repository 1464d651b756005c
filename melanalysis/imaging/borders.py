"""Borders that did not come as a mask: found automatically, or placed by hand."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from PIL import Image

from melanalysis.errors import MelanalysisError
from melanalysis.imaging import segmentation
from melanalysis.imaging.outlines import Point, packed, spline_through, unpacked
from melanalysis.imaging.photographs import decode_photograph, opened
from melanalysis.parallel import on_workers
from melanalysis.progress import Progress, silent
from melanalysis.storage import cache
from melanalysis.storage.files import FileRef

BORDER_TAG = "melanalysis-border-kind"
"""In the masks that we write: how the border came about."""

_ENOUGH_SIDE = 1600


@dataclass(frozen=True, slots=True)
class Border:
    """What the user has settled about a lesion's border. A page's notebook writes one out for ``photograph``.

    Parameters
    ----------
    outline
        Packed as text. If empty, the mask stands or, without one, the automatic border.
    points
        Those that the user placed. An outline without any is an automatic one that they accepted.
    skin
        A skin sample that they moved: its centre, and its radius as a fraction of the photograph's width.

    Examples
    --------
    >>> ma.load("practice")[0].border == ma.Border()
    True
    """

    outline: str = ""
    points: tuple[Point, ...] = ()
    skin: tuple[float, float, float] | None = None


@dataclass(frozen=True, slots=True)
class AutomaticBorder:
    outline: str
    certainty: float
    visible: bool
    """If false, no lesion was found, and the photograph waits for the user."""
    likelihoods: Sequence[float] = field(default=(), compare=False)
    """The values of its ``Likelihoods``, if they were worked out in finding it."""


class BorderRequest(NamedTuple):
    """A photograph, and the version of the method that outlines it."""

    photograph: FileRef
    version: int = segmentation.VERSION


_unstored: LRUCache[str, AutomaticBorder] = LRUCache(64)
"""The last borders of photographs that are only in memory, of which nothing may be written to the cache."""
_lock = Lock()


def drawn(points: Sequence[Sequence[float]], skin: tuple[float, float, float] | None = None) -> Border:
    """The border through points placed in order around the lesion."""
    if len(points) < 3:
        raise MelanalysisError("A border takes at least three points.")
    return Border(packed(spline_through(points)), tuple((round(x, 5), round(y, 5)) for x, y in points), skin)


def checked_border(border: Border | Sequence[Point]) -> Border:
    """From a program: a border that it holds, or points around the lesion."""
    if isinstance(border, Border) and not border.outline:
        return border
    with suppress(TypeError, ValueError):
        points = unpacked(border.outline) if isinstance(border, Border) else np.asarray(border, float)
        if points.shape[1:] == (2,) and len(points) >= 3 and 0 <= points.min() <= points.max() <= 1:
            return border if isinstance(border, Border) else drawn(points.tolist())
    raise MelanalysisError("A border is three or more points (x, y), each a fraction of the photograph from 0 to 1.")


def find(photograph: FileRef, point: Point | None = None, version: int = segmentation.VERSION) -> AutomaticBorder:
    """The most likely lesion, or the one at ``point``."""
    found = segmentation.find_border(reduced(photograph), point, version=version)
    likelihoods = astuple(found.likely) if found.likely else ()
    return AutomaticBorder(packed(found.outline), float(found.certainty), bool(found.visible), likelihoods)


def automatic_borders(wanted: Sequence[BorderRequest], progress: Progress = silent) -> list[AutomaticBorder]:
    """Each is found once, and kept as it comes."""
    keys = [cache.cache_key("border", segmentation.VERSION, x.version, x.photograph.sha256) for x in wanted]
    by_key = dict(zip(keys, wanted, strict=True))
    known = {key: AutomaticBorder(*json.loads(value)) for key, value in cache.fetch(by_key)}
    with _lock:
        known |= {key: _unstored[key] for key in by_key if key in _unstored}
    if waiting := {key: one for key, one in by_key.items() if key not in known}:
        parcels = (BorderRequest(one.photograph.loaded(), one.version) for one in waiting.values())
        found = on_workers(_find, parcels, len(waiting), "Finding borders", progress)
        with cache.keeping() as keep:
            for border, (key, one) in zip(found, waiting.items(), strict=True):
                known[key] = border
                keep(key, one.photograph, json.dumps(astuple(border)).encode())
                if one.photograph.in_memory:
                    with _lock:
                        _unstored[key] = border
    return [known[key] for key in keys]


def _find(wanted: BorderRequest) -> AutomaticBorder:
    return find(wanted.photograph, version=wanted.version)


def reduced(photograph: FileRef) -> Image.Image:
    """The photograph, no larger than outlining needs if its format can be decoded smaller."""
    content = photograph.read()
    with opened(content) as picture:
        return decode_photograph(content, _ENOUGH_SIDE / max(picture.size))
