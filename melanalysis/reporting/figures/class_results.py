"""How a class did, as grids of counts."""

import html

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from melanalysis.reporting.figures.style import DIVERGING, figure
from melanalysis.teaching.class_results import ClassResults

_SCALE = [(0, DIVERGING[3]), (0.5, DIVERGING[2]), (1, DIVERGING[1])]


def confusion_figure(results: ClassResults, synthetic: bool) -> go.Figure:
    """Each diagnosis, and what it was called at first sight. The shade is a cell's share of its row."""
    counts = results.confusion()
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0)
    shades = shares * np.where(np.eye(len(counts)), 1, -1.5)
    plot = _grid(shades.clip(-1, 1), counts.astype(str).mask(counts == 0, ""), synthetic, "%{y} called %{x}: %{text}")
    wrapped = [
        name.replace(" cell ", " cell<br>") if " cell " in name else name.replace(" ", "<br>", 1) for name in counts
    ]
    plot.update_xaxes(title="Called, at first sight", tickvals=counts.columns, ticktext=wrapped, tickfont_size=11)
    return plot.update_yaxes(title="Diagnosis")


def weeks_figure(results: ClassResults, synthetic: bool) -> go.Figure:
    """A row a resident, and a column a week: their right answers, and the cancers that they did not biopsy."""
    weeks = results.weeks()
    words = weeks["right"].astype(str) + "/" + weeks["answers"].astype(str)
    words += ("<br>⚠" + weeks["unsafe"].astype(str)).where(weeks["unsafe"] > 0, "")
    mondays = pd.DatetimeIndex(weeks.index.get_level_values("week").unique().sort_values())
    shades, text = (
        own.unstack().reindex(columns=mondays) for own in (2 * weeks["right"] / weeks["answers"] - 1, words)
    )
    shades = shades.rename(index=_escaped, columns=lambda monday: f"{monday.day} {monday:%b %Y}")
    names = [_escaped(name if len(name) <= 20 else f"{name[:12]}…{name[-7:]}") for name in text.index]
    plot = _grid(shades, text.fillna(""), synthetic, "Week of %{x}: %{text}")
    return plot.update_xaxes(title="Week of").update_yaxes(tickvals=shades.index, ticktext=names)


def _escaped(name: str) -> str:
    return html.escape(name, quote=False)


def _grid(shades: pd.DataFrame, text: pd.DataFrame, synthetic: bool, hover: str) -> go.Figure:
    cells = go.Heatmap(
        z=shades.to_numpy(float).tolist(),
        x=shades.columns,
        y=shades.index,
        text=text.to_numpy(str).tolist(),
        texttemplate="%{text}",
        textfont={"color": "#16191d"},
        hovertemplate=f"{hover}<extra></extra>",
        hoverongaps=False,
        colorscale=_SCALE,
        showscale=False,
        zmin=-1,
        zmax=1,
        xgap=3,
        ygap=3,
    )
    axis = {"type": "category", "showgrid": False, "fixedrange": True}
    layout = {"xaxis": axis | {"side": "top"}, "yaxis": axis | {"autorange": "reversed"}, "margin": {"t": 70}}
    return figure([cells], synthetic, height=100 + max(42 * len(shades), 150), **layout)
