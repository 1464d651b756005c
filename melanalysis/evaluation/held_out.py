"""Scores of lesions that the model never saw, and the figures that follow from them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from propcache import cached_property

from melanalysis.datasets.diagnoses import OTHER_CANCERS
from melanalysis.display import Displayed
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.designs import CrossValidation, Design, ExternalTest
from melanalysis.evaluation.intervals import (
    Estimate,
    auc_of,
    mean_of_known,
    rate_limits,
    ratio,
    resampled,
    resampling_weights,
)
from melanalysis.evaluation.score_table import ScoreTable
from melanalysis.features.cohort import Cohort, split_units
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.models.fitting import Fit
from melanalysis.models.thresholds import Rule, RuleKind, Tally, candidates_among, thresholds_for
from melanalysis.models.trained import FrozenScorer

SplitTallies = list[tuple[tuple[Tally, Tally], tuple[Tally, Tally]]]
"""For each split, both classes' scores among the lesions that set its threshold, and among those that it tests."""

FEW_GROUPS = 20
OUTCOMES = {(True, True): "found", (True, False): "missed", (False, True): "flagged", (False, False): "cleared"}
"""By whether a lesion is a melanoma, and whether it is above the threshold."""


@dataclass(frozen=True, eq=False)
class ScoredSplit:
    """One fit, and its scores. Indices are into the cohort's lesions, or into those that it sets aside."""

    fit: Fit
    test: np.ndarray
    test_scores: np.ndarray
    aside: np.ndarray
    aside_scores: np.ndarray

    @property
    def scorer(self) -> Any:
        """The fitted scorer, of whichever kind."""
        return self.fit.scorer


@dataclass(frozen=True)
class OperatingPoint:
    """What one rule achieves on held-out lesions."""

    rule: Rule
    threshold: float
    """The mean over splits, each of which chooses its own. Infinite if any flags nothing."""
    sensitivity: Estimate
    specificity: Estimate
    found: int
    missed: int
    flagged: int
    cleared: int
    other_cancers: int
    """How many cancers that are no melanomas were scored, whether compared or set aside."""
    other_cancers_missed: int


@dataclass(frozen=True, eq=False, repr=False)
class Gallery(Displayed):
    """Lesions with their held-out scores. In a notebook it shows their photographs."""

    outcome: str
    lesions: Sequence[MeasuredLesion]
    scores: Sequence[float]


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Displayed):
    """Held-out results of one scorer, under one design and one threshold rule. ``evaluate`` makes one.

    Each split chooses its threshold from its training lesions alone, and applies it to its test lesions.

    Attributes
    ----------
    auc, sensitivity, specificity
        Each an ``Estimate``, with ``value``, ``low`` and ``high``.
    rule, design
        How the threshold was chosen, and which lesions trained and were tested.
    cohort, tested
        All the lesions that took part, and those that were tested. They differ in a test on another data set.
    already_seen
        How many lesions were kept out of the test, because they or their patient had a part in training.

    Examples
    --------
    >>> result = ma.evaluate("practice", budget=0.2)
    >>> result.auc.low < result.auc.value < result.auc.high
    True
    """

    cohort: Cohort
    splits: Sequence[ScoredSplit]
    rule: Rule = Rule()
    design: Design = CrossValidation()
    already_seen: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "rule", self.rule.on(self.splits[0].scorer.identity))
        low, high = self.splits[0].scorer.score_range or (-np.inf, np.inf)
        if self.rule.kind == "threshold" and not low <= self.rule.value <= high:
            raise MelanalysisError(
                f"This score runs from {low} to {high}, so {self.rule.value:g} is no threshold for it."
            )

    @property
    def tested(self) -> Cohort:
        return self.design.test if isinstance(self.design, ExternalTest) else self.cohort

    @cached_property
    def units(self) -> tuple[float, float]:
        """How many independent patients the tested melanomas are worth, and how many the other lesions."""
        return self.by_lesion.units

    @cached_property
    def tests_each_once(self) -> bool:
        tested = np.concatenate([split.test for split in self.splits])
        return len(np.unique(tested)) == len(tested)

    @property
    def title(self) -> str:
        titles = sorted({split.scorer.title for split in self.splits})
        return f"{titles[0]}, negated in some folds" if len(titles) > 1 else titles[0]

    @cached_property
    def scores(self) -> np.ndarray:
        """(n,) each lesion's held-out score, where each is tested once."""
        scores = np.full(len(self.cohort.lesions), np.nan)
        for split in self.splits:
            scores[split.test] = split.test_scores
        return scores

    @cached_property
    def auc(self) -> Estimate:
        """The chance that a melanoma outscores another lesion: the mean over splits, unless the score is fixed."""
        return self.by_lesion.auc.estimate

    @property
    def _is_pooled(self) -> bool:
        return self.tests_each_once and not self.splits[0].scorer.learns

    @cached_property
    def by_lesion(self) -> ScoreTable:
        """The held-out scores, split after split."""
        tested = np.concatenate([split.test for split in self.splits])
        lesions = [self.cohort.lesions[index].lesion for index in tested.tolist()]
        return ScoreTable(
            np.array([lesion.id for lesion in lesions]),
            np.array([lesion.other_kind[0].id if lesion.other_kind else "" for lesion in lesions]),
            np.array([lesion.group for lesion in lesions]),
            self.cohort.melanoma[tested],
            np.concatenate([split.test_scores for split in self.splits]),
            np.concatenate(
                [np.full(len(split.test), 0 if self._is_pooled else n) for n, split in enumerate(self.splits)]
            ),
        )

    @cached_property
    def point(self) -> OperatingPoint:
        return self.at(self.rule)

    @property
    def sensitivity(self) -> Estimate:
        return self.point.sensitivity

    @property
    def specificity(self) -> Estimate:
        return self.point.specificity

    def at(self, rule: Rule) -> OperatingPoint:
        """What another rule achieves with the same scores."""
        rule = self._applied(rule)
        row = self.sweep(rule.kind, [rule.value]).iloc[0]
        sensitivity, specificity = (
            Estimate(*(float(row[name + end]) for end in ("", "_low", "_high")))
            for name in ("sensitivity", "specificity")
        )
        found, missed, flagged, cleared = (int(row[name]) for name in OUTCOMES.values())
        threshold = float(row["threshold"])
        cancers = int(row["other_cancers"]), int(row["other_cancers_missed"])
        return OperatingPoint(rule, threshold, sensitivity, specificity, found, missed, flagged, cleared, *cancers)

    def sweep(self, kind: RuleKind, values: ArrayLike) -> pd.DataFrame:
        """A row for each value of a rule: thresholds, held-out counts, and rates with their intervals.

        Parameters
        ----------
        kind
            "budget", "sensitivity" or "threshold", as in ``Rule``.
        values
            The budgets, the target sensitivities or the thresholds.
        """
        values = np.atleast_1d(values).tolist()
        for value in values:
            self._applied(Rule(kind, value))
        once = self._split_tallies(None)
        thresholds = np.concatenate(
            [self._thresholds(split, kind, values, own[0]) for split, own in zip(self.splits, once, strict=True)]
        )
        table = {kind if kind == "budget" else "value": np.asarray(values, float), "threshold": thresholds.mean(axis=0)}
        table |= {"threshold_min": thresholds.min(axis=0), "threshold_max": thresholds.max(axis=0)}
        right, totals = (np.sum(part, axis=0)[0] for part in self._counts(kind, values, once))
        table |= {
            "found": right[0],
            "missed": totals[0] - right[0],
            "flagged": totals[1] - right[1],
            "cleared": right[1],
        }
        rates = self.resampled_rates(kind, values)
        for place, name in enumerate(("sensitivity", "specificity")):
            low, high = rate_limits(rates[:, place], self.units[place])
            table |= {name: rates[0, place], f"{name}_low": low, f"{name}_high": high}
        cancers = self._scored[self._scored["diagnosis"].isin(OTHER_CANCERS)]
        missed = cancers["score"].to_numpy()[:, None] <= thresholds[cancers["split"].to_numpy(int) - 1]
        count = cancers["id"].nunique()  # random trials score a lesion several times
        share = missed.sum(axis=0) / max(1, len(cancers))
        return pd.DataFrame(table).assign(other_cancers=count, other_cancers_missed=np.rint(share * count).astype(int))

    def rates(self, kind: RuleKind, values: ArrayLike) -> np.ndarray:
        """(2, k) held-out sensitivity and specificity for each value of the rule, without intervals."""
        return self._rates(kind, values, self._split_tallies(None))[0]

    def resampled_rates(self, kind: RuleKind, values: ArrayLike) -> np.ndarray:
        """(1 + resamples, 2, k)"""
        return self._rates(kind, values, _resampled_tallies(self))

    def training_rates(self, thresholds: np.ndarray) -> np.ndarray:
        """(2, k) the same on the training scores from which thresholds are chosen, as a mean over splits."""
        pairs = [self.tallies(split.fit.calibration, split.fit.scores) for split in self.splits]
        found, flagged = np.mean(
            [[ratio(t.above(thresholds[None])[0], t.total[0]) for t in pair] for pair in pairs], axis=0
        )
        return np.array([found, 1 - flagged])

    def score_steps(self, steps: int) -> np.ndarray:
        """Even steps across the scores' range."""
        scores = np.concatenate([split.test_scores for split in self.splits])
        low, high = self.splits[0].scorer.score_range or (scores.min(), scores.max())
        return np.linspace(low, high if high > low else low + 1, steps + 1)

    def budget_of(self, rule: Rule) -> float | None:
        """The false-positive rate that a rule means to keep, if any. A saved threshold's is the one it was set for."""
        scorer = self.splits[0].scorer
        if rule.kind == "saved" and isinstance(scorer, FrozenScorer) and scorer.trained.rule:
            return scorer.trained.rule.budget
        return rule.budget

    def table(self, rule: Rule | None = None) -> pd.DataFrame:
        """A row for each held-out score. Lesions that are set aside are scored too, by a model that never saw them."""
        table = self._scored.copy()
        rule = self._applied(rule or self.rule)
        table["threshold"] = np.array([split.fit.threshold(rule) for split in self.splits])[table["split"] - 1]
        table["above_threshold"] = above = table["score"] > table["threshold"]
        melanoma, compared = table["diagnosis"] == "melanoma", table.pop("compared")
        cases = [compared & (melanoma == positive) & (above == flagged) for positive, flagged in OUTCOMES]
        return table.assign(outcome=np.select(cases, list(OUTCOMES.values()), "set aside"))

    @cached_property
    def _scored(self) -> pd.DataFrame:
        rows = [
            (
                (lesion := lesions[index].lesion).id,
                lesion.image,
                lesion.diagnosis,
                number,
                score,
                lesions is self.cohort.lesions,
            )
            for number, split in enumerate(self.splits, start=1)
            for lesions, indices, scores in (
                (self.cohort.lesions, split.test, split.test_scores),
                (self.cohort.set_aside, split.aside, split.aside_scores),
            )
            for index, score in zip(indices.tolist(), scores.tolist(), strict=True)
        ]
        return pd.DataFrame(rows, columns=["id", "image", "diagnosis", "split", "score", "compared"])

    def gallery(self, outcome: str = "missed") -> Gallery:
        """The lesions that were "missed", "flagged", "found" or "cleared", the most extreme score first."""
        if outcome not in OUTCOMES.values():
            raise MelanalysisError(f"There is no outcome “{outcome}”. Choose from: {', '.join(OUTCOMES.values())}.")
        table = self.table()
        rows = table[table["outcome"] == outcome].sort_values("score", ascending=outcome in ("missed", "cleared"))
        rows = rows.drop_duplicates("id")
        return Gallery(outcome, [self.cohort.by_id[key] for key in rows["id"]], rows["score"].tolist())

    def fit_for(self, lesion: MeasuredLesion) -> Fit:
        """The fit that scored this lesion or, if none did, one that never saw its group."""
        unit = split_units([lesion], self.cohort.settings)[0]
        return self.splits[self._home.get(unit, 0)].fit

    def scorer_for(self, lesion: MeasuredLesion) -> Any:
        """That fit's scorer, of whichever kind."""
        return self.fit_for(lesion).scorer

    @cached_property
    def _home(self) -> dict[str, int]:
        aside = split_units(self.cohort.set_aside, self.cohort.settings)
        return {
            units[index]: number
            for number, split in enumerate(self.splits)
            for units, indices in ((self.cohort.groups, split.test), (aside, split.aside))
            for index in indices.tolist()
        }

    def set_aside(self, rule: Rule | None = None) -> pd.DataFrame:
        """For each diagnosis outside the comparison, how many lesions there are and what share is flagged."""
        aside = self.table(rule).query("outcome == 'set aside'").groupby("diagnosis")
        return aside.agg(lesions=("id", "nunique"), flagged=("above_threshold", "mean"))

    def split_auc(self, split: ScoredSplit, weights: np.ndarray | None = None) -> np.ndarray:
        """(b,) under each weighting. A tie counts half."""
        return auc_of(*self.tallies(split.test, split.test_scores, weights))

    def tallies(
        self, indices: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None
    ) -> tuple[Tally, Tally]:
        """The melanomas' scores, and the others'."""
        melanoma = self.cohort.melanoma[indices]
        melanomas, others = (
            Tally.of(scores[chosen], None if weights is None else weights[:, indices[chosen]])
            for chosen in (melanoma, ~melanoma)
        )
        return melanomas, others

    def resampled(self, statistic: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """A statistic of the lesions' weights, under the resamples that every model of this cohort shares."""
        return resampled(statistic, [lesion.lesion.group for lesion in self.cohort.lesions], self.cohort.settings.seed)

    def _applied(self, rule: Rule) -> Rule:
        """The rule with a saved threshold filled in. Some keep other lesions apart, and so need another evaluation."""
        if rule.kind in ("cautious", "saved") and rule.kind != self.rule.kind:
            raise MelanalysisError(f"A {rule.kind} threshold keeps other lesions apart. Evaluate again with that rule.")
        if self.rule.kind == "cautious" and rule.kind in ("sensitivity", "equal-rate"):
            raise MelanalysisError("No melanomas were kept apart to set this rule. Evaluate again without “cautious”.")
        return self.rule if rule.kind == "saved" else rule.on(self.splits[0].scorer.identity)

    def _split_tallies(self, weights: np.ndarray | None) -> SplitTallies:
        return [
            (
                self.tallies(split.fit.calibration, split.fit.scores, weights),
                self.tallies(split.test, split.test_scores, weights),
            )
            for split in self.splits
        ]

    def _thresholds(
        self, split: ScoredSplit, kind: RuleKind, values: ArrayLike, tallies: tuple[Tally, Tally]
    ) -> np.ndarray:
        return thresholds_for(kind, values, *tallies, candidates_among(split.fit.scores, split.scorer.threshold_steps))

    def _counts(self, kind: RuleKind, values: ArrayLike, tallies: SplitTallies) -> tuple[np.ndarray, np.ndarray]:
        """(splits, b, 2, k) test lesions called rightly, of each class; and (splits, b, 2, 1) all of them."""
        right, totals = [], []
        for split, (training, (melanomas, others)) in zip(self.splits, tallies, strict=True):
            thresholds = self._thresholds(split, kind, values, training)
            right.append(np.stack([melanomas.above(thresholds), others.total - others.above(thresholds)], axis=1))
            totals.append(np.stack([melanomas.total, others.total], axis=1))
        return np.array(right), np.array(totals)

    def _rates(self, kind: RuleKind, values: ArrayLike, tallies: SplitTallies) -> np.ndarray:
        """(b, 2, k) sensitivity and specificity: pooled if each lesion is tested once, else a mean over splits."""
        right, totals = self._counts(kind, values, tallies)
        if self.tests_each_once:
            return ratio(right.sum(axis=0), totals.sum(axis=0))
        return mean_of_known(list(ratio(right, totals)))


@lru_cache(maxsize=2)
def _resampled_tallies(evaluation: Evaluation) -> SplitTallies:
    """They are large, and every rule needs the same, so those of the last evaluations are kept."""
    groups = tuple(lesion.lesion.group for lesion in evaluation.cohort.lesions)
    return evaluation._split_tallies(resampling_weights(groups, evaluation.cohort.settings.seed))
