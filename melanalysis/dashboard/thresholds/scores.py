"""Which scores are on show, and under which rule."""

from contextlib import suppress
from functools import partial

import streamlit as st

from melanalysis.dashboard.choices import bound, choose, chosen, remember, remembered
from melanalysis.dashboard.models import finished_models, opened_model, require_network
from melanalysis.dashboard.study import Study
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation import feature_paper
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.features.catalogue import FEATURES, NINETEEN
from melanalysis.models.column import PREFIX, is_score
from melanalysis.models.registry import MODELS, default_model, title_of
from melanalysis.models.thresholds import Rule
from melanalysis.progress import Progress


def tree_features(name: str) -> tuple[str, ...] | None:
    return (tuple(chosen().features) or NINETEEN) if name == "tree" else None


def score_titles(study: Study) -> dict[str, str]:
    """By the name or key that ``evaluate`` takes."""
    titles = {name: title_of(name) for name in MODELS} | finished_models() | {code: title_of(code) for code in FEATURES}
    if (picked := tree_features("tree")) and picked != NINETEEN:
        titles["tree"] += f", on the {len(picked)} features of the Selection page"
    for column, is_call in score_columns(study).items():
        titles[f"{PREFIX}{column}"] = f"Column {column}: {'yes' if is_call else 'higher'} means melanoma"
        titles[f"{PREFIX}-{column}"] = f"Column {column}: {'no' if is_call else 'lower'} means melanoma"
    return titles


def score_columns(study: Study) -> dict[str, bool]:
    """Those that can be a score, less the diagnosis itself and ids; and whether each holds calls."""
    variables = study.variables

    def find(_: Progress) -> dict[str, bool]:
        usable = map(variables.for_filter, variables.usable)
        return {x.title: x.holds_calls for x in usable if is_score(x) and not x.is_diagnosis}

    return study.for_any_settings.analysis("score columns", find)


def chosen_score(study: Study) -> str:
    return chosen().score if chosen().score in score_titles(study) else default_model(chosen().settings)


def require_weights(name: str) -> None:
    """End the page here if this score needs a download that the user has not asked for."""
    require_network(opened_model(name).scorer.name if name in finished_models() else name)


def evaluation_of(study: Study, name: str, saved: bool = False) -> Evaluation:
    """To which any rule can be applied or, if ``saved``, a finished model at its own threshold."""
    require_weights(name)
    return study.evaluation_of(name, tree_features(name), Rule("saved") if saved else Rule())


def at_saved_threshold(study: Study, name: str) -> Evaluation | None:
    """None if the score has no saved threshold, or these lesions cannot test it."""
    if has_own_threshold(study, name):
        with suppress(MelanalysisError):
            return evaluation_of(study, name, saved=True)
    return None


def has_own_threshold(study: Study, name: str) -> bool:
    if name.startswith(PREFIX):
        return score_columns(study)[name.removeprefix(PREFIX).removeprefix("-")]
    return name in finished_models() and opened_model(name).threshold is not None


def scale_of(study: Study, name: str, rule: Rule) -> str:
    """What a threshold belongs to. A saved one comes with its model; one picked by hand holds for these lesions."""
    return name if rule.kind == "saved" else repr((name, tree_features(name), study.name, study.kind, study.settings))


def choose_rule(study: Study, name: str, rule: Rule) -> None:
    """A threshold is kept beside the budget, with what it belongs to."""
    picked = [rule.kind, rule.value, scale_of(study, name, rule) if rule.is_fixed else ""]
    choose(rule=chosen().rule if rule.is_fixed else rule, controls={**chosen().controls, "threshold": picked})


def chosen_rule(study: Study, name: str) -> Rule:
    """The threshold that was picked for this very score, or else the last budget."""
    if picked := remembered("threshold", None):
        kind, value, scale = picked
        if scale == scale_of(study, name, rule := Rule(kind, value)):
            return rule
    return chosen().rule


def chosen_evaluation(study: Study, name: str) -> tuple[Evaluation, Rule]:
    """With the chosen rule or, where that is a saved threshold that cannot be tested, the last budget."""
    if (rule := chosen_rule(study, name)).kind != "saved":
        return evaluation_of(study, name), rule
    if evaluation := at_saved_threshold(study, name):
        return evaluation, evaluation.rule
    return evaluation_of(study, name), chosen().rule


def score_box(study: Study) -> str:
    titles, score = score_titles(study), chosen_score(study)

    def change(name: str) -> None:
        choose(score=name)
        choose_rule(study, name, Rule("saved") if has_own_threshold(study, name) else chosen().rule)
        st.session_state.pop("looking-at", None)

    about = (
        "The graded score uses colour alone, and the ABCD score adds shape and texture. "
        "Percent melanoma colour and the tree are the papers' own. Any column of numbers or calls can be a score too."
    )
    st.selectbox("Score", titles, format_func=titles.__getitem__, help=about, **bound("score", score, change))
    return score


def score_picker(study: Study) -> list[str]:
    """The chosen score, then those whose curves are overlaid."""
    titles, (left, right) = score_titles(study), st.columns(2)
    with left:
        score = score_box(study)
    overlaid = [name for name in remembered("rivals", []) if name in titles]
    right.multiselect(
        "Overlay on the ROC curve",
        titles,
        format_func=titles.__getitem__,
        max_selections=4,
        placeholder="Other scores",
        **bound("rivals", overlaid, partial(remember, "rivals")),
    )
    shown = list(dict.fromkeys([score, *overlaid]))
    if "tree" in shown and not feature_paper.errors(tree_features("tree") or NINETEEN):
        st.caption(":orange-badge[Exploratory] The tree's features were picked on these lesions, which flatters it.")
    return shown
