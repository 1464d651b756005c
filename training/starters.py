"""Rebuild the starters in data/, and their maps' held-out figures, from the collections in MELANALYSIS_TEST_DATA."""

import json
from dataclasses import asdict, replace

import numpy as np

import melanalysis as ma
from benchmarks.milk10k import milk10k
from benchmarks.timing import data_folder
from melanalysis.evaluation.intervals import auc_estimate, difference, mean_of_known
from melanalysis.evaluation.starter_maps import StarterRecord
from melanalysis.models.starters import STARTERS
from melanalysis.resources import resource

SOURCES = {"clinical": {"Waterloo": "waterloo", "PAD-UFES-20": "pad-ufes-20"}, "dermoscopy": {"ISIC 2017": "isic-2017"}}


def resampled_auc_within(parts, evaluation):
    """The mean of the collections' own AUCs. Pooled, it would be flattered by their unlike shares of melanomas."""
    hashes = [x.lesion.photograph.sha256 for x in evaluation.cohort.lesions]
    members = [np.isin(hashes, [photograph.file.sha256 for photograph in part.photographs]) for part in parts]
    return evaluation.resampled(
        lambda weights: mean_of_known(
            [evaluation.split_auc(split, weights * member) for split in evaluation.splits for member in members]
        )
    )


def main():
    records = {}
    for name, folders in SOURCES.items():
        kind, collections = STARTERS[name], " and ".join(folders)
        parts = [replace(ma.load(data_folder() / folder, kind=kind), name=title) for title, folder in folders.items()]
        cohort = ma.measure(ma.combined(parts, name))
        trained, tested = ma.train_model(cohort, "abcd"), ma.evaluate(cohort, model="abcd")
        card = f"{trained.card} From {collections}; cross-validated AUC {tested.auc}. Expect less in another clinic."
        replace(trained, threshold=None, rule=None, threshold_note="", card=card).save(resource(f"data/{name}.model"))

        graded, paper = (
            resampled_auc_within(parts, ma.evaluate(cohort, model=model)) for model in ("graded", "colour")
        )
        elsewhere = ma.evaluate(cohort, model="graded", test_on=milk10k(kind)).auc
        aucs = [auc_estimate(values, *tested.units, learned=True) for values in (graded, paper)]
        record = StarterRecord(collections, *aucs, difference(*aucs, graded, paper), "MILK10k", elsewhere)
        records[name] = asdict(record)
        print(name, card, record)
    resource("data/starter-maps.json").write_text(json.dumps(records, indent=1) + "\n")


if __name__ == "__main__":
    main()
