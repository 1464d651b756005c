"""The threshold explorer. Every position of its slider is worked out beforehand, so the browser redraws by itself."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from melanalysis.dashboard import components
from melanalysis.dashboard.choices import change_plan, chosen
from melanalysis.dashboard.held_out.in_a_clinic import risk_of
from melanalysis.dashboard.study import Study
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.intervals import Estimate
from melanalysis.models.thresholds import Rule, RuleKind
from melanalysis.reporting.figures.curves import BUDGETS, rates_figure, roc_figure, scores_figure
from melanalysis.reporting.results import cancers_sentence, threshold_note, warning
from melanalysis.reporting.study_results import decision_sentence
from melanalysis.storage.files import digest
from melanalysis.storage.tables import finite, records


def explorer(
    study: Study, evaluation: Evaluation, rule: Rule, rivals: Sequence[Evaluation], saved: Evaluation | None
) -> Rule:
    """Draw it, and return the rule on show. A click on a cell or a bar is left in the session under ``looking-at``.

    ``saved`` is the same score at its saved threshold, if it has one that these lesions can test.
    """
    shown = (evaluation, saved, *rivals)
    prepared = study.analysis(("explorer", shown), lambda _: _prepare(evaluation, rivals, saved))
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
            st.session_state.update({"looking-at": sent["selection"], "view-of-thresholds": "Lesions"})

    state = {
        "rule": {"kind": rule.kind, "value": rule.value},
        "selection": looking_at(),
        "stamp": st.session_state.get("explorer-stamp"),
    }
    data = (
        prepared
        | state
        | {"risks": _risks(study, evaluation, prepared["rules"])}
        | {"identity": str(hash(shown)), "scoreKey": score}
    )
    components.mount("explorer", "explorer", data, changed=changed)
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
    return st.session_state.get("looking-at", {"outcome": "missed"})


def sweeps(evaluation: Evaluation) -> dict[RuleKind, pd.DataFrame]:
    values: dict[RuleKind, Any] = {
        "budget": BUDGETS,
        "sensitivity": BUDGETS,
        "threshold": evaluation.score_steps(200),
        "equal-rate": [0.0],
    }
    return {kind: evaluation.sweep(kind, steps).rename(columns={"budget": "value"}) for kind, steps in values.items()}


def _rows(evaluation: Evaluation, kind: RuleKind, table: pd.DataFrame) -> list[dict[str, Any]]:
    def described(row: dict[str, Any]) -> dict[str, Any]:
        point = evaluation.point_in(Rule(kind, row["value"]), row)
        words = {"note": threshold_note(evaluation, point), "cancers": cancers_sentence(point)}
        return finite({name: value for name, value in row.items() if name.count("_") < 2}) | words

    return list(map(described, records(table)))


def _prepare(evaluation: Evaluation, rivals: Sequence[Evaluation], saved: Evaluation | None) -> dict[str, Any]:
    rules = {kind: _rows(evaluation, kind, table) for kind, table in sweeps(evaluation).items()}
    if saved:
        rules["saved"] = _rows(saved, "saved", saved.sweep("saved", [saved.rule.value]))
    figures = {
        "roc": roc_figure(evaluation, rivals),
        "rates": rates_figure(evaluation),
        "scores": scores_figure(evaluation),
    }
    return {
        "rules": rules,
        "figures": {name: figure.to_json() for name, figure in figures.items()},
        "target": evaluation.cohort.target._asdict(),
        "others": evaluation.cohort.others,
        "score": evaluation.title,
        "auc": str(evaluation.auc),
        "warning": warning(evaluation),
    }
