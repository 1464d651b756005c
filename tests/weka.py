"""Weka's J48, run from its command line as the reference for C4.5."""

import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pytest

from melanalysis.models.c45.classifier import C45Classifier

JAR = Path("/usr/share/java/weka.jar")
INSTALLED = JAR.exists() and shutil.which("java") is not None
ABSENT = f"needs Java and Weka at {JAR} (apt-get install weka)"


def write_arff(path: Path, X: np.ndarray, y: np.ndarray, classes: int) -> Path:
    """`y` holds 0 to `classes` - 1. Values keep every digit, so that both programs see the same numbers."""
    lines = ["@relation table", *(f"@attribute x{column} numeric" for column in range(X.shape[1]))]
    lines += [f"@attribute class {{{','.join(f'c{label}' for label in range(classes))}}}", "@data"]
    for row, label in zip(X.tolist(), y.tolist(), strict=True):
        lines.append(",".join([*("?" if np.isnan(value) else repr(value) for value in row), f"c{label}"]))
    path.write_text("\n".join(lines) + "\n")
    return path


def options_of(classifier: C45Classifier) -> list[str]:
    size = ["-M", str(classifier.min_leaf)]
    if not classifier.prune:
        return ["-U", *size]
    return ["-C", str(classifier.confidence), *size, *([] if classifier.subtree_raising else ["-S"])]


def run_j48(arguments: Sequence[str | Path]) -> str:
    # Weka prints numbers in the machine's locale.
    command = ["java", "-Duser.language=en", "-cp", JAR, "weka.classifiers.trees.J48", *arguments]
    run = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0 and run.stdout.strip(), run.stderr
    return run.stdout


def figure(output: str, name: str) -> float:
    """The number that J48 prints after `name`."""
    found = re.search(rf"{name}[\s:]+([\d.]+)", output)
    assert found, output
    return float(found[1])


def assert_same_as_j48(X, y, folder: Path, **settings) -> None:
    """Fit both on the same two thirds of the rows: equal tree sizes, and 99% of the other rows predicted alike.

    `y` may hold any labels, `folder` takes the ARFF files, and `settings` are those of `C45Classifier`.
    Skips the test if Weka is absent.
    """
    if not INSTALLED:
        pytest.skip(ABSENT)
    X, y = np.asarray(X, dtype=float), np.asarray(y)
    held_out, training = np.split(np.random.default_rng(0).permutation(len(y)), [len(y) // 3])
    ours = C45Classifier(**settings).fit(X[training], y[training])

    # J48's smallest split depends on how many classes are declared, so declare only those that we were fitted on.
    classes = len(ours.classes_)
    folder.mkdir(parents=True, exist_ok=True)
    train = write_arff(folder / "train.arff", X[training], ours.classes_.searchsorted(y[training]), classes)
    # With our predictions as the test labels, J48's accuracy is its agreement with us.
    predicted = ours.classes_.searchsorted(ours.predict(X[held_out]))
    test = write_arff(folder / "test.arff", X[held_out], predicted, classes)
    output = run_j48([*options_of(ours), "-t", train, "-T", test, "-v"])

    size = figure(output, "Size of the tree")
    assert ours.tree_.size == size, f"We grew {ours.tree_.size} nodes. J48 grew:\n{output}"
    agreement = figure(output.partition("Error on test data")[2], "Correctly Classified Instances") / len(held_out)
    assert agreement >= 0.99, f"Only {agreement:.1%} of {len(held_out)} held-out predictions agree with J48."
