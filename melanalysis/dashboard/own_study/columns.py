"""How each column is read, and merging its levels."""

import streamlit as st

from melanalysis.dashboard.editing import attempt, undo_button
from melanalysis.dashboard.study import Study
from melanalysis.datasets import store
from melanalysis.datasets.variables import BUILT_IN, in_order


def columns(study: Study) -> None:
    variables = study.cohort.variables
    table = study.analysis("columns", lambda _: variables.table())
    st.dataframe(table.rename(columns=str.capitalize).rename_axis("Column"))
    st.caption(f"Of the {len(variables.lesions):,} compared lesions. Among numbers, any other cell counts as missing.")

    st.markdown("**Merge levels**")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = st.selectbox(
            "Of the column", [title for title in table.index if title not in BUILT_IN], None, width=240
        )
        known = set(study.whole.all_variables.categories(title)) - {""} if title else set()
        levels = st.multiselect("These levels", in_order(list(known)), key=f"merging-{title}-{study.revision}")
        name = st.text_input("Become", key=f"merged-{study.revision}", width=180)

        def merge() -> None:
            typed = st.session_state[f"merged-{study.revision}"] or name or " or ".join(levels)
            store.change(study.name, lambda dataset: dataset.with_merged_levels(title or "", levels, typed))

        st.button("Merge", disabled=not levels, on_click=attempt, args=(merge,))
    undo_button(study)
