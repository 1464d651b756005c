"""Cohorts without files, from columns of features."""

from dataclasses import replace

import numpy as np

from melanalysis.features.catalogue import MEASURED
from tests.samples import cohort_from_numbers


def cohort_from_features(melanoma, **columns):
    """Features that are not given are 0. There are no pictures, and so no F4 to F6."""
    cohort = cohort_from_numbers(range(len(melanoma)), melanoma)
    rows = np.column_stack([columns.get(code, np.zeros(len(melanoma))) for code in MEASURED])
    lesions = [
        replace(lesion, measured=replace(lesion.measurement, features=row))
        for lesion, row in zip(cohort.lesions, rows, strict=True)
    ]
    return replace(cohort, lesions=lesions)
