"""What the files said about one photograph, and about a file that could not be used."""

from dataclasses import dataclass, field

from melanalysis.imaging import segmentation
from melanalysis.storage.files import FileRef, digest

NO_SIZE = (0, 0)
"""That of a row in a table without photographs. Its file is absent."""


@dataclass(frozen=True, slots=True)
class Photograph:
    image: str
    """Its path within its source."""
    file: FileRef
    size: tuple[int, int]
    mask: FileRef | None = None
    mask_turn: int = 1
    folder: str = ""
    """The name of its class folder."""
    batch: int = 0
    """Which addition said so."""
    kind: str = ""
    """Set only in a data set that holds both clinical and dermoscopic photographs."""
    turn: int = 1
    """Its EXIF orientation."""
    fingerprint: str = ""
    origin: str = ""
    """In a combined data set, the one that it came from."""
    mask_problem: str = ""
    """Why the mask that came with it could not be used."""
    mask_automatic: bool = False
    mask_name: str = ""
    """Set where a photograph came with several masks. It then has a record for each."""
    border_method: int = segmentation.VERSION
    """The version of the method for automatic borders when it was imported. It stays, so that its border does."""
    kept_id: str = ""
    """Set where its id does not follow from its file, as when it has replaced another version of itself."""
    id: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", self.kept_id or id_from(self.image, self.file.sha256, self.mask_name))


def id_from(image: str, sha256: str, mask_name: str) -> str:
    return digest(f"{image}\n{sha256}{mask_name}".encode())[:12]


@dataclass(frozen=True, slots=True)
class Skipped:
    file: str
    reason: str
    clutter: bool = False
    """True for what was never meant as a photograph, mask or label table."""
