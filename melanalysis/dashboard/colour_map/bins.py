"""What the two maps' 3D views share."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from melanalysis.dashboard.components import plot
from melanalysis.reporting.figures.style import hex_colour

_MARK = {"text": "Chosen bin", "ax": -60, "ay": -110, "arrowhead": 6, "arrowcolor": "#9aa1a9", "arrowwidth": 1.5}
_MARK |= {"bgcolor": "#30343a", "font": {"color": "white"}}


def plot_bins(
    draw: Callable[..., go.Figure],
    arguments: tuple[Any, ...] | None,
    view: str,
    chosen: Sequence[float] | None,
    pick: Callable[[list[float]], None],
) -> None:
    """``draw(*arguments)``, with an arrow at the ``chosen`` x, y and z. A click gives ``pick`` a point in its bin.

    A 3D scene takes a second to set up, so both maps draw into one, at the same place on the page. With no
    ``arguments`` it is kept out of sight.
    """
    mark = dict(zip("xyz", chosen or (0, 0, 0), strict=True)) | _MARK | {"visible": bool(chosen)}
    plot(
        None if arguments is None else _drawn(draw, arguments),
        "bins",
        lambda point: pick([point[axis] for axis in "xyz"]),
        [mark],
        view,
    )


def swatches(colours: np.ndarray, skin: Sequence[float]) -> None:
    """(n, 3) sRGB colours, from dark to light, on the skin."""
    squares = "".join(
        f'<i style="background:{hex_colour(colour)}"></i>' for colour in sorted(colours.tolist(), key=sum)
    )
    st.html(f'<div class="ma-swatches" style="background:{hex_colour(skin)}">{squares}</div>')


def chosen_bin_card(colour: np.ndarray, skin: Sequence[float], text: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True, key="chosen-bin"):
        with st.container(width=64):
            swatches(colour.reshape(1, 3), skin)
        st.markdown(text, width="stretch")


@lru_cache(maxsize=24)
def _drawn(draw: Callable[..., go.Figure], arguments: tuple[Any, ...]) -> str:
    return draw(*arguments).to_json()
