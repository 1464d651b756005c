"""Learn which colours, relative to the surrounding skin, mark melanoma. For research and teaching, not diagnosis."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from melanalysis.api import *  # noqa: F403
    from melanalysis.models.c45.classifier import C45Classifier
    from melanalysis.models.classifier import LesionClassifier

__all__ = [  # noqa: F405
    "AddedValue",
    "Border",
    "C45Classifier",
    "Clinic",
    "Cohort",
    "ColourMap",
    "Course",
    "Dataset",
    "Estimate",
    "Evaluation",
    "FeatureStudy",
    "GradedMap",
    "HeatMap",
    "Holding",
    "LesionClassifier",
    "MelanalysisError",
    "Paired",
    "Reader",
    "Risk",
    "Rule",
    "Scorer",
    "Selection",
    "Settings",
    "Subgroups",
    "TrainedModel",
    "TreeErrors",
    "Trials",
    "added_value",
    "by_subgroup",
    "catalogue",
    "check",
    "cluster",
    "colours",
    "columns",
    "combined",
    "compare",
    "compare_kinds",
    "compare_reader",
    "compare_runs",
    "evaluate",
    "explain",
    "from_arrays",
    "heat_map",
    "in_a_clinic",
    "keep_run",
    "lesson",
    "load",
    "load_model",
    "measure",
    "photograph",
    "plot",
    "predict",
    "report",
    "risk",
    "runs",
    "select",
    "starter_map",
    "still_holds",
    "study",
    "teach",
    "train",
    "train_model",
    "tree",
    "tree_errors",
    "trials",
]


_ESTIMATORS = {
    "C45Classifier": "melanalysis.models.c45.classifier",
    "LesionClassifier": "melanalysis.models.classifier",
}
"""Apart from the rest, since only they need scikit-learn at once."""


def __getattr__(name: str) -> Any:
    """Public names load on first use, so that ``melanalysis --help`` does not wait for pandas and SciPy."""
    if name in __all__:
        return getattr(import_module(_ESTIMATORS.get(name, "melanalysis.api")), name)
    raise AttributeError(f"module 'melanalysis' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
