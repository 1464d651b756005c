"""Features' values: ranked, by diagnosis, and in pairs."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from melanalysis.datasets.diagnoses import NAMES
from melanalysis.evaluation.feature_study import FeatureStudy
from melanalysis.features.catalogue import FEATURES, feature_codes
from melanalysis.reporting.figures.counts import diagnosis_colour
from melanalysis.reporting.figures.style import ACCENT, MELANOMA, NEUTRAL, OTHERS, figure

MOST_POINTS = 1500
"""For each class in a scatter plot. More are thinned evenly."""


def ranking_figure(study: FeatureStudy, ranking: pd.DataFrame | None = None, chosen: str = "") -> go.Figure:
    """Each feature's held-out AUC on its own. A hollow point cannot be told from chance."""
    table = study.ranking() if ranking is None else ranking
    titles = [f"<b>{FEATURES[code].title}</b>" if code == chosen else FEATURES[code].title for code in table.index]
    titles = [
        title + (" ±" if way == "unclear" else "") for title, way in zip(titles, table["in_melanoma"], strict=True)
    ]
    points = go.Scatter(
        x=table["auc"].tolist(),
        y=titles,
        customdata=list(table.index),
        error_x={
            "array": (table["high"] - table["auc"]).tolist(),
            "arrayminus": (table["auc"] - table["low"]).tolist(),
            "color": NEUTRAL,
            "thickness": 1.2,
            "width": 0,
        },
        mode="markers",
        marker={"size": 10, "color": ACCENT, "symbol": np.where(table["low"] > 0.5, "circle", "circle-open").tolist()},
        text=[
            f"{row.auc:.2f} ({row.low:.2f} to {row.high:.2f}); in melanoma: {row.in_melanoma}"
            for row in table.itertuples()
        ],
        hovertemplate="AUC %{text}<extra></extra>",
    )
    chance = {
        "type": "line",
        "x0": 0.5,
        "x1": 0.5,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": NEUTRAL, "dash": "dot"},
    }
    return figure(
        [points],
        study.cohort.synthetic,
        xaxis={"title": "Held-out AUC (0.5 is chance)", "fixedrange": True},
        yaxis={"range": [len(table) - 0.5, -0.5], "fixedrange": True, "tickfont": {"size": 12}, "dtick": 1},
        hovermode="y",
        shapes=[chance],
        margin={"t": 10},
        height=70 + 21 * len(table),
    )


def histograms_figure(study: FeatureStudy, feature: str = "F4", bars: int = 20) -> go.Figure:
    """The paper's Figure 5, for any feature: a histogram for each diagnosis, those set aside too."""
    code, table = feature_codes(feature)[0], study.table.fillna({"diagnosis": ""})
    edges = np.histogram_bin_edges(table[code], bars)
    present = [name for name in (*NAMES, "") if (table["diagnosis"] == name).any()]
    traces, notes = [], []
    layout: dict[str, Any] = {}
    for number, name in enumerate(present):
        counts, axis = (
            np.histogram(table.loc[table["diagnosis"] == name, code], edges)[0],
            f"{number + 1}" if number else "",
        )
        top = 1 - number / len(present)
        layout[f"yaxis{axis}"] = {
            "domain": [max(0, top - 1 / len(present)), top - 0.055],
            "nticks": 3,
            "fixedrange": True,
        }
        heading = {"text": f"<b>{NAMES.get(name, 'No diagnosis')}</b> ({counts.sum():,})", "showarrow": False}
        notes.append({**heading, "xref": "paper", "yref": "paper", "x": 0, "y": top - 0.055, "yanchor": "bottom"})
        traces.append(
            go.Bar(
                x=(edges[:-1] + edges[1:]) / 2,
                y=counts,
                yaxis=f"y{axis}",
                customdata=[
                    [name, low, high] for low, high in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True)
                ],
                marker={"color": diagnosis_colour(name)},
                hovertemplate="%{y} from %{customdata[1]:.3g} to %{customdata[2]:.3g}<extra></extra>",
            )
        )
    return figure(
        traces,
        study.cohort.synthetic,
        xaxis={"title": FEATURES[code].title, "anchor": "free", "position": 0},
        annotations=notes,
        showlegend=False,
        bargap=0.08,
        margin={"t": 4, "b": 50},
        height=max(440, 85 * len(present)),
        **layout,
    )


def scatter_figure(study: FeatureStudy, x: str = "F1", y: str = "F2") -> go.Figure:
    """Two features against each other. Each point carries its lesion's id."""
    (x,), (y,), table = feature_codes(x), feature_codes(y), study.compared
    melanoma, traces = table["diagnosis"] == "melanoma", []
    classes = (
        (study.cohort.others.capitalize(), OTHERS, "circle", ~melanoma),
        ("Melanoma", MELANOMA, "diamond", melanoma),
    )
    for name, colour, symbol, chosen in classes:
        step = -(-int(chosen.sum()) // MOST_POINTS) or 1
        rows = table[chosen].iloc[::step]
        traces.append(
            go.Scatter(
                x=rows[x].to_numpy(),
                y=rows[y].to_numpy(),
                customdata=list(rows.index),
                text=[NAMES.get(diagnosis, "No diagnosis") for diagnosis in rows["diagnosis"]],
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": 7, "opacity": 0.7},
                name=name + (f" (1 in {step} shown)" if step > 1 else ""),
                hovertemplate="%{text}<br>%{x:.3g}, %{y:.3g}<extra></extra>",
            )
        )
    axes = {"xaxis": {"title": FEATURES[x].title}, "yaxis": {"title": FEATURES[y].title}}
    return figure(traces, study.cohort.synthetic, height=380, **axes)
