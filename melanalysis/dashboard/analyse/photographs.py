"""The photographs that are being analysed, and the model. Uploads live in the browser tab's session alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import streamlit as st

from melanalysis.dashboard import writing
from melanalysis.dashboard.choices import bound, choose_model, chosen, remember, remembered
from melanalysis.dashboard.jobs import forget, result_of
from melanalysis.dashboard.models import finished_models, opened_model
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.in_memory import from_file
from melanalysis.datasets.photograph import Skipped
from melanalysis.errors import MelanalysisError
from melanalysis.imaging.lesion import Lesion
from melanalysis.models.predicting import Assessment
from melanalysis.models.starters import TITLES, starter_for
from melanalysis.models.trained import TrainedModel
from melanalysis.reporting.notebooks import MODEL_FILE

_EXPECTS = {
    "clinical": "a close-up from an ordinary camera, with skin all around the lesion",
    "dermoscopic": "a picture through a dermatoscope",
    "both": "both photographs of each lesion, from a data set",
    "": "the kind of photograph that it was trained on",
}


@dataclass(frozen=True, eq=False)
class Batch:
    dataset: Dataset
    lesions: Sequence[Lesion]

    @property
    def is_stored(self) -> bool:
        return bool(self.dataset.key)


def opened(files: Sequence[tuple[str, bytes]], synthetic: bool = False) -> None:
    """Each by its name and content. Their only edits are corrections of their borders."""
    read, unread = [], []
    for name, content in files:
        try:
            read.append(from_file(name, content))
        except MelanalysisError as error:
            unread.append(Skipped(name, str(error)))
    if not read:
        raise MelanalysisError(unread[0].reason)
    photographs = {photograph.id: photograph for one in read for photograph in one.photographs}
    whole = replace(read[0], photographs=tuple(photographs.values()), skipped=tuple(unread), synthetic=synthetic)
    st.session_state["photos"] = whole


def clear() -> None:
    """A new key empties the uploader too."""
    for name in ("photos", "opened-photo", "assessed"):
        st.session_state.pop(name, None)
    _leave_undiagnosed()
    st.session_state["photographs-cleared"] = st.session_state.get("photographs-cleared", 0) + 1


def _leave_undiagnosed() -> None:
    if remembered("undiagnosed", ""):
        remember("undiagnosed", "")


def batch_of(study: Study) -> Batch | None:
    if remembered("undiagnosed", "") == study.name and (lesions := undiagnosed(study)):
        return Batch(study.dataset, lesions)
    return Batch(photos, photos.lesions) if (photos := st.session_state.get("photos")) else None


def undiagnosed(study: Study) -> list[Lesion]:
    dataset = study.dataset
    waiting = (x for x in dataset if not x.diagnosis) if dataset.has_photographs else ()
    return [lesion for lesion in waiting if lesion.id not in study.left_out]


def assessments_of(batch: Batch, model: TrainedModel) -> list[Assessment]:
    """They are kept with the tab, and not among the server's results."""
    key = ("assessed", id(batch.dataset), len(batch.lesions), model.scorer.identity, model_key())
    kept = st.session_state.get("assessed")
    if not kept or kept[0] != key:
        found = result_of(key, lambda report: model.assess(batch.lesions, batch.dataset.kind, report))
        st.session_state["assessed"] = kept = key, found, batch  # while the batch is held, no other has its id
        forget(key)
    return kept[1]


def model_key(study: Study | None = None) -> str:
    default = starter_for(study.dataset.kind) if study else ""
    return chosen().model if chosen().model in finished_models() else default


def controls(study: Study) -> TrainedModel:
    uploader = f"photograph-{st.session_state.get('photographs-cleared', 0)}"

    def uploaded() -> None:
        if files := [(file.name, file.getvalue()) for file in st.session_state[uploader]]:
            _leave_undiagnosed()
            writing.attempt(lambda: opened(files))
        else:
            clear()

    def model_uploaded() -> None:
        if file := st.session_state["model-file"]:
            writing.attempt(lambda: writing.keeping_model(TrainedModel.load(file.getvalue()), file.name).carry_out())

    left, right = st.columns(2, gap="medium")
    with left.container(key="photograph"):
        st.file_uploader("Photographs", accept_multiple_files=True, key=uploader, on_change=uploaded)
    name, titles = model_key(study), finished_models()
    with right, st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox("Model", titles, format_func=titles.__getitem__, **bound("model", name, choose_model))
        about = st.popover("About")
        about.file_uploader("Open a model file", key="model-file", on_change=model_uploaded)
        if name not in TITLES:
            with about:
                question = "It goes for good, unless you have downloaded it."
                writing.asking_first("Remove this model…", question, "Remove for good", writing.removing_model(name))
    model = opened_model(name).for_target(study.settings.target)
    if name not in TITLES:
        about.download_button("Download this model", model.to_bytes, MODEL_FILE, on_click="ignore")
    about.markdown(plain(repr(model)))
    mark = " :orange-badge[Trained on synthetic data]" if model.synthetic else ""
    expects = "" if batch_of(study) else f"It expects {_EXPECTS[model.kind]}."
    right.caption(expects + mark)
    return model
