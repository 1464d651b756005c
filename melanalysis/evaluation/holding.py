"""Does it still hold? What a saved model promised, beside what it does on later lesions."""

from dataclasses import astuple, dataclass

import pandas as pd

from melanalysis.display import Displayed
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.held_out import LIMITS, Evaluation
from melanalysis.evaluation.intervals import Estimate, binomial_limits, p_value, propagated
from melanalysis.models.trained import OTHERS, FrozenScorer

WORSE, BETTER, ALIKE, UNCLEAR = "worse", "better", "no worse", "too few to tell"
_WIDEST = 0.2
"""Unless a fall of this much is ruled out, nothing is shown to hold."""


@dataclass(frozen=True, eq=False, repr=False)
class Holding(Displayed):
    """A saved model's promise, beside what was seen. ``still_holds`` makes one.

    Attributes
    ----------
    table
        A row for the sensitivity for each kind of cancer, and one for the ``specificity``: ``promised`` and ``seen``,
        each with ``_low`` and ``_high``, and a ``verdict``.
    holds
        False if any is worse than promised by more than chance; None if too few lesions show whether they are.

    Examples
    --------
    >>> ma.still_holds(ma.evaluate("this-year", model="mine.model")).holds  # doctest: +SKIP
    """

    table: pd.DataFrame
    evaluation: Evaluation

    @property
    def holds(self) -> bool | None:
        if (self.table["verdict"] == WORSE).any():
            return False
        counted = self.table["verdict"].reindex([*self.evaluation.cohort.target.diagnoses, "specificity"]).dropna()
        return None if (counted == UNCLEAR).any() else True


def has_promise(evaluation: Evaluation) -> bool:
    return evaluation.rule.kind == "saved" and isinstance(evaluation.scorer, FrozenScorer)


def still_holds(evaluation: Evaluation) -> Holding:
    """Whether a saved model does on later lesions as it did on those that set its threshold.

    Both rates vary by chance, so the verdict is on their difference, with Bonferroni's correction for the rows.

    Parameters
    ----------
    evaluation
        A result of ``evaluate`` for a finished model, at its saved threshold.

    Returns
    -------
    A ``Holding``.

    Examples
    --------
    >>> ma.still_holds(ma.evaluate("this-year", model="mine.model"))  # doctest: +SKIP
    """
    if not has_promise(evaluation):
        raise MelanalysisError("Only a saved model has made a promise. Evaluate one at its own threshold.")
    seen, rows = evaluation.sensitivity_by_diagnosis | {OTHERS: evaluation.specificity}, {}
    promises = {name: counts for name, counts in evaluation.scorer.trained.promise.items() if name in seen}
    for name, (flagged, lesions) in promises.items():
        rate = 1 - flagged / lesions if name == OTHERS else flagged / lesions
        promised = Estimate(rate, *map(float, binomial_limits(rate, lesions)))
        change = propagated(lambda now, then: now - then, seen[name], promised)
        verdict = UNCLEAR if change.low < -_WIDEST else ALIKE
        if p_value(change) * len(promises) < 0.05:
            verdict = WORSE if change.value < 0 else BETTER
        if name == OTHERS and (budget := evaluation.budget_of(evaluation.rule)) and 1 - seen[name].high > budget:
            verdict = WORSE  # its budget was a promise too
        rows["specificity" if name == OTHERS else name] = (*astuple(promised), *astuple(seen[name]), verdict)
    columns = [*(name + end for name in ("promised", "seen") for end in LIMITS), "verdict"]
    return Holding(pd.DataFrame.from_dict(rows, orient="index", columns=columns), evaluation)
