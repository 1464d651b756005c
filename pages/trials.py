"""Trials: the first paper's trials, beside its own figures."""

import pandas as pd
import streamlit as st

from melanalysis.dashboard.choices import kept
from melanalysis.dashboard.frame import answer, download, page
from melanalysis.dashboard.reporting import notebook_button
from melanalysis.dashboard.study import Study
from melanalysis.evaluation.trials import PAPER, PAPER_BUDGET, PAPER_NOTE, Trials
from melanalysis.models.thresholds import Rule
from melanalysis.reporting.notebooks import trials_cells

_RULES = {"Equal rates": Rule(), "20% budget": PAPER_BUDGET}


def trials_table(study: Study) -> None:
    trials = study.trials
    answer(f"Percent melanoma colour, in {study.settings.trials} random trials: AUC **{trials.auc}**.")
    st.container(key="averages").table(
        study.analysis("averages", lambda _: _averages(trials)), hide_index=True, border="horizontal"
    )
    st.caption(PAPER_NOTE, help="Extrapolation spreads the map's labels to colours that no training lesion had.")
    with st.expander("Trial by trial"):
        st.caption(f"Each is trained on {study.settings.training_share:.0%} and tested on the rest.")
        trial_by_trial(study, trials)
    notebook_button(study, "Trials", trials_cells())


def trial_by_trial(study: Study, trials: Trials) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        name = st.segmented_control(
            "Trial by trial",
            _RULES,
            required=True,
            label_visibility="collapsed",
            **kept("trial-rule", "Equal rates", _RULES),
        )
        table = trials.trials(_RULES[name])
        download("Trial by trial", lambda: table, "trials", study.dataset.synthetic)
    headings = {
        "threshold": ("Threshold", "{:.1f}"),
        "training_rate": ("Training rate", "{:.1%}"),
        "sensitivity": ("Sensitivity", "{:.1%}"),
        "specificity": ("Specificity", "{:.1%}"),
        "auc": ("AUC", "{:.2f}"),
        "sensitivity_no_extrapolation": ("Sensitivity*", "{:.1%}"),
        "specificity_no_extrapolation": ("Specificity*", "{:.1%}"),
        "auc_no_extrapolation": ("AUC*", "{:.2f}"),
    }
    shown = {
        title: table[column].map(form.format, na_action="ignore").fillna("")
        for column, (title, form) in headings.items()
    }
    st.dataframe(pd.DataFrame(shown).reset_index(names="Trial"), hide_index=True, height="content", row_height=28)
    st.caption("\\* Without extrapolation. The spread from trial to trial is not an interval.")


def _averages(trials: Trials) -> pd.DataFrame:
    rows = []
    for name, rule in _RULES.items():
        for source, evaluation in (("This data set", trials), ("without extrapolation", trials.unextrapolated)):
            point = evaluation.at(rule)
            title = f"**{name}**" if evaluation is trials else ""
            rows.append((title, source, point.sensitivity.percent(), point.specificity.percent(), str(evaluation.auc)))
        rows.append(("", "The paper", f"{PAPER[rule]['sensitivity']:.1%}", f"{PAPER[rule]['specificity']:.1%}", ""))
    return pd.DataFrame(rows, columns=["Threshold", "Average of", "Sensitivity", "Specificity", "AUC"])


with page("Trials", needs="melanomas") as study:
    trials_table(study)
