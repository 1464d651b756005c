"""Lesions as a paged gallery. A tile opens its lesion."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import pandas as pd
import streamlit as st
from PIL import Image

from melanalysis.dashboard import components
from melanalysis.dashboard.lesion_dialog import Scored, show_lesion
from melanalysis.dashboard.study import Study
from melanalysis.datasets.diagnoses import CANCERS, NAMES
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.features import overlays
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion, views
from melanalysis.imaging.drawing import data_url
from melanalysis.imaging.lesion import Lesion
from melanalysis.reporting.figures.heat_maps import HeatMap

T = TypeVar("T")

_MARKS = {"": "none", "melanoma": "melanoma", **dict.fromkeys(CANCERS, "cancer")}

Drawing = Callable[[Image.Image, MeasuredLesion, View], Image.Image]


def paged(items: Sequence[T], size: int, key: str) -> Sequence[T]:
    """Those on the chosen page. If there are several pages, this draws the control that chooses one."""
    pages = math.ceil(len(items) / size)
    number = st.pagination(pages, key=f"{key}-{pages}") if pages > 1 else 1
    return items[(number - 1) * size : number * size]


def bordered(picture: Image.Image, lesion: MeasuredLesion, view: View) -> Image.Image:
    return overlays.with_border(picture, view)


def plain_photograph(picture: Image.Image, lesion: MeasuredLesion, view: View) -> Image.Image:
    return picture


def with_skin_sample(picture: Image.Image, lesion: MeasuredLesion, view: View) -> Image.Image:
    return overlays.with_skin_sample(picture, view)


def held_out_heat_map(evaluation: Evaluation) -> Drawing:
    """Draws the points of each lesion's colours, under the scorer that never saw it."""

    def draw(picture: Image.Image, lesion: MeasuredLesion, view: View) -> Image.Image:
        heat_map = HeatMap.of_score(evaluation.scorer_for(lesion), lesion, view)
        return heat_map.over(picture) if heat_map else picture

    return draw


def file_name(lesion: Lesion) -> str:
    return lesion.name.rpartition("/")[2]


def gallery(
    study: Study,
    lesions: Sequence[Lesion],
    key: str,
    caption: Callable[[Lesion], str] = file_name,
    draw: Drawing = bordered,
    page_size: int = 12,
    drawn_for: Hashable = None,
    scored: Scored | None = None,
) -> None:
    """Only the page on show is drawn. The paging starts again when the lesions change.

    ``drawn_for`` is all that ``draw`` depends on. If it is given, the pictures are kept while it stays the same.
    A lesion opens with the result that ``scored`` it, if there is one.
    """
    tiles = st.container()
    shown = paged(lesions, page_size, f"{key}-page-{hash((len(lesions), *(lesion.id for lesion in lesions[:50])))}")
    with tiles:
        if study.dataset.has_photographs:
            _tiles(study, shown, key, caption, draw, drawn_for)
        else:
            _rows(study, shown, key, caption)
    show_opened(study, key, {lesion.id: caption(lesion) for lesion in shown if caption is not file_name}, scored)


def _rows(study: Study, shown: Sequence[Lesion], key: str, caption: Callable[[Lesion], str]) -> None:
    """Without photographs, the lesions are their rows of the table."""

    def picked() -> None:
        for row in st.session_state[selection]["selection"]["rows"]:
            open_lesion(key, shown[row].id)

    table = pd.DataFrame([study.dataset.rows[lesion.id] for lesion in shown])
    ours = {"Lesion": [x.image for x in shown], "Read as": [NAMES.get(x.diagnosis or "", "") for x in shown]}
    ours |= {} if (notes := list(map(caption, shown))) == list(map(file_name, shown)) else {"Note": notes}
    table = pd.DataFrame(ours).join(table.rename(columns={title: f"{title} (table)" for title in ours}))
    selection = f"{key}-rows-{hash((*ours['Lesion'], st.session_state.get('opened')))}"
    st.dataframe(table, hide_index=True, key=selection, on_select=picked, selection_mode="single-row", height="content")


def _tiles(
    study: Study,
    shown: Sequence[Lesion],
    key: str,
    caption: Callable[[Lesion], str],
    draw: Drawing,
    drawn_for: Hashable,
) -> None:
    wanted = (study.name, study.revision, study.settings, drawn_for, [lesion.id for lesion in shown])
    kept, pictures = st.session_state.get(f"{key}-pictures", (None, []))
    if kept != wanted:
        pictures = _pictures(study, shown, draw)
        if drawn_for is not None:
            st.session_state[f"{key}-pictures"] = wanted, pictures
    cards = [
        {
            "id": lesion.id,
            "picture": picture,
            "title": NAMES.get(lesion.diagnosis or "", "No diagnosis"),
            "kind": _MARKS.get(lesion.diagnosis or "", "other"),
            "caption": caption(lesion),
            "name": lesion.name,
            "automatic": lesion.automatic,
        }
        for lesion, picture in zip(shown, pictures, strict=True)
    ]
    data = {"cards": cards, "synthetic": study.dataset.synthetic}
    components.mount("gallery", key, data, opened=lambda sent: open_lesion(key, sent))


def _pictures(study: Study, lesions: Sequence[Lesion], draw: Drawing) -> list[str]:
    measured = [study.measured[lesion.id] for lesion in lesions if lesion.id in study.measured]
    drawn = {x.id: draw(overlays.tile(view), x, view) for x, view in zip(measured, views(measured), strict=True)}
    return [data_url(drawn.get(lesion.id) or _unmeasured(lesion)) for lesion in lesions]


def _unmeasured(lesion: Lesion) -> Image.Image:
    try:
        return lesion.picture(overlays.TILE)
    except MelanalysisError:  # its file is damaged, which Skipped and the lesion itself say
        return Image.new("RGB", (overlays.TILE,) * 2, "grey")


def open_lesion(key: str, lesion_id: str) -> None:
    st.session_state["opened"] = key, lesion_id


def show_opened(study: Study, key: str, remarks: dict[str, str] | None = None, scored: Scored | None = None) -> None:
    """The lesion that was opened from this part of the page. It stays open until the user closes it."""
    origin, lesion_id = st.session_state.get("opened") or (None, "")
    if origin == key and lesion_id in study.dataset.by_id:
        show_lesion(study, lesion_id, (remarks or {}).get(lesion_id, ""), scored)
