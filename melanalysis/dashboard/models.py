"""The finished models that the dashboard offers: the starters, and those that the user has kept."""

import streamlit as st

from melanalysis import api
from melanalysis.errors import MelanalysisError
from melanalysis.features import embeddings
from melanalysis.models.kept import kept_models
from melanalysis.models.resolving import scorer_named
from melanalysis.models.starters import STARTERS
from melanalysis.models.trained import TrainedModel


def finished_models() -> dict[str, str]:
    """Each one's title, by the name or key that ``load_model`` takes."""
    return {name: f"Starter model: {name}" for name in STARTERS} | kept_models()


def opened_model(name: str) -> TrainedModel:
    require_network(name)
    return api.load_model(name)


def title_to_keep(model: TrainedModel, dataset: str) -> str:
    """What tells it from others: the score, the rule, the threshold and the data set that set it."""
    kind, value = (model.rule.kind, model.rule.value) if model.rule else ("threshold", 0)
    rule = {
        "budget": f"{100 * value:g}% budget",
        "cautious": f"cautious {100 * value:g}% budget",
        "sensitivity": f"{100 * value:g}% sensitivity",
        "equal-rate": "equal rates",
    }.get(kind, "by hand")
    return f"{model.scorer.title}, {rule} ({model.threshold:.3g}), on {dataset}"


def require_network(model: str) -> None:
    """End the page here, unless the model needs no download or the user has asked for it."""
    if embeddings.EMBEDDINGS not in scorer_named(model).feature_sets or st.session_state.get("fetch-weights"):
        return
    if not embeddings.is_installed():
        raise MelanalysisError(embeddings.INSTALL)
    if not embeddings.weights_are_here():
        st.info(
            f"The deep model needs the weights of {embeddings.NETWORK}, 88 MB from Hugging Face. No photograph is sent."
        )
        st.button(
            "Download the weights", type="primary", on_click=lambda: st.session_state.update({"fetch-weights": True})
        )
        st.stop()
