"""The lesions behind the figures: by outcome, and by subgroup."""

from functools import partial

import pandas as pd
import streamlit as st
from PIL import Image

from melanalysis import api
from melanalysis.dashboard.choices import kept
from melanalysis.dashboard.components import plot
from melanalysis.dashboard.filtering import arranged
from melanalysis.dashboard.frame import download
from melanalysis.dashboard.gallery import Drawing, bordered, gallery, held_out_heat_map, plain_photograph
from melanalysis.dashboard.held_out.explorer import looking_at, sweeps
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.evaluation.held_out import Evaluation, with_outcome
from melanalysis.evaluation.subgroups import scores_by_part
from melanalysis.features import overlays
from melanalysis.features.cohort import Cohort
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.lesion import Lesion
from melanalysis.models.thresholds import Rule
from melanalysis.reporting.figures.heat_maps import HEAT_LEGEND
from melanalysis.reporting.figures.studies import forest_figure
from melanalysis.reporting.study_results import subgroups_table

_OVERLAYS = {"graded": "Heat map", "colour": "Its suspicious colours, in yellow"}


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
    scored_gallery(study, evaluation, rule, rows, "outcome-lesions")
    aside = scores[scores["outcome"] == "set aside"].sort_values("score", ascending=False)
    if len(aside):
        flagged = aside.groupby("diagnosis")["above_threshold"].agg(["sum", "size"])
        parts = [
            f"{NAMES[name].lower()}, {found:,} of {total:,} flagged" for name, found, total in flagged.itertuples()
        ]
        st.markdown(f"**Set aside**, and counted in none of the figures above: {'; '.join(parts)}.")
        if st.toggle("Show the lesions set aside"):
            scored_gallery(study, evaluation, rule, aside, "aside-lesions")


def subgroups_section(study: Study, evaluation: Evaluation, rule: Rule, by: str) -> None:
    """The sentence, the forest plot, and a table whose rows open their lesions."""
    subgroups = study.analysis(("subgroups", evaluation, rule, by), lambda _: api.by_subgroup(evaluation, by, rule))
    table = subgroups.table
    plot(forest_figure(subgroups), f"forest-{by}")
    st.markdown(plain(str(subgroups).removeprefix("Synthetic data. ").partition(". ")[0].rstrip(".") + "."))
    scale = f" {plain(subgroups.scale)}." if subgroups.scale else ""
    st.caption(f"At {rule}. In brackets, {subgroups.target.many} and other lesions.{scale}")
    with st.expander("The figures. Tick a row for its lesions"):
        st.markdown(plain(subgroups))
        picked = st.dataframe(
            subgroups_table(subgroups),
            hide_index=True,
            on_select="rerun",
            selection_mode="single-row",
            key=f"parts-{by}",
        )
        download(
            "These results",
            lambda: table,
            f"subgroups-{evaluation.tested.variables.titles.index(by)}",
            study.dataset.synthetic,
        )
    for row in picked["selection"]["rows"][: len(table)]:
        scores = scores_by_part(evaluation, by, rule)
        scored_gallery(
            study,
            evaluation,
            rule,
            scores[scores["part"] == table.index[min(row, len(table) - 1)]].sort_values("score"),
            f"part-lesions-{by}",
        )


def _selected(evaluation: Evaluation, scores: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """The lesions behind the chosen cell or bar, those furthest on the wrong side first."""
    selection, cohort = looking_at(), evaluation.cohort
    if outcome := selection.get("outcome"):
        return _outcome_titles(cohort)[outcome], with_outcome(scores, outcome)
    low, high, positive = selection["low"], selection["high"], selection["positive"]
    within = scores["score"].between(low, high, inclusive="both" if high >= evaluation.score_steps(1)[-1] else "left")
    rows = scores[within & (evaluation.scored.positive if positive else evaluation.scored.negative)]
    whose = cohort.target.many if positive else f"{cohort.others} lesions"
    return f"{whose.capitalize()} scoring {low:.3g} to {high:.3g}", rows.sort_values("score")


def _outcome_titles(cohort: Cohort) -> dict[str, str]:
    many, others = cohort.target.many.capitalize(), f"{cohort.others.capitalize()} lesions"
    return {
        "missed": f"{many} missed",
        "flagged": f"{others} flagged",
        "found": f"{many} found",
        "cleared": f"{others} not flagged",
    }


def scored_gallery(study: Study, evaluation: Evaluation, rule: Rule, rows: pd.DataFrame, key: str) -> None:
    if rows.empty:
        st.caption("None, at this threshold.")
        return
    name, rows = evaluation.scorer.name, rows.set_index("id")
    drawings: dict[str, Drawing] = {"colour": partial(_in_yellow, evaluation)}
    if study.dataset.has_photographs and evaluation.scorer.colour_weights(evaluation.tested.lesions[0]) is not None:
        name, drawings = "graded", {"graded": held_out_heat_map(evaluation)}
    with st.container(horizontal=True, vertical_alignment="center"):
        lesions = arranged(
            study, [study.dataset.by_id[own] for own in rows.index.tolist()], key, rows["score"].to_dict()
        )
        about = "By a model that never saw the lesion." if name in drawings else None
        marked = study.dataset.has_photographs and st.toggle(
            _OVERLAYS.get(name, "Border"), help=about, **kept(f"{key}-marked", False)
        )
        if marked and name == "graded":
            st.html(HEAT_LEGEND)
    st.caption(
        f"Each score against its threshold.{f' The filter keeps {len(lesions):,}.' if len(lesions) < len(rows) else ''}"
    )
    draw = drawings.get(name, bordered) if marked else plain_photograph

    def caption(lesion: Lesion) -> str:
        row = rows.loc[lesion.id]
        return f"{row['score']:.3g}, {'above' if row['above_threshold'] else 'not above'} {row['threshold']:.3g}"

    gallery(study, lesions, key, caption, draw, scored=(evaluation, rule))


def _in_yellow(evaluation: Evaluation, picture: Image.Image, lesion: MeasuredLesion, view: View) -> Image.Image:
    return overlays.with_melanoma_colour(picture, lesion, view, evaluation.scorer_for(lesion).map_)
