"""Everyday names for colours seen on skin, no two alike."""

from collections.abc import Iterator, Sequence
from itertools import combinations, count

import numpy as np
from numpy.typing import ArrayLike

from melanalysis.colour.names import Appearance, plain_names

_COMPARISONS = (("darker", "lighter"), ("duller", "redder"), ("cooler", "warmer"))
"""Less, and more, of L*, a* and b*."""
_SKIN_LIGHTNESS = 70
"""Roughly the standard skin's L*, so that a step in lightness weighs as much as one in colour."""


def distinct_names(colours: Sequence[tuple[ArrayLike, ArrayLike]]) -> list[str]:
    """For each colour and its skin. Those that share a name say how they differ from their mean: "red, darker".

    The earlier a colour comes, the shorter its name.
    """
    looks = [Appearance.of(np.asarray(colour, float), skin) for colour, skin in colours]
    places = np.array([(_SKIN_LIGHTNESS * look.lightness, look.a, look.b) for look in looks])
    plain = [_plain_name(*pair, look) for pair, look in zip(colours, looks, strict=True)]
    names: list[str] = []
    for name, place in zip(plain, places, strict=True):
        namesakes = places[[other == name for other in plain]]
        choices = _qualified(name, place - namesakes.mean(axis=0)) if len(namesakes) > 1 else iter([name])
        names.append(next(choice for choice in choices if choice not in names))
    return names


def _qualified(name: str, gap: np.ndarray) -> Iterator[str]:
    """Ever longer names, by the widest gaps first. A number is the last resort."""
    axes = np.argsort(-np.abs(gap), kind="stable").tolist()
    words = {axis: _COMPARISONS[axis][int(gap[axis] > 0)] for axis in axes}
    for length in range(3):
        for others in combinations(axes[1:], length):
            yield ", ".join([name, *(words[axis] for axis in sorted([axes[0], *others]))])
    yield from (f"{name}, {words[axes[0]]} ({number})" for number in count(2))


def _plain_name(colour: ArrayLike, skin: ArrayLike, look: Appearance) -> str:
    name = str(plain_names(np.array([colour], float), skin)[0])
    return name.replace(" brown", " grey-brown") if look.chroma < 16 else name
