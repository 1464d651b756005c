"""Choosing lesions by their columns: the sidebar's cohort, and a gallery's own order and filter."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import streamlit as st

from melanalysis.dashboard.choices import change_settings, kept, remember, remembered
from melanalysis.dashboard.study import Study
from melanalysis.dashboard.text import plain
from melanalysis.datasets.conditions import applied, written
from melanalysis.datasets.variables import MOST_LEVELS, NOT_RECORDED, Variables, in_order
from melanalysis.errors import MelanalysisError
from melanalysis.imaging.lesion import Lesion

_SCORE, _AS_GIVEN = "Score", "As listed"


def cohort_filter(study: Study) -> None:
    """The conditions in force, each a button that drops it, and a way to add one."""
    where = study.settings.where
    _conditions(study, "cohort", where, lambda new: change_settings(where=new), "Filter lesions")


def arranged(
    study: Study, lesions: Sequence[Lesion], key: str, scores: Mapping[str, float] | None = None
) -> list[Lesion]:
    """A gallery's lesions, as the user has sorted and filtered them. The controls are drawn in a row."""
    variables = _variables(study)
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
    where = tuple(remembered(name, ()))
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
        cells = variables.cells(by)
        numbers = (
            variables.numbers(by) if variables.kind(by) == "number" else cells.mask(cells == "").rank(method="dense")
        )
        values = numbers.to_numpy(float)[[places[lesion.id] for lesion in chosen]]
    return [chosen[place] for place in np.argsort(-values if falling else values, kind="stable")]  # the missing go last


def _variables(study: Study) -> Variables:
    dataset = study.dataset
    return study.for_any_settings.analysis("variables", lambda _: Variables(dataset.all_lesions))


def _conditions(
    study: Study, key: str, where: tuple[str, ...], change: Callable[[tuple[str, ...]], None], label: str
) -> None:
    for condition in where:
        others = tuple(other for other in where if other != condition)
        st.button(
            plain(condition),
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
        variables = _variables(study)
        titles = [title for title in variables.titles if (variables.cells(title) != "").any()]
        if title := st.selectbox("Column", titles, None, key=f"{key}-column", width=300):
            new = _asked(variables, title, f"{key}-{title}")
            try:
                st.caption(
                    f"{applied(new, variables)[0].sum():,} of {len(variables.lesions):,} lesions meet it."
                    if new
                    else ""
                )
            except MelanalysisError as error:
                st.caption(plain(error))
                new = []
            st.button(
                "Keep these",
                type="primary",
                disabled=not new,
                on_click=change,
                args=(tuple(dict.fromkeys([*where, *new])),),
            )


def _asked(variables: Variables, title: str, key: str) -> list[str]:
    levels = variables.categories(title).replace("", NOT_RECORDED).unique()
    if variables.kind(title) == "number" and len(levels) > MOST_LEVELS:
        with st.container(horizontal=True):
            limits = {
                sign: st.number_input(label, value=None, format="%g", key=f"{key}{sign}", width=140)
                for sign, label in ((">=", "At least"), ("<=", "At most"))
            }
        return [written(title, sign, [f"{limit:.15g}"]) for sign, limit in limits.items() if limit is not None]
    chosen = st.multiselect("Levels", in_order(levels), key=f"{key}-levels", width=300)
    return [written(title, "=", chosen)] if chosen else []
