"""Each scorer's figures on the practice set. A change here is a change to every user's results."""

from dataclasses import astuple

import pytest

import melanalysis as ma

FIGURES = {  # AUC, sensitivity and specificity at a 20% budget
    "graded": ((0.948, 0.887, 0.984), (0.958, 0.829, 1.0), (0.780, 0.675, 0.864)),
    "colour": ((0.795, 0.675, 0.865), (0.604, 0.370, 0.766), (0.756, 0.649, 0.844)),
    "tree": ((0.868, 0.776, 0.932), (0.750, 0.565, 0.885), (0.829, 0.730, 0.903)),
    "abcd": ((0.974, 0.923, 0.995), (0.979, 0.875, 1.0), (0.805, 0.703, 0.884)),
    "F1": ((0.856, 0.760, 0.918), (0.729, 0.489, 0.860), (0.793, 0.689, 0.874)),
    "clinical": ((0.936, 0.872, 0.976), (0.958, 0.857, 1.0), (0.793, 0.689, 0.874)),
}


@pytest.mark.parametrize("model", FIGURES)
def test_figures(practice_cohort, model):
    result = ma.evaluate(practice_cohort, model=model, budget=0.2)
    for estimate, pinned in zip((result.auc, result.sensitivity, result.specificity), FIGURES[model], strict=True):
        assert estimate.value == pytest.approx(pinned[0], abs=0.002)
        # A limit moves in steps of about one melanoma, or 0.02, and not alike on every installation.
        assert astuple(estimate) == pytest.approx(pinned, abs=0.035)
