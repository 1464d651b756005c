"""What the benchmarks share: the photographs, a throwaway workspace, clocks and one way to report."""

import os
import platform
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch

T = TypeVar("T")


@dataclass(frozen=True)
class Timing:
    seconds: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    def __str__(self) -> str:
        spread = f" (median of {len(self.seconds)}, {min(self.seconds):.3g} to {max(self.seconds):.3g})"
        return f"{self.median:.3g} s{spread if len(self.seconds) > 1 else ''}"


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[Timing, T]:
    """The wall-clock time of every run, the first included, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return Timing(seconds), result


def data_folder() -> Path:
    if not (folder := os.environ.get("MELANALYSIS_TEST_DATA")):
        sys.exit("Set MELANALYSIS_TEST_DATA to the folder that holds the real photographs.")
    return Path(folder).resolve()


@contextmanager
def temporary_workspace() -> Iterator[Path]:
    """Nothing is cached at the start, and the user's own workspace is left alone."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, MELANALYSIS_HOME=folder):
        yield Path(folder)


def peak_megabytes() -> float:
    """The most resident memory that this process has held so far."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 10**6


def machine() -> str:
    system = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    return f"{system}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"


def report(name: str, figure: object, target: str = "") -> None:
    print(f"{name:<40}{figure}{f'  [target: {target}]' if target else ''}", flush=True)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
