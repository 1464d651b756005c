"""Masks, however they were saved, as a picture that is 255 inside the lesion and 0 outside."""

import numpy as np
import scipy
from PIL import Image

from melanalysis.errors import MelanalysisError
from melanalysis.imaging.morphology import without_holes
from melanalysis.imaging.photographs import TURNS, opened, upright

_SHAPE_TOLERANCE = 0.02
_TONE_SHARE = 0.85
_FLAT = 0.01
_LINE_SHARE = 0.3
"""Marks that cover less than this share of what they enclose are a line around the lesion."""


def decode_mask(content: bytes, turn: int = 1) -> Image.Image:
    """The lesion. ``turn`` is an EXIF orientation, for a mask drawn before its photograph was set upright."""
    with opened(content) as picture:
        mask = lesion_tone(upright(picture))
    return mask.transpose(TURNS[turn]) if turn in TURNS else mask


def lesion_tone(picture: Image.Image) -> Image.Image:
    """Split a mask's two tones half-way. The brighter is the lesion, unless it plainly surrounds the darker."""
    if picture.mode == "1":
        inside = np.asarray(picture)
    else:
        levels = _levels(picture)
        low, high = float(levels.min()), float(levels.max())
        inside = levels > (low + high) / 2
        if low < high and not _two_toned(levels, low, high):
            raise MelanalysisError("The mask has more than two tones, so it is unclear which mark the lesion.")
    share = np.count_nonzero(inside) / inside.size
    if share in (0, 1):
        if picture.convert("RGBA").getpixel((0, 0)) == (255, 255, 255, 255):
            raise MelanalysisError("The mask is empty or fills the frame: it is all white, so it shows no border.")
        raise MelanalysisError("The mask is empty: it has one colour only, so it marks no lesion.")
    edge = np.concatenate([inside[0], inside[-1], inside[:, 0], inside[:, -1]]).mean()
    corners = np.count_nonzero(inside[np.ix_([0, -1], [0, -1])])
    inverted = corners >= 2 and edge > max(share, 0.5)
    return Image.fromarray(np.multiply(_filled(~inside if inverted else inside), np.uint8(255)))


def count_classes(picture: Image.Image) -> int:
    """How many tones, the background's included, each fill an area. A soft edge, or a line around one, fills none."""
    if picture.mode == "1" or picture.format in ("JPEG", "WEBP"):  # compression leaves blocks a level or two apart
        return 2
    small = picture.resize((min(picture.width, 256), min(picture.height, 256)), Image.Resampling.NEAREST)
    levels = np.asarray(small) if len(small.getbands()) == 1 else np.asarray(small.convert("RGBA")).view("<u4")[..., 0]
    flat = scipy.ndimage.maximum_filter(levels, 5) == scipy.ndimage.minimum_filter(levels, 5)
    return int((np.unique(levels[flat], return_counts=True)[1] >= 0.0005 * levels.size).sum())


def same_shape(first: tuple[float, float], second: tuple[float, float]) -> bool:
    """Whether one picture can be the other at another size, allowing for rounding to whole pixels."""
    tolerance = max(_SHAPE_TOLERANCE, 1 / min(*first, *second))
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) <= tolerance


def _filled(marks: np.ndarray) -> np.ndarray:
    """What a drawn outline encloses. A solid lesion is left as it is, holes and all."""
    count = np.count_nonzero(marks)
    if count >= _LINE_SHARE * np.count_nonzero(marks.any(axis=0)) * np.count_nonzero(marks.any(axis=1)):
        return marks
    enclosed = without_holes(marks)
    return enclosed if count < _LINE_SHARE * np.count_nonzero(enclosed) else marks


def _levels(picture: Image.Image) -> np.ndarray:
    """One number a pixel: opacity where that varies, else the channel that varies most, rising with brightness."""
    if picture.mode in ("L", "I", "F") or picture.mode.startswith("I;16"):
        return np.asarray(picture)
    if picture.mode == "P":
        used = np.flatnonzero(picture.histogram())
        swatches = picture.resize((len(used), 1))
        swatches.putdata(used.tolist())
        levels = _levels(swatches.convert("RGBA"))[0]
        table = np.zeros(256, np.uint8)
        table[used] = levels if np.ptp(levels) else used
        return np.frombuffer(picture.tobytes().translate(table.tobytes()), np.uint8).reshape(picture.size[::-1])
    *colours, alpha = picture.convert("RGBA").split()
    if np.ptp(alpha.getextrema()):
        opacity = np.asarray(alpha)
        shown = np.asarray(picture.convert("L"))[opacity == opacity.max()]
        dark, light = np.count_nonzero(shown < 64), np.count_nonzero(shown > 191)
        if min(dark, light) > 0.01 * shown.size and dark + light > _TONE_SHARE * shown.size:
            raise MelanalysisError("The mask has dark, light and transparent parts, so it is unclear which is lesion.")
        return opacity
    levels = np.asarray(max(colours, key=lambda band: int(np.ptp(band.getextrema()))))
    brightness = np.asarray(picture.convert("L")).ravel()
    return levels if brightness[levels.argmax()] >= brightness[levels.argmin()] else 255 - levels


def _two_toned(levels: np.ndarray, low: float, high: float) -> bool:
    """Soft edges and JPEG ringing pass; a broad third tone, or a greyscale photograph, does not."""
    step = max(1, min(levels.shape) // 128)
    sample = np.ascontiguousarray(levels[::step, ::step])
    if ((sample == low) | (sample == high)).all():
        return True
    sample = (sample - low) / (high - low)
    # However dark the lesion and even the skin, a photograph has no one level that half its background keeps to.
    bright = sample > 0.5
    larger = sample[bright if bright.mean() > 0.5 else ~bright]
    if np.median(np.abs(larger - np.median(larger))) > _FLAT:
        return False
    between = np.count_nonzero((sample > 0.25) & (sample < 0.75))
    smaller = min(np.count_nonzero(sample >= 0.75), np.count_nonzero(sample <= 0.25))
    return bool(between <= (1 - _TONE_SHARE) * sample.size and between <= max(smaller / 2, 0.002 * sample.size))
