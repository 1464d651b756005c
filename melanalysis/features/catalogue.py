"""Every feature's name, formula, range and meaning. Docs and dashboard take them from here."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from melanalysis.errors import MelanalysisError


@dataclass(frozen=True)
class Feature:
    code: str
    name: str
    formula: str
    range: str
    meaning: str

    @property
    def title(self) -> str:
        return f"{self.name} ({self.code})" if self.code in NINETEEN else self.name


def _by_channel(codes: Iterable[str], name: str, formula: str, limits: str, meaning: str) -> list[Feature]:
    return [
        Feature(code, name.format(channel).capitalize(), formula.format(channel), limits, meaning.format(channel))
        for code, channel in zip(codes, ("red", "green", "blue"), strict=True)
    ]


_ALL = [
    Feature(
        "F1",
        "Border irregularity",
        "ab / (2π(a² + b²)) × perimeter² / area, for the fitted ellipse's axes a and b",
        "0 and up",
        "How much longer the border is than a smooth oval's: a disc gives 1.",
    ),
    Feature(
        "F2",
        "Asymmetry",
        "100 × area of (lesion XOR its mirror image in the major axis) / (2 × area)",
        "0 to 100%",
        "How much of the lesion fails to match when it is folded along its length.",
    ),
    Feature(
        "F3",
        "Pigment asymmetry",
        "variance over the quadrants of (pigment's area × distance) / (lesion's area × distance)",
        "0 to 0.25",
        "How unevenly the darkest pigment is spread over the lesion's four quarters.",
    ),
    Feature(
        "F4",
        "Melanoma colour",
        "100 × pixels in melanoma bins / area",
        "0 to 100%",
        "How much of the lesion has colours that are commoner in melanomas.",
    ),
    Feature(
        "F5",
        "Non-melanoma colour",
        "100 × pixels in benign bins / area",
        "0 to 100%",
        "How much of the lesion has colours that are commoner in other lesions.",
    ),
    Feature(
        "F6",
        "Colour clustering",
        "100 × melanoma-coloured neighbours of melanoma-coloured pixels / all their neighbours in the lesion",
        "0 to 100%",
        "Whether the melanoma colour lies in patches rather than specks; 0 if there is none.",
    ),
    *_by_channel(
        ("F7", "F8", "F9"),
        "{} variance",
        "mean of (pixel's {0} − skin's {0})²",
        "0 to 65,025",
        "How far the lesion's {} strays from the skin's.",
    ),
    *_by_channel(
        ("F10", "F11", "F12"),
        "{} chromaticity",
        "{0} / (red + green + blue) of the lesion's mean, less that of the skin",
        "−1 to 1",
        "How much more of the lesion's colour is {} than of the skin's, whatever the brightness.",
    ),
    *_by_channel(
        ("F13", "F14", "F15"),
        "{} ratio",
        "lesion's mean {0} / skin's {0}",
        "0 and up",
        "The lesion's {} as a multiple of the skin's: below 1 is darker.",
    ),
    Feature(
        "F16",
        "Lightness difference",
        "ΔL* = lesion's L* − skin's L*",
        "−100 to 100",
        "How much lighter the lesion is than the skin: most are darker, and so negative.",
    ),
    Feature(
        "F17",
        "Chroma difference",
        "ΔC* = lesion's C* − skin's C*",
        "−134 to 134",
        "How much more vivid the lesion is than the skin: a greyer lesion is negative.",
    ),
    Feature(
        "F18",
        "Colour difference",
        "ΔE* = √(ΔL*² + Δa*² + Δb*²)",
        "0 to 259",
        "How different the lesion's colour looks from the skin's, all told.",
    ),
    Feature(
        "F19",
        "Hue difference",
        "ΔH* = √(ΔE*² − ΔL*² − ΔC*²)",
        "0 to F18",
        "The part of that difference that is a change of hue, as from brown to blue.",
    ),
    *_by_channel(
        ("variegation_red", "variegation_green", "variegation_blue"),
        "{} variegation",
        "mean of (pixel's {0} − lesion's mean {0})²",
        "0 to 16,257",
        "How much the {} varies within the lesion: the ordinary variance.",
    ),
]

PAPER_VERSION = 1
"""Model files record it. Raise it whenever one of these features, or a bin of the paper's map, would change."""

FEATURES = {feature.code: feature for feature in _ALL}
NINETEEN = tuple(f"F{number}" for number in range(1, 20))
FROM_MAP = ("F4", "F5", "F6")
"""These depend on a trained colour map, so they are worked out again inside every fold."""
MEASURED = tuple(code for code in FEATURES if code not in FROM_MAP)
"""The order of a measurement's values."""


def feature_codes(names: Iterable[str] | str) -> tuple[str, ...]:
    """Codes in the catalogue's order, from codes or names in any letter case."""
    known = {text.casefold(): feature.code for feature in _ALL for text in (feature.code, feature.name)}
    wanted = [name.strip() for name in (names.split(",") if isinstance(names, str) else names)]
    if unknown := [name for name in wanted if name.casefold() not in known]:
        raise MelanalysisError(f"There is no feature “{unknown[0]}”. Choose from: {', '.join(FEATURES)}.")
    if not wanted:
        raise MelanalysisError("Choose at least one feature.")
    chosen = {known[name.casefold()] for name in wanted}
    return tuple(code for code in FEATURES if code in chosen)


def catalogue() -> pd.DataFrame:
    """A row a feature: name, formula, range and meaning."""
    return pd.DataFrame(_ALL).set_index("code")
