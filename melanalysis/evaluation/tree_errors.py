"""A tree's error rates, as the second paper gives them, and whether two trees' differ by more than noise."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from propcache import cached_property

from melanalysis.display import Displayed, as_comparison
from melanalysis.evaluation import feature_paper
from melanalysis.evaluation.comparison import require_paired
from melanalysis.evaluation.held_out import Evaluation, OperatingPoint
from melanalysis.evaluation.intervals import Estimate, Resampled
from melanalysis.models.base import pick
from melanalysis.models.tree import OWN_ANSWER


@dataclass(frozen=True, eq=False, repr=False)
class TreeErrors(Displayed):
    """Held-out errors of a tree's own answer: melanoma where the leaf holds more melanomas than others.

    Attributes
    ----------
    error
        An ``Estimate`` of the share of lesions that it gets wrong.

    Examples
    --------
    >>> ma.tree_errors("practice", "F1,F2").folds().index[-1]
    'Mean'
    """

    evaluation: Evaluation

    @cached_property
    def point(self) -> OperatingPoint:
        return self.evaluation.at(OWN_ANSWER)

    @cached_property
    def error(self) -> Estimate:
        return self._error.estimate

    @property
    def larger_class_error(self) -> float:
        """The error of always answering the larger class."""
        share = float(self.evaluation.cohort.melanoma.mean())
        return min(share, 1 - share)

    def minus(self, other: "TreeErrors") -> Estimate:
        """The difference in error, on the same lesions and the same resamples."""
        require_paired(self.evaluation, other.evaluation)
        if self.gives_same_answers(other):
            return Estimate(0, 0, 0)
        return self._error.minus(other._error)

    def against(self, other: "TreeErrors", name: str) -> str:
        """The paired comparison with ``other``, which is called ``name``, in a sentence."""
        return as_comparison(self, other, name)

    def gives_same_answers(self, other: "TreeErrors") -> bool:
        return np.array_equal(self._wrong, other._wrong)

    def folds(self) -> pd.DataFrame:
        """The paper's Tables 5 to 9, with its own errors beside if it tried these features."""
        cohort, rows = self.evaluation.cohort, []
        for split in self.evaluation.splits:
            own = split.scorer.training_scores(pick(cohort.lesions, split.fit.train)) > OWN_ANSWER.value
            wrong, melanoma = self._wrong[split.test], cohort.melanoma[split.test]
            rates = [1 - wrong[part].mean() if part.any() else np.nan for part in (melanoma, ~melanoma)]
            rows.append((np.mean(own != cohort.melanoma[split.fit.train]), wrong.mean(), *rates))
        table = pd.DataFrame(rows, columns=["training_error", "test_error", "sensitivity", "specificity"])
        sets = {split.scorer.features_ for split in self.evaluation.splits}
        if len(sets) == 1 and len(table) == 5 and (published := feature_paper.errors(sets.pop())):
            table[["paper_training_error", "paper_test_error"]] = published[1]
        table.index = pd.Index([str(number + 1) for number in table.index], name="fold")
        table.loc["Mean"] = table.mean()
        return table

    @cached_property
    def _wrong(self) -> np.ndarray:
        return (self.evaluation.scores > OWN_ANSWER.value) != self.evaluation.cohort.melanoma

    @cached_property
    def _error(self) -> Resampled:
        scored = self.evaluation.by_lesion
        return scored.share((scored.scores > OWN_ANSWER.value) != scored.positive, scored.positive | scored.negative)
