"""What is made from lesions and kept beside their data set: runs, the teacher's notes, quizzes and filters.

They are erased from here, below the code that makes them, so that whatever starts next can finish the work.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from melanalysis.errors import MelanalysisError
from melanalysis.storage import archives
from melanalysis.storage.workspace import read_whole, workspace, write_atomically

RUN_FORMAT = ("melanalysis run", 2)

IsGone = Callable[[str], bool]
"""Given a lesion's id."""


def exist() -> bool:
    """Whether any of them names lesions."""
    files = (*workspace("runs").glob("*.run"), *workspace("teaching").rglob("*.json"))
    return bool(files)


def erase(is_gone: IsGone) -> None:
    """Take the lesions that are gone out of each of them."""
    for path in workspace("runs").glob("*.run"):
        with suppress(MelanalysisError):  # a damaged run is never shown
            _cut_run(path, is_gone)
    with FileLock(workspace("teaching") / "quizzes.lock"):
        for path in workspace("teaching", "quizzes").glob("*.json"):
            _rewrite(path, lambda quiz: _cut_quiz(quiz, is_gone))
    with FileLock(workspace("teaching") / "picks.lock"):
        _rewrite(workspace("teaching") / "picks.json", lambda picks: _cut_picks(picks, is_gone))


def erase_filters() -> None:
    """A filter that picks a value may name a patient who has gone, so every such one is forgotten."""

    def ranges(conditions: list[str]) -> list[str]:
        return [condition for condition in conditions if re.search(r"[<>≤≥]=?\s*[\d.]{1,4}\s*$", condition)]

    def unfiltered(plan: dict[str, Any]) -> dict[str, Any]:
        return plan | {"settings": plan["settings"] | {"where": ranges(plan["settings"].get("where", []))}}

    def without(choices: dict[str, Any]) -> dict[str, Any]:
        """Until 0.3, the one plan's fields stood beside the controls."""
        controls = {name: ranges(x) if "-where-" in name else x for name, x in choices.get("controls", {}).items()}
        plans = (
            {"plans": {name: unfiltered(plan) for name, plan in choices["plans"].items()}} if "plans" in choices else {}
        )
        return choices | (plans or unfiltered(choices)) | {"controls": controls}

    with suppress(MelanalysisError), FileLock(workspace() / "choices.lock"):
        _rewrite(workspace() / "choices.json", without)
    for path in workspace("runs").glob("*.run"):
        with suppress(MelanalysisError), archives.unpacked(read_whole(path), *RUN_FORMAT) as (header, arrays):
            # Version 1 kept its filter as it was typed.
            if header["version"] == 1 and (typed := re.match(r"(.*?)(?<![<>])(?:[!≠]?=|<>|≠)", header["choices"])):
                _write_run(path, header | {"choices": f"{typed[1].strip()} as chosen"}, arrays)


def _cut_run(path: Path, is_gone: IsGone) -> None:
    with archives.unpacked(read_whole(path), *RUN_FORMAT) as (header, arrays):
        gone, other_gone = (
            np.array([bool(x) and is_gone(x) for x in arrays[ids].tolist()]) for ids in ("ids", "other_ids")
        )
        if not (gone.any() or other_gone.any()):
            return
        # A group goes by the id of its first lesion.
        groups = np.unique(arrays["groups"], return_inverse=True)[1].astype(str)
        arrays |= {"groups": groups, "other_ids": np.where(other_gone, "", arrays["other_ids"])}
    if gone.all():
        path.unlink()
    else:
        header["out_of_date"] = header.get("out_of_date", False) or bool(gone.any())
        _write_run(path, header, {name: array[~gone] for name, array in arrays.items()}, header["version"])


def _write_run(path: Path, header: dict[str, Any], arrays: dict[str, Any], version: int = RUN_FORMAT[1]) -> None:
    own = {name: value for name, value in header.items() if name not in ("format", "version")}
    write_atomically(path, archives.pack(RUN_FORMAT[0], version, own, arrays))


def _cut_quiz(quiz: dict[str, Any], is_gone: IsGone) -> dict[str, Any] | None:
    """A case that has gone keeps its place, as the answers that were handed in count by places."""
    cases = [["" if case[0] and is_gone(case[0]) else case[0], *case[1:]] for case in quiz["cases"]]
    return quiz | {"cases": cases} if any(case[0] for case in cases) else None


def _cut_picks(picks: dict[str, Any], is_gone: IsGone) -> dict[str, Any]:
    """A veto stays, in case the photograph comes again: it holds no words, and errs safe."""
    vetoes = {key: {"use": "never"} for key, pick in picks.items() if pick.get("use") == "never"}
    return vetoes | {key: pick for key, pick in picks.items() if not is_gone(key)}


def _rewrite(path: Path, change: Callable[[Any], Any]) -> None:
    """``change`` gives the file's new content, or None to delete it."""
    if not path.exists():
        return
    try:
        changed = change(saved := json.loads(read_whole(path)))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise MelanalysisError(f"{path}, which is damaged") from error
    if changed is None:
        path.unlink()
    elif changed != saved:
        write_atomically(path, json.dumps(changed).encode())
