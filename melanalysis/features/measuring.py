"""Measuring many lesions, each once: results are cached by photograph, border, settings and version."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

import numpy as np

from melanalysis.colour.bins import Histogram
from melanalysis.datasets.photograph import Skipped
from melanalysis.errors import MelanalysisError, NoPhotographsError
from melanalysis.features.catalogue import MEASURED
from melanalysis.features.measurement import VERSION, Measurement, View, measure_lesion
from melanalysis.imaging.borders import AutomaticBorder, BorderRequest, automatic_borders
from melanalysis.imaging.lesion import Lesion
from melanalysis.parallel import on_workers
from melanalysis.progress import Progress, silent
from melanalysis.settings import Settings
from melanalysis.storage import cache
from melanalysis.storage.files import FileRef

_VIEWS_AT_ONCE = 32
_LEAST_CERTAINTY = 0.7


_OF_A_LESION = tuple(own.name for own in fields(Lesion))


@dataclass(frozen=True, eq=False, repr=False, slots=True, kw_only=True)
class MeasuredLesion(Lesion):
    """What models are trained on and score. No two are equal, as their settings may differ."""

    measured: Measurement | None
    """None for a row of a table that has no photographs."""
    settings: Settings
    key: str
    synthetic: bool = False
    rows: dict[str, np.ndarray] = field(default_factory=dict)
    """Its row in each feature set that has been asked for."""
    held_view: bytes | None = None
    """For a photograph that exists only in memory."""

    __eq__, __hash__ = object.__eq__, object.__hash__

    @classmethod
    def of(
        cls, lesion: Lesion, measured: Measurement | None, settings: Settings, key: str, **more: Any
    ) -> "MeasuredLesion":
        own = (getattr(lesion, name) for name in _OF_A_LESION)
        return cls(*own, measured=measured, settings=settings, key=key, **more)

    @property
    def measurement(self) -> Measurement:
        if self.measured is None:
            raise NoPhotographsError
        return self.measured

    @property
    def histogram(self) -> Histogram:
        return self.measurement.histogram

    def view(self) -> View:
        return next(views([self]))


def measure(
    lesions: Iterable[Lesion], settings: Settings, progress: Progress = silent, synthetic: bool = False
) -> tuple[list[MeasuredLesion], list[Skipped]]:
    """The lesions that can be measured, in order, and the reason for each that cannot."""
    lesions = list(lesions)
    if any(lesion.photograph.is_absent for lesion in lesions):
        raise NoPhotographsError
    unoutlined = [lesion.border_request for lesion in lesions if lesion.needs_border and not lesion.mask_problem]
    found = dict(zip(unoutlined, automatic_borders(unoutlined, progress), strict=True))
    unusable = {lesion.id: problem for lesion in lesions if (problem := _border_problem(lesion, found))}
    left_out = [Skipped(lesion.name, unusable[lesion.id]) for lesion in lesions if lesion.id in unusable]
    lesions = [lesion for lesion in lesions if lesion.id not in unusable]
    recipe = cache.cache_key(VERSION, MEASURED, settings.measuring())
    keys = [cache.cache_key(recipe, x.photograph.sha256, x.border.skin, _border_keys(x, found)) for x in lesions]
    known = {key: Measurement.from_bytes(value) for key, value in cache.fetch(set(keys))}
    waiting = {key: lesion for key, lesion in zip(keys, lesions, strict=True) if key not in known}
    parcels = (_self_contained(lesion, found) for lesion in waiting.values())
    attempts = on_workers(partial(_attempt, settings=settings), parcels, len(waiting), "Measuring lesions", progress)
    problems, held = {}, {}
    with cache.keeping() as keep:
        for result, (key, lesion) in zip(attempts, waiting.items(), strict=True):
            if isinstance(result, str):
                problems[key] = result
                continue
            known[key] = Measurement.from_bytes(result[0])
            keep(f"{key} view", lesion.photograph, result[1])
            keep(key, lesion.photograph, result[0])
            if lesion.photograph.in_memory:
                held[key] = result[1]
    pairs = list(zip(lesions, keys, strict=True))
    return (
        [
            MeasuredLesion.of(lesion, known[key], settings, key, synthetic=synthetic, held_view=held.get(key))
            for lesion, key in pairs
            if key in known
        ],
        left_out + [Skipped(lesion.name, problems[key]) for lesion, key in pairs if key in problems],
    )


def with_other_kind(
    lesions: Sequence[MeasuredLesion], progress: Progress = silent
) -> tuple[list[MeasuredLesion], list[Skipped]]:
    """Those whose other photograph can be measured too, each with that as its ``other_kind``; and the rest."""
    others = {x.id: other for x in lesions for other in x.other_kind[::-1] if not other.excluded}
    distinct = {other.id: other for other in others.values()}
    measured, failed = measure(distinct.values(), lesions[0].settings, progress) if distinct else ([], [])
    by_id, reasons, paired, skipped = {x.id: x for x in measured}, {x.file: x.reason for x in failed}, [], []
    for lesion in lesions:
        if (other := others.get(lesion.id)) is None:
            skipped.append(Skipped(lesion.name, "It has only one kind of photograph. Score it with that kind alone."))
        elif other.id not in by_id:
            skipped.append(Skipped(lesion.name, f"Its other photograph cannot be measured. {reasons[other.name]}"))
        else:
            paired.append(replace(lesion, other_kind=(replace(by_id[other.id], group=lesion.group),)))
    return paired, skipped


def views(lesions: Sequence[MeasuredLesion]) -> Iterator[View]:
    """Each lesion's pictures, loaded a few at a time, and drawn again if the cache has been emptied since."""
    for start in range(0, len(lesions), _VIEWS_AT_ONCE):
        batch = lesions[start : start + _VIEWS_AT_ONCE]
        cached = dict(cache.fetch(f"{lesion.key} view" for lesion in batch))
        for x in batch:
            content = x.held_view or cached.get(f"{x.key} view")
            yield View.from_bytes(content) if content else measure_lesion(x, x.settings)[1]


def with_uncertain_border(lesions: Sequence[MeasuredLesion]) -> set[MeasuredLesion]:
    """Their colours may be those of a lip or a shadow. Reviewing the border settles it."""
    waiting = [lesion for lesion in lesions if lesion.needs_border]
    found = automatic_borders([lesion.border_request for lesion in waiting])
    return {lesion for lesion, border in zip(waiting, found, strict=True) if border.certainty < _LEAST_CERTAINTY}


def graded_histograms(lesions: Iterable[MeasuredLesion]) -> list[Histogram]:
    """Each lesion's pixel counts in the graded map's bins."""
    return [lesion.measurement.graded for lesion in lesions]


def mean_skin(lesions: Sequence[MeasuredLesion]) -> tuple[float, ...]:
    """The mean red, green and blue of the skin around these lesions, in whole levels."""
    return tuple(np.mean([lesion.measurement.skin for lesion in lesions], axis=0).round().tolist())


def _border_problem(lesion: Lesion, found: Mapping[BorderRequest, AutomaticBorder]) -> str:
    if lesion.border_kind == "unusable":
        return f"Its mask could not be used, so it waits for a border. {lesion.mask_problem}"
    if lesion.needs_border and not found[lesion.border_request].visible:
        return "It has no mask, and no lesion was found in it. Draw its border."
    return ""


def _border_keys(lesion: Lesion, found: Mapping[BorderRequest, AutomaticBorder]) -> list[object]:
    """Its own border, then its neighbours'. Accepting an automatic border changes nothing."""

    def key(one: Lesion) -> object:
        if one.needs_border:
            return (found.get(one.border_request) or automatic_borders([one.border_request])[0]).outline
        return one.border.outline or (one.mask and one.mask.sha256, one.mask_turn)

    return [key(one) for one in (lesion, *lesion.neighbours)]


def _self_contained(lesion: Lesion, found: Mapping[BorderRequest, AutomaticBorder]) -> Lesion:
    """With its files' content and its automatic border, and without its names, so that any worker can measure it."""

    def bare(one: Lesion, photograph: FileRef) -> Lesion:
        automatic = found.get(one.border_request) if one.needs_border else None
        border = (
            replace(one.border, outline=automatic.outline)
            if automatic
            else one.accepted()
            if one.needs_border
            else one.border
        )
        return Lesion(
            "",
            "",
            photograph,
            one.mask and one.mask.loaded(),
            "",
            mask_turn=one.mask_turn,
            size=one.size,
            border=border,
        )

    neighbours = tuple(bare(other, FileRef("")) for other in lesion.neighbours)
    return replace(bare(lesion, lesion.photograph.loaded()), neighbours=neighbours)


def _attempt(lesion: Lesion, settings: Settings) -> tuple[bytes, bytes] | str:
    try:
        measurement, view = measure_lesion(lesion, settings)
    except MelanalysisError as error:
        return str(error)
    return measurement.to_bytes(), view.to_bytes()
