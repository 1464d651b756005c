"""Rebuild the starters in data/ from the collections in MELANALYSIS_TEST_DATA, and print their held-out figures."""

import json
from dataclasses import asdict, replace

import numpy as np
from PIL import ImageOps

import melanalysis as ma
from benchmarks.milk10k import milk10k
from benchmarks.timing import data_folder, markdown_table
from melanalysis.evaluation.cross_validation import cross_validate, evaluate_scorer
from melanalysis.evaluation.designs import ExternalTest
from melanalysis.evaluation.final_model import finish
from melanalysis.evaluation.intervals import auc_estimate, difference, independent_units, mean_of_known
from melanalysis.evaluation.starter_maps import StarterRecord
from melanalysis.features.measuring import measure
from melanalysis.imaging.photographs import encode
from melanalysis.models.abcd import AbcdModel
from melanalysis.models.graded import GradedModel
from melanalysis.models.percent_colour import train_map
from melanalysis.models.starters import STARTERS
from melanalysis.reporting.descriptions import with_card
from melanalysis.resources import resource
from melanalysis.storage.files import FileRef
from melanalysis.teaching.feedback import listed

FOLDERS = {"clinical": {"Waterloo": "waterloo", "PAD-UFES-20": "pad-ufes-20"}, "dermoscopy": {"ISIC 2017": "isic-2017"}}
TERMS = {
    "clinical": "MILK10k is for non-commercial use (CC BY-NC 4.0), PAD-UFES-20 is CC BY 4.0, and no licence was found "
    "for Waterloo.",
    "dermoscopy": "MILK10k is for non-commercial use (CC BY-NC 4.0), and ISIC 2017 is CC0.",
}
SKIN_TONES = {"skin tones 0 to 2 (darker)": "012", "skin tone 3": "3", "skin tones 4 and 5 (lighter)": "45"}
SEEDS = range(5)
SMALL_SIDE = 224


class StarterRecipe(AbcdModel):
    """The ABCD score, with a fifth of its training lesions given again at a small size.

    Small lesions are both blurred and mostly benign, so without these it would take any blur for a benign sign.
    """

    def fit(self, X, y):
        copies = [copy for lesion in X if (copy := shrunken(lesion))]
        super().fit([*X, *copies], np.r_[y, [copy.melanoma for copy in copies]].astype(bool))
        self.map_, self.left_out_scores_ = train_map(X, y, self.settings), self.left_out_scores_[: len(X)]
        return self


_shrunken = {}


def shrunken(measured):
    """For one lesion in five, by its photograph's hash: its copy, in the same patient's name."""
    lesion = measured
    if int(lesion.photograph.sha256, 16) % 5:
        return None
    if measured.key not in _shrunken:
        small = ImageOps.contain(lesion.read_photograph(), (SMALL_SIDE, SMALL_SIDE))
        copy = replace(lesion, photograph=FileRef.holding(encode(small)), size=small.size, border=lesion.accepted())
        _shrunken[measured.key] = next(iter(measure([copy], measured.settings)[0]), None)
    return _shrunken[measured.key] and _shrunken[measured.key]


def collections(starter):
    kind = STARTERS[starter]
    parts = {title: ma.load(data_folder() / folder, kind=kind) for title, folder in FOLDERS[starter].items()}
    return {title: replace(part, name=title) for title, part in (parts | {"MILK10k": milk10k(kind)}).items()}


def compared(parts, **changes):
    dataset = ma.combined(parts, "starter") if len(parts) > 1 else parts[0]
    return replace(ma.measure(dataset, **changes), set_aside=())


def members_of(part, result):
    hashes = {photograph.file.sha256 for photograph in part.photographs}
    return np.array([x.photograph.sha256 in hashes for x in result.cohort.lesions])


def resampled_auc(results, subsets):
    """The mean of the subsets' own AUCs. Pooled, it would be flattered by their unlike shares of melanomas."""
    ids = np.array([lesion.id for lesion in results[0].cohort.lesions])
    tables = [result.by_lesion for result in results]
    return mean_of_known([x.auc_within(np.isin(x.ids, ids[own])).values for x in tables for own in subsets])


def auc_within(results, subset):
    groups, melanoma = np.array(results[0].cohort.groups), results[0].cohort.melanoma
    units = (independent_units(groups[subset & side].tolist()) for side in (melanoma, ~melanoma))
    return auc_estimate(resampled_auc(results, [subset]), *units, learned=True)


def left_out(parts, title, scorer):
    """Trained on the other collections, and tested on this one."""
    others = [part for name, part in parts.items() if name != title]
    return evaluate_scorer(scorer, compared(others), ExternalTest(compared([parts[title]]))).auc


def subgroups_of_milk10k(parts, result):
    """Each stage is compared with all the benign lesions."""
    lesions, milk = result.cohort.lesions, members_of(parts["MILK10k"], result)
    for stage in ("in situ", "invasive"):
        yield f"{stage} melanoma", milk & [not x.melanoma or x.stage == stage for x in lesions]
    for title, tones in SKIN_TONES.items():
        yield title, milk & result.cohort.variables["skin_tone_class"].numbers.isin(map(int, tones)).to_numpy()


def card_of(starter, parts):
    """Prints the table of the manual too."""
    results = [
        cross_validate(StarterRecipe(x.settings), x)
        for x in (compared(list(parts.values()), seed=seed) for seed in SEEDS)
    ]
    whole = {title: members_of(part, results[0]) for title, part in parts.items()}
    subsets = whole | dict(subgroups_of_milk10k(parts, results[0]))
    aucs, melanoma = {title: auc_within(results, own) for title, own in subsets.items()}, results[0].cohort.melanoma
    rows = []
    for title, own in subsets.items():
        auc, counts = aucs[title], f"{(own & melanoma).sum()} / {(own & ~melanoma).sum():,}"
        elsewhere = left_out(parts, title, StarterRecipe()) if title in parts else ""
        rows.append((starter, title, counts, f"{auc.value:.3f} ({auc.low:.2f} to {auc.high:.2f})", elsewhere))
    markdown_table(("Starter", "Tested on", "Melanomas / others", "Cross-validated", "Collection left out"), rows)
    by_collection, by_subgroup = (
        "; ".join(f"{title} {auc}" for title, auc in aucs.items() if (title in parts) == side) for side in (True, False)
    )
    return (
        f"Cross-validated AUC: {by_collection}. Within MILK10k: {by_subgroup}. Expect less in another clinic. "
        f"{TERMS[starter]}"
    )


def record_of(parts, cohort):
    results = [ma.evaluate(cohort, model=model) for model in ("graded", "colour")]
    graded, paper = (resampled_auc([x], [members_of(part, x) for part in parts.values()]) for x in results)
    scored = results[0].by_lesion
    aucs = [
        auc_estimate(values, *map(scored.units, (scored.positive, scored.negative)), learned=True)
        for values in (graded, paper)
    ]
    elsewhere = {title: left_out(parts, title, GradedModel()) for title in parts}
    worst = min(elsewhere, key=lambda title: elsewhere[title].value)
    return StarterRecord(listed(list(parts)), *aucs, difference(*aucs, graded, paper), worst, elsewhere[worst])


def main():
    records = {}
    for starter in STARTERS:
        parts = collections(starter)
        cohort = compared(list(parts.values()))
        trained = with_card(finish(StarterRecipe(cohort.settings), cohort, ma.Rule()))
        card = f"{trained.card} {card_of(starter, parts)}"
        replace(trained, threshold=None, rule=None, threshold_note="", card=card).save(
            resource(f"data/{starter}.model")
        )
        records[starter] = asdict(record_of(parts, cohort))
    resource("data/starter-maps.json").write_text(json.dumps(records, indent=1) + "\n")


if __name__ == "__main__":
    main()
