"""Finding photographs that are copies but for size, compression, format, or a turn or mirror."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from PIL import Image

from melanalysis.imaging.lesion import Lesion

_SIDE = 24
_FLAT = 0.05
_COLOUR_TOLERANCE = 2
_MOST_DIFFERENT = 0.15
"""Of the fine pattern. Copies differ in a few percent; unrelated lesions, and new views of one, in over a quarter."""


def fingerprint(picture: Image.Image, seed: int) -> str:
    """The mean colour, and whether each cell of a coarse grid is brighter than its neighbours.

    Cells with no pattern get random marks from ``seed``, so that two plain drawings do not pass for copies.
    """
    small = picture.resize((4 * (_SIDE + 2),) * 2, Image.Resampling.BILINEAR)
    grey = np.asarray(small.convert("F").reduce(4))
    detail = grey[1:-1, 1:-1] - (grey[:-2, 1:-1] + grey[2:, 1:-1] + grey[1:-1, :-2] + grey[1:-1, 2:]) / 4
    marks = np.where(np.abs(detail) < _FLAT, np.random.default_rng(seed).random(detail.shape) < 0.5, detail > 0)
    return (small.reduce(small.width).tobytes() + np.packbits(marks).tobytes()).hex()


def near_copies(fingerprints: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs of places. An empty fingerprint matches nothing."""
    places = np.flatnonzero([bool(print_) for print_ in fingerprints])
    if len(places) < 2:
        return []
    table = np.frombuffer(bytes.fromhex("".join(fingerprints)), np.uint8).reshape(len(places), -1)
    colours = scipy.spatial.KDTree(table[:, :3])
    first, second = colours.query_pairs(_COLOUR_TOLERANCE, p=np.inf, output_type="ndarray").T
    marks = np.unpackbits(table[:, 3:], axis=1).reshape(-1, _SIDE, _SIDE)
    turned = [np.rot90(side, turns, axes=(1, 2)) for side in (marks, marks[:, ::-1]) for turns in range(4)]
    packed = [np.packbits(pattern.reshape(len(marks), -1), axis=1).view(np.uint64) for pattern in turned]
    different = np.min([np.bitwise_count(packed[0][first] ^ other[second]).sum(axis=1) for other in packed], axis=0)
    alike = different <= _MOST_DIFFERENT * _SIDE**2
    return sorted(zip(places[first[alike]].tolist(), places[second[alike]].tolist(), strict=True))


@dataclass(frozen=True)
class PhotographHashes:
    """Photographs that were trained on, by hashes that also know them again when resized or saved anew."""

    hashes: frozenset[str] = frozenset()
    fingerprints: tuple[str, ...] = ()

    @classmethod
    def of(cls, lesions: Sequence[Lesion]) -> "PhotographHashes":
        return cls(frozenset(x.photograph.sha256 for x in lesions), tuple(sorted({x.fingerprint for x in lesions})))

    def __or__(self, other: "PhotographHashes") -> "PhotographHashes":
        return PhotographHashes(self.hashes | other.hashes, tuple(sorted({*self.fingerprints, *other.fingerprints})))

    def among(self, lesions: Sequence[Lesion]) -> list[bool]:
        known = len(self.fingerprints)
        pairs = near_copies([*self.fingerprints, *(lesion.fingerprint for lesion in lesions)])
        alike = {second - known for first, second in pairs if first < known <= second}
        return [place in alike or lesion.photograph.sha256 in self.hashes for place, lesion in enumerate(lesions)]
