"""The held-out figures in docs/results.md, as Markdown tables. Name sections to print only those."""

import sys
from dataclasses import replace
from functools import cache
from itertools import permutations, starmap

import numpy as np
from sklearn.metrics import roc_auc_score

import melanalysis as ma
from benchmarks.milk10k import milk10k
from benchmarks.timing import data_folder
from benchmarks.timing import markdown_table as table
from melanalysis.datasets import edits
from melanalysis.evaluation import feature_paper
from melanalysis.evaluation.designs import cohort_folds
from melanalysis.evaluation.intervals import auc_estimate
from melanalysis.features.measuring import graded_histograms
from melanalysis.imaging.borders import Border, automatic_borders
from melanalysis.models.base import pick
from melanalysis.models.resolving import scorer_named
from tests.leak import shuffled_auc
from tests.lighting import LIGHTS, score_moves

COLLECTIONS = {"Waterloo": "waterloo", "PAD-UFES-20": "pad-ufes-20", "ISIC 2017": "isic-2017"}
SEEDS = range(5)
CLINICS = ("Waterloo", "PAD-UFES-20")
MODELS = ("colour", "graded", "tree", "abcd", "deep")


@cache
def collection(name):
    if name.startswith("MILK10k"):
        return milk10k(name.split()[-1])
    if name == "HAM10000":
        return ma.load(data_folder() / "ham10000.zip")
    return ma.load(data_folder() / COLLECTIONS[name])


def trials():
    def row(name, published):
        result = ma.trials(collection(name), as_published=published)
        rates = (result.sensitivity.percent(), result.specificity.percent())
        about = (name, result.cohort.settings.protocol, len(result.cohort.lesions), f"{result.point.threshold:.0f}")
        return *about, *rates, result.auc, f"{result.unextrapolated.auc.value:.2f}"

    header = ("Data", "Protocol", "Lesions", "Threshold", "Sensitivity", "Specificity", "AUC", "AUC, no extrapolation")
    table(header, [row(name, published) for name in COLLECTIONS for published in (True, False)])


def budget():
    def flagged(name, published):
        results = [ma.trials(collection(name), budget=0.2, seed=seed, as_published=published) for seed in SEEDS]
        return f"{np.mean([1 - result.specificity.value for result in results]):.1%}"

    table(
        ("Data", "As published", "Default"), [(name, flagged(name, True), flagged(name, False)) for name in COLLECTIONS]
    )


def features():
    def rows(name):
        cohort = ma.measure(collection(name))
        selection = ma.select(cohort)
        trees = {
            "All 19": selection.all_features,
            "The paper's 13": ma.tree_errors(cohort, feature_paper.FEATURE_SETS["The paper's 13"]),
            f"Selected ({len(selection.kept)})": selection.selected,
        }
        for title, errors in trees.items():
            codes = feature_paper.FEATURE_SETS.get(title)
            paper = f"{feature_paper.errors(codes)[1]['test'].mean():.1%}" if codes else ""
            rates = (errors.error, errors.point.sensitivity, errors.point.specificity)
            change = errors.minus(selection.all_features)
            points = f"{100 * change.value:+.1f} ({100 * change.low:+.1f} to {100 * change.high:+.1f})"
            paired = "" if errors is selection.all_features else points
            yield name, title, *(rate.percent() for rate in rates), f"{errors.larger_class_error:.1%}", paired, paper

    header = ("Data", "Features", "Error", "Sensitivity", "Specificity", "Larger class", "Against 19", "The paper")
    table(header, [row for name in COLLECTIONS for row in rows(name)])


def compared(dataset, **changes):
    """Without the lesions that are set aside, which no figure here counts."""
    return replace(ma.measure(dataset, **changes), set_aside=())


def mean_auc(results):
    """Every seed is judged on the same resamples, since more seeds bring no more lesions."""
    scored, values = results[0].by_lesion, np.mean([result.by_lesion.auc.values for result in results], axis=0)
    return auc_estimate(values, scored.units(scored.positive), scored.units(scored.negative), learned=True)


def reached(*results):
    """Sensitivity and false positives at a 20% budget."""
    found, cleared = np.mean([result.rates("budget", [0.2])[:, 0] for result in results], axis=0)
    return f"{found:.0%} / {1 - cleared:.1%}"


def scores():
    """Every score in every collection. The deep one is slow, and HAM10000 large, so each is run less."""

    def row(name):
        seeds = SEEDS[:1] if name == "HAM10000" else SEEDS
        cohorts, cells = [compared(collection(name), seed=seed) for seed in seeds], []
        for model in MODELS:
            if model == "deep" and name not in COLLECTIONS:
                cells.append("")
                continue
            results = [ma.evaluate(cohort, model=model) for cohort in cohorts]
            cells.append(f"{mean_auc(results)}<br>{reached(*results)}")
        return name, f"{cohorts[0].melanoma.sum():,} / {(~cohorts[0].melanoma).sum():,}", *cells

    header = ("Collection", "Melanomas / others", *(f"`{model}`" for model in MODELS))
    table(header, map(row, [*COLLECTIONS, "MILK10k clinical", "MILK10k dermoscopic", "HAM10000"]))


def elsewhere():
    def row(home, away):
        source, target = compared(collection(home)), compared(collection(away))
        results = [ma.evaluate(source, model=model, test_on=target) for model in ("colour", "graded", "abcd")]
        return home, away, *(result.auc for result in results), reached(results[-1])

    pairs = [*permutations([*CLINICS, "MILK10k clinical"], 2), *permutations(["ISIC 2017", "MILK10k dermoscopic"])]
    table(("Trained on", "Tested on", "`colour`", "`graded`", "`abcd`", "`abcd` at a 20% budget"), starmap(row, pairs))
    print("The dermoscopy starter on HAM10000:", ma.evaluate(compared(collection("HAM10000")), model="dermoscopy").auc)


def lighting():
    """How far another light moves a graded score, in standard deviations of the scores, on 100 lesions of each set."""

    def row(name):
        cohort = compared(collection(name))
        graded_map, sample = ma.train(cohort, model="graded"), cohort.lesions[:: len(cohort.lesions) // 100][:100]
        spread = graded_map.scores(graded_histograms(cohort.lesions)).std()
        moves = (score_moves(graded_map, sample, light) / spread for light in LIGHTS.values())
        return name, *(f"{each.mean():.2f} ({np.mean(each < 0.2):.0%})" for each in moves)

    table(("Data", *LIGHTS), map(row, [*COLLECTIONS, "MILK10k clinical"]))


@cache
def outlined(name):
    """The compared lesions with automatic borders, however uncertain, in the order of the drawn ones."""
    drawn = list(compared(collection(name)).lesions)
    found = automatic_borders([lesion.border_request for lesion in drawn])
    changes = [edits.set_border(lesion, Border(border.outline)) for lesion, border in zip(drawn, found, strict=True)]
    by_id = {x.id: x for x in ma.measure(collection(name).edited(*changes)).lesions}
    return [by_id[lesion.id] for lesion in drawn]


def borders():
    def row(model, name, seeds):
        aucs = []
        for seed in seeds:
            cohort = compared(collection(name), seed=seed)
            styles, melanoma = (cohort.lesions, outlined(name)), cohort.melanoma
            for train, test in cohort_folds(cohort):
                fits = [scorer_named(model, cohort.settings).fit(pick(x, train), melanoma[train]) for x in styles]
                scores = [fit.decision_function(pick(lesions, test)) for lesions in styles for fit in fits]
                aucs.append([roc_auc_score(melanoma[test], each) for each in scores])
        drawn, *others = np.mean(aucs, axis=0)
        return f"`{model}`", name, len(seeds), f"{drawn:.3f}", *(f"{auc:.3f} ({auc - drawn:+.3f})" for auc in others)

    rows = [row("abcd", name, SEEDS) for name in COLLECTIONS]
    table(("Model", "Data", "Seeds", "Drawn", "Automatic at training", "At test", "At both"), rows)


def leak():
    """The tree's is in benchmarks.features. The deep model's is on every third photograph."""

    def row(model):
        whole = collection("Waterloo")
        dataset = whole if model != "deep" else replace(whole, photographs=whole.photographs[::3])
        scorer = scorer_named(model)
        aucs = shuffled_auc(scorer, dataset, 20), shuffled_auc(scorer, dataset, 3, split_by_group=False)
        return model, len(dataset), *(f"{auc:.3f}" for auc in aucs)

    header = ("Model", "Photographs", "Split by patient", "Split by photograph, as a control")
    table(header, map(row, ("graded", "abcd", "deep")))


if __name__ == "__main__":
    for section in (scores, elsewhere, lighting, trials, budget, features, leak, borders):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
