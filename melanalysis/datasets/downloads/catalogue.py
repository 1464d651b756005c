"""The public collections, with the credit and licence of each."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from melanalysis.resources import resource


@dataclass(frozen=True)
class Collection:
    title: str
    holds: str
    credit: str
    licence: str
    address: str
    """Where to fetch it by hand."""
    kind: str = ""
    """``clinical`` or ``dermoscopic``; empty for a collection that holds both."""
    base: str = ""
    """Where a program fetches it from, if one can."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Its files there, each with its SHA-256 if that is known. None for an archive that is searched."""

    @property
    def notice(self) -> str:
        """What stays with a data set that came from here."""
        return f"{self.title}: {self.credit}\n\nLicence: {self.licence}\n\nFrom {self.address}"


COLLECTIONS: dict[str, Collection] = {
    key: Collection(**entry) for key, entry in json.loads(resource("data/catalogue.json").read_bytes()).items()
}
