"""A first look at each file: whether it decodes, and whether it looks like a photograph or a mask."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

import numpy as np
from PIL import Image

from melanalysis.datasets.copies import fingerprint
from melanalysis.datasets.names import has_picture_extension
from melanalysis.datasets.photograph import Skipped
from melanalysis.datasets.reading.sources import SourceFile
from melanalysis.errors import MelanalysisError
from melanalysis.imaging.borders import BORDER_TAG
from melanalysis.imaging.masks import count_classes, lesion_tone
from melanalysis.imaging.photographs import NotAPictureError, opened, orientation, to_srgb, upright, upright_size
from melanalysis.parallel import on_workers
from melanalysis.progress import Progress, tracked
from melanalysis.storage import cache
from melanalysis.storage.files import FileRef, digest

_VERSION = 6
_GLANCE = 104
_PAINTS = 16


@dataclass(frozen=True, slots=True)
class PictureInfo:
    width: int
    height: int
    turn: int
    """Its EXIF orientation. Width and height are those of the upright picture."""
    tones: Literal["colour", "flat colour", "grey"]
    """Flat colour is mostly one or two colours: a coloured mask, or a photograph in a broad plain surround."""
    mask_problem: str
    """Why it could not serve as a mask, or nothing."""
    fingerprint: str = ""
    automatic: bool = False
    """Whether it is an automatic border that we wrote."""


@dataclass(frozen=True, slots=True)
class Picture:
    name: str
    file: FileRef
    info: PictureInfo


def inspect(files: Sequence[SourceFile], progress: Progress) -> tuple[list[Picture], list[Skipped]]:
    """The files that are whole pictures, now with their hashes, and why the others are not."""
    hashed, skipped = [], []
    for entry in tracked(files, len(files), "Reading files", progress):
        try:
            hashed.append((entry.name, replace(entry.file, sha256=digest(entry.file.read()))))
        except MelanalysisError as error:
            skipped.append(Skipped(entry.name, str(error)))
    keys = {cache.cache_key("look", _VERSION, file.sha256): file for _, file in hashed}
    infos: dict[str, PictureInfo | MelanalysisError] = {
        keys[key].sha256: PictureInfo(**json.loads(value)) for key, value in cache.fetch(keys)
    }
    waiting = {key: file for key, file in keys.items() if file.sha256 not in infos}
    parcels = (file.loaded() for file in waiting.values())
    # Half of them may be masks. If the rest are enough, measuring would start the processes anyway.
    results = on_workers(_attempt, parcels, len(waiting), "Checking pictures", progress, lightness=2)
    with cache.keeping() as keep:
        for info, (key, file) in zip(results, waiting.items(), strict=True):
            infos[file.sha256] = info
            if isinstance(info, PictureInfo):
                keep(key, file, json.dumps(asdict(info)).encode())

    pictures = []
    for name, file in hashed:
        if isinstance(info := infos[file.sha256], PictureInfo):
            pictures.append(Picture(name, file, info))
        elif isinstance(info, NotAPictureError) and not has_picture_extension(name):
            skipped.append(Skipped(name, "Not a picture or a label table.", clutter=True))
        else:
            skipped.append(Skipped(name, str(info)))
    return pictures, skipped


def _attempt(file: FileRef) -> PictureInfo | MelanalysisError:
    try:
        return inspect_picture(file.read())
    except MelanalysisError as error:
        return type(error)(str(error))  # without the traceback, which holds the whole file


def inspect_picture(content: bytes) -> PictureInfo:
    with opened(content) as picture:
        (width, height), turn = upright_size(picture), orientation(picture)
        decoded = upright(picture, shrink=2 * _GLANCE / min(width, height))
        tones = _tones(decoded)
        problem = "It looks like a photograph or an overlay, not a mask." if tones == "colour" else _problem(decoded)
        marks = fingerprint(_glance(decoded), zlib.crc32(content)) if tones == "colour" else ""
    return PictureInfo(width, height, turn, tones, problem, marks, picture.info.get(BORDER_TAG) == "automatic")


def _glance(picture: Image.Image) -> Image.Image:
    return to_srgb(picture.resize((_GLANCE, _GLANCE), Image.Resampling.BILINEAR, reducing_gap=4))


def _tones(picture: Image.Image) -> Literal["colour", "flat colour", "grey"]:
    if picture.mode in ("1", "L", "LA", "I", "F") or picture.mode.startswith("I;16"):
        return "grey"
    glance = to_srgb(picture.resize((_GLANCE, _GLANCE), Image.Resampling.NEAREST))
    pixels = np.asarray(glance).reshape(-1, 3).astype(np.int32)
    if np.abs(pixels - np.roll(pixels, 1, axis=1)).max() <= 3:
        return "grey"
    colours, counts = np.unique(pixels @ np.array([65536, 256, 1], np.int32), return_counts=True)
    red, green, blue = int(colours[counts.argmax()]).to_bytes(3)
    # Compression can iron even skin into one colour, and nobody paints a mask in the colour of skin.
    ironed_skin = red > green > blue > red / 3 and len(counts) > _PAINTS
    return "flat colour" if np.sort(counts)[-2:].sum() >= 0.6 * len(pixels) and not ironed_skin else "colour"


def _problem(picture: Image.Image) -> str:
    try:
        lesion_tone(picture)
    except MelanalysisError as error:
        return str(error)
    if count_classes(picture) > 2:
        return "The mask marks more than one thing, such as a lesion and a ruler. Save the lesion alone."
    return ""
