"""What Analyse a photo does with a 12-megapixel photograph, from its bytes to an explained score."""

import time
from functools import partial
from pathlib import Path

import melanalysis as ma
from benchmarks.timing import data_folder, machine, report, temporary_workspace, timed
from melanalysis.datasets.in_memory import from_file
from melanalysis.features import overlays


def analyse(name, content):
    model = ma.load_model("dermoscopy")
    (assessment,) = model.assess(from_file(name, content))
    lesion = assessment.measured
    overlays.close_up(lesion.read_photograph(), lesion.view())
    return model.scorer.explain(lesion)["points"].sum()


if __name__ == "__main__":
    report("Machine", machine())
    photographs = [(x.image, x.photograph.read()) for x in ma.load(data_folder() / "full-size")]
    for name, content in photographs:
        with temporary_workspace():
            start = time.process_time()
            timing, score = timed(partial(analyse, name, content), 3)
            processor = (time.process_time() - start) / 3
        report(Path(name).name, f"{timing}, {processor:.2g} s of processor time; score {score:.2f}", "about 2 s")
