"""The practice set: drawn lesions, so that everything can be tried before there are any photographs."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from filelock import FileLock
from PIL import Image, ImageDraw, ImageFilter
from scipy.special import expit

from melanalysis.datasets import store
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.reading.importing import read_source
from melanalysis.imaging.skin import SKIN_TONES
from melanalysis.parallel import in_parallel
from melanalysis.progress import Progress, silent
from melanalysis.storage.workspace import workspace

PRACTICE = store.PRACTICE

_SIZE = 288
_SKINS = np.array(list(SKIN_TONES.values()))
# Pigments are filters: the share of the skin's red, green and blue that each lets back out.
_TAN, _BROWN, _DARK, _BLACK = (0.80, 0.67, 0.55), (0.60, 0.45, 0.37), (0.40, 0.29, 0.26), (0.20, 0.18, 0.21)
_SLATE, _PINK, _PALE, _BLOOD = (0.40, 0.45, 0.58), (0.95, 0.68, 0.72), (0.98, 0.97, 1.04), (0.62, 0.24, 0.34)


@dataclass(frozen=True)
class _Kind:
    count: int
    radius: tuple[float, float]
    raggedness: tuple[float, float]
    grounds: tuple[tuple[float, float, float], ...]
    patches: tuple[tuple[tuple[float, float, float], float], ...]
    """Further pigments, each with the chance that a lesion has it."""
    roughness: float = 0.04


_KINDS = {
    "melanoma": _Kind(
        48, (34, 62), (0.06, 0.2), (_BROWN, _BROWN, _DARK), ((_PINK, 0.3), (_DARK, 0.7), (_BLACK, 0.7), (_SLATE, 0.5))
    ),
    "nevus": _Kind(
        36, (24, 48), (0.02, 0.09), (_TAN, _BROWN, _BROWN, _DARK), ((_BROWN, 0.5), (_DARK, 0.2), (_SLATE, 0.05))
    ),
    "dysplastic-nevus": _Kind(18, (30, 56), (0.05, 0.16), (_TAN, _BROWN), ((_PINK, 0.4), (_DARK, 0.7), (_BLACK, 0.2))),
    "seborrheic-keratosis": _Kind(
        20, (32, 60), (0.03, 0.11), (_TAN, _BROWN, _DARK), ((_DARK, 0.4), (_BLACK, 0.15)), 0.12
    ),
    "vascular": _Kind(8, (20, 38), (0.02, 0.08), (_BLOOD,), ((_SLATE, 0.2),)),
    "bcc": _Kind(10, (26, 50), (0.05, 0.13), (_PINK,), ((_PALE, 0.7), (_BLOOD, 0.6), (_SLATE, 0.3))),
}


def practice_set(progress: Progress = silent) -> Dataset:
    """The stored practice set, drawn on first use."""
    with FileLock(workspace() / "practice.lock"):
        if store.stored_name(PRACTICE):
            return store.open_stored(PRACTICE)
        with tempfile.TemporaryDirectory() as folder:
            draw_practice_set(Path(folder), progress=progress)
            dataset = replace(read_source(Path(folder), progress=progress), synthetic=True, kind="clinical")
            return store.store(dataset, PRACTICE, progress)


def draw_practice_set(folder: Path, seed: int = 0, progress: Progress = silent) -> None:
    """Write class folders of photographs and masks."""
    cases = [(diagnosis, number) for diagnosis, kind in _KINDS.items() for number in range(1, kind.count + 1)]

    def write(case: tuple[str, int]) -> None:
        diagnosis, number = case
        photograph, mask = draw_lesion(diagnosis, np.random.default_rng([seed, cases.index(case)]))
        (folder / diagnosis).mkdir(parents=True, exist_ok=True)
        photograph.save(folder / diagnosis / f"synthetic-{number:03}.jpg", quality=92)
        mask.save(folder / diagnosis / f"synthetic-{number:03}_mask.png")

    for _ in in_parallel(write, cases, "Drawing the practice set", progress):
        pass


def draw_lesion(diagnosis: str, rng: np.random.Generator) -> tuple[Image.Image, Image.Image]:
    """A made-up photograph and its mask."""
    kind = _KINDS[diagnosis]

    def noise(cells: int) -> np.ndarray:
        coarse = Image.fromarray(rng.standard_normal((cells, cells), dtype=np.float32))
        return np.asarray(coarse.resize((_SIZE, _SIZE), Image.Resampling.BICUBIC))

    down, across = np.mgrid[:_SIZE, :_SIZE].astype(np.float32) - _SIZE / 2
    radius, turn, stretch = rng.uniform(*kind.radius), rng.uniform(0, np.pi), rng.uniform(1, 1.22)
    along, athwart = across * np.cos(turn) + down * np.sin(turn), down * np.cos(turn) - across * np.sin(turn)
    edge = 1 + rng.uniform(*kind.raggedness) * (noise(8) + 0.5 * noise(18) + 0.25 * noise(44))
    depth = edge - np.hypot(along / stretch, athwart * stretch) / radius

    pigment = np.multiply(kind.grounds[rng.integers(len(kind.grounds))], rng.normal(1, 0.03, 3))
    pigment = pigment * (1.08 - 0.25 * depth.clip(0, 1))[..., None]
    for colour, chance in kind.patches:
        if rng.random() < chance:
            field = noise(9) + 0.45 * noise(26) + 0.2 * noise(70) + 1.2 * depth.clip(-1, 0.6) - rng.uniform(0.4, 1.2)
            pigment += (np.multiply(colour, rng.normal(1, 0.03, 3)) - pigment) * 0.9 * expit(3.5 * field)[..., None]
    pigment *= (1 + kind.roughness * (noise(90) + 0.6 * noise(36)))[..., None]
    cover = expit(depth * radius / rng.uniform(1, 2.4))[..., None]

    tone = rng.beta(1.1, 1.7) * (len(_SKINS) - 1)
    skin = np.array([np.interp(tone, range(len(_SKINS)), channel) for channel in _SKINS.T]) * rng.normal(1, 0.012, 3)
    light = 1 + (rng.normal(0, 0.07) * across + rng.normal(0, 0.07) * down) / _SIZE + 0.016 * noise(140)
    flush = 1 + 0.012 * noise(12)[..., None] * np.array([0.3, 1.2, 1.0])
    pixels = skin * light[..., None] * flush * (1 + (pigment - 1) * cover) + rng.normal(0, 1.8, (_SIZE, _SIZE, 3))
    photograph = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    photograph.paste((45, 32, 26), mask=_hairs(rng))
    return photograph, Image.fromarray(depth > 0)


def _hairs(rng: np.random.Generator) -> Image.Image:
    hairs = Image.new("L", (_SIZE, _SIZE))
    for _ in range(rng.choice([0, 0, 0, 2, 5])):
        heading = rng.uniform(0, 2 * np.pi) + np.cumsum(np.full(24, rng.normal(0, 0.05)))
        path = rng.uniform(0, _SIZE, 2) + np.cumsum(5 * np.c_[np.cos(heading), np.sin(heading)], axis=0)
        ImageDraw.Draw(hairs).line(path.ravel().tolist(), fill=130)
    return hairs.filter(ImageFilter.GaussianBlur(0.6))
