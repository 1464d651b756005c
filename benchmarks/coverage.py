"""How often each kind of 95% interval holds the truth. Run as ``python -m benchmarks.coverage [RUNS]``."""

import sys
from itertools import product

from joblib import Parallel, delayed

from benchmarks.accuracy import table
from tests.simulation import coverage

MELANOMAS = (5, 10, 40)
AUCS = (0.5, 0.8, 0.95)

if __name__ == "__main__":
    runs, cases = int(sys.argv[1]) if sys.argv[1:] else 300, list(product(MELANOMAS, AUCS))
    found = dict(zip(cases, Parallel(-1)(delayed(coverage)(*case, runs) for case in cases), strict=True))
    rows = [
        (name, *(" / ".join(f"{100 * found[count, auc][name]:.0f}" for auc in AUCS) for count in MELANOMAS))
        for name in found[cases[0]]
    ]
    table(("Interval", *(f"{count} melanomas" for count in MELANOMAS)), rows)
