"""A Plotly figure of lines, markers and bars as a PNG. Plotly itself could draw one only with a browser."""

import html
import io
import re
from typing import Any

import numpy as np
import plotly.graph_objects as go
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

_DASHES = {"dash": "--", "dot": ":", "dashdot": "-.", "longdash": (0, (8, 3))}
_SYMBOLS = {"square": "s", "diamond": "D"}


def png_of(plot: go.Figure, inches: float) -> bytes:
    """At 300 dpi. Its panels stand side by side, and share their vertical axis."""
    layout, traces = plot.layout, [trace for trace in plot.data if trace.visible is not False]
    names = list(dict.fromkeys(trace.xaxis or "x" for trace in traces))
    drawing = Figure((inches, (layout.height or 360) / 105), layout="constrained")
    panels = dict(zip(names, drawing.subplots(1, len(names), sharey=True, squeeze=False)[0], strict=True))
    for trace in traces:
        (_bars if trace.type == "bar" else _scatter)(panels[trace.xaxis or "x"], trace)
    for shape in (shape for shape in layout.shapes if shape.visible is not False):
        panels[shape.xref].axvline(shape.x0, **_line(shape.line))
    for name, panel in panels.items():
        _axis(panel, "x", layout[name.replace("x", "xaxis")])
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
        panel.tick_params(labelsize=8)
    _axis(panels["x"], "y", layout.yaxis)
    for panel, note in zip(panels.values(), layout.annotations, strict=False):
        panel.set_title(_plain(note.text), fontsize=9)
    if layout.showlegend is not False:
        drawing.legend(
            *panels["x"].get_legend_handles_labels(), loc="outside upper left", ncols=4, frameon=False, fontsize=8
        )
    if layout.title.text:
        drawing.text(1, 0, layout.title.text, ha="right", va="bottom", fontsize=7, color="grey")
    drawing.savefig(content := io.BytesIO(), format="png", dpi=300)
    return content.getvalue()


def _scatter(panel: Axes, trace: Any) -> None:
    x, y = np.asarray(trace.x, float), np.asarray(trace.y, float)
    label = None if trace.showlegend is False else _plain(trace.name)
    if trace.fill:
        panel.fill(x, y, color="0.88", linewidth=0)
    elif trace.mode == "lines":
        panel.plot(x, y, label=label, **_line(trace.line))
    else:
        across, up = (bar.array and np.abs([bar.arrayminus, bar.array]) for bar in (trace.error_x, trace.error_y))
        symbol = _SYMBOLS.get(trace.marker.symbol, "o")
        panel.errorbar(
            x, y, up, across, symbol, color=trace.marker.color, markersize=5, elinewidth=1, capsize=2, label=label
        )


def _bars(panel: Axes, trace: Any) -> None:
    panel.bar(trace.x, trace.y, 0.92 * (trace.x[1] - trace.x[0]), color=trace.marker.color, label=_plain(trace.name))


def _line(line: Any) -> dict[str, Any]:
    return {"color": line.color, "linestyle": _DASHES.get(line.dash, "-"), "linewidth": 0.75 * (line.width or 2)}


def _axis(panel: Axes, which: str, about: Any) -> None:
    axis = panel.xaxis if which == "x" else panel.yaxis
    axis.set_label_text(_plain(about.title.text), fontsize=9)
    limits = about.range or list(axis.get_view_interval())
    if about.ticktext is not None:
        axis.set_ticks(about.tickvals, list(map(_plain, about.ticktext)))
    elif about.ticksuffix:
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}{about.ticksuffix}"))
    panel.set(**{f"{which}lim": limits})


def _plain(text: str | None) -> str:
    """Without Plotly's tags, and with no dollar sign that Matplotlib would read as mathematics."""
    return html.unescape(re.sub(r"<[^>]+>", " ", text or "")).replace("$", r"\$")
