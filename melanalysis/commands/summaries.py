"""Results as plain dictionaries, for ``--json``."""

from dataclasses import asdict
from typing import Any

from melanalysis.api import in_a_clinic
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.intervals import Estimate
from melanalysis.evaluation.plan import Analyses
from melanalysis.evaluation.readers import Reader
from melanalysis.evaluation.score_table import Paired
from melanalysis.evaluation.selection import Selection
from melanalysis.evaluation.tree_errors import TreeErrors
from melanalysis.evaluation.trials import PAPER, PAPER_BUDGET, Trials
from melanalysis.features.cohort import Cohort
from melanalysis.models.thresholds import Rule
from melanalysis.reporting.results import threshold_note
from melanalysis.storage.tables import records


def cohort_summary(cohort: Cohort) -> dict[str, Any]:
    skipped = [skip for skip in cohort.skipped if not skip.clutter]
    return {
        "lesions": len(cohort.lesions),
        "melanomas": int(cohort.melanoma.sum()),
        "target": cohort.target.name,
        "positives": int(cohort.positive.sum()),
        "groups": len({lesion.group for lesion in cohort.lesions}),
        "skipped": len(skipped),
        "set_aside": len(cohort.set_aside),
        "automatic_borders": cohort.automatic,
        "synthetic": cohort.synthetic,
        "protocol": cohort.settings.protocol,
        "settings": asdict(cohort.settings)
        | {"against": cohort.settings.against or "benign", "target": cohort.target.name},
        "left_out": [{"unless": x.reason, "lesions": x.lesions, "missing": x.missing} for x in cohort.exclusions],
        "skipped_files": [{"file": skip.file, "reason": skip.reason} for skip in skipped],
    }


def evaluation_summary(evaluation: Evaluation) -> dict[str, Any]:
    cancers = evaluation.sensitivity_by_diagnosis
    by_diagnosis = {
        f"sensitivity_by_diagnosis{end}": {name: getattr(estimate, part) for name, estimate in cancers.items()}
        for end, part in (("", "value"), ("_low", "low"), ("_high", "high"))
    }
    return {
        "score": evaluation.title,
        **_estimates({"auc": evaluation.auc}),
        **_point(evaluation),
        **by_diagnosis,
        **cohort_summary(evaluation.tested),
        "set_aside_flagged": records(evaluation.set_aside()),
    }


def analyses_summary(analyses: Analyses) -> dict[str, Any]:
    """With added value, the figures at the top are of the score together with the columns."""
    added, reader, risk, kinds = analyses.added, analyses.reader, analyses.risk, analyses.kinds
    summary = evaluation_summary(added or analyses.evaluation) | {"runs_tried": analyses.tried}
    if added:
        summary |= _estimates(
            {"score_auc": added.alone.auc, "baseline_auc": added.baseline.auc, "auc_gain": added.gain}
        )
        summary |= {"odds_ratios": records(added.odds_ratios()), "missing": added.missing()["missing"].to_dict()}
    if holding := analyses.holding:
        summary |= {"still_holds": holding.holds, "promised": records(holding.table.rename_axis("rate"))}
    if analyses.subgroups:
        summary["by"] = [row for own in analyses.subgroups for row in records(own.table)]
        summary["by_p"] = {own.by: own.p for own in analyses.subgroups}
    if reader:
        summary["reader"] = _reader_summary(reader)
        summary["readers"] = [_reader_summary(one) for one in reader.readers()]
    if risk:
        point = risk.evaluation.point
        decision = risk.decision(point.threshold, point.sensitivity, point.specificity)
        clinic = vars(in_a_clinic(risk.evaluation, point.rule, risk.prevalence))
        summary["risk"] = {
            "prevalence": risk.prevalence,
            "risk_threshold": decision.risk,
            "biopsy_all": decision.biopsy_all,
            **_estimates({"net_benefit": decision.net_benefit}),
            **_estimates({name: value for name, value in clinic.items() if isinstance(value, Estimate)}),
            "calibration": records(risk.calibration()),
            "decision_curve": records(risk.net_benefit()),
        }
    return summary | ({"kinds": paired_summary(kinds)} if kinds else {})


def _reader_summary(reader: Reader) -> dict[str, Any]:
    figures = {name: value for name, value in vars(reader).items() if isinstance(value, Estimate)}
    return {"column": reader.column, **_estimates(figures), "p": reader.p, "missing": reader.missing}


def paired_summary(paired: Paired) -> dict[str, Any]:
    estimates = {"first_auc": paired.aucs[0], "second_auc": paired.aucs[1], "difference": paired.difference}
    return {"first": paired.titles[0], "second": paired.titles[1], **_estimates(estimates), "lesions": paired.lesions}


def trials_summary(trials: Trials) -> dict[str, Any]:
    table, plain = trials.trials(), trials.unextrapolated
    budget = trials.rule if trials.rule.kind == "budget" else PAPER_BUDGET
    return {
        **evaluation_summary(trials),
        "training_rate": table.loc["Average", "training_rate"],
        "equal_rate": {**_point(trials, Rule()), "paper": PAPER[Rule()]},
        "at_budget": {**_point(trials, budget), "paper": PAPER.get(budget)},
        "no_extrapolation": {"auc": plain.auc.value, **_point(plain)},
        "trials": records(table.head(len(trials.splits))),
    }


def tree_summary(errors: TreeErrors) -> dict[str, Any]:
    """For the tree's own answers, not for a tuned threshold."""
    rates = {"error": errors.error, "sensitivity": errors.point.sensitivity, "specificity": errors.point.specificity}
    return {**_estimates(rates), "larger_class_error": errors.larger_class_error, "folds": records(errors.folds())}


def selection_summary(selection: Selection) -> dict[str, Any]:
    selected, everything = selection.selected, selection.all_features
    return {
        "selected": selection.kept,
        "nested": selection.cohort.settings.nested_selection,
        **_estimates({"auc": selected.evaluation.auc, "error_change": selected.minus(everything)}),
        **tree_summary(selected),
        "all_features": tree_summary(everything),
        "steps": records(selection.steps()),
        "features": records(selection.features()),
        **cohort_summary(selection.cohort),
    }


def _estimates(estimates: dict[str, Estimate]) -> dict[str, Any]:
    summary: dict[str, Any] = {}
    for name, estimate in estimates.items():
        summary |= {name: estimate.value, f"{name}_interval": [estimate.low, estimate.high]}
    return summary


def _point(evaluation: Evaluation, rule: Rule | None = None) -> dict[str, Any]:
    point = evaluation.at(rule) if rule else evaluation.point
    summary = _estimates({"sensitivity": point.sensitivity, "specificity": point.specificity})
    summary |= {"false_positive_rate": 1 - point.specificity.value, "rule": point.rule.kind}
    summary |= {"other_cancers": point.other_cancers, "other_cancers_missed": point.other_cancers_missed}
    budget, note = evaluation.budget_of(point.rule), threshold_note(evaluation, point)
    return summary | {"budget": budget, "threshold": point.threshold, "note": note}
