"""Choosing lesions by their columns: the sidebar's cohort, and a gallery's own order and filter."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from melanalysis.dashboard.choices import change_settings, kept, remember, remembered
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.datasets.columns.conditions import applied, written
from melanalysis.datasets.columns.types import MOST_LEVELS, NOT_RECORDED, POOLED, in_order, level_key
from melanalysis.datasets.columns.variables import BUILT_IN
from melanalysis.datasets.readable import readable
from melanalysis.errors import MelanalysisError
from melanalysis.imaging.lesion import Lesion

_SCORE, _AS_GIVEN = "Score", "As listed"


def cohort_filter(study: Study) -> None:
    """The conditions in force, each a button that drops it, and a way to add one."""
    where = study.settings.where
    _conditions(study, "cohort", where, lambda new: change_settings(where=new), "Filter lesions")


def without_failing_filter(study: Study) -> Study:
    """For the page on which the cause is put right, such as a column whose type has changed under the filter."""
    try:
        applied(study.settings.where, study.variables)
    except MelanalysisError as error:
        st.warning(f"The sidebar's filter cannot be applied. {plain(error)}", icon=":material/filter_alt_off:")
        return replace(study, settings=replace(study.settings, where=()))
    return study


def arranged(
    study: Study, lesions: Sequence[Lesion], key: str, scores: Mapping[str, float] | None = None
) -> list[Lesion]:
    """A gallery's lesions, as the user has sorted and filtered them. The controls are drawn in a row."""
    variables = study.variables
    ways = [_AS_GIVEN, *([_SCORE] if scores else []), *variables.titles]
    by = st.selectbox(
        "Sort by",
        ways,
        format_func=lambda way: f"Sort: {way}",
        label_visibility="collapsed",
        width=200,
        **kept(f"{key}-sort", ways[0], ways),
    )
    falling = by != _AS_GIVEN and st.toggle("Highest first", **kept(f"{key}-falling", False))
    name = f"{key}-where-{study.dataset.key}"
    where = tuple(condition for condition in remembered(name, ()) if _as_it_stands(study, condition))
    _conditions(study, key, where, lambda new: remember(name, new), "Filter…")
    if not where and by == _AS_GIVEN:
        return list(lesions)

    places = {lesion.id: place for place, lesion in enumerate(variables.lesions)}
    meets = applied(where, variables)[0]
    chosen = [lesion for lesion in lesions if meets[places[lesion.id]]]
    if by == _AS_GIVEN:
        return chosen
    if by == _SCORE and scores:
        values = np.array([scores.get(lesion.id, np.nan) for lesion in chosen])
    else:
        numbers = variables.for_filter(by).numbers
        if not numbers.count():
            texts = pd.Series(_texts(study, by), dtype=object)
            numbers = texts.mask(texts == NOT_RECORDED).rank(method="dense")
        values = numbers.to_numpy(float)[[places[lesion.id] for lesion in chosen]]
    return [chosen[place] for place in np.argsort(-values if falling else values, kind="stable")]  # the missing go last


def _texts(study: Study, title: str) -> list[str]:
    """Each lesion's level or cell, for the owner's eyes: none is pooled or withheld."""
    if title in BUILT_IN:
        return study.variables.for_filter(title).levels.tolist()
    cells = study.dataset.cells
    texts = {x.id: value.text for x, value in zip(cells.lesions, cells.values(cells.title_for(title)), strict=True)}
    return [texts[lesion.id] or NOT_RECORDED for lesion in study.variables.lesions]


def _as_it_stands(study: Study, condition: str) -> str:
    """With its levels as they are called since any merge; or nothing, if it cannot be applied."""
    try:
        return applied([condition], study.variables)[1][0].condition or condition
    except MelanalysisError:
        return ""


def _conditions(
    study: Study, key: str, where: tuple[str, ...], change: Callable[[tuple[str, ...]], None], label: str
) -> None:
    for condition in where:
        others = tuple(other for other in where if other != condition)
        st.button(
            plain(_as_it_stands(study, condition) or condition),
            f"{key}-drop-{condition}",
            "Drop this condition",
            change,
            (others,),
            icon=":material/close:",
        )
    # Keyed by the conditions, so that it closes when one is added.
    popover = st.popover(label, icon=":material/filter_alt:", key=f"{key}-filter-{hash(where)}", on_change="rerun")
    if not popover.open:
        return
    with popover:
        variables = study.variables
        titles = [title for title in variables.titles if not variables.for_filter(title).missing.all()]
        titles.sort(key=lambda title: variables.for_filter(title).is_diagnosis)  # "diagnosis" says it better
        if title := st.selectbox(
            "Column", titles, None, partial(readable, among=titles), key=f"{key}-column", width=300
        ):
            new = _asked(study, title, f"{key}-{title}")
            try:
                st.caption(
                    f"{applied(new, variables)[0].sum():,} of {len(variables.lesions):,} lesions meet it."
                    if new
                    else ""
                )
            except MelanalysisError as error:
                st.caption(plain(error))
                new = []
            # It stays in reach while a value is still being typed, which its click then sends.
            if st.button("Keep these", type="primary") and new:
                change(tuple(dict.fromkeys([*where, *new])))
                st.rerun()


def _asked(study: Study, title: str, key: str) -> list[str]:
    variable, levels = study.variables.for_filter(title), set(_texts(study, title))
    if variable.kind == "date":
        with st.container(horizontal=True):
            days = {
                sign: st.date_input(label, None, "1900-01-01", "2100-01-01", f"{key}{sign}", width=140)
                for sign, label in ((">=", "From"), ("<=", "To"))
            }
        return [written(title, sign, [str(day)]) for sign, day in days.items() if day]
    if variable.kind == "number" and len(levels) > MOST_LEVELS:
        with st.container(horizontal=True):
            limits = {
                sign: st.number_input(label, value=None, format="%g", key=f"{key}{sign}", width=140)
                for sign, label in ((">=", "At least"), ("<=", "At most"))
            }
        return [written(title, sign, [f"{limit:.15g}"]) for sign, limit in limits.items() if limit is not None]
    offered = in_order(levels - ({POOLED} if title in BUILT_IN else set()), variable.order)
    shown: dict[str, Any] = {"format_func": partial(readable, among=offered), "key": f"{key}-levels", "width": 300}
    if len(offered) <= MOST_LEVELS:  # an open list would take the next click
        chosen = st.pills("Levels", offered, selection_mode="multi", **shown)
    else:
        chosen = st.multiselect("Levels", offered, **shown)
    # A merged level is asked for as it was recorded, so that the same lesions stay if the merge is undone.
    for merge in reversed(study.dataset.cells.merges.get(title.removesuffix(" (table)"), ())):
        chosen = [
            x for level in chosen for x in (merge.levels if level_key(level) == level_key(merge.name) else [level])
        ]
    return [written(title, "=", chosen)] if chosen else []
