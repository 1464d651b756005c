"""The feature table and its statistics. They describe a data set; no model is ever trained on them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from propcache import cached_property

from melanalysis.datasets.diagnoses import NAMES
from melanalysis.display import Displayed
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation import feature_paper
from melanalysis.evaluation.cross_validation import cross_validate
from melanalysis.evaluation.designs import cohort_folds, fold_of
from melanalysis.features.catalogue import FEATURES, FROM_MAP, NINETEEN
from melanalysis.features.cohort import Cohort
from melanalysis.features.correlation import Method, constant_columns, correlated_groups, correlations
from melanalysis.features.map_features import map_features
from melanalysis.models.base import pick
from melanalysis.models.feature_rows import assemble
from melanalysis.models.percent_colour import train_map
from melanalysis.models.table_model import SingleFeatureModel
from melanalysis.progress import Progress, silent, tracked


@dataclass(frozen=True, eq=False, repr=False)
class FeatureStudy(Displayed):
    """Every lesion's features. ``study`` makes one. Its statistics are over the compared lesions.

    Attributes
    ----------
    table
        A row for every measured lesion, by its id.
    note
        Why F4 to F6 are empty, if they are.

    Examples
    --------
    >>> ma.study("practice").summary().index[0]
    'F1'
    """

    cohort: Cohort
    table: pd.DataFrame
    note: str = ""

    @property
    def features(self) -> list[str]:
        return [code for code in FEATURES if not (self.note and code in FROM_MAP)]

    @cached_property
    def compared(self) -> pd.DataFrame:
        """The rows that the statistics describe: all of them, if there is nothing to compare."""
        return self.table.loc[[lesion.id for lesion in self.cohort.lesions] or self.table.index]

    @cached_property
    def constant(self) -> list[str]:
        return constant_columns(self.compared[self.features])

    def summary(self) -> pd.DataFrame:
        """The paper's Table 3, with its own figures beside."""
        values = self.compared[self.features]
        ours = {"min": values.min(), "max": values.max(), "mean": values.mean(), "sd": values.std().fillna(0)}
        table = pd.DataFrame({"name": [FEATURES[code].name for code in self.features], **ours}, index=self.features)
        return table.join(feature_paper.summary().add_prefix("paper_")).rename_axis("feature")

    def correlations(self, method: Method = "pearson") -> pd.DataFrame:
        """Among the paper's 19 features."""
        return correlations(self.compared[[c for c in self.features if c in NINETEEN]], method).rename_axis("feature")

    def groups(self, cutoff: float | None = None, method: Method = "pearson") -> list[tuple[str, ...]]:
        """Sets of features that repeat each other."""
        cutoff = self.cohort.settings.correlation_cutoff if cutoff is None else cutoff
        return correlated_groups(self.correlations(method), cutoff)

    def diagnosis_correlations(self, method: Method = "pearson") -> pd.DataFrame:
        """Each feature against an indicator of each diagnosis; ``melanoma`` is the paper's "Class 2".

        ``class_1`` numbers the diagnoses in the paper's order. That order is arbitrary, so it means little.
        """
        diagnoses, order = self.compared["diagnosis"], list(dict.fromkeys([*feature_paper.LESIONS, *NAMES]))
        classes = {name: diagnoses == name for name in NAMES if (diagnoses == name).any()}
        classes["class_1"] = diagnoses.map(lambda name: order.index(name) if name in order else -1)
        matrix = correlations(self.compared[self.features].assign(**classes).astype(float), method)
        return matrix.loc[self.features, list(classes)].rename_axis("feature")

    def ranking(self, progress: Progress = silent) -> pd.DataFrame:
        """Each feature's held-out AUC on its own. Which way it points is learned in each fold."""
        rows = {}
        for code in tracked(self.features, len(self.features), "Testing each feature", progress):
            alone = cross_validate(SingleFeatureModel(self.cohort.settings, features=(code,)), self.cohort)
            signs = {split.scorer.sign_ for split in alone.splits}
            direction = "unclear" if len(signs) > 1 else "higher" if 1 in signs else "lower"
            rows[code] = (FEATURES[code].name, alone.auc.value, alone.auc.low, alone.auc.high, direction)
        table = pd.DataFrame.from_dict(rows, orient="index", columns=["name", "auc", "low", "high", "in_melanoma"])
        return table.sort_values("auc", ascending=False, kind="stable").rename_axis("feature")


def study_features(cohort: Cohort, progress: Progress = silent) -> FeatureStudy:
    """Under either protocol, each lesion's F4 to F6 come from a map that never saw its group."""
    cohort.require_melanoma("The study of features")
    lesions = sorted(cohort.by_id.values(), key=lambda x: x.image)
    if not lesions:
        cohort.require(1)
    from_map, note = np.full((len(lesions), len(FROM_MAP)), np.nan), ""
    grouped = replace(cohort, settings=replace(cohort.settings, split_by_group=True))
    try:
        folds = cohort_folds(grouped)
    except MelanalysisError as error:
        note = f"F4 to F6 are left empty, as they need a colour map. {error}"
    else:
        places = fold_of(lesions, grouped, folds)
        for number, (train, _) in enumerate(tracked(folds, len(folds), "Colour features", progress)):
            colour_map = train_map(pick(cohort.lesions, train), cohort.melanoma[train], cohort.settings)
            from_map[places == number] = map_features(colour_map, pick(lesions, np.flatnonzero(places == number)))
    about = pd.DataFrame([(x.id, x.image, x.diagnosis) for x in lesions], columns=["id", "image", "diagnosis"])
    table = about.join(pd.DataFrame(assemble(lesions, list(FEATURES), from_map), columns=list(FEATURES)))
    table = table.assign(
        group=[lesion.group for lesion in lesions],
        synthetic=[x.synthetic for x in lesions],
        border=[x.border_kind for x in lesions],
    )
    return FeatureStudy(cohort, table.set_index("id"), note)
