"""What the user has chosen. It follows them from page to page, and is there after a reload or a restart."""

import json
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import streamlit as st
from filelock import FileLock

from melanalysis.datasets.practice import PRACTICE
from melanalysis.features.catalogue import NINETEEN
from melanalysis.models.thresholds import USUAL_BUDGET, Rule
from melanalysis.settings import Settings
from melanalysis.storage.workspace import workspace, write_atomically


@dataclass(frozen=True)
class Choices:
    data: str = PRACTICE
    settings: Settings = Settings()
    rule: Rule = USUAL_BUDGET
    """One that suits any score, and so never a threshold: see ``thresholds.scores.chosen_rule``."""
    kind: str = ""
    """Which photographs are looked at, in a data set that has both kinds. Empty for its own."""
    score: str = ""
    """Empty for the default."""
    model: str = ""
    """The finished model that analyses a photograph."""
    features: Sequence[str] = NINETEEN
    """The tree's."""
    controls: Mapping[str, Any] = field(default_factory=dict)
    """What the pages' own controls are set to, by name."""


def chosen() -> Choices:
    if "choices" not in st.session_state:
        choices = saved_choices()
        # The address names the data set, so that two tabs on different ones each come back to their own.
        data = st.query_params.get("data", choices.data)
        st.session_state["choices"] = choices if data == choices.data else _on(data, choices)
    return st.session_state["choices"]


def choose(**changes: Any) -> None:
    """Only what has changed is saved, so that the choices of another tab stay."""
    before = chosen()
    after = replace(before, **changes)
    st.session_state["choices"] = after = after if after.data == before.data else _on(after.data, after)
    # On a full disk the choice still holds until the tab is closed.
    with suppress(OSError), FileLock(workspace() / "choices.lock"):
        saved = saved_choices()
        controls = {name: value for name, value in after.controls.items() if before.controls.get(name) != value}
        merged = replace(replace(saved, **_changes(before, after)), data=after.data, kind=after.kind)
        settings = replace(saved.settings, **_changes(before.settings, after.settings))
        settings = replace(settings, where=after.settings.where)  # a filter goes with its data set
        content = asdict(replace(merged, settings=settings, controls={**saved.controls, **controls}))
        write_atomically(workspace() / "choices.json", json.dumps(content).encode())


def _changes(before: object, after: object) -> dict[str, Any]:
    return {name: value for name, value in vars(after).items() if value != getattr(before, name)}


def _on(data: str, choices: Choices) -> Choices:
    """Less what is about one data set alone."""
    return replace(choices, data=data, kind="", settings=replace(choices.settings, where=()))


def change_settings(**changes: Any) -> None:
    choose(settings=replace(chosen().settings, **changes))


def bound(key: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget that shows ``value`` and reports the user's changes to it. It must write nothing."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def remembered(name: str, default: Any, allowed: Container[Any] | None = None) -> Any:
    """What a control was last set to, if that is still among its options."""
    value = chosen().controls.get(name, default)
    return value if allowed is None or value in allowed else default


def remember(name: str, value: Any) -> None:
    choose(controls={**chosen().controls, name: value})


def kept(name: str, default: Any, allowed: Container[Any] | None = None) -> dict[str, Any]:
    """Arguments for a widget whose value follows the user from page to page, and survives a reload."""
    return bound(name, remembered(name, default, allowed), lambda value: remember(name, value))


def saved_choices() -> Choices:
    """The last choices made in this workspace, or the defaults."""
    try:
        saved = json.loads((workspace() / "choices.json").read_bytes())
        return Choices(
            **(
                saved
                | {
                    "settings": Settings.from_saved(saved["settings"]),
                    "rule": Rule(saved["rule"]["kind"], saved["rule"]["value"]).for_another_score(),
                }
            )
        )
    except (OSError, ValueError, LookupError, TypeError):
        return Choices()
