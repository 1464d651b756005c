"""Rebuild data/border-check.model: ``python -m training.border_check FOLDER``.

The lesions come from MELANALYSIS_TEST_DATA, and FOLDER holds pictures of other things. Needs PyTorch. Of each
collection's groups, a quarter is left for ``benchmarks/refusals.py`` to test on, and an eighth sets the two limits.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from joblib import Parallel, delayed
from PIL import Image
from torch import nn
from torch.nn import functional

import melanalysis as ma
from benchmarks.milk10k import milk10k
from benchmarks.timing import data_folder
from melanalysis.datasets.dataset import KINDS
from melanalysis.datasets.practice import draw_lesion
from melanalysis.imaging.outlines import traced
from melanalysis.imaging.segmentation import checking
from melanalysis.imaging.segmentation.network import shipped_network
from melanalysis.imaging.segmentation.regions import dice
from melanalysis.imaging.segmentation.searching import first_look, other_looks
from melanalysis.imaging.segmentation.views import Views
from melanalysis.resources import resource
from melanalysis.storage import archives
from training import check_pictures as pictures
from training.borders import block, descend, folded, held_out_quarter

LESION, BARE_SKIN, NOT_SKIN = range(3)
RIGHT, WRONG, UNKNOWN = 1, 0, -1
COPIES = {"waterloo": 8, "pad-ufes-20": 4, "isic-2017": 3, "clinical": 3, "dermoscopic": 2}
"""How many spoilt copies each photograph gets."""
REFUSED, DOUBTED = 0.001, 0.12
"""The shares of real lesions, held out of training, that fall below each limit."""
STRAYS = Path(__file__).with_name("model-labelled-stray-borders.csv").read_text().split()[1:]
"""MILK10k's photographs on which the first outline is of a lip, an ear, a finger, glare or the whole frame."""
BATCH, STEPS = 48, 9000


class Example(NamedTuple):
    pair: np.ndarray
    picture: int
    outline: int


class Check(nn.Module):
    """The twin of ``checking.BorderCheck``."""

    def __init__(self):
        super().__init__()
        widths = [checking.CHANNELS, *(width for width, _ in checking.LAYERS)]
        self.tower = nn.ModuleList(block(widths[i], *layer) for i, layer in enumerate(checking.LAYERS))
        self.hidden, self.head = nn.Linear(4 * widths[-1], 64), nn.Linear(64, 4)

    def forward(self, planes):
        for layer in self.tower:
            planes = layer(planes)
        summary = torch.cat([planes.mean((2, 3)), planes.amax((2, 3))], 1).reshape(len(planes) // 2, -1)
        return self.head(self.hidden(functional.dropout(summary, 0.1, self.training)).relu())


def overlap(first, second):
    """Dice, of two outlines."""
    masks = (cv2.fillPoly(np.zeros((300, 300), np.uint8), [np.int32(300 * points)], 1) for points in (first, second))
    return dice(*masks)


def mark_for(overlap):
    if overlap >= 0.55:
        return RIGHT
    return WRONG if overlap <= 0.35 else UNKNOWN


def examples_of(photograph, picture, truth, rng):
    """The outlines that the search offers, each marked against ``truth`` if that is known."""
    photograph = photograph.copy()
    photograph.thumbnail([int(np.exp(rng.uniform(5, 7)))] * 2)  # so that few pixels say nothing about the class
    views = Views(photograph)
    outlines = [first_look(views, None, shipped_network()).points]
    if rng.random() < 0.25 or (truth is not None and overlap(outlines[0], truth) < 0.4):
        outlines += [other.points for other in other_looks(views, shipped_network())]
    if truth is not None and rng.random() < 0.3:
        outlines.append(truth)
    for place, outline in enumerate(outlines):
        if all(np.abs(np.ptp(outline, axis=0) - np.ptp(earlier, axis=0)).max() > 0.02 for earlier in outlines[:place]):
            mark = UNKNOWN if truth is None else mark_for(overlap(outline, truth))
            yield Example(checking.outlined_pair(views, outline), picture, mark)


def agreed_border(photograph, kind):
    """Without a mask: the automatic border, if a click in the middle gives the same. Lips and ears are too large."""
    views = Views(photograph)
    found, clicked = (first_look(views, point, shipped_network()) for point in (None, (0.5, 0.5)))
    small = kind == "dermoscopic" or np.ptp(found.points, axis=0).prod() < 0.15
    return found.points if small and found.certainty > 0.7 and overlap(found.points, clicked.points) > 0.8 else None


def from_stray(photograph, rng):
    """Its first outline is known to be wrong. Such photographs are few, so each is cropped in many ways."""
    stray = first_look(Views(photograph), None, shipped_network()).points
    for _ in range(12):
        box = np.array([rng.uniform(0, 0.15, 2), rng.uniform(0.85, 1, 2)])
        part = photograph.crop(np.rint(box * photograph.size).ravel().tolist())
        outline = np.clip((stray - box[0]) / np.ptp(box, axis=0), 0, 1)
        yield Example(checking.outlined_pair(Views(part), outline), LESION, WRONG)


def from_lesion(lesion, collection, seed):
    rng, photograph = np.random.default_rng(seed), lesion.read_photograph()
    photograph.thumbnail((600, 600))
    if Path(lesion.image).stem in STRAYS:
        return list(from_stray(photograph, rng))
    truth = traced(lesion.read_mask()) if lesion.mask else agreed_border(photograph, collection)
    examples = list(examples_of(photograph, LESION, truth, rng))
    middle = np.array([[0.3, 0.3], [0.7, 0.3], [0.7, 0.7], [0.3, 0.7]])
    for _ in range(COPIES[collection]):
        spoil = pictures.SPOILERS[rng.integers(len(pictures.SPOILERS))]
        spoilt, outline = spoil(photograph, middle if truth is None else truth, rng)
        examples += examples_of(spoilt, LESION, None if truth is None else outline, rng)
    for _ in range(0 if truth is None else min(3, COPIES[collection] - 1)):
        if skin := pictures.bare_skin(photograph, truth, rng):
            if rng.random() < 0.12:
                examples += examples_of(pictures.with_eye(skin, rng), NOT_SKIN, None, rng)
                continue
            if rng.random() < 0.4:
                skin, _ = pictures.SPOILERS[rng.integers(3, len(pictures.SPOILERS))](skin, middle / 50 + 0.49, rng)
            examples += examples_of(skin, BARE_SKIN, None, rng)
    return examples


def from_other_picture(path, backgrounds, seed):
    rng, examples = np.random.default_rng(seed), []
    picture, background = (Image.open(file).convert("RGBA") for file in (path, rng.choice(backgrounds)))
    picture.thumbnail((900, 900))
    if rng.random() < 0.4:
        background = Image.new(
            "RGB", (1, 1), tuple((rng.uniform(0, 255) + rng.normal(0, 20, 3)).clip(0, 255).astype(int))
        )
    for _ in range(5):
        part = pictures.part_of(picture, background, rng)
        if rng.random() < 0.15:
            part, _ = pictures.with_frame(part, np.zeros((1, 2)), rng)
        examples += examples_of(part, NOT_SKIN, None, rng)
    return examples


def drawn(seed):
    """Synthetic pictures, so that the practice set and a teacher's diagram are not refused."""
    rng = np.random.default_rng(seed)
    practice, mask = draw_lesion(str(rng.choice(["melanoma", "nevus", "seborrheic-keratosis"])), rng)
    diagram, outline = pictures.diagram(rng, lesion=True)
    return [
        *examples_of(practice, LESION, traced(mask.convert("L")), rng),
        *examples_of(diagram, LESION, outline, rng),
        *examples_of(pictures.diagram(rng, lesion=False)[0], BARE_SKIN, None, rng),
        *examples_of(pictures.noise(rng), NOT_SKIN, None, rng),
    ]


def relit(pairs, rng):
    """(2n, SIDE, SIDE, 4): each pair turned, and under another light. Some get darker skin, with less contrast."""
    pairs = pairs[:, :, :: rng.choice([1, -1]), :: rng.choice([1, -1])]
    pairs = (pairs.swapaxes(2, 3) if rng.random() < 0.5 else pairs).astype(np.float32)
    shape = (len(pairs), 1, 1, 1)
    darker = (rng.random((*shape, 1)) < 0.2) * rng.uniform(0.2, 1, (*shape, 1))
    gain = np.exp(rng.normal(0, 0.12, (*shape, 1)) + rng.normal(0, 0.04, (*shape, 3)) - darker * [0.9, 1.1, 1.15])
    pairs *= np.concatenate([gain, np.ones((*shape, 1))], axis=-1).astype(np.float32)
    return np.minimum(pairs, 255).reshape(-1, *pairs.shape[2:])


def fit(examples, steps):
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    pairs, picture, outline = (np.array(column) for column in zip(*examples, strict=True))
    network = Check().to(memory_format=torch.channels_last)

    def batch_loss():
        batch = rng.integers(len(pairs), size=BATCH)
        planes = torch.from_numpy(checking.check_input(relit(pairs[batch], rng))).permute(0, 3, 1, 2)
        with torch.autocast("cpu"):
            logits = network(planes).float()
        marks = torch.from_numpy(outline[batch]).float()
        misses = functional.binary_cross_entropy_with_logits(logits[:, 3], marks.clip(0), reduction="none")
        loss = functional.cross_entropy(logits[:, :3], torch.from_numpy(picture[batch]))
        return loss + 1.5 * (misses * (marks != UNKNOWN)).mean()

    descend(network, batch_loss, steps, rate=4e-3, decay=0.1)
    return network


def divided_lesions():
    """Lesions to train on, with their collection; lesions that set the limits; and the hashes of the rest."""
    datasets = {name: ma.load(data_folder() / name) for name in ("waterloo", "pad-ufes-20", "isic-2017")}
    datasets |= {kind: milk10k(kind) for kind in KINDS}
    unseen = shipped_network().unseen.union(*(held_out_quarter(datasets[kind]) for kind in KINDS))
    training, limiting = [], []
    for name, dataset in datasets.items():
        lesions = [lesion for lesion in dataset if lesion.photograph.sha256 not in unseen]
        apart = sorted({lesion.group for lesion in lesions})[::6]
        limiting += [lesion for lesion in lesions if lesion.group in apart]
        training += [(lesion, name) for lesion in lesions if lesion.group not in apart]
    return training, limiting, unseen


def all_examples(training, folder):
    """Small files are icons and formulas. Copies of one picture count once."""
    files = [x for x in sorted(folder.rglob("*")) if x.suffix in (".jpg", ".png") and x.stat().st_size > 15_000]
    files = list({path.read_bytes(): path for path in files}.values())
    backgrounds = [path for path in files if path.suffix == ".jpg" and path.stat().st_size < 300_000]
    jobs = [delayed(from_lesion)(lesion, name, seed) for seed, (lesion, name) in enumerate(training)]
    jobs += [delayed(from_other_picture)(path, backgrounds, seed) for seed, path in enumerate(files)]
    jobs += [delayed(drawn)(10**6 + seed) for seed in range(300)]
    return [example for examples in Parallel(n_jobs=-1)(jobs) for example in examples]


def packed_check(network, limiting, unseen):
    weights = folded(network)
    check = checking.BorderCheck({name: array.astype(np.float32) for name, array in weights.items()}, frozenset(), 0, 0)
    views = (Views(lesion.read_photograph()) for lesion in limiting)
    found = [check(view, first_look(view, None, shipped_network()).points) for view in views]
    header = {
        "refuse_below": float(np.quantile([x.lesion for x in found], REFUSED)),
        "doubt_below": float(np.quantile([x.outline for x in found], DOUBTED)),
    }
    print(header)
    return archives.pack(checking.KIND, checking.FORMAT, header | {"unseen": sorted(x[:16] for x in unseen)}, weights)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    training, limiting, unseen = divided_lesions()
    network = fit(all_examples(training, parser.parse_args().folder), STEPS)
    resource(checking.SHIPPED).write_bytes(packed_check(network, limiting, unseen))


if __name__ == "__main__":
    main()
