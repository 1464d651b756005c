"""Analyse a photo: flagged or not, the likeliest diagnoses, and why. Nothing is stored unless the user asks."""

from collections.abc import Sequence

import streamlit as st

from melanalysis.dashboard.analyse.one_lesion import one_lesion
from melanalysis.dashboard.analyse.photographs import (
    Batch,
    assessments_of,
    batch_of,
    clear,
    controls,
    opened,
    undiagnosed,
)
from melanalysis.dashboard.choices import chosen, remember
from melanalysis.dashboard.frame import answer, download, page
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import counted, plain
from melanalysis.dashboard.writing import attempt
from melanalysis.datasets.targets import TARGETS
from melanalysis.models.predicting import Assessment
from melanalysis.models.trained import TrainedModel
from melanalysis.reporting.verdicts import CAUTION, scores_list

LISTED = {"image": "Photograph", "verdict": "Verdict", "score": "Melanoma score", "cancer_score": "Cancer score"}
LISTED |= {"likeliest": "Likeliest diagnoses", "note": "Note"}


def invitation(study: Study) -> None:
    answer("Drop in photographs, of one lesion each, to see how they score and why. None is stored unless you ask.")
    dataset = study.dataset
    with st.container(horizontal=True):
        if waiting := undiagnosed(study):
            label = f"Score the {counted(len(waiting), 'undiagnosed lesion')} in “{plain(study.name)}”"
            st.button(label, on_click=remember, args=("undiagnosed", study.name), type="primary")
        if len(dataset) and dataset.has_photographs:
            example = dataset[st.session_state.get("example", 0) % len(dataset)]
            arguments = (lambda: opened([(example.image, example.photograph.read())], dataset.synthetic),)
            st.button(f"Try one from “{plain(study.name)}”", on_click=attempt, args=arguments)


def listing(batch: Batch, model: TrainedModel, assessments: Sequence[Assessment]) -> Assessment | None:
    """Returns the one that the user has opened."""
    own = [batch.dataset.rows[lesion.id] for lesion in batch.lesions]
    table = scores_list(model, assessments, chosen().plan.budget, own, batch.dataset.synthetic)
    flagged = int(table["verdict"].str.startswith("Flagged").sum())
    st.container(key="listed").markdown(
        f"**{flagged:,} of {len(table):,} are flagged.** {CAUTION} Tick one to see why."
    )

    def picked() -> None:
        rows = st.session_state[key]["selection"]["rows"]
        st.session_state["opened-photo"] = assessments[table.index[rows[0]]].lesion.id if rows else None

    seen = table["trained_on"].map({True: "The model was trained on it.", False: ""})
    shown = table.assign(note=(table["problem"] + table["doubt"] + " " + seen).str.strip())[list(LISTED)]
    titles = LISTED if model.weighs_diagnoses else LISTED | {"score": f"Your model's {TARGETS[model.target].one} score"}
    key, height = f"scores-{hash(tuple(table.index))}", min(320, 38 + 35 * len(table))
    st.dataframe(
        shown.rename(columns=titles),
        height=height,
        hide_index=True,
        key=key,
        on_select=picked,
        selection_mode="single-row",
    )
    download("These scores, with your own columns", lambda: table, "scores", batch.dataset.synthetic)
    return next((x for x in assessments if x.lesion.id == st.session_state.get("opened-photo")), None)


with page("Analyse a photo", marked=False, both_kinds=True) as study:
    model = controls(study)
    if batch := batch_of(study):
        with st.container(horizontal=True, vertical_alignment="center"):
            if batch.dataset.synthetic:
                st.badge("Synthetic photograph", color="orange")
            several = len(batch.lesions) > 1
            st.caption(
                counted(len(batch.lesions), "lesion") if several else plain(batch.lesions[0].image), width="content"
            )
            st.button("Clear them" if several else "Clear it", type="tertiary", icon=":material/close:", on_click=clear)
        for skip in () if batch.is_stored else batch.dataset.skipped:
            st.warning(plain(f"{skip.file} has no score. {skip.reason}"))
        model = model.for_kind(batch.dataset.kind)
        assessments = assessments_of(batch, model)
        if shown := listing(batch, model, assessments) if several else assessments[0]:
            one_lesion(study, batch, model, shown)
    else:
        invitation(study)
