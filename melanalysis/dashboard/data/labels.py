"""How the files were read: words, columns and groups, each open to change."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from melanalysis.dashboard import writing
from melanalysis.dashboard.data.questions import Editable, settle_many
from melanalysis.dashboard.text import counted, plain
from melanalysis.dashboard.writing import Write
from melanalysis.datasets import edits
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.groups import patient_in_name

_RULES = {
    "automatic": "Automatic: PAT_12, or D16 and D16_2",
    "first-part": "The name's first part",
    "first-two-parts": "The name's first two parts",
    "folder": "The folder",
    "none": "Not from names",
    "": "A regular expression",
}


def words_table(target: Editable) -> None:
    words = target.dataset.words()
    if words.empty:
        st.caption("The files give no diagnoses. Add a table, or open a lesion and set its diagnosis there.")
        return
    shown = words.assign(diagnosis=words["diagnosis"].map(NAMES).fillna("No diagnosis"))
    st.dataframe(
        shown.set_axis(
            ["In the files", "Read as", "Photographs" if target.dataset.has_photographs else "Lesions"], axis=1
        ),
        hide_index=True,
        height=min(250, 38 + 35 * len(words)),
    )
    settle_many(target, list(dict.fromkeys(words["label"])), "Read these words otherwise", "change")


def table_columns(target: Editable, name: str, choose_images: Callable[[str], Write] | None = None) -> None:
    """Which column plays which part, above the first rows."""
    table, columns = target.dataset.tables[name], target.dataset.columns()[name]

    def choosing(role: str, new: Any) -> Write:
        chosen: dict[str, Any] = {role: tuple(new) if role == "diagnosis" else new or None}
        return target.editing(edits.set_columns(name, replace(columns, **chosen)))

    unit = "photograph" if target.dataset.has_photographs else "lesion"
    st.markdown(f"**{plain(name)}**: {counted(len(table.rows), 'row')}, for {counted(len(table.links), unit)}")
    images, diagnosis, patient, lesion = st.columns([3, 4, 3, 3])
    named = " and ".join(columns.images) or "None: joined by its ids"
    with images:
        if choose_images and target.dataset.has_photographs:
            writing.select(
                "Photograph column",
                dict.fromkeys([named, *table.titles]),
                ("images", target.name, name),
                named,
                choose_images,
            )
        else:
            st.selectbox("Photograph column", [named], disabled=True, key=f"image-column-{name}")
    shown = [title for title in columns.diagnosis if title in table.titles]
    diagnosis.multiselect(
        "Diagnosis column",
        table.titles,
        shown,
        help="One column of words or of 0 and 1, or several that mark a diagnosis each.",
        placeholder="None",
        **writing.control(("diagnosis column", target.name, name), shown, partial(choosing, "diagnosis")),
    )
    for place, role in ((patient, "patient"), (lesion, "lesion")):
        with place:
            options, about = {"": "None"} | {title: title for title in table.titles}, (role, target.name, name)
            label, write = f"{role.capitalize()} column", partial(choosing, role)
            writing.select(label, options, about, getattr(columns, role) or "", write, format_func=options.__getitem__)
    first = sorted({numbers[0] for numbers in table.links.values()})[:3] or range(min(3, len(table.rows)))
    st.dataframe(pd.DataFrame([table.rows[number] for number in first]), hide_index=True)


def patients_from_names(target: Editable) -> None:
    dataset = target.dataset
    current = next(iter(dataset.labellings.values())).patient_rule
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
        preview = dataset if rule == current else dataset.edited(edit)
        sizes = Counter(lesion.group for lesion in preview)
        st.markdown(
            f"This gives **{counted(len(sizes), 'group')}**, the largest of {max(sizes.values(), default=0):,}."
        )
        writing.button("Use this grouping", target.editing(edit), disabled=rule == current, type="primary")
    shown = sorted(preview, key=lambda lesion: (-sizes[lesion.group], lesion.group))[:200]
    numbers = {group: number for number, group in enumerate(dict.fromkeys(lesion.group for lesion in shown), start=1)}
    table = pd.DataFrame(
        [(lesion.image, patient_in_name(lesion.image, rule), numbers[lesion.group]) for lesion in shown],
        columns=["Photograph, largest groups first", "Patient in the name", "Group"],
    )
    right.dataframe(table, hide_index=True, height=260)
