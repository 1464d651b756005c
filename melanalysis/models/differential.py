"""The starters' score: eight diagnoses are weighed against each other. ``training/differential.py`` fits it."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import logsumexp, softmax

from melanalysis.colour.graded_bins import PROFILE_SHAPE, profiles
from melanalysis.errors import MelanalysisError
from melanalysis.features.embeddings import EMBEDDING_SIZE, EMBEDDINGS
from melanalysis.features.measuring import MeasuredLesion, graded_histograms
from melanalysis.models.abcd import CODES, COLOUR_MIX, UNEXPLAINED, AbcdModel, DeepModel
from melanalysis.models.additive import Additive
from melanalysis.models.base import BASELINE, Lesions, Opinion, SavedScorer, places_of

CLASSES = (
    *("melanoma", "basal cell carcinoma", "squamous cell carcinoma", "actinic keratosis"),
    *("nevus", "benign keratosis", "vascular lesion", "other benign lesion"),
)
BENIGN = np.array([0, 0, 0, 0, 0.55, 0.3, 0.05, 0.1])
"""The mix of benign lesions that a cancer is weighed against."""
_PRIOR = np.array([0.12, 0.15, 0.06, 0.05, 0.34, 0.19, 0.03, 0.06])
"""Roughly the mix among lesions that a skin clinic looks at twice. It orders the diagnoses, and is in no score."""
_MELANOMA = np.eye(len(CLASSES))[0]
_AT_ONCE = 512


class Differential(AbcdModel):
    """Each class has a linear score. A target's is the log of its classes' weighted odds against the benign ones'.

    A cancer's linear score is partly one against benign lesions already, and the rest comes from a model of all
    classes.

    Attributes
    ----------
    kind
        Of photograph.
    weights_, colour_mix_
        (features + 1, classes) and (cells + 1, classes), each ending in an intercept.
    jointly_
        The share that comes from the model of all classes.
    cancer_
        (classes,) their weights in the score for any skin cancer.
    known_
        Cross-validated scores, by names such as "cancer cases" and, for two photographs together, "both cancer cases".
    """

    name = "differential"
    method = (
        "ridge models of eight diagnoses, on shape, colour and texture features and on principal components of the "
        "lesion's colour histograms, that had been fitted to public photographs"
    )
    kind = ""
    weights_: np.ndarray
    colour_mix_: np.ndarray
    jointly_: float
    cancer_: np.ndarray
    known_: dict[str, np.ndarray]

    def fit(self, X: Lesions, y: np.ndarray, offsets: np.ndarray | None = None) -> Self:
        raise MelanalysisError("A starter is not trained again. To learn from your lesions too, choose “adapted”.")

    def for_target(self, target: str) -> Differential:
        """For "melanoma" or "cancer"."""
        scorer = copy(self)
        scorer.settings = replace(self.settings, target=target)
        return scorer

    def known_scores(self, both: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Of the target's lesions, and of benign ones."""
        name = f"{'both ' * both}{self.settings.target or 'melanoma'}"
        return self.known_[f"{name} cases"], self.known_[f"{name} others"]

    def opinion(self, X: Lesions) -> Opinion:
        logits = self._logits(self._parts(X), X)
        return Opinion(log_odds(logits, _MELANOMA)[0], log_odds(logits, self.cancer_)[0], logits)

    def contributions(self, lesions: Lesions) -> pd.DataFrame:
        """Each class's points count by that class's share in this lesion's score."""
        parts = self._parts(lesions)
        scores, shares = self._scores_and_shares(self._logits(parts, lesions))
        features = self.additive_.deviations(self.feature_table(lesions)) * (shares @ self.weights_[:-1].T)
        points = pd.DataFrame(features, columns=self.codes_)
        points = points.assign(**{name: (part * shares).sum(axis=1) for name, part in parts.items()})
        return points.assign(**{BASELINE: scores - points.sum(axis=1)})

    def colour_weights(self, lesion: MeasuredLesion) -> np.ndarray:
        return self.colour_mix_ @ self._scores_and_shares(self.opinion([lesion]).logits)[1][0]

    def state(self) -> dict[str, np.ndarray]:
        arrays = {"knots": self.additive_.knots, "weights": self.weights_, "colour_mix": self.colour_mix_}
        about = {"columns": np.array(self.codes_), "kind": np.array(self.kind), "cancer": self.cancer_}
        about["jointly"] = np.array(self.jointly_)
        return arrays | about | {f"known {name}": scores for name, scores in self.known_.items()}

    def restore(self, saved: SavedScorer) -> None:
        arrays, count = saved.arrays, len(CLASSES)
        places = places_of(CODES, arrays["columns"].tolist())
        self.map_, self.codes_, self.kind = saved.colour_map, CODES, arrays["kind"].item()
        self.additive_ = Additive.restored(arrays["knots"][:, places], np.zeros(len(CODES) + 1), len(CODES))
        self.weights_ = arrays["weights"].reshape(len(CODES) + 1, count)[[*places, -1]]
        self.colour_mix_ = arrays["colour_mix"].reshape(np.prod(PROFILE_SHAPE) + 1, count)
        self.cancer_, self.jointly_ = arrays["cancer"].reshape(count), float(arrays["jointly"])
        self.known_ = {name.removeprefix("known "): x for name, x in arrays.items() if name.startswith("known ")}
        self.title = starter_title(self.kind, EMBEDDINGS in self.feature_sets)

    def _scores_and_shares(self, logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(n,) for its target; and (n, classes) their slopes in the classes' linear scores."""
        scores, slopes = log_odds(logits, self.cancer_ if self.settings.target == "cancer" else _MELANOMA)
        return scores, slopes * np.where(BENIGN > 0, self.jointly_, 1)

    def _parts(self, lesions: Lesions) -> dict[str, np.ndarray]:
        """(n, classes) for each part of the score that is no single feature."""
        histograms, mix = graded_histograms(lesions), self.colour_mix_
        batches = (profiles(histograms[start : start + _AT_ONCE]) for start in range(0, len(lesions), _AT_ONCE))
        return {COLOUR_MIX: np.vstack([batch @ mix[:-1].astype(float) + mix[-1] for batch in batches])}

    def _logits(self, parts: dict[str, np.ndarray], lesions: Lesions) -> np.ndarray:
        features = self.additive_.deviations(self.feature_table(lesions)) @ self.weights_[:-1] + self.weights_[-1]
        linear = features + np.sum(list(parts.values()), axis=0)
        return linear + (1 - self.jointly_) * (BENIGN == 0) * logsumexp(linear, axis=1, b=BENIGN, keepdims=True)


class DeepDifferential(Differential):
    """With the image network's opinion of each class added."""

    name = "differential-deep"
    method = f"the weighted mean of like models on DINOv2 embeddings and {Differential.method}"
    feature_sets = DeepModel.feature_sets
    network_: Additive
    network_weights_: np.ndarray

    def state(self) -> dict[str, np.ndarray]:
        return super().state() | {"network_knots": self.network_.knots, "network_weights": self.network_weights_}

    def restore(self, saved: SavedScorer) -> None:
        super().restore(saved)
        self.network_ = Additive.restored(saved.arrays["network_knots"], np.zeros(EMBEDDING_SIZE + 1), EMBEDDING_SIZE)
        self.network_weights_ = saved.arrays["network_weights"].reshape(EMBEDDING_SIZE, len(CLASSES))

    def _parts(self, lesions: Lesions) -> dict[str, np.ndarray]:
        network = self.network_.deviations(EMBEDDINGS.of(lesions)).astype(float) @ self.network_weights_
        return super()._parts(lesions) | {UNEXPLAINED: network}


def log_odds(logits: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(n,) of the classes that ``target`` weighs against the benign ones; and (n, classes) its slope in each."""
    with np.errstate(divide="ignore"):
        cases, others = logits + np.log(target / target.sum()), logits + np.log(BENIGN)
    return logsumexp(cases, axis=1) - logsumexp(others, axis=1), softmax(cases, axis=1) - softmax(others, axis=1)


def likeliest(logits: np.ndarray) -> list[str]:
    """For each lesion its three likeliest diagnoses, in words."""
    return [
        ", ".join(CLASSES[place] for place in order[:3])
        for order in np.argsort(-logits - np.log(_PRIOR), axis=1).tolist()
    ]


def starter_title(kind: str, deep: bool) -> str:
    name = {"clinical": "Clinical starter", "dermoscopic": "Dermoscopy starter"}.get(kind, "Both starters")
    return f"{name} with image network" if deep else name
