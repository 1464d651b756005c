"""One look for every figure, with one colour-blind-safe pair for the two classes."""

from pathlib import Path
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

MELANOMA = "#d81b60"
OTHERS = "#1e88e5"
NEUTRAL = "#8a9099"
GOLD = "#ffb300"
ACCENT = "#1b8a85"
DIVERGING = ("#0d5cab", "#6fb1ec", "#f4f2f0", "#ec7fa6", "#b80d4c")
"""From what lowers a score to what raises it: the two classes' colours, deepened."""
FAINT = "rgba(128, 136, 145, 0.2)"

SAVING_SCRIPT = Path(__file__).with_name("saving.js").read_text("utf-8")
"""For any page that shows these figures."""

_AXIS = {"gridcolor": FAINT, "zeroline": False, "automargin": True, "title": {"standoff": 8}}
_TEMPLATE = go.layout.Template(
    layout={
        "font": {"size": 13},
        "margin": {"l": 10, "r": 14, "t": 36, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "hovermode": "closest",
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
)


def figure(traces: list[Any], synthetic: bool, **layout: Any) -> go.Figure:
    """A figure in the house style. One drawn from synthetic data says so, wherever it is copied."""
    if synthetic:
        corner = {"x": 0.995, "y": 0.005, "xanchor": "right", "yanchor": "bottom"}
        layout["title"] = {"text": "Synthetic", "font": {"size": 10, "color": NEUTRAL}, **corner}
    return go.Figure(traces, {"template": _TEMPLATE, **layout})


def heading(text: str, x: float, y: float = 1) -> dict[str, Any]:
    """A title above one panel of a figure."""
    return {
        "text": text,
        "x": x,
        "y": y,
        "xref": "paper",
        "yref": "paper",
        "xanchor": "center",
        "yanchor": "bottom",
        "showarrow": False,
    }


def whiskers(above: list[float], below: list[float], colour: str) -> dict[str, Any]:
    """Error bars, by how far they reach."""
    return {"array": above, "arrayminus": below, "color": colour, "thickness": 1.2, "width": 3}


def rgb(colour: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return red, green, blue


def hex_colour(colour: ArrayLike) -> str:
    return "#" + np.rint(colour).astype(np.uint8).tobytes().hex()


def diverging(values: np.ndarray, reach: float) -> np.ndarray:
    """(..., 3) uint8: each value's colour on the ``DIVERGING`` scale, which ends at minus and plus ``reach``."""
    stops, channels = np.linspace(-reach, reach, len(DIVERGING)), np.transpose([rgb(stop) for stop in DIVERGING])
    return np.stack([np.interp(values, stops, channel) for channel in channels], axis=-1).astype(np.uint8)
