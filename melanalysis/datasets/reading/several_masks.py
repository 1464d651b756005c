"""Photographs that come with a mask for each of several lesions: ``12_mask.png``, ``12_mask_2.png`` and so on."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from melanalysis.datasets import names
from melanalysis.datasets.photograph import Skipped
from melanalysis.datasets.reading.inspection import Picture
from melanalysis.datasets.reading.pairing import Pair, coarse_region, pair_up

_NUMBERED = re.compile(r"(.+[\s_.-](?:mask|lesion|contour|segmentation))[\s_-]?\(?(\d{1,2})\)?(\.\w+)", re.IGNORECASE)
_MOST_OVERLAP = 0.1


def pair_every_mask(pictures: Sequence[Picture]) -> tuple[list[list[Pair]], list[Skipped]]:
    """For each photograph, a pair for each of its lesions."""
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
    for photograph, own in found.items():
        if len(own) > 1 and _overlap(own):
            reason = f"The masks of {photograph.name} overlap, so they may show one lesion. Keep one of them."
            skipped += [Skipped(pair.mask.name, reason) for pair in own if pair.mask]
            own.clear()
    return [own or [Pair(photograph)] for photograph, own in found.items()], skipped


def _overlap(pairs: Sequence[Pair]) -> bool:
    regions = np.array([coarse_region(pair.mask, pair.mask_turn) for pair in pairs if pair.mask])
    return bool((regions.sum(axis=0) > 1).sum() > _MOST_OVERLAP * regions.sum(axis=(1, 2)).min())
