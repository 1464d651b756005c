"""The threshold explorer. Every position of its slider is worked out beforehand, so the browser redraws by itself."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from melanalysis.dashboard import components
from melanalysis.dashboard.choices import change_plan, chosen, remember, remembered
from melanalysis.dashboard.gallery import open_lesion, show_opened
from melanalysis.dashboard.held_out.in_a_clinic import risk_of
from melanalysis.dashboard.study import StarterScores, Study
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.intervals import Estimate
from melanalysis.features import overlays
from melanalysis.features.measuring import views
from melanalysis.imaging.drawing import data_url
from melanalysis.models.thresholds import Rule, RuleKind
from melanalysis.reporting.figures.curves import BUDGETS, misses_figure, rates_figure, roc_figure, scores_figure
from melanalysis.reporting.results import CAVEAT, design_sentences, threshold_note, warning
from melanalysis.reporting.study_results import decision_sentence
from melanalysis.storage.files import digest
from melanalysis.storage.tables import finite, records

_HELD, _SHOWN = 80, 10
"""How many photographs the browser holds, and how many of the nearest misses among them it shows."""


def explorer(
    study: Study, evaluation: Evaluation, rule: Rule, rivals: Sequence[Evaluation], saved: Evaluation | None
) -> Rule:
    """Draw it, and return the rule on show. A click on a cell or a bar changes ``looking_at``.

    ``saved`` is the same score at its saved threshold, if it has one that these lesions can test.
    """
    shown = (evaluation, saved, *rivals)
    prepared = study.analysis(("explorer", shown), lambda _: _prepare(evaluation, rivals, saved))
    tiles = study.analysis(("strip", evaluation.scored), lambda _: _tiles(evaluation))
    values = [row["value"] for row in prepared["rules"][rule.kind]]
    rule = Rule(rule.kind, min(values, key=lambda value: abs(value - rule.value)))
    score = digest(repr((study.name, chosen().plan.scale)).encode())[:12]

    def changed(sent: dict[str, Any]) -> None:
        """A change may arrive late, from a score that has since been replaced. Its thresholds mean nothing here."""
        new, current = Rule(sent["kind"], sent["value"]), sent["score"] == score
        st.session_state["explorer-stamp"] = sent["stamp"]
        if new != rule and (current or not new.is_fixed):
            change_plan(rule=new)
        if current and sent["selection"] != looking_at():
            remember("looking-at", sent["selection"])
            st.session_state["view-of-thresholds"] = "Lesions"

    state = {
        "rule": {"kind": rule.kind, "value": rule.value},
        "selection": looking_at(),
        "stamp": st.session_state.get("explorer-stamp"),
    }
    data = (
        prepared
        | state
        | {"risks": _risks(study, evaluation, prepared["rules"])}
        | {"identity": str(hash(shown)), "scoreKey": score, "tiles": tiles}
        | {"browsable": not isinstance(study, StarterScores)}
    )
    components.mount("explorer", "explorer", data, changed=changed, opened=partial(open_lesion, "strip"))
    show_opened(study, "strip", scored=(evaluation, rule))
    return rule


def _risks(study: Study, evaluation: Evaluation, rules: dict[str, list[dict[str, Any]]]) -> dict[str, list[str]]:
    """For each position of each slider, what its threshold means at the user's prevalence."""
    risk = risk_of(study, evaluation)

    def sentence(row: dict[str, Any]) -> str:
        rates = (
            Estimate(row[name], row[f"{name}_low"], row[f"{name}_high"]) for name in ("sensitivity", "specificity")
        )
        return "" if row["threshold"] is None else decision_sentence(risk.decision(row["threshold"], *rates), risk)

    key = "risks", evaluation, risk.prevalence, *rules
    return study.analysis(key, lambda _: {kind: list(map(sentence, rows)) for kind, rows in rules.items()})


def looking_at() -> dict[str, Any]:
    """Either ``{"outcome": ...}`` or ``{"positive": ..., "low": ..., "high": ...}``."""
    return remembered("looking-at", None) or {"outcome": "missed"}


def sweeps(evaluation: Evaluation) -> dict[RuleKind, pd.DataFrame]:
    values: dict[RuleKind, Any] = {
        "budget": BUDGETS,
        "sensitivity": BUDGETS,
        "threshold": evaluation.score_steps(200),
        "equal-rate": [0.0],
    }
    return {kind: evaluation.sweep(kind, steps).rename(columns={"budget": "value"}) for kind, steps in values.items()}


def _sample(evaluation: Evaluation) -> np.ndarray:
    """The rows whose photographs the browser holds: cases, evenly from the lowest score to the highest."""
    scored = evaluation.scored
    cases = np.flatnonzero(scored.positive & evaluation.tested.has_photographs)
    ranked = cases[np.argsort(scored.scores[cases])]
    return ranked[np.linspace(0, len(ranked) - 1, min(len(ranked), _HELD)).round().astype(int)]


def _tiles(evaluation: Evaluation) -> list[dict[str, str]]:
    lesions = [evaluation.tested.by_id[key] for key in evaluation.scored.ids[_sample(evaluation)].tolist()]
    return [
        {"id": x.id, "picture": data_url(overlays.tile(view, 128)), "title": f"{NAMES[x.diagnosis or '']}, missed"}
        for x, view in zip(lesions, views(lesions), strict=True)
    ]


def _rows(evaluation: Evaluation, kind: RuleKind, table: pd.DataFrame) -> list[dict[str, Any]]:
    sample = evaluation.scored[_sample(evaluation)]
    margins = evaluation.thresholds(kind, table["value"])[sample.folds, 0].T - sample.scores

    def described(row: dict[str, Any], short_by: np.ndarray) -> dict[str, Any]:
        point = evaluation.point_in(Rule(kind, row["value"]), row)
        missed = f"Other cancers not flagged: {point.other_cancers_missed:,} of {point.other_cancers:,}"
        more = {
            "note": threshold_note(evaluation, point),
            "cancers": f"Misses by kind. {missed}" if point.other_cancers else "Misses by kind",
            "kinds": [astuple(rate) for rate in point.sensitivity_by_diagnosis.values()],
            "strip": [place for place in np.argsort(short_by).tolist() if short_by[place] >= 0][:_SHOWN],
        }
        return finite({name: value for name, value in row.items() if name.count("_") < 2}) | more

    return list(map(described, records(table), margins))


def _prepare(evaluation: Evaluation, rivals: Sequence[Evaluation], saved: Evaluation | None) -> dict[str, Any]:
    rules = {kind: _rows(evaluation, kind, table) for kind, table in sweeps(evaluation).items()}
    if saved:
        rules["saved"] = _rows(saved, "saved", saved.sweep("saved", [saved.rule.value]))
    figures = {
        "roc": roc_figure(evaluation, rivals),
        "rates": rates_figure(evaluation),
        "scores": scores_figure(evaluation).update_layout(height=235),
    }
    if len(evaluation.sensitivity_by_diagnosis) > 1:
        figures["misses"] = misses_figure(evaluation)
    figures["roc"].update_layout(showlegend=bool(rivals), height=350 + 20 * len(rivals))
    seen = f" {evaluation.already_seen:,} lesions that it has seen are left out." if evaluation.already_seen else ""
    return {
        "rules": rules,
        "figures": {name: figure.to_json() for name, figure in figures.items()},
        "target": evaluation.cohort.target._asdict(),
        "others": evaluation.cohort.others,
        "score": evaluation.title,
        "synthetic": evaluation.tested.synthetic,
        "auc": str(evaluation.auc),
        "warning": warning(evaluation) + seen,
        "design": f"{design_sentences(evaluation)} {CAVEAT}",
    }
