"""How each column is read, with a small picture of its values, and changing that."""

from typing import Any

import streamlit as st

from melanalysis import api
from melanalysis.dashboard import writing
from melanalysis.dashboard.data.questions import Editable
from melanalysis.dashboard.text import plain
from melanalysis.dashboard.writing import Write
from melanalysis.datasets import edits
from melanalysis.datasets.columns.types import KINDS, PRIVATE, in_order, level_key

_NAMES = {"number": "Number", "category": "Category", "date": "Date", "identifier": "Identifier", "text": "Free text"}


def column_types(target: Editable) -> None:
    dataset = target.dataset
    if not len(table := api.columns(dataset)):
        st.caption("There is no label table. Add one to compare by age, site or any other column.")
        return
    types = [
        f"{_NAMES[kind]}{' (private)' if kind in PRIVATE else ''}{'?' if dataset.cells.types[title].or_kind else ''}"
        for title, kind in table["type"].items()
    ]
    shown = table.assign(type=types)[["type", "counts", "values", "missing", "unreadable"]]
    st.dataframe(
        shown if shown["unreadable"].any() else shown.drop(columns="unreadable"),
        height=min(38 + 35 * len(shown), 460),
        column_config={
            "column": "Column",
            "type": "Type",
            "counts": st.column_config.BarChartColumn("Counts", width=110, y_min=0, color="gray"),
            "values": st.column_config.TextColumn("Values", width="large"),
            "missing": "Not recorded",
            "unreadable": "Cannot be read",
        },
    )
    st.caption("Private columns can filter lesions, and are never printed. Nor is a level of fewer than five patients.")
    changeable = [title for title in table.index if title not in dataset.cells.identifiers]
    if title := st.selectbox("Change a column", changeable, None, placeholder="Choose a column", width=320):
        _type_form(target, title)
        if dataset.cells.types[title].kind == "category":
            _merge_form(target, title)


def _levels(target: Editable, title: str) -> list[str]:
    found = target.dataset.cells.types[title]
    known = {value.text for value in target.dataset.cells.values(title)} - {""}
    return in_order(known, [*found.order, *found.codes.values()])


def _type_form(target: Editable, title: str) -> None:
    found, key = target.dataset.cells.types[title], f"type-{title}-{target.name}-{target.dataset.fingerprint}"
    codes = [code for code, is_missing in found.missing.items() if is_missing]
    low, high = found.ends or ("", "")
    shown: dict[str, Any] = {"kind": found.kind, "missing": codes}

    def save() -> Write | None:
        typed = {name: st.session_state[f"{key}-{name}"] for name in shown}
        change = {name: value for name, value in typed.items() if value != shown[name]}
        if "missing" in change:
            change["missing"] = dict.fromkeys(codes, False) | {level_key(code): True for code in change["missing"]}
        if change.keys() & {"low", "high"}:
            change["ends"] = [change.pop("low", low).strip(), change.pop("high", high).strip()]
        if "reference" in change:
            change["reference"] = change["reference"] or ""
        edit = edits.set_type(title, change | {"kind": typed["kind"]})
        return target.editing(edit) if change or found.or_kind else None

    with st.form(key):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.selectbox("Type", KINDS, list(KINDS).index(found.kind), _NAMES.__getitem__, f"{key}-kind", width=160)
            st.multiselect(
                "Codes for “not recorded”",
                list(found.missing),
                codes,
                key=f"{key}-missing",
                accept_new_options=True,
                placeholder="Such as 999",
            )
            if found.kind == "number":
                shown["unit"] = found.unit
                st.text_input("Unit", found.unit, key=f"{key}-unit", width=120)
            if found.kind == "date":
                shown["day_first"], orders = found.day_first, {True: "1 February", False: "January 2"}
                start = None if found.day_first is None else list(orders).index(found.day_first)
                st.selectbox("01/02 is", orders, start, orders.__getitem__, f"{key}-day_first", width=160)
            if found.kind == "category":
                levels = _levels(target, title)
                shown["order"] = [level for level in found.order if level in levels]
                shown["reference"] = found.reference if found.reference in levels else None
                start = levels.index(found.reference) if found.reference in levels else None
                st.multiselect("Order", levels, shown["order"], key=f"{key}-order", placeholder="As listed")
                st.selectbox("Reference", levels, start, key=f"{key}-reference", placeholder="The commonest")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if found.kind not in PRIVATE:
                shown |= {"low": low, "high": high}
                st.text_input(
                    "On a scale, the lowest is", low, key=f"{key}-low", placeholder="Such as lightest", width=200
                )
                st.text_input("The highest is", high, key=f"{key}-high", placeholder="Such as darkest", width=200)
            writing.submit(f"Change {plain(title)}", save)


def _merge_form(target: Editable, title: str) -> None:
    key = f"merge-{title}-{target.name}-{target.dataset.fingerprint}"

    def merge() -> Write:
        levels, name = st.session_state[f"{key}-levels"], st.session_state[f"{key}-name"]
        return target.editing(edits.merge_levels(title, levels, name))

    with st.form(key), st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect("Merge or rename these levels", _levels(target, title), key=f"{key}-levels")
        st.text_input("As", key=f"{key}-name", width=200)
        writing.submit("Merge", merge)
