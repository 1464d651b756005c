"""C4.5 fit times, beside the build time that Weka's J48 reports: python -m benchmarks.c45"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification

from benchmarks.timing import Timing, machine, report, timed
from melanalysis.models.c45 import TrainingTable
from melanalysis.models.c45.classifier import C45Classifier
from tests import weka

REPEATS = 5
SMALL_TABLES = 200


def noisy_table(rows: int, seed: int = 0, missing: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """19 features, 6 of them informative, and a fifth of the labels drawn at random."""
    X, y = make_classification(rows, 19, n_informative=6, flip_y=0.2, random_state=seed)
    X[np.random.default_rng(seed).random(X.shape) < missing] = np.nan
    return X, y


def compare(name: str, X: np.ndarray, y: np.ndarray, target: str = "") -> None:
    ours, classifier = timed(partial(C45Classifier().fit, X, y), REPEATS)
    report(name, f"{ours}, {classifier.tree_.size} nodes", target)
    if not weka.INSTALLED:
        report("  J48", weka.ABSENT)
        return
    with tempfile.TemporaryDirectory() as folder:
        table = weka.write_arff(Path(folder) / "train.arff", X, y, 2)
        outputs = [weka.run_j48([*weka.options_of(classifier), "-t", table, "-no-cv"]) for _ in range(REPEATS)]
    theirs = Timing([weka.figure(output, "Time taken to build model") for output in outputs])
    report("  J48, in a new JVM each time", f"{theirs}, {weka.figure(outputs[0], 'Size of the tree'):.0f} nodes")


def small_tables() -> None:
    """What feature selection does thousands of times: fit 130 rows, then score the 32 held out."""
    tables = [noisy_table(162, seed) for seed in range(SMALL_TABLES)]
    timing, _ = timed(
        lambda: [TrainingTable(X[:130], y[:130]).tree().probabilities(X[130:]) for X, y in tables], REPEATS
    )
    report("130 x 19, fit and predict", f"{1000 * timing.median / SMALL_TABLES:.2f} ms a table", "about 2 to 3 ms")


def main() -> None:
    report("Machine", machine())
    small_tables()
    compare("1,040 x 19", *noisy_table(1040), target="no slower than J48")
    compare("1,040 x 19, 10% missing", *noisy_table(1040, missing=0.1))
    compare("10,000 x 19", *noisy_table(10_000))


if __name__ == "__main__":
    main()
