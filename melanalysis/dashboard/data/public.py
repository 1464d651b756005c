"""Public collections, each with its credit and licence before anything is fetched."""

from collections.abc import Mapping

import streamlit as st

from melanalysis.dashboard import imports, writing
from melanalysis.dashboard.text import plain
from melanalysis.dashboard.writing import Write
from melanalysis.datasets import store
from melanalysis.datasets.dataset import KINDS
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.downloads import COLLECTIONS, ISIC_DIAGNOSES, IsicSearch, download
from melanalysis.progress import Progress


def offers() -> None:
    """Real photographs in one click."""
    for column, key in zip(st.columns(2, gap="medium"), ("waterloo", "milk10k"), strict=True):
        with column:
            _credit(key)
            title = COLLECTIONS[key].title
            writing.button(f"Download {title}", _fetching(key, title), type="primary", icon=":material/download:")


def public_data() -> None:
    with st.container(border=True):
        offers()
    with st.container(border=True):
        _credit("isic")
        diagnoses = st.multiselect(
            "Diagnoses to fetch", ISIC_DIAGNOSES, IsicSearch.diagnoses, format_func=NAMES.__getitem__
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            kind = st.selectbox("Kind", KINDS, format_func=str.capitalize, width=140)
            count = st.number_input("How many", 6, 20_000, IsicSearch.count, 50, width=140)
            write = Write(
                (diagnoses, kind, count, imports.round_number()),
                lambda: _fetching("isic", f"ISIC {kind}", IsicSearch(tuple(diagnoses), kind, count)).carry_out(),
            )
            writing.button("Download from ISIC", write, disabled=not diagnoses, icon=":material/download:")
    by_hand = [
        f"[{known.title}]({known.address}) {plain(known.licence)}" for known in COLLECTIONS.values() if not known.base
    ]
    st.caption(f"To fetch by hand, and then import as they come: {' '.join(by_hand)}")


def _credit(key: str) -> None:
    collection = COLLECTIONS[key]
    st.markdown(f"**{collection.title}.** {plain(collection.holds)}")
    st.caption(f"Credit: {plain(collection.credit)}  \nLicence: {plain(collection.licence)}")


def _fetching(key: str, name: str, search: IsicSearch | None = None) -> Write:
    """A collection that is here already is opened, and not fetched again."""

    def work(_: Mapping[str, str], progress: Progress) -> str:
        here = None if search else store.with_credit(COLLECTIONS[key].notice)
        return here or download(key, imports.unused_name(name), search, progress).name

    return imports.starting((key, search), name, lambda _: work)
