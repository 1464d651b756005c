"""Every result that is shown is kept as a run, to name, to count and to compare."""

from contextlib import suppress
from dataclasses import replace

import pandas as pd
import streamlit as st

from melanalysis import api
from melanalysis.dashboard import writing
from melanalysis.dashboard.frame import download
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.intervals import Estimate
from melanalysis.models.thresholds import Rule
from melanalysis.reporting.study_results import tried_sentence


def note_run(study: Study, evaluation: Evaluation, rule: Rule) -> None:
    with suppress(OSError):  # a full disk need not hide the result
        study.analysis(
            ("run", evaluation),
            lambda _: api.keep_run(evaluation if rule == evaluation.rule else replace(evaluation, rule=rule)),
        )


def runs(study: Study, evaluation: Evaluation) -> None:
    key = f"run-name-{id(evaluation)}"
    with (
        st.form(f"{key}-form", clear_on_submit=True, border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input(f"A name for the run on show: {plain(evaluation.title)}", key=key, width=420)
        writing.submit("Name it", lambda: writing.naming_run(evaluation, st.session_state[key]))
    if (table := api.runs(study.dataset)).empty:
        return

    def figure(name: str) -> list[Estimate]:
        return [Estimate(*row) for row in table[[name, f"{name}_low", f"{name}_high"]].to_numpy()]

    shown = table[["name", "score", "choices", "lesions"]].rename(columns=str.capitalize).rename_axis("Run")
    shown["Name"] = (shown["Name"] + table["out_of_date"].map({True: " (out of date)", False: ""})).str.strip()
    shown["AUC"] = list(map(str, figure("auc")))
    shown = shown.assign(
        **{name.capitalize(): [x.percent() for x in figure(name)] for name in ("sensitivity", "specificity")}
    )
    st.dataframe(pd.concat([shown, table["rule"].rename("At")], axis=1))
    st.caption(f"Each score, cohort and setting that you have looked at is kept. {tried_sentence(len(table))}")
    download("These runs", lambda: table, "runs", study.dataset.synthetic)

    titles = {number: f"{number}. {row['name'] or f'{row.score}, {row.choices}'}" for number, row in table.iterrows()}
    left, right = st.columns(2)
    first = left.selectbox("Compare", titles, None, titles.__getitem__, placeholder="One run")
    second = right.selectbox("With", titles, None, titles.__getitem__, placeholder="Another")
    if first and second:
        st.markdown(plain(api.compare_runs(study.dataset, first, second)))
