"""One lesion, close up, with what was measured in it."""

from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st
from PIL import Image

from melanalysis.dashboard import writing
from melanalysis.dashboard.editing import lesion_controls
from melanalysis.dashboard.frame import PAGES, explained
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.datasets import edits
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.table import Row
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.features import feature_pictures, overlays
from melanalysis.features.catalogue import FEATURES, FROM_MAP, MEASURED
from melanalysis.features.map_features import map_features
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.features.shape import Shape
from melanalysis.imaging.lesion import Lesion
from melanalysis.models.thresholds import Rule
from melanalysis.reporting.figures.heat_maps import HEAT_LEGEND, HeatMap

Scored = tuple[Evaluation, Rule]


def _close() -> None:
    st.session_state["opened"] = None


@st.dialog("Lesion", width="large", on_dismiss=_close)
def show_lesion(study: Study, lesion_id: str, remark: str, scored: Scored | None) -> None:
    with explained():
        # An edit ends the dialog and redraws the page, whose figures it changes.
        if not study.is_current or "failure" in st.session_state:
            _close()
            st.rerun()
        lesion = study.dataset.by_id[lesion_id]
        with st.container(horizontal=True, vertical_alignment="bottom"):
            lesion_controls(study.dataset, lesion)
            if study.dataset.has_photographs and st.button("Edit the border", icon=":material/gesture:"):
                st.session_state.update({"editing": lesion_id, "view-of-borders": "Any lesion"})
                st.switch_page(PAGES["Borders"][0])
            tags = [tag for tag in study.dataset.tags if study.dataset.rows[lesion_id][f"tag: {tag}"] == "yes"]
            st.multiselect(
                "Tags",
                list(study.dataset.tags),
                tags,
                accept_new_options=True,
                placeholder="Such as hair, or glare",
                help="Each tag becomes a column, to filter, sort or compare by.",
                width=300,
                **writing.control(
                    ("tags", study.dataset.key, lesion_id),
                    tags,
                    lambda new: writing.editing(
                        study.dataset, *(edits.set_tags(x.id, new) for x in (lesion, *lesion.other_kind))
                    ),
                ),
            )
            st.caption("Edits can be undone on the Data page.")
        if scored:
            remark = _outcome(*scored, lesion_id) or remark
        lesion_details(
            study.of_one_kind if lesion_id in study.of_one_kind.dataset.by_id else study,
            lesion_id,
            remark,
            scored and scored[0],
        )


def _outcome(evaluation: Evaluation, rule: Rule, lesion_id: str) -> str:
    for row in evaluation.table(rule).query("id == @lesion_id").itertuples():
        side = "above" if row.above_threshold else "not above"
        return f"{evaluation.title}: {row.score:.3g}, {side} {row.threshold:.3g}"
    return ""


def lesion_details(study: Study, lesion_id: str, remark: str = "", evaluation: Evaluation | None = None) -> None:
    lesion = study.dataset.by_id[lesion_id]
    name = NAMES.get(lesion.diagnosis or "", "No diagnosis")
    label = f" (“{plain(lesion.label)}” in the files)" if lesion.label and lesion.label != lesion.diagnosis else ""
    badges = " :orange-badge[Synthetic]" if study.dataset.synthetic else ""
    badges += " :blue-badge[Automatic border]" if lesion.automatic else ""
    st.markdown(f"**{name}**{label} · {plain(lesion.name)}{f' · **{plain(remark)}**' if remark else ''}{badges}")
    if not study.dataset.has_photographs:
        _cells(st, study.dataset.rows[lesion_id])
    elif lesion_id in study.measured:
        _record(lesion, study.dataset.rows[lesion_id])
        _measured(study, study.measured[lesion_id], evaluation)
    else:
        _record(lesion, study.dataset.rows[lesion_id])
        st.image(lesion.picture(720), alt=name)
        st.caption(" ".join(plain(skip.reason) for skip in study.cohort.skipped if skip.file == lesion.name))
    grouped = {x.id: x for x in study.dataset} | study.measured
    group = grouped.get(lesion_id, lesion).group
    if siblings := [other.name for key, other in grouped.items() if other.group == group and key != lesion_id]:
        st.caption(f"Kept together, as one patient's, with {plain(', '.join(siblings[:8]))}.")


def _record(lesion: Lesion, recorded: Row) -> None:
    """Its photographs as they are, beside its row in the label tables."""
    if not (any(recorded.values()) or lesion.other_kind):
        return
    first, second, row = st.columns([1, 1, 1] if lesion.other_kind else [1, 0.001, 2])
    for place, own in zip((first, second), (lesion, *lesion.other_kind), strict=False):
        photograph = own.read_photograph()
        photograph.thumbnail((720, 720))
        place.image(photograph, width="stretch", alt="The whole photograph")
        place.caption(
            "The whole photograph."
            if own is lesion
            else f"Its other photograph, {plain(own.image.rpartition('/')[2])}."
        )
    _cells(row, recorded)


def _cells(place: Any, recorded: Row) -> None:
    if cells := [(title, cell) for title, cell in recorded.items() if cell]:
        table = pd.DataFrame(
            sorted(cells, key=lambda cell: cell[1] in ("0", "0.0")), columns=["Column", "In the table"]
        )
        place.dataframe(table, hide_index=True, height=min(320, 38 + 35 * len(cells)))


def _measured(study: Study, lesion: MeasuredLesion, evaluation: Evaluation | None) -> None:
    view, measurement, photograph = lesion.view(), lesion.measurement, lesion.read_photograph()
    picture, region = (
        overlays.close_up(photograph, view),
        lesion.region(lesion.settings, photograph),
    )
    shape, values = Shape(region.inside), dict(zip(MEASURED, measurement.features.tolist(), strict=True))
    skin = ", ".join(f"{level:.0f}" for level in measurement.skin)
    robust = " The papers' rule rejected most of it, so this is a robust estimate." if measurement.robust_skin else ""
    colours = [
        (picture, "The photograph."),
        (overlays.with_skin_sample(picture, view), f"**Skin** (hatched): RGB {skin}.{robust}"),
    ]

    def panel(image: Image.Image, code: str, text: str) -> tuple[Image.Image, str]:
        return image, f"**{FEATURES[code].title}: {values[code]:.3g}.** {text}"

    shapes = [
        panel(feature_pictures.with_ellipse(picture, shape), "F1", "The border against its ellipse."),
        panel(feature_pictures.with_fold(picture, shape), "F2", "Yellow does not match across the fold."),
        panel(feature_pictures.with_quadrants(picture, shape, region), "F3", "Yellow is the solid pigment."),
    ]
    legend = ""
    with suppress(MelanalysisError):  # too few lesions for a map
        evaluation = evaluation or study.evaluation_of("graded")
        scored = evaluation.tested.by_id.get(lesion.id, lesion)
        if heat_map := HeatMap.of_score(evaluation.scorer_for(scored), scored, view):
            about = f"**{plain(evaluation.title)}: {heat_map.score:+.1f} points from colour**, held out."
            colours.insert(1, (heat_map.over(picture), about))
            legend = HEAT_LEGEND
        colour_map = study.for_melanoma.evaluation_of("colour").scorer_for(lesion).map_
        values |= dict(zip(FROM_MAP, map_features(colour_map, [lesion])[0].tolist(), strict=True))
        overlay = overlays.with_melanoma_colour(picture, lesion, view, colour_map)
        colours.append(panel(overlay, "F4", "In yellow, by the paper's map, likewise held out."))
        clusters = feature_pictures.with_clusters(
            picture, view.inside, overlays.melanoma_pixels(lesion, view, colour_map)
        )
        shapes.append(panel(clusters, "F6", "Yellow patches, teal specks and edges."))
    rows_of_columns = st.columns(4), st.columns(4)
    for columns, panels in zip(rows_of_columns, (colours, shapes), strict=True):
        for column, (image, caption) in zip(columns, panels, strict=False):
            column.image(image, width="stretch", alt=caption.replace("**", ""))
            column.caption(caption)
    if legend:
        rows_of_columns[0][1].html(legend)
    with st.expander("All its features"):
        rows = [
            (feature.title, f"{values[code]:.4g}", feature.meaning)
            for code, feature in FEATURES.items()
            if code in values
        ]
        st.table(pd.DataFrame(rows, columns=["Feature", "Value", "Meaning"]), hide_index=True, border="horizontal")
