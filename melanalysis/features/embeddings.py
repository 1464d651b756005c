"""What a pretrained vision network sees in a lesion. It needs the ``deep`` extra, and is never loaded unasked."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import islice
from typing import Any

import numpy as np
from PIL import Image

from melanalysis.errors import MelanalysisError
from melanalysis.features.feature_set import FeatureSet
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.morphology import bounds

NETWORK = "facebook/dinov2-small"
EMBEDDING_SIZE = 1536
INSTALL = 'The deep model is an optional extra. Install it with: pip install ".[deep]"'

_MIDDLE_LAYER = 8
"""Of 12. It holds more of texture than the last, and carries over better to another clinic."""
_BATCH = 8
_SIDE, _PATCH, _MARGIN = 224, 14, 1.3
_MEAN, _SPREAD = np.array([0.485, 0.456, 0.406], np.float32), np.array([0.229, 0.224, 0.225], np.float32)


def is_installed() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def weights_are_here() -> bool:
    """Whether the network can be loaded without a download."""
    from huggingface_hub import try_to_load_from_cache

    return bool(os.environ.get("MELANALYSIS_DEEP_WEIGHTS")) or isinstance(
        try_to_load_from_cache(NETWORK, "model.safetensors"), str
    )


@cache
def _network() -> Any:
    if not is_installed():
        raise MelanalysisError(INSTALL)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from transformers import Dinov2Model
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    source = os.environ.get("MELANALYSIS_DEEP_WEIGHTS") or NETWORK
    try:
        return Dinov2Model.from_pretrained(source, local_files_only=weights_are_here(), use_safetensors=True).eval()
    except (OSError, ValueError) as error:
        raise MelanalysisError(
            f"The weights could not be loaded from {source}. Fetch https://huggingface.co/{NETWORK} into a folder, "
            "and name it in MELANALYSIS_DEEP_WEIGHTS."
        ) from error


def _rows(lesions: Sequence[MeasuredLesion], views: Iterator[View]) -> Iterator[np.ndarray]:
    while batch := list(islice(views, _BATCH)):
        yield from _embed(batch)


def _embed(views: Sequence[View]) -> np.ndarray:
    """From two layers: the network's summary of the lesion's crop, and the mean of its patches within the border."""
    network = _network()
    import torch

    crops, shares = zip(*map(_crop, views), strict=True)
    batch = torch.from_numpy(((np.array(crops) / np.float32(255) - _MEAN) / _SPREAD).transpose(0, 3, 1, 2))
    with torch.inference_mode():
        output = network(pixel_values=batch, output_hidden_states=True)
        layers = network.layernorm(output.hidden_states[_MIDDLE_LAYER]).numpy(), output.last_hidden_state.numpy()
    within = [np.einsum("np,npd->nd", np.array(shares), tokens[:, 1:]) for tokens in layers]
    return np.hstack([*(tokens[:, 0] for tokens in layers), *within])


def _crop(view: View) -> tuple[np.ndarray, np.ndarray]:
    """A square about the lesion, and each patch's share of the lesion."""
    inside = view.inside
    spans = np.array([(span.start, span.stop) for span in bounds(inside)])[::-1]
    size = np.array(inside.shape[::-1])
    box = (
        np.clip(spans.mean(axis=1) + np.array([[-0.5], [0.5]]) * _MARGIN * np.ptp(spans, axis=1).max(), 0, size) / size
    )

    def cut(picture: Image.Image, side: int, how: Image.Resampling) -> np.ndarray:
        left, top, right, bottom = (box * picture.size).ravel().tolist()
        return np.asarray(picture.resize((side, side), how, (left, top, right, bottom)))

    shares = cut(Image.fromarray(inside.astype(np.float32)), _SIDE // _PATCH, Image.Resampling.BOX).ravel()
    return cut(view.picture(), _SIDE, Image.Resampling.BICUBIC), shares / shares.sum()


EMBEDDINGS = FeatureSet("dinov2-small", 2, tuple(map(str, range(EMBEDDING_SIZE))), "Running the image network", _rows)
