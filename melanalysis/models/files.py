"""A finished model's file. It names the features that it weighs, and is checked against today's when it is opened."""

import json
import re
from dataclasses import replace
from typing import Any

import numpy as np

from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.graded_map import GradedMap
from melanalysis.datasets.copies import PhotographHashes, near_copies
from melanalysis.datasets.dataset import BOTH, KINDS
from melanalysis.datasets.targets import TARGETS
from melanalysis.errors import MelanalysisError
from melanalysis.features.catalogue import BROAD
from melanalysis.features.clinical import CLINICAL_FEATURES
from melanalysis.models.base import SavedScorer, Scorer, places_of
from melanalysis.models.registry import MODELS, UNNAMED
from melanalysis.models.thresholds import Rule
from melanalysis.models.typicality import Typicality
from melanalysis.resources import resource
from melanalysis.settings import Settings

_PLAIN = ("kind", "synthetic", "threshold", "threshold_note", "card", "target", "promised")
_SEEN = ("trained_on", "threshold_from")


def state_of(
    scorer: Scorer,
    typicality: Typicality,
    known_scores: tuple[np.ndarray, np.ndarray],
    graded_map: GradedMap | None,
    rule: Rule | None,
    **fields: Any,
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The file's header and arrays, from the fields of a ``TrainedModel``."""
    header, arrays = _scorer_state(scorer, graded_map)
    header |= {
        "typical_columns": BROAD,
        "rule": rule and {"kind": rule.kind, "value": rule.value},
        **{name: [sorted(fields[name].hashes), fields[name].fingerprints] for name in _SEEN},
        **{name: fields[name] for name in _PLAIN},
    }
    return header, arrays | vars(typicality) | {"melanoma_scores": known_scores[0], "other_scores": known_scores[1]}


def _scorer_state(scorer: Scorer, graded_map: GradedMap | None) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    header = {"model": scorer.name, "settings": scorer.settings.to_saved(), "feature_sets": _feature_sets(scorer)}
    states = {"model": scorer.state()}
    for name, colour_map in (("map", scorer.colour_map), ("graded", graded_map)):
        if colour_map:
            header[name], states[name] = replace(colour_map, photographs=()).state()
    parts = {name: _scorer_state(part, part.graded_map) for name, part in scorer.parts.items()}
    header["parts"] = {name: own for name, (own, _) in parts.items()}
    states |= {name: own for name, (_, own) in parts.items()}
    return header, {f"{name}/{key}": array for name, own in states.items() for key, array in own.items()}


def _scorer_from(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> tuple[Scorer, GradedMap | None]:
    def part(name: str) -> dict[str, Any]:
        return {key.removeprefix(f"{name}/"): array for key, array in arrays.items() if key.startswith(f"{name}/")}

    scorer = (MODELS | UNNAMED)[header["model"]](Settings.from_saved(header["settings"]))
    for name, version in _feature_sets(scorer).items():
        if (saved := header["feature_sets"][name]) != version:
            raise MelanalysisError(
                f"This model was trained on version {saved} of the {name} features, and this release measures version "
                f"{version}. Use the release that made it, or train it again."
            )
    colour_map = ColourMap.from_state(header["map"], part("map")) if "map" in header else None
    graded_map = GradedMap.from_state(header["graded"], part("graded")) if "graded" in header else None
    parts = {name: _scorer_from(own, part(name))[0] for name, own in dict(header.get("parts", {})).items()}
    scorer.restore(SavedScorer(part("model"), colour_map, graded_map, parts))
    return scorer, graded_map


def fields_of(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """The fields of a ``TrainedModel``, from a file's header and arrays."""
    if header["version"] == 1:
        _upgrade_version_1(header, arrays)
    if header["version"] < 3:
        header |= {"target": "melanoma", "promised": {}}
    _check(header, arrays)
    scorer, graded_map = _scorer_from(header, arrays)
    places, size = places_of(BROAD, header["typical_columns"]), len(BROAD)
    return {
        "scorer": scorer,
        "typicality": Typicality(
            arrays["centre"].reshape(size)[places],
            arrays["whitening"].reshape(size, size)[places],
            arrays.get("least_side", np.zeros(())).reshape(()),
        ),
        "known_scores": (arrays["melanoma_scores"], arrays["other_scores"]),
        "graded_map": graded_map,
        "rule": header["rule"] and Rule(**header["rule"]),
        **{name: PhotographHashes(frozenset(header[name][0]), tuple(header[name][1])) for name in _SEEN},
        **{name: header[name] for name in _PLAIN},
    }


def _feature_sets(scorer: Scorer) -> dict[str, int]:
    """Every model checks a picture by its clinical features, whatever it scores by."""
    return {one.name: one.version for one in (*scorer.feature_sets, CLINICAL_FEATURES)}


def _upgrade_version_1(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """Version 1 knew its features by their places, and gave its budget only in words."""
    then = json.loads(resource("data/model-version-1.json").read_bytes())
    header |= {"feature_sets": then["feature_sets"], "typical_columns": then["typical_columns"], "rule": None}
    arrays["model/columns"] = np.array(then["abcd_columns"])
    if budget := re.match(r"Set for a ([\d.]+)% false-positive budget( kept)?", header["threshold_note"]):
        header["rule"] = {"kind": "cautious" if budget[2] else "budget", "value": float(budget[1]) / 100}


def _check(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """What would otherwise fail, or give other scores, only when a photograph is scored."""
    if not all(0 <= flagged <= lesions > 0 for flagged, lesions in dict(header["promised"]).values()):
        raise ValueError("misshapen promise")
    texts = all(isinstance(header[name], str) for name in ("threshold_note", "card"))
    if not (
        texts
        and header["kind"] in ("", *KINDS, BOTH)
        and header["target"] in TARGETS
        and isinstance(header["threshold"], int | float | None)
    ):
        raise ValueError("misshapen header")
    for name in _SEEN:
        near_copies(header[name][1])
    for scores in (arrays["melanoma_scores"], arrays["other_scores"]):
        if scores.ndim != 1 or not len(scores) or not np.isfinite(scores).all():
            raise ValueError("misshapen scores")
