"""Models side by side, on the same lesions and the same resamples."""

from collections.abc import Sequence

import pandas as pd

from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.held_out import LIMITS, Evaluation
from melanalysis.evaluation.intervals import Estimate, p_value
from melanalysis.models.thresholds import USUAL_BUDGET, Rule


def are_paired(evaluation: Evaluation, other: Evaluation) -> bool:
    """Whether two evaluations test the same lesions, with the same diagnoses and resamples."""

    def identity(one: Evaluation) -> tuple[object, ...]:
        lesions = [(x.id, x.group) for x in one.cohort.lesions]
        return lesions, one.cohort.positive.tolist(), len(one.tested.lesions), one.cohort.settings.seed

    return identity(evaluation) == identity(other)


def require_paired(evaluation: Evaluation, other: Evaluation) -> None:
    if not are_paired(evaluation, other):
        raise MelanalysisError(
            "A paired comparison needs the same lesions and the same seed, and these results differ in one. "
            "A finished model leaves out the lesions that it has seen. Read each result's own interval instead."
        )


def auc_gain(evaluation: Evaluation, other: Evaluation) -> Estimate:
    """One evaluation's AUC less another's on the same lesions, with its paired interval."""
    require_paired(evaluation, other)
    return evaluation.by_lesion.auc_gain(other.by_lesion)


def compare(evaluations: Sequence[Evaluation], rule: Rule) -> pd.DataFrame:
    """Evaluations of the same lesions, side by side.

    Parameters
    ----------
    evaluations
        Results of ``evaluate``, for the same lesions and seed. Any others are refused.
    rule
        The threshold rule at which sensitivity and specificity are given. A threshold that is picked by hand or saved
        is on the first score's scale alone, so the others then get a 20% budget. The column ``rule`` says so.

    Returns
    -------
    A row a model. ``difference`` is its AUC less the first one's, and ``p`` is that paired test's.

    Examples
    --------
    >>> results = [ma.evaluate("practice", model=name) for name in ("colour", "graded")]
    >>> ma.compare(results, ma.Rule.of(budget=0.2))["model"].tolist()
    ['Percent melanoma colour', 'Graded colour score']
    """
    budget, rows = rule.budget or USUAL_BUDGET.value, list[dict[str, object]]()
    for evaluation in evaluations:
        gain = auc_gain(evaluation, evaluations[0])
        point = evaluation.at(rule if evaluation is evaluations[0] else rule.for_another_score())
        estimates = {
            "auc": evaluation.auc,
            "difference": gain,
            "partial_auc": evaluation.by_lesion.partial_auc(budget),
            "sensitivity": point.sensitivity,
            "specificity": point.specificity,
        }
        row = {
            f"{name}{end}": value
            for name, estimate in estimates.items()
            for end, value in zip(LIMITS, vars(estimate).values(), strict=True)
        }
        namesakes = sum(other.title == evaluation.title for other in evaluations[: len(rows)])
        title = f"{evaluation.title} ({namesakes + 1})" if namesakes else evaluation.title
        rows.append({"model": title, **row, "p": p_value(gain), "budget": budget, "rule": str(point.rule)})
    return pd.DataFrame(rows)
