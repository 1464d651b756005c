"""The chosen data set under the chosen settings, with each analysis run when a page first asks for it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import pandas as pd

from melanalysis import api
from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.graded_map import GradedMap
from melanalysis.dashboard.jobs import forget_where, result_of, when_ready
from melanalysis.datasets import store
from melanalysis.datasets.dataset import Dataset
from melanalysis.evaluation.data_check import Finding, check_data
from melanalysis.evaluation.feature_study import FeatureStudy
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.tree_errors import TreeErrors
from melanalysis.evaluation.trials import Trials
from melanalysis.features.cohort import Cohort, cohort_of
from melanalysis.features.measuring import MeasuredLesion, mean_skin
from melanalysis.progress import Progress
from melanalysis.settings import Settings

T = TypeVar("T")


@dataclass(frozen=True)
class Study:
    name: str
    revision: Hashable
    settings: Settings

    @property
    def is_current(self) -> bool:
        return store.stored_name(self.name) == self.name and store.revision(self.name) == self.revision

    def analysis(self, name: Hashable, work: Callable[[Progress], T]) -> T:
        """Run once for this data set and these settings."""
        return result_of((self, name), work)

    @cached_property
    def dataset(self) -> Dataset:
        return replace(self, settings=Settings()).analysis("dataset", lambda _: store.open_stored(self.name))

    @cached_property
    def cohort(self) -> Cohort:
        dataset, measuring = self.dataset, Settings(**self.settings.measuring(), against=self.settings.against)
        measured = replace(self, settings=measuring).analysis(
            "measured", lambda report: cohort_of(dataset, measuring, report)
        )
        return self.analysis("cohort", lambda _: replace(measured, settings=self.settings))

    @cached_property
    def measured(self) -> dict[str, MeasuredLesion]:
        return self.cohort.by_id

    @cached_property
    def mean_skin(self) -> tuple[float, ...]:
        cohort = self.cohort
        return self.analysis("skin", lambda _: mean_skin(cohort.lesions))

    @cached_property
    def colour_map(self) -> ColourMap:
        cohort = self.cohort
        return self.analysis("map", lambda _: api.train(cohort))

    @cached_property
    def graded_map(self) -> GradedMap:
        cohort = self.cohort
        return self.analysis("graded map", lambda report: api.train(cohort, model="graded", progress=report))

    def evaluation_of(self, model: str, features: tuple[str, ...] | None = None) -> Evaluation:
        cohort = self.cohort
        return self.analysis(
            ("evaluation", model, features),
            lambda report: api.evaluate(cohort, model=model, features=features, progress=report),
        )

    def tree_errors(self, features: tuple[str, ...]) -> TreeErrors:
        evaluation = self.evaluation_of("tree", features)
        return self.analysis(("errors", features), lambda _: TreeErrors(evaluation))

    @cached_property
    def features(self) -> FeatureStudy:
        cohort = self.cohort
        return self.analysis("features", lambda report: api.study(cohort, progress=report))

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return self.analysis("ranking", self.features.ranking)

    @cached_property
    def trials(self) -> Trials | None:
        """None until they are done, so that the threshold explorer above them need not wait."""
        cohort = self.cohort
        return when_ready((self, "trials"), lambda report: api.trials(cohort, progress=report))

    def evaluation_if_ready(self, model: str) -> Evaluation | None:
        """The same as ``evaluation_of``, or None while it is worked out in the background."""
        cohort = self.cohort
        return when_ready(
            (self, ("evaluation", model, None)), lambda report: api.evaluate(cohort, model=model, progress=report)
        )

    @cached_property
    def findings(self) -> list[Finding]:
        dataset, cohort = self.dataset, self.cohort
        return self.analysis("findings", lambda _: check_data(dataset, cohort))


def forget_outdated() -> None:
    """Let go of what was worked out from data sets that have since been changed or deleted."""
    current = {(name, store.revision(name)) for name in store.stored_names()}

    def outdated(key: Hashable) -> bool:
        study = key[0] if isinstance(key, tuple) else None
        return isinstance(study, Study) and (study.name, study.revision) not in current

    forget_where(outdated)
