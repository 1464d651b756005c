"""A lesion in a dermatologist's words: its outline, its colours, and where each lies."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from melanalysis.colour.names import COLOURS
from melanalysis.teaching.cases import Case
from melanalysis.teaching.examples import Example
from melanalysis.teaching.named_colours import OUTSIDE, named_pixels, relative_depth

_SIDES = (
    *("on the right", "at the lower right", "at the bottom", "at the lower left"),
    *("on the left", "at the upper left", "at the top", "at the upper right"),
)
_OUTLINE = {"F2": (13, "an asymmetric outline"), "F1": (1.35, "an irregular border")}
"""From what value each is said. A border smooths much away, so none is called symmetric or regular."""


@dataclass(frozen=True)
class Patch:
    """Where one colour lies in a lesion."""

    where: str
    """Empty if it is scattered."""
    point: tuple[float, float]
    """The heart of its broadest part: across and down, as fractions of the view."""

    @classmethod
    def of(cls, names: np.ndarray, colour: str) -> "Patch | None":
        """From a lesion's ``named_pixels``."""
        own, inside = names == COLOURS.index(colour), names != OUTSIDE
        if not own.any():
            return None
        depth = relative_depth(inside)
        density = cv2.GaussianBlur(own.astype(np.float32), (0, 0), 4) * (own + 0.01 * depth * own)
        point = (np.array(np.unravel_index(density.argmax(), own.shape)) + 0.5) / own.shape
        radius = np.sqrt(inside.sum() / np.pi)
        down, across = (np.argwhere(own).mean(axis=0) - np.argwhere(inside).mean(axis=0)) / radius
        if own.sum() > 0.5 * inside.sum():
            where = "over most of it"
        elif np.hypot(down, across) > 0.3:
            where = _SIDES[round(4 * np.arctan2(down, across) / np.pi) % 8]
        elif depth[own].mean() < 0.7 * depth[inside].mean():
            where = "at the periphery"
        else:
            where = "centrally" if depth[own].mean() > 1.3 * depth[inside].mean() else ""
        return cls(where, (float(point[1]), float(point[0])))


def listed(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def placed(example: Example, colour: str) -> str:
    """Such as "black at the upper left". A colour that only the teacher sees has no place."""
    patch = Patch.of(named_pixels(example.case.lesion), colour) if example.share(colour) >= 0.01 else None
    return f"{colour} {patch.where}".strip() if patch else colour


def description(example: Example) -> str:
    signs = [words for code, (least, words) in _OUTLINE.items() if example.feature(code) >= least]
    sentences = [f"{listed(signs).capitalize()}."] if signs and example.case.lesion.measurement.parts == 1 else []
    if example.colours:
        sentences.append("; ".join(placed(example, colour) for colour in example.colours).capitalize() + ".")
    if example.doubtful:
        sentences.append(f"Perhaps {'also ' if example.colours else ''}{listed(example.doubtful)}.")
    if not example.colours and not example.doubtful:
        sentences.append("None of the six colours stands out.")
    return " ".join(sentences)


def model_sentence(case: Case) -> str:
    flagged = case.margin > 0
    verdict = "right" if flagged == case.melanoma else "wrong"
    return f"The model, which never saw this lesion, was {verdict}: it said {'' if flagged else 'not '}melanoma."
