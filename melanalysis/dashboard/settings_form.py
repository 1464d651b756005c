"""The method's constants, as a form."""

from dataclasses import fields, replace

import streamlit as st

from melanalysis.dashboard.choices import change_plan, change_settings, chosen
from melanalysis.settings import REGIONS, SECTIONS, Settings


def settings_form(*sections: str) -> None:
    about, current = {setting.name: setting for setting in fields(Settings)}, chosen().plan.settings
    # Keyed by the settings in force, so that the form always starts from them.
    keys = {name: f"setting-{name}-{hash(current)}" for section in sections for name in SECTIONS[section]}
    with st.form("settings", border=False):
        for section in sections:
            st.markdown(f"**{section}**")
            columns = st.columns(3)
            for place, name in enumerate(SECTIONS[section]):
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
            st.form_submit_button("Back to the defaults", on_click=lambda: change_plan(settings=defaults))
