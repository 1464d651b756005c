"""Telling photographs from masks, and finding which mask belongs to which photograph. Nothing is guessed."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from melanalysis.datasets import names
from melanalysis.datasets.copies import near_copies
from melanalysis.datasets.diagnoses import diagnoses_mentioned
from melanalysis.datasets.photograph import Skipped
from melanalysis.datasets.reading.inspection import Picture
from melanalysis.errors import MelanalysisError
from melanalysis.imaging.masks import decode_mask, same_shape
from melanalysis.imaging.photographs import QUARTER_TURNS

_SAME_MASK = 0.97
"""Two files that overlap by this share of their union hold one mask. Compression and redrawing move only its edge."""


@dataclass(frozen=True, slots=True)
class Pair:
    photograph: Picture
    mask: Picture | None = None
    mask_turn: int = 1
    problem: str = ""
    """Why it has no mask, where it came with several or a table named one."""


def pair_up(pictures: Sequence[Picture]) -> tuple[list[Pair], list[Skipped]]:
    """Every photograph, with its mask if it has a sound one, and the reason for each picture left over."""
    photographs, masks, skipped = _sort_out(pictures)
    twice = _saved_twice(photographs)
    skipped += [
        Skipped(name, f"The same photograph as {kept}, in another format.", True) for name, kept in twice.items()
    ]
    photographs = [photograph for photograph in photographs if photograph.name not in twice]
    by_subject: dict[str, list[Picture]] = defaultdict(list)
    for photograph in photographs:
        by_subject[names.subject(photograph.name)].append(photograph)
    photograph_folders = {names.folders(photograph.name) for photograph in photographs}
    settings = {frozenset(names.setting(photograph.name)) for photograph in photographs}

    claims: dict[Picture, list[Picture]] = defaultdict(list)
    for mask in masks:
        namesakes = by_subject[names.subject(mask.name)]
        candidates = [p for p in namesakes if _may_pair(p, mask, photograph_folders, settings)]
        owners = _nearest(mask, candidates)
        if len(owners) == 1:
            claims[owners[0]].append(mask)
        elif owners:
            listed = " or ".join(owner.name for owner in owners[:3])
            skipped.append(
                Skipped(mask.name, f"This mask could belong to {listed}. Give the photographs unlike names.")
            )
        else:
            skipped.append(Skipped(mask.name, "A mask with no readable photograph of the same name."))

    pairs = []
    for photograph in photographs:
        best = sorted(_nearest(photograph, claims[photograph]), key=_is_lossy)
        pair, reason = Pair(photograph), f"{photograph.name} has another mask."
        try:
            if not all(_same_mask(best[0], other) for other in best[1:]):
                raise MelanalysisError(f"{photograph.name} has {len(best)} different masks. Keep one of them.")
            if best:
                pair = Pair(photograph, best[0], mask_turn(photograph, best[0]))
        except MelanalysisError as error:
            reason = str(error)
        for mask in (mask for mask in claims[photograph] if mask is not pair.mask):
            again = pair.mask and mask in best
            skipped.append(Skipped(mask.name, "The same mask again.", True) if again else Skipped(mask.name, reason))
        pairs.append(pair)
    return pairs, skipped


def coarse_region(mask: Picture, turn: int = 1) -> np.ndarray:
    """(512, 512), true within the lesion."""
    return np.asarray(decode_mask(mask.file.read(), turn).resize((512, 512), Image.Resampling.BOX)) > 127


def _same_mask(first: Picture, second: Picture) -> bool:
    if first.file.sha256 == second.file.sha256:
        return True
    one, other = coarse_region(first), coarse_region(second)
    # On a small mask, a pixel's shift of the edge is a large share.
    edge = np.count_nonzero(one[1:] != one[:-1]) * 512 / min(first.info.height, second.info.height, 512)
    return bool(np.count_nonzero(one ^ other) <= max((1 - _SAME_MASK) * np.count_nonzero(one | other), 0.8 * edge))


def _is_lossy(picture: Picture) -> bool:
    return picture.name.casefold().endswith((".jpg", ".jpeg", ".jfif", ".webp"))


def _saved_twice(photographs: Sequence[Picture]) -> dict[str, str]:
    """By name, those that lie beside a better file of the same name and picture; and its name."""
    beside = defaultdict(list)
    for photograph in sorted(photographs, key=lambda p: (-p.info.width, _is_lossy(p))):
        beside[names.folders(photograph.name), names.stem(photograph.name)].append(photograph)
    return {
        own[second].name: own[first].name
        for own in beside.values()
        if len(own) > 1
        for first, second in near_copies([photograph.info.fingerprint for photograph in own])
    }


def _sort_out(pictures: Sequence[Picture]) -> tuple[list[Picture], list[Picture], list[Skipped]]:
    photographs, masks, skipped = [], [], []
    photographed = {names.subject(picture.name) for picture in pictures if picture.info.tones == "colour"}
    plainest = Counter(names.subject(p.name) for p in pictures if not names.hints_at_mask(p.name))
    colour = {_place(picture.name) for picture in pictures if picture.info.tones == "colour"}
    colour_folders = {folders for folders, _ in colour}
    masked = {_place(picture.name) for picture in pictures if names.named_as_mask(picture.name)}
    for picture in pictures:
        name, info = picture.name, picture.info
        has_photograph = names.subject(name) in photographed
        hinted = names.hints_at_mask(name) and (has_photograph or plainest[names.subject(name)] > 0)
        # A very smooth photograph looks like a coloured mask, but lies among photographs or beside its own mask.
        smooth = _place(name) not in colour and (_place(name) in masked or names.folders(name) in colour_folders)
        part = info.tones != "colour" and not has_photograph and _marks_a_part(name, photographed)
        if names.is_by_product(name) or part:
            skipped.append(Skipped(name, "A by-product: neither a photograph nor a mask.", clutter=True))
        elif names.named_as_mask(name) or (info.tones != "colour" and hinted):
            masks.append(picture)
        elif info.tones == "colour" or (info.tones == "flat colour" and (smooth or not has_photograph)):
            photographs.append(picture)
        elif not info.mask_problem or has_photograph:
            masks.append(picture)
        else:
            skipped.append(Skipped(name, "The photograph is greyscale, and colour is what is measured."))
    return photographs, masks, skipped


def _place(name: str) -> tuple[tuple[str, ...], str]:
    return names.folders(name), names.subject(name)


def _marks_a_part(name: str, photographed: set[str]) -> bool:
    """As ``roi/12_blue.png`` does: it lies where masks do, under a photograph's name and some further word."""
    subject = names.subject(name)
    starts = (subject[: gap.start()] for gap in re.finditer(r"[\s_.-](?=[^\W\d_]\w)", subject))
    return names.hints_at_mask(name) and not names.named_as_mask(name) and not photographed.isdisjoint(starts)


def _may_pair(
    photograph: Picture, mask: Picture, photograph_folders: set[tuple[str, ...]], settings: set[frozenset[str]]
) -> bool:
    """A mask among other photographs, in a folder named as theirs is, or under another diagnosis, is not this one's."""
    setting = frozenset(names.setting(mask.name))
    if setting in settings and not setting <= set(names.setting(photograph.name)):
        return False
    here, there = names.folders(photograph.name), names.folders(mask.name)
    if there != here and there in photograph_folders:
        return False
    ours, theirs = (set().union(*map(diagnoses_mentioned, path)) for path in (here, there))
    return ours <= theirs or theirs <= ours


def _nearest(picture: Picture, candidates: Sequence[Picture]) -> list[Picture]:
    """The candidates whose folders, and then whose names, are most like the picture's."""
    if len(candidates) < 2:
        return list(candidates)
    own, own_stem = Counter(names.setting(picture.name)), names.stem(picture.name)

    def distance(other: Picture) -> tuple[int, bool, bool, bool]:
        theirs, their_stem = Counter(names.setting(other.name)), names.stem(other.name)
        related = own_stem.startswith(their_stem) or their_stem.startswith(own_stem)
        apart = names.folders(other.name) != names.folders(picture.name)
        # A shorter path is no likelier than a longer one: further words count alike, however many.
        return (own - theirs).total(), bool(theirs - own), apart, not related

    distances = [distance(candidate) for candidate in candidates]
    least = min(distances)
    return [candidate for candidate, far in zip(candidates, distances, strict=True) if far == least]


def mask_turn(photograph: Picture, mask: Picture) -> int:
    """How to turn the mask so that it lies on the upright photograph. An error says why it cannot."""
    if mask.info.mask_problem:
        raise MelanalysisError(mask.info.mask_problem)
    size, drawn = (photograph.info.width, photograph.info.height), (mask.info.width, mask.info.height)
    if same_shape(size, drawn):
        return 1
    if photograph.info.turn in QUARTER_TURNS and same_shape(size, drawn[::-1]):
        return photograph.info.turn
    raise MelanalysisError(
        f"The mask is {drawn[0]} × {drawn[1]} and {photograph.name} is {size[0]} × {size[1]}: their shapes differ."
    )
