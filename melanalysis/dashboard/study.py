"""The chosen data set under the chosen settings, with each analysis run when a page first asks for it."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import pandas as pd
from propcache import cached_property

from melanalysis import api
from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.graded_map import GradedMap
from melanalysis.dashboard.jobs import finished, forget_where, result_of
from melanalysis.datasets import store
from melanalysis.datasets.columns.variables import Variables
from melanalysis.datasets.dataset import BOTH, KINDS, Dataset
from melanalysis.datasets.targets import MELANOMA, target_named
from melanalysis.evaluation.data_check import Finding, check_data
from melanalysis.evaluation.feature_study import FeatureStudy
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.tree_errors import TreeErrors
from melanalysis.evaluation.trials import Trials
from melanalysis.features.cohort import Cohort
from melanalysis.features.measuring import MeasuredLesion, mean_skin
from melanalysis.models.column import PREFIX
from melanalysis.models.resolving import scorer_named
from melanalysis.models.thresholds import Rule
from melanalysis.progress import Progress
from melanalysis.resources import resource
from melanalysis.settings import Settings
from melanalysis.teaching.picks import Pick, saved_picks

T = TypeVar("T")


@dataclass(frozen=True)
class Study:
    name: str
    revision: Hashable
    settings: Settings
    kind: str = ""
    """Which photographs are looked at, if the data set has both kinds. Empty for its own."""

    @property
    def is_current(self) -> bool:
        return store.stored_name(self.name) == self.name and store.revision(self.name) == self.revision

    def analysis(self, name: Hashable, work: Callable[[Progress], T]) -> T:
        """Run once for this data set and these settings."""
        return result_of((self, name), work)

    @property
    def for_any_settings(self) -> "Study":
        return replace(self, settings=Settings())

    @property
    def of_one_kind(self) -> "Study":
        """For what cannot look at a lesion's two photographs together."""
        return replace(self, kind=KINDS[0]) if self.dataset.kind == BOTH else self

    @property
    def for_melanoma(self) -> "Study":
        """For what knows no other target: the papers' analyses, and a class."""
        if target_named(self.settings.target) == MELANOMA:
            return self
        return replace(self, settings=replace(self.settings, target=MELANOMA.name))

    @cached_property
    def dataset(self) -> Dataset:
        stored = self.stored
        if not (self.kind and stored.has_both_kinds) or self.kind == stored.kind:
            return stored
        return self.for_any_settings.analysis("dataset", lambda _: replace(stored, kind=self.kind))

    @cached_property
    def stored(self) -> Dataset:
        """The data set with its own kind of photograph."""
        return Study(self.name, self.revision, Settings()).analysis("stored", lambda _: store.open_stored(self.name))

    @property
    def diagnoses(self) -> Counter[str | None]:
        dataset = self.dataset
        return self.for_any_settings.analysis("diagnoses", lambda _: Counter(lesion.diagnosis for lesion in dataset))

    @cached_property
    def variables(self) -> Variables:
        """Of every lesion, measured or not."""
        dataset = self.dataset
        return self.for_any_settings.analysis(
            "variables", lambda _: Variables(dataset.all_lesions, dataset.cells.variables)
        )

    @cached_property
    def whole(self) -> Cohort:
        """Every lesion, whatever the conditions."""
        dataset, measuring = self.dataset, self._measuring
        return measuring.analysis("measured", lambda report: api.measure(dataset, measuring.settings, progress=report))

    @property
    def is_measured(self) -> bool:
        return finished((self._measuring, "measured")) is not None

    @property
    def _measuring(self) -> "Study":
        compared: dict[str, Any] = {"target": self.settings.target, "against": self.settings.against}
        return replace(self, settings=Settings(**self.settings.measuring(), **compared))

    @cached_property
    def cohort(self) -> Cohort:
        whole = self.whole
        return self.analysis("cohort", lambda _: replace(whole.where(self.settings.where), settings=self.settings))

    @cached_property
    def measured(self) -> dict[str, MeasuredLesion]:
        return self.whole.by_id

    @cached_property
    def left_out(self) -> set[str]:
        """The ids of the lesions that do not meet the conditions."""
        return self.measured.keys() - self.cohort.by_id.keys() if self.settings.where else set()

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

    def evaluation_of(self, model: str, features: tuple[str, ...] | None = None, rule: Rule = Rule()) -> Evaluation:
        """Cross-validated. Most other rules can be applied to it afterwards."""
        cohort = self.cohort_for(model)
        return self.analysis(
            ("evaluation", model, features, rule),
            lambda report: api.evaluate(cohort, model=model, features=features, rule=rule, progress=report),
        )

    def picks(self) -> dict[str, Pick]:
        """What the teacher has said of its lesions, as it is stored now."""
        return {key: pick for key, pick in saved_picks().items() if key in self.dataset.of_either_kind}

    def tree_errors(self, features: tuple[str, ...]) -> TreeErrors:
        cohort = self.cohort
        return self.analysis(("errors", features), lambda _: api.tree_errors(cohort, features))

    @cached_property
    def features(self) -> FeatureStudy:
        """Pass it the cut-off: it is shared by all, so that moving one works nothing out again."""
        shared = self._at_any_cutoff
        cohort = shared.cohort
        return shared.analysis("features", lambda report: api.study(cohort, progress=report))

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return self._at_any_cutoff.analysis("ranking", self.features.ranking)

    @property
    def _at_any_cutoff(self) -> "Study":
        return replace(self, settings=replace(self.settings, correlation_cutoff=Settings.correlation_cutoff))

    @cached_property
    def trials(self) -> Trials:
        cohort = self.cohort
        return self.analysis("trials", lambda report: api.trials(cohort, progress=report))

    def cohort_for(self, model: str) -> Cohort:
        """Measured as the model needs: a finished one brings its own way."""
        return replace(self, settings=scorer_named(model, self.settings).settings).cohort

    @cached_property
    def findings(self) -> list[Finding]:
        dataset, cohort = self.dataset, self.whole
        return self.analysis("findings", lambda _: check_data(dataset, cohort))


@dataclass(frozen=True)
class StarterScores(Study):
    """The clinical starter's held-out scores, as a table alone, under the name of the data set that it replaces."""

    @classmethod
    def beside(cls, study: Study) -> "StarterScores":
        return cls(study.name, study.revision, Settings(target=study.settings.target))

    @property
    def model(self) -> str:
        return f"{PREFIX}{self.settings.target} score"

    @cached_property
    def stored(self) -> Dataset:
        return self.for_any_settings.analysis("stored", lambda _: api.load(resource("data/clinical-scores.csv")))


def forget_outdated() -> None:
    """Let go of what was worked out from data sets that have since been changed or deleted."""
    current = {(name, store.revision(name)) for name in store.stored_names()}

    def outdated(key: Hashable) -> bool:
        study = key[0] if isinstance(key, tuple) else None
        return isinstance(study, Study) and (study.name, study.revision) not in current

    forget_where(outdated)
