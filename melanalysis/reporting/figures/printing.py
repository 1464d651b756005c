"""A Plotly figure as a PNG. Plotly itself could draw one only with a browser."""

import io
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import plotly.graph_objects as go
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from melanalysis.reporting.figures.plain_text import untagged
from melanalysis.reporting.office import printable

_DASHES = {"dash": "--", "dot": ":", "dashdot": "-.", "longdash": (0, (8, 3))}
_SYMBOLS = {"square": "s", "diamond": "D"}
_TALLEST_INCHES = 8.8
_LIGHT = np.array([0.25, 0.55, 0.8])
"""How much brighter a side is for facing along each axis."""


def png_of(plot: go.Figure, inches: float) -> bytes:
    """At 300 dpi."""
    drawing_of(plot, inches).savefig(content := io.BytesIO(), format="png", dpi=300)
    return content.getvalue()


def drawing_of(plot: go.Figure, inches: float) -> Figure:
    """Of lines, markers, bars and heat maps in a row or a column of panels; or of meshes in 3D."""
    layout, traces = plot.layout, [trace for trace in plot.data if trace.visible is not False]
    drawing = Figure((inches, min((layout.height or 360) / 105, _TALLEST_INCHES)), layout="constrained")
    (_scene if any(trace.type.endswith("3d") for trace in traces) else _panels)(drawing, traces, layout)
    keys = {name: key for panel in drawing.axes for key, name in zip(*panel.get_legend_handles_labels(), strict=True)}
    if keys and layout.showlegend is not False:
        drawing.legend(keys.values(), keys, loc="outside upper left", ncols=4, frameon=False, fontsize=8)
    if layout.title.text:
        drawing.text(1, 0, _plain(layout.title.text), ha="right", va="bottom", fontsize=7, color="grey")
    return drawing


def _panels(drawing: Figure, traces: Sequence[Any], layout: Any) -> None:
    across = {name: layout[name.replace("x", "xaxis")] for name in (trace.xaxis or "x" for trace in traces)}
    down = {name: layout[name.replace("y", "yaxis")] for name in (trace.yaxis or "y" for trace in traces)}
    widths = [np.ptp(axis.domain or (0, 1)) for axis in across.values()]
    grid = drawing.subplots(len(down), len(across), sharex="col", sharey="row", squeeze=False, width_ratios=widths)
    panels = dict(zip(product(down, across), grid.flat, strict=True))
    for trace in traces:
        panel = panels[trace.yaxis or "y", trace.xaxis or "x"]
        if trace.type == "bar":
            _bars(panel, trace, stacked=layout.barmode == "stack")
        else:
            (_heat_map if trace.type == "heatmap" else _scatter)(panel, trace)
    for shape in (shape for shape in layout.shapes if shape.visible is not False):
        _shape(panels.get(("y", shape.xref), grid[0, 0]), shape)
    for (y, x), panel in panels.items():
        _axis(panel, "x", across[x])
        _axis(panel, "y", down[y])
        panel.spines[["top", "right"]].set_visible(False)
        if len(panels) > 1:
            panel.label_outer()
    for panel, note in zip(panels.values(), layout.annotations, strict=False):
        panel.set_title(_plain(note.text), fontsize=9)


def _scatter(panel: Axes, trace: Any) -> None:
    x, y = np.asarray(trace.x, float), np.asarray(trace.y, float)
    if trace.fill:
        panel.fill(x, y, color="0.88", linewidth=0)
    elif trace.mode == "lines":
        panel.plot(x, y, label=_label(trace), **_line(trace.line))
    elif "text" in trace.mode:
        marker = trace.marker
        for *place, text, colour, symbol, size in np.broadcast(
            x, y, trace.text, marker.color, marker.symbol or "", marker.size
        ):
            panel.plot(*place, _SYMBOLS.get(symbol, "o"), color=colour, markersize=size / 2)
            panel.text(place[0], place[1], f" {_plain(text)}", va="center", fontsize=7, in_layout=False)
    else:
        across, up = (bar.array and np.abs([bar.arrayminus, bar.array]) for bar in (trace.error_x, trace.error_y))
        style = {"color": trace.marker.color, "markersize": 5, "elinewidth": 1, "capsize": 2, "label": _label(trace)}
        panel.errorbar(x, y, up, across, _SYMBOLS.get(trace.marker.symbol, "o"), **style)


def _bars(panel: Axes, trace: Any, stacked: bool) -> None:
    lying = trace.orientation == "h"
    places, lengths = (trace.y, trace.x) if lying else (trace.x, trace.y)
    starts = sum(earlier.datavalues for earlier in panel.containers) if stacked else 0  # type: ignore[attr-defined]
    thickness = 0.9 * (places[1] - places[0] if len(places) > 1 else 1)
    draw = panel.barh if lying else panel.bar
    bars = draw(places, lengths, thickness, starts, color=trace.marker.color, label=_label(trace))
    if trace.textposition == "inside":
        panel.bar_label(bars, list(map(_plain, trace.text)), label_type="center", color="white", fontsize=6)


def _heat_map(panel: Axes, trace: Any) -> None:
    values, scale = np.array(trace.z, float), _scale(trace.colorscale, trace.zmin, trace.zmax)
    rows, columns = map(np.arange, values.shape)
    panel.pcolormesh(columns, rows, scale.to_rgba(values), edgecolors="white", linewidth=0.3)
    for (row, column), text in np.ndenumerate(trace.text if trace.texttemplate else ()):
        panel.text(column, row, _plain(text), ha="center", va="center", fontsize=5.5)
    for axis, names in ((panel.xaxis, trace.x), (panel.yaxis, trace.y)):
        if names is not None:
            axis.set_ticks(range(len(names)), list(map(_plain, names)))
    _colour_bar(panel, scale, trace.colorbar)


def _shape(panel: Axes, shape: Any) -> None:
    if shape.type == "rect":
        corner, sides = (shape.x0, shape.y0), (shape.x1 - shape.x0, shape.y1 - shape.y0)
        panel.add_patch(Rectangle(corner, *sides, fill=False, **_line(shape.line)))
    else:
        panel.axvline(shape.x0, **_line(shape.line))


def _scene(drawing: Figure, traces: Sequence[Any], layout: Any) -> None:
    """From where the web page's camera starts."""
    scene, eye = layout.scene, layout.scene.camera.eye
    panel: Any = drawing.add_subplot(projection="3d", computed_zorder=False)
    panel.view_init(np.degrees(np.arctan2(eye.z, np.hypot(eye.x, eye.y))), np.degrees(np.arctan2(eye.y, eye.x)))
    panel.set_box_aspect([scene.aspectratio[letter] for letter in "xyz"], zoom=0.92)
    meshes = [trace for trace in traces if trace.type == "mesh3d" and len(trace.i)]
    if meshes:  # as one collection, or each mesh would hide the whole of the one before
        triangles, colours = map(np.concatenate, zip(*map(_shaded, meshes), strict=True))
        panel.add_collection3d(Poly3DCollection(triangles, facecolors=colours, linewidths=0, antialiased=False))
    for trace in traces:
        if trace.type == "mesh3d":
            panel.plot([], [], [], "s", color=trace.color, label=_label(trace))
        elif trace.marker.colorscale:
            marker = trace.marker
            _colour_bar(panel, _scale(marker.colorscale, marker.cmin, marker.cmax), marker.colorbar)
        else:
            style = {"color": trace.marker.color, "markeredgecolor": "black", "markersize": 5, "label": _label(trace)}
            panel.plot(trace.x, trace.y, trace.z, _SYMBOLS.get(trace.marker.symbol, "o"), **style)
    for letter in "xyz":
        about, axis = scene[f"{letter}axis"], getattr(panel, f"{letter}axis")
        _marks(axis, about)
        axis.set_pane_color("white")
        panel.set(**{f"{letter}lim": about.range})


def _shaded(mesh: Any) -> tuple[np.ndarray, np.ndarray]:
    """(t, 3, 3) triangles, and the (t, 3) colour of each."""
    triangles = np.c_[mesh.x, mesh.y, mesh.z][np.c_[mesh.i, mesh.j, mesh.k]]
    colours = to_rgb(mesh.color) if mesh.vertexcolor is None else np.asarray(mesh.vertexcolor)[mesh.i] / 255
    normals = np.abs(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))
    return triangles, (0.68 + 0.4 * _LIGHT[normals.argmax(axis=1), None]).clip(max=1) * colours


def _scale(stops: Sequence[tuple[float, str]], low: float, high: float) -> ScalarMappable:
    return ScalarMappable(Normalize(low, high), LinearSegmentedColormap.from_list("", list(stops)))


def _colour_bar(panel: Any, scale: ScalarMappable, about: Any) -> None:
    bar = panel.figure.colorbar(scale, ax=panel, location="bottom", shrink=0.5, aspect=35, pad=0.03)
    bar.set_ticks(MaxNLocator(4))
    _marks(bar.ax.xaxis, about)


def _line(line: Any) -> dict[str, Any]:
    return {"color": line.color, "linestyle": _DASHES.get(line.dash, "-"), "linewidth": 0.75 * (line.width or 2)}


def _axis(panel: Axes, which: str, about: Any) -> None:
    axis: Any = panel.xaxis if which == "x" else panel.yaxis
    limits = about.range or sorted(axis.get_view_interval(), reverse=about.autorange == "reversed")
    if about.side == "top":
        axis.tick_top()
    _marks(axis, about)
    if about.showgrid is not False:
        axis.grid(alpha=0.25)
    if about.visible is False:
        panel.set_axis_off()
    panel.set(**{f"{which}lim": limits})


def _marks(axis: Any, about: Any) -> None:
    """Its title and its ticks."""
    axis.set_label_text(_plain(about.title.text), fontsize=9)
    axis.set_tick_params(labelsize=7, labelrotation=-(about.tickangle or 0))
    if about.ticktext is not None:
        axis.set_ticks(about.tickvals, list(map(_plain, about.ticktext)))
    elif about.ticksuffix:
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}{about.ticksuffix}"))
    elif about.nticks:
        axis.set_major_locator(MaxNLocator(about.nticks, integer=True))


def _label(trace: Any) -> str | None:
    return None if trace.showlegend is False else _plain(trace.name)


def _plain(text: object) -> str:
    """With no dollar sign that Matplotlib would read as mathematics."""
    return printable(untagged(text)).replace("$", r"\$")
