"""The analyses of one study, gathered for its page and its report."""

from dataclasses import dataclass

from melanalysis.evaluation.added_value import AddedValue
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.lesion_scores import Paired
from melanalysis.evaluation.readers import Reader
from melanalysis.evaluation.risk import Risk
from melanalysis.evaluation.subgroups import Subgroups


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
