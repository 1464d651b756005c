"""Both papers' analyses of a data set, as one page that works offline and prints."""

from melanalysis.reporting.report.building import Report, build_report

__all__ = ["Report", "build_report"]
