"""Melanoma AUC in a collection that the starter never saw: as it is, trained afresh on a few lesions, and adapted."""

from itertools import compress

import numpy as np
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.timing import markdown_table
from melanalysis.models.abcd import AbcdModel, DeepModel
from melanalysis.models.adapted import AdaptedModel
from melanalysis.models.differential import BENIGN
from training.public import FOLDERS, examples
from training.starters import fitted

SIZES, DRAWS = (30, 60, 200), 8


def draws(lesions, size):
    """Masks of about so many lesions, in whole patients, with at least five melanomas."""
    rng, groups = np.random.default_rng(size), np.array([x.group for x in lesions])
    melanoma, (names, places) = np.array([x.melanoma for x in lesions]), np.unique(groups, return_inverse=True)
    while True:
        order = rng.permutation(len(names))[places]
        if (melanoma & (chosen := order <= np.sort(order)[size - 1])).sum() >= 5:
            yield chosen


def aucs(starter, afresh, lesions, size):
    melanoma, found = np.array([x.melanoma for x in lesions]), []
    for own, _ in zip(draws(lesions, size), range(DRAWS), strict=False):
        training, tested = list(compress(lesions, own)), list(compress(lesions, ~own))
        learners = (afresh(), AdaptedModel().starting_from(starter))
        scorers = (starter, *(learner.fit(training, melanoma[own]) for learner in learners))
        found.append([roc_auc_score(melanoma[~own], scorer.decision_function(tested)) for scorer in scorers])
    return np.mean(found, axis=0)


def main():
    everything, results = [x for kind in FOLDERS for x in examples(kind)], {}
    for collection in dict.fromkeys(x.collection for x in everything):
        for kind, starters in fitted([x for x in everything if x.collection != collection]).items():
            own = (x for x in examples(kind) if x.collection == collection and not x.is_copy)
            lesions = [x.lesion for x in own if x.label == 0 or BENIGN[x.label]]
            for size in (size for size in SIZES if len(lesions) >= 1.5 * size):
                models = zip(starters, (AbcdModel, DeepModel), strict=True)
                results[size, f"{collection}, {kind}"] = [aucs(*pair, lesions, size) for pair in models]
    for size in SIZES:
        results[size, "mean"] = np.mean([own for (n, _), own in results.items() if n == size], axis=0)
    rows = [(*key, *(" / ".join(f"{auc:.3f}" for auc in three) for three in results[key])) for key in sorted(results)]
    markdown_table(("Lesions", "Collection", "Starter / afresh / adapted", "With the image network"), rows)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
