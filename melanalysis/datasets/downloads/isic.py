"""Searching the ISIC Archive, and fetching the images found with a table of their labels and licences."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from melanalysis.datasets.diagnoses import NAMES, agreed, meaning_of
from melanalysis.datasets.downloads.transfer import Downloader, RefusedError, TransferError, is_web_address
from melanalysis.datasets.photograph import Skipped
from melanalysis.errors import MelanalysisError
from melanalysis.progress import Progress, tracked
from melanalysis.storage.workspace import write_atomically

MOST_IMAGES = 20_000
TABLE = "metadata.csv"

_PAGE_SIZE = 100
_IMAGE_TYPES = {"clinical": "clinical: close-up", "dermoscopic": "dermoscopic"}
_TERMS = {
    "melanoma": ("diagnosis_3", "Melanoma Invasive", "Melanoma in situ", "Melanoma, NOS"),
    "nevus": ("diagnosis_3", "Nevus"),
    "dysplastic-nevus": ("diagnosis_4", "Nevus, Atypical, Dysplastic, or Clark"),
    "seborrheic-keratosis": ("diagnosis_3", "Seborrheic keratosis"),
    "vascular": ("diagnosis_2", "Benign soft tissue proliferations - Vascular"),
    "bcc": ("diagnosis_3", "Basal cell carcinoma"),
}
"""For each of our diagnoses, a level of the archive's hierarchy and its terms at that level."""
_LEVELS = tuple(f"diagnosis_{level}" for level in range(1, 6))
_COLUMNS = {
    "isic_id": ("isic_id",),
    "copyright_license": ("copyright_license",),
    "attribution": ("attribution",),
    "image_type": ("metadata", "acquisition", "image_type"),
    **{name: ("metadata", "clinical", name) for name in ("patient_id", "lesion_id", *_LEVELS)},
}
"""The label table's columns, named as in the archive's own exports, and where a result holds each."""

ISIC_DIAGNOSES = tuple(_TERMS)


@dataclass(frozen=True)
class IsicSearch:
    diagnoses: tuple[str, ...] = ("melanoma", "nevus", "seborrheic-keratosis")
    kind: str = "clinical"
    count: int = 200
    """How many images in all, shared evenly among the diagnoses."""

    def __post_init__(self) -> None:
        diagnoses = (self.diagnoses,) if isinstance(self.diagnoses, str) else tuple(dict.fromkeys(self.diagnoses))
        object.__setattr__(self, "diagnoses", diagnoses)
        choices = ", ".join(ISIC_DIAGNOSES)
        if not diagnoses:
            raise MelanalysisError(f"Choose at least one diagnosis from: {choices}.")
        for diagnosis in diagnoses:
            if diagnosis not in ISIC_DIAGNOSES:
                raise MelanalysisError(f"“{diagnosis}” cannot be searched for. Choose from: {choices}.")
        if self.kind not in _IMAGE_TYPES:
            raise MelanalysisError(f"“{self.kind}” is not a kind of image. Choose clinical or dermoscopic.")
        if type(self.count) is not int or not len(diagnoses) <= self.count <= MOST_IMAGES:
            raise MelanalysisError(
                f"The count must be a whole number from {len(diagnoses)} (one for each diagnosis) to {MOST_IMAGES:,}."
            )

    @property
    def shares(self) -> dict[str, int]:
        """How many images of each diagnosis. The first ones named take the remainder."""
        each, remainder = divmod(self.count, len(self.diagnoses))
        return {diagnosis: each + (place < remainder) for place, diagnosis in enumerate(self.diagnoses)}

    def query(self, diagnosis: str) -> str:
        level, *terms = _TERMS[diagnosis]
        either = " OR ".join(f'{level}:"{term}"' for term in terms)
        return f'{f"({either})" if len(terms) > 1 else either} AND image_type:"{_IMAGE_TYPES[self.kind]}"'


@dataclass(frozen=True)
class _Image:
    row: dict[str, str]
    address: str

    @property
    def name(self) -> str:
        return f"{self.row['isic_id']}.jpg"

    @property
    def diagnosis(self) -> str | None:
        meaning = agreed(filter(None, (meaning_of(self.row[level]) for level in _LEVELS)))
        return meaning.diagnosis if meaning else None


def fetch(downloader: Downloader, base: str, folder: Path, search: IsicSearch, progress: Progress) -> list[Skipped]:
    """Fetch the images and their label table into ``folder``, and return what could not be had."""
    images, skipped = _find(downloader, base, search, progress)
    if not images:
        raise MelanalysisError(
            f"The ISIC Archive has no usable {search.kind} images of {', '.join(search.diagnoses)}. "
            "Try another diagnosis or kind."
        )
    fetched = []
    for image in tracked(images, len(images), "Downloading images", progress):
        try:
            downloader.file(image.address, folder / image.name)
            fetched.append(image)
        except RefusedError as error:
            skipped.append(Skipped(image.name, f"The archive lists it, but answered {error.status} when asked for it."))
    if not fetched:
        raise TransferError("The ISIC Archive lists images, but refused to send any of them.")
    # An interrupted run may have fetched images that the search no longer finds.
    for path in {*folder.iterdir()} - {folder / image.name for image in fetched}:
        path.unlink()
    write_atomically(folder / TABLE, _table(fetched))
    return skipped


def _find(
    downloader: Downloader, base: str, search: IsicSearch, progress: Progress
) -> tuple[list[_Image], list[Skipped]]:
    images: list[_Image] = []
    skipped: list[Skipped] = []
    seen: set[str] = set()

    def usable(diagnosis: str) -> Iterator[_Image]:
        for page in _pages(downloader, base, search.query(diagnosis)):
            progress("Searching the archive", len(images), search.count)
            for image in page:
                isic_id = image.row["isic_id"]
                # The archive's nevi include the dysplastic ones, which are a diagnosis of their own here.
                if isic_id in seen or image.diagnosis != diagnosis:
                    continue
                seen.add(isic_id)
                if not re.fullmatch(r"ISIC_[0-9]{1,12}", isic_id):
                    skipped.append(Skipped(ascii(isic_id[:60]), "The archive gave it an id that is not an ISIC id."))
                elif not is_web_address(image.address):
                    skipped.append(Skipped(image.name, "The archive gave it no http or https address."))
                else:
                    yield image

    progress("Searching the archive", 0, search.count)
    for diagnosis, share in search.shares.items():
        before = len(images)
        for image in islice(usable(diagnosis), share):
            images.append(image)
        if (found := len(images) - before) < share:
            reason = f"The archive has only {found} of the {share} {search.kind} images asked for."
            skipped.append(Skipped(NAMES[diagnosis], reason))
    progress("Searching the archive", search.count, search.count)
    return images, skipped


def _pages(downloader: Downloader, base: str, query: str) -> Iterator[list[_Image]]:
    address = f"{base}/images/search/?{urlencode({'query': query, 'limit': _PAGE_SIZE})}"
    visited = set()
    while address and address not in visited:
        visited.add(address)
        try:
            page = downloader.json(address)
        except RefusedError as error:
            if error.status != 400:
                raise
            raise TransferError(
                f"The ISIC Archive did not accept the search {query}. Its terms may have changed. "
                f"It said: “{error.explanation or 'bad request'}”."
            ) from error
        if not isinstance(page, dict) or not isinstance(page.get("results"), list):
            raise TransferError("The ISIC Archive's answer holds no list of results. Its interface may have changed.")
        yield [
            _Image(
                {name: _text(result, *keys) for name, keys in _COLUMNS.items()}, _text(result, "files", "full", "url")
            )
            for result in page["results"]
        ]
        address = _text(page, "next") if page["results"] else ""


def _text(value: Any, *keys: str) -> str:
    """What nested objects hold under ``keys``, any of which may be absent or null."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return " ".join(str(value).split()) if isinstance(value, str | int) else ""


def _table(images: Sequence[_Image]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(_COLUMNS), quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows(image.row for image in images)
    return text.getvalue().encode("utf-8-sig", errors="replace")
