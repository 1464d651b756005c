"""The parts that run in the browser. Their code is in ``frontend/``."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from plotly.offline import get_plotlyjs

from melanalysis.reporting.figures.style import SAVING_SCRIPT

_NEEDS = {"borders": ("spline", "sketch")}


@cache
def asset(name: str) -> str:
    return (Path(__file__).parent / "frontend" / name).read_text(encoding="utf-8")


def install() -> None:
    """Give the page our styles, and plotly.js from the installed package."""
    st.html(f"<style>{asset('dashboard.css')}</style>")
    with st.container(key="plotly-js"):
        mount("history", "history", {})
        _component("plotly")(key="plotly-loader")


def mount(name: str, key: str, data: Mapping[str, Any], **events: Callable[[Any], None]) -> None:
    """Draw ``frontend/<name>.js``. Each of ``events`` is called, before the next run, with what the browser sent."""

    def handler(event: str) -> Callable[[], None]:
        return lambda: None if (sent := st.session_state[key].get(event)) is None else events[event](sent)

    callbacks = {f"on_{event}_change": handler(event) for event in events}
    _component(name)(key=key, data=data, **callbacks)


def plot(
    figure: go.Figure | str | None,
    key: str,
    on_click: Callable[[dict[str, Any]], None] | None = None,
    marks: Sequence[Mapping[str, Any]] = (),
    view: str = "",
) -> None:
    """A Plotly figure, or its JSON. Unlike ``st.plotly_chart``, it keeps the 3D camera and reports every click.

    None keeps the last figure out of sight, ready to be drawn on again.
    ``marks`` are annotations of a 3D scene, which move without its being sent again. Figures with the same ``view``,
    or else the same ``key``, share a camera.
    """
    if marks:
        with st.container(key=f"ma-unseen-{key}"):
            mount("marks", f"{key}-marks", {"name": key, "marks": marks})
    data = {
        "figure": figure.to_json() if isinstance(figure, go.Figure) else figure,
        "name": key,
        "clickable": bool(on_click),
    }
    mount("plot", key, data | {"view": view or key}, **({"clicked": on_click} if on_click else {}))


def script_of(name: str) -> str:
    """A component's code, after the code that it builds on."""
    if name == "plotly":
        return f"{get_plotlyjs()}\n{asset('plotly-ready.js')}"
    return "\n".join([SAVING_SCRIPT, *(asset(f"{part}.js") for part in ("shared", *_NEEDS.get(name, ()), name))])


@cache
def _component(name: str) -> Any:
    """Each is registered once."""
    # Plotly puts its styles in the document's head, which a shadow root would hide from it.
    return st.components.v2.component(f"melanalysis_{name}", js=script_of(name), isolate_styles=False)
