"""A study's own figures: forest plots, added value, calibration and the decision curve."""

import html
from dataclasses import replace
from itertools import cycle
from typing import Any, cast

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from melanalysis.datasets.readable import readable
from melanalysis.evaluation.added_value import AddedValue
from melanalysis.evaluation.intervals import Estimate
from melanalysis.evaluation.readers import Reader
from melanalysis.evaluation.risk import Decision, Risk
from melanalysis.evaluation.subgroups import MEASURES, Subgroups
from melanalysis.reporting.figures.curves import RIVALS, roc_figure
from melanalysis.reporting.figures.style import ACCENT, FAINT, MELANOMA, NEUTRAL, OTHERS, figure, whiskers

_PANELS = (("AUC", ACCENT), ("Sensitivity", MELANOMA), ("Specificity", OTHERS))
_GUIDE = {"color": NEUTRAL, "dash": "dot", "width": 1}


def forest_figure(subgroups: Subgroups) -> go.Figure:
    """A row a level, with its counts, and a panel for each measure."""
    table, traces, axes = subgroups.table, [], {}
    places = np.arange(len(table))
    for number, (measure, (title, colour)) in enumerate(zip(MEASURES, _PANELS, strict=True)):
        axis = str(number + 1) if number else ""
        traces.append(
            go.Scatter(
                x=table[measure],
                y=places,
                xaxis=f"x{axis}",
                error_x=_whiskers(table, measure, colour),
                mode="markers",
                marker={"color": colour, "size": 9, "symbol": "square"},
                hovertemplate=f"{title} %{{x:.2f}}<extra></extra>",
            )
        )
        domain = [0.345 * number, 0.345 * number + 0.31]
        axes[f"xaxis{axis}"] = {"title": title, "domain": domain, "range": [-0.03, 1.03], "anchor": "y", "dtick": 0.25}
    labels = [
        f"{html.escape(readable(level, table.index))} ({melanomas:,.0f} / {others:,.0f})"
        for level, melanomas, others in zip(table.index, table["melanomas"], table["others"], strict=True)
    ]
    return figure(
        traces,
        subgroups.synthetic,
        yaxis={"tickvals": places, "ticktext": labels, "range": [len(table) - 0.5, -0.5]},
        shapes=[{"type": "line", "xref": "x", "yref": "paper", "x0": 0.5, "x1": 0.5, "y0": 0, "y1": 1, "line": _GUIDE}],
        showlegend=False,
        margin={"t": 8},
        height=80 + 32 * len(table),
        **axes,
    )


def added_figure(added: AddedValue) -> go.Figure:
    """The ROC curves of the score with the columns, of the columns alone and of the score alone."""
    plot = roc_figure(added, [added.baseline, added.alone])
    results = (added, added.baseline, added.alone)
    for trace, name, result in zip(
        (plot.data[0], *plot.data[2:4]), ("Both", "Columns alone", "Score alone"), results, strict=True
    ):
        trace.name = f"{name}: {result.auc.value:.2f}"
    plot.data[1].visible = False
    return plot.update_layout(height=380)


def reader_figure(reader: Reader) -> go.Figure:
    """Beside the score's ROC curve: a point for each reader's calls, a curve for each rating, and their mean."""
    plot, scored = roc_figure(reader.evaluation), reader.evaluation.by_lesion
    plot.data[1].visible, callers = False, [one for one in reader.readers() if one.sensitivity]
    for one in callers if len(callers) > 1 else ():
        plot.add_trace(_reader_point(one, readable(one.column), 8)).data[-1].update(
            error_x=None, error_y=None, showlegend=False
        )
    if callers:
        plot.add_trace(
            _reader_point(
                reader,
                "Readers' mean" if len(callers) > 1 else f"Reader: {readable(callers[0].column, capital=False)}",
                13,
            )
        )
    for reading, (colour, dash) in zip((x for x in reader.each if "auc" in x.figures), cycle(RIVALS)):
        flagged, found = replace(scored, scores=np.nan_to_num(reading.values)).roc(~np.isnan(reading.values))
        name = f"{html.escape(readable(reading.label))}: {reading.figures['auc'].estimate.value:.2f}"
        line = {"color": colour, "dash": dash, "width": 1.5}
        plot.add_scatter(x=100 * flagged[0], y=100 * found[0], mode="lines", line=line, name=name)
    return plot.update_layout(height=400)


def _reader_point(reader: Reader, name: str, size: int) -> go.Scatter:
    found, cleared = cast(Estimate, reader.sensitivity), cast(Estimate, reader.specificity)
    return go.Scatter(
        x=[100 - 100 * cleared.value],
        y=[100 * found.value],
        error_x=whiskers([100 * (cleared.value - cleared.low)], [100 * (cleared.high - cleared.value)], MELANOMA),
        error_y=whiskers([100 * (found.high - found.value)], [100 * (found.value - found.low)], MELANOMA),
        mode="markers",
        marker={"size": size, "color": MELANOMA, "symbol": "diamond" if size > 10 else "diamond-open"},
        name=html.escape(name),
    )


def calibration_figure(risk: Risk) -> go.Figure:
    """Observed against predicted risk, in bands that hold equal numbers of lesions."""
    table = 100 * risk.calibration()
    reach = 1.1 * min(max(table["predicted"].max(), table["observed_high"].max()), 3 * table["predicted"].max())
    ideal = go.Scatter(x=[0, reach], y=[0, reach], mode="lines", line=_GUIDE, name="Perfect", hoverinfo="skip")
    bands = go.Scatter(
        x=table["predicted"],
        y=table["observed"],
        error_y=_whiskers(table, "observed", ACCENT),
        mode="markers",
        marker={"color": ACCENT, "size": 9},
        name="Held out",
        hovertemplate="Predicted %{x:.2g}%, observed %{y:.2g}%<extra></extra>",
    )
    axis = {"range": [0, reach], "ticksuffix": "%"}
    axes = {"xaxis": {"title": "Predicted risk", **axis}, "yaxis": {"title": "Observed risk", **axis}}
    return figure([bands, ideal], risk.evaluation.tested.synthetic, height=340, **axes)


def decision_figure(risk: Risk, decision: Decision | None = None) -> go.Figure:
    """Net benefit at each risk threshold. ``decision`` is marked: by default, that of the evaluation's own rule."""
    point = risk.evaluation.point
    decision = decision or risk.decision(point.threshold, point.sensitivity, point.specificity)
    reach = min(0.95, np.fmax(5 * risk.prevalence, 1.2 * decision.risk))
    table = risk.net_benefit(np.linspace(reach / 80, reach, 80))
    x, benefit = 100 * table["threshold"].to_numpy(), 1000 * table
    band = go.Scatter(
        x=np.r_[x, x[::-1]],
        y=np.r_[benefit["net_benefit_high"], benefit["net_benefit_low"][::-1]],
        mode="lines",
        fill="toself",
        fillcolor=FAINT,
        line={"width": 0},
        showlegend=False,
        hoverinfo="skip",
    )
    curves = [
        go.Scatter(x=x, y=y, mode="lines", name=name, line=line, hovertemplate="%{y:.1f} at a risk of %{x:.2g}%")
        for name, y, line in (
            ("By the score", benefit["net_benefit"], {"color": ACCENT, "width": 2.5}),
            ("Biopsy all", benefit["biopsy_all"], {"color": MELANOMA, "dash": "dash"}),
            ("Biopsy none", np.zeros(len(x)), {"color": NEUTRAL, "dash": "dot"}),
        )
    ]
    marker = {"size": 12, "color": ACCENT, "line": {"color": "white", "width": 2}}
    chosen = go.Scatter(
        x=[100 * decision.risk], y=[1000 * decision.net_benefit.value], mode="markers", marker=marker, name="Chosen"
    )
    return figure(
        [band, *curves, chosen],
        risk.evaluation.tested.synthetic,
        xaxis={"title": "Risk at which you would biopsy", "ticksuffix": "%", "range": [0, x[-1]]},
        yaxis={"title": "Net benefit, for 1,000 lesions", "range": [-200 * risk.prevalence, 1100 * risk.prevalence]},
        height=340,
    )


def _whiskers(table: pd.DataFrame, name: str, colour: str) -> dict[str, Any]:
    return whiskers(
        (table[f"{name}_high"] - table[name]).tolist(), (table[name] - table[f"{name}_low"]).tolist(), colour
    )
