"""Who was studied: the table of patients and lesions, and the steps from the data set to the analysis."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.diagnoses import NAMES
from melanalysis.datasets.variables import MOST_LEVELS, NOT_RECORDED, in_order
from melanalysis.features.cohort import Cohort
from melanalysis.imaging.lesion import BORDER_KINDS

_USUAL = ("age", "sex", "site", "skin type", "skin tone")


def usual_columns(cohort: Cohort, names: Sequence[str] = _USUAL) -> list[str]:
    """The titles of those that the lesions have, with more than one value."""
    variables = cohort.variables
    titles = [found[0] for name in names if len(found := variables.titles_for(name)) == 1]
    return [
        title for title in titles if len(set(variables.cells(title)) - {""}) > 1 and not variables.may_identify(title)
    ]


def participants_table(cohort: Cohort, further: Sequence[str] = ()) -> pd.DataFrame:
    """Melanomas beside the other lesions, by diagnosis, border, the usual columns and any ``further`` ones."""
    variables, classes = cohort.variables, (cohort.melanoma, ~cohort.melanoma)
    groups = np.array([lesion.group for lesion in variables.lesions])

    def counted(heading: str, levels: pd.Series) -> Iterator[tuple[str, ...]]:
        for level in in_order(levels.dropna().unique()):
            own = (levels == level).to_numpy()
            yield (
                f"{heading}: {level}",
                *(f"{n:,} ({n / side.sum():.0%})" if (n := (own & side).sum()) else "0" for side in classes),
            )

    named = all(lesion.patient for lesion in variables.lesions)
    rows: list[tuple[str, ...]] = [
        ("Patients" if named else "Patients, at most", *(f"{len(set(groups[side])):,}" for side in classes)),
        ("Lesions", *(f"{side.sum():,}" for side in classes)),
        *counted(
            "Diagnosis", pd.Series([f"{NAMES[x.diagnosis or '']} {x.stage}".strip().lower() for x in variables.lesions])
        ),
    ]
    for title in dict.fromkeys([*usual_columns(cohort), *further]):
        if title in ("diagnosis", "stage", "border") or title not in variables.titles or variables.may_identify(title):
            continue
        numbers = variables.numbers(title)
        if variables.kind(title) == "number" and (numbers.nunique() > MOST_LEVELS or numbers.max() > MOST_LEVELS):
            spreads = (
                "{:.3g} ({:.3g} to {:.3g})".format(*numbers[side].quantile([0.5, 0.25, 0.75])) for side in classes
            )
            rows.append((f"{title}: median (quartiles)", *spreads))
            rows += counted(title, pd.Series(NOT_RECORDED, numbers.index).where(numbers.isna()))
        else:
            rows += counted(title, variables.levels(title).map(variables.public_names(title)))
    rows += counted("Border", pd.Series([BORDER_KINDS[lesion.border_kind].lower() for lesion in variables.lesions]))
    return pd.DataFrame(rows, columns=["Characteristic", "Melanomas", f"{cohort.others.capitalize()} lesions"])


def flow(dataset: Dataset, measured: int, cohort: Cohort) -> list[tuple[str, int, int]]:
    """Each reason for leaving lesions out, with how many it left out and how many remained.

    ``measured`` is how many lesions could be measured, and ``cohort`` those that were analysed.
    """
    steps = [
        ("Excluded by the authors", len(dataset.all_lesions) - len(dataset)),
        ("No usable border, or too little lesion or skin to measure", len(dataset) - measured),
    ]
    for step in cohort.exclusions:
        steps += [(f"Not meeting: {step.reason}", step.lesions - step.missing)]
        steps += [(f"No value for: {step.reason}", step.missing)]
    steps.append(("No diagnosis, or conflicting ones", len(cohort.undiagnosed)))
    aside = Counter(lesion.lesion.diagnosis or "" for lesion in cohort.set_aside)
    steps += [(f"Set aside: {NAMES[diagnosis].lower()}", count) for diagnosis, count in aside.most_common()]
    remaining = len(dataset.all_lesions) - np.cumsum([count for _, count in steps])
    rows = [(reason, count, int(left)) for (reason, count), left in zip(steps, remaining, strict=True)]
    rows.append(("Seen by the model in training", int(remaining[-1]) - len(cohort.lesions), len(cohort.lesions)))
    return [row for row in rows if row[1]]
