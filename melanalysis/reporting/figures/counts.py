"""What a data set holds."""

import pandas as pd
import plotly.graph_objects as go

from melanalysis.datasets.diagnoses import BENIGN, NAMES
from melanalysis.reporting.figures.style import MELANOMA, NEUTRAL, OTHERS, figure


def diagnosis_colour(diagnosis: str) -> str:
    return MELANOMA if diagnosis == "melanoma" else OTHERS if diagnosis in BENIGN else NEUTRAL


def counts_figure(counts: pd.DataFrame, synthetic: bool) -> go.Figure:
    """From the ``lesions`` and ``groups`` of each diagnosis."""
    bars = go.Bar(
        x=counts["lesions"].tolist(),
        y=[NAMES.get(diagnosis, "No diagnosis") for diagnosis in counts.index],
        customdata=list(counts.index),
        text=[
            f"{row.lesions:,}" + (f" from {row.groups:,} patients" if row.groups < row.lesions else "")
            for row in counts.itertuples()
        ],
        textposition="outside",
        orientation="h",
        marker={"color": [diagnosis_colour(diagnosis) for diagnosis in counts.index], "cornerradius": 3},
        hovertemplate="%{y}: %{text}<extra></extra>",
    )
    return figure(
        [bars],
        synthetic,
        xaxis={"visible": False, "range": [0, 1.25 * counts["lesions"].max()], "fixedrange": True},
        yaxis={"autorange": "reversed", "showgrid": False, "ticksuffix": "  ", "fixedrange": True},
        margin={"t": 0, "b": 0},
        height=max(70, 30 * len(counts) + 10),
    )
