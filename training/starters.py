"""Rebuild the starters in data/ from the collections in MELANALYSIS_TEST_DATA, and print their held-out figures."""

import json
from dataclasses import asdict, replace
from itertools import compress

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import melanalysis as ma
from melanalysis.datasets.copies import PhotographHashes
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.features.clinical import CLINICAL_FEATURES
from melanalysis.features.embeddings import EMBEDDINGS
from melanalysis.models.differential import BENIGN, CLASSES
from melanalysis.models.percent_colour import train_map
from melanalysis.models.starters import DEEP, STARTERS
from melanalysis.models.trained import TrainedModel
from melanalysis.models.typicality import Typicality
from melanalysis.resources import resource
from training import starter_cards
from training.differential import fitted_network, fitted_starters
from training.public import FOLDERS, MILK, examples, folds_of, small_examples
from training.starter_maps import compared, record_of, write_maps

SEEDS = range(3)


def fitted(training):
    """By kind of photograph, the plain and the deep scorer."""
    network = fitted_network([*training, *small_examples()])
    return {kind: fitted_starters([x for x in training if x.kind == kind], network) for kind in FOLDERS}


def held_out(everything, parts):
    """Each example's opinion from scorers that saw nothing of its part.

    It is (2, n, 2 + classes): for the plain and the deep starter, the scores for melanoma and cancer, and the logits.
    """
    opinions = np.empty((2, len(everything), 2 + len(CLASSES)))
    for part in np.unique(parts):
        for kind, scorers in fitted(list(compress(everything, parts != part))).items():
            tested = (parts == part) & [x.kind == kind for x in everything]
            if lesions := [x.lesion for x in compress(everything, tested)]:
                opinions[:, tested] = [np.column_stack(scorer.opinion(lesions)) for scorer in scorers]
    return opinions


def known_scores(own, opinions, prefix=""):
    """As ``Differential.known_``."""
    labels, known = np.array([x.label for x in own]), {}
    for place, (target, cases) in enumerate({"melanoma": labels == 0, "cancer": labels < 3}.items()):
        for name, rows in {"cases": cases, "others": BENIGN[labels] > 0}.items():
            known[f"{prefix}{target} {name}"] = np.sort(opinions[rows, place]).astype(np.float32)
    return known


def write_scores(own, opinions):
    """MILK10k's alone, for the dashboard's first start. Pooled with others they would flatter the starter."""
    table = pd.DataFrame(opinions[:, :2], columns=["melanoma score", "cancer score"]).round(3)
    table.insert(0, "diagnosis", [NAMES[x.lesion.diagnosis].replace("Other", "Benign") for x in own])
    table = table[[x.collection == MILK for x in own]].sort_values("melanoma score")
    table.to_csv(resource("data/clinical-scores.csv"), index=False)


def paired(everything):
    """(pairs, 2) the places of each lesion's clinical and dermoscopic photograph."""
    places = {x.lesion.id: place for place, x in enumerate(everything) if not x.is_copy}
    firsts = (x.lesion for x in everything if x.kind == "clinical" and not x.is_copy and x.lesion.other_kind)
    return np.array([(places[x.id], places[x.other_kind[0].id]) for x in firsts if x.other_kind[0].id in places])


def main():
    everything = [x for kind in FOLDERS for x in examples(kind)]
    for features in (CLINICAL_FEATURES, EMBEDDINGS):
        features.of([x.lesion for x in everything])
    small_examples()
    with threadpool_limits(1):  # on tables this narrow, threads only wait for each other
        folds = [folds_of(everything, seed) for seed in SEEDS]
        crossed = np.array([held_out(everything, own) for own in folds])
        left_out = held_out(everything, np.array([x.collection for x in everything]))
        scorers = fitted(everything)
    figures, pairs, records = starter_cards.Figures(everything, folds, crossed, left_out), paired(everything), {}
    figures.print_tables(pairs)
    for starter, kind in STARTERS.items():
        own, cohort = np.array([x.kind == kind and not x.is_copy for x in everything]), compared(kind)
        lesions, graded_map = [x.lesion for x in compress(everything, own)], write_maps(starter)
        seen = [lesions, [x.lesion for x in (*everything, *small_examples()) if not x.is_copy]]
        if starter == "clinical":
            write_scores(list(compress(everything, own)), crossed[0, 0, own])
        for deep, scorer in enumerate(scorers[kind]):
            scorer.known_ = known_scores(list(compress(everything, own)), crossed[0, deep, own])
            scorer.known_ |= known_scores(
                [everything[n] for n in pairs[:, 0]], crossed[0, deep, pairs].mean(1), "both "
            )
            scorer.map_ = train_map(cohort.lesions, cohort.positive, ma.Settings())
            model = TrainedModel(scorer, Typicality.of(lesions), scorer.known_scores(), PhotographHashes.of(seen[deep]))
            model = replace(model, kind=kind, graded_map=graded_map, card=figures.card(kind, deep))
            model.save(resource(f"data/{starter}{DEEP * deep}.model"))
        records[starter] = asdict(record_of(kind, figures.network_gain(kind)))
    resource("data/starter-maps.json").write_text(json.dumps(records, indent=1) + "\n")


if __name__ == "__main__":
    main()
