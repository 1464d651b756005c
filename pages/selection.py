"""Selection: which features a C4.5 tree needs, by backward elimination or by hand."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from melanalysis import api
from melanalysis.dashboard.choices import bound, change_plan, change_settings, chosen, kept, remember, remembered
from melanalysis.dashboard.components import plot
from melanalysis.dashboard.frame import answer, download, fragment, page, tabbed
from melanalysis.dashboard.gallery import gallery
from melanalysis.dashboard.jobs import finished, is_started
from melanalysis.dashboard.reporting import notebook_button
from melanalysis.dashboard.settings_form import settings_form
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import counted
from melanalysis.evaluation import feature_paper
from melanalysis.evaluation.selection import Selection
from melanalysis.evaluation.tree_errors import TreeErrors
from melanalysis.features.catalogue import FEATURES, NINETEEN
from melanalysis.reporting.figures.trees import steps_figure, tree_figure
from melanalysis.reporting.notebooks import selection_cells
from melanalysis.reporting.results import error_change, selection_caveat

FOLD_HEADINGS = {
    "training_error": "Training error",
    "test_error": "Test error",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "paper_training_error": "Paper: training",
    "paper_test_error": "Paper: test",
}


def verdict(errors: TreeErrors, subject: str) -> None:
    answer(
        f"{subject} errs on **{errors.error.percent()}** of held-out lesions; always answering the larger "
        f"class, on {errors.larger_class_error:.1%}."
    )


def rates(errors: TreeErrors) -> str:
    found, cleared = errors.point.sensitivity.percent(), errors.point.specificity.percent()
    return f"Sensitivity (melanomas found) is {found}, and specificity (others not flagged) {cleared}."


def fold_table(study: Study, table: pd.DataFrame, name: str) -> None:
    shown = table.rename(columns=FOLD_HEADINGS).map("{:.1%}".format, na_action="ignore").fillna("")
    st.dataframe(shown.reset_index(names="Fold"), hide_index=True, height="content", row_height=28)
    download("Errors by fold", lambda: table, name, study.dataset.synthetic)


def as_notebook(study: Study) -> None:
    notebook_button(
        study, "Selection", selection_cells(chosen().plan.features or NINETEEN, is_started((study, "selection")))
    )


def selection_of(study: Study) -> Selection:
    cohort = study.cohort
    return study.analysis("selection", lambda report: api.select(cohort, progress=report))


def elimination(study: Study) -> None:
    if not (st.session_state.get("run-elimination") or is_started((study, "selection"))):
        verdict(study.tree_errors(NINETEEN), "A C4.5 tree on all 19 features")
        st.markdown(
            "Can fewer do as well? Backward elimination takes each group of features that repeat each other, and "
            "keeps the members with which the tree errs least. That takes about 20 seconds for 200 lesions."
        )
        st.button("Run the elimination", type="primary", icon=":material/play_arrow:", key="run-elimination")
        as_notebook(study)
        return
    selection = selection_of(study)
    verdict(
        selection.selected,
        f"The elimination keeps **{len(selection.kept)} of the 19** features. A tree selected this way",
    )
    change = error_change(selection.selected, selection.all_features, "all 19", not study.settings.nested_selection)
    st.markdown(f"{rates(selection.selected)} {change}")
    st.markdown(f"**Kept:** {', '.join(FEATURES[code].title for code in selection.kept)}.")
    cutoff = f"Features count as repeating each other from |r| of {study.settings.correlation_cutoff:g}."
    st.caption(f"{selection_caveat(selection)} {cutoff}")
    left, right = st.columns([2, 3], gap="medium")
    with left:
        plot(steps_figure(selection), "steps")
        st.caption("These errors chose the features, so they flatter them.")
        download("The steps", selection.steps, "steps", study.dataset.synthetic)
    with right:
        reasons = selection.elimination.reasons()
        for number, step in enumerate(selection.elimination.steps, start=1):
            names = ", ".join(FEATURES[code].title for code in step.kept)
            with st.expander(f"Step {number}: of {' '.join(step.group)}, keep **{names}**", expanded=number == 1):
                lines = [
                    f"- **{FEATURES[code].title}** goes. {reasons[code]}" for code in step.group if code in reasons
                ]
                st.markdown("\n".join(lines) or "The tree errs least with all of them.")
        if not selection.elimination.steps:
            st.info("No features repeat each other at this cut-off, so all are kept.")
        folds = selection.features()["folds_keeping_it"]
        if shaky := [code for code in NINETEEN if 0 < folds[code] < study.settings.folds]:
            st.caption(f"The folds disagree about {', '.join(shaky)}: other lesions could give another choice.")
    both = {"All 19": selection.all_features.folds()["test_error"].rename("All 19: test error")}
    fold_table(study, selection.selected.folds().join(both["All 19"]), "selection-folds")
    st.button(
        "Open the tree on these features", icon=":material/account_tree:", on_click=open_tree, args=(selection.kept,)
    )
    as_notebook(study)


def open_tree(features: tuple[str, ...]) -> None:
    change_plan(features=tuple(features))
    st.session_state["view-of-selection"] = "The tree"


@fragment
def by_hand(study: Study) -> None:
    features, presets = NINETEEN if (picked := chosen().plan.features) is None else picked, feature_paper.FEATURE_SETS
    top = st.container()
    preset = next((name for name, codes in presets.items() if codes == features), None)
    with (controls := st.container(horizontal=True, vertical_alignment="center")):
        shown = bound("preset", preset, lambda name: change_plan(features=presets.get(name, features)))
        st.segmented_control("Presets", presets, label_visibility="collapsed", **shown)
        st.popover("Pick by hand", key="picking").pills(
            "Features",
            FEATURES,
            selection_mode="multi",
            format_func=lambda code: FEATURES[code].title,
            wrap=True,
            **bound("ticked", list(features), lambda new: change_plan(features=tuple(c for c in FEATURES if c in new))),
        )
    if not features:
        st.info("Tick at least one feature, or choose a preset.")
        return
    with top:
        selection = None if preset else finished((study, "selection"))
        if selection and selection.kept != features:
            selection = None
        # A tree on the kept features would be tested on the very lesions that chose them.
        errors = selection.selected if selection else study.tree_errors(features)
        subject = f"A tree on {counted(len(features), 'feature')}"
        verdict(errors, f"{subject}, selected as these were," if selection else subject)
    honest = bool(preset or (selection and study.settings.nested_selection))
    if not honest:
        controls.badge("Exploratory", color="orange", help="Features picked on these lesions do worse on new ones.")
    tree(study, features, controls)
    st.subheader("Errors", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rivals = [name for name in presets if name != preset]
        rival = st.selectbox("Compare with", rivals, width=180, **kept("rival-preset", rivals[0], rivals))
        comparison = error_change(errors, study.tree_errors(presets[rival]), f"“{rival}”", exploratory=not honest)
        st.markdown(f"{rates(errors)}  \n{comparison}", width="stretch")
    published = feature_paper.errors(features)
    if published:
        st.caption(f"Beside the paper's Table {published[0]}. {feature_paper.NOTE}")
    elif selection:
        st.caption(selection_caveat(selection))
    fold_table(study, errors.folds(), "folds")
    as_notebook(study)


def tree(study: Study, features: tuple[str, ...], controls: DeltaGenerator) -> None:
    cohort, which = study.cohort, [study.name, *features]
    model = study.analysis(("tree", features), lambda _: api.tree(cohort, features))
    branches = list(model.branches())
    deepest = max(len(branch.path) for branch in branches)
    levels = range(1, deepest + 1)
    options = kept("levels", min(4, deepest), levels)
    options |= {"format_func": lambda number: counted(number, "level"), "width": 130}
    depth = controls.selectbox("Levels shown", levels, label_visibility="collapsed", **options) if deepest else 0
    picked, place = remembered("node", ([], 0))
    place = min(place if picked == which else 1, len(branches) - 1)
    plot(tree_figure(model, depth, place), "tree", lambda point: remember("node", (which, point["customdata"])))
    branch = branches[place]
    others, melanomas = branch.node.counts.round().astype(int).tolist()
    about = (
        f"Click a row for its lesions. The tree's {model.tree_.leaves} leaves were trained on them, and so look pure."
    )
    st.markdown(f"**{branch.rule()}:** {counted(melanomas, 'melanoma')} and {counted(others, 'other')}.", help=about)
    gallery(
        study,
        [cohort.lesions[index] for index in branch.members],
        "node-lesions",
        page_size=6,
    )
    with st.expander("The tree as rules"):
        st.table(model.rules().head(60).rename(columns=str.capitalize), hide_index=True, border="horizontal")
        download("Every rule", model.rules, "rules", study.dataset.synthetic)


with page("Selection", needs="melanomas") as study:
    if study.settings.published and study.cohort.set_aside:
        label = "The paper compares melanoma with all other lesions, cancers too: do the same"
        st.button(
            label, type="tertiary", icon=":material/history_edu:", on_click=lambda: change_settings(against="all")
        )
    parts = {"The tree": by_hand, "Backward elimination": elimination}
    tabbed(study, parts, "view-of-selection")
    with st.expander("Tree settings", icon=":material/settings:"):
        settings_form("Tree and selection", "Testing")
