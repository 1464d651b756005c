"""The kinds of score that can be trained."""

from collections.abc import Iterable, Mapping, Sequence

from melanalysis.errors import MelanalysisError
from melanalysis.features.catalogue import FEATURES, NINETEEN
from melanalysis.features.cohort import Cohort
from melanalysis.models.abcd import AbcdModel, DeepModel
from melanalysis.models.adapted import AdaptedModel, DeepAdaptedModel
from melanalysis.models.base import Scorer
from melanalysis.models.both_kinds import BothKinds
from melanalysis.models.column import PREFIX, ColumnScorer, likely_scores, score_columns
from melanalysis.models.differential import DeepDifferential, Differential
from melanalysis.models.graded import GradedModel
from melanalysis.models.percent_colour import PercentColourModel
from melanalysis.models.tree import TreeModel
from melanalysis.settings import SECTIONS

MODELS: dict[str, type[Scorer]] = {
    "graded": GradedModel,
    "colour": PercentColourModel,
    "tree": TreeModel,
    "abcd": AbcdModel,
    "deep": DeepModel,
    "adapted": AdaptedModel,
    "adapted-deep": DeepAdaptedModel,
}
UNNAMED = {scorer.name: scorer for scorer in (Differential, DeepDifferential, BothKinds)}
"""Those that a file may hold too."""


def default_model(cohort: Cohort, named: Iterable[str] = ()) -> str:
    """The graded map, unless the settings ask for the paper's: by its protocol, or by one of its constants.

    A constant that the user has ``named`` counts even at its default, so that a sweep over it keeps to one model.
    """
    if not cohort.has_photographs:
        if len(likely := likely_scores(cohort.all_variables)) == 1:
            return likely[0]
        listed = f"Choose one as the model: {', '.join(likely)}." if likely else "None holds numbers or calls."
        raise MelanalysisError(f"Without photographs the score is a column of the table. {listed}")
    asked = {*cohort.settings.changed(), *named}.intersection(SECTIONS["The paper's map"])
    return "colour" if cohort.settings.published or asked else "graded"


def model_titles(cohort: Cohort, features: Sequence[str] | None, finished: Mapping[str, str]) -> dict[str, str]:
    """Every score that these lesions can be given, by the name that ``evaluate`` takes. ``features`` are the tree's."""
    titles = {}
    if cohort.has_photographs:
        titles = {name: model(cohort.settings).title for name, model in MODELS.items()}
        titles |= {**finished, **{code: feature.title for code, feature in FEATURES.items()}}
        titles["tree"] += f", on {len(features)} chosen features" if features and features != NINETEEN else ""
    for column in score_columns(cohort.all_variables):
        for sign in (1, -1):
            scorer = ColumnScorer(cohort.settings, column.title, sign, column.holds_calls)
            titles[f"{PREFIX}{'-' * (sign < 0)}{column.title}"] = scorer.title
    return titles
