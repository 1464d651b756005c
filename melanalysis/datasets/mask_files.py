"""Borders as mask files, named so that they pair with their photographs again."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from melanalysis.datasets.names import safe_path
from melanalysis.imaging.borders import BORDER_TAG
from melanalysis.imaging.lesion import Lesion


def mask_names(lesions: Sequence[Lesion]) -> Iterator[str]:
    """``<stem>_mask.png``, in the photograph's own folders. Its further lesions get ``_mask_2`` and so on."""
    paths = [PurePosixPath(safe_path(lesion.image)) for lesion in lesions]
    stems = Counter(str(path.with_suffix("")).casefold() for path in set(paths))
    used: Counter[str] = Counter()
    for path in paths:
        stem = str(path.with_suffix("") if stems[str(path.with_suffix("")).casefold()] == 1 else path)
        used[stem.casefold()] += 1
        yield f"{stem}_mask{(f'_{used[stem.casefold()]}' if used[stem.casefold()] > 1 else '')}.png"


def mask_file(lesion: Lesion) -> bytes:
    """An 8-bit PNG at the photograph's size. An automatic border says so, and is still marked when it is read back."""
    tags, file = PngInfo(), io.BytesIO()
    tags.add_text(BORDER_TAG, "automatic" if lesion.automatic else lesion.border_kind)
    lesion.read_mask().resize(lesion.size, Image.Resampling.NEAREST).save(file, "PNG", pnginfo=tags, compress_level=3)
    return file.getvalue()
