"""Every constant of the method. The two protocols are two presets of one object."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any

from melanalysis.errors import MelanalysisError

REGIONS = ("whole", "outer", "core")

SECTIONS = {
    "The paper's map": (
        *("bin_width", "populated_percent", "unpopulated_passes", "uncertain_passes", "melanoma_margin"),
        *("benign_margin", "threshold_step", "region", "outer_percent"),
    ),
    "Surrounding skin": (
        *("skin_min_red", "small_lesion", "large_lesion"),
        *("small_skin_factor", "medium_skin_factor", "large_skin_area"),
    ),
    "Tree and selection": ("correlation_cutoff", "tree_confidence", "tree_min_leaf"),
    "Testing": ("folds", "trials", "training_share", "seed"),
}

_PUBLISHED: dict[str, Any] = {
    "split_by_group": False,
    "balanced_trials": True,
    "cross_fit": False,
    "nested_selection": False,
    "working_area": None,
    "robust_skin": False,
}


def _setting(default: Any, label: str, meaning: str, *limits: float, pixels: bool = False) -> Any:
    """A field that describes itself. ``pixels`` marks those that change what is measured in a photograph."""
    return field(default=default, metadata={"label": label, "meaning": meaning, "limits": limits, "pixels": pixels})


@dataclass(frozen=True)
class Settings:
    """The default protocol, with the papers' constants. ``Settings.as_published()`` is the papers' own protocol.

    Examples
    --------
    >>> ma.Settings(seed=1).changed()
    {'seed': 1}
    """

    bin_width: int = _setting(4, "Bin width", "Levels of red, green and blue that share a bin.", 2, 32, pixels=True)
    populated_percent: float = _setting(
        0.125, "Populated above (%)", "A lesion populates a bin that holds more than this share of its pixels.", 0, 10
    )
    unpopulated_passes: int = _setting(
        10, "Passes for unpopulated bins", "Each pass lets labels spread one bin further into unseen colours.", 0, 50
    )
    uncertain_passes: int = _setting(
        10, "Passes for uncertain bins", "Each pass gives tied bins the label of most of their neighbours.", 0, 50
    )
    melanoma_margin: int = _setting(
        3, "Melanoma margin", "The lead among its 26 neighbours that makes an unpopulated bin melanoma.", 1, 26
    )
    benign_margin: int = _setting(
        8, "Benign margin", "The lead among its 26 neighbours that makes an unpopulated bin benign.", 1, 26
    )

    region: str = _setting("whole", "Region", "Whose colours are counted: whole, outer or core.", pixels=True)
    outer_percent: int = _setting(
        25,
        "Outer part (%)",
        "The share of the area, from the border in, that is outer; the rest is core.",
        5,
        95,
        pixels=True,
    )

    skin_min_red: int = _setting(80, "Skin: red above", "Skin pixels have more red than this.", 0, 254, pixels=True)
    small_lesion: int = _setting(4700, "Small lesion (px)", "Lesions below this area are small.", 1, 10**8, pixels=True)
    large_lesion: int = _setting(10_000, "Large lesion (px)", "From this area, they are large.", 1, 10**8, pixels=True)
    small_skin_factor: int = _setting(
        4, "Skin around a small lesion", "The skin sample, in lesion areas.", 1, 20, pixels=True
    )
    medium_skin_factor: int = _setting(
        3, "Skin around a medium lesion", "The skin sample, in lesion areas.", 1, 20, pixels=True
    )
    large_skin_area: int = _setting(
        20_000, "Skin around a large lesion (px)", "The skin sample, in pixels.", 100, 10**8, pixels=True
    )

    correlation_cutoff: float = _setting(
        0.9, "Correlation cut-off", "Features with at least this |r| count as repeating each other.", 0.5, 1
    )
    tree_confidence: float = _setting(0.25, "Pruning confidence", "A lower one prunes the tree harder.", 0.001, 0.5)
    tree_min_leaf: int = _setting(2, "Smallest leaf", "The fewest lesions on each side of a split.", 1, 1000)

    trials: int = _setting(18, "Trials", "How many random training and test sets to draw.", 1, 500)
    training_share: float = _setting(0.7, "Training share", "The part of the lesions that a trial trains on.", 0.1, 0.9)
    threshold_step: float = _setting(
        0.01, "Threshold step", "The spacing of the equal-rate thresholds tried.", 0.001, 10
    )
    folds: int = _setting(5, "Folds", "Parts in cross-validation.", 2, 20)
    seed: int = _setting(0, "Seed", "Fixes every random split, so that a run repeats exactly.", 0, 2**31 - 1)
    target: str = _setting(
        "",
        "Looking for",
        "melanoma, cancer or one diagnosis. Empty means melanoma, or what a finished model looks for.",
    )
    against: str = _setting(
        "",
        "Compared with",
        "benign, all, or diagnoses joined by commas. Empty means benign, but all for the feature paper as published.",
    )

    where: tuple[str, ...] = _setting(
        (), "Only these lesions", 'Conditions on columns, such as "age>=60", "site=back,chest" or "stage=invasive".'
    )

    split_by_group: bool = _setting(True, "Split by group", "Keep a patient's or a lesion's photographs together.")
    balanced_trials: bool = _setting(False, "Balanced trials", "Train each trial on equal numbers of both classes.")
    cross_fit: bool = _setting(True, "Cross-fit", "Score training lesions with maps that never saw them.")
    nested_selection: bool = _setting(True, "Nested selection", "Select features again inside each training fold.")
    working_area: int | None = _setting(
        20_000, "Working area (px)", "Larger lesions are shrunk to this area.", 1000, 10**8, pixels=True
    )
    robust_skin: bool = _setting(
        True, "Robust skin", "Estimate the skin from the whole ring where the rule rejects most of it.", pixels=True
    )

    def __post_init__(self) -> None:
        where: Any = [self.where] if isinstance(self.where, str) else self.where or ()
        if not isinstance(where, list | tuple) or not all(isinstance(condition, str) for condition in where):
            raise MelanalysisError(f'where is a condition such as "age>=60", or a list of them, not {where!r}.')
        object.__setattr__(self, "where", tuple(where))
        if self.region not in REGIONS:
            raise MelanalysisError(f"region must be one of {', '.join(REGIONS)}, not {self.region!r}.")
        for setting in fields(self):
            value, limits = getattr(self, setting.name), setting.metadata["limits"]
            if not limits and not isinstance(value, type(setting.default)):
                kind = "True or False" if setting.type == "bool" else "text"
                raise MelanalysisError(f"{setting.name} must be {kind}, such as {setting.default!r}, not {value!r}.")
            if not limits or (value is None and "None" in str(setting.type)):
                continue
            whole = str(setting.type).startswith("int")
            if not isinstance(value, Integral if whole else Real) or not limits[0] <= value <= limits[1]:
                kind = "a whole number" if whole else "a number"
                raise MelanalysisError(f"{setting.name} must be {kind} from {limits[0]} to {limits[1]}, not {value!r}.")
            # NumPy's numbers come from any sweep over a setting, and JSON cannot hold them.
            object.__setattr__(self, setting.name, int(float(value)) if whole else float(value))

    @classmethod
    def default_of(cls, name: str) -> Any:
        """A setting's default, or a list of the settings if there is none of this name."""
        defaults = {setting.name: setting.default for setting in fields(cls)}
        if name == "smoothing":
            raise MelanalysisError("The graded map has replaced smoothing: choose the model “graded”.")
        if name not in defaults:
            raise MelanalysisError(f"There is no setting “{name}”. Choose from: {', '.join(defaults)}.")
        return defaults[name]

    @classmethod
    def from_saved(cls, saved: Mapping[str, Any]) -> Settings:
        """As a file holds them. Version 1 also has ``smoothing``, whose weights are stored with the map itself."""
        return cls(**{name: value for name, value in dict(saved).items() if name != "smoothing"})

    def to_saved(self) -> dict[str, Any]:
        """As a map or model keeps them: without the conditions, which may name a patient."""
        unsaid = ("where", "target") if self.target in ("", "melanoma") else ("where",)
        return {name: value for name, value in asdict(self).items() if name not in unsaid}

    @classmethod
    def as_published(cls, **changes: Any) -> Settings:
        """The papers' own protocol, for comparison with their figures."""
        return cls(**(_PUBLISHED | changes))

    @property
    def published(self) -> bool:
        return all(getattr(self, name) == value for name, value in _PUBLISHED.items())

    @property
    def protocol(self) -> str:
        return "as published" if self.published else "default"

    def with_protocol(self, published: bool) -> Settings:
        """The same constants under the other protocol."""
        return replace(self, **(_PUBLISHED if published else {name: getattr(Settings, name) for name in _PUBLISHED}))

    def measuring(self) -> dict[str, Any]:
        """The settings on which a measurement depends."""
        unused = ("region", "outer_percent") if self.region == "whole" else ()
        return {s.name: getattr(self, s.name) for s in fields(self) if s.metadata["pixels"] and s.name not in unused}

    def changed(self) -> dict[str, Any]:
        """The settings that differ from their protocol's preset."""
        preset = asdict(Settings().with_protocol(self.published))
        return {name: value for name, value in asdict(self).items() if value != preset[name]}
