"""The graded map's bins in 3D, and the lesions behind each."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
import streamlit as st

from melanalysis.colour.graded_bins import CORE, PARTS, RIM, bins_of, colours_of, part_of
from melanalysis.colour.graded_map import PATCH, POPULATED, GradedMap
from melanalysis.colour.key_colours import DIRECTIONS, names_of
from melanalysis.dashboard.choices import kept, remember, remembered
from melanalysis.dashboard.colour_map.bins import chosen_bin_card, plot_bins
from melanalysis.dashboard.colour_map.lesions import lesions_with
from melanalysis.dashboard.colour_map.sources import MapSource
from melanalysis.dashboard.frame import fragment
from melanalysis.dashboard.study import Study
from melanalysis.evaluation.bin_evidence import lesions_showing
from melanalysis.reporting.colours import holders_phrase
from melanalysis.reporting.figures.graded_space import LAB_TO_XYZ, graded_figure, true_colours
from melanalysis.reporting.figures.heat_maps import with_graded_bin_lit

_PAINTS = ("Weight", "True colour")


@fragment
def graded_explorer(study: Study, source: MapSource) -> None:
    graded_map, skin = source.graded_map, source.skin
    with st.container(horizontal=True, gap="medium"):
        name = part_picker(graded_map)
        paint = st.segmented_control("Colour by", _PAINTS, required=True, **kept("graded-paint", _PAINTS[0], _PAINTS))
    part = PARTS.index(name)
    st.caption(_about(part))
    shown = graded_map.bins[part_of(graded_map.bins) == part]
    if not len(shown):
        st.info("No two of these lesions have a colour in common there.")
        return
    index = remembered(f"bin-{name}", _leading_bin(graded_map, shown), shown.tolist())

    def pick(point: Sequence[float]) -> None:
        remember(f"bin-{name}", int(bins_of(np.array(point)[np.argsort(LAB_TO_XYZ)], part)))

    arguments = (graded_map, name, skin if paint == "True colour" else None)
    plot_bins(graded_figure, arguments, "graded", colours_of(index)[LAB_TO_XYZ].tolist(), pick)
    chosen_bin_card(true_colours(graded_map, np.array([index]), skin), skin, _bin_text(source, index))
    if not source.starter:
        lesions = study.cohort.lesions
        showing = study.analysis("in graded bin", lambda _: lru_cache(64)(partial(lesions_showing, lesions)))
        lit = partial(with_graded_bin_lit, index=index)
        of = "the rim" if part % 2 == RIM else "the core"
        lesions_with(source, "bin-lesions", showing((index,), POPULATED), of, lit, ("graded", index))


def part_picker(graded_map: GradedMap) -> str:
    """Which of the map's four parts to draw. It starts where the first key colour counts."""
    first = graded_map.key_colours[0].parts[0] if graded_map.key_colours else RIM
    options = kept("graded-part", PARTS[first], PARTS)
    return str(st.segmented_control("Part", PARTS, required=True, format_func=str.capitalize, **options))


def _leading_bin(graded_map: GradedMap, bins: np.ndarray) -> int:
    """The bin that raises the most melanomas' scores by most."""
    return int(bins[np.argmax(graded_map.weights[bins] * graded_map.holders[0, bins])])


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
