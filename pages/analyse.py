"""Analyse a photo: one photograph's score, and what drove it. Nothing is stored unless the user asks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from melanalysis import api
from melanalysis.dashboard import writing
from melanalysis.dashboard.border_editor import border_editor
from melanalysis.dashboard.choices import bound, choose_model, chosen
from melanalysis.dashboard.colour_map.graded import part_picker
from melanalysis.dashboard.components import plot
from melanalysis.dashboard.frame import answer, page, tabbed
from melanalysis.dashboard.gallery import gallery
from melanalysis.dashboard.models import finished_models, opened_model, title_to_keep
from melanalysis.dashboard.pixel_reader import heat_map_reader, melanoma_colour_reader
from melanalysis.dashboard.reporting import offer_notebook
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.dashboard.writing import attempt
from melanalysis.datasets import edits
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.in_memory import from_file
from melanalysis.datasets.targets import TARGETS
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.likeness import most_similar
from melanalysis.features import overlays
from melanalysis.features.clinical import CLINICAL_FEATURES
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging import borders
from melanalysis.imaging.lesion import Lesion
from melanalysis.models.abcd import AbcdModel
from melanalysis.models.graded import GradedModel
from melanalysis.models.starters import STARTERS, apparent_kind, starter_for
from melanalysis.models.trained import TrainedModel
from melanalysis.reporting.figures.decisions import contributions_figure, placed_in_map, placing_figure
from melanalysis.reporting.figures.graded_space import graded_figure
from melanalysis.reporting.figures.heat_maps import HeatMap
from melanalysis.reporting.notebooks import MODEL_FILE, photo_notebook

EXPECTS = {
    "clinical": "a close-up from an ordinary camera, with skin all around the lesion",
    "dermoscopic": "a picture through a dermatoscope",
    "": "the kind of photograph that it was trained on",
}


def opened(name: str, content: bytes, synthetic: bool = False) -> None:
    """The photograph lives in this browser tab's session alone. Its only edits are corrections of its border."""
    st.session_state["photo"] = replace(from_file(name, content), synthetic=synthetic)


def model_name(study: Study) -> str:
    return chosen().model if chosen().model in finished_models() else starter_for(study.dataset.kind)


def controls(study: Study) -> TrainedModel:
    uploader = f"photograph-{st.session_state.get('photographs-cleared', 0)}"

    def uploaded() -> None:
        st.session_state.pop("photo", None)
        if file := st.session_state[uploader]:
            attempt(lambda: opened(file.name, file.getvalue()))

    def model_uploaded() -> None:
        if file := st.session_state["model-file"]:
            attempt(lambda: writing.keeping_model(TrainedModel.load(file.getvalue()), file.name).carry_out())

    left, right = st.columns(2, gap="medium")
    left.container(key="photograph").file_uploader("Photograph", key=uploader, on_change=uploaded)
    name, titles = model_name(study), finished_models()
    with right, st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Model",
            titles,
            format_func=titles.__getitem__,
            **bound("model", name, choose_model),
        )
        about = st.popover("About")
        about.file_uploader("Open a model file", key="model-file", on_change=model_uploaded)
        if name not in STARTERS:
            with about:
                question = "It goes for good, unless you have downloaded it."
                writing.asking_first("Remove this model…", question, "Remove for good", writing.removing_model(name))
    model = opened_model(name)
    if name not in STARTERS:
        about.download_button("Download this model", model.to_bytes, MODEL_FILE, on_click="ignore")
    about.markdown(plain(repr(model)))
    mark = " :orange-badge[Trained on synthetic data]" if model.synthetic else ""
    right.caption(f"It expects {EXPECTS[model.kind]}.{mark}")
    return model


def _two_figures(score: float) -> str:
    return (f"{score:.0f}" if abs(score) >= 9.95 else f"{score:#.2g}").replace("-", "−")


def clear() -> None:
    """A new key empties the uploader too."""
    st.session_state.pop("photo", None)
    st.session_state["photographs-cleared"] = st.session_state.get("photographs-cleared", 0) + 1


def verdict(study: Study, model: TrainedModel, lesion: MeasuredLesion, score: float) -> None:
    ranks = model.ranks(np.array([score]))[0]
    melanomas, others = np.where(ranks < 1, ranks.clip(0, 0.99), 1)  # 99.6% is not all of them
    answer(
        f"It scores higher than **{others:.0%}** of known other lesions, and {melanomas:.0%} of known "
        f"{TARGETS[model.target].many}. "
        f"Its score is **{_two_figures(score)}**."
    )
    caution = "Melanomas can score low. A low score does not show that a lesion is harmless, and this is no diagnosis."
    if model.trained_on.among([lesion])[0]:
        st.warning("The model was trained on this very photograph, so its score says little.")
    if model.kind and (kind := apparent_kind(lesion)) not in ("", model.kind):
        st.warning(
            f"This looks like a {kind} photograph. If it is, the score means little: choose a model for that kind."
        )
    if model.threshold is not None:
        side = "above" if score > model.threshold else "not above"
        st.markdown(
            f"That is **{side} the threshold** of {model.threshold:.3g}. {plain(model.threshold_note)} {caution}"
        )
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{caution} It has no threshold, as those do not carry over between clinics.", width="stretch")
        rule = chosen().plan.budget
        seen = study.analysis(("seen", model), lambda _: sum(model.trained_on.among(study.dataset.lesions)))
        if 2 * seen > len(study.dataset):
            return  # a threshold cannot be set on what the model learned from
        suits = study.dataset.has_photographs and not study.dataset.synthetic and study.dataset.kind in ("", model.kind)
        hint = (
            "The Thresholds page changes the budget."
            if suits
            else f"Choose a data set of your own {model.kind} photographs first."
        )
        if st.button(f"Set a threshold on “{plain(study.name)}”, for {rule}", help=hint, disabled=not suits):
            st.session_state["setting-threshold"] = True
    if st.session_state.get("setting-threshold"):
        dataset, settings = study.dataset, study.settings
        try:
            done = study.analysis(
                ("threshold", model, rule),
                lambda report: api.train_model(dataset, model, settings, rule=rule, progress=report),
            )
        except MelanalysisError as error:
            st.warning(plain(error))
            del st.session_state["setting-threshold"]
            return
        writing.keeping_model(done, title_to_keep(done, study.name)).carry_out()
        del st.session_state["setting-threshold"]
        st.rerun()


def doubt(lesion: Lesion, reason: str) -> None:
    """Above the score, and with the border in view, so that the score is not read without it."""
    picture, words = st.columns([1, 3], vertical_alignment="center")
    picture.image(lesion.picture(260))
    advice = " Under **Correct the border**, move it, or save it if it is right." if lesion.unreviewed else ""
    words.warning(f"**This score is doubtful.** {reason}{advice}")


def results(study: Study, photo: Dataset, model: TrainedModel) -> None:
    (assessment,) = model.assess(photo)
    if assessment.measured is None or assessment.score is None:
        answer(f"**No score.** {assessment.problem}")
        correction(study, photo)
        return
    lesion, score = assessment.measured, assessment.score
    explanation = model.scorer.explain(lesion)
    if assessment.doubt:
        doubt(lesion, assessment.doubt)
    verdict(study, model, lesion, score)

    def overview(study: Study) -> None:
        left, right = st.columns([2, 3], gap="medium")
        with left:
            overlay(model, lesion)
            whole = "Automatic border: check that it is on the lesion you mean." if lesion.automatic else "Your border."
            st.image(lesion.picture(), whole, width="stretch")
        with right:
            plot(placing_figure(model, score), "placing")
            if explanation is not None:
                st.markdown("**What drove it**, in points that add up to the score")
                plot(contributions_figure(explanation, model.synthetic), "contributions")
                st.caption("A score of 0 leans neither way; it is no probability.")
        if explanation is not None and isinstance(model.scorer, AbcdModel):
            right.caption(
                "The starting point is the same for every lesion. The surrounding skin's grain also hints at the "
                "lesion's size."
            )
            feature_table(explanation)

    def alike(study: Study) -> None:
        known = [*study.cohort.lesions, *study.cohort.set_aside]
        study.analysis("clinical features", lambda report: len(CLINICAL_FEATURES.of(known, report)))
        st.caption(f"The most alike in “{plain(study.name)}”, by shape, colour and texture. Likeness is no diagnosis.")
        gallery(study, list(most_similar(lesion, known, 12)), "similar")

    parts = {"Score": overview, "Correct the border": lambda study: correction(study, photo)}
    if study.dataset.has_photographs:
        parts["Similar lesions"] = alike
    if model.graded_map or model.scorer.colour_map:
        parts["Its colours in 3D"] = lambda study: colours_in_3d(model, lesion)
    tabbed(study, parts, "view-of-photo")
    with st.container(horizontal=True, vertical_alignment="center"):
        if study.dataset.has_photographs and not (study.dataset.synthetic or photo.synthetic):
            write = writing.adding(study.dataset, photo, lambda there: st.session_state.update({"was-there": there}))
            writing.button(f"Store it in “{plain(study.name)}”", write, icon=":material/save:")
        as_notebook(study, photo, model)
    if there := st.session_state.pop("was-there", None):
        st.info("This photograph is there already. Its border and diagnosis are kept as they are.")
    elif there is not None:
        st.success(f"Stored without a diagnosis, and with {'your' if photo.edits else 'an unreviewed'} border.")


def overlay(model: TrainedModel, lesion: MeasuredLesion) -> None:
    view = lesion.view()
    picture = overlays.close_up(lesion.read_photograph(), view)
    if model.graded_map:
        heat_map = HeatMap.of(model.graded_map, lesion, view)
        heat_map_reader(heat_map, model.graded_map, picture)
        if not isinstance(model.scorer, GradedModel):
            st.caption(
                f"The heat map is of a second score, by colour alone: {heat_map.score:+.1f} points. "
                f"The {model.scorer.title} does not use it."
            )
    elif model.scorer.colour_map:
        melanoma_colour_reader(lesion, model.scorer.colour_map, picture)
    else:
        st.image(overlays.with_skin_sample(picture, view))


def colours_in_3d(model: TrainedModel, lesion: MeasuredLesion) -> None:
    if model.graded_map:
        part = part_picker(model.graded_map)
        plot(graded_figure(model.graded_map, part, lesion=lesion.measurement.graded), "placed", view="graded")
        st.caption(
            "This lesion's own colours, by their weight in the graded map. The larger a bin, the more it covers."
        )
    elif model.scorer.colour_map:
        plot(placed_in_map(model.scorer.colour_map, lesion), "placed", view="paper")


def feature_table(explanation: pd.DataFrame) -> None:
    columns = {
        "feature": st.column_config.TextColumn("Feature"),
        "points": st.column_config.NumberColumn("Points", format="%+.2f"),
        "rank": st.column_config.ProgressColumn("Rank among training lesions", format="%.0f%%", max_value=100),
        "heading": st.column_config.TextColumn("Heading"),
    }
    table = explanation.sort_values("points", key=abs, ascending=False).assign(rank=100 * explanation["rank"])
    st.expander("Feature by feature").dataframe(table[list(columns)], hide_index=True, column_config=columns)


def as_notebook(study: Study, photo: Dataset, model: TrainedModel) -> None:
    starter = name if (name := model_name(study)) in STARTERS else ""
    border = photo[0].border if photo.edits else None
    explained, graded = isinstance(model.scorer, AbcdModel | GradedModel), model.graded_map is not None
    offer_notebook("Analyse a photo", lambda: photo_notebook(starter, border, explained, graded, photo.synthetic))


def correction(study: Study, photo: Dataset) -> None:
    def decide(action: str, lesion: Lesion | None, border: borders.Border) -> None:
        if lesion:
            st.session_state["photo"] = photo.edited(edits.set_border(lesion, border))
            st.session_state["view-of-photo"] = "Score"

    border_editor("photo-border", [photo[0]], study.settings, decide, lambda _: ("", "Save to score it again."))


with page("Analyse a photo", marked=False) as study:
    model = controls(study)
    if photo := st.session_state.get("photo"):
        if photo.synthetic:
            st.badge("Synthetic photograph", color="orange")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(plain(photo.name), width="content")
            st.button("Clear it", type="tertiary", icon=":material/close:", on_click=clear)
        results(study, photo, model)
    else:
        answer("Drop in a photograph of one lesion, to see how it scores and why. It is not stored unless you ask.")
        if len(study.dataset) and study.dataset.has_photographs:
            example = study.dataset[st.session_state.get("example", 0) % len(study.dataset)]
            arguments = (lambda: opened(example.image, example.photograph.read(), study.dataset.synthetic),)
            st.button(f"Try one from “{plain(study.name)}”", on_click=attempt, args=arguments)
