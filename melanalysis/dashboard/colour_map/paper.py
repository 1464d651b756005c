"""The paper's map: its bins in 3D and in slices, pass by pass, and the lesions behind each."""

from collections.abc import Sequence
from functools import lru_cache, partial
from math import floor

import numpy as np
import streamlit as st

from melanalysis.colour.bins import on_skin
from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.extrapolation import Label
from melanalysis.dashboard.choices import kept, remember, remembered
from melanalysis.dashboard.colour_map.answer import trust_line
from melanalysis.dashboard.colour_map.bins import chosen_bin_card, plot_bins, swatches
from melanalysis.dashboard.colour_map.lesions import lesions_with
from melanalysis.dashboard.colour_map.sources import MapSource
from melanalysis.dashboard.components import plot
from melanalysis.dashboard.frame import answer
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import counted
from melanalysis.evaluation.bin_evidence import bin_at, bin_colour, leading_bins, lesions_in_bin
from melanalysis.features import overlays
from melanalysis.reporting.colours import holders_phrase
from melanalysis.reporting.figures.colour_space import AXES, LABEL_COLOURS, Axis, bins_figure, slice_figure
from melanalysis.settings import Settings

_LABELS = [label.name.capitalize() for label in LABEL_COLOURS]
_VIEWS = ("3D", "Slices")


def paper_answer(source: MapSource) -> None:
    colour_map, others = source.paper_map, source.others
    melanoma = colour_map.voted == Label.MELANOMA
    answer(f"Of the {len(melanoma):,} colours, **{melanoma.sum():,} are commoner in melanomas**.")
    single = f"{(melanoma & (colour_map.votes[:, 0] == 1)).sum():,} of the melanoma colours rest on a single melanoma."
    trust_line(source, "colour", single)
    for label, name in {Label.MELANOMA: "melanomas", Label.BENIGN: f"{others} lesions"}.items():
        with st.container(gap="xsmall"):
            st.markdown(f"Most typical of {name}")
            swatches(on_skin(bin_colour(colour_map, leading_bins(colour_map, label, 12)), source.skin), source.skin)


def paper_explorer(study: Study, source: MapSource, true_colour: bool) -> None:
    colour_map = source.paper_map
    left, right = st.container(key="ma-stacks").columns([11, 9], gap="medium")
    with left:
        options = kept("paper-view", _VIEWS[0], _VIEWS)
        view = st.segmented_control("View", _VIEWS, required=True, label_visibility="collapsed", **options)
    with right:
        paper_answer(source)
        # In true colour nothing tells the classes apart, so it starts with the melanoma bins alone.
        options = kept(f"labels-{true_colour}", _LABELS[:1] if true_colour else _LABELS)
        about = "Uncertain bins are populated by exactly the same share of both classes."
        names, passes = st.pills("Show", _LABELS, selection_mode="multi", help=about, **options), 0
        if colour_map.last_pass:
            about = "Most colours occur in no training lesion, so labels are spread to them, one bin further each pass."
            options = kept("passes", 0, range(colour_map.last_pass + 1))
            passes = st.slider("Extrapolation pass", 0, colour_map.last_pass, help=about, **options)
        unseen = " No lesion had the added colours, and many could not occur in skin." * true_colour
        st.caption(_pass_name(colour_map.settings, passes) + unseen if passes else "")
    show = tuple(label for label in LABEL_COLOURS if label.name.capitalize() in names)
    skin = source.skin if true_colour else None
    # The colour is remembered, and not the bin's number, which depends on the bins' width.
    leading = leading_bins(colour_map, Label.MELANOMA, 1)
    first = bin_colour(colour_map, leading[0]) if len(leading) else (0, 0, 0)
    colour = bin_colour(colour_map, index := bin_at(colour_map, remembered("paper-bin", first))).tolist()
    pick = partial(remember, "paper-bin")
    with left:
        plot_bins(bins_figure, (colour_map, passes, skin, show) if view == "3D" else None, "paper", colour, pick)
        if view == "Slices":
            with st.container(horizontal=True, gap="medium"):
                axis, level = _slice_controls(colour_map, colour)
            figure, cut = slice_figure(colour_map, axis, level, passes, skin, show, colour), AXES.index(axis)
            plot(figure, "slice", lambda point: pick(np.insert([point["x"], point["y"]], cut, level).tolist()))
    _chosen_bin(source, colour_map, index)


def _pass_name(settings: Settings, passes: int) -> str:
    first = settings.unpopulated_passes
    if passes <= first:
        return f"Unpopulated bins take their neighbours' label: pass {passes} of {first}."
    return f"Tied bins go with most of their neighbours: pass {passes - first} of {settings.uncertain_passes}."


def _slice_controls(colour_map: ColourMap, colour: Sequence[float]) -> tuple[Axis, float]:
    """The axis to cut across, and the level. It starts at the chosen bin's."""
    axis = st.segmented_control(
        "Cut across", AXES, required=True, format_func=str.capitalize, **kept("cut", "blue", AXES)
    )
    cut, width = AXES.index(axis), colour_map.settings.bin_width
    levels = np.r_[bin_colour(colour_map, colour_map.bins)[:, cut], colour[cut]]
    lowest, highest = floor(levels.min()), floor(levels.max()) + width
    options = kept(f"level-{axis}-{floor(colour[cut])}", floor(colour[cut]), range(lowest, highest + 1))
    return axis, st.slider(f"{axis.capitalize()} − skin", lowest, highest, step=width, **options)


def _chosen_bin(source: MapSource, colour_map: ColourMap, index: int) -> None:
    colour, votes = bin_colour(colour_map, index), colour_map.votes_for(index)
    label, when = Label(colour_map.labels.ravel()[index]), colour_map.passes.ravel()[index]
    origin = f" It took its label from its neighbours, in pass {when}." if when else ""
    thin = f" {counted(sum(votes), 'lesion')} is too little to go on." if 0 < sum(votes) < 5 else ""
    chosen_bin_card(
        on_skin(colour, source.skin),
        source.skin,
        f"**{label.name.capitalize()} bin**: red {colour[0]:+.0f}, green {colour[1]:+.0f}, blue {colour[2]:+.0f} from "
        f"the skin.  \nPopulated by {holders_phrase(votes, colour_map.lesions, source.others, '**')}.{origin}{thin}",
    )
    if source.starter:
        return
    study = source.study
    lesions, least = study.cohort.lesions, study.settings.populated_percent if sum(votes) else 0
    held = study.analysis("in bin", lambda _: lru_cache(64)(partial(lesions_in_bin, lesions)))(index, least)
    if held and not sum(votes):
        st.caption("These lesions have pixels in it, but too few to populate it.")
    lesions_with(
        source, "bin-lesions", held, "its pixels", partial(overlays.with_bin_lit, index=index), ("paper", index)
    )
