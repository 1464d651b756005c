"""The starters' graded colour maps: of each diagnosis against benign lesions, and of each pair of diagnoses."""

from collections import Counter
from dataclasses import asdict, replace
from functools import cache
from itertools import combinations

import numpy as np

import melanalysis as ma
from melanalysis.evaluation.cross_validation import evaluate_scorer
from melanalysis.evaluation.designs import ExternalTest
from melanalysis.evaluation.intervals import auc_estimate, difference, mean_of_known
from melanalysis.evaluation.starter_maps import MAPS_FORMAT, StarterRecord
from melanalysis.models.graded import GradedModel
from melanalysis.models.starters import STARTERS
from melanalysis.resources import resource
from melanalysis.storage import archives
from melanalysis.teaching.feedback import listed
from training.public import FOLDERS, dataset

DIAGNOSES = ("melanoma", "bcc", "scc", "actinic-keratosis", "nevus", "seborrheic-keratosis", "vascular")


@cache
def _combined(kind, collections):
    parts = [dataset(kind, collection) for collection in collections]
    return ma.combined(parts, "starter") if len(parts) > 1 else parts[0]


def compared(kind, collections=(), **changes):
    """From those collections alone that have both sides, so that no map learns a clinic's light."""
    cohort = ma.measure(_combined(kind, tuple(collections or FOLDERS[kind])), **changes)
    lesions = [replace(x, source=_collection_of(kind)[x.id]) for x in cohort.lesions]
    sides = Counter(source for source, _ in set(zip((x.source for x in lesions), cohort.positive, strict=True)))
    return replace(cohort, lesions=[x for x in lesions if sides[x.source] == 2], set_aside=())


def write_maps(starter):
    """Returns the map of melanoma against benign lesions."""
    pairs = [*((target, "") for target in (*DIAGNOSES, "cancer")), *combinations(DIAGNOSES, 2)]
    maps, headers, arrays = [], [], {}
    for number, (target, against) in enumerate(pairs):
        cohort = compared(STARTERS[starter], target=target, against=against)
        maps.append(ma.train(cohort, model="graded"))
        header, own = replace(maps[-1], photographs=()).state()
        headers.append(header | {"auc": asdict(_auc_within_sources(ma.evaluate(cohort, model="graded"))[0])})
        arrays[f"{number}/coefficients"] = own["coefficients"].astype(np.float16)
        arrays[f"{number}/holders"] = own["holders"].astype(np.uint16)
    resource(f"data/{starter}.maps").write_bytes(archives.pack(*MAPS_FORMAT, {"maps": headers}, arrays))
    return maps[0]


def _auc_within_sources(result):
    """The mean of the collections' own, and its resamples. Pooled, their unlike mixes of diagnoses would flatter it."""
    scored, collection = result.by_lesion, _collection_of(result.cohort.kind)
    names = np.array([collection[key] for key in scored.ids])
    values = mean_of_known([scored.auc_within(names == name).values for name in np.unique(names)])
    return auc_estimate(values, *map(scored.units, (scored.positive, scored.negative)), learned=True), values


@cache
def _collection_of(kind):
    return {lesion.id: collection for collection in FOLDERS[kind] for lesion in dataset(kind, collection)}


def record_of(kind, network_gain):
    graded, paper = (_auc_within_sources(ma.evaluate(compared(kind), model=model)) for model in ("graded", "colour"))
    elsewhere = {}
    for collection in FOLDERS[kind]:
        others = compared(kind, [name for name in FOLDERS[kind] if name != collection])
        elsewhere[collection] = evaluate_scorer(GradedModel(), others, ExternalTest(compared(kind, [collection]))).auc
    worst = min(elsewhere, key=lambda collection: elsewhere[collection].value)
    gain = difference(graded[0], paper[0], graded[1], paper[1])
    return StarterRecord(listed(list(FOLDERS[kind])), graded[0], paper[0], gain, worst, elsewhere[worst], network_gain)
