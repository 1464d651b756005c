"""Features: which separate the classes alone, which repeat each other, and what each one measures."""

from typing import Any, cast

import pandas as pd
import streamlit as st

from melanalysis.dashboard.choices import bound, change_settings, kept, remember, remembered
from melanalysis.dashboard.components import plot
from melanalysis.dashboard.frame import answer, download, fragment, page, tabbed
from melanalysis.dashboard.gallery import gallery, open_lesion, show_opened
from melanalysis.dashboard.reporting import notebook_button
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import counted
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.evaluation import feature_paper
from melanalysis.features.catalogue import FEATURES, catalogue
from melanalysis.features.correlation import Method
from melanalysis.reporting.figures.correlations import correlation_figure, diagnosis_correlation_figure
from melanalysis.reporting.figures.feature_values import histograms_figure, ranking_figure, scatter_figure
from melanalysis.reporting.notebooks import feature_cells

ORDERS, METHODS = ("Paper", "Clustered"), ("Pearson", "Spearman")


def headline(study: Study) -> None:
    features, groups = study.features, study.features.groups(study.settings.correlation_cutoff)
    lines = []
    if groups:
        first, second = (f"**{FEATURES[code].title}**" for code in most_alike(study))
        lines.append(f"{first} and {second} repeat each other. In all, {sum(map(len, groups))} features have a twin.")
    if features.note:
        st.warning(features.note, icon=":material/info:")
    else:
        best = study.ranking.iloc[0]
        auc = f"held-out AUC {best['auc']:.2f} ({best['low']:.2f} to {best['high']:.2f})"
        name = f"**{FEATURES[str(best.name)].title}**" if best["low"] > 0.5 else "**none** beats chance"
        lines.append(f"Best alone: {name}, {auc}.")
    answer("  \n".join(lines))


def most_alike(study: Study) -> tuple[str, str]:
    strengths = study.features.correlations("pearson").abs().stack()
    return cast(tuple[str, str], strengths[[first != second for first, second in strengths.index]].idxmax())


def chosen_feature(study: Study) -> str:
    features = study.features
    return remembered("feature", features.features[0] if features.note else study.ranking.index[0], features.features)


def as_notebook(study: Study) -> None:
    """Each tab draws it, as its controls change what the notebook holds."""
    method, cutoff = remembered("method", "Pearson", METHODS).lower(), study.settings.correlation_cutoff
    cells = feature_cells(method, cutoff, chosen_feature(study), ranked=not study.features.note)
    notebook_button(study, "Features", cells)


@fragment
def alone(study: Study) -> None:
    features, state = study.features, st.session_state
    with st.container(horizontal=True, vertical_alignment="center"):
        code = st.selectbox(
            "Feature",
            features.features,
            format_func=lambda code: FEATURES[code].title,
            label_visibility="collapsed",
            width=300,
            **kept("feature", chosen_feature(study), features.features),
        )
        st.caption(FEATURES[code].meaning, help=f"{FEATURES[code].formula}. Range: {FEATURES[code].range}.")
    bar = f"bar-{code}-{hash(study)}"
    plot(histograms_figure(features, code), "histograms", lambda point: state.update({bar: point["customdata"]}))
    rows, title = (
        features.table.sort_values(code, ascending=False),
        "From the highest down. Click a bar for its lesions.",
    )
    if bar in state:
        diagnosis, low, high = state[bar]
        within = rows[code].between(low, high, inclusive="both" if high >= rows[code].max() else "left")
        rows = rows[within & (rows["diagnosis"].fillna("") == diagnosis)]
        title = f"{NAMES.get(diagnosis, 'No diagnosis')}, from {low:.3g} to {high:.3g}: {counted(len(rows), 'lesion')}."
    st.caption(title)
    lesions = [study.measured[lesion_id] for lesion_id in rows.index.tolist()]
    gallery(
        study,
        lesions,
        "feature-lesions",
        lambda lesion: f"{FEATURES[code].name} {rows.at[lesion.id, code]:.4g}",
        page_size=6,
    )
    as_notebook(study)


def options(study: Study) -> tuple[Method, bool, bool]:
    """The kind of correlation, whether it is clustered, and whether the paper's is beside it."""
    with st.popover("Options", type="tertiary", icon=":material/tune:"):
        order = st.segmented_control("Order", ORDERS, required=True, **kept("order", "Paper", ORDERS))
        about = "Pearson measures straight-line agreement; Spearman, agreement in rank."
        kind = st.segmented_control(
            "Correlation", METHODS, required=True, help=about, **kept("method", "Pearson", METHODS)
        )
        st.slider(
            "Repeats from |r| of",
            0.5,
            1.0,
            step=0.01,
            help="The headline and the elimination on the Selection page use it too, with Pearson's r.",
            **bound("cutoff", study.settings.correlation_cutoff, lambda new: change_settings(correlation_cutoff=new)),
        )
        with_paper = st.toggle("The paper's Table 4 above the diagonal", **kept("with-paper", False))
    return "pearson" if kind == "Pearson" else "spearman", order == "Clustered", with_paper


def open_feature(point: dict[str, Any]) -> None:
    remember("feature", point["customdata"])
    st.session_state["view-of-features"] = "Each feature"


def together(study: Study) -> None:
    features, cutoff = study.features, study.settings.correlation_cutoff
    left, right = st.container(key="ma-stacks").columns([3, 2], gap="medium")
    with st.container(horizontal=True, vertical_alignment="center"):
        method, clustered, with_paper = options(study)
        about = "Black boxes mark features that repeat each other. A hollow point cannot be told from chance; "
        about += "± means that the folds disagree on its direction. "
        st.caption(
            "Click a cell or a point.", help=f"{about}The best of so many will do a little worse on new lesions."
        )
    with left:
        heatmap = correlation_figure(features, method, clustered, cutoff, with_paper)
        plot(heatmap, "correlations", lambda point: remember("pair", point["customdata"]))
    if not features.note:
        with right:
            plot(ranking_figure(features, study.ranking, chosen_feature(study)), "ranking", open_feature)
    matrix, groups = features.correlations(method), features.groups(cutoff, method)
    pair = [code for code in remembered("pair", ()) if code in matrix.index]
    x, y = pair if len(pair) == 2 else most_alike(study)
    left, right = st.container(key="ma-stacks-too").columns([2, 3], gap="medium")
    with left:
        st.markdown(f"**r = {matrix.at[x, y]:.2f}** (the paper: {feature_paper.correlations().at[x, y]:g})")
        plot(scatter_figure(features, x, y), "scatter", lambda point: open_lesion("scatter", point["customdata"]))
    with right:
        st.markdown("**With each diagnosis**")
        plot(diagnosis_correlation_figure(features, method), "by-diagnosis")
        st.caption("“Class 1” numbers the diagnoses in the paper's arbitrary order.", help=feature_paper.NOTE)
        st.markdown("**Groups:** " + ("; ".join(" ".join(group) for group in groups) or "none at this cut-off") + ".")
        if features.constant:
            st.caption(f"The same in every lesion, and so given as 0: {', '.join(features.constant)}.")
    show_opened(study, "scatter")
    with st.container(horizontal=True):
        if not features.note:
            download("The ranking", lambda: study.ranking, "ranking", study.dataset.synthetic)
        download("Among features", lambda: matrix, "correlations", study.dataset.synthetic)
        download(
            "With diagnoses",
            lambda: features.diagnosis_correlations(method),
            "diagnosis-correlations",
            study.dataset.synthetic,
        )
        as_notebook(study)


def summary(study: Study) -> None:
    table = study.features.summary()
    figures = table.drop(columns="name").map(
        lambda value: f"{value:,.{0 if abs(value) >= 1000 else 3}f}", na_action="ignore"
    )
    names = ["Min", "Max", "Mean", "SD"]
    shown = figures.set_axis(
        [*names, *(f"Paper: {name.lower() if name != 'SD' else name}" for name in names)], axis=1
    ).fillna("")
    shown.insert(0, "Feature", [FEATURES[code].title for code in table.index])
    right = {name: st.column_config.TextColumn(alignment="right") for name in shown.columns[1:]}
    st.dataframe(shown, hide_index=True, height="content", row_height=28, column_config=right)
    st.caption(f"Beside the paper's Table 3. {feature_paper.SUMMARY_NOTE}")
    counts = pd.DataFrame(
        {"Here": study.features.compared["diagnosis"].value_counts(), "The paper's Table 2": feature_paper.LESIONS}
    )
    st.dataframe(counts.reindex(list(NAMES)).dropna(how="all").fillna(0).astype(int).rename(index=NAMES).T)
    with st.container(horizontal=True):
        download("This summary", lambda: table, "summary", study.dataset.synthetic)
        download("Every lesion's features", lambda: study.features.table, "features", study.dataset.synthetic)
        as_notebook(study)


def definitions(study: Study) -> None:
    st.table(catalogue().rename(columns=str.capitalize).reset_index(names="Code"), hide_index=True, border="horizontal")


with page("Features", needs="melanomas") as study:
    headline(study)
    parts = {"Correlations": together, "Each feature": alone, "Summary": summary, "Definitions": definitions}
    tabbed(study, parts, "view-of-features")
