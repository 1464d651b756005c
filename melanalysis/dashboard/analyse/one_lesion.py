"""One lesion's verdict, and what drove its score."""

from dataclasses import replace
from typing import cast

import pandas as pd
import streamlit as st
from PIL import Image, ImageOps

from melanalysis import api
from melanalysis.dashboard import writing
from melanalysis.dashboard.analyse.photographs import Batch, model_key
from melanalysis.dashboard.border_editor import border_editor
from melanalysis.dashboard.choices import choose_model, chosen
from melanalysis.dashboard.colour_map.graded import part_picker
from melanalysis.dashboard.components import plot
from melanalysis.dashboard.frame import answer, link, tabbed
from melanalysis.dashboard.gallery import gallery
from melanalysis.dashboard.models import offer_network, title_to_keep
from melanalysis.dashboard.pixel_reader import heat_map_reader, melanoma_colour_reader
from melanalysis.dashboard.reporting import offer_notebook
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.datasets import edits
from melanalysis.datasets.dataset import BOTH
from melanalysis.datasets.removing import restricted
from melanalysis.datasets.targets import TARGETS
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.likeness import most_similar
from melanalysis.features import overlays
from melanalysis.features.clinical import CLINICAL_FEATURES
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.borders import Border
from melanalysis.imaging.lesion import Lesion
from melanalysis.models.predicting import Assessment
from melanalysis.models.starters import STARTERS, TITLES, apparent_kind
from melanalysis.models.trained import TrainedModel
from melanalysis.models.verdicts import Verdict, verdicts
from melanalysis.reporting import verdicts as words
from melanalysis.reporting.figures.decisions import contributions_figure, placed_in_map, placing_figure
from melanalysis.reporting.figures.graded_space import graded_figure
from melanalysis.reporting.figures.heat_maps import HeatMap
from melanalysis.reporting.notebooks import photo_notebook


def one_lesion(study: Study, batch: Batch, model: TrainedModel, assessment: Assessment) -> None:
    lesion, score = assessment.measured, assessment.score
    if lesion is None or score is None:
        answer(f"**No score.** {assessment.problem}")
        _correction(study, batch, assessment.lesion)
        return
    left, right = st.columns([2, 3], gap="medium")
    with left.container(key="analysed"):
        picture = st.empty()
        about = "Check that it is on the lesion you mean."
        outlined = st.toggle(
            "Automatic border" if lesion.automatic else "Your border", bool(assessment.doubt), help=about
        )
        shown = lesion.picture(560) if outlined else ImageOps.contain(lesion.read_photograph(), (800, 800))
        picture.image(shown, width="stretch", alt="The photograph")
    (verdict,) = verdicts(model, [assessment], chosen().plan.budget)
    with right:
        _verdict(study, model, assessment, lesion, verdict)
        if model.kind == BOTH:
            st.image(
                lesion.other_kind[0].picture(400),
                "The score is the mean of both photographs'.",
                width=260,
                alt="Its dermoscopic photograph",
            )
    parts = {
        "Why": lambda _: _reasons(verdict, lesion),
        "Correct the border": lambda _: _correction(study, batch, lesion),
    }
    if study.dataset.has_photographs:
        parts["Similar lesions"] = lambda _: _alike(study, lesion)
    if model.graded_map or model.scorer.colour_map:
        parts["Its colours in 3D"] = lambda _: _colours_in_3d(model, lesion)
    tabbed(study, parts, "view-of-photo")
    if not batch.is_stored:
        _keeping(study, batch, model, lesion)


def _verdict(
    study: Study, model: TrainedModel, assessment: Assessment, lesion: MeasuredLesion, verdict: Verdict
) -> None:
    answer(f"**{verdict.words}.**\n\n{words.likeliest_sentence(model, assessment)}")
    st.markdown(words.CAUTION)
    cautions = [f"**Doubtful.** {assessment.doubt}"] if assessment.doubt else []
    if model.trained_on.among([lesion])[0]:
        cautions.append("The model was trained on this very photograph.")
    if model.kind in STARTERS.values() and (kind := apparent_kind(lesion)) not in ("", model.kind):
        cautions.append(f"This looks like a {kind} photograph. If so, choose that kind's model.")
    for caution in cautions:
        st.warning(caution)
    score, name = cast(float, verdict.score), TARGETS[verdict.model.target].one.capitalize()
    with st.popover(f"{name} score {score:z.2f}".replace("-", "−"), type="tertiary"):
        st.markdown(plain(words.threshold_sentence(verdict.model, score, verdict.rule)))
    if model.threshold is None:
        _setting_a_threshold(study, model)
    offer_network(model_key(study), model.kind, choose_model)


def _setting_a_threshold(study: Study, model: TrainedModel) -> None:
    dataset, settings, rule = study.dataset, study.settings, chosen().plan.budget
    if not dataset.has_photographs or dataset.synthetic or dataset.kind not in ("", model.kind):
        link("Data", "Set a threshold on your own photographs")
        return
    if 2 * study.analysis(
        ("seen", model.scorer.identity), lambda _: sum(model.trained_on.among(dataset.lesions))
    ) > len(dataset):
        return  # a threshold cannot be set on what the model learned from
    if st.button(f"Set a threshold on “{plain(study.name)}”", help=f"For {rule}, which the Thresholds page changes."):
        st.session_state["setting-threshold"] = True
    if st.session_state.get("setting-threshold"):
        try:
            done = study.analysis(
                ("threshold", model.scorer.identity, rule),
                lambda report: api.train_model(dataset, model, settings, rule=rule, progress=report),
            )
        except MelanalysisError as error:
            st.warning(plain(error))
            del st.session_state["setting-threshold"]
            return
        writing.keeping_model(done, title_to_keep(done, study.name)).carry_out()
        del st.session_state["setting-threshold"]
        st.rerun()


def _reasons(verdict: Verdict, lesion: MeasuredLesion) -> None:
    model, score = verdict.model, cast(float, verdict.score)
    if lesion.settings.measuring() != model.settings.measuring():  # the starter flagged it, and measures otherwise
        lesion = cast(MeasuredLesion, model.assess([lesion])[0].measured)
    explanation, (left, right) = (
        model.scorer.explain(lesion),
        st.container(key="ma-stacks").columns([2, 3], gap="medium"),
    )
    with left:
        _overlay(model, lesion, overlays.close_up(lesion.read_photograph(), lesion.view()))
    with right:
        if explanation is not None:
            st.markdown("**What drove it**, in points that add up to the score")
            plot(contributions_figure(explanation, model.synthetic), "contributions")
            st.caption("A score of 0 leans neither way; it is no probability.")
        plot(placing_figure(model, score), "placing")
    if explanation is not None and "rank" in explanation:
        _feature_table(explanation)


def _overlay(model: TrainedModel, lesion: MeasuredLesion, picture: Image.Image) -> None:
    if heat_map := HeatMap.of_score(model.scorer, lesion, lesion.view()):
        heat_map_reader(heat_map, picture)
        st.caption(f"Its mix of colours gives {heat_map.score:+.2f} of the score's points.")
    elif model.scorer.colour_map:
        melanoma_colour_reader(lesion, model.scorer.colour_map, picture)
    else:
        st.image(overlays.with_skin_sample(picture, lesion.view()), alt="The skin that was sampled")


def _feature_table(explanation: pd.DataFrame) -> None:
    columns = {
        "feature": st.column_config.TextColumn("Feature"),
        "points": st.column_config.NumberColumn("Points", format="%+.2f"),
        "rank": st.column_config.ProgressColumn("Rank among training lesions", format="%.0f", max_value=100),
        "heading": st.column_config.TextColumn("Heading"),
    }
    table = explanation.sort_values("points", key=abs, ascending=False).assign(rank=100 * explanation["rank"])
    st.expander("Feature by feature").dataframe(table[list(columns)], hide_index=True, column_config=columns)


def _alike(study: Study, lesion: MeasuredLesion) -> None:
    known = [*study.cohort.lesions, *study.cohort.set_aside]
    study.analysis("clinical features", lambda report: len(CLINICAL_FEATURES.of(known, report)))
    st.caption(f"The most alike in “{plain(study.name)}”, by shape, colour and texture. Likeness is no diagnosis.")
    gallery(study, most_similar(lesion, known, 12), "similar")


def _colours_in_3d(model: TrainedModel, lesion: MeasuredLesion) -> None:
    if model.graded_map:
        part = part_picker(model.graded_map)
        plot(graded_figure(model.graded_map, part, lesion=lesion.measurement.graded), "placed", view="graded")
        st.caption(
            "This lesion's colours, in the map of the model's own lesions. The larger a bin, the more it covers."
        )
    elif model.scorer.colour_map:
        plot(placed_in_map(model.scorer.colour_map, lesion), "placed", view="paper")


def _correction(study: Study, batch: Batch, lesion: Lesion) -> None:
    def decide(action: str, own: Lesion | None, border: Border) -> None:
        if own:
            st.session_state.update(
                {"photos": batch.dataset.edited(edits.set_border(own, border)), "view-of-photo": "Why"}
            )

    if batch.is_stored:
        st.session_state["editing"] = lesion.id
        link("Borders", "This lesion is stored: correct it under Borders, Any lesion")
    else:
        own = [batch.dataset.by_id[lesion.id]]
        border_editor("photo-border", own, study.settings, decide, lambda _: ("", "Save to score it again."))


def _keeping(study: Study, batch: Batch, model: TrainedModel, lesion: MeasuredLesion) -> None:
    photo, name = replace(restricted(batch.dataset, {lesion.id}), skipped=()), model_key(study)
    with st.container(horizontal=True, vertical_alignment="center"):
        if study.dataset.has_photographs and not (study.dataset.synthetic or photo.synthetic):
            write = writing.adding(study.dataset, photo, lambda there: st.session_state.update({"was-there": there}))
            writing.button(f"Store it in “{plain(study.name)}”", write, icon=":material/save:")
        starter, border = name if name in TITLES else "", lesion.border if photo.edits else None
        offer_notebook("Analyse a photo", lambda: photo_notebook(starter, border, model, lesion, photo.synthetic))
    if there := st.session_state.pop("was-there", None):
        st.info("This photograph is there already. Its border and diagnosis are kept as they are.")
    elif there is not None:
        st.success(f"Stored without a diagnosis, and with {'your' if photo.edits else 'an unreviewed'} border.")
