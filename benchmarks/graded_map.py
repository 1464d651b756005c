"""Speed of the graded map, on 1,000 of MILK10k's clinical photographs. Run as ``python -m benchmarks.graded_map``."""

from dataclasses import replace

import melanalysis as ma
from benchmarks.milk10k import milk10k
from benchmarks.timing import machine, report, temporary_workspace, timed


def main():
    report("Machine", machine())
    with temporary_workspace():
        cohort = ma.measure(milk10k("clinical"))
        cohort = replace(cohort, lesions=cohort.lesions[:1000])
        decoding, _ = timed(lambda: [x.read_photograph().size for x in cohort.lesions])
        report("Decoding the photographs", decoding)
        steps = (
            ("One map, with its key colours", lambda: ma.train(cohort, model="graded"), 5, "under 1 s"),
            ("Its held-out AUC, with the interval", lambda: ma.evaluate(cohort).auc, 3, "under 5 s"),
        )
        for name, work, repeats, target in steps:
            timing, _ = timed(work, repeats)
            report(name, f"{timing}: {timing.median / decoding.median:.2f} times the decoding", target)


if __name__ == "__main__":
    main()
