"""Whether a score adds anything to columns such as age, sex and site."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd
from propcache import cached_property

from melanalysis.datasets.variables import Variables
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.comparison import auc_gain
from melanalysis.evaluation.held_out import Evaluation, ScoredSplit
from melanalysis.evaluation.intervals import Estimate
from melanalysis.evaluation.odds_ratios import odds_ratios
from melanalysis.models.base import pick
from melanalysis.models.thresholds import Rule
from melanalysis.models.with_columns import Covariate, WithColumns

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
        This AUC less that of the columns alone, with its paired interval.

    Examples
    --------
    >>> ma.evaluate("milk10k", with_="age,sex,site").gain  # doctest: +SKIP
    """

    alone: Evaluation
    baseline: Evaluation
    covariates: tuple[Covariate, ...]

    @cached_property
    def gain(self) -> Estimate:
        return auc_gain(self, self.baseline)

    def odds_ratios(self) -> pd.DataFrame:
        """Of the held-out score and each column, adjusted for each other, with 95% intervals."""
        return odds_ratios(self.alone, self.covariates)

    def missing(self) -> pd.DataFrame:
        """For each column, the tested lesions that lack it; and whether that is ``telling`` of the diagnosis."""
        variables, melanoma, rows = self.tested.variables, self.tested.melanoma, {}
        for title, is_number in ((x.title, x.is_number) for x in self.covariates):
            lacks = (variables.numbers(title).isna() if is_number else variables.cells(title) == "").to_numpy()
            rows[title] = int(lacks.sum()), abs(lacks[melanoma].mean() - lacks[~melanoma].mean()) >= _TELLING_GAP
        return pd.DataFrame.from_dict(rows, "index", columns=["missing", "telling"])


def added_value(evaluation: Evaluation, columns: str | Sequence[str]) -> AddedValue:
    """The score with and without columns of the label table.

    In each split, logistic regression is fitted to the training lesions' columns, alone and with their cross-fitted
    scores. Lesions with missing values stay in.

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
    cohort = evaluation.cohort
    covariates = covariates_named(cohort.variables, columns)

    def refitted(split: ScoredSplit, with_score: bool) -> ScoredSplit:
        fit, scorer = split.fit, split.scorer if with_score else None
        model = WithColumns(cohort.settings, covariates, scorer)
        model.fit_beside(pick(cohort.lesions, fit.train), fit.melanoma, scorer, fit.scores if with_score else None)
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

    rule = Rule() if evaluation.rule.kind == "saved" else evaluation.rule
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


def covariates_named(variables: Variables, columns: str | Sequence[str]) -> tuple[Covariate, ...]:
    if isinstance(columns, str):
        columns = [columns] if columns in variables.titles else [name.strip() for name in columns.split(",")]
    titles = list(dict.fromkeys(variables.title_for(name) for name in columns if name))
    if not titles:
        raise MelanalysisError("Name at least one column, such as age.")
    for title in titles:
        if title in ("diagnosis", "stage"):
            raise MelanalysisError(f"“{title}” is what is to be found out, so it cannot help to find it.")
        if variables.kind(title) == "text":
            raise MelanalysisError(f"“{title}” holds too many different words to adjust for. Merge its levels first.")
    return tuple(Covariate(title, variables.kind(title) == "number") for title in titles)
