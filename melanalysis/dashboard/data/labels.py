"""How the files were read: words, columns and groups, each open to change."""

from collections import Counter
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from melanalysis.dashboard.choices import bound
from melanalysis.dashboard.editing import apply, diagnosis_box
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import counted, plain
from melanalysis.datasets import edits
from melanalysis.datasets.groups import patient_in_name
from melanalysis.datasets.reading.columns import Columns

_MOST_WORDS = 30
_RULES = {
    "automatic": "Automatic: PAT_12, or D16 and D16_2",
    "first-part": "The name's first part",
    "first-two-parts": "The name's first two parts",
    "folder": "The folder",
    "none": "Not from names",
    "": "A regular expression",
}


def word_boxes(study: Study, words: pd.DataFrame, key: str) -> None:
    columns = st.columns(3)
    for place, row in enumerate(words.head(_MOST_WORDS).fillna("").itertuples()):
        with columns[place % 3]:
            title = f"“{plain(row.label)}” ({counted(row.photographs, 'photograph')})"
            diagnosis_box(
                study, title, f"{key}-{place}", row.diagnosis, lambda new, word=row.label: edits.set_meaning(word, new)
            )
    if len(words) > _MOST_WORDS:
        st.caption(f"And {len(words) - _MOST_WORDS:,} rarer ones. If these are no diagnoses, choose another column.")


def labels(study: Study) -> None:
    dataset = study.dataset
    st.subheader("Words", anchor=False)
    words = study.analysis("words", lambda _: dataset.words())
    if len(words):
        word_boxes(study, words, "word")
    else:
        st.caption("The files give no diagnoses. Add a table, or open a lesion and set its diagnosis there.")
    stages = dataset.table()["stage"].value_counts().drop("", errors="ignore")
    if len(stages):
        st.caption(
            "Melanomas, where the label says: " + ", ".join(f"{n:,} {stage}" for stage, n in stages.items()) + "."
        )
    for table, columns in dataset.columns().items():
        st.subheader(f"Columns of {plain(table)}", anchor=False)
        _columns(study, table, columns)
    st.subheader("Groups", anchor=False)
    _groups(study)


def _columns(study: Study, table: str, columns: Columns) -> None:
    rows = [row for photograph in study.dataset.photographs[:2000] for name, row in photograph.rows if name == table][
        :3
    ]
    rows = rows or [next(row for p in study.dataset.photographs for name, row in p.rows if name == table)]
    names = [name for name in rows[0] if name != columns.image]

    def change(role: str, value: Any) -> dict[str, Any]:
        def changed(new: Any) -> None:
            chosen: dict[str, Any] = {role: tuple(new) if role == "diagnosis" else new}
            apply(study, edits.set_columns(table, replace(columns, **chosen)))

        return bound(f"{role}-column-{table}", value, changed)

    first, second, third = st.columns(3)
    about = "One column of words or of 0 and 1, or several that mark a diagnosis each."
    first.multiselect("Diagnosis column", names, help=about, **change("diagnosis", list(columns.diagnosis)))
    second.selectbox("Patient column", names, None, placeholder="None", **change("patient", columns.patient))
    third.selectbox("Lesion column", names, None, placeholder="None", **change("lesion", columns.lesion))
    st.dataframe(pd.DataFrame(rows), hide_index=True)
    st.caption(f"Photographs are named in “{plain(columns.image)}”.")


def _groups(study: Study) -> None:
    dataset = study.dataset
    current = next(iter(dataset.readings.values())).patient_rule
    st.caption(
        "A group is never parted between training and test. Tables' patients or lesions, and copies, always count."
    )
    left, right = st.columns([1, 2])
    with left:
        start = list(_RULES).index(current if current in _RULES else "")
        rule = st.selectbox("Patients from file names", _RULES, start, format_func=_RULES.__getitem__)
        if not rule:
            about = "Its first bracket is the patient. It is tried on the path, in lower case."
            rule = (
                st.text_input("Expression", "" if current in _RULES else current, placeholder=r"^(\d+)_", help=about)
                or current
            )
        edit = edits.set_patients(rule)
        preview = dataset if rule == current else study.analysis(("groups", rule), lambda _: dataset.edited(edit))
        sizes = Counter(lesion.group for lesion in preview)
        st.markdown(
            f"This gives **{counted(len(sizes), 'group')}**, the largest of {max(sizes.values(), default=0):,}."
        )
        st.button("Use this grouping", disabled=rule == current, on_click=apply, args=(study, edit), type="primary")
    shown = sorted(preview, key=lambda lesion: (-sizes[lesion.group], lesion.group))[:200]
    numbers = {group: number for number, group in enumerate(dict.fromkeys(lesion.group for lesion in shown), start=1)}
    table = pd.DataFrame(
        [(lesion.image, patient_in_name(lesion.image, rule), numbers[lesion.group]) for lesion in shown],
        columns=["Photograph, largest groups first", "Patient in the name", "Group"],
    )
    right.dataframe(table, hide_index=True, height=260)
