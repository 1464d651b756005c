"""The graded map's answer, in words and pictures: which colours mark melanoma, and how far to trust that."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from melanalysis.colour.graded_bins import PARTS
from melanalysis.colour.key_colours import KeyColour
from melanalysis.colour.standard_skin import seen_on
from melanalysis.dashboard import components
from melanalysis.dashboard.choices import remember
from melanalysis.dashboard.colour_map.sources import MapSource
from melanalysis.dashboard.frame import PAGES, answer
from melanalysis.dashboard.gallery import open_lesion, show_opened
from melanalysis.dashboard.study import Study
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.targets import MELANOMA
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.bin_evidence import examples_of, lesions_showing
from melanalysis.evaluation.comparison import auc_gain
from melanalysis.evaluation.starter_maps import starter_record
from melanalysis.features import overlays
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.drawing import data_url
from melanalysis.models.starters import STARTERS, TITLES
from melanalysis.reporting import colours as words
from melanalysis.reporting import results
from melanalysis.reporting.figures.heat_maps import with_colour_ringed
from melanalysis.reporting.figures.style import hex_colour

CHOSEN = "chosen-colour"
"""The control that holds a key colour's name, or a bin's number."""
_GROUND = (-9, 1, 2)
"""In a card's diagram, the rest of the lesion is this faint tan, as L*, a* and b* less the skin's."""


def graded_answer(source: MapSource) -> None:
    """The sentence, how far to trust it, and a card for each colour that it names."""
    answer(words.colours_sentence(source.graded_map, "**", brief=True))
    trust = st.container()

    def open_on_map(name: str) -> None:
        remember(CHOSEN, name)
        remember("graded-part", PARTS[key_colours(source)[name].parts[0]])
        st.session_state["leaving-for"] = "Colour map"

    cards(source, None, open_on_map)
    if page := st.session_state.pop("leaving-for", None):
        st.switch_page(PAGES[page][0])
    with trust:
        trust_line(source, "graded")


def comparison(source: MapSource) -> None:
    """One line on the two maps."""
    if source.starter and not source.is_usual:
        return
    if source.starter:
        record = starter_record(source.starter)
        st.markdown(words.comparison_sentence(record.auc, record.paper_auc, record.gain))
        return
    try:
        graded, paper = source.study.evaluation_of("graded"), source.study.evaluation_of("colour")
    except MelanalysisError:
        st.caption("There are too few lesions to compare the two maps on held-out ones.")
        return
    st.markdown(words.comparison_sentence(graded.auc, paper.auc, auc_gain(graded, paper)))


def trust_line(source: MapSource, model: str, *notes: str) -> None:
    """How the "graded" map, or the paper's "colour" map, does on lesions that it has not seen. It opens its details."""
    subject, caution = "colour alone" if model == "graded" else "the paper's map", ""
    details = "Expect less in another clinic."
    if source.starter:
        record = starter_record(source.starter)
        auc = record.paper_auc if model != "graded" else record.auc if source.is_usual else source.starter_auc
        if model == "graded" and source.is_usual:
            details = f"Trained without {record.elsewhere} and tested on it, its AUC fell to {record.auc_elsewhere}."
    else:
        try:
            evaluation = source.study.evaluation_of(model)
        except MelanalysisError:
            st.container(key="trust").markdown(":orange[Too few lesions to test this map: do not rely on it.]")
            return
        auc, caution = evaluation.auc, results.warning(evaluation)
        if not source.study.settings.split_by_group:
            details += " Other photographs of the same lesions were trained on, which flatters this."
    whose = (
        f"The {TITLES[source.starter].lower()}'s colours alone, on real lesions: held-out"
        if source.starter
        else "Held-out"
    )
    with st.container(horizontal=True, vertical_alignment="center", key="trust"):
        st.markdown(f"{whose} AUC **{auc}**{f' :orange[{caution}]' if caution else ''}", width="content")
        # Testing the other map takes seconds, so it is done only for someone who looks.
        with (popover := st.popover("Details", type="tertiary", on_change="rerun" if notes else "ignore")):
            target = source.target if model == "graded" else MELANOMA
            st.markdown(f"{words.trust_sentence(auc, source.others, '**', subject, target)} {details}")
            for note in filter(None, (origin(source), words.NAMING_NOTE if model == "graded" else "", *notes)):
                st.caption(note)
            if popover.open:
                comparison(source)


def origin(source: MapSource) -> str:
    if not source.starter:
        return ""
    cases, others = source.graded_map.lesions
    return (
        f"The starter's map, from real {STARTERS[source.starter]} photographs of {cases:,} {source.target.many} and "
        f"{others:,} other lesions ({starter_record(source.starter).collections}), which do not come with it."
    )


def key_colours(source: MapSource) -> dict[str, KeyColour]:
    return {f"{key.name} {key.where}": key for key in words.leading_colours(source.graded_map)}


def cards(source: MapSource, chosen: str | None, pick: Callable[[str], None], as_list: bool = False) -> None:
    """A card for each key colour, of which the ``chosen`` one is lit."""
    data = {
        "cards": [_card(source, name, key, source.skin) for name, key in key_colours(source).items()],
        "classes": [source.target.many, words.other_side(source.graded_map)],
        "chosen": chosen,
        "asList": as_list,
    }
    if data["cards"]:
        components.mount("key_colours", "key-colours", data, opened=partial(open_lesion, "key-colours"), picked=pick)
        show_opened(source.study, "key-colours")


def _card(source: MapSource, name: str, key: KeyColour, skin: tuple[float, ...]) -> dict[str, Any]:
    card = {
        "id": name,
        "name": key.name.capitalize(),
        "where": key.where,
        "raises": key.raises,
        "parts": [PARTS[part] for part in key.parts],
        "colour": hex_colour(seen_on(key.colour, skin)),
        "ground": hex_colour(seen_on(_GROUND, skin)),
        "skin": hex_colour(skin),
        "rates": key.rates,
        "evidence": words.evidence_sentence(key, source.graded_map, source.others),
    }
    if source.starter:
        return card | {"examples": []}
    showing, named_on, target = lesions_of(source.study, key), source.graded_map.skin, source.target
    examples = source.study.analysis(
        ("examples", key), lambda _: [_example(lesion, key) for lesion in examples_of(key, showing, named_on, target)]
    )
    return card | {"examples": examples}


def lesions_of(study: Study, key: KeyColour) -> list[tuple[MeasuredLesion, float]]:
    lesions = study.cohort.lesions
    return study.analysis(("showing", key), lambda _: lesions_showing(lesions, key.bins, key.cover))


def _example(lesion: MeasuredLesion, key: KeyColour) -> dict[str, str]:
    view = lesion.view()
    picture = overlays.cropped_to_lesion(with_colour_ringed(overlays.tile(view, 320), lesion, view, key.bins), view)
    title = f"{NAMES[lesion.diagnosis or '']}, with {key.name} ringed in yellow"
    return {"id": lesion.id, "picture": data_url(picture), "title": title}
