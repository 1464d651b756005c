"""A lesion is a photograph and one border."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from PIL import Image

from melanalysis.imaging import outlines, segmentation
from melanalysis.imaging.borders import Border, BorderRequest, automatic_borders
from melanalysis.imaging.drawing import outlined
from melanalysis.imaging.masks import decode_mask
from melanalysis.imaging.photographs import decode_photograph, encode
from melanalysis.imaging.region import Region, lesion_region
from melanalysis.settings import Settings
from melanalysis.storage.files import FileRef

BORDER_KINDS = {
    "given": "Came with the photograph",
    "drawn": "Drawn by hand",
    "accepted": "Automatic, accepted",
    "automatic": "Automatic, not reviewed",
    "unusable": "Mask unusable",
    "none": "No photograph",
}


@dataclass(frozen=True, slots=True)
class Lesion:
    id: str
    image: str
    """The photograph's path within its source."""
    photograph: FileRef = field(repr=False)
    mask: FileRef | None = field(repr=False)
    group: str
    """Lesions of one group (a patient, else a lesion, and copies) are never parted between training and test."""
    diagnosis: str | None = None
    label: str = ""
    """The diagnosis in the user's own words. In an analysis, only in those of the table of terms."""
    mask_turn: int = field(default=1, repr=False)
    source: str = field(default="", repr=False)
    """The collection or clinic, where a data set has several."""
    size: tuple[int, int] = field(default=(0, 0), repr=False)
    excluded: bool = field(default=False, repr=False)
    mask_problem: str = field(default="", repr=False)
    """Why the mask that came with it could not be used."""
    fingerprint: str = field(default="", repr=False)
    """Its photograph's, for ``copies.near_copies``."""
    mask_automatic: bool = field(default=False, repr=False)
    border: Border = field(default=Border(), repr=False)
    number: int = field(default=1, repr=False)
    """Its place among the lesions of its photograph."""
    added: bool = field(default=False, repr=False)
    """Whether the user added it to a photograph."""
    neighbours: tuple[Lesion, ...] = field(default=(), repr=False)
    """The photograph's other lesions, which are kept out of the skin sample."""
    patient: str = field(default="", repr=False)
    """Their id as the files give it, if they do. In an analysis, their group stands in for it."""
    stage: str = field(default="", repr=False)
    """Of a melanoma: ``in situ`` or ``invasive``, where the files say."""
    disputed: tuple[str, ...] = field(default=(), repr=False)
    """Where it has no diagnosis because the files contradict each other: the columns, or the folder, that do."""
    other_kind: tuple[Lesion, ...] = field(default=(), repr=False, compare=False)
    """The same lesion in the other kind of photograph, clinical or dermoscopic."""
    border_method: int = field(default=segmentation.VERSION, repr=False)
    """The version of the method that finds its automatic border."""

    @property
    def melanoma(self) -> bool:
        return self.diagnosis == "melanoma"

    def read_photograph(self) -> Image.Image:
        return decode_photograph(self.photograph.read())

    @property
    def name(self) -> str:
        return f"{self.image}, lesion {self.number}" if self.neighbours else self.image

    @property
    def border_kind(self) -> str:
        """One of ``BORDER_KINDS``."""
        if self.photograph.is_absent:
            return "none"
        if self.border.outline:
            return "drawn" if self.border.points else "accepted"
        if self.mask:
            return "automatic" if self.mask_automatic else "given"
        return "unusable" if self.mask_problem else "automatic"

    @property
    def automatic(self) -> bool:
        return self.border_kind in ("automatic", "accepted")

    @property
    def unreviewed(self) -> bool:
        return self.border_kind in ("automatic", "unusable")

    @property
    def needs_border(self) -> bool:
        return not (self.border.outline or self.mask)

    @property
    def border_request(self) -> BorderRequest:
        return BorderRequest(self.photograph, self.border_method)

    def accepted(self) -> Border:
        """The border as it stands. An automatic one is fixed as it is, whatever later releases would find."""
        return replace(self.border, outline=outlines.packed(self.outline())) if self.unreviewed else self.border

    def outline(self) -> np.ndarray:
        """(n, 2), as in ``outlines``. Of a mask in several parts, the largest."""
        if self.needs_border:
            return outlines.unpacked(automatic_borders([self.border_request])[0].outline)
        return outlines.unpacked(self.border.outline) if self.border.outline else outlines.traced(self.read_mask())

    def read_mask(self) -> Image.Image:
        """255 inside the border and 0 outside: at the size of its file, if it has one, or else the photograph's."""
        if self.mask and not self.border.outline:
            return decode_mask(self.mask.read(), self.mask_turn)
        return outlines.filled(self.outline(), self.size)

    def region(self, settings: Settings, photograph: Image.Image | None = None) -> Region:
        others = [neighbour.read_mask() for neighbour in self.neighbours]
        return lesion_region(photograph or self.read_photograph(), self.read_mask(), settings, others, self.border.skin)

    def picture(self, size: int = 480) -> Image.Image:
        """The whole photograph, with the border drawn."""
        photograph = decode_photograph(self.photograph.read(), size / max(*self.size, size))
        photograph.thumbnail((size, size))
        return outlined(photograph, np.asarray(self.read_mask().resize(photograph.size, Image.Resampling.BOX)) > 127)

    def _repr_jpeg_(self) -> bytes | None:
        return None if self.photograph.is_absent else encode(self.picture())
