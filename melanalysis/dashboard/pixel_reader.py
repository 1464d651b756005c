"""A lesion under its colour map, on which the pixel under the cursor is explained."""

import base64
from typing import Any

import numpy as np
import streamlit as st
from PIL import Image

from melanalysis.colour.bins import on_skin
from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.graded_bins import RIM, colours_of, part_of
from melanalysis.colour.key_colours import names_of
from melanalysis.colour.standard_skin import seen_on
from melanalysis.dashboard import components
from melanalysis.dashboard.choices import kept
from melanalysis.evaluation.bin_evidence import bin_colour
from melanalysis.features import overlays
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.drawing import data_url
from melanalysis.reporting.figures.heat_maps import HEAT_LEGEND, HeatMap
from melanalysis.reporting.figures.style import hex_colour

_SIDE = 160


def heat_map_reader(heat_map: HeatMap, picture: Image.Image) -> None:
    """The points of each pixel."""
    pixels = heat_map.view.binned
    pairs, first, places = np.unique(pixels.bins, axis=1, return_index=True, return_inverse=True)
    rates = heat_map.points[pixels.inside][first] * len(places) / 100
    names, spreads = (names_of(bins, heat_map.lesion.measurement.skin) for bins in pairs)
    notes = [
        f"{name.capitalize()} {'at the rim' if part == RIM else 'in the core'} (variegation: {spread}). "
        f"{rate:+.2f} points for each 1% of the lesion."
        for name, spread, part, rate in zip(names.tolist(), spreads.tolist(), part_of(pairs[0]), rates, strict=True)
    ]
    marked = st.toggle("Heat map", **kept("heat-map", True))
    _mount(
        heat_map.over(picture) if marked else picture,
        pixels.painted(places + 1),
        notes,
        seen_on(colours_of(pairs[0]), heat_map.lesion.measurement.skin),
        box=pixels.box,
        invitation="Point at a pixel to see its colour and its points.",
    )
    if marked:
        st.html(HEAT_LEGEND)


def melanoma_colour_reader(lesion: MeasuredLesion, colour_map: ColourMap, picture: Image.Image) -> None:
    """Whether each pixel is melanoma colour, under the paper's map."""
    view = lesion.view()
    step = -(-max(view.layers.shape) // _SIDE)
    grid = view.pixels_in(np.arange(1, len(lesion.histogram.bins) + 1))[::step, ::step]
    used, places = np.unique(np.r_[0, grid.ravel()], return_inverse=True)
    bins = lesion.histogram.bins[used[1:] - 1]
    votes = dict(zip(colour_map.bins.tolist(), colour_map.votes.tolist(), strict=True))

    def note(index: int, weight: float) -> str:
        verdict = "Melanoma colour." if weight > 0.5 else "Not melanoma colour."
        if index not in votes:
            return f"{verdict} No training lesion had much of it, so it goes by the colours near it."
        (melanomas, others), totals = votes[index], colour_map.lesions
        return f"{verdict} {melanomas} of {totals[0]} training melanomas and {others} of {totals[1]} others had it."

    marked = st.toggle("Melanoma colour, in yellow", **kept("heat-map", True))
    _mount(
        overlays.with_melanoma_colour(picture, lesion, view, colour_map) if marked else picture,
        places[1:].reshape(grid.shape),
        list(map(note, bins.tolist(), colour_map.weights(bins).tolist())),
        on_skin(bin_colour(colour_map, bins), lesion.measurement.skin),
        box=(0, 0, 1, 1),
        invitation="Point at a pixel to see what the paper's map makes of it.",
    )


def _mount(picture: Image.Image, places: np.ndarray, notes: list[str], colours: np.ndarray, **more: Any) -> None:
    """``places`` is a grid over ``box``: 0 outside the lesion, and otherwise the number of a note, from 1."""
    data = {
        "picture": data_url(picture),
        "shape": places.shape,
        "places": base64.b64encode(places.astype("<u4").tobytes()).decode(),
        "notes": notes,
        "colours": [hex_colour(colour) for colour in colours],
    }
    components.mount("pixels", "pixels", data | more)
