"""Scores of lesions that the model never saw, and the figures that follow from them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from propcache import cached_property

from melanalysis.datasets.targets import CANCER
from melanalysis.display import Displayed
from melanalysis.errors import MelanalysisError, NoPhotographsError
from melanalysis.evaluation.designs import CrossValidation, Design, ExternalTest
from melanalysis.evaluation.intervals import Estimate
from melanalysis.evaluation.score_table import ScoreTable
from melanalysis.features.cohort import Cohort, split_units
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.models.base import pick
from melanalysis.models.fitting import Fit
from melanalysis.models.thresholds import Rule, RuleKind, Tally, candidates_among, thresholds_for
from melanalysis.models.trained import FrozenScorer

FEW_GROUPS = 20
OUTCOMES = {(True, True): "found", (True, False): "missed", (False, True): "flagged", (False, False): "cleared"}
"""By whether a lesion is what is looked for, and whether it is above the threshold."""
LIMITS = ("", "_low", "_high")
"""In a table, the endings of an estimate's three columns."""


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
    """How many cancers that are not looked for were scored, whether compared or set aside."""
    other_cancers_missed: int
    sensitivity_by_diagnosis: dict[str, Estimate]
    """For each kind of cancer, looked for or not."""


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
    sensitivity_by_diagnosis
        The same for each kind of cancer, whether it is looked for or set aside.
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
        object.__setattr__(self, "rule", self.rule.on(self.scorer.identity))
        low, high = self.scorer.score_range or (-np.inf, np.inf)
        if self.rule.kind == "threshold" and not low <= self.rule.value <= high:
            raise MelanalysisError(
                f"This score runs from {low} to {high}, so {self.rule.value:g} is no threshold for it."
            )

    @property
    def scorer(self) -> Any:
        """The first split's."""
        return self.splits[0].scorer

    @property
    def tested(self) -> Cohort:
        return self.design.test if isinstance(self.design, ExternalTest) else self.cohort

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
    def scored(self) -> ScoreTable:
        """Every held-out score, in the order of ``table``."""
        lesions, splits = self._lesions, self.splits
        compared = np.concatenate([np.arange(len(x.test) + len(x.aside)) < len(x.test) for x in splits])
        positive = compared & np.isin(self.diagnoses, self.cohort.target.diagnoses)
        return ScoreTable(
            np.array([lesion.id for lesion in lesions]),
            np.array([lesion.other_kind[0].id if lesion.other_kind else "" for lesion in lesions]),
            np.array([lesion.group for lesion in lesions]),
            positive,
            compared & ~positive,
            np.concatenate([np.r_[split.test_scores, split.aside_scores] for split in splits]),
            np.repeat(np.arange(len(splits)), [len(split.test) + len(split.aside) for split in splits]),
            self.scorer.learns or sum(len(split.test) for split in splits) > len(self.cohort.lesions),
        )

    @cached_property
    def by_lesion(self) -> ScoreTable:
        """The same, less the lesions that are set aside."""
        return self.scored[self.scored.positive | self.scored.negative]

    @cached_property
    def diagnoses(self) -> np.ndarray:
        """For each row of ``scored``."""
        return np.array([lesion.diagnosis for lesion in self._lesions])

    @property
    def auc(self) -> Estimate:
        return self.by_lesion.auc.estimate

    @cached_property
    def point(self) -> OperatingPoint:
        return self.at(self.rule)

    @property
    def sensitivity(self) -> Estimate:
        return self.point.sensitivity

    @property
    def specificity(self) -> Estimate:
        return self.point.specificity

    @property
    def sensitivity_by_diagnosis(self) -> dict[str, Estimate]:
        return self.point.sensitivity_by_diagnosis

    def at(self, rule: Rule) -> OperatingPoint:
        """What another rule achieves with the same scores."""
        rule = self._applied(rule)
        return self.point_in(rule, self.sweep(rule.kind, [rule.value]).iloc[0].to_dict())

    def point_in(self, rule: Rule, row: dict[Any, float]) -> OperatingPoint:
        """From a row of ``sweep``."""

        def estimate(name: str) -> Estimate:
            return Estimate(*(float(row[name + end]) for end in LIMITS))

        found, missed, flagged, cleared = (int(row[name]) for name in OUTCOMES.values())
        counts = found, missed, flagged, cleared, int(row["other_cancers"]), int(row["other_cancers_missed"])
        cancers = {name: estimate(f"sensitivity_{name}") for name in CANCER.diagnoses if f"sensitivity_{name}" in row}
        rates = estimate("sensitivity"), estimate("specificity")
        return OperatingPoint(rule, float(row["threshold"]), *rates, *counts, cancers)

    def sweep(self, kind: RuleKind, values: ArrayLike) -> pd.DataFrame:
        """A row for each value of a rule: thresholds, held-out counts, and rates with their intervals.

        Parameters
        ----------
        kind
            "budget", "sensitivity" or "threshold", as in ``Rule``.
        values
            The budgets, the target sensitivities or the thresholds.
        """
        scored, thresholds = self.scored, self.thresholds(kind, values)
        own = thresholds[:, 0]
        table = {
            kind if kind == "budget" else "value": np.atleast_1d(values).astype(float),
            "threshold": own.mean(axis=0),
        }
        table |= {"threshold_min": own.min(axis=0), "threshold_max": own.max(axis=0)}
        above = scored.scores[:, None] > own[scored.folds]
        for (positive, flagged), name in OUTCOMES.items():
            table[name] = (above[scored.positive if positive else scored.negative] == flagged).sum(axis=0)
        rates = {"sensitivity": scored.flagged(thresholds, scored.positive)}
        rates["specificity"] = 1 - scored.flagged(thresholds, scored.negative)[[0, 2, 1]]
        cancers = [name for name in CANCER.diagnoses if name in self.diagnoses]
        rates |= {f"sensitivity_{name}": scored.flagged(thresholds, self.diagnoses == name) for name in cancers}
        table |= {name + end: rate for name in rates for end, rate in zip(LIMITS, rates[name], strict=True)}
        others = np.isin(self.diagnoses, cancers) & ~scored.positive
        count = len(set(scored.ids[others].tolist()))  # random trials score a lesion several times
        missed = np.rint((~above[others]).sum(axis=0) / max(1, others.sum()) * count).astype(int)
        return pd.DataFrame(table | {"other_cancers": count, "other_cancers_missed": missed})

    def thresholds(self, kind: RuleKind, values: ArrayLike) -> np.ndarray:
        """(splits, 1 + resamples, k): each split's for each value of a rule, chosen again in every resample."""
        applied = [self._applied(Rule(kind, value)).value for value in np.atleast_1d(values).tolist()]
        return np.array(
            [
                thresholds_for(
                    kind, applied, *tallies, candidates_among(split.fit.scores, split.scorer.threshold_steps)
                )
                for split, tallies in zip(self.splits, _training_tallies(self), strict=True)
            ]
        )

    def rates(self, kind: RuleKind, values: ArrayLike) -> np.ndarray:
        """(2, k) held-out sensitivity and specificity for each value of a rule."""
        scored, thresholds = self.scored, self.thresholds(kind, values)
        return np.array(
            [scored.flagged(thresholds, scored.positive)[0], 1 - scored.flagged(thresholds, scored.negative)[0]]
        )

    def score_steps(self, steps: int) -> np.ndarray:
        """Even steps across the scores' range."""
        low, high = self.scorer.score_range or (self.by_lesion.scores.min(), self.by_lesion.scores.max())
        return np.linspace(low, high if high > low else low + 1, steps + 1)

    def budget_of(self, rule: Rule) -> float | None:
        """The false-positive rate that a rule means to keep, if any. A saved threshold's is the one it was set for."""
        if rule.kind == "saved" and isinstance(self.scorer, FrozenScorer) and self.scorer.trained.rule:
            return self.scorer.trained.rule.budget
        return rule.budget

    def table(self, rule: Rule | None = None) -> pd.DataFrame:
        """A row for each held-out score. Lesions that are set aside are scored too, by a model that never saw them."""
        scored, rule = self.scored, self._applied(rule or self.rule)
        thresholds = np.array([split.fit.threshold(rule) for split in self.splits])[scored.folds]
        above = scored.scores > thresholds
        cases = [(scored.positive if positive else scored.negative) & (above == flag) for positive, flag in OUTCOMES]
        about = {"id": scored.ids, "image": [lesion.image for lesion in self._lesions], "diagnosis": self.diagnoses}
        scores = {"split": scored.folds + 1, "score": scored.scores, "threshold": thresholds, "above_threshold": above}
        return pd.DataFrame(about | scores | {"outcome": np.select(cases, list(OUTCOMES.values()), "set aside")})

    def gallery(self, outcome: str = "missed") -> Gallery:
        """The lesions that were "missed", "flagged", "found" or "cleared", the most extreme score first."""
        if not self.tested.has_photographs:
            raise NoPhotographsError
        rows = with_outcome(self.table(), outcome)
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

    @cached_property
    def _lesions(self) -> list[MeasuredLesion]:
        cohort = self.cohort
        return [
            x for split in self.splits for x in pick(cohort.lesions, split.test) + pick(cohort.set_aside, split.aside)
        ]

    def _applied(self, rule: Rule) -> Rule:
        """The rule with a saved threshold filled in. Some keep other lesions apart, and so need another evaluation."""
        if rule.kind in ("cautious", "saved") and rule.kind != self.rule.kind:
            raise MelanalysisError(f"A {rule.kind} threshold keeps other lesions apart. Evaluate again with that rule.")
        if self.rule.kind == "cautious" and rule.kind in ("sensitivity", "equal-rate"):
            raise MelanalysisError(
                "Only other lesions were kept apart, so this rule cannot be set. Evaluate again without “cautious”."
            )
        return self.rule if rule.kind == "saved" else rule.on(self._identity)

    @cached_property
    def _identity(self) -> str:
        return self.scorer.identity


def with_outcome(table: pd.DataFrame, outcome: str) -> pd.DataFrame:
    """The rows of an evaluation's table that have this outcome, the most extreme score first."""
    if outcome not in OUTCOMES.values():
        raise MelanalysisError(f"There is no outcome “{outcome}”. Choose from: {', '.join(OUTCOMES.values())}.")
    rows = table[table["outcome"] == outcome].sort_values("score", ascending=outcome in ("missed", "cleared"))
    return rows.drop_duplicates("id")


@lru_cache(maxsize=2)
def _training_tallies(evaluation: Evaluation) -> list[tuple[Tally, Tally]]:
    """For each split, both classes' scores that set its threshold. They are large, so only the last few are kept."""
    weights = evaluation.scored.weights_of(np.array([lesion.group for lesion in evaluation.cohort.lesions]))

    def tally(fit: Fit, own: np.ndarray) -> Tally:
        return Tally.of(fit.scores[own], weights[:, fit.calibration[own]])

    return [(tally(x.fit, x.fit.positive), tally(x.fit, ~x.fit.positive)) for x in evaluation.splits]
