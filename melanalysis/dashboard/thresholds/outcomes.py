"""The lesions behind the figures: by outcome, and by subgroup."""

from functools import partial

import pandas as pd
import streamlit as st
from PIL import Image

from melanalysis import api
from melanalysis.api import scores_by_part, ways_to_part
from melanalysis.dashboard.choices import kept
from melanalysis.dashboard.frame import download
from melanalysis.dashboard.gallery import Drawing, bordered, gallery, held_out_heat_map, plain_photograph
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.thresholds.explorer import looking_at, sweeps
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.evaluation.held_out import FEW_GROUPS, Evaluation
from melanalysis.features import overlays
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.lesion import Lesion
from melanalysis.models.thresholds import Rule
from melanalysis.reporting.figures.heat_maps import HEAT_LEGEND

_OVERLAYS = {"graded": "Heat map", "colour": "Melanoma colour, in yellow"}


def outcomes(study: Study, evaluation: Evaluation, rule: Rule) -> None:
    scores = evaluation.table(rule)
    title, rows = _selected(evaluation, scores)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"{title}: {len(rows):,}", anchor=False)
        download("Every lesion's score", lambda: scores, "scores", study.dataset.synthetic)
        download(
            "The curves",
            lambda: pd.concat(sweeps(evaluation), names=["rule", None]).droplevel(1),
            "curves",
            study.dataset.synthetic,
        )
    _show(study, evaluation, rows, "outcome-lesions")
    aside = scores[scores["outcome"] == "set aside"].sort_values("score", ascending=False)
    if len(aside):
        flagged = aside.groupby("diagnosis")["above_threshold"].agg(["sum", "size"])
        parts = [
            f"{NAMES[name].lower()}, {found:,} of {total:,} flagged" for name, found, total in flagged.itertuples()
        ]
        st.markdown(f"**Set aside**, and counted in none of the figures above: {'; '.join(parts)}.")
        if st.toggle("Show the lesions set aside"):
            _show(study, evaluation, aside, "aside-lesions")


def by_subgroup(study: Study, evaluation: Evaluation, rule: Rule) -> None:
    ways = study.analysis(("ways", evaluation), lambda _: ways_to_part([x.lesion for x in evaluation.cohort.lesions]))
    by = st.selectbox("Results by", ways, width=280, **kept("subgroup", ways[0], ways))
    table = api.subgroups(evaluation, by, rule)

    def rate(row: pd.Series, name: str, total: str) -> str:
        if not row[total]:
            return "none"
        share = f"{row[name] / row[total]:.0%} ({100 * row[f'{name}_low']:.0f} to {100 * row[f'{name}_high']:.0f})"
        return (
            f"{row[name]:,.0f} of {row[total]:,.0f}: {share}{', too few to judge' if row[total] < FEW_GROUPS else ''}"
        )

    rows = [(part, rate(row, "found", "melanomas"), rate(row, "flagged", "others")) for part, row in table.iterrows()]
    shown = pd.DataFrame(rows, columns=["Part", "Sensitivity (melanomas found)", "False positives (others flagged)"])
    picked = st.dataframe(shown, hide_index=True, on_select="rerun", selection_mode="single-row", key=f"parts-{by}")
    st.caption(
        "Held out, with 95% intervals that take the threshold as fixed. "
        "Tick a row for its lesions. Skin type is only ever what a table records."
    )
    download("These results", lambda: table, "subgroups", study.dataset.synthetic)
    for row in picked["selection"]["rows"][: len(table)]:
        scores = scores_by_part(evaluation, by, rule)
        _show(
            study,
            evaluation,
            scores[scores["part"] == table.index[min(row, len(table) - 1)]].sort_values("score"),
            "part-lesions",
        )


def _selected(evaluation: Evaluation, scores: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """The lesions behind the chosen cell or bar, those furthest on the wrong side first."""
    selection, others = looking_at(), f"{evaluation.cohort.others.capitalize()} lesions"
    if outcome := selection.get("outcome"):
        titles = {"found": "Melanomas found", "missed": "Melanomas missed"}
        titles |= {"flagged": f"{others} flagged", "cleared": f"{others} not flagged"}
        rows = scores[scores["outcome"] == outcome]
        return titles[outcome], rows.sort_values("score", ascending=outcome in ("missed", "cleared"))
    low, high, melanoma = selection["low"], selection["high"], selection["melanoma"]
    compared = scores[scores["outcome"] != "set aside"]
    within = compared["score"].between(low, high, inclusive="both" if high >= compared["score"].max() else "left")
    rows = compared[within & ((compared["diagnosis"] == "melanoma") == melanoma)]
    return f"{'Melanomas' if melanoma else others} scoring {low:.3g} to {high:.3g}", rows.sort_values("score")


def _show(study: Study, evaluation: Evaluation, rows: pd.DataFrame, key: str) -> None:
    name = evaluation.splits[0].scorer.name
    st.caption("Each score against its threshold." if len(rows) else "None, at this threshold.")
    draw: Drawing = bordered
    if len(rows) and name in _OVERLAYS:
        with st.container(horizontal=True, vertical_alignment="center"):
            if not st.toggle(
                _OVERLAYS[name], help="By a map that never saw the lesion.", **kept(f"{key}-marked", True)
            ):
                draw = plain_photograph
            elif name == "graded":
                draw = held_out_heat_map(evaluation)
                st.html(HEAT_LEGEND)
            else:
                draw = partial(_in_yellow, evaluation)
    rows = rows.set_index("id")

    def caption(lesion: Lesion) -> str:
        row = rows.loc[lesion.id]
        return f"{row['score']:.3g}, {'above' if row['above_threshold'] else 'not above'} {row['threshold']:.3g}"

    gallery(study, [study.dataset.by_id[lesion_id] for lesion_id in rows.index.tolist()], key, caption, draw)


def _in_yellow(evaluation: Evaluation, picture: Image.Image, lesion: MeasuredLesion, view: View) -> Image.Image:
    return overlays.with_melanoma_colour(picture, lesion, view, evaluation.scorer_for(lesion).map_)
