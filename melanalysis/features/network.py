"""DINOv2-small, a pretrained vision transformer: fetching its weights, and its forward pass in NumPy."""

import os
from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.numpy import load_file

from melanalysis.errors import MelanalysisError
from melanalysis.progress import Progress, silent

NAME, MEGABYTES = "facebook/dinov2-small", 88
PATCH, WIDTH, BLOCKS = 14, 384, 12
_FILE, _SHA256 = "model.safetensors", "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
_HEADS = 6
_MEAN, _SPREAD = np.array([0.485, 0.456, 0.406], np.float32), np.array([0.229, 0.224, 0.225], np.float32)
_ERF = (0.7978547, 0.03643244, -0.0001104311, -3.265994e-05, 1.214161e-06)
"""erf(x / √2) is the tanh of an odd polynomial with these coefficients, to within 1e-5. SciPy's is slow."""

Weights = dict[str, np.ndarray]


def weights_path() -> Path:
    folder = os.environ.get("MELANALYSIS_DEEP_WEIGHTS") or user_cache_path("melanalysis", appauthor=False)
    return Path(folder).expanduser() / _FILE


def is_here() -> bool:
    return weights_path().is_file()


def fetch(progress: Progress = silent) -> None:
    """Download the weights, unless they are here. What has arrived is kept if this is cancelled or fails."""
    if is_here():
        return
    import requests  # slow to import

    from melanalysis.datasets.downloads.transfer import Downloader, TransferError

    address = f"{os.environ.get('HF_ENDPOINT', 'https://huggingface.co').rstrip('/')}/{NAME}/resolve/main/{_FILE}"
    target, arrived = weights_path(), 0

    def report(done: int = 0, _: int = 0) -> None:
        nonlocal arrived
        arrived = max(arrived, done // 10**6)
        progress("Fetching the image network (MB)", arrived, MEGABYTES)

    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(target.with_suffix(".lock")), requests.Session() as session:
            Downloader(session, report, lambda notice: progress(notice, 0, 0)).file(address, target, _SHA256, report)
    except TransferError as error:
        raise MelanalysisError(
            f"The image network could not be fetched. {error} The plain starters and models still work. "
            f"Try again later, or save {address} as {target}."
        ) from error


def tokens(pixels: np.ndarray, after: tuple[int, ...]) -> list[np.ndarray]:
    """For each of these blocks, from 1: the (1 + patches, WIDTH) normalised tokens of a square uint8 RGB picture."""
    weights, side = _weights(weights_path()), len(pixels) // PATCH
    scaled = (pixels / np.float32(255) - _MEAN) / _SPREAD
    patches = scaled.reshape(side, PATCH, side, PATCH, 3).transpose(0, 2, 4, 1, 3).reshape(side * side, -1)
    state = np.vstack(
        [weights["embeddings.cls_token"][0], _linear(weights, "embeddings.patch_embeddings.projection", patches)]
    )
    state += _positions(weights_path(), side)
    found = []
    for block in range(max(after)):
        layer = f"encoder.layer.{block}"
        attended = _attention(weights, f"{layer}.attention", _normalised(weights, f"{layer}.norm1", state))
        state += attended * weights[f"{layer}.layer_scale1.lambda1"]
        hidden = _gelu(_linear(weights, f"{layer}.mlp.fc1", _normalised(weights, f"{layer}.norm2", state)))
        state += _linear(weights, f"{layer}.mlp.fc2", hidden) * weights[f"{layer}.layer_scale2.lambda1"]
        if block + 1 in after:
            found.append(_normalised(weights, "layernorm", state))
    return found


@lru_cache(maxsize=1)
def _weights(path: Path) -> Weights:
    try:
        weights = load_file(path)
    except (OSError, SafetensorError) as error:
        raise MelanalysisError(f"The image network's weights cannot be read. Delete {path}, and try again.") from error
    if weights.get("embeddings.cls_token", np.empty(0)).size != WIDTH:
        raise MelanalysisError(f"{path} holds another network than {NAME}.")
    return weights


@cache
def _positions(path: Path, side: int) -> np.ndarray:
    """The learned positions, on this grid of patches. OpenCV's bicubic kernel is PyTorch's."""
    own, *grid = _weights(path)["embeddings.position_embeddings"][0]
    learned = round(len(grid) ** 0.5)
    resize = cv2.resize(np.eye(learned), (learned, side), interpolation=cv2.INTER_CUBIC)
    resized = np.einsum("ai,bj,ijc->abc", resize, resize, np.reshape(grid, (learned, learned, -1)), optimize=True)
    return np.vstack([own, resized.reshape(-1, WIDTH)]).astype(np.float32)


def _linear(weights: Weights, layer: str, values: np.ndarray) -> np.ndarray:
    result = values @ weights[f"{layer}.weight"].reshape(-1, values.shape[1]).T
    result += weights[f"{layer}.bias"]
    return result


def _normalised(weights: Weights, layer: str, state: np.ndarray) -> np.ndarray:
    result = state - state.mean(axis=1, keepdims=True)
    result /= np.sqrt(np.einsum("nc,nc->n", result, result) / WIDTH + np.float32(1e-6))[:, None]
    result *= weights[f"{layer}.weight"]
    result += weights[f"{layer}.bias"]
    return result


def _attention(weights: Weights, layer: str, state: np.ndarray) -> np.ndarray:
    query, key, value = (
        _linear(weights, f"{layer}.attention.{part}", state).reshape(len(state), _HEADS, -1).swapaxes(0, 1)
        for part in ("query", "key", "value")
    )
    shares = (query * np.float32((WIDTH / _HEADS) ** -0.5)) @ key.swapaxes(1, 2)
    shares -= shares.max(axis=2, keepdims=True)
    np.exp(shares, out=shares)
    mixed = shares @ value / shares.sum(axis=2, keepdims=True)
    return _linear(weights, f"{layer}.output.dense", mixed.swapaxes(0, 1).reshape(len(state), WIDTH))


def _gelu(values: np.ndarray) -> np.ndarray:
    """In place."""
    squares = np.square(values)
    factor = squares * np.float32(_ERF[-1])
    for coefficient in _ERF[-2:0:-1]:
        factor += np.float32(coefficient)
        factor *= squares
    factor += np.float32(_ERF[0])
    factor *= values
    np.tanh(factor, out=factor)
    factor += 1
    factor *= np.float32(0.5)
    values *= factor
    return values
