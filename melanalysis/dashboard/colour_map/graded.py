"""The graded map's bins in 3D, and the lesions behind each."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
import streamlit as st

from melanalysis.colour.graded_bins import CORE, PARTS, RIM, bins_of, colours_of, part_of
from melanalysis.colour.graded_map import PATCH, POPULATED, GradedMap
from melanalysis.colour.key_colours import DIRECTIONS, KeyColour, names_of
from melanalysis.dashboard.choices import kept, remember, remembered
from melanalysis.dashboard.colour_map.answer import CHOSEN, cards, key_colours, lesions_of, trust_line
from melanalysis.dashboard.colour_map.bins import chosen_bin_card, plot_bins
from melanalysis.dashboard.colour_map.lesions import lesions_with
from melanalysis.dashboard.colour_map.sources import MapSource
from melanalysis.dashboard.study import Study
from melanalysis.evaluation.bin_evidence import lesions_showing
from melanalysis.reporting.colours import colours_sentence, contrary_note, evidence_sentence, holders_phrase, place_of
from melanalysis.reporting.figures.graded_space import LAB_TO_XYZ, graded_figure, true_colours
from melanalysis.reporting.figures.heat_maps import with_colour_ringed, with_graded_bin_lit


def graded_explorer(study: Study, source: MapSource, true_colour: bool) -> None:
    """The bins beside the key colours. A click on either lights the other, and shows its lesions."""
    graded_map, keys, choice = source.graded_map, key_colours(source), remembered(CHOSEN, None)
    left, right = st.container(key="ma-stacks").columns([11, 9], gap="medium")
    with left:
        part = PARTS.index(name := part_picker(graded_map))
    shown = graded_map.bins[part_of(graded_map.bins) == part].tolist()
    index = choice if choice in shown else None
    lit = next((own for own, key in keys.items() if own == choice or index in key.bins), None)

    def pick_bin(point: Sequence[float]) -> None:
        remember(CHOSEN, int(bins_of(np.array(point)[np.argsort(LAB_TO_XYZ)], part)))

    def pick_key(picked: str) -> None:
        remember(CHOSEN, None if picked == choice else picked)
        if picked in keys and part not in keys[picked].parts:
            remember("graded-part", PARTS[keys[picked].parts[0]])

    with left:
        bins = keys[lit].bins if lit and lit == choice and part in keys[lit].parts else ()
        arguments = (graded_map, name, source.skin if true_colour else None, None, bins)
        place = None if index is None else colours_of(index)[LAB_TO_XYZ].tolist()
        plot_bins(graded_figure, arguments if shown else None, "graded", place, pick_bin)
        if not shown:
            st.info("No two of these lesions have a colour in common there.")
    with right:
        trust = st.container()
        cards(source, lit, pick_key, as_list=True)
        if not keys:
            st.markdown(colours_sentence(graded_map, "**"))
    if index is not None:
        _chosen_bin(study, source, index)
    elif lit:
        _chosen_key(study, source, lit, keys[lit])
    else:
        st.caption("Click a colour or a box. Drag to turn.")
    with trust:
        trust_line(source, "graded", _about(part))


def _chosen_key(study: Study, source: MapSource, name: str, key: KeyColour) -> None:
    evidence, contrary = evidence_sentence(key, source.graded_map, source.others), contrary_note(key, source.graded_map)
    st.container(key="chosen-colour").markdown(f"**{name.capitalize()}.** {evidence} {contrary}")
    if not source.starter:
        ringed = partial(with_colour_ringed, bins=key.bins)
        lesions_with(source, "key-lesions", lesions_of(study, key), place_of(key), ringed, key)


def _chosen_bin(study: Study, source: MapSource, index: int) -> None:
    skin, lesions = source.skin, () if source.starter else study.cohort.lesions
    chosen_bin_card(true_colours(source.graded_map, np.array([index]), skin), skin, _bin_text(source, index))
    if lesions:
        showing = study.analysis("in graded bin", lambda _: lru_cache(64)(partial(lesions_showing, lesions)))
        lit, of = partial(with_graded_bin_lit, index=index), "the rim" if part_of(index) % 2 == RIM else "the core"
        lesions_with(source, "bin-lesions", showing((index,), POPULATED), of, lit, ("graded", index))


def part_picker(graded_map: GradedMap) -> str:
    """Which of the map's four parts to draw. It starts where the first key colour counts."""
    first = graded_map.key_colours[0].parts[0] if graded_map.key_colours else RIM
    options = kept("graded-part", PARTS[first], PARTS)
    options |= {"required": True, "format_func": str.capitalize, "label_visibility": "collapsed"}
    return str(st.segmented_control("Part", PARTS, **options))


def _about(part: int) -> str:
    if part <= CORE:
        what = "The grey diamond is the skin's own colour."
    else:
        what = "Variegation is how a lesion's colours spread about their own mean, the grey diamond."
    return (
        f"{what} The larger a bin, the more lesions have its colour. Its weight is the points that a patch of "
        f"{PATCH:.0%} adds, beyond those of an average colour."
    )


def _bin_text(source: MapSource, index: int) -> str:
    graded_map, part = source.graded_map, int(part_of(index))
    steps = [
        f"{abs(step)} {words[int(step > 0)]}" for step, words in zip(colours_of(index), DIRECTIONS, strict=True) if step
    ]
    reference = "the skin" if part <= CORE else "the lesion's mean"
    place = f"{', '.join(steps)} than {reference}, in CIELAB units" if steps else f"the same as {reference}"
    holders = holders_phrase(
        graded_map.holders[:, index].tolist(), graded_map.lesions, source.others, "**", source.target
    )
    return (
        f"**{names_of([index], graded_map.skin).item().capitalize()} "
        f"{'at the rim' if part % 2 == RIM else 'in the core'}: {graded_map.weights[index]:+.2f} points.** "
        f"{place[0].upper()}{place[1:]}.  \nSeen in {holders}. One bin is too small to tell from noise."
    )
