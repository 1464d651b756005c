"""The first paper's experiment: random training and test sets, with and without extrapolation."""

from dataclasses import dataclass, replace

import pandas as pd

from melanalysis.evaluation.cross_validation import evaluate_scorer
from melanalysis.evaluation.designs import RandomTrials
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.features.cohort import Cohort
from melanalysis.models.percent_colour import PercentColourModel
from melanalysis.models.thresholds import Rule
from melanalysis.progress import Progress, silent

PAPER_BUDGET = Rule("budget", 0.2)
PAPER = {
    Rule(): {"threshold": 44.7, "training_rate": 0.889, "sensitivity": 0.846, "specificity": 0.830},
    PAPER_BUDGET: {"sensitivity": 0.947, "specificity": 0.698},
}
"""The averages that the paper reports."""
PAPER_NOTE = (
    "The paper's figures are for its own 256 slides, which are not public, and for invasive melanomas only. "
    "Public photographs give lower ones."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Trials(Evaluation):
    """An ``Evaluation`` whose splits are the first paper's trials. The spread across trials is not an interval.

    Attributes
    ----------
    unextrapolated
        The same trials, with no extrapolation.

    Examples
    --------
    >>> len(ma.trials("practice", trials=2).splits)
    2
    """

    unextrapolated: Evaluation

    def trials(self, rule: Rule | None = None) -> pd.DataFrame:
        """The paper's Table 1: a row a trial, then their average, then the paper's own where it has one."""
        rule = rule or self.rule
        table = _by_trial(self, rule)
        plain = _by_trial(self.unextrapolated, rule)[["sensitivity", "specificity", "auc"]]
        table = table.join(plain.add_suffix("_no_extrapolation"))
        table.loc["Average"] = table.mean()
        if rule in PAPER:
            table.loc["The paper"] = pd.Series(PAPER[rule])
        return table


def run_trials(cohort: Cohort, rule: Rule = Rule(), progress: Progress = silent) -> Trials:
    cohort.require_melanoma("The paper's experiment")
    full, plain = (
        evaluate_scorer(PercentColourModel(settings), cohort, RandomTrials(), rule, progress)
        for settings in (cohort.settings, replace(cohort.settings, unpopulated_passes=0, uncertain_passes=0))
    )
    return Trials(cohort, full.splits, rule, full.design, unextrapolated=plain)


def _by_trial(evaluation: Evaluation, rule: Rule) -> pd.DataFrame:
    scored, thresholds, rows = evaluation.by_lesion, evaluation.thresholds(rule.kind, [rule.value])[:, :1], {}
    for fold, split in enumerate(evaluation.splits):
        own, threshold = scored.folds == fold, thresholds[fold].item()
        found, flagged = (scored.flagged(thresholds, own & side)[0, 0] for side in (scored.positive, scored.negative))
        training = split.fit.rates(thresholds[fold, 0]).mean()
        rows[str(fold + 1)] = (threshold, training, found, 1 - flagged, scored.auc_within(own).estimate.value)
    columns = ["threshold", "training_rate", "sensitivity", "specificity", "auc"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("trial")
