"""The starters' held-out figures, as the tables of docs/model-cards.md and as the cards that their files keep."""

from dataclasses import dataclass, replace

import numpy as np

from benchmarks.timing import markdown_table
from melanalysis.evaluation.intervals import auc_estimate, difference, rate_estimate
from melanalysis.evaluation.score_table import ScoreTable
from melanalysis.models.differential import BENIGN, CLASSES, likeliest
from melanalysis.models.starters import DEEP, STARTERS
from melanalysis.teaching.feedback import listed
from training.public import FOLDERS, HAM, MILK

BUDGET = 0.3
SKIN_TONES = {"skin tones 0 to 2 (darker)": (0, 1, 2), "skin tone 3": (3,), "skin tones 4 and 5 (lighter)": (4, 5)}
TERMS = {
    MILK: "MILK10k is for non-commercial use (CC BY-NC 4.0)",
    HAM: "so is HAM10000",
    "PAD-UFES-20": "PAD-UFES-20 is CC BY 4.0",
    "ISIC 2017": "ISIC 2017 is CC0",
    "Waterloo": "no licence was found for Waterloo",
}


@dataclass
class Figures:
    """``crossed`` has, for each seed, what ``training.starters.held_out`` gives. Every figure is a mean over seeds."""

    examples: list
    folds: list
    crossed: np.ndarray
    left_out: np.ndarray

    def __post_init__(self):
        self.labels = np.array([x.label for x in self.examples])
        self.benign = BENIGN[self.labels] > 0
        ids = np.array([f"{x.lesion.id}{' copy' * x.is_copy}" for x in self.examples])
        groups, none = np.array([x.lesion.group for x in self.examples]), np.zeros(len(ids), int)
        self.table = ScoreTable(ids, np.full(len(ids), ""), groups, self.labels == 0, self.benign, none, none, True)

    def rows(self, kind, collection=None, tones=None):
        return np.array(
            [
                x.kind == kind
                and collection in (None, x.collection)
                and not x.is_copy
                and (not tones or x.skin_tone in tones)
                for x in self.examples
            ]
        )

    def resampled_auc(self, scores, rows, within):
        """For melanoma against benign lesions. ``scores`` are (seeds, n), and ``within`` is one mask or several."""
        tables = [replace(self.table, scores=own)[rows] for own in scores]
        return np.mean([table.auc_within(own[rows]).values for table in tables for own in within], axis=0)

    def auc(self, scores, rows, within=None):
        units = (self.table.units(rows & side) for side in (self.labels == 0, self.benign))
        return auc_estimate(self.resampled_auc(scores, rows, within or [rows]), *units, learned=True)

    def network_gain(self, kind):
        rows, within = self.rows(kind), [self.rows(kind, collection) for collection in FOLDERS[kind]]
        scores = self.crossed[:, 1, :, 0], self.crossed[:, 0, :, 0]
        aucs, values = ([how(own, rows, within) for own in scores] for how in (self.auc, self.resampled_auc))
        return difference(*aucs, *values)

    def flagged(self, scores, rows):
        """(seeds, n), above the score that flags 30% of the benign ``rows`` in the other folds."""
        flags = np.zeros(scores.shape)
        for own, folds, flag in zip(scores, self.folds, flags, strict=True):
            for fold in np.unique(folds):
                threshold = np.quantile(own[rows & self.benign & (folds != fold)], 1 - BUDGET)
                flag[folds == fold] = own[folds == fold] > threshold
        return flags

    def share(self, marks, rows):
        """In percent. ``marks`` are (seeds, n)."""
        if rows.sum() < 5:
            return ""
        weights = replace(self.table, positive=rows)[rows].weights
        rate = rate_estimate(weights @ marks.mean(axis=0)[rows] / weights.sum(axis=1), self.table.units(rows))
        return f"{100 * rate.value:.0f} ({100 * rate.low:.0f} to {100 * rate.high:.0f})"

    def card(self, kind, deep):
        milk = self.rows(kind, MILK)
        aucs = (f"{name} {self.auc(self.crossed[:, deep, :, 0], self.rows(kind, name))}" for name in FOLDERS[kind])
        flags = self.flagged(self.crossed[:, deep, :, 1], milk)
        found = (f"{CLASSES[n]} {self.share(flags, milk & (self.labels == n))}" for n in range(3))
        sources = list(TERMS if deep else FOLDERS[kind])
        return (
            f"Trained on {listed(sources)}. Cross-validated AUC for melanoma: {'; '.join(aucs)}. Of 100 in MILK10k, "
            f"the cancer score flags with {100 * BUDGET:.0f} benign lesions: {'; '.join(found)}. Expect less in "
            f"another clinic. {listed([terms for name, terms in TERMS.items() if name in sources])}."
        )

    def print_tables(self, pairs):
        """``pairs`` are the places of each lesion's two photographs."""
        aucs, rates, named = [], [], {name: [] for name in CLASSES}
        for starter, kind in STARTERS.items():
            milk, stages = self.rows(kind, MILK), np.array([x.lesion.stage for x in self.examples])
            tones = {title: self.rows(kind, MILK, own) for title, own in SKIN_TONES.items()}
            subsets = {name: self.rows(kind, name) for name in FOLDERS[kind]}
            subsets |= {f"{x} melanoma": milk & (self.benign | (stages == x)) for x in ("in situ", "invasive")} | tones
            for title, rows in subsets.items():
                cells = [starter, title, f"{(rows & (self.labels == 0)).sum()} / {(rows & self.benign).sum():,}"]
                for deep in (0, 1):
                    auc = self.auc(self.crossed[:, deep, :, 0], rows)
                    cells.append(f"{auc.value:.3f} ({auc.low:.2f} to {auc.high:.2f})")
                    cells.append(self.auc(self.left_out[None, deep, :, 0], rows) if title in FOLDERS[kind] else "")
                aucs.append(cells)
            for deep in (0, 1):
                flags = self.flagged(self.crossed[:, deep, :, 1], milk)
                rates += [
                    (starter + DEEP * deep, title, *self._by_class(flags, rows))
                    for title, rows in ({MILK: milk} | tones).items()
                ]
                for name in (name for name in FOLDERS[kind] if (self.labels[self.rows(kind, name)] == 1).any()):
                    rows, scores = self.rows(kind, name), self.left_out[[deep] * len(self.folds), :, 1]
                    rates.append(
                        (starter + DEEP * deep, f"{name}, left out", *self._by_class(self.flagged(scores, rows), rows))
                    )
                words = [likeliest(logits) for logits in self.crossed[:, deep, :, 2:]]
                among = np.array([[CLASSES[n] in x for n, x in zip(self.labels, own, strict=True)] for own in words])
                for label, name in enumerate(CLASSES):
                    named[name].append(self.share(among, milk & (self.labels == label)))
        both = np.isin(np.arange(len(self.examples)), pairs[:, 0])
        means = self.crossed.copy()
        means[:, :, pairs[:, 0]] = self.crossed[:, :, pairs].mean(axis=3)
        cells = [cell for deep in (0, 1) for cell in (self.auc(means[:, deep, :, 0], both), "")]
        aucs.append(["both", MILK, f"{(both & (self.labels == 0)).sum()} / {(both & self.benign).sum():,}", *cells])
        for deep in (0, 1):
            flags = self.flagged(means[:, deep, :, 1], both)
            rates.append(("both" + ", deep" * deep, MILK, *self._by_class(flags, both)))
        markdown_table(
            ("Photographs", "Tested on", "Melanomas / benign", "Plain", "left out", "Deep", "left out"), aucs
        )
        markdown_table(("Starter", "Tested on", "Melanoma", "BCC", "SCC", "Actinic keratosis", "Benign"), rates)
        names = [starter + DEEP * deep for starter in STARTERS for deep in (0, 1)]
        markdown_table(("Among the three likeliest", *names), [(name, *own) for name, own in named.items()])

    def _by_class(self, flags, rows):
        return [self.share(flags, rows & own) for own in (*(self.labels == n for n in range(4)), self.benign)]
