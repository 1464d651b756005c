"""Automatic borders."""

from melanalysis.imaging.segmentation.finding import VERSION, FoundBorder, find_border, likelihoods

__all__ = ["VERSION", "FoundBorder", "find_border", "likelihoods"]
