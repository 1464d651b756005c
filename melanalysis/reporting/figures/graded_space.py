"""The graded map's bins in 3D, on axes that a person can read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from melanalysis.colour import graded_bins
from melanalysis.colour.bins import Histogram
from melanalysis.colour.graded_bins import CORE, PARTS, WIDTHS
from melanalysis.colour.graded_map import POPULATED, GradedMap
from melanalysis.colour.key_colours import DIRECTIONS, names_of
from melanalysis.colour.standard_skin import seen_on
from melanalysis.datasets.targets import target_named
from melanalysis.errors import MelanalysisError
from melanalysis.reporting.figures.style import DIVERGING, NEUTRAL, diverging, figure
from melanalysis.reporting.figures.voxels import cubes, mesh_trace

LAB_TO_XYZ = [1, 2, 0]
"""Lightness points up."""


def graded_figure(
    graded_map: GradedMap,
    part: str = "rim",
    skin: Sequence[float] | None = None,
    lesion: Histogram | None = None,
    lit: Sequence[int] = (),
) -> go.Figure:
    """The colours that lesions have, as boxes: the more lesions, the larger the box.

    Parameters
    ----------
    part
        "rim", "core", "rim variegation" or "core variegation".
    skin
        Red, green and blue. The boxes then show their true colour on this skin, and not their weight.
    lesion
        One lesion's counts in the graded bins. The boxes are then its own colours, sized by the area that they cover.
    lit
        Bins to pick out. The others shrink.
    """
    if part not in PARTS:
        raise MelanalysisError(f"There is no part “{part}”. Choose from: {', '.join(PARTS)}.")
    number = PARTS.index(part)
    if lesion is None:
        bins = graded_map.bins
        amounts = (graded_map.holders[:, bins] / np.array(graded_map.lesions)[:, None]).max(axis=0)
    else:
        shares = graded_bins.shares_of(lesion)
        bins, amounts = lesion.bins[shares >= POPULATED / 2], shares[shares >= POPULATED / 2]
    own = graded_bins.part_of(bins) == number
    bins, amounts = bins[own], amounts[own]
    sizes = WIDTHS[number] * (0.25 + 0.68 * np.sqrt(amounts / amounts.max(initial=1e-9)))[:, None]
    sizes = sizes * np.where(np.isin(bins, lit) | (not lit), 1, 0.3)[:, None]
    mesh = cubes(graded_bins.colours_of(bins)[:, LAB_TO_XYZ], sizes[:, LAB_TO_XYZ])
    corners = bins.repeat(8)
    reach = max(0.01, float(np.percentile(np.r_[0, np.abs(graded_map.weights[graded_map.bins])], 97)))
    boxes = mesh_trace(
        mesh,
        true_colour=skin is not None,
        vertexcolor=diverging(graded_map.weights[corners], reach)
        if skin is None
        else true_colours(graded_map, corners, skin),
        text=np.strings.capitalize(names_of(bins, graded_map.skin)).repeat(8).tolist(),
        customdata=np.c_[graded_map.weights[corners], graded_map.holders[:, corners].T].astype(np.float32),
        hovertemplate="<b>%{text}</b>: %{customdata[0]:+.2f} points<br>"
        f"in %{{customdata[1]:,}} {target_named(graded_map.settings.target).many} and "
        "%{customdata[2]:,} others<extra></extra>",
        hoverlabel={"bgcolor": "#30343a", "font": {"color": "white"}},
    )
    reference = "skin" if number <= CORE else "lesion's mean"
    origin = go.Scatter3d(
        x=[0],
        y=[0],
        z=[0],
        mode="markers",
        marker={"color": NEUTRAL, "size": 5, "symbol": "diamond"},
        name=f"The {reference}",
        hoverinfo="skip",
    )
    # Rim and core share their axes, so that they can be compared.
    alike = graded_map.bins[graded_bins.part_of(graded_map.bins) // 2 == number // 2]
    return figure(
        [boxes, origin, _colour_bar(reach)] if skin is None else [boxes, origin],
        graded_map.synthetic,
        scene=_scene(graded_bins.colours_of(np.r_[alike, bins]), WIDTHS[number], reference, walls=skin is not None),
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        showlegend=False,
        height=500,
    )


def true_colours(graded_map: GradedMap, bins: np.ndarray, skin: Sequence[float]) -> np.ndarray:
    """(n, 3) uint8: the bins on this skin. Those of variegation are shown about the colour of an average lesion."""
    plain = np.arange(2 * graded_bins.BINS_A_PART)
    average = np.average(graded_bins.colours_of(plain), axis=0, weights=graded_map.holders.sum(axis=0)[plain] + 1e-9)
    varied = graded_bins.part_of(bins) > CORE
    return seen_on(graded_bins.colours_of(bins) + varied[:, None] * average, skin)


def _colour_bar(reach: float) -> go.Scatter3d:
    """It has a trace of its own: a mesh that once had a colour scale goes on tinting whatever is drawn next."""
    ticks = [f"−{reach:.2f}<br>lowers", "0<br>points", f"+{reach:.2f}<br>raises"]
    bar = {"orientation": "h", "lenmode": "pixels", "len": 220, "thickness": 10, "outlinewidth": 0}
    bar |= {"x": 0.03, "xanchor": "left", "y": 0.99, "yanchor": "top"}
    scale = {"color": [0], "colorscale": list(DIVERGING), "cmin": -reach, "cmax": reach}
    marker = scale | {"colorbar": bar | {"tickvals": [-reach, 0, reach], "ticktext": ticks}}
    return go.Scatter3d(x=[None], y=[None], z=[None], mode="markers", marker=marker, hoverinfo="skip")


def _scene(colours: np.ndarray, widths: np.ndarray, reference: str, walls: bool) -> dict[str, Any]:
    """Directions are written at the ends of each axis, where they stay true however the scene is turned.

    Grey ``walls`` let both black and white bins show, in either theme.
    """
    low = np.minimum(colours.min(axis=0, initial=0) - widths, -5 * widths)
    high = np.maximum(colours.max(axis=0, initial=0) + widths, 5 * widths)
    sides = np.sqrt((high - low) / (high - low).max())
    scene: dict[str, Any] = {"dragmode": "turntable", "aspectratio": dict(zip("xyz", sides[LAB_TO_XYZ], strict=True))}
    for letter, axis in zip("xyz", LAB_TO_XYZ, strict=True):
        less, more = DIRECTIONS[axis]
        scene[f"{letter}axis"] = {
            "title": {"text": ""},
            "range": [low[axis], high[axis]],
            "tickvals": [0.8 * low[axis], 0, 0.8 * high[axis]],
            "ticktext": [less, reference.split()[-1], more],
            "tickfont": {"size": 14},
            "tickangle": 0,
            "gridcolor": "#9aa1a9",
            "showbackground": walls,
            "backgroundcolor": "#c3c7cc",
            "showspikes": False,
            "zeroline": False,
        }
    return scene | {"camera": {"eye": {"x": 1.32, "y": -1.38, "z": 0.5}, "center": {"x": 0, "y": 0, "z": -0.12}}}
