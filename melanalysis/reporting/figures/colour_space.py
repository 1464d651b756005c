"""The paper's map in relative-colour space: as solid bins in 3D, and cut into slices."""

import base64
from collections.abc import Collection, Sequence
from typing import Any, Literal

import numpy as np
import plotly.graph_objects as go
from PIL import Image

from melanalysis.colour.bins import bin_coordinates, on_skin, relative_colour
from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.extrapolation import Label
from melanalysis.imaging.photographs import encode
from melanalysis.reporting.figures.style import FAINT, GOLD, MELANOMA, NEUTRAL, OTHERS, figure, rgb
from melanalysis.reporting.figures.voxels import mesh_trace, outer_faces

Axis = Literal["red", "green", "blue"]
AXES: tuple[Axis, ...] = ("red", "green", "blue")
LABEL_COLOURS = {Label.MELANOMA: MELANOMA, Label.BENIGN: OTHERS, Label.UNCERTAIN: NEUTRAL}


def bins_figure(
    colour_map: ColourMap,
    passes: int = 0,
    skin: Sequence[float] | None = None,
    show: Collection[Label] = tuple(LABEL_COLOURS),
) -> go.Figure:
    """The labelled bins after so many extrapolation passes: by label or, given a ``skin``, in their true colour."""
    width, block = colour_map.settings.bin_width, _extent(colour_map)
    labels = colour_map.labels_after(passes)[block]
    chosen = {label: labels == label.value for label in LABEL_COLOURS if label in show}
    solid = np.any([np.zeros(labels.shape, bool), *chosen.values()], axis=0)
    traces: list[Any] = []
    for label, cells in chosen.items():
        corners, triangles = outer_faces(cells, solid)
        if not len(corners):
            continue
        relative = ((corners + [side.start for side in block]) * width - 255).astype(np.float32)
        paint = {"color": LABEL_COLOURS[label]} if skin is None else {"vertexcolor": on_skin(relative, skin)}
        traces.append(
            mesh_trace(
                (relative, triangles),
                true_colour=skin is not None,
                **paint,
                name=f"{label.name.capitalize()} bins",
                showlegend=skin is None,
                hovertemplate="%{fullData.name}<br>red %{x:+.0f}, green %{y:+.0f}, blue %{z:+.0f}<extra></extra>",
            )
        )
    origin = {"color": NEUTRAL, "size": 4, "symbol": "diamond"}
    traces.append(
        go.Scatter3d(
            x=[0], y=[0], z=[0], mode="markers", marker=origin, name="The skin itself", hoverinfo="name", uid="skin"
        )
    )
    axes = {
        f"{letter}axis": {
            "title": {"text": f"{name.capitalize()} − skin", "font": {"size": 12}},
            # One level wider than the bins, or a face that lies on the limit would be clipped to a speckle.
            "range": [side.start * width - 256, side.stop * width - 254],
            "gridcolor": "#9aa1a9",
            "tickfont": {"size": 10},
            "nticks": 6,
            "showspikes": False,
            "zeroline": False,
        }
        for letter, name, side in zip("xyz", AXES, block, strict=True)
    }
    sides = np.array(labels.shape) / max(labels.shape)
    scene = {
        **axes,
        "dragmode": "turntable",
        "aspectratio": dict(zip("xyz", sides, strict=True)),
        "camera": {"eye": {"x": 1.45, "y": -1.65, "z": 0.4}, "center": {"x": 0, "y": 0, "z": -0.12}},
    }
    legend = {"itemclick": False, "itemdoubleclick": False, "yanchor": "top"}
    margin = {"l": 0, "r": 0, "t": 0, "b": 0}
    return figure(
        traces, colour_map.synthetic, scene=scene, margin=margin, legend=legend, height=540, uirevision="bins"
    )


def slice_figure(
    colour_map: ColourMap,
    axis: Axis = "blue",
    level: float = -60,
    passes: int | None = None,
    skin: Sequence[float] | None = None,
    show: Collection[Label] = tuple(LABEL_COLOURS),
    mark: Sequence[float] | None = None,
) -> go.Figure:
    """The plane of bins at which ``axis`` is ``level`` away from the skin. Extrapolated bins are paler."""
    width, block, cut = colour_map.settings.bin_width, list(_extent(colour_map)), AXES.index(axis)
    place = int(np.clip((level + 255) // width, 0, len(colour_map.labels) - 1))
    block[cut] = slice(place, place + 1)
    passes = colour_map.last_pass if passes is None else passes
    labels, when = (grid[tuple(block)].squeeze(cut).T for grid in (colour_map.labels_after(passes), colour_map.passes))
    relative = relative_colour(np.moveaxis(np.mgrid[tuple(block)], 0, -1), width).squeeze(cut).swapaxes(0, 1)
    picture = np.zeros((*labels.shape, 4), np.uint8)
    for label in show:
        cells = labels == label.value
        picture[cells, :3] = rgb(LABEL_COLOURS[label]) if skin is None else on_skin(relative[cells], skin)
        picture[cells, 3] = np.where((when[cells] > 0) & (when[cells] <= passes) & (skin is None), 110, 255)
    across, up = (index for index in range(3) if index != cut)
    image = go.Image(
        source=_png_url(picture),
        x0=relative[0, 0, across],
        y0=relative[0, 0, up],
        dx=width,
        dy=width,
        text=np.array([label.name.capitalize() for label in Label])[labels],
        hovertemplate=f"%{{text}}<br>{AXES[across]} %{{x:+d}}, {AXES[up]} %{{y:+d}}<extra></extra>",
    )
    square = {"symbol": "square", "size": 12}
    keys = [
        go.Scatter(
            x=[None],
            y=[None],
            mode="markers",
            marker={"color": colour, **square},
            name=f"{label.name.capitalize()} bins",
        )
        for label, colour in LABEL_COLOURS.items()
        if skin is None and label in show and (labels == label.value).any()
    ]
    if mark is not None and abs(mark[cut] - level) <= width / 2:
        ring = {"symbol": "circle-open", "size": 20, "color": GOLD, "line": {"width": 3}}
        keys.append(
            go.Scatter(x=[mark[across]], y=[mark[up]], mode="markers", marker=ring, name="Chosen bin", hoverinfo="skip")
        )
    # The view closes in on this slice's own bins.
    shown = relative[labels > 0] if labels.any() else relative.reshape(-1, 3)
    xaxis, yaxis = (
        {
            "title": f"{AXES[index].capitalize()} − skin",
            "range": [shown[:, index].min() - 3 * width, shown[:, index].max() + 3 * width],
            "autorange": False,
            "zeroline": True,
            "zerolinecolor": FAINT,
        }
        for index in (across, up)
    )
    legend = {"itemclick": False, "itemdoubleclick": False}
    return figure(
        [image, *keys], colour_map.synthetic, xaxis=xaxis, yaxis=yaxis, legend=legend, showlegend=True, height=540
    )


def _png_url(pixels: np.ndarray) -> str:
    """Given the pixels as numbers, Plotly would paint them one by one."""
    return "data:image/png;base64," + base64.b64encode(encode(Image.fromarray(pixels), "PNG")).decode()


def _extent(colour_map: ColourMap) -> tuple[slice, ...]:
    """The block that holds every labelled bin and the skin, so that the axes stay put from pass to pass."""
    settings = colour_map.settings
    where = np.vstack([bin_coordinates(colour_map.bins, settings.bin_width), [255 // settings.bin_width] * 3])
    reach, side = settings.unpopulated_passes, len(colour_map.labels)
    return tuple(slice(max(0, int(axis.min()) - reach), min(side, int(axis.max()) + reach + 1)) for axis in where.T)
