"""A plan says what is to be tested. Pages, commands, reports and notebooks all follow one, so they cannot disagree."""

from dataclasses import dataclass, replace
from typing import Any

from melanalysis.evaluation.added_value import AddedValue
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.holding import Holding, has_promise, still_holds
from melanalysis.evaluation.readers import Reader
from melanalysis.evaluation.risk import Risk
from melanalysis.evaluation.score_table import Paired
from melanalysis.evaluation.subgroups import Subgroups
from melanalysis.models.resolving import ADAPTING
from melanalysis.models.thresholds import USUAL_BUDGET, Rule
from melanalysis.settings import Settings


@dataclass(frozen=True)
class Plan:
    """For one data set. Its filter and target are in ``settings``; the other fields are as for ``report``."""

    settings: Settings = Settings()
    kind: str = ""
    """Which photographs, if the data set has both kinds. Empty for its own."""
    model: str = ""
    """Empty for the default."""
    features: tuple[str, ...] | None = None
    rule: Rule = Rule("saved")
    budget: Rule = USUAL_BUDGET
    """The last rule that suits any score. It stands in where there is no saved threshold to test."""
    with_: tuple[str, ...] | None = None
    by: tuple[str, ...] | None = None
    """None until the user has chosen these or the covariates."""
    readers: tuple[str, ...] = ()
    prevalence: float | None = None
    both_kinds: bool = False

    @property
    def scoring(self) -> dict[str, Any]:
        """The keywords that give ``evaluate`` its score. Only the tree has features to choose."""
        return {"model": self.model, "features": self.features or None if self.model == "tree" else None}

    @property
    def scale(self) -> str:
        """What a threshold that is picked by hand belongs to."""
        return repr((self.settings, self.kind, self.scoring))

    def changed(self, **changes: Any) -> "Plan":
        """The one way to alter a plan. A picked threshold goes with its scale; a new score starts at its own."""
        plan = replace(self, **changes)
        if "rule" in changes:
            return plan if plan.rule.is_fixed else replace(plan, budget=plan.rule)
        if plan.model != self.model:
            return replace(plan, rule=Rule("saved"))
        return replace(plan, rule=plan.budget) if plan.rule.kind == "threshold" and plan.scale != self.scale else plan

    def for_another_data_set(self) -> "Plan":
        """Less its filter, columns and threshold."""
        settings = replace(self.settings, where=(), against="")
        model = "" if self.model.startswith(ADAPTING) else self.model
        return Plan(settings, "", model, self.features, budget=self.budget, prevalence=self.prevalence)


@dataclass(frozen=True, eq=False)
class Analyses:
    """What a plan has found. ``tried`` counts the runs on the same lesions."""

    evaluation: Evaluation
    added: AddedValue | None = None
    subgroups: tuple[Subgroups, ...] = ()
    kinds: Paired | None = None
    reader: Reader | None = None
    risk: Risk | None = None
    tried: int = 0

    @property
    def holding(self) -> Holding | None:
        """For a saved model at its own threshold."""
        return still_holds(self.evaluation) if has_promise(self.evaluation) else None

    @property
    def compared_by(self) -> list[str]:
        """The titles of the covariates and the subgroups."""
        return [*(x.title for x in (self.added.covariates if self.added else ())), *(x.by for x in self.subgroups)]

    @property
    def columns(self) -> list[str]:
        """The titles of all that were used: those, and any score, reader and filter."""
        readers = [reader.title for reader in self.reader.each] if self.reader else []
        filtered = [step.title for step in self.evaluation.tested.exclusions]
        return [*self.compared_by, *filter(None, [self.evaluation.scorer.column]), *readers, *filtered]
