"""Data sets that are never written to disk: one uploaded photograph, or arrays that a program holds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from PIL import Image

from melanalysis.datasets.columns.types import level_key
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.edits import set_type
from melanalysis.datasets.photograph import Photograph
from melanalysis.datasets.reading.inspection import inspect_picture
from melanalysis.datasets.table import Columns, Table
from melanalysis.errors import MelanalysisError
from melanalysis.imaging.masks import same_shape
from melanalysis.imaging.photographs import encode
from melanalysis.storage.files import FileRef


def from_file(name: str, content: bytes) -> Dataset:
    """One photograph, as its file's content."""
    info = inspect_picture(content)
    if info.tones == "grey":
        raise MelanalysisError("The photograph is greyscale, and colour is what is measured.")
    photograph = Photograph(
        name, FileRef.holding(content), (info.width, info.height), turn=info.turn, fingerprint=info.fingerprint
    )
    return Dataset(name, (photograph,))


def from_arrays(
    images: Sequence[ArrayLike],
    masks: Sequence[ArrayLike | None] | None = None,
    diagnoses: Sequence[object] | None = None,
    groups: Sequence[object] | None = None,
    kind: str = "",
) -> Dataset:
    """A data set from arrays. Nothing of it is written to disk.

    Parameters
    ----------
    images
        (h, w, 3) sRGB: uint8, uint16, or floats from 0 to 1.
    masks
        True, or not zero, within the lesion. Without one, the border is automatic.
    diagnoses
        Words, or true for a melanoma.
    groups
        Patients.
    kind
        "clinical" or "dermoscopic".

    Examples
    --------
    >>> picture = ma.load("practice")[0].read_photograph()
    >>> ma.from_arrays([picture], diagnoses=["nevus"])[0].diagnosis
    'nevus'
    """
    given = {"masks": masks, "diagnoses": diagnoses, "groups": groups}
    for name, values in given.items():
        if values is not None and len(values) != len(images):
            raise MelanalysisError(f"There are {len(images)} images but {len(values)} {name}.")
    columns = [[None] * len(images) if values is None else list(values) for values in given.values()]
    photographs, rows = [], []
    for number, (image, mask, diagnosis, group) in enumerate(zip(images, *columns, strict=True)):
        name = f"image {number}"
        (photograph,) = from_file(name, _png(_eight_bits(np.asarray(image), name))).photographs
        if mask is not None:
            inside = np.asarray(mask) != 0
            if inside.ndim != 2 or not same_shape(inside.shape[::-1], photograph.size):
                raise MelanalysisError(f"The mask of {name} has the shape {inside.shape}, which is not its image's.")
            photograph = replace(photograph, mask=FileRef.holding(_png(inside)))
        photographs.append(photograph)
        rows.append({"diagnosis": _cell(diagnosis), "group": _cell(group)})
    links = {photograph.id: (number,) for number, photograph in enumerate(photographs)}
    tables = {"arrays": Table("arrays", tuple(rows), Columns((), ("diagnosis",), "group"), links)} if rows else {}
    # Whatever a program passes as a group is one, 0 and -1 too.
    as_given = set_type("group", {"missing": dict.fromkeys({level_key(row["group"]) for row in rows}, False)})
    dataset = Dataset("arrays", tuple(photographs), tables, kind=kind)
    return dataset.edited(as_given) if dataset.questions_on_patients else dataset


def _eight_bits(image: np.ndarray, name: str) -> np.ndarray:
    if image.ndim != 3 or image.shape[2] not in (3, 4):
        raise MelanalysisError(f"{name} has the shape {image.shape}, where (height, width, 3) is needed.")
    top = 1 if image.dtype.kind == "f" else 65535 if image.dtype == np.uint16 else 255
    if not (image.min() >= 0 and image.max() <= top):
        raise MelanalysisError(f"{name} is {image.dtype}, so its values must lie from 0 to {top}.")
    return np.rint(image * (255 / top)).astype(np.uint8)


def _png(array: np.ndarray) -> bytes:
    return encode(Image.fromarray(array), "PNG", compress_level=1)


def _cell(value: object) -> str:
    return "" if pd.isna(value) else str(int(value)) if isinstance(value, bool | np.bool_) else str(value)
