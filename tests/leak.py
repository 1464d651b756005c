"""The leak test, for any model: with diagnoses shuffled there is nothing to learn, so any skill is a leak."""

from copy import copy
from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_auc_score

from melanalysis.evaluation.cross_validation import cross_validate
from melanalysis.features.cohort import cohort_of


def shuffled_and_copied(dataset, lesions, seed):
    """Diagnoses shuffled by group, and each photograph again under a name that tells nothing of its twin.

    The copies have no folder, table row or patient: only the data set's own grouping can tie them to the originals.
    """
    diagnoses = {lesion.group: lesion.diagnosis for lesion in lesions}
    dealt = dict(
        zip(diagnoses, np.random.default_rng(seed).permutation(list(diagnoses.values())).tolist(), strict=True)
    )
    group_of = {lesion.id: lesion.group for lesion in lesions}
    originals = [replace(p, folder=dealt[group_of[p.id]]) for p in dataset.photographs if p.id in group_of]
    copies = [replace(p, image=f"again/scan{number:05}.jpg") for number, p in enumerate(originals)]
    tables = {
        name: replace(table, columns=replace(table.columns, diagnosis=())) for name, table in dataset.tables.items()
    }
    return replace(dataset, photographs=(*originals, *copies), tables=tables)


def shuffled_auc(model, dataset, seeds, **changes):
    """The mean held-out AUC of an unfitted ``Scorer`` over so many shuffles."""
    lesions = list(cohort_of(dataset, model.settings).lesions)
    aucs = []
    for seed in range(seeds):
        settings = replace(model.settings, seed=seed, **changes)
        cohort = cohort_of(shuffled_and_copied(dataset, lesions, seed), settings)
        assert len(cohort.lesions) == 2 * len(lesions)
        scorer = copy(model)
        scorer.settings = settings
        splits = cross_validate(scorer, cohort).splits
        aucs += [roc_auc_score(cohort.melanoma[split.test], split.test_scores) for split in splits]
    return float(np.mean(aucs))


def assert_no_leak(model, dataset, seeds=20, control_seeds=3):
    """Chance when split by group; clearly better when split by photograph, which shows that a leak would be seen."""
    grouped = shuffled_auc(model, dataset, seeds)
    assert 0.45 <= grouped <= 0.55, f"AUC {grouped:.3f} on shuffled diagnoses"
    control = shuffled_auc(model, dataset, control_seeds, split_by_group=False)
    assert control > grouped + 0.1, f"the control's AUC is only {control:.3f}, against {grouped:.3f}"
    return grouped, control
