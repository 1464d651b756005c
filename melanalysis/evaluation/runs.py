"""Runs: results that are kept in the workspace with their choices, to be listed, counted and compared."""

import json
import time
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from melanalysis.datasets.belongings import RUN_FORMAT
from melanalysis.datasets.targets import MELANOMA
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.held_out import LIMITS, Evaluation
from melanalysis.evaluation.intervals import Estimate
from melanalysis.evaluation.score_table import Paired, ScoreTable, paired
from melanalysis.storage import archives
from melanalysis.storage.files import digest
from melanalysis.storage.workspace import read_whole, workspace, write_atomically

_UNLISTED = ("where", "target")
_FIGURES = ("auc", "sensitivity", "specificity")


@dataclass(frozen=True, eq=False)
class Run:
    key: str
    name: str
    """Empty until the user gives one."""
    score: str
    choices: str
    rule: str
    figures: dict[str, Estimate]
    synthetic: bool
    made: float
    scores: ScoreTable
    out_of_date: bool = False
    """Whether lesions have since been erased. Its figures are still those of all that it had."""

    @property
    def title(self) -> str:
        return self.name or ", ".join(filter(None, (self.score, self.choices)))


def keep_run(evaluation: Evaluation, name: str = "") -> None:
    """Keep a result across restarts, to list with ``runs`` and to compare. A repeated result is kept once.

    Parameters
    ----------
    evaluation
        A result of ``evaluate``.
    name
        What to call it. An earlier run of that name keeps its figures, and loses the name.

    Examples
    --------
    >>> ma.keep_run(ma.evaluate("practice"), "colour alone")
    """
    scores, cohort, name = evaluation.by_lesion, evaluation.tested, " ".join(name.split())
    order = np.argsort(scores.ids)
    figures_from = (scores.ids[order], scores.positive[order], scores.scores[order].round(6))
    key = digest(b"".join(array.tobytes() for array in figures_from) + str(evaluation.rule).encode())[:16]
    if not name and key in {run.key for run in _all_runs() if not run.out_of_date}:
        return
    changed = {name: value for name, value in evaluation.cohort.settings.changed().items() if name not in _UNLISTED}
    conditions = [step.condition or step.reason for step in cohort.exclusions[: len(cohort.settings.where)]]
    choices = [cohort.kind, *conditions, *(f"{name} {value}" for name, value in changed.items())]
    choices += [f"looking for {cohort.target.many}"] if cohort.target != MELANOMA else []
    choices += ["as published"] if cohort.settings.published else []
    figures = {figure: getattr(evaluation, figure) for figure in _FIGURES}
    about = evaluation.title, ", ".join(filter(None, choices)), str(evaluation.rule)
    for run in runs_on(set(scores.ids)) if name else ():
        if run.name.casefold() == name.casefold():
            _write(replace(run, name=""))
    _write(Run(key, name, *about, figures, cohort.synthetic, time.time(), scores))


def runs_on(lesion_ids: Collection[str]) -> list[Run]:
    """Those of which most lesions, in either kind of photograph, are among these or hold these. The oldest is first."""

    def shares_them(run: Run) -> bool:
        ours = (
            own in lesion_ids or other in lesion_ids
            for own, other in zip(run.scores.ids.tolist(), run.scores.other_ids.tolist(), strict=True)
        )
        return 2 * sum(ours) > min(len(run.scores.ids), len(lesion_ids))

    return sorted(filter(shares_them, _all_runs()), key=lambda run: run.made)


def runs_table(runs: Sequence[Run]) -> pd.DataFrame:
    rows = [
        {"name": run.name, "score": run.score, "choices": run.choices, "rule": run.rule, "lesions": len(run.scores.ids)}
        | {
            name + end: limit
            for name in _FIGURES
            for end, limit in zip(LIMITS, asdict(run.figures[name]).values(), strict=True)
        }
        | {"out_of_date": run.out_of_date}
        for run in runs
    ]
    return pd.DataFrame(rows, index=pd.RangeIndex(1, len(rows) + 1, name="run"))


def compare_two(runs: Sequence[Run], first: str | int, second: str | int) -> Paired:
    """Each is given by its name or its number."""
    known = {str(number): run for number, run in enumerate(runs, start=1)} | {
        run.name.casefold(): run for run in runs if run.name
    }
    for wanted in (first, second):
        if str(wanted).casefold() not in known:
            raise MelanalysisError(
                f"There is no run “{wanted}” on these lesions. Choose from: {', '.join(known) or 'none'}."
            )
    both = [known[str(wanted).casefold()] for wanted in (first, second)]
    return paired([run.scores for run in both], [run.title for run in both], any(run.synthetic for run in both))


def _all_runs() -> list[Run]:
    found = (_read(path, path.stat().st_mtime_ns) for path in workspace("runs").glob("*.run"))
    return [run for run in found if run]


def _write(run: Run) -> None:
    header = {name: value for name, value in vars(run).items() if name != "scores"}
    scores = run.scores
    arrays = {name: getattr(scores, name) for name in ("ids", "other_ids", "groups", "scores")}
    arrays |= {"melanoma": scores.positive, "folds": scores.folds * scores.learned}
    write_atomically(_path(run.key), archives.pack(*RUN_FORMAT, json.loads(json.dumps(header, default=asdict)), arrays))


@lru_cache(maxsize=512)
def _read(path: Path, modified: int) -> Run | None:
    """A damaged run is passed over, and is kept afresh when it is next made."""
    try:
        with archives.unpacked(read_whole(path), *RUN_FORMAT) as (header, arrays):
            header = {name: value for name, value in header.items() if name not in ("format", "version")}
            header["figures"] = {name: Estimate(**saved) for name, saved in header["figures"].items()}
            positive, learned = arrays.pop("melanoma"), bool(arrays["folds"].any())
            return Run(**header, scores=ScoreTable(**arrays, positive=positive, negative=~positive, learned=learned))
    except MelanalysisError:
        return None


def _path(key: str) -> Path:
    return workspace("runs") / f"{key}.run"
