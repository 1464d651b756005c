"""What the functions take for data, settings and threshold rules, made definite."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.loading import load
from melanalysis.errors import MelanalysisError
from melanalysis.features.cohort import Cohort, cohort_of
from melanalysis.models.base import Scorer
from melanalysis.models.thresholds import Rule
from melanalysis.progress import Progress, silent
from melanalysis.settings import Settings

Source = Dataset | str | Path
Data = Source | Cohort


def dataset_of(data: Source, progress: Progress = silent) -> Dataset:
    """Loaded, unless it is already."""
    return data if isinstance(data, Dataset) else load(data, progress=progress)


def settings_of(data: Data, settings: Settings | None, changes: dict[str, Any]) -> Settings:
    """With the changes made. Measured lesions keep their own."""
    if isinstance(data, Cohort):
        if settings or changes:
            raise MelanalysisError("These lesions are already measured. Pass the data set to use other settings.")
        return data.settings
    settings, changes = settings or Settings(), dict(changes)
    if changes.pop("as_published", False):
        settings = settings.with_protocol(published=True)
    for name in changes:
        Settings.default_of(name)
    return replace(settings, **changes)


def rule_of(
    rule: Rule | None, budget: float | None, threshold: float | None, sensitivity: float | None, cautious: bool
) -> Rule | None:
    """None if none is asked for."""
    asked = Rule.of(budget, threshold, sensitivity, cautious)
    if asked == Rule():
        return rule
    if rule is not None:
        raise MelanalysisError("Give a rule, or else a budget, a sensitivity or a threshold, not both.")
    return asked


def measured_for(scorer: Scorer, data: Data, progress: Progress) -> Cohort:
    """Measured as the scorer needs."""
    if not isinstance(data, Cohort):
        return cohort_of(dataset_of(data, progress), scorer.settings, progress)
    if data.settings.measuring() != scorer.settings.measuring():
        raise MelanalysisError("These lesions were measured with other settings than the model's. Pass the data set.")
    return data
