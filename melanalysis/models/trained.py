"""A finished model: frozen, with its threshold and all that is needed to read its scores. It holds no names or ids."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.graded_map import GradedMap
from melanalysis.datasets.copies import Seen, near_copies
from melanalysis.datasets.dataset import KINDS, Dataset
from melanalysis.errors import MelanalysisError
from melanalysis.features.clinical import CLINICAL_FEATURES
from melanalysis.features.clinical_catalogue import BROAD
from melanalysis.features.cohort import Cohort
from melanalysis.features.measuring import MeasuredLesion, measure
from melanalysis.models.base import LesionModel, Lesions, pick
from melanalysis.models.graded import GradedModel
from melanalysis.models.registry import MODELS
from melanalysis.models.thresholds import Rule, lesions_needed, threshold_from
from melanalysis.models.typicality import PROMINENCE, Typicality
from melanalysis.progress import Progress, silent
from melanalysis.resources import resource
from melanalysis.settings import Settings
from melanalysis.splits import one_a_group
from melanalysis.storage.archives import pack, unpacked
from melanalysis.storage.workspace import write_output

FORMAT = "melanalysis model"
FORMAT_VERSION = 2
_SEEN = ("trained_on", "threshold_from")
STARTERS = {"clinical": "clinical", "dermoscopy": "dermoscopic"}
"""The models that ship, each with the kind of photograph that it expects."""


@dataclass(frozen=True, eq=False, repr=False)
class TrainedModel:
    scorer: LesionModel
    typicality: Typicality
    known_scores: tuple[np.ndarray, np.ndarray]
    """Ascending scores of known melanomas and of other lesions, none from a model that had seen them."""
    trained_on: Seen
    kind: str = ""
    synthetic: bool = False
    threshold: float | None = None
    threshold_note: str = ""
    card: str = ""
    """What it was trained on and how well it did, in a few sentences."""
    threshold_from: Seen = field(default_factory=Seen)
    """The photographs that set its threshold, where those are others."""
    graded_map: GradedMap | None = None
    """The graded colour map of its training lesions. A model of the paper's colour score has none."""

    @property
    def settings(self) -> Settings:
        return self.scorer.settings

    def unseen(self, cohort: Cohort) -> Cohort:
        """Without the groups that hold a photograph that it was trained on."""
        return cohort.without(self.trained_on)

    def with_threshold(self, cohort: Cohort, rule: Rule, progress: Progress = silent) -> TrainedModel:
        """The same model, with a threshold set on diagnosed lesions that it has never seen."""
        unseen = self.unseen(cohort)
        if not unseen.lesions and cohort.lesions:
            raise MelanalysisError("The model was trained on all these photographs, so they cannot set its threshold.")
        if rule.kind == "cautious":
            chosen = one_a_group(np.flatnonzero(~unseen.melanoma), unseen.groups, self.settings.seed)
        else:
            chosen = np.arange(len(unseen.lesions))
        lesions, melanoma = pick(unseen.lesions, chosen), unseen.melanoma[chosen]
        require_enough(rule, int(melanoma.sum()), int((~melanoma).sum()))
        self.scorer.prepare(lesions, progress)
        scores = self.scorer.decision_function(lesions)
        threshold = threshold_from(rule, scores, melanoma, self.scorer.threshold_steps)
        note = f"Set for {rule}, on {len(lesions):,} {'synthetic ' * unseen.synthetic}lesions that it had not seen."
        if melanomas := pick(unseen.lesions, np.flatnonzero(unseen.melanoma)):
            note += cost_of(threshold, self.scorer.decision_function(melanomas))
        return replace(
            self, threshold=threshold, threshold_note=note, threshold_from=Seen.of([x.lesion for x in lesions])
        )

    def ranks(self, scores: np.ndarray) -> np.ndarray:
        """(n, 2): the share of known melanomas, and of other lesions, that score lower. A tie counts half."""
        below = [
            (np.searchsorted(known, scores) + np.searchsorted(known, scores, "right")) / (2 * len(known))
            for known in self.known_scores
        ]
        return np.array(below).T

    def require_kind(self, kind: str) -> None:
        if kind and self.kind and kind != self.kind:
            raise MelanalysisError(f"The model expects {self.kind} photographs, and these are {kind}.")

    def predict(self, dataset: Dataset, progress: Progress = silent) -> pd.DataFrame:
        """A row a lesion. One that cannot be scored has a ``problem`` in place of a score."""
        self.require_kind(dataset.kind)
        measured, skipped = measure(dataset, self.settings, progress)
        CLINICAL_FEATURES.of(measured, progress)
        PROMINENCE.of(measured, progress)
        objections = dict(zip(measured, self.typicality.objections(measured), strict=True))
        problems = {skip.file: skip.reason for skip in skipped} | {x.lesion.name: why for x, why in objections.items()}
        scorable = [lesion for lesion in measured if not objections[lesion]]
        self.scorer.prepare(scorable, progress)
        scores = self.scorer.decision_function(scorable) if scorable else np.empty(0)
        scored = pd.DataFrame(
            self.ranks(scores)[:, ::-1].round(3), [x.lesion.id for x in scorable], ["rank", "rank_among_melanomas"]
        )
        above = pd.array([None] * len(scores) if self.threshold is None else scores > self.threshold, "boolean")
        scored = scored.assign(score=scores, above_threshold=above)
        rows = [
            (x.image, x.id, x.number, x.border_kind, seen, problems[x.name])
            for x, seen in zip(dataset, self.trained_on.among(dataset.lesions), strict=True)
        ]
        table = pd.DataFrame(rows, columns=["image", "id", "lesion", "border", "trained_on", "problem"]).join(
            scored, "id"
        )
        first = ["image", "score", "above_threshold", "rank", "rank_among_melanomas"]
        table = table[[*first, "lesion", "border", "trained_on", "problem"]]
        return table.assign(synthetic=True) if self.synthetic or dataset.synthetic else table

    def to_bytes(self) -> bytes:
        about = {name: getattr(self, name) for name in ("kind", "synthetic", "threshold", "threshold_note", "card")}
        header = {
            "model": self.scorer.name,
            "settings": asdict(self.settings),
            **{name: [sorted(seen.hashes), seen.fingerprints] for name in _SEEN for seen in [getattr(self, name)]},
            **about,
        }
        arrays = {f"model/{name}": array for name, array in self.scorer.state().items()} | vars(self.typicality)
        arrays |= {"melanoma_scores": self.known_scores[0], "other_scores": self.known_scores[1]}
        if self.scorer.colour_map:
            header["map"], map_arrays = replace(self.scorer.colour_map, photographs=()).state()
            arrays |= {f"map/{name}": array for name, array in map_arrays.items()}
        if self.graded_map:
            header["graded"], map_arrays = replace(self.graded_map, photographs=()).state()
            arrays |= {f"graded/{name}": array for name, array in map_arrays.items()}
        return pack(FORMAT, FORMAT_VERSION, header, arrays)

    def save(self, path: str | Path) -> None:
        write_output(path, self.to_bytes())

    @classmethod
    def load(cls, source: str | Path | bytes) -> TrainedModel:
        with unpacked(source, FORMAT, FORMAT_VERSION) as (header, arrays):

            def part(prefix: str) -> dict[str, Any]:
                return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

            _check(header, arrays)
            scorer = MODELS[header["model"]](Settings.from_saved(header["settings"]))
            scorer.restore(
                ColourMap.from_state(header["map"], part("map/")) if "map" in header else None, part("model/")
            )
            graded_map = GradedMap.from_state(header["graded"], part("graded/")) if "graded" in header else None
            if isinstance(scorer, GradedModel):
                scorer.map_ = GradedMap.from_state(header["graded"], part("graded/"))
            seen: dict[str, Any] = {name: Seen(frozenset(header[name][0]), tuple(header[name][1])) for name in _SEEN}
            return cls(
                scorer,
                Typicality(arrays["centre"].reshape(len(BROAD)), arrays["whitening"].reshape((len(BROAD),) * 2)),
                (arrays["melanoma_scores"], arrays["other_scores"]),
                graded_map=graded_map,
                **seen,
                **{name: header[name] for name in ("kind", "synthetic", "threshold", "threshold_note", "card")},
            )

    def __repr__(self) -> str:
        threshold = "No threshold is set." if self.threshold is None else f"Threshold {self.threshold:.3g}."
        kind = f", for {self.kind} photographs" if self.kind else ""
        return f"{self.scorer.title}{kind}. {self.card} {threshold} {self.threshold_note}".strip()


class FrozenModel(LesionModel):
    """A finished model in cross-validation, where only its threshold is learned. Give it lesions it has not seen."""

    def __init__(self, trained: TrainedModel, settings: Settings = Settings(), budget: float | None = None) -> None:
        super().__init__(settings, budget)
        self.trained = trained
        self.title, self.score_range = f"{trained.scorer.title}, as trained", trained.scorer.score_range

    def __sklearn_clone__(self) -> FrozenModel:
        return FrozenModel(self.trained, self.settings, self.budget)

    def prepare(self, lesions: Lesions, progress: Progress) -> None:
        self.trained.scorer.prepare(lesions, progress)

    def learn(self, lesions: Lesions, melanoma: np.ndarray) -> Self:
        return self

    def cross_fitted(self, lesions: Lesions) -> np.ndarray:
        return self.decision_function(lesions)

    def decision_function(self, lesions: Lesions) -> np.ndarray:
        return self.trained.scorer.decision_function(lesions)


def cost_of(threshold: float, melanoma_scores: np.ndarray) -> str:
    return f" There it misses {np.sum(melanoma_scores <= threshold):,} of {len(melanoma_scores):,} melanomas."


def require_enough(rule: Rule, melanomas: int, others: int) -> None:
    """Stop, saying how many more lesions it takes, where a rule could only flag nothing or everything."""
    for have, need, what in zip((melanomas, others), lesions_needed(rule), ("melanomas", "other lesions"), strict=True):
        if have < need:
            if np.isinf(need):
                raise MelanalysisError(f"No number of lesions is enough to set {rule}.")
            apart = ", from different patients and kept apart from training" * (rule.kind == "cautious")
            raise MelanalysisError(
                f"Setting {rule} takes {need:,.0f} {what}{apart}. "
                f"There are {have:,} to spare: {need - have:,.0f} more are needed."
            )


def load_model(source: str | Path) -> TrainedModel:
    """A starter model by its name, or a model file."""
    if str(source).casefold() in MODELS and not Path(source).is_file():
        raise MelanalysisError(f"“{source}” has to be trained first. Name its file, or one of: {', '.join(STARTERS)}.")
    return _starter(str(source).casefold()) if str(source).casefold() in STARTERS else TrainedModel.load(source)


def starter_for(kind: str) -> str:
    return next((name for name, expected in STARTERS.items() if expected == kind), "clinical")


def _check(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """What would otherwise fail only when a photograph is scored."""
    texts = all(isinstance(header[name], str) for name in ("threshold_note", "card"))
    if not (texts and header["kind"] in ("", *KINDS) and isinstance(header["threshold"], int | float | None)):
        raise ValueError("misshapen header")
    for name in _SEEN:
        near_copies(header[name][1])
    for scores in (arrays["melanoma_scores"], arrays["other_scores"]):
        if scores.ndim != 1 or not len(scores) or not np.isfinite(scores).all():
            raise ValueError("misshapen scores")


def apparent_kind(lesion: MeasuredLesion) -> str:
    """The kind of the starter whose training lesions it is clearly nearer to, or nothing. It is a hint, no more."""
    clinical, dermoscopic = (_starter(name).typicality.distances([lesion])[0] for name in STARTERS)
    return "dermoscopic" if clinical > dermoscopic else "clinical" if clinical < 0.65 * dermoscopic else ""


@cache
def _starter(name: str) -> TrainedModel:
    return TrainedModel.load(resource(f"data/{name}.model"))
