"""Photographs with several masks: numbered, as ``12_mask.png`` and ``12_mask_2.png`` are, or named by a table."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from melanalysis.datasets import names
from melanalysis.datasets.photograph import Skipped
from melanalysis.datasets.reading.inspection import Picture
from melanalysis.datasets.reading.named_masks import NamedMask
from melanalysis.datasets.reading.pairing import Pair, coarse_region, mask_turn, pair_up
from melanalysis.errors import MelanalysisError

_NUMBERED = re.compile(r"(.+[\s_.-](?:mask|lesion|contour|segmentation))[\s_-]?\(?(\d{1,2})\)?(\.\w+)", re.IGNORECASE)
_MOST_OVERLAP = 0.1
_LEAST_AGREEMENT = 0.5
"""Two borders of one lesion share at least this much of their union."""


def pair_every_mask(
    pictures: Sequence[Picture], named: Mapping[str, Sequence[NamedMask]]
) -> tuple[list[list[Pair]], list[Skipped]]:
    """For each photograph, a pair for each of its lesions. The masks ``named`` for it overrule those of its name."""
    taken = {one.mask for own in named.values() for one in own}
    found, skipped = _by_names([picture for picture in pictures if picture not in taken])
    lesions = []
    for photograph, own in found.items():
        if photograph.name in named:
            reason = f"The table names another mask for {photograph.name}."
            skipped += [Skipped(pair.mask.name, reason, True) for pair in own if pair.mask]
            own, unused = _by_table(photograph, named[photograph.name])
            skipped += unused
        elif len(own) > 1 and _overlap(_regions(own)):
            own, unused = _unclear(photograph, own)
            skipped += unused
        lesions.append(own or [Pair(photograph)])
    return lesions, skipped


def _by_names(pictures: Sequence[Picture]) -> tuple[dict[Picture, list[Pair]], list[Skipped]]:
    photographed = {names.subject(picture.name) for picture in pictures if not names.named_as_mask(picture.name)}
    rounds: dict[int, dict[Picture, Picture]] = defaultdict(dict)
    for picture in pictures:
        numbered = _NUMBERED.fullmatch(picture.name)
        if numbered and picture.info.tones != "colour" and names.subject(numbered[1]) in photographed:
            rounds[int(numbered[2])][replace(picture, name=numbered[1] + numbered[3])] = picture
    later = {picture for masks in rounds.values() for picture in masks.values()}
    pairs, skipped = pair_up([picture for picture in pictures if picture not in later])
    found = {pair.photograph: ([pair] if pair.mask else []) for pair in pairs}
    for _, masks in sorted(rounds.items()):
        more, left_over = pair_up([*found, *masks])
        real_names = {plain.name: picture.name for plain, picture in masks.items()}
        skipped += [replace(skip, file=real_names.get(skip.file, skip.file)) for skip in left_over]
        for pair in more:
            if pair.mask in masks:
                found[pair.photograph].append(replace(pair, mask=masks[pair.mask]))
    return found, skipped


def _by_table(photograph: Picture, named: Sequence[NamedMask]) -> tuple[list[Pair], list[Skipped]]:
    """Masks that lie apart, each in a row of its own, are lesions. Masks that agree are opinions on one lesion."""
    pairs, sound, skipped = [], [], []
    for one in named:
        try:
            pairs.append(Pair(photograph, one.mask, mask_turn(photograph, one.mask)))
            sound.append(one)
        except MelanalysisError as error:
            skipped.append(Skipped(one.mask.name, str(error)))
    if len(pairs) < 2:
        return pairs or [Pair(photograph, problem=skipped[0].reason)], skipped
    regions = _regions(pairs)
    if not _overlap(regions) and len({one.row for one in sound}) == len(sound):
        return pairs, skipped
    agreement = np.array([[(a & b).sum() / max(1, (a | b).sum()) for b in regions] for a in regions])
    best = int(agreement.sum(axis=1).argmax())
    if np.median(np.delete(agreement[best], best)) < _LEAST_AGREEMENT or len({x.diagnosis for x in sound} - {""}) > 1:
        pairs, unused = _unclear(photograph, pairs)
        return pairs, skipped + unused
    reason = f"Another opinion on the lesion in {photograph.name}, whose border is {sound[best].mask.name}."
    return [pairs[best]], skipped + [Skipped(one.mask.name, reason) for one in sound if one is not sound[best]]


def _unclear(photograph: Picture, pairs: Sequence[Pair]) -> tuple[list[Pair], list[Skipped]]:
    """The photograph without a mask, and the reason for each."""
    fault = "overlap, so they may show one lesion" if _overlap(_regions(pairs)) else "share a row, but lie apart"
    reason = f"The masks of {photograph.name} {fault}. Keep one of them."
    return [Pair(photograph, problem=reason)], [Skipped(pair.mask.name, reason) for pair in pairs if pair.mask]


def _regions(pairs: Sequence[Pair]) -> np.ndarray:
    return np.array([coarse_region(pair.mask, pair.mask_turn) for pair in pairs if pair.mask])


def _overlap(regions: np.ndarray) -> bool:
    return bool((regions.sum(axis=0) > 1).sum() > _MOST_OVERLAP * regions.sum(axis=(1, 2)).min())
