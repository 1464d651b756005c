"""The tree, and the steps of feature selection."""

from typing import Any

import plotly.graph_objects as go

from melanalysis.evaluation.selection import Selection
from melanalysis.models.tree import TreeModel
from melanalysis.reporting.figures.style import ACCENT, FAINT, MELANOMA, NEUTRAL, OTHERS, figure


def tree_figure(model: TreeModel, depth: int | None = None, chosen: int = -1) -> go.Figure:
    """A row a node, indented under its parent, so that a tree of any size stays legible.

    Each row carries the node's place in ``model.branches()``. Levels past ``depth`` are folded away.
    """
    shown = [
        (place, branch) for place, branch in enumerate(model.branches()) if depth is None or len(branch.path) <= depth
    ]
    levels, rows = [len(branch.path) for _, branch in shown], list(range(len(shown)))
    elbows: dict[str, list[float | None]] = {"x": [], "y": []}
    parents: dict[int, int] = {}
    texts = []
    for row, (level, (_, branch)) in enumerate(zip(levels, shown, strict=True)):
        parents[level] = row
        if level:
            elbows["x"] += [level - 1, level - 1, level, None]
            elbows["y"] += [parents[level - 1], row, row, None]
        ending = f" → <b>{branch.verdict}</b>" if branch.node.is_leaf else (" …" if level == depth else "")
        texts.append(f"  {branch.last_test().replace('>', '&gt;')}{ending}")
    melanoma = [branch.verdict == "melanoma" for _, branch in shown]
    leaves = [branch.node.is_leaf for _, branch in shown]
    counts = [[round(count) for count in branch.node.counts[::-1]] for _, branch in shown]
    places = [place for place, _ in shown]
    nodes = go.Scatter(
        x=levels,
        y=rows,
        text=texts,
        customdata=places,
        mode="markers+text",
        textposition="middle right",
        textfont={"size": 12},
        marker={
            "size": [10 if leaf else 6 for leaf in leaves],
            "color": [
                NEUTRAL if not leaf else MELANOMA if m else OTHERS for m, leaf in zip(melanoma, leaves, strict=True)
            ],
            "symbol": ["diamond" if m and leaf else "circle" for m, leaf in zip(melanoma, leaves, strict=True)],
            "line": {"width": 0},
            "opacity": 1,
        },
        hoverinfo="none",
        showlegend=False,
    )
    bars = [
        go.Bar(
            x=[pair[side] / max(1, sum(pair)) for pair in counts],
            y=rows,
            text=[pair[side] or "" for pair in counts],
            textfont={"size": 10, "color": "white"},
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            customdata=places,
            xaxis="x2",
            orientation="h",
            marker={"color": colour},
            name=name,
            hoverinfo="none",
        )
        for side, (name, colour) in enumerate((("Melanomas", MELANOMA), ("Others", OTHERS)))
    ]
    band: dict[str, Any] = {
        "type": "rect",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "fillcolor": FAINT,
        "line": {"width": 0},
        "layer": "below",
    }
    hidden = {"visible": False, "fixedrange": True}
    return figure(
        [
            go.Scatter(**elbows, mode="lines", line={"color": NEUTRAL, "width": 1}, hoverinfo="skip", showlegend=False),
            nodes,
            *bars,
        ],
        model.synthetic_,
        xaxis={"domain": [0, 0.82], "range": [-0.5, max(28, max(levels) * 3.4)], **hidden},
        xaxis2={"domain": [0.83, 1], "anchor": "y", "range": [0, 1], **hidden},
        yaxis={"range": [len(shown) + 0.4, -0.6], **hidden},
        shapes=[{**band, "y0": row - 0.5, "y1": row + 0.5} for row, place in enumerate(places) if place == chosen],
        barmode="stack",
        bargap=0.25,
        hovermode="y",
        legend={"x": 0, "traceorder": "normal", "itemclick": False, "itemdoubleclick": False},
        height=70 + 24 * len(shown),
    )


def steps_figure(selection: Selection) -> go.Figure:
    """The error of every subset that was tried, and of the one kept at each step."""
    steps, table = selection.elimination.steps, selection.steps()
    tried = [(number, subset, error) for number, step in enumerate(steps, 1) for subset, error in step.tried.items()]
    others = go.Scatter(
        x=[number for number, _, _ in tried],
        y=[100 * error for _, _, error in tried],
        text=[" ".join(subset) for _, subset, _ in tried],
        mode="markers",
        marker={"color": NEUTRAL, "size": 6, "opacity": 0.45},
        name="Subsets tried",
        hovertemplate="Keeping %{text}: %{y:.1f}%<extra></extra>",
    )
    kept = go.Scatter(
        x=list(table.index),
        y=(100 * table["error"]).tolist(),
        text=[f"Keeping {kept or 'all'}" for kept in table["kept"]],
        mode="lines+markers",
        line={"color": ACCENT},
        marker={"size": 10},
        name="Kept",
        hovertemplate="%{text}: %{y:.1f}%<extra></extra>",
    )
    names = [
        f"{f'Step {step}' if step else 'Start'}<br>{left} features" for step, left in table["features_left"].items()
    ]
    return figure(
        [others, kept],
        selection.cohort.synthetic,
        xaxis={"tickvals": list(table.index), "ticktext": names, "showgrid": False},
        yaxis={"title": "Error while selecting", "ticksuffix": "%"},
        height=320,
    )
