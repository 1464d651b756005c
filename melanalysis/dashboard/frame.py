"""What every page has around it. Each page sets itself up, so a deep link on a fresh server works."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from typing import ParamSpec

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from melanalysis.dashboard import components, imports
from melanalysis.dashboard.choices import address, bound, change_plan, change_settings, choose_data, chosen
from melanalysis.dashboard.editing import deletion_button
from melanalysis.dashboard.filtering import cohort_filter
from melanalysis.dashboard.jobs import forget, result_of
from melanalysis.dashboard.meanwhile import awaited_cohort
from melanalysis.dashboard.study import Study, forget_outdated
from melanalysis.dashboard.text import counted, plain
from melanalysis.datasets import store
from melanalysis.datasets.dataset import BOTH, KINDS
from melanalysis.datasets.diagnoses import NAMES, compared_with
from melanalysis.datasets.manifest import DamagedManifestError
from melanalysis.datasets.practice import PRACTICE, practice_set
from melanalysis.datasets.targets import target_named
from melanalysis.errors import MelanalysisError, NoPhotographsError
from melanalysis.storage.tables import csv_bytes

P = ParamSpec("P")

PAGES = {
    "Home": ("app.py", "home"),
    "Data": ("pages/data.py", "photo_library"),
    "Borders": ("pages/borders.py", "gesture"),
    "Colour map": ("pages/colour_map.py", "deployed_code"),
    "Thresholds": ("pages/thresholds.py", "tune"),
    "Features": ("pages/features.py", "grid_on"),
    "Selection": ("pages/selection.py", "account_tree"),
    "Trials": ("pages/trials.py", "history_edu"),
    "Study": ("pages/study.py", "lab_research"),
    "Analyse a photo": ("pages/analyse.py", "image_search"),
    "Teach": ("pages/teach.py", "school"),
}

_SECTIONS = {
    "": ["Home"],
    "Data": ["Data", "Borders"],
    "Explore": ["Colour map", "Thresholds", "Study"],
    "Use": ["Analyse a photo", "Teach"],
    "The two papers": ["Features", "Selection", "Trials"],
}

_LOOKED_FOR = {"melanoma": "Melanoma", "cancer": "Any skin cancer"}


@contextmanager
def page(
    title: str,
    heading: str | None = None,
    marked: bool = True,
    needs: str = "",
    both_kinds: bool = False,
    others: str = "Benign lesions",
) -> Iterator[Study]:
    """Draw the sidebar and the heading, and give the page its study.

    A page that may show something other than the chosen data set is not ``marked``, and calls ``marks`` where it does.
    It ``needs`` "photographs"; or "melanomas", if it is about their photographs whatever the target.
    Unless it can take ``both_kinds`` of photograph together, it gets the clinical ones where both are chosen.
    ``others`` is what it compares with, if nothing is chosen.
    """
    if st.session_state.get("page") != title:
        st.session_state.update({"page": title, "opened": None})
    st.set_page_config(f"{title} · melanalysis", components.asset("icon.svg"), "wide", 240)
    components.install()
    with st.sidebar:
        st.markdown("## melanalysis")
        with st.container(gap=None, key="navigation"):
            for section, names in _SECTIONS.items():
                if section:
                    st.caption(section)
                for name in names:
                    link(name)
            if title in _SECTIONS["The two papers"] or (chosen().plan.settings.published and title != "Colour map"):
                published_toggle()
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        st.title(heading or title, anchor=False, width="content")
        st.session_state["beside-title"] = st.container(horizontal=True, vertical_alignment="center", key="marks")
    with explained():
        study = _study(others)
    with explained():
        if needs and not study.dataset.has_photographs:
            raise NoPhotographsError
        if not both_kinds and study.of_one_kind is not study:
            beside_title().badge("Clinical photographs alone", color="violet")
            study = study.of_one_kind
        if needs == "melanomas" and study.for_melanoma is not study:
            if title != "Teach" or study.settings.against:  # a class holds every cancer, unless it is narrowed
                beside_title().badge("Melanoma alone", color="violet")
            study = study.for_melanoma
        if marked:
            marks(study, counts=title not in ("Borders", "Teach"))
        yield study


@contextmanager
def explained() -> Iterator[None]:
    """Show what the user can put right as a message, and end the page there."""
    try:
        yield
    except DamagedManifestError as error:
        st.error(plain(error))
        deletion_button(chosen().data)
        st.stop()
    except (MelanalysisError, OSError) as error:
        st.warning(plain(error), icon=":material/info:")
        link("Data", "Check or change the data")
        st.stop()


def fragment(draw: Callable[P, None]) -> Callable[P, None]:
    """A part of a page that runs again on its own when one of its controls changes."""

    @wraps(draw)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
        with explained():
            if any(isinstance(study, Study) and not study.is_current for study in args):
                st.rerun()  # another tab has changed the data set
            draw(*args, **kwargs)

    return st.fragment(guarded)


def tabbed(study: Study, parts: Mapping[str, Callable[[Study], None]], key: str) -> None:
    """Tabs, of which only the open one is worked out. The address names it, so that a reload comes back to it."""
    if key not in st.session_state and st.query_params.get("view") in parts:
        st.session_state[key] = st.query_params["view"]
    for tab, (name, part) in zip(st.tabs(list(parts), key=key, on_change="rerun"), parts.items(), strict=True):
        if tab.open:
            if st.query_params.get("view") != name:
                st.query_params["view"] = name
            with tab, explained():
                part(study)


def link(name: str, label: str | None = None) -> None:
    script, icon = PAGES[name]
    st.page_link(script, label=label or name, icon=f":material/{icon}:")


def answer(sentence: str) -> None:
    """The sentence that a page leads with, in Markdown."""
    st.container(key="answer").markdown(sentence)


def download(label: str, table: Callable[[], pd.DataFrame], name: str, synthetic: bool) -> None:
    """A chart's numbers, worked out when they are asked for."""
    mark = {"synthetic": True} if synthetic else {}
    st.download_button(
        label,
        lambda: csv_bytes(table().assign(**mark)),
        f"{name}.csv",
        "text/csv",
        key=f"download-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def _study(others: str) -> Study:
    with st.container():
        if not store.stored_name(PRACTICE):
            result_of(PRACTICE, practice_set)
            forget(PRACTICE)
        imports.attend()
        if failure := st.session_state.pop("failure", None):
            st.error(plain(failure))
        if notice := st.session_state.pop("notice", None):
            st.toast(notice)
        name = store.stored_name(chosen().data) or PRACTICE
        if not store.stored_name(chosen().data):
            st.warning(f"There is no data set called “{plain(chosen().data)}” here, so this is the practice set.")
            choose_data(name)
    forget_outdated()
    if any(st.query_params.get(part) != value for part, value in address().items()):
        st.query_params.update(address())
    with st.sidebar:
        _sidebar(Study(name, store.revision(name), chosen().plan.settings, chosen().plan.kind), others)
    return Study(name, store.revision(name), chosen().plan.settings, chosen().plan.kind)


def _sidebar(study: Study, others: str) -> None:
    # An import that ends changes these choices. Its progress bar's last message, if late, must not change them back.
    settings, turn = study.settings, imports.round_number()
    st.selectbox("Data set", store.stored_names(), **bound(f"data-set-{turn}", study.name, choose_data))
    if study.dataset.has_both_kinds:
        shown = bound(f"photographs-{turn}", study.dataset.kind, lambda kind: change_plan(kind=kind))
        st.selectbox("Photographs", (*KINDS, BOTH), format_func=str.capitalize, **shown)
    shown = bound(f"target-{turn}", settings.target, lambda target: change_settings(target=target, against=""))
    st.selectbox("Looking for", _LOOKED_FOR, format_func=_LOOKED_FOR.__getitem__, **shown)
    target = target_named(settings.target).diagnoses
    present = [name for name in NAMES if name in study.diagnoses and name not in target]
    picked = [name for name in compared_with(settings.against, target) if name in present] if settings.against else []
    st.multiselect(
        "Compared with",
        present,
        format_func=NAMES.__getitem__,
        placeholder=others,
        help="What is neither looked for nor compared with is still scored, and is reported apart.",
        **bound(f"compared-{turn}", picked, lambda new: change_settings(against=",".join(new))),
    )
    cohort_filter(study)
    st.caption("For research and teaching, not diagnosis. Photographs stay on this computer.")


def published_toggle() -> None:
    settings = chosen().plan.settings
    st.toggle(
        "As published",
        help="The papers' own protocol, for comparison. It splits by photograph and sets thresholds on scores that "
        "the map has seen, which flatters the figures.",
        **bound(
            "published", settings.published, lambda on: change_plan(settings=chosen().plan.settings.with_protocol(on))
        ),
    )


def beside_title() -> DeltaGenerator:
    return st.session_state["beside-title"]


def marks(study: Study, counts: bool = True) -> None:
    """Beside the title: what to know before reading any figure, and the cohort's ``counts``, which open its details."""
    changed = study.settings.changed().items()
    settings = [f"{name.replace('_', ' ')} {x}" for name, x in changed if name not in ("target", "against", "where")]
    badges = {
        ("orange", "science", "Synthetic data"): study.dataset.synthetic and "It says nothing about real lesions.",
        ("green", "filter_alt", "Filtered"): study.settings.where and "Only some lesions are counted.",
        ("violet", "history_edu", "As published"): study.settings.published and "This flatters the figures.",
        ("gray", "settings", plain(", ".join(settings))): settings and "These settings are not the usual ones.",
    }
    if reread := study.dataset.reread():
        badges["red", "spellcheck", f"{counted(len(reread), 'label')} now read otherwise"] = "See Data check."
    if counts and (unreviewed := sum(lesion.border_kind == "automatic" for lesion in study.dataset)):
        badges["blue", "gesture", "Automatic borders"] = f"{unreviewed:,} are not reviewed yet."
    place = beside_title()
    for (colour, icon, label), meaning in badges.items():
        if meaning:
            place.markdown(f":{colour}-badge[:material/{icon}: {label}]", help=str(meaning), width="content")
    if counts:
        cohort = awaited_cohort(study)
        cases, others = int(cohort.positive.sum()), int((~cohort.positive).sum())
        with place.popover(f"{cases:,} {cohort.target.many}, {others:,} {cohort.others}", type="tertiary"):
            st.markdown(plain(cohort))
