"""Finding two photographs of one lesion that nothing in the files ties together.

Each lesion's nearest in colour and layout is a candidate if it is much nearer than the next few. It is certain if the
fine marks of the two also agree once they are aligned.
"""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from melanalysis.features.feature_set import FeatureSet
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.registration import ANGLES, HARMONICS, centred_patch, colours, layout, shared_detail
from melanalysis.parallel import in_parallel, on_workers
from melanalysis.progress import Progress, silent
from melanalysis.storage import cache

_VERSION = 1
_LAYOUT = 2 * 30 * HARMONICS
"""A descriptor begins with so many real and imaginary parts, and ends with 21 colour values."""
_SHORTLIST = 40
_AT_ONCE = 256
_RIVALS = 5
_WORTH_ALIGNING, _STANDS_OUT = 0.8, 0.62
"""The distance within a pair, over the mean distance of their rivals."""
_CERTAIN, _LIKELY = 0.35, 0.25
"""Shared detail. Between different lesions it seldom passes 0.2."""
_FEWEST_TO_STAND_OUT = 30
_ENOUGH_PIXELS = 2000


class Match(NamedTuple):
    first: str
    second: str
    """Lesion ids."""
    certain: bool


def second_photographs(lesions: Sequence[MeasuredLesion], progress: Progress = silent) -> list[Match]:
    """Pairs from different groups that look like one lesion."""
    _, groups = np.unique([x.group for x in lesions], return_inverse=True)
    if len(set(groups)) < 2:
        return []
    named = [bool(x.patient) for x in lesions]
    key = cache.cache_key("second photographs", _VERSION, [x.key for x in lesions], groups.tolist(), named)
    if saved := dict(cache.fetch([key])).get(key):
        pairs = json.loads(saved)
    else:
        pairs = _pairs(lesions, groups, progress)
        with cache.keeping() as keep:
            keep(key, lesions[0].photograph, json.dumps(pairs).encode())
    return [Match(lesions[first].id, lesions[second].id, certain) for first, second, certain in pairs]


def _pairs(lesions: Sequence[MeasuredLesion], groups: np.ndarray, progress: Progress) -> list[tuple[int, int, bool]]:
    nearest, turns, distances = _nearest(*_descriptors(lesions, progress), groups)
    rivals = distances[:, 1 : _RIVALS + 1]
    known = np.isfinite(rivals)
    beyond = np.where(known.any(axis=1), np.where(known, rivals, 0).sum(axis=1) / known.sum(axis=1).clip(1), np.inf)
    candidates = {}
    for first, second in enumerate(nearest.tolist()):
        if np.isfinite(distances[first, 0]):
            ratio = distances[first, 0] / np.sqrt(beyond[first] * beyond[second])
            if ratio < _WORTH_ALIGNING and (second, first) not in candidates:
                candidates[first, second] = ratio

    def detail(pair: tuple[int, int]) -> float:
        one, other = lesions[pair[0]], lesions[pair[1]]
        # Few pixels agree by chance more easily.
        resolved = min(1, one.histogram.area / _ENOUGH_PIXELS, other.histogram.area / _ENOUGH_PIXELS) ** 0.5
        return float(resolved * shared_detail(_patch(one.view()), _patch(other.view()), turns[pair[0]]))

    pairs = []
    details = in_parallel(detail, list(candidates), "Comparing lesions", progress)
    for shared, ((first, second), ratio) in zip(details, candidates.items(), strict=True):
        stands_out = ratio < _STANDS_OUT and nearest[second] == first and len(lesions) >= _FEWEST_TO_STAND_OUT
        two_patients = lesions[first].patient and lesions[second].patient
        if shared >= _CERTAIN or ((shared >= _LIKELY or stands_out) and not two_patients):
            pairs.append((first, second, shared >= _CERTAIN))
    return pairs


def _nearest(shades: np.ndarray, layouts: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each lesion: its nearest in another group, the turn between them, and its rising distances to a shortlist."""
    unturned = np.hstack([shades / 30, np.abs(layouts).reshape(len(layouts), -1)])
    lengths, count = np.square(unturned).sum(axis=1), min(_SHORTLIST, len(groups) - 1)
    shortlists = []
    for start in range(0, len(groups), _AT_ONCE):
        further = lengths - 2 * unturned[start : start + _AT_ONCE] @ unturned.T
        np.fill_diagonal(further[:, start:], np.inf)
        shortlists += list(further.argpartition(count - 1)[:, :count].copy())
    waves = np.exp(1j * np.arange(1, HARMONICS + 1)[:, None] * ANGLES).astype(np.complex64)
    nearest, turns, distances = [], [], []
    for own, others in enumerate(shortlists):
        alike = ((layouts[own] * layouts[others].conj()).sum(axis=2) @ waves).real
        apart = np.sqrt(
            (2 - 2 * alike.max(axis=1)).clip(1e-3) * (np.linalg.norm(shades[others] - shades[own], axis=1) + 0.1)
        )
        apart[groups[others] == groups[own]] = np.inf
        best = apart.argmin()
        nearest.append(others[best])
        turns.append(ANGLES[alike[best].argmax()])
        distances.append(np.sort(apart))
    return np.array(nearest), np.array(turns), np.array(distances)


def _descriptors(lesions: Sequence[MeasuredLesion], progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """Each lesion's colours and layout."""
    table = _LIKENESS.of(lesions, progress)
    layouts = np.ascontiguousarray(table[:, :_LAYOUT]).view(np.complex64)
    return table[:, _LAYOUT:], layouts.reshape(len(table), HARMONICS, -1)


def _describe(view: View) -> np.ndarray:
    patch = _patch(view)
    return np.r_[layout(patch).ravel().view(np.float32), colours(patch)]


def _rows(lesions: Sequence[MeasuredLesion], views: Iterator[View]) -> Iterator[np.ndarray]:
    return on_workers(_describe, views, len(lesions), "", silent, lightness=6)


_LIKENESS = FeatureSet(
    "likeness", _VERSION, tuple(map(str, range(_LAYOUT + 21))), "Looking for second photographs", _rows
)


def _patch(view: View) -> np.ndarray:
    return centred_patch(np.asarray(view.picture()), view.inside)
