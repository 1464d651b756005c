"""Rebuild data/borders.model from the photographs in MELANALYSIS_TEST_DATA: ``python -m training.borders``.

Needs PyTorch, which the package itself does not. A seeded quarter of each collection's groups is held out, and named in
the file, so that ``benchmarks/borders.py`` can score the very network that is shipped.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

import melanalysis as ma
from benchmarks.timing import data_folder, temporary_workspace
from melanalysis.imaging.segmentation.network import FORMAT, KIND, SHIPPED, WIDTHS
from melanalysis.imaging.segmentation.views import CHANNELS, network_input
from melanalysis.resources import resource
from melanalysis.storage import archives
from training.border_views import Example, random_view

COLLECTIONS = ("waterloo", "pad-ufes-20", "isic-2017")
SEED = 0
BATCH = 12
STEPS = 20_000


class UNet(nn.Module):
    """The twin of ``segmentation.network.Network``."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = block(CHANNELS, WIDTHS[0], stride=2)
        self.down = nn.ModuleList(block(fine, coarse, stride=2) for fine, coarse in pairwise(WIDTHS))
        self.deepen = nn.ModuleList(block(width, width) for width in WIDTHS[1:])
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairwise(WIDTHS))
        self.up = nn.ModuleList(block(width, width) for width in WIDTHS[:-1])
        self.head = nn.Conv2d(WIDTHS[0], 1, 1)
        nn.init.constant_(self.head.bias, -1.5)

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        levels = [self.stem(planes)]
        for down, deepen in zip(self.down, self.deepen, strict=True):
            levels.append(deepen(down(levels[-1])))
        planes = levels.pop()
        for level in reversed(range(len(levels))):
            planes = self.up[level](functional.interpolate(self.narrow[level](planes), scale_factor=2) + levels[level])
        return functional.interpolate(self.head(planes), scale_factor=2, mode="bilinear")[:, 0]


def block(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True))


def folded(network: nn.Module) -> dict[str, np.ndarray]:
    """Half-precision kernels and biases, with each batch normalisation folded into its convolution."""
    arrays = {}
    for name, layer in network.eval().named_modules():
        if isinstance(layer, nn.Sequential):
            layer = nn.utils.fuse_conv_bn_eval(layer[0], layer[1])
        if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
            kernel = layer.weight.detach()
            kernel = kernel.T if isinstance(layer, nn.Linear) else kernel.permute(2, 3, 1, 0)
            arrays[f"{name}.kernel"] = kernel.contiguous().half().numpy()
            arrays[f"{name}.bias"] = layer.bias.detach().half().numpy()
    return arrays


def held_out_quarter(dataset: ma.Dataset) -> set[str]:
    """The SHA-256 of each photograph in a seeded quarter of the groups."""
    groups = defaultdict(set)
    for lesion in dataset:
        groups[lesion.group].add(lesion.photograph.sha256)
    ordered = sorted(groups.values(), key=min)
    return set().union(*(ordered[i] for i in np.random.default_rng(SEED).permutation(len(ordered))[::4]))


def examples_of(dataset: ma.Dataset) -> dict[str, Example]:
    return {
        lesion.photograph.sha256: Example.of(lesion.read_photograph(), lesion.read_mask().convert("L"))
        for lesion in dataset
        if lesion.mask is not None
    }


def fit(collections: Sequence[Sequence[Example]], steps: int) -> UNet:
    """Collections are drawn from in proportion to the square root of their size."""
    torch.set_num_threads(1)
    torch.manual_seed(SEED)
    rng = np.random.default_rng(SEED)
    examples = [example for collection in collections for example in collection]
    chances = np.array([len(collection) ** -0.5 for collection in collections for _ in collection])
    network = UNet().to(memory_format=torch.channels_last)

    def batch_loss() -> torch.Tensor:
        views = [random_view(examples, i, rng) for i in rng.choice(len(examples), BATCH, p=chances / chances.sum())]
        planes = torch.from_numpy(np.stack([network_input(pixels, point) for pixels, _, point in views]))
        return _loss(network(planes.permute(0, 3, 1, 2)), torch.from_numpy(np.stack([view[1] for view in views])))

    descend(network, batch_loss, steps, rate=6e-3, decay=0.05, longest_gradient=1)
    return network


def descend(
    network: nn.Module,
    batch_loss: Callable[[], torch.Tensor],
    steps: int,
    rate: float,
    decay: float,
    longest_gradient: float | None = None,
) -> None:
    """Train in place by AdamW, in one cycle up to the learning ``rate`` and down again."""
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)
    losses = []
    for step in range(1, steps + 1):
        loss = batch_loss()
        optimiser.zero_grad()
        loss.backward()
        if longest_gradient:
            nn.utils.clip_grad_norm_(network.parameters(), longest_gradient)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 250 == 0:
            print(f"step {step} of {steps}: loss {np.mean(losses[-250:]):.3f}", flush=True)


def _loss(logits: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    """Cross-entropy keeps the probabilities meaningful; Dice makes a small lesion count as much as a large one."""
    found = logits.sigmoid()
    dice = (2 * (found * target).sum((1, 2)) + 1) / ((found + target).sum((1, 2)) + 1)
    return 2 * functional.binary_cross_entropy_with_logits(logits, target) + 1 - dice.mean()


def trained_model(examples: Mapping[str, Mapping[str, Example]], unseen: set[str], steps: int) -> bytes:
    """The file of a network that has learnt from every collection's examples but the unseen ones."""
    seen = {name: [found[key] for key in sorted(found.keys() - unseen)] for name, found in examples.items()}
    header = {"trained_on": {name: len(found) for name, found in seen.items()}, "steps": steps}
    return archives.pack(KIND, FORMAT, {**header, "unseen": sorted(unseen)}, folded(fit(list(seen.values()), steps)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leave-out", choices=COLLECTIONS, help="hold out this whole collection instead")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--output", type=Path, help=f"by default, {SHIPPED}")
    options = parser.parse_args()
    if options.leave_out and not options.output:
        parser.error("--leave-out needs --output, so that the shipped network is not replaced.")
    with temporary_workspace():
        datasets = {name: ma.load(data_folder() / name) for name in COLLECTIONS}
        examples = {name: examples_of(dataset) for name, dataset in datasets.items()}
    if options.leave_out:
        unseen = set(examples[options.leave_out])
    else:
        unseen = set().union(*map(held_out_quarter, datasets.values()))
    (options.output or resource(SHIPPED)).write_bytes(trained_model(examples, unseen, options.steps))


if __name__ == "__main__":
    main()
