"""Opening data sets and exports of format version 1."""

from melanalysis.datasets.version_1.migration import reconciled, upgraded

__all__ = ["reconciled", "upgraded"]
