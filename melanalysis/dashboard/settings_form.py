"""The method's constants, as a form."""

from dataclasses import fields, replace

import streamlit as st

from melanalysis.dashboard.choices import change_settings, choose, chosen
from melanalysis.settings import REGIONS, Settings

_SECTIONS = {
    "Bins and extrapolation": (
        "bin_width",
        "populated_percent",
        "unpopulated_passes",
        "uncertain_passes",
        "melanoma_margin",
        "benign_margin",
    ),
    "Beyond the paper": ("region", "outer_percent"),
    "Surrounding skin": (
        "skin_min_red",
        "small_lesion",
        "large_lesion",
        "small_skin_factor",
        "medium_skin_factor",
        "large_skin_area",
    ),
    "Tree and selection": ("correlation_cutoff", "tree_confidence", "tree_min_leaf"),
    "Testing": ("folds", "trials", "training_share", "threshold_step", "seed"),
}


def settings_form(*sections: str) -> None:
    about, current = {setting.name: setting for setting in fields(Settings)}, chosen().settings
    # Keyed by the settings in force, so that the form always starts from them.
    keys = {name: f"setting-{name}-{hash(current)}" for section in sections for name in _SECTIONS[section]}
    with st.form("settings", border=False):
        for section in sections:
            st.markdown(f"**{section}**")
            columns = st.columns(3)
            for place, name in enumerate(_SECTIONS[section]):
                value, meta = getattr(current, name), about[name].metadata
                kind = type(Settings.default_of(name))
                if name == "region":
                    columns[place % 3].selectbox(
                        meta["label"], REGIONS, REGIONS.index(value), help=meta["meaning"], key=keys[name]
                    )
                    continue
                columns[place % 3].number_input(
                    meta["label"],
                    *map(kind, meta["limits"]),
                    value=kind(value),
                    format="%g" if kind is float else None,
                    help=f"{meta['meaning']} Default: {Settings.default_of(name)}.",
                    key=keys[name],
                )
        with st.container(horizontal=True):
            st.form_submit_button(
                "Train with these settings",
                type="primary",
                on_click=lambda: change_settings(**{name: st.session_state[key] for name, key in keys.items()}),
            )
            defaults = replace(current, **{name: Settings.default_of(name) for name in keys})
            st.form_submit_button("Back to the defaults", on_click=lambda: choose(settings=defaults))
