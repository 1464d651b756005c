"""Measuring and selecting features on Waterloo: python -m benchmarks.features

With ``leak``, the full leak test of the tree and of the whole selection instead. That takes many minutes.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import melanalysis as ma
from benchmarks.timing import data_folder, machine, report, temporary_workspace, timed
from melanalysis.features.map_features import map_features
from melanalysis.features.measurement import measure_region
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.lesion import Lesion
from melanalysis.imaging.region import lesion_region
from melanalysis.models.tree import SelectedTreeModel, TreeModel
from tests.leak import assert_no_leak

REPEATS = 3


def decode(lesion: Lesion) -> tuple:
    photograph, mask = lesion.read_photograph(), lesion.read_mask()
    return photograph, mask, np.asarray(photograph), np.asarray(mask)


def busy(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """Processor seconds, over all threads, which other programs disturb less than they do the clock."""
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def stages(measured: MeasuredLesion) -> np.ndarray:
    """Median seconds to decode, find the region and measure. They take turns, so a busy machine slows them alike."""
    rounds = []
    for _ in range(REPEATS):
        decoding, (photograph, mask, *_) = busy(decode, measured)
        finding, region = busy(lesion_region, photograph, mask, measured.settings)
        rounds.append([decoding, finding, busy(measure_region, region, measured.settings)[0]])
    return np.median(rounds, axis=0)


def speed(dataset: ma.Dataset) -> None:
    cohort = ma.measure(dataset)
    timing, (seconds, _) = timed(partial(busy, ma.select, cohort))
    report("Default select, once measured", f"{timing} ({seconds:.3g} s of processor time)", "about 20 s")
    decoding, *parts = 1000 * np.mean([stages(measured) for measured in cohort.lesions], axis=0)
    # As in every analysis, F4 to F6 are worked out for many lesions at once, from their cached pictures.
    parts.append(1000 * busy(map_features, ma.train(cohort), cohort.lesions)[0] / len(cohort.lesions))
    report("Decoding photograph and mask", f"{decoding:.1f} ms a lesion")
    report("F1 to F19", f"{sum(parts):.1f} ms a lesion")
    for name, part in zip(("region and skin", "measurement, with its preview", "F4 to F6"), parts, strict=True):
        report(f"  {name}", f"{part:.1f} ms")
    report("F1 to F19 / decoding", f"{sum(parts) / decoding:.2f}", "at most 1")


def leak(dataset: ma.Dataset) -> None:
    for name, model in (("Tree", TreeModel()), ("Whole selection", SelectedTreeModel())):
        grouped, control = assert_no_leak(model, dataset)
        report(f"{name}, shuffled AUC", f"{grouped:.3f}; split by photograph, {control:.3f}", "0.45 to 0.55")


if __name__ == "__main__":
    report("Machine", machine())
    with temporary_workspace():
        (leak if "leak" in sys.argv[1:] else speed)(ma.load(data_folder() / "waterloo"))
