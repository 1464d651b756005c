"""Feature selection, and an error for it that the selection had no part in."""

from dataclasses import dataclass

import pandas as pd

from melanalysis.display import Displayed
from melanalysis.evaluation.cross_validation import cross_validate
from melanalysis.evaluation.designs import cohort_folds
from melanalysis.evaluation.tree_errors import TreeErrors
from melanalysis.features.catalogue import FEATURES
from melanalysis.features.cohort import Cohort
from melanalysis.models.elimination import Elimination, eliminate
from melanalysis.models.tree import OWN_ANSWER, SelectedTreeModel, TreeModel
from melanalysis.progress import Progress, silent


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Displayed):
    """The outcome of backward elimination. ``select`` makes one.

    Attributes
    ----------
    kept
        The features to use, from an elimination on all the lesions.
    selected, all_features
        Held-out errors. For the first, each fold selects again from its own training lesions; as published, all use
        the one subset.

    Examples
    --------
    >>> ma.select("practice").steps()  # doctest: +SKIP
    """

    elimination: Elimination
    selected: TreeErrors
    all_features: TreeErrors

    @property
    def cohort(self) -> Cohort:
        return self.selected.evaluation.cohort

    @property
    def kept(self) -> tuple[str, ...]:
        return self.elimination.kept

    def steps(self) -> pd.DataFrame:
        """A row a step: its group of features, those kept and dropped, and the error that chose them."""
        return self.elimination.table()

    def features(self) -> pd.DataFrame:
        """A row a feature: whether it is kept, how many folds kept it, and why it went."""
        reasons, splits = self.elimination.reasons(), self.selected.evaluation.splits
        rows = {
            code: (
                FEATURES[code].name,
                code in self.kept,
                sum(code in s.scorer.features_ for s in splits),
                reasons.get(code, ""),
            )
            for code in self.elimination.start
        }
        table = pd.DataFrame.from_dict(
            rows, orient="index", columns=["name", "kept", "folds_keeping_it", "why_it_went"]
        )
        return table.rename_axis("feature")


def select_features(cohort: Cohort, progress: Progress = silent) -> Selection:
    settings = cohort.settings
    cohort_folds(cohort)
    rounds = 1 + (settings.folds if settings.nested_selection else 0)

    def report(done: int) -> None:
        progress("Selecting features", done, rounds)

    report(0)
    elimination = eliminate(cohort.lesions, cohort.melanoma, settings, pulse=lambda: report(0))
    everything = cross_validate(TreeModel(settings), cohort, OWN_ANSWER)
    model = SelectedTreeModel(settings) if settings.nested_selection else TreeModel(settings, features=elimination.kept)
    selected = cross_validate(model, cohort, OWN_ANSWER, lambda _, done, __: report(min(1 + done, rounds)))
    return Selection(elimination, TreeErrors(selected), TreeErrors(everything))
