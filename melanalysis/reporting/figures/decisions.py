"""One lesion's score among others, what drove it, and what a threshold means for a clinic."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from melanalysis.colour.bins import bin_coordinates, relative_colour
from melanalysis.colour.colour_map import ColourMap
from melanalysis.datasets.targets import TARGETS
from melanalysis.evaluation.clinic import Clinic
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.models.base import BASELINE
from melanalysis.models.trained import TrainedModel
from melanalysis.reporting.figures.colour_space import bins_figure
from melanalysis.reporting.figures.style import ACCENT, FAINT, GOLD, MELANOMA, NEUTRAL, OTHERS, figure

_HIDDEN = {"visible": False, "fixedrange": True}


def clinic_figure(clinic: Clinic) -> go.Figure:
    """A mark for each of 1,000 lesions."""
    kinds = (
        (clinic.found, f"{clinic.target.many} found", MELANOMA, "diamond"),
        (clinic.missed, f"{clinic.target.many} missed", MELANOMA, "x-thin-open"),
        (clinic.biopsied, "others biopsied", OTHERS, "circle"),
        (clinic.spared, "others left alone", FAINT, "circle"),
    )
    traces, start = [], 0
    for count, name, colour, symbol in kinds:
        down, across = np.divmod(np.arange(start, start := start + count), 50)
        marker = {"color": colour, "symbol": symbol, "size": 8, "line": {"width": 2 * symbol.endswith("open")}}
        traces.append(
            go.Scatter(x=across, y=down, mode="markers", marker=marker, name=f"{count:,} {name}", hoverinfo="name")
        )
    axes = {"xaxis": {"range": [-1, 50], **_HIDDEN}, "yaxis": {"range": [20, -1], **_HIDDEN}}
    return figure(traces, clinic.synthetic, hoverlabel={"namelength": -1}, height=330, **axes)


def placing_figure(model: TrainedModel, score: float) -> go.Figure:
    """A score among those of the known lesions, and against the threshold if there is one."""
    edges = np.histogram_bin_edges(np.r_[(*model.known_scores, score)], 24)
    classes = (
        (f"Known {TARGETS[model.target].many} (upwards)", MELANOMA, 1),
        ("Other lesions (downwards)", OTHERS, -1),
    )
    bars = [
        go.Bar(
            x=(edges[:-1] + edges[1:]) / 2,
            y=sign * np.histogram(known, edges)[0] / len(known),
            name=name,
            marker={"color": colour, "opacity": 0.75},
            hoverinfo="skip",
        )
        for known, (name, colour, sign) in zip(model.known_scores, classes, strict=True)
    ]
    lines = [(score, "This lesion", "solid", 1, "top")]
    if model.threshold is not None and np.isfinite(model.threshold):
        lines.append((model.threshold, "Threshold", "dash", 0, "bottom"))
    upright = {"type": "line", "yref": "paper", "y0": 0, "y1": 1}
    return figure(
        bars,
        model.synthetic,
        shapes=[
            {**upright, "x0": x, "x1": x, "line": {"color": ACCENT, "width": 2.5, "dash": dash}}
            for x, _, dash, _, _ in lines
        ],
        annotations=[
            {
                "x": x,
                "y": y,
                "yref": "paper",
                "yanchor": anchor,
                "text": text,
                "showarrow": False,
                "bgcolor": ACCENT,
                "font": {"color": "white"},
            }
            for x, text, _, y, anchor in lines
        ],
        xaxis={"title": model.scorer.title},
        yaxis=_HIDDEN,
        barmode="overlay",
        bargap=0.08,
        height=330,
    )


def contributions_figure(explanation: pd.DataFrame, synthetic: bool = False) -> go.Figure:
    """Points by heading, since features that repeat each other share theirs unsteadily."""
    points = explanation.groupby("heading")["points"].sum().sort_values()
    points = points.iloc[np.argsort(points.index != BASELINE, kind="stable")]
    bars = go.Bar(
        x=points.tolist(),
        y=list(points.index),
        text=[f"{value:+.2f}" for value in points],
        textposition="outside",
        orientation="h",
        marker={"color": [MELANOMA if value > 0 else OTHERS for value in points]},
        hoverinfo="skip",
    )
    reach = 1.35 * points.abs().max()
    xaxis = {
        "title": "← lowers the score · raises it →",
        "range": [-reach, reach],
        "zeroline": True,
        "zerolinecolor": NEUTRAL,
    }
    return figure(
        [bars],
        synthetic,
        xaxis=xaxis,
        yaxis={"showgrid": False, "dtick": 1},
        margin={"t": 6},
        height=max(330, 60 + 20 * len(points)),
    )


def placed_in_map(colour_map: ColourMap, lesion: MeasuredLesion) -> go.Figure:
    """The lesion's own colours, within the map made faint."""
    width, histogram = colour_map.settings.bin_width, lesion.histogram
    largest = np.argsort(-histogram.counts)[:400]
    relative = relative_colour(bin_coordinates(histogram.bins[largest], width), width)
    sizes = 4 + 8 * np.sqrt(histogram.counts[largest] / histogram.counts.max())
    marker = {"color": GOLD, "size": sizes.tolist(), "opacity": 1, "line": {"width": 0}}
    points = go.Scatter3d(
        **dict(zip("xyz", relative.T, strict=True)), mode="markers", marker=marker, name="This lesion's colours"
    )
    faint = bins_figure(colour_map).update_traces(
        opacity=0.08, hoverinfo="skip", hovertemplate=None, showlegend=False, selector={"type": "mesh3d"}
    )
    # A faint mesh's own key would be as faint.
    keys = [
        go.Scatter3d(
            x=[None],
            y=[None],
            z=[None],
            mode="markers",
            marker={"color": mesh.color, "symbol": "square"},
            name=mesh.name,
        )
        for mesh in faint.select_traces({"type": "mesh3d"})
    ]
    return faint.add_traces([*keys, points])
