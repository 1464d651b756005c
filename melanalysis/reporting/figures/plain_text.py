"""A Plotly figure's words, for paper and for those who cannot see it."""

import html
import re

import plotly.graph_objects as go


def untagged(text: object) -> str:
    return html.unescape(re.sub(r"<[^>]+>", "", str(text or "").replace("<br>", "\n")))


def alt_text(plot: go.Figure, caption: str) -> str:
    """The caption, then what is drawn against what."""
    shown = [trace for trace in plot.data if trace.visible is not False and trace.showlegend is not False]
    parts = {
        "Across": [axis.title.text for axis in plot.select_xaxes()],
        "Up": [axis.title.text for axis in plot.select_yaxes()],
        "Panels": [note.text for note in plot.layout.annotations],
        "It shows": [trace.name for trace in shown if plot.layout.showlegend is not False],
    }
    listed = {name: "; ".join(dict.fromkeys(map(untagged, filter(None, texts)))) for name, texts in parts.items()}
    return " ".join([caption, *(f"{name}: {text}." for name, text in listed.items() if text)])
