"""Speed and memory of the colour map on Waterloo. Run as ``python -m benchmarks.colour_map``."""

import sys

import numpy as np

import melanalysis as ma
from benchmarks.timing import data_folder, machine, peak_megabytes, report, temporary_workspace, timed
from melanalysis.colour.bins import Histogram, bin_coordinates
from melanalysis.commands.summaries import trials_summary
from melanalysis.features.cohort import Cohort
from tests import dense_reference as dense


def fit(cohort: Cohort) -> np.ndarray:
    # New histograms, since one that has been used remembers which bins it populates.
    histograms = [Histogram(lesion.histogram.bins, lesion.histogram.counts) for lesion in cohort.lesions]
    return ma.ColourMap.fit(histograms, cohort.melanoma, cohort.settings).labels


def fit_densely(cohort: Cohort) -> np.ndarray:
    """From the same counts, so that neither side is timed on binning pixels."""

    def spread(histogram: Histogram) -> np.ndarray:
        counts = np.zeros((128, 128, 128), np.int32)
        counts[tuple(bin_coordinates(histogram.bins, 4).T)] = histogram.counts
        return counts

    return dense.extrapolate(dense.vote((spread(lesion.histogram) for lesion in cohort.lesions), cohort.melanoma))


def main() -> None:
    folder = data_folder()
    report("Machine", machine())
    with temporary_workspace():
        load = ma.load  # the first use of a public name imports the package
        timing, dataset = timed(lambda: load(folder / "waterloo"))
        report(f"Reading {len(dataset)} photographs", timing)
        timing, cohort = timed(lambda: ma.measure(dataset))
        report("Measuring them", timing)

        timing, _ = timed(lambda: trials_summary(ma.trials(dataset)), repeats=3)
        report("18 default trials, with intervals", timing, "about 3 s")

        fast, labels = timed(lambda: fit(cohort), repeats=21)
        slow, dense_labels = timed(lambda: fit_densely(cohort), repeats=3)
        if not np.array_equal(labels, dense_labels):
            sys.exit("The two maps differ, so their times cannot be compared.")
        report("One map, with extrapolation", fast)
        report("The same map, dense", slow)
        report("Ratio", f"{slow.median / fast.median:.0f}x", "at least 100x")

        timing, large = timed(lambda: ma.measure(folder / "full-size"))
        report(f"{len(large.lesions)} full-size photographs", timing)
        report("Peak memory, over all of the above", f"{peak_megabytes():.0f} MB", "under 1000 MB")


if __name__ == "__main__":
    main()
