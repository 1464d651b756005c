"""Public collections: which there are, and fetching those that can be fetched."""

from melanalysis.datasets.downloads.catalogue import COLLECTIONS, Collection
from melanalysis.datasets.downloads.downloading import DownloadError, download
from melanalysis.datasets.downloads.isic import ISIC_DIAGNOSES, IsicSearch

__all__ = ["COLLECTIONS", "ISIC_DIAGNOSES", "Collection", "DownloadError", "IsicSearch", "download"]
