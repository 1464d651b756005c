"""The second paper's Table 4, as heatmaps."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from melanalysis.datasets.diagnoses import NAMES
from melanalysis.evaluation import feature_paper
from melanalysis.evaluation.feature_study import FeatureStudy
from melanalysis.features.catalogue import FEATURES
from melanalysis.features.correlation import Method, clustered_order, correlated_groups
from melanalysis.reporting.figures.style import figure

# Not the two classes' colours: a sign is no diagnosis.
_SCALE = [(0, "#6a51a3"), (0.5, "#f4f2ee"), (1, "#e08214")]
_OUTLINE = {"color": "#16191d", "width": 2}


def correlation_figure(
    study: FeatureStudy,
    method: Method = "pearson",
    clustered: bool = False,
    cutoff: float | None = None,
    with_paper: bool = False,
) -> go.Figure:
    """Groups of redundant features are outlined. ``with_paper`` puts the paper's values above the diagonal."""
    matrix = study.correlations(method)
    order = clustered_order(matrix) if clustered else list(matrix.index)
    ours, paper = matrix.loc[order, order].to_numpy(), feature_paper.correlations().loc[order, order].to_numpy()
    theirs = np.triu(np.full(ours.shape, with_paper), 1)
    titles = [FEATURES[code].title for code in order]
    hover = [
        [f"{a}<br>{b}<br>r = {ours[i, j]:.2f} (the paper: {paper[i, j]:g})" for j, b in enumerate(titles)]
        for i, a in enumerate(titles)
    ]
    shapes: list[dict[str, Any]] = []
    for group in correlated_groups(matrix, study.cohort.settings.correlation_cutoff if cutoff is None else cutoff):
        places = np.sort([order.index(code) for code in group])
        runs = [(run[0] - 0.5, run[-1] + 0.5) for run in np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)]
        shapes += [
            {"type": "rect", "x0": left, "x1": right, "y0": top, "y1": bottom, "line": _OUTLINE}
            for left, right in runs
            for top, bottom in runs
            if not (with_paper and left > top)
        ]
    places = np.arange(len(order))
    ticks = {"tickvals": places, "showgrid": False, "fixedrange": True, "tickfont": {"size": 11}}
    return figure(
        [_heatmap(np.where(theirs, paper, ours), hover, [[[a, b] for b in order] for a in order])],
        study.cohort.synthetic,
        xaxis={"ticktext": order, "side": "top", "tickangle": -90, **ticks},
        yaxis={"ticktext": titles, "autorange": "reversed", **ticks},
        shapes=shapes,
        margin={"t": 10, "r": 0},
        height=540,
    )


def diagnosis_correlation_figure(study: FeatureStudy, method: Method = "pearson") -> go.Figure:
    """Each feature against each diagnosis, above the paper's two rows."""
    codes = list(study.correlations().index)
    ours = study.diagnosis_correlations(method).loc[codes].rename(columns=NAMES | {"class_1": "“Class 1”"})
    paper = feature_paper.correlations().loc[codes, ["Class 1", "Class 2"]]
    table = pd.concat([ours, paper.set_axis(["The paper: “Class 1”", "The paper: melanoma"], axis=1)], axis=1).T
    hover = [
        [f"{FEATURES[code].title}<br>{name}: r = {row[code]:.2f}" for code in codes] for name, row in table.iterrows()
    ]
    heatmap = _heatmap(table.to_numpy(), hover, [codes] * len(table)).update(
        x=codes, y=list(table.index), showscale=False
    )
    return figure(
        [heatmap],
        study.cohort.synthetic,
        xaxis={"side": "top", "showgrid": False, "fixedrange": True},
        yaxis={"autorange": "reversed", "showgrid": False, "fixedrange": True},
        height=50 + 30 * len(table),
    )


def _heatmap(values: np.ndarray, hover: list[list[str]], customdata: list[Any]) -> go.Heatmap:
    return go.Heatmap(
        z=values.tolist(),
        zmin=-1,
        zmax=1,
        colorscale=_SCALE,
        xgap=1,
        ygap=1,
        text=[
            [f"{value:.2f}".replace("0.", ".").replace("1.00", "1").replace("-.00", ".00") for value in row]
            for row in values
        ],
        texttemplate="%{text}",
        textfont={"size": 9},
        hovertext=hover,
        customdata=customdata,
        hovertemplate="%{hovertext}<extra></extra>",
        colorbar={"orientation": "h", "y": -0.01, "yanchor": "top", "thickness": 8, "len": 0.6, "outlinewidth": 0},
    )
