"""A study's own analyses in words and tables: added value, risk, subgroups, readers and paired results."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from melanalysis.datasets.readable import readable
from melanalysis.datasets.targets import TARGETS
from melanalysis.display import as_html, as_text
from melanalysis.evaluation.added_value import CHANCE, AddedValue
from melanalysis.evaluation.clinic import Clinic
from melanalysis.evaluation.holding import WORSE, Holding
from melanalysis.evaluation.intervals import FEWEST_READERS, Estimate, p_value
from melanalysis.evaluation.readers import Reader
from melanalysis.evaluation.risk import Decision, Risk
from melanalysis.evaluation.score_table import Paired
from melanalysis.evaluation.subgroups import MEASURES, Subgroups
from melanalysis.reporting.results import summary, synthetic_mark

MEASURE_NAMES = {"auc": "AUC", "sensitivity": "Sensitivity", "specificity": "Specificity"}
CAUGHT_NOTE = (
    "Of two readers either may flag a lesion, and of more at least half must. "
    "A rating is cut where it flags no more others than the score."
)


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def change_text(change: Estimate) -> str:
    return f"{change.value:+.3f} ({change.low:+.3f} to {change.high:+.3f}; {p_text(p_value(change))})"


def risk_text(risk: float) -> str:
    return "100%" if risk >= 0.995 else f"{100 * risk:.2g}%" if risk >= 1e-4 else "0%"


def column_names(added: AddedValue, capital: bool = False) -> dict[str, str]:
    """By title, the columns that the score was added to."""
    titles = [covariate.title for covariate in added.covariates]
    return {title: readable(title, titles, capital) for title in titles}


def added_sentence(added: AddedValue) -> str:
    gain, columns = added.gain, _listed(list(column_names(added).values()))
    verdict = "adds to" if gain.low > 0 else "does worse with" if gain.high < 0 else "is not shown to add to"
    return (
        f"The score {verdict} {columns}: AUC {added.baseline.auc} without it and {added.auc} with it, "
        f"a gain{' over chance' if added.baseline.auc.value < CHANCE else ''} of {change_text(gain)}."
    )


def missing_note(added: AddedValue) -> str:
    missing = added.missing().rename(index=column_names(added)).query("missing > 0")
    if missing.empty:
        return ""
    counts = _listed(
        [
            f"{title} for {count:,}" + (f" ({unreadable:,} unreadable)" if unreadable else "")
            for title, count, unreadable, _ in missing.itertuples()
        ]
    )
    telling = _listed(missing.index[missing["telling"]].tolist())
    warning = f" Gaps in {telling} are far commoner in one class, and give the diagnosis away." if telling else ""
    return f"Not recorded, and kept in as such: {counts}.{warning}"


def odds_ratio_table(added: AddedValue) -> pd.DataFrame:
    rows, names, orders = [], column_names(added, capital=True), {x.title: x.order for x in added.covariates}
    names |= {x.title: f"{names[x.title]} ({x.scale})" for x in added.covariates if x.scale}
    for row in added.odds_ratios().itertuples():
        title, levels = (names[row.variable], orders[row.variable]) if row.Index else ("The score", ())
        level, against = readable(row.level, levels), readable(row.against, levels, capital=False)
        ratio = f"{row.odds_ratio:.2f} ({row.low:.2f} to {row.high:.2f})"
        estimate = ("cannot be estimated", "") if np.isnan(row.odds_ratio) else (ratio, p_text(row.p).lstrip("p= "))
        rows.append((title, f"{level}, against {against}" if against else level, *estimate))
    return pd.DataFrame(rows, columns=["Variable", "Level", "Adjusted odds ratio (95% interval)", "p"])


@as_text.register
def _added_text(added: AddedValue) -> str:
    title = f"{added.alone.title} with {', '.join(column_names(added).values())}"
    return " ".join(
        filter(None, (summary(added).replace(added.title, title, 1), added_sentence(added), missing_note(added)))
    )


@as_html.register
def _added_html(added: AddedValue) -> str:
    return _bold(added) + odds_ratio_table(added).to_html(index=False)


@as_text.register
def subgroups_sentence(subgroups: Subgroups) -> str:
    table, by, sentences = subgroups.table, readable(subgroups.by, capital=False), []
    for measure, levels in subgroups.worse.items():
        low, high = (_figure(table.loc[level], measure) for level in levels)
        worst, best = (readable(level, table.index, capital=False) for level in levels)
        sentences.append(
            f"{MEASURE_NAMES[measure]} is clearly worse where {by} is {worst}: {low}, against {high} where "
            f"it is {best} ({p_text(subgroups.p[measure])})."
        )
    tested = {measure: p for measure, p in subgroups.p.items() if not math.isnan(p)}
    if not tested:
        sentences.append(f"Too few lesions have different levels of {by} to test for a difference.")
    elif alike := [
        f"{_lower(measure)} ({p_text(p)})" for measure, p in tested.items() if measure not in subgroups.worse
    ]:
        sentences.append(f"By {by}, no difference is shown in {_listed(alike, 'or')}.")
    sentences += [f"On this scale, {subgroups.scale}."] if subgroups.scale else []
    return " ".join(["Synthetic data.", *sentences] if subgroups.synthetic else sentences)


def subgroups_table(subgroups: Subgroups) -> pd.DataFrame:
    table = subgroups.table
    rows = [
        (
            readable(level, table.index),
            int(row["melanomas"]),
            int(row["others"]),
            *(_figure(row, measure) for measure in MEASURES),
        )
        for level, row in table.iterrows()
    ]
    return pd.DataFrame(
        rows, columns=[readable(subgroups.by), subgroups.target.many.capitalize(), "Others", *MEASURE_NAMES.values()]
    )


@as_html.register
def _subgroups_html(subgroups: Subgroups) -> str:
    return _bold(subgroups) + subgroups_table(subgroups).to_html(index=False)


@as_text.register
def paired_sentence(paired: Paired) -> str:
    (first, second), change = paired.titles, paired.difference
    unpaired = f" Left out, as only one of the two has them: {paired.unpaired:,}." if paired.unpaired else ""
    return (
        f"{'Synthetic data. ' if paired.synthetic else ''}{first}: AUC {paired.aucs[0]}. {second}: {paired.aucs[1]}. "
        f"On the same {paired.lesions:,} lesions the second is {_verdict(change)}: {change_text(change)}.{unpaired}"
    )


@as_text.register
def reader_sentence(reader: Reader) -> str:
    def who(figure: str) -> str:
        labels = [readable(reading.label, capital=False) for reading in reader.each if figure in reading.figures]
        return f"The reader ({labels[0]}) has a" if len(labels) == 1 else f"The {len(labels)} readers have a mean"

    sentences = [synthetic_mark(reader.evaluation.tested)]
    if reader.sensitivity and reader.specificity and reader.score_sensitivity and (change := reader.difference):
        sentences.append(
            f"{who('sensitivity')} sensitivity of {reader.sensitivity.percent()} at a specificity of "
            f"{reader.specificity.percent()}. At that specificity the score's sensitivity is "
            f"{reader.score_sensitivity.percent()}, which is {_verdict(change)}: {_points(change)}."
        )
    if change := reader.auc_difference:
        sentences.append(
            f"{who('auc').replace('has a', 'has an')} AUC of {reader.auc}. The score's is {reader.score_auc}, which "
            f"is {_verdict(change)}: {change_text(change)}."
        )
    if any(1 < sum(name in x.figures for x in reader.each) < FEWEST_READERS for name in ("auc", "sensitivity")):
        sentences.append("With so few, the mean's interval holds for these readers alone.")
    sentences += [f"Lesions that lack an answer: {reader.missing:,}."] if reader.missing else []
    return " ".join(filter(None, sentences))


def readers_table(reader: Reader) -> pd.DataFrame:
    """A row a reader, with the figures that their kind of answer has."""
    forms: dict[str, tuple[str, Callable[[Estimate], str]]] = {
        "sensitivity": ("Sensitivity", Estimate.percent),
        "specificity": ("Specificity", Estimate.percent),
        "difference": ("The score's sensitivity, less theirs", _points),
        "auc": ("AUC", str),
        "auc_difference": ("The score's AUC, less theirs", change_text),
    }
    rows = [
        {"Reader": readable(one.label, (other.label for other in reader.each))}
        | {title: form(one.figures[x].estimate) for x, (title, form) in forms.items() if x in one.figures}
        for one in reader.each
    ]
    return pd.DataFrame(rows).fillna("")


def caught_table(reader: Reader) -> pd.DataFrame:
    """For each class, a two-by-two table of who flags it."""
    table, tested, rows = reader.table(), reader.evaluation.tested, []
    for positive, name in ((True, tested.target.many), (False, f"{tested.others} lesions")):
        for flagged, words in ((True, "flagged"), (False, "not flagged")):
            own = table[(table["positive"] == positive) & (table["above_threshold"] == flagged)]["reader_flags"]
            rows.append((f"{name.capitalize()}, {words} by the score", int(own.sum()), int((~own).sum())))
    who = "readers" if len(reader.each) > 1 else "reader"
    return pd.DataFrame(rows, columns=["Lesions", f"Flagged by the {who}", f"Not flagged by the {who}"])


@as_html.register
def _reader_html(reader: Reader) -> str:
    tables = "".join(table.to_html(index=False) for table in (readers_table(reader), caught_table(reader)))
    return f"{_bold(reader)}{tables}<p><small>{CAUGHT_NOTE}</small></p>"


def _verdict(change: Estimate) -> str:
    return "clearly higher" if change.low > 0 else "clearly lower" if change.high < 0 else "not shown to differ"


def _points(change: Estimate) -> str:
    value, low, high = (f"{100 * share:+z.0f}" for share in (change.value, change.low, change.high))
    return f"{value} points ({low} to {high}; {p_text(p_value(change))})"


@as_text.register
def risk_sentence(risk: Risk) -> str:
    point = risk.evaluation.point
    decision = risk.decision(point.threshold, point.sensitivity, point.specificity)
    return f"{synthetic_mark(risk.evaluation.tested)} {decision_sentence(decision, risk)}".strip()


def decision_sentence(decision: Decision, risk: Risk) -> str:
    if math.isnan(decision.risk):
        return "This threshold is so high that it stands for no risk at which one would biopsy, and has no net benefit."
    prevalence, many = risk.prevalence, risk.evaluation.cohort.target.many
    benefit, best_without = decision.net_benefit, max(decision.biopsy_all, 0)
    simple = "biopsying everything" if decision.biopsy_all >= 0 else "biopsying nothing"
    verdict = (
        "better"
        if benefit.low > best_without
        else "not clearly better"
        if benefit.value > best_without
        else "no better"
    )
    return (
        f"Where {100 * prevalence:g}% of lesions are {many}, this threshold means: biopsy above a "
        f"{risk_text(decision.risk)} risk. That is {verdict} than {simple}, with a net benefit of "
        f"{1000 * benefit.value:z.1f} {many} for 1,000 lesions ({1000 * benefit.low:z.1f} to "
        f"{1000 * benefit.high:z.1f}) against {1000 * best_without:.1f}."
    )


def clinic_lines(clinic: Clinic) -> list[tuple[str, str]]:
    """Each figure's name, with a gloss, and its value."""

    def plain(value: Estimate, digits: int) -> str:
        high = f"{value.high:.{digits}f}" if math.isfinite(value.high) else "any number"
        return f"{value.value:.{digits}f} ({value.low:.{digits}f} to {high})"

    def share(value: Estimate, digits: int) -> str:
        return f"{value.value:.{digits}%} ({100 * value.low:.{digits}f} to {100 * value.high:.{digits}f})"

    one, many = clinic.target.one, clinic.target.many
    figures = (
        (f"Biopsies per {one} found", clinic.biopsies_per_melanoma, plain, 0),
        (f"Positive predictive value (flagged lesions that are {many})", clinic.melanoma_if_flagged, share, 2),
        (f"Negative predictive value (unflagged lesions that are no {many})", clinic.clear_if_not_flagged, share, 2),
        ("Positive likelihood ratio (a flag multiplies the odds by)", clinic.positive_likelihood_ratio, plain, 1),
        ("Negative likelihood ratio (no flag multiplies them by)", clinic.negative_likelihood_ratio, plain, 2),
    )
    lines = [
        (name, form(value, digits)) for name, value, form, digits in figures if value and math.isfinite(value.value)
    ]
    missed = f"{clinic.other_cancers_missed:,} of {clinic.other_cancers:,}"
    return [("Other cancers not flagged, in this data set", missed), *lines] if clinic.other_cancers else lines


@as_text.register
def holding_sentence(holding: Holding) -> str:
    worse = holding.table[holding.table["verdict"] == WORSE].iterrows()
    falls = [f"{_rate_name(name)} fell from {row['promised']:.0%} to {row['seen']:.0%}" for name, row in worse]
    sentence = {
        None: "Nothing is clearly worse than promised, but there are too few lesions to show that it holds.",
        True: "It still holds: no rate is worse than promised by more than chance.",
        False: f"It no longer holds: {_listed(falls)}. Adapt it to these lesions, or set its threshold again.",
    }[holding.holds]
    return f"{synthetic_mark(holding.evaluation.tested)} {sentence}".strip()


def holding_table(holding: Holding) -> pd.DataFrame:
    rows = [
        (_rate_name(name).capitalize(), _figure(row, "promised"), _figure(row, "seen"), row["verdict"].capitalize())
        for name, row in holding.table.iterrows()
    ]
    return pd.DataFrame(rows, columns=["Rate", "Promised", "Seen here", "Verdict"])


@as_html.register
def _holding_html(holding: Holding) -> str:
    return _bold(holding) + holding_table(holding).to_html(index=False)


def _rate_name(name: Any) -> str:
    return f"sensitivity for {TARGETS[name].one}" if name in TARGETS else name


def tried_sentence(tried: int) -> str:
    return f"{tried:,} runs have been tried on these lesions, and the best of many is flattered." if tried > 1 else ""


def _figure(row: pd.Series, measure: str) -> str:
    estimate = Estimate(*(row[measure + end] for end in ("", "_low", "_high")))
    return "" if math.isnan(estimate.value) else str(estimate) if measure == "auc" else estimate.percent()


def _lower(measure: str) -> str:
    return "AUC" if measure == "auc" else measure


def _listed(items: list[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def _bold(result: object) -> str:
    return str(Markup("<p><b>{}</b></p>").format(repr(result)))
