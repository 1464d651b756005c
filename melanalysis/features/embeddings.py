"""What the image network sees in a lesion. Its weights must have been fetched."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from melanalysis.features import network
from melanalysis.features.feature_set import FeatureSet
from melanalysis.features.measurement import View
from melanalysis.features.measuring import MeasuredLesion
from melanalysis.imaging.morphology import bounds
from melanalysis.parallel import on_threads

EMBEDDING_SIZE = 4 * network.WIDTH
_BLOCKS = (8, network.BLOCKS)
"""The eighth holds more of texture than the last, and carries over better to another clinic."""
_SIDE, _MARGIN = 224, 1.3


def _rows(lesions: Sequence[MeasuredLesion], views: Iterator[View]) -> Iterator[np.ndarray]:
    return on_threads(_embed, views)


def _embed(view: View) -> np.ndarray:
    """From two blocks: the network's summary of the lesion's crop, and the mean of its patches within the border."""
    pixels, shares = _crop(view)
    blocks = network.tokens(pixels, _BLOCKS)
    return np.hstack([*(tokens[0] for tokens in blocks), *(shares @ tokens[1:] for tokens in blocks)])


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

    shares = cut(Image.fromarray(inside.astype(np.float32)), _SIDE // network.PATCH, Image.Resampling.BOX).ravel()
    return cut(view.picture(), _SIDE, Image.Resampling.BICUBIC), shares / shares.sum()


EMBEDDINGS = FeatureSet("dinov2-small", 2, tuple(map(str, range(EMBEDDING_SIZE))), "Running the image network", _rows)
