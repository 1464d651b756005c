"""The graded map's answer, in words and pictures: which colours mark melanoma, and how far to trust that."""

from functools import partial
from typing import Any

import streamlit as st

from melanalysis.colour.graded_bins import PARTS
from melanalysis.colour.key_colours import KeyColour
from melanalysis.colour.standard_skin import seen_on
from melanalysis.dashboard import components
from melanalysis.dashboard.colour_map.lesions import lesions_with
from melanalysis.dashboard.colour_map.sources import MapSource
from melanalysis.dashboard.frame import answer, fragment
from melanalysis.dashboard.gallery import open_lesion, show_opened
from melanalysis.dashboard.study import Study
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.bin_evidence import examples_of, lesions_showing
from melanalysis.evaluation.comparison import auc_gain
from melanalysis.evaluation.starter_maps import starter_record
from melanalysis.features import overlays
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.drawing import data_url
from melanalysis.models.starters import STARTERS
from melanalysis.reporting import colours as words
from melanalysis.reporting import results
from melanalysis.reporting.figures.heat_maps import with_colour_ringed
from melanalysis.reporting.figures.style import hex_colour

_GROUND = (-9, 1, 2)
"""In a card's diagram, the rest of the lesion is this faint tan, as L*, a* and b* less the skin's."""


def graded_answer(source: MapSource) -> None:
    """The sentence, how far to trust it, and a card for each colour that it names."""
    graded_map = source.graded_map
    answer(words.colours_sentence(graded_map, "**"))
    trust = st.container(key="trust")
    _cards(source.study, source, source.skin)
    st.caption(f"{origin(source)} {words.NAMING_NOTE}")
    with trust:
        trust_line(source, "graded")


def comparison(source: MapSource) -> None:
    """One line on the two maps. The page does not wait for it."""
    if source.starter and not source.is_usual:
        return
    if source.starter:
        record = starter_record(source.starter)
        st.markdown(words.comparison_sentence(record.auc, record.paper_auc, record.gain))
        return
    try:
        graded, paper = source.study.evaluation_of("graded"), source.study.evaluation_if_ready("colour")
    except MelanalysisError:
        st.caption("There are too few lesions to compare the two maps on held-out ones.")
        return
    if paper:
        st.markdown(words.comparison_sentence(graded.auc, paper.auc, auc_gain(graded, paper)))


def trust_line(source: MapSource, model: str) -> None:
    """How the "graded" map, or the paper's "colour" map, does on lesions that it has not seen."""
    subject = "colour alone" if model == "graded" else "the paper's map"
    if source.starter:
        record = starter_record(source.starter)
        if model != "graded":
            st.markdown(words.trust_sentence(record.paper_auc, source.others, "**", subject))
            return
        if not source.is_usual:
            sentence = words.trust_sentence(source.starter_auc, source.others, "**", target=source.target)
            st.markdown(f"{sentence} Expect less in another clinic.")
            return
        st.markdown(
            f"{words.trust_sentence(record.auc, source.others, '**')} "
            f"Trained without {record.elsewhere} and tested on it, "
            f"it fell to **{100 * record.auc_elsewhere.value:.0f} in 100** {words.auc_phrase(record.auc_elsewhere)}."
        )
        return
    try:
        evaluation = source.study.evaluation_of(model)
    except MelanalysisError:
        st.markdown(":orange[There are too few lesions to test this map, so do not rely on it.]")
        return
    caution = (
        f":orange[{results.warning(evaluation)}]" if results.warning(evaluation) else "Expect less in another clinic."
    )
    if not source.study.settings.split_by_group:
        caution += " :orange[Other photographs of the same lesions were trained on, which flatters this.]"
    st.markdown(
        f"{words.trust_sentence(evaluation.auc, source.others, '**', subject, evaluation.cohort.target)} {caution}"
    )


def origin(source: MapSource) -> str:
    if not source.starter:
        return str(source.study.cohort)
    cases, others = source.graded_map.lesions
    return (
        f"The starter's map, from real {STARTERS[source.starter]} photographs of {cases:,} {source.target.many} and "
        f"{others:,} other lesions ({starter_record(source.starter).collections}), which do not come with it."
    )


@fragment
def _cards(study: Study, source: MapSource, skin: tuple[float, ...]) -> None:
    keys = {f"{key.name} {key.where}": key for key in words.leading_colours(source.graded_map)}
    if not keys:
        return
    chosen = st.session_state.get("key-colour")

    def pick(name: str) -> None:
        st.session_state["key-colour"] = None if name == chosen else name

    data = {"cards": [_card(source, name, key, skin) for name, key in keys.items()], "chosen": chosen}
    components.mount("key_colours", "key-colours", data, opened=partial(open_lesion, "key-colours"), picked=pick)
    show_opened(study, "key-colours")
    if chosen in keys and not source.starter:
        key = keys[chosen]
        st.markdown(f"**{chosen.capitalize()}.** {words.evidence_sentence(key, source.graded_map, source.others)}")
        ringed = partial(with_colour_ringed, bins=key.bins)
        lesions_with(source, "key-lesions", _showing(study, key), words.place_of(key), ringed, key)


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
        "shown": f"Covers {key.cover:.0%} or more of {words.place_of(key)} in",
        "bars": [
            {"label": f"{share:.0%} of {kind}", "share": share}
            for share, kind in zip(key.rates, (source.target.many, words.other_side(source.graded_map)), strict=True)
        ],
        "contrary": words.contrary_note(key, source.graded_map),
        "evidence": words.evidence_sentence(key, source.graded_map, source.others),
    }
    if source.starter:
        return card | {"examples": [], "more": ""}
    showing, named_on, target = _showing(source.study, key), source.graded_map.skin, source.target
    examples = source.study.analysis(
        ("examples", key), lambda _: [_example(lesion, key) for lesion in examples_of(key, showing, named_on, target)]
    )
    return card | {"examples": examples, "more": f"All {len(showing):,} lesions with it"}


def _showing(study: Study, key: KeyColour) -> list[tuple[MeasuredLesion, float]]:
    lesions = study.cohort.lesions
    return study.analysis(("showing", key), lambda _: lesions_showing(lesions, key.bins, key.cover))


def _example(lesion: MeasuredLesion, key: KeyColour) -> dict[str, str]:
    view = lesion.view()
    picture = overlays.cropped_to_lesion(with_colour_ringed(overlays.tile(view, 320), lesion, view, key.bins), view)
    title = f"{NAMES[lesion.diagnosis or '']}, with {key.name} ringed in yellow"
    return {"id": lesion.id, "picture": data_url(picture), "title": title}
