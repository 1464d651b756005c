"""Figures of a data set that holds every diagnosis."""

from types import SimpleNamespace

import pandas as pd

from melanalysis.datasets.diagnoses import NAMES
from melanalysis.reporting.figures.feature_values import histograms_figure


def test_each_has_a_histogram_of_its_own():
    table = pd.DataFrame({"diagnosis": [*NAMES, None], "F1": range(len(NAMES) + 1)})
    figure = histograms_figure(SimpleNamespace(table=table, cohort=SimpleNamespace(synthetic=False)), "F1")
    assert len({trace.yaxis for trace in figure.data}) == len(table)
