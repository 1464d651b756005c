"""Speed and memory at the size of a real archive: python -m benchmarks.scale [measuring] [archive] [training]"""

import io
import os
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
from PIL import Image

import melanalysis as ma
from benchmarks.timing import data_folder, machine, peak_megabytes, report, temporary_workspace, timed
from melanalysis import parallel
from melanalysis.colour.bins import Histogram
from melanalysis.features.measuring import measure


def decode(contents):
    for content in contents:
        np.asarray(Image.open(io.BytesIO(content)))


def measuring():
    lesions = [lesion for name in ("waterloo", "full-size") for lesion in ma.load(data_folder() / name)]
    decoding, _ = timed(lambda: decode(file.read() for lesion in lesions for file in (lesion.photograph, lesion.mask)))
    report("Decoding Waterloo and full-size", decoding)
    for name, least in (("threads, as for this many", len(lesions) + 1), ("processes, once started", 1)):
        with patch.object(parallel, "WORTH_PROCESSES", least):
            with temporary_workspace():
                measure(lesions[:8], ma.Settings())
            with temporary_workspace():
                timing, _ = timed(lambda: measure(lesions, ma.Settings()))
        report(f"Measuring on {name}", f"{timing}, {timing.median / decoding.median:.2f}x decoding", "at most 2x")


def features_of(source, folder):
    """Seconds from a zip to its feature table, and the most memory that all its processes held at once."""
    command = [sys.executable, "-m", "melanalysis", "features", source, "--out", folder / "features.csv"]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        command, env=os.environ | {"MELANALYSIS_HOME": str(folder / Path(source).stem)}, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
        time.sleep(0.2)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 10**6


def archive():
    source = data_folder() / "ham10000.zip"
    with zipfile.ZipFile(source) as whole, temporary_workspace() as folder:
        pictures = [name for name in whole.namelist() if name.endswith((".jpg", ".png"))]
        decoding, _ = timed(lambda: decode(map(whole.read, pictures)))
        tenth = set(sorted(Path(name).stem for name in pictures if name.endswith(".jpg"))[::10])
        with zipfile.ZipFile(folder / "tenth.zip", "w") as part:
            for name in whole.namelist():
                if name.endswith(".csv") or Path(name).stem.removesuffix("_segmentation") in tenth:
                    part.writestr(name, whole.read(name))
        (small, _), (large, memory) = features_of(folder / "tenth.zip", folder), features_of(source, folder)
    report("Decoding HAM10000", decoding)
    report("From zip to feature table", f"{large:.0f} s, {large / decoding.median:.1f}x decoding", "at most 15x")
    report("Its memory, all processes", f"{memory:.0f} MB", "under 1500 MB")
    report("10,015 lesions against 1,002", f"{large / small:.1f}x ({small:.0f} s)", "at most 12x")


def training(count=100_000):
    cohort, rng = ma.measure(data_folder() / "waterloo"), np.random.default_rng(0)

    def perturbed(number):
        original = cohort.lesions[number % len(cohort.lesions)]
        shift = int(rng.integers(-2, 3, 3) @ (128**2, 128, 1))
        counts = rng.poisson(original.histogram.counts).astype(np.int32)
        histogram = Histogram(original.histogram.bins[counts > 0] + np.int32(shift), counts[counts > 0])
        lesion = replace(original, id=str(number), group=str(number))
        return replace(lesion, measured=replace(original.measurement, histogram=histogram), key=str(number))

    large = replace(cohort, lesions=[perturbed(number) for number in range(count)])
    timing, _ = timed(lambda: (ma.train(large).labels, str(ma.evaluate(large, model="colour", budget=0.2))))
    report(f"Map and evaluation, {count:,} lesions", timing)
    report("Its memory", f"{peak_megabytes():.0f} MB", "under 4000 MB")


if __name__ == "__main__":
    report("Machine", machine())
    with temporary_workspace():
        for section in (measuring, archive, training):
            if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
                section()
