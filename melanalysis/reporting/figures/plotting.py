"""Each kind of result, with its figures."""

from typing import Any

import plotly.graph_objects as go

from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.graded_map import GradedMap
from melanalysis.display import as_figure
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.added_value import AddedValue
from melanalysis.evaluation.clinic import Clinic
from melanalysis.evaluation.feature_study import FeatureStudy
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.readers import Reader
from melanalysis.evaluation.risk import Risk
from melanalysis.evaluation.selection import Selection
from melanalysis.evaluation.subgroups import Subgroups
from melanalysis.models.tree import TreeModel
from melanalysis.reporting.figures.colour_space import bins_figure, slice_figure
from melanalysis.reporting.figures.correlations import correlation_figure, diagnosis_correlation_figure
from melanalysis.reporting.figures.curves import budget_figure, rates_figure, roc_figure, scores_figure
from melanalysis.reporting.figures.decisions import clinic_figure
from melanalysis.reporting.figures.feature_values import histograms_figure, ranking_figure, scatter_figure
from melanalysis.reporting.figures.graded_space import graded_figure
from melanalysis.reporting.figures.studies import (
    added_figure,
    calibration_figure,
    decision_figure,
    forest_figure,
    reader_figure,
)
from melanalysis.reporting.figures.trees import steps_figure, tree_figure

_CURVES = {"roc": roc_figure, "budget": budget_figure, "rates": rates_figure, "scores": scores_figure}
_FIGURES: dict[type, dict[str, Any]] = {
    GradedMap: {"bins": graded_figure},
    ColourMap: {"bins": bins_figure, "slice": slice_figure},
    AddedValue: {"added": added_figure, **_CURVES},
    Evaluation: _CURVES,
    Subgroups: {"forest": forest_figure},
    Reader: {"roc": reader_figure},
    Risk: {"decision": decision_figure, "calibration": calibration_figure},
    FeatureStudy: {
        "correlations": correlation_figure,
        "diagnoses": diagnosis_correlation_figure,
        "histograms": histograms_figure,
        "scatter": scatter_figure,
        "ranking": ranking_figure,
    },
    Clinic: {"clinic": clinic_figure},
    Selection: {"steps": steps_figure},
    TreeModel: {"tree": tree_figure},
}


@as_figure.register(object)
def plot(result: object, kind: str | None = None, **options: Any) -> go.Figure:
    """A Plotly figure of a result.

    Parameters
    ----------
    result
        A colour map, an evaluation, or any other result of this package.
    kind
        Which of its figures; by default, the first. The paper's map has "bins" and "slice". An evaluation has "roc",
        "budget" (with a slider), "rates" and "scores". A study has "correlations", "diagnoses", "histograms",
        "scatter" and "ranking". A risk has "decision" and "calibration". The others have one each.
    **options
        The figure's own. A graded map takes ``part``: "rim", "core", "rim variegation" or "core variegation". The
        paper's takes ``passes``. Both take ``skin=(r, g, b)`` for true colour.

    Examples
    --------
    >>> ma.plot(ma.evaluate("practice"), "scores").data[0].type
    'bar'
    """
    figures = next((figures for known, figures in _FIGURES.items() if isinstance(result, known)), None)
    if figures is None:
        raise MelanalysisError(
            f"There is no figure for a {type(result).__name__}. Plot a colour map, or what evaluate returns."
        )
    if kind is not None and kind not in figures:
        raise MelanalysisError(f"There is no figure “{kind}” for this result. Choose from: {', '.join(figures)}.")
    return figures[kind or next(iter(figures))](result, **options)
