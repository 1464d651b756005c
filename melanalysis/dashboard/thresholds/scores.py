"""Which scores are on show."""

import streamlit as st

from melanalysis import api
from melanalysis.dashboard.choices import Choices, bound, choose, chosen
from melanalysis.dashboard.shelf import from_shelf, require_network, shelf_title, shelved
from melanalysis.dashboard.study import Study
from melanalysis.evaluation import feature_paper
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.features.catalogue import FEATURES, NINETEEN
from melanalysis.models.registry import MODELS, default_model, title_of


def tree_features(name: str) -> tuple[str, ...] | None:
    return (tuple(chosen().features) or NINETEEN) if name == "tree" else None


def score_title(name: str) -> str:
    if name not in MODELS and name not in FEATURES:
        return shelf_title(name)
    picked = tree_features(name) or NINETEEN
    return title_of(name) + f", on the {len(picked)} features of the Selection page" * (picked != NINETEEN)


def evaluation_of(study: Study, name: str) -> Evaluation:
    if name in MODELS or name in FEATURES:
        require_network(name)
        return study.evaluation_of(name, tree_features(name))
    model, dataset, settings = from_shelf(name), study.dataset, study.settings
    return study.analysis(
        model, lambda report: api.evaluate(dataset, settings, model=model, budget=0.2, progress=report)
    )


def score_picker() -> list[str]:
    """The chosen score, then those whose curves are overlaid."""
    names = [*MODELS, *shelved(), *FEATURES]
    score = chosen().score if chosen().score in names else default_model(chosen().settings)

    def change(name: str) -> None:
        # A threshold, or a range of scores, means nothing on another score's scale.
        choose(score=name, **({"rule": Choices.rule} if chosen().rule.kind == "threshold" else {}))
        st.session_state.pop("looking-at", None)

    left, right = st.columns(2)
    about = (
        "The graded score uses colour alone, and the ABCD score adds shape and texture. "
        "Percent melanoma colour and the tree are the papers' own."
    )
    left.selectbox("Score", names, format_func=score_title, help=about, **bound("score", score, change))
    rivals = right.multiselect(
        "Overlay on the ROC curve",
        names,
        format_func=score_title,
        max_selections=4,
        key="rivals",
        persist_state="session",
        placeholder="Other scores",
    )
    shown = list(dict.fromkeys([score, *rivals]))
    if "tree" in shown and not feature_paper.errors(tree_features("tree") or NINETEEN):
        st.caption(":orange-badge[Exploratory] The tree's features were picked on these lesions, which flatters it.")
    return shown
