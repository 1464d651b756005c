"""The report's building blocks. All text is escaped here."""

from collections.abc import Mapping
from html import escape
from importlib.resources import files

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from melanalysis.reporting.figures.style import SAVING_SCRIPT

BLANK = "________"

_POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:"


def heading(text: str) -> str:
    return f"<h2>{escape(text)}</h2>"


def paragraph(text: str, kind: str = "") -> str:
    return f'<p class="{kind}">{escape(text).replace(BLANK, f"<mark>{BLANK}</mark>")}</p>'


def table(frame: pd.DataFrame, caption: str, formats: Mapping[str, str] | str = "{:.3f}") -> str:
    """``formats`` is for the columns of fractions and measurements, all at once or by name."""
    frame = frame.reset_index(drop=frame.index.name is None)
    for name in frame.select_dtypes("float"):
        form = formats if isinstance(formats, str) else formats.get(name, formats.get("", "{:.3f}"))
        frame[name] = frame[name].map(form.format, na_action="ignore").fillna("")
    frame = frame.rename(columns=lambda name: str(name).replace("_", " ").capitalize().replace("Auc", "AUC"))
    return f"<figure><figcaption>{escape(caption)}</figcaption>{frame.to_html(index=False, border=0)}</figure>"


def chart(figure: go.Figure, caption: str) -> str:
    # Plotly's JSON escapes every "<", so nothing in it can end the script element.
    data = f'<script type="application/json">{figure.to_json()}</script>'
    return f'<figure><figcaption>{escape(caption)}</figcaption><div class="chart">{data}</div></figure>'


def pictures(items: list[tuple[str, str]], caption: str) -> str:
    tiles = "".join(f'<div><img src="{url}" alt="">{escape(text)}</div>' for url, text in items)
    return f'<figure><figcaption>{escape(caption)}</figcaption><div class="pictures">{tiles}</div></figure>'


def swatches(items: list[tuple[str, str]], skin: str, caption: str) -> str:
    """Each item is a CSS colour, shown on the skin's, and its text."""
    rows = "".join(
        f'<p><i style="background:{colour};border-color:{skin}"></i>{escape(text)}</p>' for colour, text in items
    )
    return f'<figure class="swatches"><figcaption>{escape(caption)}</figcaption>{rows}</figure>'


def document(title: str, blocks: list[str]) -> bytes:
    own = {name: files(__package__).joinpath(name).read_text("utf-8") for name in ("report.css", "report.js")}
    return (
        "<!doctype html><!-- melanalysis report -->\n"
        f'<html lang="en-GB"><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        f"<title>{escape(title)}</title>"
        f"<style>{own['report.css']}</style><h1>{escape(title)}</h1>\n" + "\n".join(blocks) + "\n"
        f"<script>{get_plotlyjs()}</script><script>{SAVING_SCRIPT}{own['report.js']}</script></html>"
    ).encode()
