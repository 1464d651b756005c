"""What a threshold costs: the ROC curve, the paper's two rate curves, and the scores themselves."""

import html
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from melanalysis.datasets.diagnoses import NAMES
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.reporting.figures.style import ACCENT, MELANOMA, NEUTRAL, OTHERS, figure, heading, whiskers

BUDGETS = np.arange(101) / 100

_PERCENT = {"range": [-2, 102], "ticksuffix": "%", "dtick": 20}
RIVALS = (("#e69f00", "dash"), ("#7e57c2", "dot"), ("#8d6e63", "dashdot"), (NEUTRAL, "longdash"))


def roc_figure(evaluation: Evaluation, rivals: Sequence[Evaluation] = ()) -> go.Figure:
    """The held-out rates that each budget reaches, with the chosen rule marked."""
    point, many, others = evaluation.point, evaluation.tested.target.many, evaluation.tested.others
    found, cleared = point.sensitivity, point.specificity
    hover = f"%{{y:.0f}}% of {many} found<br>%{{x:.0f}}% of {others} lesions flagged<extra>%{{fullData.name}}</extra>"

    def curve(scored: Evaluation, colour: str, dash: str) -> go.Scatter:
        rates = 100 * scored.rates("budget", BUDGETS)
        line = {"color": colour, "dash": dash, "width": 2.5 if scored is evaluation else 1.8}
        return go.Scatter(
            x=100 - rates[1],
            y=rates[0],
            mode="lines",
            line=line,
            name=f"{html.escape(scored.title)}: {scored.auc.value:.2f}",
            hovertemplate=hover,
        )

    marker = go.Scatter(
        x=[100 - 100 * cleared.value],
        y=[100 * found.value],
        error_x=whiskers([100 * (cleared.value - cleared.low)], [100 * (cleared.high - cleared.value)], ACCENT),
        error_y=whiskers([100 * (found.high - found.value)], [100 * (found.value - found.low)], ACCENT),
        mode="markers",
        marker={"size": 12, "color": ACCENT, "line": {"color": "white", "width": 2}},
        name="Chosen",
        showlegend=False,
        hovertemplate=hover,
    )
    line = {"color": NEUTRAL, "dash": "dot", "width": 1}
    chance = go.Scatter(
        x=[0, 100], y=[0, 100], mode="lines", line=line, name="Chance", hoverinfo="skip", showlegend=False
    )
    overlaid = [curve(rival, *RIVALS[number % len(RIVALS)]) for number, rival in enumerate(rivals)]
    return figure(
        [curve(evaluation, ACCENT, "solid"), marker, *overlaid, chance],
        evaluation.cohort.synthetic,
        xaxis={"title": "1 − specificity (false positives)", **_PERCENT},
        yaxis={"title": f"Sensitivity ({many} found)", **_PERCENT},
        height=360 + 20 * len(rivals),
    )


def misses_figure(evaluation: Evaluation) -> go.Figure:
    """The share of each kind of cancer that is not flagged, whether or not it is looked for."""
    rates, counts = evaluation.sensitivity_by_diagnosis, Counter(evaluation.diagnoses)
    found = np.array([[rate.value, rate.low, rate.high] for rate in rates.values()]).T * 100
    bars = go.Bar(
        x=(100 - found[0]).tolist(),
        y=[f"{NAMES[name]} ({counts[name]:,})" for name in rates],
        error_x=whiskers((found[0] - found[1]).tolist(), (found[2] - found[0]).tolist(), NEUTRAL),
        orientation="h",
        marker={"color": [MELANOMA if name in evaluation.tested.target.diagnoses else "#b4b9c0" for name in rates]},
        hovertemplate="%{x:.0f}% missed<extra></extra>",
    )
    axes = {"xaxis": {"title": "Missed", **_PERCENT, "range": [0, 102]}, "yaxis": {"autorange": "reversed"}}
    return figure([bars], evaluation.tested.synthetic, height=235, margin={"t": 8}, **axes)


def rates_figure(evaluation: Evaluation) -> go.Figure:
    """The paper's Figures 4 and 5: each class's rate against the threshold, in training and held out."""
    thresholds = evaluation.score_steps(200)
    in_training = np.mean([split.fit.rates(thresholds) for split in evaluation.splits], axis=0)
    panels = (in_training, evaluation.rates("threshold", thresholds))
    classes = (
        ("Sensitivity", MELANOMA, "solid"),
        ("Specificity", OTHERS, "dash"),
    )
    traces = [
        go.Scatter(
            x=thresholds,
            y=100 * rates,
            xaxis=axis,
            mode="lines",
            line={"color": colour, "dash": dash, "width": 2},
            name=name,
            legendgroup=name,
            showlegend=axis == "x",
            hovertemplate="%{y:.0f}% at a threshold of %{x:.3g}<extra>%{fullData.name}</extra>",
        )
        for axis, panel in zip(("x", "x2"), panels, strict=True)
        for (name, colour, dash), rates in zip(classes, panel, strict=True)
    ]
    training = "Training (each left out)" if evaluation.cohort.settings.cross_fit else "Training (own scores)"
    axis = {"title": "Threshold", "range": [thresholds[0], thresholds[-1]]}
    return figure(
        traces,
        evaluation.cohort.synthetic,
        xaxis={"domain": [0, 0.47], **axis},
        xaxis2={"domain": [0.53, 1], "anchor": "y", **axis},
        yaxis={"title": "Correct", **_PERCENT},
        shapes=_threshold_lines(evaluation, "x", "x2"),
        annotations=[heading(training, 0.235), heading("Held out", 0.765)],
        legend={"y": 1.09},
        margin={"t": 56},
        height=360,
    )


def scores_figure(evaluation: Evaluation) -> go.Figure:
    """Held-out scores: what is looked for above the line, the others below it."""
    edges = evaluation.score_steps(20)
    scores, positive, tested = evaluation.by_lesion.scores, evaluation.by_lesion.positive, evaluation.tested
    classes = (
        (tested.target.many.capitalize(), MELANOMA, positive, 1),
        (tested.others.capitalize(), OTHERS, ~positive, -1),
    )
    traces, tallest = [], 0.0
    for name, colour, chosen, sign in classes:
        counts = np.histogram(scores[chosen], edges)[0]
        tallest = max(tallest, 100 * counts.max() / counts.sum())
        traces.append(
            go.Bar(
                x=(edges[:-1] + edges[1:]) / 2,
                y=sign * 100 * counts / counts.sum(),
                customdata=np.c_[edges[:-1], edges[1:], counts].tolist(),
                marker={"color": colour},
                name=f"{name} ({'upwards' if sign > 0 else 'downwards'})",
                hovertemplate=name
                + ": %{customdata[2]} from %{customdata[0]:.3g} to %{customdata[1]:.3g}<extra></extra>",
            )
        )
    ticks = np.arange(-100, 101, 5 if tallest < 16 else 10 if tallest < 35 else 25)
    return figure(
        traces,
        evaluation.cohort.synthetic,
        barmode="overlay",
        bargap=0.08,
        xaxis={"title": f"{html.escape(evaluation.title)}, held out", "range": [edges[0], edges[-1]]},
        yaxis={"title": "Share of the class", "tickvals": ticks, "ticktext": [f"{abs(tick)}%" for tick in ticks]},
        shapes=_threshold_lines(evaluation, "x"),
        height=300,
    )


def _threshold_lines(evaluation: Evaluation, *axes: str) -> list[dict[str, Any]]:
    threshold = evaluation.point.threshold
    at = threshold if np.isfinite(threshold) else 0
    line = {
        "type": "line",
        "x0": at,
        "x1": at,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": ACCENT, "width": 2},
    }
    return [{**line, "xref": axis, "visible": bool(np.isfinite(threshold))} for axis in axes]


def budget_figure(evaluation: Evaluation) -> go.Figure:
    """The ROC curve with a slider for the false-positive budget, which works in a notebook without a kernel."""
    budgets = np.arange(1, 51) / 100
    steps: list[dict[str, Any]] = []
    for row in evaluation.sweep("budget", budgets).itertuples():
        marker = {"x": [[100 - 100 * row.specificity]], "y": [[100 * row.sensitivity]]}
        found, cleared = (
            f"{rate:.0%} ({100 * low:.0f} to {100 * high:.0f})"
            for rate, low, high in (
                (row.sensitivity, row.sensitivity_low, row.sensitivity_high),
                (row.specificity, row.specificity_low, row.specificity_high),
            )
        )
        text = f"Sensitivity <b>{found}</b>; specificity <b>{cleared}</b>"
        steps.append(
            {"label": f"{row.budget:.0%}", "method": "update", "args": [marker, {"annotations[0].text": text}, [1]]}
        )
    start = int(np.abs(budgets - (evaluation.rule.value if evaluation.rule.kind == "budget" else 0.2)).argmin())
    marker, words, _ = steps[start]["args"]
    plot = roc_figure(evaluation)
    plot.data[1].update(x=marker["x"][0], y=marker["y"][0], error_x=None, error_y=None)
    slider = {"active": start, "steps": steps, "currentvalue": {"prefix": "False-positive budget: "}, "pad": {"t": 55}}
    return plot.update_layout(
        sliders=[slider], annotations=[heading(words["annotations[0].text"], 0.5, 1.1)], margin={"t": 70}, height=520
    )
