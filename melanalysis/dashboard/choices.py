"""What the user has chosen. It belongs to the browser tab, and a new tab starts from what was last chosen in any."""

import json
import secrets
import threading
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import streamlit as st
from cachetools import LRUCache
from filelock import FileLock

from melanalysis.datasets import store
from melanalysis.evaluation.plan import Plan
from melanalysis.models.thresholds import Rule
from melanalysis.settings import Settings
from melanalysis.storage.workspace import workspace, write_atomically

_by_tab: LRUCache[str, "Choices"] = LRUCache(200)
"""By the token in a tab's address, for when it is reloaded. A filter may name a patient, so the address holds none."""
_lock = threading.Lock()


@dataclass(frozen=True)
class Choices:
    data: str = store.PRACTICE
    plans: Mapping[str, Plan] = field(default_factory=dict)
    """By data set."""
    model: str = ""
    """The finished model that analyses a photograph."""
    controls: Mapping[str, Any] = field(default_factory=dict)
    """What the pages' own controls are set to, by name."""

    @property
    def plan(self) -> Plan:
        plan = self.plans.get(self.data, Plan())
        return replace(plan, settings=replace(plan.settings, target=plan.settings.target or "melanoma"))

    def on(self, data: str) -> "Choices":
        """A data set that has no plan yet starts from the last one's."""
        return replace(self, data=data, plans={data: self.plan.for_another_data_set(), **self.plans})


def chosen() -> Choices:
    if "choices" not in st.session_state:
        with _lock:
            reloaded = _by_tab.get(st.query_params.get("tab", ""))
        choices = reloaded or saved_choices()
        data = st.query_params.get("data") or (choices.data if reloaded else _own_data(choices.data))
        st.session_state["choices"] = choices.on(store.stored_name(data) or data)
        st.session_state["tab"] = st.query_params.get("tab", "")
    return st.session_state["choices"]


def _own_data(last: str) -> str:
    """A new tab opens on synthetic lesions only if there are no others."""
    own = [name for name in store.stored_names() if name != store.PRACTICE]
    return last if last in own else max(own, key=store.revision, default=store.PRACTICE)


def address() -> dict[str, str]:
    """What a page's address must say for a reload to come back to these choices."""
    return {name: value for name, value in {"data": chosen().data, "tab": st.session_state["tab"]}.items() if value}


def choose_data(name: str, renamed: bool = False) -> None:
    plans = {name: chosen().plan} if renamed else {}
    _change(lambda choices: replace(choices, plans={**choices.plans, **plans}).on(name))


def choose_model(name: str) -> None:
    _change(lambda choices: replace(choices, model=name))


def change_plan(**changes: Any) -> None:
    data, own = chosen().data, chosen().plan

    def changed(choices: Choices) -> Choices:
        plan = replace(choices, data=data, plans={data: own, **choices.plans}).plan
        if plan.scale != own.scale and (rule := changes.get("rule")) and rule.is_fixed:
            plan = own  # another tab has saved another score since
        return replace(choices, data=data, plans={**choices.plans, data: plan.changed(**changes)})

    _change(changed)


def change_settings(**changes: Any) -> None:
    change_plan(settings=replace(chosen().plan.settings, **changes))


def remember(name: str, value: Any) -> None:
    _change(lambda choices: replace(choices, controls={**choices.controls, name: value}))


def _change(how: Callable[[Choices], Choices]) -> None:
    """The same change is made to this tab's choices and to the saved ones, so that another tab's stay."""
    st.session_state["choices"] = how(chosen())
    if not st.session_state.get("owns-tab"):  # its address may have been copied from another tab
        st.session_state.update({"tab": secrets.token_hex(3), "owns-tab": True})
        st.query_params.update(address())
    with _lock:
        _by_tab[st.session_state["tab"]] = chosen()
    # On a full disk the choice still holds until the dashboard is closed.
    with suppress(OSError), FileLock(workspace() / "choices.lock"):
        saved, names = how(saved_choices()), store.stored_names()
        saved = replace(saved, plans={name: plan for name, plan in saved.plans.items() if name in names})
        write_atomically(workspace() / "choices.json", json.dumps(asdict(saved)).encode())


def bound(key: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget that shows ``value`` and reports the user's changes to it. It must write nothing."""
    st.session_state[key] = value

    def changed() -> None:
        """Streamlit also calls this for a late message about a widget that has gone, though nobody changed it."""
        nonlocal value
        if (new := st.session_state[key]) != value:
            value = new
            on_change(new)

    return {"key": key, "on_change": changed}


def remembered(name: str, default: Any, allowed: Container[Any] | None = None) -> Any:
    """What a control was last set to, if that is still among its options."""
    value = chosen().controls.get(name, default)
    return value if allowed is None or value in allowed else default


def kept(name: str, default: Any, allowed: Container[Any] | None = None) -> dict[str, Any]:
    """Arguments for a widget whose value follows the user from page to page, and survives a reload."""
    return bound(name, remembered(name, default, allowed), lambda value: remember(name, value))


def saved_choices() -> Choices:
    """The last choices made in this workspace, or the defaults."""
    try:
        saved = json.loads((workspace() / "choices.json").read_bytes())
        if "plans" not in saved:  # until 0.3, there was one for all data sets
            budget = asdict(Rule(saved["rule"]["kind"], saved["rule"]["value"]).for_another_score())
            plan = {"settings": saved["settings"], "model": saved.get("score", ""), "features": saved.get("features")}
            saved["plans"] = {saved["data"]: plan | {"rule": budget, "budget": budget}}
        plans = {name: _plan(plan) for name, plan in saved["plans"].items()}
        return Choices(saved["data"], plans, saved.get("model", ""), saved.get("controls", {}))
    except (OSError, ValueError, LookupError, TypeError):
        return Choices()


def _plan(saved: dict[str, Any]) -> Plan:
    fields: dict[str, Any] = {name: tuple(x) if isinstance(x, list) else x for name, x in saved.items()}
    fields |= {name: Rule(saved[name]["kind"], saved[name]["value"]) for name in ("rule", "budget")}
    fields["settings"] = Settings.from_saved(saved["settings"])
    return Plan(**fields)
