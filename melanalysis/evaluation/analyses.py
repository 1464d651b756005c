"""The analyses of one study, gathered for its page and its report."""

from dataclasses import dataclass

from melanalysis.evaluation.added_value import AddedValue
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.readers import Reader
from melanalysis.evaluation.risk import Risk
from melanalysis.evaluation.score_table import Paired
from melanalysis.evaluation.subgroups import Subgroups
from melanalysis.models.column import ColumnScorer


@dataclass(frozen=True, eq=False)
class Analyses:
    """Each but the first is there only if it was asked for. ``tried`` counts the runs on the same lesions."""

    evaluation: Evaluation
    added: AddedValue | None = None
    subgroups: tuple[Subgroups, ...] = ()
    kinds: Paired | None = None
    reader: Reader | None = None
    risk: Risk | None = None
    tried: int = 0

    @property
    def compared_by(self) -> list[str]:
        """The titles of the covariates and the subgroups."""
        return [*(x.title for x in (self.added.covariates if self.added else ())), *(x.by for x in self.subgroups)]

    @property
    def columns(self) -> list[str]:
        """The titles of all that were used: those, and any score, reader and filter."""
        scorer, filtered = self.evaluation.splits[0].scorer, [step.title for step in self.evaluation.tested.exclusions]
        score = [scorer.column] if isinstance(scorer, ColumnScorer) else []
        return [*self.compared_by, *score, *([self.reader.column] if self.reader else []), *filtered]
