"""Who was studied: the table of patients and lesions, and the steps from the data set to the analysis."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from melanalysis.datasets.anonymous import Facts
from melanalysis.datasets.columns.types import MOST_LEVELS, NOT_RECORDED, in_order
from melanalysis.datasets.columns.variables import OF_THE_LESION, Variable
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.readable import readable
from melanalysis.features.cohort import Cohort
from melanalysis.imaging.lesion import BORDER_KINDS

_USUAL = ("age", "sex", "site", "skin type", "skin tone")


def usual_columns(cohort: Cohort, names: Sequence[str] = _USUAL) -> list[str]:
    """The titles of those that the lesions have, with more than one value."""
    variables = cohort.variables
    titles = [found[0] for name in names if len(found := variables.titles_for(name)) == 1]
    usable = [variables[title] for title in titles if title in variables.usable]
    return [x.title for x in usable if x.levels[~x.missing].nunique() > 1]


def described_columns(cohort: Cohort, further: Sequence[str] = ()) -> list[Variable]:
    """Those that the table of patients has: the usual ones, and any ``further`` ones."""
    titles = dict.fromkeys([*usual_columns(cohort), *further])
    return [cohort.variables[x] for x in titles if x in cohort.variables.usable and x not in OF_THE_LESION]


def column_notes(cohort: Cohort, used: Sequence[str]) -> list[str]:
    """Which way each scale runs, which levels were merged, and how many cells could not be read."""
    variables = cohort.variables
    usual = [found[0] for name in _USUAL if len(found := variables.titles_for(name)) == 1]
    waiting = [title for title in usual if title not in variables.usable and variables.for_filter(title).questions]
    listed = ", ".join(readable(title, variables.titles, capital=False) for title in waiting)
    notes = [f"Left out, as a question about how to read it is open: {listed}."] if waiting else []
    for variable in described_columns(cohort, used):
        unreadable = f"{variable.unreadable:,} of the cells could not be read, and count as not recorded"
        if said := [*filter(None, (variable.scale, *variable.notes)), *([unreadable] if variable.unreadable else [])]:
            notes.append(f"Under {readable(variable.title, variables.titles, capital=False)}, {'; '.join(said)}.")
    return notes


def participants_table(cohort: Cohort, further: Sequence[str] = ()) -> pd.DataFrame:
    """What is looked for beside the other lesions, by diagnosis, border, the usual columns and any ``further`` ones."""
    variables, classes = cohort.variables, (cohort.positive, ~cohort.positive)
    groups = np.array([lesion.group for lesion in variables.lesions])

    def counted(heading: str, levels: pd.Series, order: Sequence[str] = ()) -> Iterator[tuple[str, ...]]:
        for level in (present := in_order(levels.dropna().unique(), order)):
            own = (levels == level).to_numpy()
            yield (
                f"{heading}: {readable(level, present)}",
                *(f"{n:,} ({n / side.sum():.0%})" if (n := (own & side).sum()) else "0" for side in classes),
            )

    named = all(lesion.patient for lesion in variables.lesions)
    rows: list[tuple[str, ...]] = [
        ("Patients" if named else "Patients, at most", *(f"{len(set(groups[side])):,}" for side in classes)),
        ("Lesions", *(f"{side.sum():,}" for side in classes)),
        *counted("Diagnosis", pd.Series([f"{NAMES[x.diagnosis or '']} {x.stage}".strip() for x in variables.lesions])),
    ]
    for variable in described_columns(cohort, further):
        title, numbers = readable(variable.title, variables.titles), variable.numbers
        if variable.kind == "number" and (numbers.nunique() > MOST_LEVELS or numbers.max() > MOST_LEVELS):
            spreads = (
                "{:.3g} ({:.3g} to {:.3g})".format(*numbers[side].quantile([0.5, 0.25, 0.75])) for side in classes
            )
            rows.append((f"{title}{f', in {variable.unit}' if variable.unit else ''}: median (quartiles)", *spreads))
            rows += counted(title, pd.Series(NOT_RECORDED, numbers.index).where(numbers.isna()))
        else:
            rows += counted(title, variable.subgroups, variable.order)
    if cohort.has_photographs:
        rows += counted("Border", pd.Series([BORDER_KINDS[lesion.border_kind] for lesion in variables.lesions]))
    return pd.DataFrame(
        rows, columns=["Characteristic", cohort.target.many.capitalize(), f"{cohort.others.capitalize()} lesions"]
    )


def flow(dataset: Facts, measured: int, cohort: Cohort) -> list[tuple[str, int, int]]:
    """Each reason for leaving lesions out, with how many it left out and how many remained.

    ``measured`` is how many lesions could be measured, and ``cohort`` those that were analysed.
    """
    steps = [
        ("Excluded by the authors", dataset.excluded),
        ("No usable border, or too little lesion or skin to measure", dataset.lesions - dataset.excluded - measured),
    ]
    for step in cohort.exclusions:
        steps += [(f"Not meeting: {step}", step.lesions - step.missing)]
        steps += [(f"No value for: {step}", step.missing)]
    steps.append(("No diagnosis, or conflicting ones", len(cohort.undiagnosed)))
    aside = Counter(lesion.diagnosis or "" for lesion in cohort.set_aside)
    steps += [(f"Set aside: {NAMES[diagnosis].lower()}", count) for diagnosis, count in aside.most_common()]
    remaining = dataset.lesions - np.cumsum([count for _, count in steps])
    rows = [(reason, count, int(left)) for (reason, count), left in zip(steps, remaining, strict=True)]
    rows.append(("Seen by the model in training", int(remaining[-1]) - len(cohort.lesions), len(cohort.lesions)))
    return [row for row in rows if row[1]]
