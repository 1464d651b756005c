"""Imports run one way, and pages and commands reach analyses only through ``api``."""

import ast
import importlib
import inspect
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ORDER = [
    ("errors", "progress", "resources", "display"),
    ("settings", "parallel", "splits"),
    *((name,) for name in ("storage", "imaging", "datasets", "colour", "features", "models", "evaluation")),
    *((name,) for name in ("teaching", "reporting", "api", "dashboard", "commands", "cli", "__main__", "__init__")),
]
LEVELS = {name: level for level, names in enumerate(ORDER) for name in names}
SOURCES = sorted([*(ROOT / "melanalysis").rglob("*.py"), *(ROOT / "pages").glob("*.py"), ROOT / "app.py"])
FITTING = ("cross_validation", "designs", "feature_study", "final_model", "selection", "trials")


def layer_of(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return parts[1] if parts[0] == "melanalysis" else "dashboard"


def imports_of(path):
    """Each module that it imports from, with the name that it takes."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from ((node.module, alias.name) for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)


def test_a_module_imports_only_from_those_above_it():
    wrong = [
        f"{path.relative_to(ROOT)}: {module} {name}"
        for path in SOURCES
        for module, name in imports_of(path)
        if module.split(".")[0] == "melanalysis"
        and (layer := f"{module}.{name}".split(".")[1])
        and LEVELS[layer] > LEVELS[layer_of(path)]
    ]
    assert wrong == []


def test_only_the_dashboard_imports_streamlit():
    users = {
        layer_of(path) for path in SOURCES if any(module.startswith("streamlit") for module, _ in imports_of(path))
    }
    assert users == {"dashboard"}


def test_nothing_uses_streamlits_runtime():
    imported = {f"{module}.{name}" for path in SOURCES for module, name in imports_of(path)}
    assert [name for name in imported if name.startswith("streamlit.runtime")] == []


def test_every_library_that_is_imported_is_declared():
    def name_in(requirement):
        return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")

    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    declared = set(map(name_in, [*(ROOT / "requirements.txt").read_text().splitlines(), *extras["dask"]]))
    imported = {module.split(".")[0] for path in SOURCES for module, _ in imports_of(path)}
    providers = packages_distributions()
    libraries = imported - sys.stdlib_module_names - {"melanalysis"}
    assert {name for name in libraries if declared.isdisjoint(map(name_in, providers.get(name, [name])))} == set()


@pytest.mark.parametrize("layer", ["dashboard", "commands"])
def test_pages_and_commands_call_no_analysis_but_through_the_api(layer):
    """Whatever measures, splits or fits. They may name result types, and call what only reads a result."""
    core = (
        *(f"melanalysis.evaluation.{name}" for name in FITTING),
        "melanalysis.features.cohort",
        "melanalysis.models.fitting",
        "melanalysis.teaching.course",
        "melanalysis.teaching.evidence",
        "melanalysis.teaching.findings",
    )
    wrong = [
        f"{path.relative_to(ROOT)}: {name}"
        for path in SOURCES
        if layer_of(path) == layer
        for module, name in imports_of(path)
        if module.startswith(core)
        and name != "diagnosis_of"
        and inspect.isfunction(getattr(importlib.import_module(module), name, None))
    ]
    assert wrong == []


def test_the_core_names_no_dashboard_page():
    core = [path for path in SOURCES if LEVELS[layer_of(path)] < LEVELS["reporting"]]
    assert [
        path.name for path in core if re.search(r"\b[A-Z][a-z]+( map)? (page|tab)\b", path.read_text("utf-8"))
    ] == []


def test_only_one_module_of_the_dashboard_writes_and_only_by_commands():
    """Imports run as jobs, which ``imports`` starts once. A run is kept whenever a result is shown."""
    writers = r"store\.(edit|apply|undo|redo|add|remove|rename|delete|set_kind|store_\w+)\b|" + (
        r"\b(save_pick|change_pick|change_text|record_quiz|remove_hand_ins|kept\.(keep|remove)|hand_in\(|unlink)\b"
    )
    found = {
        path.name for path in SOURCES if layer_of(path) == "dashboard" and re.search(writers, path.read_text("utf-8"))
    }
    assert found == {"writing.py"} and "store.edit(" not in (ROOT / "melanalysis/dashboard/writing.py").read_text(
        "utf-8"
    )
