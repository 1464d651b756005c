"""The finished models that the dashboard offers: the starters, and those that the user has kept."""

from collections.abc import Callable

import streamlit as st

from melanalysis import api
from melanalysis.dashboard.jobs import forget, is_started, result_of
from melanalysis.dashboard.text import plain
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.starter_maps import starter_record
from melanalysis.features import network
from melanalysis.features.embeddings import EMBEDDINGS
from melanalysis.models.kept import kept_models
from melanalysis.models.resolving import scorer_named
from melanalysis.models.starters import DEEP, STARTERS, TITLES, starter_for
from melanalysis.models.trained import TrainedModel


def finished_models() -> dict[str, str]:
    """Each one's title, by the name or key that ``load_model`` takes."""
    return TITLES | kept_models()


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
    return f"{model.scorer.title}, {rule}, threshold {model.threshold:.3g}, on {dataset}"


def offer_network(model: str, kind: str, choose: Callable[[str], None]) -> None:
    """Beside a plain starter, adapted or not: what the image network gains, and one click that adds it."""

    def add() -> None:
        forget(network.NAME)  # an earlier fetch may have been cancelled
        st.session_state["fetch-network"] = True
        choose(model + DEEP)

    if model in (*STARTERS, "adapted"):
        record = starter_record(model if model in STARTERS else starter_for(kind))
        cost = "" if network.is_here() else f", {network.MEGABYTES} MB"
        gain = f"On public lesions it raises the AUC for melanoma by {record.network_gain}. It is fetched once."
        label = f"Add the image network: AUC {record.network_gain.value:+.2f}{cost}"
        st.button(label, on_click=add, icon=":material/neurology:", help=gain)


def require_network(model: str) -> None:
    """End the page here, unless the model needs no download or the user has asked for it."""
    if network.is_here() or EMBEDDINGS not in scorer_named(model).feature_sets:
        return
    if st.session_state.pop("fetch-network", False) or is_started(network.NAME):
        try:
            result_of(network.NAME, network.fetch)
            return
        except MelanalysisError as error:
            st.error(plain(error))
        finally:
            if network.is_here():
                forget(network.NAME)
    st.info(f"This score needs the image network: {network.MEGABYTES} MB from Hugging Face. No photograph is sent.")
    st.button("Fetch it", type="primary", on_click=st.session_state.update, args=({"fetch-network": True},))
    st.stop()
