"""What file and folder names say: which picture is which, and what part it plays."""

import re
import unicodedata
from functools import lru_cache
from pathlib import PurePosixPath

from melanalysis.datasets.vocabulary import words
from melanalysis.storage.workspace import is_reserved

_EXTENSION = re.compile(r"\.(?:jpe?g|jfif|png|tiff?|bmp|webp|hei[cf]|gif|dcm|dicom)$", re.IGNORECASE)
_MASK = r"masks?|contours?|segmentations?|segmented|segs?|ground ?truth|gt|outlines?"
_MAYBE_MASK = r"lesions?|borders?|labels?|roi|binary|annotations?|m"
_PHOTOGRAPH = r"orig|originals?|images?|imgs?|photos?|photographs?|pictures?|raw|rgb|data|input"
_ROLE = f"{_MASK}|{_MAYBE_MASK}|{_PHOTOGRAPH}"


_KINDS = {
    "dermoscopic": r"derm[ao]t?o?s[ck]op\w*|epilumin\w*|auflicht\w*",
    "clinical": r"clinical|close up|klinisch\w*|clinique|clinic[ao]|macro(?:scopic)?",
}
_SHORT_KINDS = {"dermoscopic": "derm", "clinical": "clinic|clin"}


@lru_cache(maxsize=2**16)
def kind_in(text: str, short: bool = False) -> str:
    """``clinical`` or ``dermoscopic``, if the text says just one. ``short`` also takes ``clinic`` and ``derm``."""
    patterns = {kind: f"{pattern}|{_SHORT_KINDS[kind]}" if short else pattern for kind, pattern in _KINDS.items()}
    found = [kind for kind, pattern in patterns.items() if re.search(rf"\b(?:{pattern})\b", words(text))]
    return found[0] if len(found) == 1 else ""


def without_kind(text: str) -> str:
    """The same for ``clinical/12.jpg`` and ``12_dermoscopy.jpg``."""
    return " ".join(re.sub(rf"\b(?:{'|'.join((*_KINDS.values(), *_SHORT_KINDS.values()))})\b", "", words(text)).split())


def has_picture_extension(name: str) -> bool:
    return bool(_EXTENSION.search(name))


@lru_cache(maxsize=2**16)
def plain(name: str) -> str:
    """A path with letter case, accents' encoding, and kinds of space and of slash evened out."""
    path = re.sub("[\u200b-\u200f\u2060\ufeff]", "", unicodedata.normalize("NFC", name).casefold())
    parts = (" ".join(part.split()) for part in path.replace("\\", "/").split("/"))
    return "/".join(part for part in parts if part not in ("", "."))


@lru_cache(maxsize=2**16)
def stem(name: str) -> str:
    return _EXTENSION.sub("", plain(name).rpartition("/")[2]).strip()


def split_names(cell: str) -> list[str]:
    """The names in a cell that lists several."""
    return re.split(r"\s*[;,|]\s*|(?<=\.\w{3})\s+|(?<=\.\w{4})\s+", cell.strip("[] ").replace("'", ""))


@lru_cache(maxsize=2**16)
def folders(name: str) -> tuple[str, ...]:
    return PurePosixPath(name).parts[:-1]


@lru_cache(maxsize=2**16)
def subject(name: str) -> str:
    """The stem without words such as ``_orig`` and ``_mask``: a photograph and its mask have the same.

    In ``12_json/img.png`` and ``12_json/label.png``, it is the folder that says what is shown.
    """
    if re.fullmatch(_ROLE, stem(name)) and "/" in plain(name):
        return subject(plain(name).rpartition("/")[0].removesuffix("_json"))
    bare = re.sub(rf"(?:(?:[\s_.-]+|(?<=\d)(?!m$))(?:{_ROLE}))+$", "", stem(name))
    return re.sub(rf"^(?:{_MASK}|{_PHOTOGRAPH})(?:[\s_.-]+|(?=\d)|$)", "", _EXTENSION.sub("", bare))


@lru_cache(maxsize=2**16)
def setting(name: str) -> tuple[str, ...]:
    """The folders' words, without those such as ``images`` and ``masks``."""
    return tuple(word for folder in folders(name) for word in re.sub(rf"\b(?:{_ROLE})\b", "", words(folder)).split())


def named_as_mask(name: str) -> bool:
    return bool(re.search(rf"(?:^|[\s_.\d-])(?:{_MASK})$|^(?:{_MASK})[\s_.\d-]", stem(name)))


def hints_at_mask(name: str) -> bool:
    in_folder = any(re.search(rf"\b(?:{_MASK}|{_MAYBE_MASK})\b", words(folder)) for folder in folders(name)[-2:])
    return in_folder or bool(re.search(rf"[\s_.-](?:{_MAYBE_MASK})$", stem(name)))


def speaks_of_masks(title: str) -> bool:
    """Whether a column's title has a word such as ``mask`` or ``seg``."""
    return bool(re.search(rf"\b(?:{_MASK})\b", words(title)))


def marks_no_lesion(label: str) -> bool:
    """Whether an outline's label, or the title of a column of masks, speaks of a ruler, hair or the like."""
    others = r"rulers?|scale|hairs?|skin(?! lesion)|background|ink|pen|stickers?|glare|arti?e?facts?|ignore"
    return bool(re.search(rf"\b(?:{others})\b", words(label)))


def is_by_product(name: str) -> bool:
    """Pictures that collections and tools put beside a photograph, which are neither it nor its mask."""
    return bool(re.search(r"[\s_.-](?:superpixels?|overlay|viz|thumb|thumbnail|attribute_\w+)$", stem(name))) or any(
        words(folder).endswith("visualization") for folder in folders(name)
    )


def safe_path(name: str) -> str:
    """A relative path that every system allows, and that leads nowhere outside its folder."""
    parts = (re.sub(r'[<>:"|?*\x00-\x1f]', "_", part).rstrip(". ") for part in re.split(r"[\\/]", name))
    return "/".join(f"_{part}" if is_reserved(part) else part for part in parts if part) or "unnamed"
