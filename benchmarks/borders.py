"""Automatic borders against drawn ones, on photographs the network did not see: ``python -m benchmarks.borders``."""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

import melanalysis as ma
from benchmarks.timing import data_folder, machine, report, temporary_workspace, timed
from melanalysis.datasets.diagnoses import CANCERS
from melanalysis.imaging.lesion import Lesion
from melanalysis.imaging.outlines import filled
from melanalysis.imaging.photographs import decode_photograph
from melanalysis.imaging.segmentation import find_border, likelihoods
from melanalysis.imaging.segmentation.checking import shipped_check
from melanalysis.imaging.segmentation.network import Network, shipped_network
from melanalysis.imaging.segmentation.regions import dice

TARGETS = {"waterloo": 0.90, "pad-ufes-20": 0.88, "isic-2017": 0.87}
FAILURE = 0.5
RESAMPLES = 2000
CONFIDENT = 0.5
CROPS = (0.8, 1, 1.25)
"""The sides of a crop, as multiples of the drawn border's bounds."""


def scored(lesions: Sequence[Lesion], network: Network) -> pd.DataFrame:
    """One row for each lesion. Dice is taken at the size of its drawn mask."""
    rows = []
    for lesion in lesions:
        found, drawn = find_border(lesion.read_photograph(), network=network), lesion.read_mask()
        overlap = dice(np.asarray(filled(found.outline, drawn.size)) > 127, np.asarray(drawn) > 127)
        rows.append((lesion.group, lesion.diagnosis, overlap, found.certainty, found.outline))
    return pd.DataFrame(rows, columns=["group", "diagnosis", "dice", "certainty", "outline"])


def summary(scores: pd.DataFrame) -> str:
    """The 95% interval comes from resampling groups."""
    groups = scores.groupby("group").dice.agg(["sum", "size"]).to_numpy()
    totals = groups[np.random.default_rng(0).integers(len(groups), size=(RESAMPLES, len(groups)))].sum(axis=1)
    low, high = np.percentile(totals[:, 0] / totals[:, 1], [2.5, 97.5])
    failed = scores.sort_values("certainty").dice.to_numpy() < FAILURE
    return (
        f"n {len(scores)}, Dice {scores.dice.mean():.3f} ({low:.3f} to {high:.3f}), "
        f"certainty {scores.certainty.mean():.2f}, below {FAILURE}: {failed.sum()} ({failed.mean():.1%}), "
        f"of which {failed[: len(failed) // 5].sum()} in the least certain fifth"
    )


def report_accuracy(network: Network) -> None:
    everything = []
    for name, target in TARGETS.items():
        dataset = ma.load(data_folder() / name)
        if lesions := [lesion for lesion in dataset if lesion.mask and lesion.photograph.sha256 in network.unseen]:
            everything.append(scores := scored(lesions, network))
            cancers = scores.diagnosis.isin(CANCERS)
            report(name, summary(scores[~cancers]), f"Dice {target:.2f}, under 4% below {FAILURE}")
            if cancers.any():
                report(f"{name}, other cancers", summary(scores[cancers]))
    report("All in one queue", summary(pd.concat(everything)), "most in the least certain fifth")


def cropped(lesion: Lesion, share: float) -> tuple[Image.Image, Image.Image]:
    """The photograph and its mask, cut to this share of the mask's bounds."""
    photograph = lesion.read_photograph()
    mask = lesion.read_mask().resize(photograph.size, Image.Resampling.NEAREST)
    bounds = np.reshape(mask.getbbox(), (2, 2))
    corners = bounds.mean(axis=0) + np.array([[-0.5], [0.5]]) * share * np.ptp(bounds, axis=0)
    box = np.rint(np.clip(corners, 0, mask.size)).ravel().tolist()
    return photograph.crop(box), mask.crop(box)


def report_cropped(network: Network) -> None:
    """Lesions that fill the frame. The networks saw most of these photographs, since so few melanomas are held out."""
    for name in ("isic-2017", "waterloo"):
        melanomas = [lesion for lesion in ma.load(data_folder() / name) if lesion.mask and lesion.melanoma]
        for share in CROPS:
            rows = []
            for photograph, drawn in (cropped(lesion, share) for lesion in melanomas):
                found = find_border(photograph, network=network)
                overlap = dice(np.asarray(filled(found.outline, drawn.size)) > 127, np.asarray(drawn) > 127)
                no_lesion = likelihoods(photograph, found.outline).lesion < shipped_check().refuse_below
                rows.append((overlap, found.certainty, no_lesion or not found.visible))
            overlaps, certainties, refused = np.transpose(rows)
            failed = overlaps < FAILURE
            report(
                f"{name}, melanomas cut to {share:.0%}",
                f"n {len(rows)}, Dice {overlaps.mean():.3f}, below {FAILURE}: {failed.sum()}, "
                f"of which {(certainties[failed] > CONFIDENT).sum()} confident; refused {refused.sum():.0f}",
            )


def report_ham10000(network: Network, count: int) -> None:
    dataset = ma.load(data_folder() / "ham10000.zip")
    lesions = sorted((lesion for lesion in dataset if lesion.mask), key=lambda lesion: lesion.photograph.sha256)
    report("ham10000", summary(scored(lesions[:count], network)))


def report_speed(network: Network) -> None:
    for path in sorted((data_folder() / "full-size").glob("*/*.jpg")):
        decoding, photograph = timed(partial(decode_photograph, path.read_bytes()), 3)
        finding, _ = timed(partial(find_border, photograph, network=network), 5)
        report(f"{photograph.width} x {photograph.height}", f"border {finding}; decoding {decoding}", "0.3 s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="a file from training/borders.py, instead of the shipped one")
    parser.add_argument("--ham10000", type=int, default=0, metavar="COUNT", help="also score this many of its images")
    options = parser.parse_args()
    network = Network.read(options.model) if options.model else shipped_network()
    report("Machine", machine())
    with temporary_workspace():
        report_accuracy(network)
        report_cropped(network)
        if options.ham10000:
            report_ham10000(network, options.ham10000)
    report_speed(network)


if __name__ == "__main__":
    main()
