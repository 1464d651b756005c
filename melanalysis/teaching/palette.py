"""The regions of relative colour that really differ between the classes. Single bins are too small to test."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from melanalysis.colour.bins import bin_coordinates, on_skin, relative_colour
from melanalysis.colour.colour_map import ColourMap
from melanalysis.evaluation.intervals import Estimate, rate_limits, ratio, resampled
from melanalysis.features.cohort import Cohort
from melanalysis.teaching.swatch_names import distinct_names

REGION_WIDTH = 24
"""A region is a cube of so many levels of red, green and blue."""
HOLDS = 0.02
"""A lesion holds a region that has this share of its pixels."""
FALSE_DISCOVERY_RATE = 0.05
PERMUTATIONS = 9999

_LEAST_HOLDERS = 5
_SIDE = 510 // REGION_WIDTH + 1


@dataclass(frozen=True)
class Swatch:
    name: str
    relative: tuple[float, ...]
    """Red, green and blue, less the skin's."""
    skin: tuple[float, ...]
    """The mean skin of the lesions that hold it."""
    melanoma: bool
    """Whether it is commoner in melanomas."""
    in_melanomas: Estimate
    in_others: Estimate
    q: float
    mapped: float
    """The share of its pixels that the colour map counts as melanoma colour."""


@dataclass(frozen=True)
class Palette:
    swatches: tuple[Swatch, ...]
    """The widest gap between the classes first."""
    tested: int

    def table(self) -> pd.DataFrame:
        """A row a swatch, in percent but for ``q``."""
        rows = [
            (x.name, 100 * x.in_melanomas.value, 100 * x.in_others.value, 100 * x.mapped, x.q) for x in self.swatches
        ]
        return pd.DataFrame(rows, columns=["swatch", "melanomas", "others", "melanoma colour", "q"]).set_index("swatch")


def learned_palette(cohort: Cohort, colour_map: ColourMap) -> Palette:
    """The regions that pass a permutation test by group, at a 5% false discovery rate (Benjamini and Hochberg)."""
    regions, sums = _held_regions(cohort, colour_map)
    held, melanoma, members = _by_group(cohort, regions)
    tested = np.flatnonzero(np.count_nonzero(held, axis=0) >= _LEAST_HOLDERS)
    if not len(tested) or melanoma.all():
        return Palette((), 0)
    q = q_values(_p_values(held[:, tested], melanoma, cohort.settings.seed))
    passed, q = tested[q <= FALSE_DISCOVERY_RATE], q[q <= FALSE_DISCOVERY_RATE]
    if not len(passed):
        return Palette((), len(tested))
    sides = [_rates(held[own][:, passed], members[own].tolist(), cohort.settings.seed) for own in (melanoma, ~melanoma)]
    swatches = []
    for region, level, melanomas, others in zip(passed, q.tolist(), *sides, strict=True):
        mean = (sums[region, 1:] / sums[region, 0]).tolist()
        relative, skin, commoner = tuple(mean[:3]), tuple(mean[3:6]), melanomas.value > others.value
        swatches.append(Swatch("", relative, skin, commoner, melanomas, others, level, mean[6]))
    swatches.sort(key=lambda swatch: -abs(swatch.in_melanomas.value - swatch.in_others.value))
    names = distinct_names([(on_skin(swatch.relative, swatch.skin), swatch.skin) for swatch in swatches])
    return Palette(tuple(replace(x, name=name) for x, name in zip(swatches, names, strict=True)), len(tested))


def _held_regions(cohort: Cohort, colour_map: ColourMap) -> tuple[list[np.ndarray], np.ndarray]:
    """Each lesion's regions; and by region, sums over its holders of 1, relative colour, skin and the map's weight."""
    width, regions, sums = cohort.settings.bin_width, [], np.zeros((_SIDE**3, 8))
    for lesion in cohort.lesions:
        bins, share = lesion.histogram.bins, lesion.histogram.counts / lesion.histogram.area
        colours = relative_colour(bin_coordinates(bins, width), width)
        cubes = np.ravel_multi_index(tuple(((colours + 255) // REGION_WIDTH).astype(int).T), (_SIDE,) * 3, mode="clip")
        total = np.bincount(cubes, share)
        kept = total[cubes] >= HOLDS
        skin = np.broadcast_to(lesion.measurement.skin, colours.shape)
        values = np.c_[np.ones(len(bins)), colours, skin, colour_map.weights(bins)]
        np.add.at(sums, cubes[kept], values[kept] * (share[kept] / total[cubes[kept]])[:, None])
        regions.append(np.flatnonzero(total >= HOLDS))
    return regions, sums


def _by_group(cohort: Cohort, regions: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A row a group: the share of its lesions that hold each region. One with both classes counts its melanomas."""
    groups, member = np.unique(cohort.groups, return_inverse=True)
    melanoma = np.bincount(member, cohort.melanoma) > 0
    counted = cohort.melanoma == melanoma[member]
    sizes, held = np.bincount(member, counted), np.zeros((len(groups), _SIDE**3), np.float32)
    for place in np.flatnonzero(counted):
        held[member[place], regions[place]] += 1 / sizes[member[place]]
    return held, melanoma, groups


def _p_values(held: np.ndarray, melanoma: np.ndarray, seed: int) -> np.ndarray:
    """Two-sided. A shuffle that ties with the real diagnoses counts against them."""
    centred, rng = held - held.mean(axis=0, dtype=float), np.random.default_rng(seed)
    observed, beaten = np.abs(melanoma @ centred) - 1e-6, np.ones(held.shape[1])
    for block in np.array_split(np.arange(PERMUTATIONS), 10):
        shuffles = rng.permuted(np.tile(melanoma.astype(float), (len(block), 1)), axis=1)
        beaten += (np.abs(shuffles @ centred) >= observed).sum(axis=0)
    return beaten / (PERMUTATIONS + 1)


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's. SciPy has them too, in a module that takes longer to import than this whole test."""
    falling = np.argsort(-p_values)
    q = np.empty(len(p_values))
    q[falling] = np.minimum.accumulate(p_values[falling] * len(q) / np.arange(len(q), 0, -1))
    return q


def _rates(held: np.ndarray, groups: list[str], seed: int) -> list[Estimate]:
    rates = resampled(lambda weights: ratio(weights @ held, weights.sum(axis=1, keepdims=True)), groups, seed)
    return [Estimate(*map(float, row)) for row in zip(rates[0], *rate_limits(rates, len(groups)), strict=True)]
