"""Whether a score adds anything to columns such as age, sex and site."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd
from propcache import cached_property

from melanalysis.datasets.columns.variables import Variable
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.covariates import covariates_named
from melanalysis.evaluation.held_out import Evaluation, ScoredSplit
from melanalysis.evaluation.intervals import Estimate
from melanalysis.evaluation.odds_ratios import odds_ratios
from melanalysis.models.base import pick
from melanalysis.models.with_columns import WithColumns

CHANCE = 0.5
_TELLING_GAP = 0.25
"""Where the classes differ by this much in how often a column is missing, its gaps give the diagnosis away."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AddedValue(Evaluation):
    """An ``Evaluation`` of a score together with columns. ``added_value`` makes one.

    Attributes
    ----------
    alone, baseline
        The evaluations of the score alone, and of the columns alone, in the same folds.
    gain
        This AUC less that of the columns alone, with its paired interval. Columns that do worse than chance have
        only been overfitted, so it is then counted from 0.5.

    Examples
    --------
    >>> ma.evaluate("milk10k", with_="age,sex,site").gain  # doctest: +SKIP
    """

    alone: Evaluation
    baseline: Evaluation
    covariates: tuple[Variable, ...]

    @cached_property
    def gain(self) -> Estimate:
        return self.by_lesion.auc.minus(self.baseline.by_lesion.auc.at_least(CHANCE))

    def odds_ratios(self) -> pd.DataFrame:
        """Of the held-out score and each column, adjusted for each other, with 95% intervals."""
        return odds_ratios(self.alone, self.covariates)

    def missing(self) -> pd.DataFrame:
        """By column: how many tested lesions lack it, how many as ``unreadable``, and if that is ``telling``."""
        ids, positive, rows = [x.id for x in self.tested.lesions], self.tested.positive, {}
        for variable in (covariate.of(ids) for covariate in self.covariates):
            lacks = variable.missing.to_numpy()
            telling = abs(lacks[positive].mean() - lacks[~positive].mean()) >= _TELLING_GAP
            rows[variable.title] = int(lacks.sum()), variable.unreadable, telling
        return pd.DataFrame.from_dict(rows, "index", columns=["missing", "unreadable", "telling"])


def added_value(evaluation: Evaluation, columns: str | Sequence[str]) -> AddedValue:
    """The score with and without columns of the label table.

    In each split, logistic regression is fitted to the training lesions' columns, alone and with their cross-fitted
    scores. Lesions with missing values stay in. A threshold that is picked by hand or saved belongs to the score
    alone, so the combination gets a 20% budget.

    Parameters
    ----------
    evaluation
        A result of ``evaluate``.
    columns
        Their titles, or words of them: a list, or joined by commas.

    Examples
    --------
    >>> ma.added_value(ma.evaluate("milk10k"), "age,sex,site").odds_ratios()  # doctest: +SKIP
    """
    if evaluation.rule.kind == "cautious":
        raise MelanalysisError("A cautious threshold cannot be combined with columns. Give a plain budget.")
    cohort, covariates = evaluation.cohort, covariates_named(evaluation.cohort, columns)
    if evaluation.scorer.column in (covariate.title for covariate in covariates):
        raise MelanalysisError(f"“{evaluation.scorer.column}” is the score itself, so it would adjust for nothing.")

    def refitted(split: ScoredSplit, with_score: bool) -> ScoredSplit:
        fit, scorer = split.fit, split.scorer if with_score else None
        model = WithColumns(cohort.settings, covariates, scorer)
        model.fit_beside(pick(cohort.lesions, fit.train), fit.positive, scorer, fit.scores if with_score else None)
        return replace(
            split,
            fit=replace(fit, scorer=model, scores=model.left_out_scores_),
            test_scores=model.scores_beside(
                pick(cohort.lesions, split.test), split.test_scores if with_score else None
            ),
            aside_scores=model.scores_beside(
                pick(cohort.set_aside, split.aside), split.aside_scores if with_score else None
            ),
        )

    rule = evaluation.rule.for_another_score()
    alone, joint = ([refitted(split, with_score) for split in evaluation.splits] for with_score in (False, True))
    baseline = Evaluation(cohort, alone, rule, evaluation.design, evaluation.already_seen)
    return AddedValue(
        cohort,
        joint,
        rule,
        evaluation.design,
        evaluation.already_seen,
        alone=evaluation,
        baseline=baseline,
        covariates=covariates,
    )
